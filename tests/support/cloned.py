"""A guarded run in a private clone, whose agent is a shell script."""

import re

from .disk import Guarded

_NEW_BRANCH = re.compile(r"\.git/(logs/)?refs/heads/agent($|/)")


class Cloned(Guarded):
    """`runner` is the policy's section of that name. The user's work tree is `$OUT/../work`."""

    def __init__(self, sandbox, setup="", runner="", **env):
        policy = f"cat > .cco.yaml <<'END'\nrunner: {{sandbox: off, {runner}}}\nEND\n"
        commit = "git add .cco.yaml; git commit -qm Policy\n"
        super().__init__(sandbox, policy + commit + setup, **env)

    def isolated(self, agent, *verify, allow="src/"):
        options = ["--goal", "Add prices.", "--allow", allow, *(f"--verify={each}" for each in verify)]
        return self.outcome("run", "--isolated", "--json", *options, "--", "sh", "-ec", agent)

    def delivered(self, outcome):
        """The paths that the branch's one commit changes."""
        assert outcome["state"] == "ready", outcome
        listing = self.git("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", outcome["branch"])
        return listing.split("\0")[:-1]

    @property
    def changes_but_the_branch(self):
        return {name: change for name, change in self.changes.items() if not _NEW_BRANCH.match(name)}

    @property
    def clones(self):
        return list(self.sandbox.home.glob(".local/state/cco/runs/*/clones/clone-*"))
