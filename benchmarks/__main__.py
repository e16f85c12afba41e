"""Time cco and print Markdown tables. Exits 1 when cco misses a target, and 2 when a verdict is wrong."""

import argparse
import os
import platform
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks import (
    abilities,
    audit,
    checks,
    hooks,
    isolated,
    people,
    reading,
    retest,
    runner,
    tasks,
    teams,
)
from benchmarks.measure import WrongVerdict
from benchmarks.tables import Table, place
from benchmarks.tools import TOOLS, program
from benchmarks.workloads import workloads

DOCS = Path(__file__).parent.parent / "docs/reference/performance.md"


def _version(name: str) -> str:
    argv = [program(name) if name in TOOLS else name, "--version"]
    said = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    return f"{name} {re.findall(r'[0-9]+(?:[.][0-9]+)+', said)[0]}"


def machine() -> Table:
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"^model name\s*: (.+)", cpuinfo.read_text(), re.M) if cpuinfo.exists() else []
    processor = models[0] if models else platform.machine()
    memory = psutil.virtual_memory().total / 2**30
    hardware = f"{platform.system()}, {os.cpu_count()} cores ({processor}), {memory:.0f} GiB"
    versions = ", ".join([f"Python {platform.python_version()}", *map(_version, ["git", *TOOLS])])
    return Table(
        ["Machine", "Programs", "Load at the start"], [[hardware, versions, f"{os.getloadavg()[0]:.1f}"]], 2
    )


TABLES: dict[str, Callable[[argparse.Namespace], Table]] = {
    "machine": lambda _: machine(),
    "abilities": lambda _: abilities.table(),
    "hooks": lambda args: hooks.table(1, args.workload, args.rounds, args.limit),
    "hooks-10x": lambda args: hooks.table(10, args.workload, args.long_rounds, args.limit),
    "people": lambda args: people.table(args.rounds),
    "teams": lambda args: teams.table(args.rounds),
    "reading": lambda args: reading.table(args.long_rounds),
    "checks": lambda args: checks.table(args.long_rounds),
    "audit": lambda args: audit.table(args.rounds),
    "tasks": lambda args: tasks.table(args.rounds),
    "runner": lambda args: runner.table(args.long_rounds),
    "retest": lambda args: retest.table(args.long_rounds),
    "isolated": lambda args: isolated.table(args.long_rounds),
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add, names = parser.add_argument, list(workloads(1))
    add("--table", nargs="+", choices=TABLES, default=list(TABLES), help="measure only these")
    add("--workload", nargs="+", choices=names, default=names, help="in the hooks' tables, only these")
    add("--rounds", type=int, default=9, help="timed runs of each command (default: 9)")
    add(
        "--long-rounds",
        type=int,
        default=3,
        help="the same at ten times the size and for the runner (default: 3)",
    )
    add("--limit", type=float, default=15, help="seconds after which another tool is stopped (default: 15)")
    add("--update-docs", action="store_true", help="also replace the tables in docs/reference/performance.md")
    args = parser.parse_args()
    if min(args.rounds, args.long_rounds, args.limit) <= 0:
        parser.error("--rounds, --long-rounds and --limit must be above 0")
    if absent := [name for name in TOOLS if not Path(program(name)).exists()]:
        parser.error(f"not installed: {', '.join(absent)}. Run `make bench`")
    if args.update_docs:
        if args.workload != names:
            parser.error("--update-docs replaces whole tables, so it cannot go with --workload")
        try:
            for name in args.table:
                place(DOCS.read_text("utf-8"), name)
        except (OSError, ValueError) as error:
            parser.error(f"cannot update {DOCS.name}: {error}")
    return args


def main() -> int:
    args, misses, begin = _arguments(), [], time.monotonic()
    for name in args.table:
        print(f"[{time.monotonic() - begin:.0f} s] Measuring {name}...", file=sys.stderr)
        try:
            table = TABLES[name](args)
        except WrongVerdict as error:
            print(f"{name}: {error}", file=sys.stderr)
            return 2
        print(f"<!-- table: {name} -->\n{table.markdown()}<!-- /table -->\n", flush=True)
        if args.update_docs:
            before, after = place(DOCS.read_text("utf-8"), name)
            DOCS.write_text(before + table.markdown() + after, "utf-8")
        misses += table.misses
    print(
        f"[{time.monotonic() - begin:.0f} s] Targets missed: {len(misses)}",
        *misses,
        sep="\n",
        file=sys.stderr,
    )
    return 1 if misses else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its repositories are removed
    sys.exit(main())
