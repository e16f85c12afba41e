"""A git repository that tests describe as dictionaries of files."""

import os
import shutil
from dataclasses import dataclass

from .sandbox import CCO
from .verdict import Verdict


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Executable:
    text: str


@dataclass(frozen=True)
class Submodule:
    commit: str = "1" * 40


_EMPTY_REPOSITORIES = {}


def _contents(folder):
    """Each file's bytes by its relative path, and None for each folder. Parents come first."""
    paths = sorted(folder.rglob("*"))
    return {path.relative_to(folder): path.read_bytes() if path.is_file() else None for path in paths}


def _restore(contents, folder):
    for name, data in contents.items():
        if data is None:
            (folder / name).mkdir()
        else:
            (folder / name).write_bytes(data)


class Repo:
    def __init__(self, sandbox, path):
        self.sandbox = sandbox
        self.path = path

    @classmethod
    def create(cls, sandbox, name, *options):
        repo = cls(sandbox, sandbox.folder(name))
        repo.init(*options)
        return repo

    def init(self, *options):
        """Run `git init` once for each set of options, and copy what it made from then on."""
        if any(self.path.iterdir()):
            self.git("init", "-q", "--template=", *options)
        elif options in _EMPTY_REPOSITORIES:
            _restore(_EMPTY_REPOSITORIES[options], self.path)
        else:
            self.git("init", "-q", "--template=", *options)
            _EMPTY_REPOSITORIES[options] = _contents(self.path)

    def clone(self, name, *options):
        self.sandbox.run("git", "clone", "-q", *options, self.path.as_uri(), name).ok()
        return Repo(self.sandbox, self.sandbox.root / name)

    def run(self, *argv, cwd=None, **options):
        return self.sandbox.run(*argv, cwd=cwd or self.path, **options)

    def git(self, *args, **options):
        """Run a git command that must succeed, and return what it printed."""
        return self.run("git", *args, **options).ok().stdout.rstrip("\n")

    def rev(self, name="HEAD"):
        return self._loose_ref(name) or self.git("rev-parse", "--verify", name)

    def _loose_ref(self, name):
        """The id in the file of HEAD or of a full ref, which saves starting git. None if there is none."""
        path = self.path / ".git" / name
        if not name.startswith(("HEAD", "refs/")) or not path.is_file():
            return None
        value = os.fsdecode(path.read_bytes()).rstrip("\n")
        if value.startswith("ref: "):
            return self._loose_ref(value.removeprefix("ref: "))
        return value

    def read(self, name):
        return (self.path / name).read_text()

    def write(self, files):
        """Values are text, bytes, a Link, an Executable, a Submodule, or None to delete."""
        for name, content in files.items():
            path = self.path / name
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
            if content is None:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            match content:
                case Link(target):
                    path.symlink_to(target)
                case Executable(text):
                    self.sandbox.script(path, "").write_text(text)
                case Submodule(commit):
                    path.mkdir()
                    self.git("update-index", "--add", "--replace", "--cacheinfo", f"160000,{commit},{name}")
                case str():
                    path.write_bytes(content.encode())
                case _:
                    path.write_bytes(content)

    def stage(self, files):
        self.write(files)
        self.git("add", "--all")

    def commit(self, files=None, message="Change", *options):
        """Commit without hooks, and return the commit's id."""
        self.stage(files or {})
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message, *options)
        return self.rev()

    def try_commit(self, *options, message="Change", env=None):
        """Commit through the hooks."""
        return self.run("git", "commit", "-q", "--allow-empty", "-m", message, *options, env=env)

    def switch(self, *args):
        self.git("switch", "-q", *args)

    def cco(self, *args, **options):
        return self.run(CCO, *args, **options)

    def check(self, *args, **options):
        result = self.cco("check", "--json", *args, **options)
        return Verdict.parse(result.stdout, result)
