"""The state of a repository byte for byte, and a guarded run whose agent is a shell script."""

import json
import os
import re
import stat
from pathlib import Path

from .faulty import run_as_a_user
from .repo import Repo

# A rollback may leave more objects than it found, and cco keeps a cache of its own.
_MAY_GROW = re.compile(r"(^|/)\.git/(modules/.+/)?objects/")
_NOT_COMPARED = re.compile(r"(^|/)\.git/(cco(/cache.*)?$|(modules/.+/)?objects/info/)")

START = """
git init -q --template= $INIT_OPTIONS
mkdir -p src docs .git/hooks .git/info
printf 'ITEMS = []\\n' > src/cart.py
printf 'Read me.\\n' > README.md
printf 'A guide.\\n' > docs/guide.md
printf '.env\\n*.db\\n*.log\\nbuild/\\nnode_modules/\\nvendor/\\n' > .gitignore
git add -A
git commit -qm Start
echo SECRET=1 > .env
"""


def mode_and_content(path):
    mode = path.lstat().st_mode
    content = None
    if stat.S_ISLNK(mode):
        content = os.readlink(path)
    elif stat.S_ISREG(mode):
        content = path.read_bytes()
    return stat.filemode(mode), content


def read_disk(root):
    """Each path's mode and content, with those in .git."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            found[str(path).removeprefix(f"{root}/")] = mode_and_content(path)
    return {name: state for name, state in found.items() if not _NOT_COMPARED.search(name)}


def differences(before, after):
    names = before.keys() | {name for name in after if not _MAY_GROW.search(name)}
    return {
        name: (before.get(name), after.get(name)) for name in names if before.get(name) != after.get(name)
    }


class Guarded(Repo):
    """A small project, changed further by the shell code in `setup`. `$OUT` is a folder outside it."""

    def __init__(self, sandbox, setup="", start=START, **env):
        super().__init__(sandbox, sandbox.folder("work"))
        self.outside = sandbox.folder("outside")
        sandbox.env.update(OUT=str(self.outside), **env)
        self.contract = sandbox.root / "contract.yaml"
        self.contract.write_text("goal: Add prices.\nallowed_files: [src/]\n")
        self.shell(start + setup)
        self.remember()

    def shell(self, script):
        return self.run("sh", "-ec", script).ok().stdout

    def remember(self):
        self.before = read_disk(self.path)

    @property
    def changes(self):
        return differences(self.before, read_disk(self.path))

    def arguments(self, agent):
        return ["run", "--in-place", self.contract, "--json", "--", "sh", "-ec", agent]

    def outcome(self, *args):
        result = run_as_a_user(self, args)
        assert result.stdout.strip(), result.output
        return {**json.loads(result.stdout), "exit": result.code}

    def attempt(self, agent):
        return self.outcome(*self.arguments(agent))

    def reject(self, agent):
        """The agent does all of its work, and then fails."""
        outcome = self.attempt(f"{agent}\nexit 42")
        assert "status 42" in outcome["message"], outcome
        return outcome

    def recover(self, *options):
        return self.outcome("recover", "--json", *options)

    def assert_rolled_back(self, outcome):
        assert outcome["state"] == "rolled_back", outcome
        assert self.changes == {}
        self.git("fsck", "--no-dangling")


def saved_contents(outcome):
    """The content of every file in a run's folder."""
    return {content for _, content in read_disk(outcome["run_dir"]).values()}
