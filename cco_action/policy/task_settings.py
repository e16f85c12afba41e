"""The files of .agent-os/ that say how a task's run goes."""

from collections.abc import Mapping

from cco_action.policy.document import Document


class TaskSettings:
    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = documents
