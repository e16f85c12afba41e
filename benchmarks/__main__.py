"""Time the hooks and the runner. Exits 1 when cco misses a target, and 2 when a verdict is wrong."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from benchmarks import runner
from benchmarks.measure import WrongVerdict, peak_bytes, seconds
from benchmarks.tools import TOOLS, floor
from benchmarks.workloads import PATTERNS, WORKLOADS

MAX_RATIO = 2.0
MAX_MEGABYTES = 300


@dataclass(frozen=True)
class Result:
    workload: str
    tool: str
    floor_seconds: float
    seconds: float
    ratio: float
    ratio_range: tuple[float, float]
    first_seconds: float
    peak_megabytes: float


def measure(workload: str, tools: list[str], rounds: int) -> Iterator[Result]:
    for name in tools:
        tool = TOOLS[name]
        with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
            case = WORKLOADS[workload].build(Path(root), tool.config(PATTERNS))
            if case.hook not in tool.hooks:
                continue
            command, baseline = tool.command(case), floor(case)
            seconds(baseline, case)  # fills the page cache, so the first run lacks only the tool's own
            first = seconds(command, case)
            # Alternating puts the same background load on both sides of each ratio.
            pairs = [(seconds(command, case), seconds(baseline, case)) for _ in range(rounds)]
            peak = peak_bytes(command, case)
            spoiled = case.spoil()
            seconds(tool.command(spoiled), spoiled, status=1)
        ratios = [own / least for own, least in pairs]
        yield Result(
            workload=workload,
            tool=name,
            floor_seconds=median(least for _, least in pairs),
            seconds=median(own for own, _ in pairs),
            ratio=median(ratios),
            ratio_range=(min(ratios), max(ratios)),
            first_seconds=first,
            peak_megabytes=peak / 1e6,
        )


def machine() -> str:
    git = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{system}, Python {platform.python_version()}, {git}"


def table(results: list[Result]) -> Iterator[str]:
    yield "| Workload | Tool | Floor | Time | Ratio (range) | First run | Peak memory |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    for r in results:
        low, high = r.ratio_range
        yield (
            f"| {WORKLOADS[r.workload].title} | {r.tool} | {r.floor_seconds:.3f} s | {r.seconds:.3f} s "
            f"| {r.ratio:.2f} ({low:.2f} to {high:.2f}) | {r.first_seconds:.2f} s "
            f"| {r.peak_megabytes:.0f} MB |"
        )


def misses(results: list[Result]) -> Iterator[str]:
    for r in results:
        if r.tool == "cco" and r.ratio > MAX_RATIO:
            yield f"{r.workload}: {r.ratio:.2f} times the floor is over the target of {MAX_RATIO}"
        if r.tool == "cco" and r.peak_megabytes > MAX_MEGABYTES:
            yield f"{r.workload}: {r.peak_megabytes:.0f} MB is over the target of {MAX_MEGABYTES} MB"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    workloads = [*WORKLOADS, *runner.FOLDERS]
    parser.add_argument("--workload", nargs="+", choices=workloads, default=workloads)
    parser.add_argument("--tool", nargs="+", choices=TOOLS, default=["cco"])
    parser.add_argument("--rounds", type=int, default=9, help="timed runs of each command (default: 9)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a Markdown table")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    results: list[Result] = []
    runs: list[runner.Result] = []
    for workload in args.workload:
        print(f"Timing {workload}...", file=sys.stderr)
        try:
            if workload in WORKLOADS:
                results += measure(workload, args.tool, args.rounds)
            else:
                runs += runner.measure(workload, args.rounds)
        except WrongVerdict as error:
            print(f"{workload}: {error}", file=sys.stderr)
            return 2
    if args.json:
        figures = {"results": [asdict(r) for r in results], "runner": [asdict(r) for r in runs]}
        print(json.dumps({"machine": machine(), **figures}, indent=2))
    else:
        print(machine())
        if results:
            print("", *table(results), sep="\n")
        if runs:
            print("", *runner.table(runs), sep="\n")
    missed = [*misses(results), *runner.misses(runs)]
    for line in missed:
        print(line, file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
