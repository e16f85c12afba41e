"""Runs programs with an environment that is built from nothing."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .forked import run_cco

CCO = Path(sys.executable).with_name("cco")
GIT = Path(shutil.which("git"))
TIMEOUT_SECONDS = 120

GIT_CONFIG = """\
[user]
name = Test
email = test@example.org
[init]
defaultBranch = main
[core]
fsync = none
[maintenance]
auto = false
[receive]
autogc = false
"""


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    def ok(self):
        assert self.code == 0, self.output
        return self


class Sandbox:
    def __init__(self, root, forks=False):
        self.root = root
        self.forks = forks
        self.home = self.folder("home")
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        self.env = {
            "PATH": os.pathsep.join([str(CCO.parent), str(GIT.parent), os.defpath]),
            "HOME": str(self.home),
            "TMPDIR": str(self.folder("tmp")),
            "LANG": "C.UTF-8",
            "GIT_CEILING_DIRECTORIES": str(root.parent),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_EDITOR": "true",
        }

    def folder(self, name):
        path = self.root / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def script(self, path, body):
        """Write an executable shell script; a relative path starts at the sandbox."""
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def run(self, *argv, cwd=None, env=None, stdin="", fresh=False, prepare=None):
        """Run a program. A value of None in `env` unsets the variable. A traceback fails the test.

        `cco hook` is always a new Python, as it is for a user. Any other cco command runs in a fork, unless
        `fresh` asks for a new Python. With `prepare` it runs in a fork in any sandbox, which calls that first.
        """
        words, cwd, given = [str(arg) for arg in argv], cwd or self.root, os.fsencode(stdin)
        merged = {**self.env, **(env or {})}
        variables = {name: str(value) for name, value in merged.items() if value is not None}
        may_fork = argv[0] == CCO and words[1:2] != ["hook"]
        if may_fork and (prepare or (self.forks and not fresh)):
            code, out, err = run_cco(words[1:], cwd, variables, given, TIMEOUT_SECONDS, prepare)
        else:
            done = subprocess.run(
                words, cwd=cwd, env=variables, input=given, capture_output=True, timeout=TIMEOUT_SECONDS
            )
            code, out, err = done.returncode, done.stdout, done.stderr
        result = Result(code, os.fsdecode(out), os.fsdecode(err))
        assert "Traceback (most recent call last)" not in result.output, result.output
        return result

    def cco(self, *args, **options):
        return self.run(CCO, *args, **options)
