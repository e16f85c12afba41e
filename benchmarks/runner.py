"""Times `cco run` in a tree with many ignored files, beside `find`."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons

DEPENDENCIES = "node_modules"  # where the ignored files are
IGNORED_FILES = 100_000
TRACKED_FILES = 500
FILES_IN_A_FOLDER = 20
SCOPE_CHECK = "One scope check"
RUN = "Kept run"
VERIFIED_RUN = "Kept run with verify"
TARGETS = {SCOPE_CHECK: 2.0, RUN: 6.0, VERIFIED_RUN: 6.0}  # times what `find` takes

FIND = ["find", ".", "-size", "+1000000000c"]  # must stat every entry, and prints none
EDITED = "src/0/0.txt"
SETTLE_SECONDS = 2.5  # the runner also compares the content of files that are younger than 2 seconds


def numbered_files(folder: str, count: int) -> Iterator[tuple[str, str]]:
    return ((f"{folder}/{n // FILES_IN_A_FOLDER}/{n}.txt", f"line {n}\n" * 20) for n in range(count))


def _build(root: Path) -> Repository:
    repository = Repository(root, bare=False)
    config = {".gitignore": f"{DEPENDENCIES}/\n", ".cco.yaml": "command_allowlist: ['true']\n"}
    repository.add([Commit("main", [*config.items(), *numbered_files("src", TRACKED_FILES)])])
    repository.git("reset", "--hard")
    for name, content in numbered_files(DEPENDENCIES, IGNORED_FILES):
        path = repository.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    time.sleep(SETTLE_SECONDS)
    return repository


def _find(repository: Repository) -> float:
    begin = time.perf_counter()
    subprocess.run(FIND, cwd=repository.path, env=repository.env, check=True)
    return time.perf_counter() - begin


class RunTimes(NamedTuple):
    whole: float
    scope_checks: list[float]  # each from its progress line to the next one


def _write_contract(repository: Repository, verify: bool) -> Path:
    fields = {"goal": "Add a line.", "allowed_files": ["src/"]}
    if verify:
        fields["verify_commands"] = ["true"]
    contract = repository.path.with_name("contract.yaml")
    contract.write_text(json.dumps(fields))
    return contract


def _follow(repository: Repository, argv: list[str]) -> tuple[list[tuple[float, str]], str]:
    """Each line of stderr with the time at which it came, and all of stdout."""
    with subprocess.Popen(
        argv,
        cwd=repository.path,
        env=repository.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout and process.stderr
        progress = [(time.perf_counter(), line) for line in process.stderr]
        return progress, process.stdout.read()


def _run(repository: Repository, edit: str, *, verify: bool, state: str = "ready") -> RunTimes:
    """Time a run whose agent adds a line to the file `edit`. It must end in `state`."""
    contract = _write_contract(repository, verify)
    argv = [CCO, "run", str(contract), "--in-place", "--json", "--", "sh", "-c", f"echo more >> {edit}"]
    begin = time.perf_counter()
    progress, printed = _follow(repository, argv)
    whole = time.perf_counter() - begin

    checks = [end - start for (start, line), (end, _) in pairwise(progress) if "] scope check" in line]
    expected_checks = 2 if verify else 1
    outcome = json.loads(printed or "{}")
    if (outcome.get("state"), outcome.get("changed_files"), len(checks)) != (state, [edit], expected_checks):
        said = "".join(line for _, line in progress)
        raise WrongVerdict(f"the run that changes {edit} did not end as {state}\n{said}{printed}")
    repository.git("checkout", "--", EDITED)
    return RunTimes(whole, checks)


def _require_an_ignored_edit_is_noticed(repository: Repository) -> None:
    # The snapshot has no copy of a dependency, so the rollback cannot finish.
    _run(repository, f"{DEPENDENCIES}/0/0.txt", verify=False, state="blocked")


def _measure(rounds: int) -> Iterator[Comparison]:
    pairs: dict[str, list[tuple[float, float]]] = {name: [] for name in TARGETS}  # cco's time, and find's
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = _build(Path(root))
        _run(repository, EDITED, verify=False)  # fills the page cache
        for _ in range(rounds):
            for name in (RUN, VERIFIED_RUN):
                find_before = _find(repository)
                times = _run(repository, EDITED, verify=name == VERIFIED_RUN)
                find = (find_before + _find(repository)) / 2
                pairs[name].append((times.whole, find))
                pairs[SCOPE_CHECK] += [(check, find) for check in times.scope_checks]
        _require_an_ignored_edit_is_noticed(repository)
    for name, timed in pairs.items():
        yield Comparison(name, Timing.of(timed), TARGETS[name])


def table(rounds: int) -> Table:
    return comparisons("`find`", list(_measure(rounds)))
