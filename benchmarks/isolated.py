"""Times a kept isolated run in the sandbox, beside `git clone`."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.runner import EDITED, numbered_files
from benchmarks.tables import Comparison, Table, comparisons

TRACKED_FILES = 5_000
DEPENDENCY_FILES = 100_000
TARGET = 5.0  # times what `git clone` takes
BUBBLEWRAP = Path(__file__).parent.parent / ".tools/bubblewrap/bin"
REMOVAL_SECONDS = 60
DEPENDENCY = "node_modules/0/0.txt"


def _build(root: Path) -> Repository:
    repository = Repository(root, bare=False)
    repository.env["PATH"] = os.pathsep.join([str(BUBBLEWRAP), repository.env["PATH"]])
    config = {".gitignore": "node_modules/\n", ".cco.yaml": "runner: {sandbox: required}\n"}
    repository.add([Commit("main", [*config.items(), *numbered_files("src", TRACKED_FILES)])])
    repository.git("reset", "--hard")
    for name, content in numbered_files("node_modules", DEPENDENCY_FILES):
        path = repository.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    repository.settle()
    os.sync()  # else the first rounds would pay for writing all this
    return repository


def _clone(repository: Repository) -> float:
    """With a checkout. The clone is left there, since the run too answers before its clone is removed."""
    target = tempfile.mkdtemp(dir=repository.path.parent)
    return Command(["git", "clone", "--quiet", ".", target], repository).passed().seconds


def _run(repository: Repository) -> float:
    """The agent reads a dependency and spoils it. Verify passes only if that was dropped."""
    agent = f"cat {DEPENDENCY} >> {EDITED} && echo spoilt > {DEPENDENCY}"
    contract = ["--goal", "Add lines", "--allow", "src/", "--verify", f"grep -q line {DEPENDENCY}"]
    argv = [CCO, "run", "--isolated", "--json", *contract, "--", "sh", "-c", agent]
    begin = time.perf_counter()
    done = subprocess.run(argv, cwd=repository.path, env=repository.env, capture_output=True, text=True)
    seconds = time.perf_counter() - begin
    _wait_until_the_clone_is_removed(repository)

    outcome = json.loads(done.stdout or "{}")
    is_kept = outcome.get("state") == "ready" and outcome.get("sandbox")
    if not is_kept or repository.git("diff", "--name-only", "HEAD", outcome["branch"]) != EDITED:
        raise WrongVerdict(f"the run was not kept in a sandbox\n{done.stderr}{done.stdout}")
    return seconds


def _wait_until_the_clone_is_removed(repository: Repository) -> None:
    """Else the removal would slow the next `git clone`, and flatter the run."""
    runs = Path(repository.env["HOME"], ".local/state/cco/runs")
    deadline = time.monotonic() + REMOVAL_SECONDS
    while any(runs.glob("*/clones/clone-*")):
        if time.monotonic() > deadline:
            raise WrongVerdict("the run's clone was not removed")
        time.sleep(0.05)


def table(rounds: int) -> Table:
    pairs = []
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        repository = _build(Path(root))
        _run(repository)  # fills the page cache
        for _ in range(rounds):
            clone_before = _clone(repository)
            run = _run(repository)
            pairs.append((run, (clone_before + _clone(repository)) / 2))
    return comparisons("`git clone`", [Comparison("Kept isolated run with verify", Timing.of(pairs), TARGET)])
