"""What a rule is given."""

from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.rules.context import Context
from cco_action.rules.evidence.runs import Runs
from cco_action.rules.tasks.binding import bind


class Case:
    """A change and its context, with what several rules need worked out once."""

    def __init__(self, change: Change, context: Context, whole_change: Change | None = None) -> None:
        self.change = change  # what is judged
        self.whole_change = whole_change or change  # with the commits that are not
        self.context = context
        self.policy = context.policy
        self.binding = bind(change, context)
        self.scope = self.binding.scope
        self.runs = Runs(change, self.scope, context.remember)
        self.content_findings: dict[str, list[Finding]] = {}  # by reader
