"""A run's folder: opening it, and adding to it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timezone

from cco_action.errors import Refused, UsageError
from cco_action.evidence import layout, ledger
from cco_action.evidence.ledger import LedgerRecord, RecordedRun
from cco_action.model.finding import Finding
from cco_action.tasks.project import Project

_GIVE_THE_RUN_ID = "Give the run_id that `cco run-task` printed."


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


class Recorder:
    """Reads and extends one run. Hold the project's lock while adding to it."""

    def __init__(self, project: Project, task_id: str, run: RecordedRun) -> None:
        self.project = project
        self.task_id = task_id
        self.run = run
        self.folder = f"{layout.RUNS}/{run.id}"

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def command(self, name: str, *words: str) -> str:
        """A command line about this run."""
        return self.project.command(name, self.task_id, "--run-id", self.run.id, *words)

    @property
    def restart_command(self) -> str:
        return self.project.command("run-task", self.task_id)

    @property
    def facts(self) -> dict[str, str]:
        """The lines with which every page of the run begins."""
        return {"Task": self.task_id, "Run": self.run.id}

    @property
    def declared_outputs(self) -> list[str]:
        """The task's outputs, as they were when the run began."""
        return list(self.run.pins["task"].get("outputs", ()))

    @property
    def event_types(self) -> list[str]:
        return [record["event_type"] for record in self.run.records]

    @property
    def recorded_phases(self) -> list[str]:
        return [entry["phase"] for entry in self.entries(layout.PHASES)]

    def entries(self, name: str) -> list[LedgerRecord]:
        """The entries of a side ledger, such as the phases. None count unless a command wrote the file."""
        if not self.run.vouches_for(name):
            return []
        return [json.loads(line) for line in self.run.files[name].splitlines()]

    def tampering(self) -> list[Finding]:
        advice = (
            "Restore the file as the command wrote it. Or take the run's folder out of this branch "
            f"(unless the default branch has it), and start again: {self.restart_command}"
        )
        findings = []
        for problem in self.run.problems:
            message = f"{self.path(problem.file)}:{problem.line}: {problem.text}"
            findings.append(Finding("evidence_forged", message=message, advice=advice))
        return findings

    def require_open(self) -> None:
        """Refuse a run that is tampered with or completed, and so takes no more evidence."""
        if self.run.problems:
            first = self.tampering()[0]
            raise Refused(first.kind, first.message, first.advice)
        if self.run.is_completed:
            cause = f"The run {self.run.id} is completed, and takes no more evidence."
            fix = f"For a new run: {self.project.command('reopen-task', self.task_id)}"
            raise Refused("run_completed", cause, fix)

    def add_event(
        self,
        event: str,
        fields: LedgerRecord,
        run_files: Mapping[str, bytes] | None = None,
        project_files: Mapping[str, bytes] | None = None,
    ) -> None:
        """Record a command and write its files, all or nothing.

        `run_files` are named from the run's folder, and `project_files` from the work tree's root.
        """
        self.require_open()
        written = dict(run_files or {})
        record = ledger.chained(self.run.records, {**self._stamp(), "event_type": event, **fields}, written)
        written[layout.LEDGER] = self._with_line(layout.LEDGER, record)

        files = {self.path(name): data for name, data in written.items()}
        files.update(project_files or {})
        self.project.files.write(files)
        self.run = RecordedRun(self.run.id, {**self.run.files, **written}, [*self.run.records, record], [])

    def add_entry(self, event: str, name: str, fields: LedgerRecord, repeat: Sequence[str]) -> LedgerRecord:
        """Append to the side ledger `name`. The command's record gets the status and the `repeat` keys."""
        entry = self._stamp() | fields
        repeated = {key: entry[key] for key in ("status", *repeat)}
        self.add_event(event, repeated, {name: self._with_line(name, entry)})
        return entry

    def _stamp(self) -> LedgerRecord:
        return {"task_id": self.task_id, "run_id": self.run.id, "timestamp": now()}

    def _with_line(self, name: str, record: LedgerRecord) -> bytes:
        return ledger.unix_lines(self.run.files.get(name, b"")) + ledger.line_of(record)


@contextmanager
def open_run(project: Project, task_id: str, run_id: str) -> Iterator[Recorder]:
    """Read and verify a run, and hold the project's lock until the block ends."""
    if not re.fullmatch(r"[^/\\\0]+", run_id) or ".." in run_id or run_id == ".":
        raise UsageError(f"The run id '{run_id}' is not a plain name.", _GIVE_THE_RUN_ID)
    with project.files.locked():
        run = ledger.verify(run_id, _read_run_files(project, run_id))
        recorder = Recorder(project, _task_of(run, task_id), run)
        if not run.records:  # without its first record, no command can read the run
            recorder.require_open()
        yield recorder


def _read_run_files(project: Project, run_id: str) -> dict[str, bytes]:
    folder = project.root / layout.RUNS / run_id
    if not folder.is_dir() or folder.is_symlink():
        raise UsageError(f"There is no run {run_id} in {layout.RUNS}.", _GIVE_THE_RUN_ID)
    files = {}
    for name in layout.WRITTEN:
        path = folder / name
        if path.is_file() and not path.is_symlink():
            files[name] = path.read_bytes()
    return files


def _task_of(run: RecordedRun, given_id: str) -> str:
    """The task's id as the run spells it, which may differ in case from the one given."""
    task_id = run.task_id or layout.run_field(run.files.get(layout.RUN, b""), "task_id") or given_id
    if task_id.lower() != given_id.lower():
        raise UsageError(
            f"The run {run.id} is of the task {task_id}, not of {given_id}.",
            "Give that task's id, or one of this task's runs.",
        )
    return task_id
