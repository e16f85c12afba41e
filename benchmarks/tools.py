"""Who gets timed, and how each is set up to refuse the same patterns."""

import json
import shlex
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from benchmarks.measure import Command
from benchmarks.repository import CCO
from benchmarks.workloads import FOLDERS, SUFFIXES, Case

PEERS = Path(__file__).parent.parent / ".tools/peers"  # `make bench` installs them

_PATTERNS = [p for f, s in zip(FOLDERS, SUFFIXES, strict=True) for p in (f"{f}/**", f"**/*.{s}")]
POLICY = {".cco.yaml": "protected:\n" + "".join(f"- {json.dumps(pattern)}\n" for pattern in _PATTERNS)}

# The peers get the patterns in two groups, so that they need not try 200 of them one by one.
_FAIL_HOOK = {
    "id": "protected",
    "name": "protected",
    "language": "fail",
    "entry": "These files are protected",
    "files": rf"^(?:{'|'.join(FOLDERS)})/|\.(?:{'|'.join(SUFFIXES)})$",
}
_GLOBS = [f"{{{','.join(FOLDERS)}}}/**", f"*.{{{','.join(SUFFIXES)}}}"]
_JOB = {"name": "protected", "glob": _GLOBS}
_LEFTHOOK = {
    "pre-commit": {"jobs": [{**_JOB, "run": "echo {staged_files}; exit 1"}]},
    "pre-push": {
        "jobs": [{**_JOB, "files": "git diff --name-only origin/main...HEAD", "run": "echo {files}; exit 1"}]
    },
}
CONFIG = {
    **POLICY,
    ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [_FAIL_HOOK]}]}),
    "lefthook.yml": json.dumps(_LEFTHOOK),
}


@cache
def program(name: str) -> str:
    if name == "cco":
        return CCO
    # lefthook's package starts the real program from Python, which is not lefthook's own cost.
    native = PEERS.glob("lib/*/site-packages/lefthook/bin/*/lefthook") if name == "lefthook" else iter(())
    return str(next(native, PEERS / "bin" / name))


def baseline_of(case: Case) -> Command:
    """The cost before any judging: Python starts and imports the basics, then git lists the changes."""
    steps = [shlex.join([sys.executable, "-I", "-c", "import argparse, json, re, subprocess, yaml"])]
    if case.hook == "pre-commit":
        steps.append("git diff-index --cached --raw -z HEAD")
    else:
        base = case.repository.git("rev-parse", "main")
        diff = "git diff-tree --stdin -r --raw -z --no-renames"
        steps.append(f'git rev-list "$@" --not {base} | {diff} -c')  # every new commit
        steps.append(f"printf '%s {base}\\n' \"$@\" | {diff}")  # each branch's net change
    script = f"exec >/dev/null; {' && '.join(steps)}"
    return Command(["sh", "-c", script, "baseline", *case.tips.values()], case.repository)


def _cco(case: Case) -> Command:
    return Command([CCO, "hook", case.hook], case.repository, case.stdin)


def _pre_commit(name: str, case: Case) -> Command | None:
    # With --config, prek does not search the tree for more projects.
    argv = [program(name), "run", "--config", ".pre-commit-config.yaml"]
    span = ["--from-ref", "origin/main", "--to-ref", "HEAD"] if case.tips else []
    return case.work_tree and Command([*argv, *span], case.work_tree)


def _lefthook(case: Case) -> Command | None:
    hook = "pre-push" if case.tips else "pre-commit"
    argv = [program("lefthook"), "run", hook, "--no-auto-install", "--no-tty", "--skip-lfs"]
    return case.work_tree and Command(argv, case.work_tree)


# Each gives the command that judges a case, or None if the tool cannot.
TOOLS: dict[str, Callable[[Case], Command | None]] = {
    "cco": _cco,
    "prek": partial(_pre_commit, "prek"),
    "pre-commit": partial(_pre_commit, "pre-commit"),
    "lefthook": _lefthook,
}
