"""The runs that a change touches, verified from git's objects. Runs that it leaves alone are never read.

Most changes hold no run, so what needs hashlib or PyYAML, both slow to import, is imported late.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from cco_action.errors import InvalidFile
from cco_action.evidence import layout
from cco_action.model.change import Change, Role, Step
from cco_action.model.tree import FOLDER, Entry, FileTree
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
        from cco_action.evidence.ledger import verify

        if run_id not in self._verified:
            head = self._change.head
            listed = head.files(f"{layout.RUNS}/{run_id}").items()
            oids = {name: entry.oid for name, entry in listed if name in layout.WRITTEN and entry.is_file}
            head.objects.expect(oids.values())
            files = {name: head.objects.blob(oid) for name, oid in oids.items()}
            self._verified[run_id] = verify(run_id, files)
        return self._verified[run_id]

    def _belongs(self, run: "Run") -> bool:
        return bool(run.task_id) and (self._any_task or run.task_id == self._task_id)

    @cached_property
    def sound(self) -> list["Run"]:
        """The task's runs on this branch in which nothing is amiss, oldest first."""
        change = self._change
        ids = {
            place[0]
            for path in change.result.diff.keys() & self.paths
            if (place := layout.run_and_name(path))
        }
        tip = change.result.parents[0]
        # The index shows only the newest part of the branch.
        if change.step(Role.PENDING) and tip.entry(layout.RUNS) != change.fork.entry(layout.RUNS):
            committed = _run_folders(tip).items() - _run_folders(change.fork).items()
            ids |= {run_id for run_id, _ in committed}
        whole = (run for run in map(self._run, ids) if not run.problems)
        runs = [run for run in whole if self._belongs(run) and self._continues_the_base(run)]
        return sorted(runs, key=lambda run: (run.records[0]["timestamp"], run.id))

    def why_not_vouched(self, path: str) -> str | None:
        place = layout.run_and_name(path)
        if not place:
            return f"It is not directly in a run's folder, {layout.RUNS}/<run id>/."
        run, change = self._run(place[0]), self._change
        for problem in run.problems:
            if not run.records:
                return f"Its ledger is broken at {problem.file}:{problem.line}. {problem.text}"
            if problem.file == place[1]:
                return problem.text
        if not run.vouches_for(place[1]) or change.merged.entry(path) not in (change.head.entry(path), None):
            return "No command wrote it."
        if not self._belongs(run):
            if self._task_id:
                return f"Its run is of the task {run.task_id}, and this change is for {self._task_id}."
            return f"Its run counts only in a change that names the task {run.task_id}, and no other."
        return None if self._continues_the_base(run) else "Its run does not continue the one on the base."

    @cached_property
    def vouched(self) -> set[str]:
        """What the task commands wrote, which needs neither an approval nor a place in the route."""
        paths = {path for path in self.paths if not self.why_not_vouched(path)}
        tests = {names.TASKS: self._is_status_only} | dict.fromkeys(layout.LATEST, self._is_a_runs_copy)
        for path in tests.keys() & self._ours:
            if self.sound and all(tests[path](step, path) for step in self._change.touching(path)):
                paths.add(path)
        return paths

    def rewrites(self, path: str) -> list[Step]:
        """The commits in which a vouched file is gone, cut back, or not as any command left it."""
        run_id, name = path.split("/")[-2:]

        def grows(step: Step) -> bool:
            new = self._text(step.new(path))
            kept = self._text(step.old(path)) if name in layout.LEDGERS else None
            return new is not None and new.startswith(kept or b"") and self._run(run_id).once_had(name, new)

        return [step for step in self._change.touching(path) if not step.final and not grows(step)]

    def _text(self, entry: Entry | None) -> bytes | None:
        from cco_action.evidence.ledger import unix_lines

        return unix_lines(self._change.head.objects.blob(entry.oid)) if entry and entry.is_file else None

    def _continues_the_base(self, run: "Run") -> bool:
        """Whatever the base has of the run's ledgers is still their start."""
        change, folder = self._change, f"{layout.RUNS}/{run.id}"
        for earlier in (change.fork, change.base):
            had = earlier.files(folder)
            if layout.LEDGER not in had and had.keys() & layout.EVIDENCE:
                return False
            for name in had.keys() & layout.LEDGERS:
                old, new = self._text(had[name]), self._text(change.head.entry(f"{folder}/{name}"))
                if not old or not new or not new.startswith(old):
                    return False
        return True

    def _is_a_runs_copy(self, step: Step, path: str) -> bool:
        text = self._text(step.new(path))
        originals = (
            self._change.head.entry(f"{layout.RUNS}/{run.id}/{layout.LATEST[path]}") for run in self.sound
        )
        return text is not None and any(self._text(entry) == text for entry in originals)

    def _is_status_only(self, step: Step, path: str) -> bool:
        new = step.new(path)
        text = self._text(new)
        if not new or not text:
            return False
        if step.role is Role.MERGED and self._change.conflicted and b"\n<<<<<<< " in text:
            return True  # another task's status is on the next line; the commit that resolves that is judged
        entries = (parent.entry(path) for parent in self._trusted_parents(step) or step.parents)
        olds = [old for old in entries if old and old.mode == new.mode]
        return any(self._sets_status(old, new, *status) for old in olds for status in self._backed(step))

    def _sets_status(self, old: Entry, new: Entry, task_id: str, status: str) -> bool:
        from cco_action.evidence.ledger import digest

        def compute() -> bool:
            from cco_action.policy.editing import with_status

            try:
                return with_status(self._text(old) or b"", task_id, status) == self._text(new)
            except InvalidFile:
                return False

        question = ascii([old.oid, new.oid, task_id, status]).encode()
        return bool(self._change.remember(f"status-{digest(question)}", compute))

    def _trusted_parents(self, step: Step) -> list[FileTree]:
        own = {commit.id for commit in self._change.commits}
        return [parent for parent in step.parents if parent.root not in own]

    def _backed(self, step: Step) -> Iterator[tuple[str, str]]:
        """Each task and status that the runs bear out. In the end, only a task's latest run counts."""
        latest = {run.task_id: run for run in self.sound}
        for run in latest.values() if step.final else self.sound:
            for status in ("completed", *OPEN_STATUSES) if run.is_completed else OPEN_STATUSES:
                yield run.task_id or "", status


def _run_folders(files: FileTree) -> dict[str, Entry]:
    runs = files.entry(layout.RUNS)
    return dict(files.objects.tree(runs.oid)) if runs and runs.mode == FOLDER else {}
