"""evidence_tampered: what was recorded stays as it was."""

from collections.abc import Iterator
from functools import cache

from cco_action.evidence import layout
from cco_action.model.tree import FOLDER
from cco_action.policy.patterns import Pattern
from cco_action.rules.context import Case, Hit

_RULE = Pattern(f"{layout.RUNS}/**")


def check(case: Case) -> Iterator[Hit]:
    change = case.change

    @cache
    def is_completed(folder: str) -> bool:
        run = change.base.twin(f"{folder}/{layout.RUN}")
        data = change.base.objects.blob(run.oid) if run and run.is_file else b""
        return (layout.run_field(data, "status") or "").lower() == "completed"

    for path in case.runs.paths:
        if change.already_on_base(path):
            continue
        steps = change.touching(path)
        parts = path.split("/")
        on_base = change.base.twin(path) or change.fork.entry(path)
        if any(is_completed("/".join(parts[:depth])) for depth in range(3, len(parts))):
            message = "This is in the folder of a run that is completed on the base."
        elif not layout.is_evidence(path):
            continue
        elif on_base and path in case.runs.vouched:  # an open run may grow
            steps = case.runs.rewrites(path)
            message = "A commit deletes or rewrites evidence that is on the base."
        elif on_base and on_base.mode != FOLDER:
            message = "Evidence that is on the base is deleted, moved or rewritten."
        else:
            steps = [step for step in steps if not step.final and not step.new(path)]
            message = "A commit deletes evidence that this branch added."
        if steps:
            yield Hit("evidence_tampered", path, _RULE, message, steps)
