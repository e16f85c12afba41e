"""What a run writes down as it starts, so that later commands can list it and try it again."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.text import encode

RECORD = "run.json"
_VERSION = 1


class RunRecord(NamedTuple):
    """The content of run.json: what a run was asked, and where it started."""

    goal: str
    contract: dict[str, Any]  # as `Contract.as_json` and `RunPlace.as_json` give it
    choice: dict[str, Any]  # the fields of an `ExecutorChoice`
    start_commit: str | None
    isolated: bool
    process: int

    def write(self, run_dir: Path) -> None:
        write_json(run_dir / RECORD, {"version": _VERSION, **self._asdict()})

    @classmethod
    def read(cls, run_dir: Path) -> "RunRecord | None":
        """The run's record, or None if its release wrote none. Raises CcoError if it cannot be read."""
        fields = read_versioned(run_dir / RECORD, _VERSION, cls._fields)
        if fields is None:
            return None
        return cls(**{name: fields[name] for name in cls._fields})


def write_json(file: Path, fields: dict[str, Any]) -> None:
    write_atomic(file, encode(json.dumps(fields, indent=2) + "\n"))


def read_versioned(file: Path, version: int, keys: tuple[str, ...]) -> dict[str, Any] | None:
    """A JSON object of a run's folder, or None if there is no such file."""
    try:
        fields = json.loads(file.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise _damaged(file, str(error)) from None
    if not isinstance(fields, dict) or "version" not in fields:
        raise _damaged(file, "it has no version")
    if fields["version"] != version:
        raise CcoError("run_unreadable", f"{file} was written by a newer cco.", "Upgrade cco.")
    for key in keys:
        if key not in fields:
            raise _damaged(file, f"it has no {key}")
    return fields


def _damaged(file: Path, reason: str) -> CcoError:
    fix = f"Look at the logs and patches in {file.parent} by hand."
    return CcoError("run_unreadable", f"{file} cannot be read: {reason}.", fix)
