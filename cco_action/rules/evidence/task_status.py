"""Whether a change to tasks.yaml only sets a status that the runs bear out, as their commands do."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cco_action.errors import InvalidFile
from cco_action.model.change import Change, Role, Step
from cco_action.model.diff import TreeEntry
from cco_action.model.tree import FileTree
from cco_action.policy import names
from cco_action.policy.stored import Remember
from cco_action.policy.tasks import OPEN_STATUSES

if TYPE_CHECKING:
    from cco_action.evidence.ledger import RecordedRun


def content_of(change: Change, entry: TreeEntry | None) -> bytes | None:
    """A regular file's bytes, with the line ends that cco writes."""
    from cco_action.evidence.ledger import unix_lines  # its module imports hashlib, which is slow

    if not entry or not entry.is_file:
        return None
    return unix_lines(change.head.objects.blob(entry.oid))


class StatusEdits:
    """Tells whether an edit of tasks.yaml only records what a run's evidence shows."""

    def __init__(self, change: Change, runs: Sequence["RecordedRun"], remember: Remember) -> None:
        """`runs` are the sound ones, oldest first."""
        self._change = change
        self._runs = runs
        self._remember = remember

    def only_sets_a_status(self, step: Step) -> bool:
        new = step.new(names.TASKS)
        content = content_of(self._change, new)
        if not new or not content:
            return False
        if step.role is Role.MERGED and self._change.conflicted and b"\n<<<<<<< " in content:
            return True  # another task's status is on the next line; the commit that resolves that is judged
        for parent in self._trusted_parents(step) or step.parents:
            old = parent.entry(names.TASKS)
            if not old or old.mode != new.mode:
                continue
            if any(self._sets_status(old, new, *status) for status in self._statuses_borne_out(step)):
                return True
        return False

    def _sets_status(self, old: TreeEntry, new: TreeEntry, task_id: str, status: str) -> bool:
        from cco_action.evidence.ledger import digest

        def compare() -> bool:
            from cco_action.policy.editing import with_status

            before, after = content_of(self._change, old), content_of(self._change, new)
            try:
                return with_status(before or b"", task_id, status) == after
            except InvalidFile:
                return False

        question = ascii([old.oid, new.oid, task_id, status]).encode()
        return bool(self._remember(f"status-{digest(question)}", compare))

    def _trusted_parents(self, step: Step) -> list[FileTree]:
        own = {commit.id for commit in self._change.commits}
        return [parent for parent in step.parents if parent.root not in own]

    def _statuses_borne_out(self, step: Step) -> Iterator[tuple[str, str]]:
        """Each task and status that the runs bear out. In the end, only a task's latest run counts."""
        runs = self._runs
        if step.final:
            runs = list({run.task_id: run for run in runs}.values())
        for run in runs:
            task_id = run.task_id or ""
            if run.is_completed:
                yield task_id, "completed"
            for status in OPEN_STATUSES:
                yield task_id, status
