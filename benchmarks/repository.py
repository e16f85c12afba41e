"""Builds the repositories that the workloads run in."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

CCO = str(Path(sys.executable).with_name("cco"))


@dataclass(frozen=True)
class Commit:
    branch: str
    files: Iterable[tuple[str, str | None]]  # path and content; no content deletes the file
    merges: str | None = None  # the branch that is the second parent
    starts_at: str = "refs/heads/main"  # the parent, if this commit opens its branch
    message: str = "Work"


class Repository:
    """A new repository under `root`, cut off from the user's git configuration."""

    def __init__(self, root: Path, *, bare: bool) -> None:
        self.path = root / "repository"
        self.path.mkdir(parents=True)
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(root),
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{role}_NAME": "Bench" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "bench@example.org" for role in ("AUTHOR", "COMMITTER")},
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
        """Write commits in order."""
        argv = ["git", "fast-import", "--quiet"]
        started = {"main"}
        # Otherwise glibc returns zlib's buffers to the kernel after each object, which takes most of the time.
        env = {**self.env, "MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_TOP_PAD_": str(2**24)}
        with subprocess.Popen(argv, cwd=self.path, env=env, stdin=subprocess.PIPE) as importer:
            assert importer.stdin
            write = importer.stdin.write
            for commit in commits:
                second = next(self._clock)
                write(f"commit refs/heads/{commit.branch}\n".encode())
                write(
                    f"committer Bench <bench@example.org> {second} +0000\n".encode() + _data(commit.message)
                )
                if commit.branch not in started:
                    started.add(commit.branch)
                    write(f"from {commit.starts_at}\n".encode())
                if commit.merges:
                    write(f"merge refs/heads/{commit.merges}\n".encode())
                for path, content in commit.files:
                    if content is None:
                        write(f"D {path}\n".encode())
                    else:
                        write(f"M 644 inline {path}\n".encode() + _data(content))
        if importer.returncode:
            raise RuntimeError("git fast-import failed")

    def receive(self, commits: Iterable[Commit]) -> dict[str, str]:
        """Store the commits but no ref to them, as during a push. Return each new ref's tip."""
        self.add(commits)
        return self.drop_branches()

    def drop_branches(self) -> dict[str, str]:
        """Delete every ref but main, and return their tips."""
        refs = self.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        tips = {name: oid for name, oid in map(str.split, refs) if name != "refs/heads/main"}
        self.git("update-ref", "--stdin", stdin="".join(f"delete {name}\n" for name in tips))
        return tips

    def clone(self, root: Path, tip: str) -> "Repository":
        """A work tree at `tip` that borrows this repository's objects."""
        clone = Repository(root, bare=False)
        (clone.path / ".git/objects/info/alternates").write_text(f"{self.path / 'objects'}\n")
        clone.git("update-ref", "refs/remotes/origin/main", self.git("rev-parse", "main"))
        clone.git("-c", "checkout.workers=0", "checkout", "--quiet", "-b", "agent/work", tip)
        return clone

    def settle(self) -> None:
        """Git rereads every file that is as young as the index, which would slow the tools that call it."""
        time.sleep(1)
        self.git("update-index", "--refresh", "--force-write-index")

    def stage(self, files: Iterable[tuple[str, str]]) -> None:
        for name, content in files:
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            self.git("add", "--", name)


def _data(text: str) -> bytes:
    raw = text.encode()
    return b"data %d\n%s\n" % (len(raw), raw)
