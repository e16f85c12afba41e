"""Times cco's hooks beside a baseline and the other tools."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Command, OverLimit, Timing, WrongVerdict
from benchmarks.tables import Table, duration, ratio
from benchmarks.tools import CONFIG, TOOLS, baseline_of
from benchmarks.workloads import VIOLATION, Workload, workloads

MAX_RATIO, MAX_MEGABYTES = 2.0, 300  # at the usual size
AHEAD_OF = {"pre-commit": ("small", "deep", "wide", "refs"), "lefthook": ("deep", "wide")}
ROUNDS_SECONDS = 6  # a tool starts no further round once its rounds have taken this long
HEADER = [
    "Workload",
    "Tool",
    "Time",
    "Times the baseline (range)",
    "Times cco",
    "First run",
    "Peak memory",
    "Rounds",
]


@dataclass(frozen=True)
class Result:
    timing: Timing
    first_seconds: float
    peak_megabytes: float


def _measure(workload: Workload, rounds: int, limit: float) -> dict[str, Result | None]:
    """The result is None for a tool that went over the limit, and absent for one that cannot do the job."""
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        case = workload.build(Path(root), CONFIG)
        if case.work_tree:
            case.work_tree.settle()
        commands = {name: command for name, tool in TOOLS.items() if (command := tool(case))}
        baseline = baseline_of(case)
        baseline.passed()  # fills the page cache, so a first run lacks only the tool's own
        first = {}
        for name, command in commands.items():
            try:
                first[name] = command.passed(None if name == "cco" else limit).seconds
            except OverLimit:
                continue
        timings = _rounds({name: commands[name] for name in first}, baseline, rounds)
        peaks = {name: commands[name].peak_megabytes() for name in first}
        spoiled = case.spoil()
        for name in first:
            if not ((again := TOOLS[name](spoiled)) and again.refuses(VIOLATION)):
                raise WrongVerdict(f"{workload.title}: {name} accepted {VIOLATION}")
    return {
        name: Result(timings[name], first[name], peaks[name]) if name in first else None for name in commands
    }


def _rounds(commands: dict[str, Command], baseline: Command, rounds: int) -> dict[str, Timing]:
    """Taking turns puts the same background load on both sides of each ratio."""
    pairs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(rounds):
        least = baseline.passed().seconds
        for name, command in commands.items():
            if sum(own for own, _ in pairs[name]) < ROUNDS_SECONDS:
                pairs[name].append((command.passed().seconds, least))
    return {name: Timing.of(timed) for name, timed in pairs.items()}


def _rows(title: str, cco: Result, results: dict[str, Result | None], limit: float) -> Iterator[list[str]]:
    least, own = cco.timing.baseline_seconds, cco.timing.seconds
    yield [title, "baseline", duration(least), "", "", "", "", ""]
    for name in TOOLS:
        if name not in results:
            yield ["", name, "no checkout", "", "", "", "", ""]
        elif result := results[name]:
            timing = result.timing
            figures = [duration(timing.seconds), ratio(timing), f"{timing.seconds / own:.2f}"]
            yield [
                "",
                name,
                *figures,
                duration(result.first_seconds),
                f"{result.peak_megabytes:.0f} MB",
                str(timing.rounds),
            ]
        else:
            yield [
                "",
                name,
                f"stopped at {limit:g} s",
                f"over {limit / least:.1f}",
                f"over {limit / own:.1f}",
                "",
                "",
                "",
            ]


def _misses(name: str, scale: int, cco: Result, results: dict[str, Result | None]) -> Iterator[str]:
    if scale == 1 and cco.timing.ratio > MAX_RATIO:
        yield f"{cco.timing.ratio:.2f} times the baseline is over the target of {MAX_RATIO}"
    if scale == 1 and cco.peak_megabytes > MAX_MEGABYTES:
        yield f"{cco.peak_megabytes:.0f} MB is over the target of {MAX_MEGABYTES} MB"
    for peer, where in AHEAD_OF.items():
        if name in where and (result := results.get(peer)) and result.timing.seconds < cco.timing.seconds:
            yield f"{peer} is faster than cco"


def table(scale: int, names: Sequence[str], rounds: int, limit: float) -> Table:
    rows, misses = [], []
    for name in names:
        workload = workloads(scale)[name]
        print(f"  {workload.title}", file=sys.stderr)
        results = _measure(workload, rounds, limit)
        cco = results["cco"]
        assert cco, "cco has no time limit"
        rows += _rows(workload.title, cco, results, limit)
        misses += [f"{workload.title}: {miss}" for miss in _misses(name, scale, cco, results)]
    return Table(HEADER, rows, 2, misses)
