"""Builds the repositories that the workloads run in."""

import itertools
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Commit:
    branch: str
    files: Iterable[tuple[str, str]]  # path and content


class Repository:
    """A new repository under `root`, cut off from the user's git configuration."""

    def __init__(self, root: Path, *, bare: bool) -> None:
        self.path = root / "repository"
        self.path.mkdir()
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(root),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._clock = itertools.count(1_750_000_000)
        self.git("init", "--initial-branch=main", *(["--bare"] if bare else []))

    def git(self, *args: str, stdin: str = "") -> str:
        done = subprocess.run(
            ["git", *args], cwd=self.path, env=self.env, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"git {args[0]} failed: {done.stderr}")
        return done.stdout.strip()

    def add(self, commits: Iterable[Commit]) -> None:
        """Write commits in order. A branch other than main starts at main.

        They are streamed because Linux counts this process's peak memory in that of its children.
        """
        argv = ["git", "fast-import", "--quiet"]
        started = {"main"}
        with subprocess.Popen(argv, cwd=self.path, env=self.env, stdin=subprocess.PIPE) as importer:
            assert importer.stdin
            write = importer.stdin.write
            for commit in commits:
                second = next(self._clock)
                write(f"commit refs/heads/{commit.branch}\n".encode())
                write(f"committer Bench <bench@example.org> {second} +0000\n".encode() + _data("Work"))
                if commit.branch not in started:
                    started.add(commit.branch)
                    write(b"from refs/heads/main\n")
                for path, content in commit.files:
                    write(f"M 644 inline {path}\n".encode() + _data(content))
        if importer.returncode:
            raise RuntimeError("git fast-import failed")

    def receive(self, commits: Iterable[Commit]) -> dict[str, str]:
        """Store the commits but no ref to them, as during a push. Return each new ref's tip."""
        self.add(commits)
        refs = self.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        tips = {name: oid for name, oid in map(str.split, refs) if name != "refs/heads/main"}
        self.git("update-ref", "--stdin", stdin="".join(f"delete {name}\n" for name in tips))
        return tips

    def stage(self, files: Iterable[tuple[str, str]]) -> None:
        for name, content in files:
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            self.git("add", "--", name)


def _data(text: str) -> bytes:
    raw = text.encode()
    return b"data %d\n%s\n" % (len(raw), raw)
