"""A git repository that tests describe as dictionaries of files."""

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


class Repo:
    def __init__(self, sandbox, path):
        self.sandbox = sandbox
        self.path = path

    @classmethod
    def create(cls, sandbox, name, *options):
        repo = cls(sandbox, sandbox.folder(name))
        repo.git("init", "-q", "--template=", *options)
        return repo

    def clone(self, name, *options):
        self.sandbox.run("git", "clone", "-q", *options, self.path.as_uri(), name).ok()
        return Repo(self.sandbox, self.sandbox.root / name)

    def run(self, *argv, cwd=None, **options):
        return self.sandbox.run(*argv, cwd=cwd or self.path, **options)

    def git(self, *args, **options):
        """Run a git command that must succeed, and return what it printed."""
        return self.run("git", *args, **options).ok().stdout.rstrip("\n")

    def rev(self, name="HEAD"):
        return self.git("rev-parse", "--verify", name)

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
