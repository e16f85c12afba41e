"""Tries which bad changes each tool refuses, as it is set up for the timings."""

import tempfile
from pathlib import Path

from benchmarks.repository import Commit
from benchmarks.tables import Table
from benchmarks.tools import CONFIG, TOOLS
from benchmarks.workloads import FOLDERS, VIOLATION, pushed, start

EXISTING = f"{FOLDERS[-1]}/rules.txt"
# The protected path, and what each commit does to it.
TRIALS = {
    "adds a protected file": (VIOLATION, ["x\n"]),
    "edits a protected file": (EXISTING, ["edited\n"]),
    "deletes a protected file": (EXISTING, [None]),
    "adds a protected file, and deletes it in the next commit": (VIOLATION, ["x\n", None]),
}


def table() -> Table:
    rows, misses = [], []
    for title, (path, contents) in TRIALS.items():
        with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
            server = start(Path(root), {**CONFIG, EXISTING: "rules\n"}, bare=True, files=1)
            case = pushed(Path(root), server, [Commit("agent/work", [(path, each)]) for each in contents])
            refused = {name: command.refuses(path) for name, tool in TOOLS.items() if (command := tool(case))}
        rows.append([title, *("refused" if refused[name] else "**accepted**" for name in TOOLS)])
        if not refused["cco"]:
            misses.append(f"cco accepted a push that {title}")
    return Table(["A push that", *TOOLS], rows, 1 + len(TOOLS), misses)
