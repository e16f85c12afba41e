"""Runs programs with an environment that is built from nothing."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CCO = Path(sys.executable).with_name("cco")
GIT = Path(shutil.which("git"))

GIT_CONFIG = """\
[user]
name = Test
email = test@example.org
[init]
defaultBranch = main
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
    def __init__(self, root):
        self.root = root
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

    def run(self, *argv, cwd=None, env=None, stdin=""):
        """Run a program. A value of None in `env` unsets the variable. A traceback fails the test."""
        merged = {**self.env, **(env or {})}
        done = subprocess.run(
            [str(arg) for arg in argv],
            cwd=cwd or self.root,
            env={name: str(value) for name, value in merged.items() if value is not None},
            input=os.fsencode(stdin),
            capture_output=True,
            timeout=120,
        )
        result = Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))
        assert "Traceback (most recent call last)" not in result.output, result.output
        return result

    def cco(self, *args, **options):
        return self.run(CCO, *args, **options)
