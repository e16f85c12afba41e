"""The hash chain of a run's commands, and its one verifier."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from cco_action.evidence import layout

FORMAT_VERSION = 1
GENERATED_BY = "knowledgeos"  # what existing .agent-os/ projects look for
FIRST_EVENT, LAST_EVENT = "run-task", "complete-task"

LedgerRecord = dict[str, Any]
_FIELD_TYPES = {
    "task_id": str,
    "run_id": str,
    "timestamp": str,
    "event_type": str,
    "files": dict,
    "hash": str,
}
_LISTABLE = layout.WRITTEN - {layout.LEDGER}  # the ledger cannot hold its own digest


def unix_lines(data: bytes) -> bytes:
    """The data with LF line ends. Git may turn them on the way in or out; cco itself never writes a CR."""
    return data.replace(b"\r\n", b"\n")


def digest(data: bytes) -> str:
    return sha256(unix_lines(data)).hexdigest()


def line_of(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record, sort_keys=True).encode() + b"\n"


def _hash(record: LedgerRecord) -> str:
    return digest(line_of({key: value for key, value in record.items() if key != "hash"}))


def chained(records: list[LedgerRecord], fields: LedgerRecord, written: Mapping[str, bytes]) -> LedgerRecord:
    """The next record. Files that this command did not write keep the digest that they had."""
    files, previous = {}, None
    if records:
        files, previous = dict(records[-1]["files"]), records[-1]["hash"]
    for name, data in written.items():
        files[name] = digest(data)
    record = fields | {
        "version": FORMAT_VERSION,
        "generated_by": GENERATED_BY,
        "files": files,
        "previous": previous,
    }
    return record | {"hash": _hash(record)}


class LedgerProblem(NamedTuple):
    """A place where a run's files are not as its commands wrote them."""

    file: str
    line: int
    text: str


class RecordedRun(NamedTuple):
    """A run's files, and what its ledger says of them."""

    id: str
    files: Mapping[str, bytes]
    records: list[LedgerRecord]  # none unless the chain is whole
    problems: list[LedgerProblem]

    @property
    def task_id(self) -> str | None:
        if not self.records:
            return None
        task_id: str = self.records[0]["task_id"]
        return task_id

    @property
    def pins(self) -> LedgerRecord:
        pins: LedgerRecord = self.records[0]["pins"]
        return pins

    @property
    def is_completed(self) -> bool:
        return bool(self.records) and self.records[-1]["event_type"] == LAST_EVENT

    def events(self, event_type: str) -> list[LedgerRecord]:
        return [record for record in self.records if record["event_type"] == event_type]

    def vouches_for(self, name: str) -> bool:
        """Whether the file is there, and as the run's commands left it."""
        if not self.records or name not in self.files:
            return False
        if any(problem.file == name for problem in self.problems):
            return False
        return name == layout.LEDGER or name in self.records[-1]["files"]

    def once_had(self, name: str, data: bytes) -> bool:
        """Whether some command of the run left the file like this."""
        if name == layout.LEDGER:
            return data.endswith(b"\n") and unix_lines(self.files[name]).startswith(unix_lines(data))
        return digest(data) in (record["files"].get(name) for record in self.records)


def verify(run_id: str, files: Mapping[str, bytes]) -> RecordedRun:
    """Check a run's files against its ledger.

    `files` are the regular files in the run's folder, by name, from a disk or from git.
    """
    records = _read_chain(run_id, files.get(layout.LEDGER, b""))
    if isinstance(records, LedgerProblem):
        return RecordedRun(run_id, files, records=[], problems=[records])
    return RecordedRun(run_id, files, records, _file_problems(records, files))


def _file_problems(records: list[LedgerRecord], files: Mapping[str, bytes]) -> list[LedgerProblem]:
    digests = records[-1]["files"]
    problems = []
    for name in digests:
        if name not in files:
            problems.append(LedgerProblem(layout.LEDGER, len(records), f"It lists {name}, which is missing."))
    for name in sorted(files.keys() & _LISTABLE):
        if name not in digests:
            problems.append(LedgerProblem(name, 1, "No command wrote it."))
        elif digests[name] != digest(files[name]):
            problems.append(LedgerProblem(name, 1, "It is not as a command wrote it."))
    return problems


def _read_chain(run_id: str, data: bytes) -> list[LedgerRecord] | LedgerProblem:
    *lines, unfinished_line = unix_lines(data).split(b"\n")
    if unfinished_line:
        return LedgerProblem(layout.LEDGER, len(lines) + 1, "The last record is cut short.")
    if not lines:
        return LedgerProblem(layout.LEDGER, 1, "The ledger is missing or empty.")
    records: list[LedgerRecord] = []
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line)
            fault = _fault_in_record(record, line) or _fault_in_chain(record, records, run_id)
        except (ValueError, RecursionError):
            fault = "This line is not JSON."
        if fault:
            return LedgerProblem(layout.LEDGER, number, fault)
        records.append(record)
    return records


def _fault_in_record(record: Any, line: bytes) -> str | None:
    if not isinstance(record, dict) or "version" not in record:
        return "This record is not part of a hash chain; an open run of an older tool must start again."
    if record["version"] != FORMAT_VERSION:
        return "This record has a format version that this cco does not know."
    if not all(isinstance(record.get(key), kind) for key, kind in _FIELD_TYPES.items()):
        return "This record lacks a field."
    if line_of(record) != line + b"\n" or record["hash"] != _hash(record):
        return "This record was edited."
    if not record["files"].keys() <= _LISTABLE:
        return "This record lists a file that no command writes."
    return None


def _fault_in_chain(record: LedgerRecord, earlier: list[LedgerRecord], run_id: str) -> str | None:
    """Whether a well-formed record can follow the earlier ones."""
    first, previous_hash = record, None
    if earlier:
        first, previous_hash = earlier[0], earlier[-1]["hash"]
    if record.get("previous") != previous_hash:
        return "A record before this one was removed, added or moved."
    if record["run_id"] != run_id or record["task_id"] != first["task_id"]:
        return "This record is of another run."
    starts_well = first["event_type"] == FIRST_EVENT and isinstance(first.get("pins"), dict)
    starts_again = bool(earlier) and record["event_type"] == FIRST_EVENT
    if starts_again or not starts_well:
        return f"A run starts with {FIRST_EVENT}, once."
    if earlier and earlier[-1]["event_type"] == LAST_EVENT:
        return "This record follows the run's completion."
    return None
