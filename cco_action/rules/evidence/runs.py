"""The runs that a change touches, verified from git's objects. Runs that it leaves alone are never read.

Most changes hold no run, so what needs hashlib or PyYAML, both slow to import, is imported late.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from cco_action.evidence import layout
from cco_action.model.change import Change, Role, Step
from cco_action.model.diff import FOLDER, TreeEntry
from cco_action.model.paths import PathSet
from cco_action.model.tree import FileTree
from cco_action.policy import names
from cco_action.policy.patterns import Pattern
from cco_action.policy.stored import Remember
from cco_action.rules.context import Scope
from cco_action.rules.evidence.task_status import StatusEdits, content_of

if TYPE_CHECKING:
    from cco_action.evidence.ledger import RecordedRun

RUNS_ENTRY = Pattern(f"{layout.RUNS}/**")


def paths_in_runs(paths: PathSet) -> list[str]:
    return [path for path in paths.holding({".agent-os"}) if layout.in_runs(path)]


class Runs:
    """The tasks' runs whose evidence is in a change."""

    def __init__(self, change: Change, scope: Scope, remember: Remember) -> None:
        self._change = change
        self._task_id = scope.task.id if scope.task else None
        self._any_task = scope.any_task
        self._remember = remember
        self._verified: dict[str, RecordedRun] = {}
        self.paths = paths_in_runs(change.paths)

    @cached_property
    def sound(self) -> list["RecordedRun"]:
        """The task's runs on this branch in which nothing is amiss, oldest first."""
        runs = [self._run(run_id) for run_id in self._ids_on_the_branch()]
        runs = [run for run in runs if not run.problems]
        runs = [run for run in runs if self._belongs(run) and self._continues_the_base(run)]
        return sorted(runs, key=lambda run: (run.records[0]["timestamp"], run.id))

    @property
    def completed(self) -> "RecordedRun | None":
        """The latest sound run, if it is completed."""
        if self.sound and self.sound[-1].is_completed:
            return self.sound[-1]
        return None

    @cached_property
    def vouched(self) -> set[str]:
        """What the task commands wrote, which needs neither an approval nor a place in the route."""
        vouched = {path for path in self.paths if not self.why_not_vouched(path)}
        for path in self._change.paths.holding({".agent-os"}):
            if self._is_written_beside_a_run(path):
                vouched.add(path)
        return vouched

    def why_not_vouched(self, path: str) -> str | None:
        """For a path in the runs' folder."""
        place = layout.run_and_name(path)
        if not place:
            return f"It is not directly in a run's folder, {layout.RUNS}/<run id>/."
        run_id, name = place
        run = self._run(run_id)
        for problem in run.problems:
            if not run.records:
                return f"Its ledger is broken at {problem.file}:{problem.line}. {problem.text}"
            if problem.file == name:
                return problem.text
        merge_alters_it = self._change.merged.entry(path) not in (self._change.head.entry(path), None)
        if merge_alters_it or not run.vouches_for(name):
            return "No command wrote it."
        if not self._belongs(run):
            if self._task_id:
                return f"Its run is of the task {run.task_id}, and this change is for {self._task_id}."
            return f"Its run counts only in a change that names the task {run.task_id}, and no other."
        if not self._continues_the_base(run):
            return "Its run does not continue the one on the base."
        return None

    def rewrites(self, path: str) -> list[Step]:
        """The commits in which a vouched file is gone, cut back, or not as any command left it."""
        commits = [step for step in self._change.touching(path) if not step.final]
        return [step for step in commits if not self._is_as_a_command_left_it(step, path)]

    def _run(self, run_id: str) -> "RecordedRun":
        from cco_action.evidence.ledger import verify

        if run_id not in self._verified:
            head = self._change.head
            listed = head.files(f"{layout.RUNS}/{run_id}").items()
            oids = {name: entry.oid for name, entry in listed if name in layout.WRITTEN and entry.is_file}
            head.objects.expect(oids.values())
            files = {name: head.objects.blob(oid) for name, oid in oids.items()}
            self._verified[run_id] = verify(run_id, files)
        return self._verified[run_id]

    def _ids_on_the_branch(self) -> set[str]:
        change = self._change
        places = (layout.run_and_name(path) for path in self.paths if path in change.result.diff)
        ids = {place[0] for place in places if place}
        # The index shows only the newest part of the branch, so add the runs that its commits hold.
        tip = change.result.parents[0]
        if change.step(Role.PENDING) and tip.entry(layout.RUNS) != change.fork.entry(layout.RUNS):
            committed = _run_folders(tip).items() - _run_folders(change.fork).items()
            ids |= {run_id for run_id, _ in committed}
        return ids

    def _belongs(self, run: "RecordedRun") -> bool:
        return bool(run.task_id) and (self._any_task or run.task_id == self._task_id)

    def _is_as_a_command_left_it(self, step: Step, path: str) -> bool:
        run_id, name = path.split("/")[-2:]
        new = content_of(self._change, step.new(path))
        if new is None:
            return False
        if name in layout.LEDGERS and not new.startswith(content_of(self._change, step.old(path)) or b""):
            return False
        return self._run(run_id).once_had(name, new)

    def _continues_the_base(self, run: "RecordedRun") -> bool:
        """Whatever the base has of the run's ledgers is still their start."""
        change, folder = self._change, f"{layout.RUNS}/{run.id}"
        for earlier in (change.fork, change.base):
            had = earlier.files(folder)
            if layout.LEDGER not in had and had.keys() & layout.EVIDENCE:
                return False
            for name in had.keys() & layout.LEDGERS:
                old = content_of(change, had[name])
                new = content_of(change, change.head.entry(f"{folder}/{name}"))
                if not old or not new or not new.startswith(old):
                    return False
        return True

    def _is_written_beside_a_run(self, path: str) -> bool:
        """Beside a run's folder, its commands set the task's status and keep copies of the latest notes."""
        if (path != names.TASKS and path not in layout.LATEST) or not self.sound:
            return False
        steps = self._change.touching(path)
        if path == names.TASKS:
            edits = StatusEdits(self._change, self.sound, self._remember)
            return all(map(edits.only_sets_a_status, steps))
        return all(self._is_a_runs_copy(step, path) for step in steps)

    def _is_a_runs_copy(self, step: Step, path: str) -> bool:
        copy = content_of(self._change, step.new(path))
        if copy is None:
            return False
        originals = (f"{layout.RUNS}/{run.id}/{layout.LATEST[path]}" for run in self.sound)
        return any(
            content_of(self._change, self._change.head.entry(original)) == copy for original in originals
        )


def _run_folders(files: FileTree) -> dict[str, TreeEntry]:
    runs = files.entry(layout.RUNS)
    if not runs or runs.mode != FOLDER:
        return {}
    return dict(files.objects.tree(runs.oid))
