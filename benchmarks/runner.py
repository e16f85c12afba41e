"""Times `cco run` in a tree with many ignored files, beside `find`."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.measure import WrongVerdict
from benchmarks.repository import Commit, Repository

FOLDERS = {"run-dependencies": "node_modules", "run-ignored": "out"}  # where each workload's files are
IGNORED_FILES, TRACKED_FILES, FILES_IN_A_FOLDER = 100_000, 500, 20
SCOPE_CHECK, RUN, VERIFIED_RUN = "One scope check", "Kept run", "Kept run with verify"
TARGETS = {SCOPE_CHECK: 2.0, RUN: 6.0, VERIFIED_RUN: 6.0}

FIND = ["find", ".", "-size", "+1000000000c"]  # must stat every entry, and prints none
EDITED = "src/0/0.txt"
SETTLE_SECONDS = 2.5  # the runner also compares the content of files that are younger than 2 seconds


@dataclass(frozen=True)
class Result:
    workload: str
    measure: str
    find_seconds: float
    seconds: float
    ratio: float
    ratio_range: tuple[float, float]
    target: float


def _files(folder: str, count: int) -> Iterator[tuple[str, str]]:
    return ((f"{folder}/{n // FILES_IN_A_FOLDER}/{n}.txt", f"line {n}\n" * 20) for n in range(count))


def _build(root: Path, folder: str) -> Repository:
    repository = Repository(root, bare=False)
    config = {".gitignore": f"{folder}/\n", ".cco.yaml": "command_allowlist: ['true']\n"}
    repository.add([Commit("main", [*config.items(), *_files("src", TRACKED_FILES)])])
    repository.git("reset", "--hard")
    for name, content in _files(folder, IGNORED_FILES):
        path = repository.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    time.sleep(SETTLE_SECONDS)
    return repository


def _find(repository: Repository) -> float:
    begin = time.perf_counter()
    subprocess.run(FIND, cwd=repository.path, env=repository.env, check=True)
    return time.perf_counter() - begin


def _run(
    repository: Repository, edit: str, *, verify: bool, state: str = "ready"
) -> tuple[float, list[float]]:
    """Return the seconds of a whole run, and of each scope check: from its progress line to the next one."""
    contract = repository.path.with_name("contract.yaml")
    commands = {"verify_commands": ["true"]} if verify else {}
    contract.write_text(json.dumps({"goal": "Add a line.", "allowed_files": ["src/"], **commands}))
    cco = str(Path(sys.executable).with_name("cco"))
    argv = [cco, "run", str(contract), "--json", "--", "sh", "-c", f"echo more >> {edit}"]
    begin = time.perf_counter()
    with subprocess.Popen(
        argv,
        cwd=repository.path,
        env=repository.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout and process.stderr
        lines = [(time.perf_counter(), line) for line in process.stderr]
        printed = process.stdout.read()
    whole = time.perf_counter() - begin
    checks = [end - start for (start, line), (end, _) in pairwise(lines) if "] scope check" in line]
    outcome = json.loads(printed or "{}")
    if (outcome.get("state"), outcome.get("changed_files"), len(checks)) != (state, [edit], 1 + verify):
        said = "".join(line for _, line in lines)
        raise WrongVerdict(f"the run that changes {edit} did not end as {state}\n{said}{printed}")
    repository.git("checkout", "--", EDITED)
    return whole, checks


def measure(workload: str, rounds: int) -> Iterator[Result]:
    folder = FOLDERS[workload]
    pairs: dict[str, list[tuple[float, float]]] = {name: [] for name in TARGETS}
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = _build(Path(root), folder)
        _run(repository, EDITED, verify=False)  # fills the page cache
        for _ in range(rounds):
            for name in (RUN, VERIFIED_RUN):
                before = _find(repository)
                whole, checks = _run(repository, EDITED, verify=name == VERIFIED_RUN)
                find = (before + _find(repository)) / 2
                pairs[name].append((whole, find))
                pairs[SCOPE_CHECK] += [(check, find) for check in checks]
        # A changed ignored file must be noticed. With no copy of it, the rollback cannot finish.
        state = "blocked" if folder == "node_modules" else "rolled_back"
        _run(repository, f"{folder}/0/0.txt", verify=False, state=state)
    for name, timed in pairs.items():
        ratios = [own / find for own, find in timed]
        yield Result(
            workload=workload,
            measure=name,
            find_seconds=median(find for _, find in timed),
            seconds=median(own for own, _ in timed),
            ratio=median(ratios),
            ratio_range=(min(ratios), max(ratios)),
            target=TARGETS[name],
        )


def table(results: list[Result]) -> Iterator[str]:
    yield "| Ignored files in | Measure | find | cco | Ratio (range) | Target |"
    yield "|---|---|--:|--:|--:|--:|"
    for r in results:
        low, high = r.ratio_range
        yield (
            f"| `{FOLDERS[r.workload]}/` | {r.measure} | {r.find_seconds:.3f} s | {r.seconds:.3f} s "
            f"| {r.ratio:.2f} ({low:.2f} to {high:.2f}) | {r.target:g} |"
        )


def misses(results: list[Result]) -> Iterator[str]:
    for r in results:
        if r.ratio > r.target:
            yield f"{r.workload}: {r.measure}: {r.ratio:.2f} times find is over the target of {r.target}"
