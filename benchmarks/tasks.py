"""Times the check of a small commit with many finished runs and tasks on main, and with none."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO, Commit, Repository
from benchmarks.tables import Comparison, Table, comparisons, duration
from benchmarks.tools import POLICY
from benchmarks.workloads import BASE_FILES, VIOLATION, modules

TARGET, FINISHED = 1.5, 2_000
TASK = "T9999"
RUNS = ".agent-os/runs"
PROJECT = {
    ".cco.yaml": POLICY[".cco.yaml"] + "command_allowlist: ['true']\n",
    ".gitignore": ".agent-os/receipts/latest.md\n.agent-os/handoffs/current.md\n",
    ".agent-os/workflows/router.yaml": "workflows:\n  code:\n    eval_profile: quick\n    allowed_outputs: [app/]\n",
    ".agent-os/evals.yaml": "evals:\n  quick:\n    verify_commands: ['true']\n",
}


def _task(name: str, status: str) -> str:
    return (
        f"  - id: {name}\n    title: Add the modules of {name}\n    type: code\n    status: {status}\n"
        "    outputs: [app/pkg0/mod0.py]\n    acceptance: [Each module has a name]\n"
    )


def _project(root: Path, finished: Sequence[str], runs: Iterable[tuple[str, str]]) -> Repository:
    """On the branch of the one open task."""
    tasks = "tasks:\n" + "".join(_task(name, "completed") for name in finished) + _task(TASK, "ready")
    files = {**PROJECT, ".agent-os/tasks.yaml": tasks}.items()
    repository = Repository(root, bare=False)
    repository.add([Commit("main", itertools.chain(files, modules("core", BASE_FILES), runs))])
    repository.git("checkout", "--force", "-b", f"agent/{TASK}", "main")
    return repository


def _complete(repository: Repository) -> Path:
    """Do the open task with a real run, commit it, and return the run's folder."""
    agent = ["sh", "-c", "mkdir -p app/pkg0 && echo '# done' >> app/pkg0/mod0.py"]
    run = Command([CCO, "run", "--in-place", "--task-id", TASK, "--commit", "--", *agent], repository)
    run.passed()
    (folder,) = (repository.path / RUNS).glob(f"*{TASK}*")
    return folder


def _copies(folder: Path, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    files = {f"{RUNS}/{folder.name}/{path.name}": path.read_text() for path in folder.iterdir()}
    for name, (path, content) in itertools.product(names, files.items()):
        yield path.replace(TASK, name), content.replace(TASK, name)


def _compare(title: str, words: Sequence[str], pair: Sequence[Repository], rounds: int) -> Comparison:
    many, none = (Command([CCO, *words], repository) for repository in pair)
    first = [duration(command.passed().seconds) for command in (none, many)]
    pairs = [(many.passed().seconds, none.passed().seconds) for _ in range(rounds)]
    return Comparison(title, Timing.of(pairs), TARGET, [" / ".join(first), f"{many.peak_megabytes():.0f} MB"])


def _measure(root: Path, rounds: int) -> Iterator[Comparison]:
    names = [f"T{n:04}" for n in range(FINISHED)]
    runs = _copies(_complete(_project(root / "sample", [], [])), names)
    many, _ = pair = [_project(root / "many", names, runs), _project(root / "none", [], [])]
    for repository in pair:
        repository.stage(modules("app", 5))
        repository.settle()
    yield _compare("pre-commit hook", ["hook", "pre-commit"], pair, rounds)
    for repository in pair:
        repository.git("commit", "-m", "Add modules", "--trailer", f"Task-Id: {TASK}")
    yield _compare("`cco check`", ["check"], pair, rounds)
    for repository in pair:
        _complete(repository)
    yield _compare("`cco check`, with the task's completed run", ["check"], pair, rounds)
    many.stage([(VIOLATION, "x\n")])
    by_hook = Command([CCO, "hook", "pre-commit"], many).refuses(VIOLATION)
    many.git("commit", "-m", "Add a protected file")
    if not (by_hook and Command([CCO, "check"], many).refuses(VIOLATION)):
        raise WrongVerdict(f"cco accepted {VIOLATION}")


def table(rounds: int) -> Table:
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        rows = list(_measure(Path(root), rounds))
    return comparisons("With none", rows, [f"First run, none / {FINISHED:,}", "Peak memory"])
