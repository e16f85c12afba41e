"""The runs of a repository, read from their folders."""

import contextlib
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.execution.settings import IsolationOptions
from cco_action.runner.outcome import FORMAT_VERSION
from cco_action.runner.record import RunRecord, read_versioned
from cco_action.runner.store import ENVELOPE, NAME_FORMAT, PATCH, RunStore, is_live
from cco_action.runner.workspace.in_place.snapshot import DAMAGE
from cco_action.text import listed

_ENVELOPE_KEYS = ("state", "diagnostic", "message", "goal", "routing")


class StoredRun(NamedTuple):
    """A run as its folder shows it, whether it has ended or not."""

    store: RunStore
    folder: Path
    record: RunRecord | None  # the first release wrote none
    outcome: dict[str, Any]  # the envelope; without one, what the folder shows

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def state(self) -> str:
        return str(self.outcome["state"])

    @property
    def goal(self) -> str:
        if self.record:
            return self.record.goal
        return str(self.outcome.get("goal", ""))

    @property
    def is_isolated(self) -> bool:
        return bool(self.record and self.record.isolated)

    @property
    def asked(self) -> dict[str, Any]:
        """Its contract and its place, as far as they were recorded."""
        return self.record.contract if self.record else {}

    @property
    def options(self) -> IsolationOptions:
        return IsolationOptions(**self.asked.get("options", {}))

    @property
    def was_kept(self) -> bool:
        """Whether the work was kept. In place, it also stays if only its task could not be completed."""
        if self.state == "blocked":
            return bool(self.outcome["diagnostic"] == "completion_failed")
        return self.state == "ready"

    @property
    def routing(self) -> dict[str, Any]:
        return self.outcome.get("routing") or {}

    @property
    def attempts(self) -> list[dict[str, Any]]:
        return list(self.routing.get("attempts", ()))

    @property
    def changed_files(self) -> list[str]:
        return list(self.outcome.get("changed_files", ()))

    @property
    def findings(self) -> list[dict[str, Any]]:
        """The last attempt's findings. The first release recorded only the kind and the path of each violation."""
        return list(self.outcome.get("findings") or self.outcome.get("scope_violations", ()))

    @property
    def started(self) -> datetime | None:
        try:
            return datetime.strptime(self.id, NAME_FORMAT).replace(tzinfo=timezone.utc)
        except ValueError:
            return None

    @property
    def seconds(self) -> float | None:
        if self.state == "running" and self.started:
            return round((datetime.now(timezone.utc) - self.started).total_seconds(), 2)
        if not self.attempts:
            return None
        return round(float(sum(attempt["seconds"] for attempt in self.attempts)), 2)

    @property
    def awaits_recovery(self) -> bool:
        return self.state != "running" and _awaits_recovery(self.store, self.folder)


def all_runs(store: RunStore) -> list[StoredRun]:
    """The runs of every work tree of the repository, newest first."""
    return [_read(owner, folder) for owner, folder in _folders(store)]


def find(store: RunStore, run_id: str | None) -> StoredRun:
    """The run with this id, or with a part that only one id has. With no id, this work tree's latest."""
    if run_id is None:
        folders = store.run_folders()
        if not folders:
            raise CcoError("unknown_run", "This work tree has no runs.", "Start one with `cco run`.")
        return _read(store, folders[0])
    wanted = Path(run_id.strip()).name  # people paste the folder that a summary names
    matches = [(owner, folder) for owner, folder in _folders(store) if _is_named(folder, wanted)]
    if not matches:
        cause = f"This repository has no run '{run_id}'."
        raise CcoError("unknown_run", cause, "Take an id from `cco runs`.")
    if len(matches) > 1:
        names = listed([folder.name for _, folder in matches])
        raise CcoError("unknown_run", f"'{run_id}' fits several runs: {names}.", "Give the whole id.")
    return _read(*matches[0])


def find_work(store: RunStore, run_id: str | None) -> StoredRun:
    """As `find`, but a run that was blocked before its agent started does not count as the latest."""
    if run_id is None:
        for folder in store.run_folders():
            run = _read(store, folder)
            if run.attempts or run.state != "blocked":
                return run
    return find(store, run_id)


def _is_named(folder: Path, wanted: str) -> bool:
    """Whether `wanted` is a run's id or a part of it. Only whole groups count, so a stray digit picks no run."""
    return f"-{wanted}-" in f"-{folder.name}-"


def _folders(store: RunStore) -> list[tuple[RunStore, Path]]:
    found = [(owner, folder) for owner in store.with_other_work_trees() for folder in owner.run_folders()]
    return sorted(found, key=lambda pair: pair[1].name, reverse=True)


def _read(store: RunStore, folder: Path) -> StoredRun:
    """Read a run's folder. A damaged one gives an "unreadable" run, so that it does not hide the others."""
    live = is_live(folder)  # asked first: a run writes its envelope before it lets go of its lock
    try:
        record = RunRecord.read(folder)
        envelope = read_versioned(folder / ENVELOPE, FORMAT_VERSION, _ENVELOPE_KEYS)
    except CcoError as error:
        return StoredRun(store, folder, None, _outcome("unreadable", error.kind, str(error)))
    if envelope:
        return StoredRun(store, folder, record, envelope)
    if live:
        return StoredRun(store, folder, record, _outcome("running", None, "The run is under way."))
    return StoredRun(store, folder, record, _outcome_of_a_killed_run(store, folder))


def _outcome_of_a_killed_run(store: RunStore, folder: Path) -> dict[str, Any]:
    if _awaits_recovery(store, folder):
        return _outcome("killed", "recovery_needed", "The run was killed, and is not rolled back yet.")
    if _was_kept_in_place(store, folder):
        return _outcome("ready", None, "The work was kept, but the run ended before it could record that.")
    if (folder / PATCH).exists():
        return _outcome("rolled_back", "interrupted", "The run was killed, and its work is saved.")
    return _outcome("killed", "interrupted", "The run ended before it could record an outcome.")


def _outcome(state: str, diagnostic: str | None, message: str) -> dict[str, Any]:
    return {"state": state, "diagnostic": diagnostic, "message": message}


def _was_kept_in_place(store: RunStore, folder: Path) -> bool:
    with contextlib.suppress(*DAMAGE):
        return Path(store.read_kept_journal().attempt).parent == folder
    return False


def _awaits_recovery(store: RunStore, folder: Path) -> bool:
    with contextlib.suppress(*DAMAGE):
        return Path(store.read_journal().attempt).parent == folder
    return False
