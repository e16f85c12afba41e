"""Who gets timed. Another tool is one more entry in TOOLS."""

import json
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.workloads import Case


@dataclass(frozen=True)
class Tool:
    config: Callable[[Sequence[str]], Mapping[str, str]]  # files on main that protect these patterns
    command: Callable[[Case], list[str]]  # gets the hook's stdin; exits 0 to accept and 1 to refuse
    hooks: tuple[str, ...] = ("pre-commit", "pre-receive")


def floor(case: Case) -> list[str]:
    """The cost before any judging: Python starts and imports the basics, then git lists the changes."""
    steps = [shlex.join([sys.executable, "-I", "-c", "import argparse, json, re, subprocess, yaml"])]
    if case.hook == "pre-commit":
        steps.append("git diff-index --cached --raw -z HEAD")
    else:
        tips = " ".join(case.tips.values())
        base = case.repository.git("rev-parse", "main")
        diff = "git diff-tree --stdin -r --raw -z --no-renames"
        steps.append(f"git rev-list {tips} --not {base} | {diff} -c")  # every new commit
        steps.append(f"printf '%s {base}\\n' {tips} | {diff}")  # each branch's net change
    return ["sh", "-c", " && ".join(steps)]


TOOLS = {
    "cco": Tool(
        config=lambda patterns: {
            ".cco.yaml": "protected:\n" + "".join(f"- {json.dumps(pattern)}\n" for pattern in patterns)
        },
        command=lambda case: [str(Path(sys.executable).with_name("cco")), "hook", case.hook],
    ),
}
