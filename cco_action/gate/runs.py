"""The runs that a change touches, verified from git's objects. Runs that it leaves alone are never read."""

from functools import cached_property
from typing import TYPE_CHECKING

from cco_action.errors import InvalidFile
from cco_action.evidence import layout
from cco_action.gate.change import Change, Role, Step
from cco_action.gate.snapshot import FOLDER, Entry, Snapshot
from cco_action.policy import names
from cco_action.policy.tasks import OPEN_STATUSES

if TYPE_CHECKING:
    from cco_action.evidence.ledger import Run


class Runs:
    def __init__(self, change: Change, task_id: str | None, any_task: bool = False) -> None:
        self._change = change
        self._task_id = task_id
        self._any_task = any_task
        self._verified: dict[str, Run] = {}
        self._ours = change.paths.holding(change.paths.names & {".agent-os"})
        self.paths = [path for path in self._ours if layout.in_runs(path)]

    def _run(self, run_id: str) -> "Run":
        from cco_action.evidence.ledger import (
            verify,
        )  # hashlib is slow to import, and most changes hold no run

        if run_id not in self._verified:
            head = self._change.head
            entries = {
                name: e
                for name, e in head.files(f"{layout.RUNS}/{run_id}").items()
                if name in layout.WRITTEN and e.is_file
            }
            head.objects.expect(entry.oid for entry in entries.values())
            self._verified[run_id] = verify(
                run_id, {name: head.objects.blob(entry.oid) for name, entry in entries.items()}
            )
        return self._verified[run_id]

    def _belongs(self, run: "Run") -> bool:
        return bool(run.task_id) and (self._any_task or run.task_id == self._task_id)

    @cached_property
    def sound(self) -> list["Run"]:
        """The task's runs on this branch in which nothing is amiss, oldest first."""
        change = self._change
        ids = {place[0] for path in self.paths if (place := layout.run_and_name(path))}
        if change.step(Role.PENDING):  # the index shows only the newest part of the branch
            old = _run_folders(change.fork)
            ids |= {
                name
                for name, entry in _run_folders(change.result.parents[0]).items()
                if old.get(name) != entry
            }
        runs = [
            run
            for run in map(self._run, ids)
            if self._belongs(run) and not run.problems and self._only_grows(run)
        ]
        return sorted(runs, key=lambda run: (run.records[0]["timestamp"], run.id))

    def why_not_vouched(self, path: str) -> str | None:
        place = layout.run_and_name(path)
        if not place:
            return f"It is not directly in a run's folder, {layout.RUNS}/<run id>/."
        run, change = self._run(place[0]), self._change
        problem = next((each for each in run.problems if each.file == place[1] or not run.records), None)
        if problem:
            return (
                problem.text
                if run.records
                else f"Its ledger is broken at {problem.file}:{problem.line}. {problem.text}"
            )
        if not run.vouches_for(place[1]) or change.merged.entry(path) not in (change.head.entry(path), None):
            return "No command wrote it."
        if not self._belongs(run):
            return f"Its run is of the task {run.task_id}, which is not this change's task."
        return None if self._only_grows(run) else "Its run does not continue the one on the base."

    @cached_property
    def vouched(self) -> set[str]:
        """What the task commands wrote, which needs neither an approval nor a place in the route."""
        paths = {path for path in self.paths if not self.why_not_vouched(path)}
        for path in self._ours:
            test = (
                self._is_status_only
                if path == names.TASKS
                else self._is_a_runs_copy
                if path in layout.LATEST
                else None
            )
            if test and self.sound and all(test(step, path) for step in self._change.touching(path)):
                paths.add(path)
        return paths

    def _text(self, entry: Entry | None) -> bytes | None:
        from cco_action.evidence.ledger import unix_lines

        return unix_lines(self._change.head.objects.blob(entry.oid)) if entry and entry.is_file else None

    def _only_grows(self, run: "Run") -> bool:
        """Whatever the base has of the run's ledgers is still their start, at the head and in every commit."""
        change = self._change
        folder = f"{layout.RUNS}/{run.id}"
        for earlier in (change.fork, change.base):
            had = earlier.files(folder)
            if not had.keys().isdisjoint(layout.EVIDENCE) and layout.LEDGER not in had:
                return False
            for name in (name for name in had if name in layout.LEDGERS):
                path = f"{folder}/{name}"
                steps = change.touching(path) if earlier is change.fork else []
                versions = {change.head.entry(path), *(step.new(path) for step in steps)} - {had[name]}
                if not all(
                    (self._text(each) or b"").startswith(self._text(had[name]) or b"\0") for each in versions
                ):
                    return False
        return True

    def _is_a_runs_copy(self, step: Step, path: str) -> bool:
        text = self._text(step.new(path))
        originals = (
            self._change.head.entry(f"{layout.RUNS}/{run.id}/{layout.LATEST[path]}") for run in self.sound
        )
        return text is not None and any(self._text(entry) == text for entry in originals)

    def _is_status_only(self, step: Step, path: str) -> bool:
        """A merge commit is compared with each parent; the branch's own parent answers for itself."""
        from cco_action.policy.editing import with_status  # imports PyYAML

        new = step.new(path)
        parents = {files.entry(path) for files in step.parents}
        olds = [self._text(old) for old in parents if old and new and old.mode == new.mode]
        if step.role is Role.MERGED and self._change.conflicted and b"\n<<<<<<< " in (self._text(new) or b""):
            return True  # another task's status is on the next line; the commit that resolves that is judged
        for task_id in {run.task_id or "" for run in self.sound}:
            runs = [run for run in self.sound if run.task_id == task_id]
            is_done = any(run.is_completed for run in (runs[-1:] if step.final else runs))
            for status in (*(["completed"] if is_done else []), *OPEN_STATUSES):
                try:
                    if any(old and with_status(old, task_id, status) == self._text(new) for old in olds):
                        return True
                except InvalidFile:
                    break
        return False


def _run_folders(files: Snapshot) -> dict[str, Entry]:
    runs = files.entry(layout.RUNS)
    return dict(files.objects.tree(runs.oid)) if runs and runs.mode == FOLDER else {}
