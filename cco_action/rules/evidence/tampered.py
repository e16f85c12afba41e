"""Evidence that was recorded stays as it was."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from cco_action.evidence import layout
from cco_action.model.change import Step
from cco_action.model.diff import FOLDER
from cco_action.model.finding import Finding
from cco_action.model.tree import FileTree
from cco_action.rules.case import Case
from cco_action.rules.evidence.runs import RUNS_ENTRY, paths_in_runs
from cco_action.rules.rule import Rule

_RUN_FOLDER_DEPTH = layout.RUNS.count("/") + 2


def check(case: Case) -> Iterator[Finding]:
    if not case.runs.paths:
        return
    is_completed = cache(partial(_is_completed, case.change.base))
    for path in case.runs.paths:
        if case.change.already_on_base(path):
            continue
        message, steps = _tampering(case, path, is_completed)
        if steps:
            yield RULE.path_finding(path, RUNS_ENTRY, message, steps)


def _tampering(case: Case, path: str, is_completed: Callable[[str], bool]) -> tuple[str, list[Step]]:
    """What counts as tampering with this path, and the steps that do it."""
    change = case.change
    steps = change.touching(path)
    segments = path.split("/")
    folders = ("/".join(segments[:depth]) for depth in range(_RUN_FOLDER_DEPTH, len(segments)))
    if any(map(is_completed, folders)):
        return "This is in the folder of a run that is completed on the base.", steps
    if not layout.is_evidence(path):
        return "", []
    on_base = change.base.entry_in_any_spelling(path) or change.fork.entry(path)
    if on_base and path in case.runs.vouched:  # an open run may grow
        return "A commit deletes or rewrites evidence that is on the base.", case.runs.rewrites(path)
    if on_base and on_base.mode != FOLDER:
        return "Evidence that is on the base is deleted, moved or rewritten.", steps
    deletions = [step for step in steps if not step.final and not step.new(path)]
    return "A commit deletes evidence that this branch added.", deletions


def _is_completed(base: FileTree, folder: str) -> bool:
    record = base.entry_in_any_spelling(f"{folder}/{layout.RUN}")
    if not record or not record.is_file:
        return False
    status = layout.run_field(base.objects.blob(record.oid), "status") or ""
    return status.lower() == "completed"


RULE = Rule(
    kind="evidence_tampered",
    summary="An agent changes or deletes evidence that was recorded.",
    advice="Recorded evidence stays as it is; start a new run for new work.",
    check=check,
    watches=lambda paths, policy: paths_in_runs(paths),
)
