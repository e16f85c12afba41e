"""A developer's clone, with the server and the GitHub stand-in that it pushes to."""

import shutil

from .github import GitHub
from .repo import Repo
from .samples import APP

_INSTALLED_HOOKS = {}


def _install(repo, hook, place):
    """`cco install` starts a Python to try its hook, so run it once, and copy that hook from then on."""
    git_dir = place.parents[1]
    is_plain = (
        git_dir.is_dir()
        and not place.parent.exists()
        and not (git_dir / "custom_hooks").exists()
        and "hookspath" not in (git_dir / "config").read_text().lower()
    )
    if is_plain and hook in _INSTALLED_HOOKS:
        place.parent.mkdir()
        place.write_bytes(_INSTALLED_HOOKS[hook])
        place.chmod(0o755)
        return
    repo.cco("install", hook).ok()
    if is_plain:
        _INSTALLED_HOOKS[hook] = place.read_bytes()


class Project(Repo):
    def __init__(self, sandbox):
        super().__init__(sandbox, sandbox.folder("clone"))
        self.server = None
        self._github = None
        self._guarded = False

    def start(self, files=None, branch="agent/work", object_format="sha1"):
        """Publish the sample app with `files` laid over it as main, then switch to `branch`."""
        hash_option = f"--object-format={object_format}"
        self.server = Repo.create(self.sandbox, "server.git", "--bare", hash_option)
        self.init(hash_option)
        with (self.path / ".git/config").open("a") as config:
            config.write(f'[remote "origin"]\n\turl = {self.server.path}\n')
            config.write("\tfetch = +refs/heads/*:refs/remotes/origin/*\n")
        self._publish_first(self.commit({**APP, **(files or {})}, "Start"))
        if branch != "main":
            self.switch("-c", branch)
        return self

    def _publish_first(self, commit):
        """Leave what a first push of main leaves, without the five processes of a push."""
        shutil.copytree(self.path / ".git/objects", self.server.path / "objects", dirs_exist_ok=True)
        self.server.write({"refs/heads/main": f"{commit}\n"})
        self.write({".git/refs/remotes/origin/main": f"{commit}\n"})

    def close(self):
        if self._github:
            self._github.api.close()

    @property
    def github(self):
        self._github = self._github or GitHub(self)
        return self._github

    def publish(self, *refspecs):
        """Set the scene: put refs on the server without asking its hooks."""
        unguarded = "--receive-pack=git -c core.hooksPath=/dev/null receive-pack"
        self.git("push", "-qf", unguarded, "origin", *refspecs)

    def advance(self, files, branch="main"):
        """A maintainer publishes a commit on `branch`; the current branch stays where it is."""
        self.switch(branch)
        commit = self.commit(files, "Maintain")
        self.publish(branch)
        self.switch("-")
        return commit

    def guard_commits(self):
        _install(self, "pre-commit", self.path / ".git/hooks/pre-commit")

    def guard_server(self):
        if not self._guarded:
            _install(self.server, "pre-receive", self.server.path / "hooks/pre-receive")
            self._guarded = True

    def push(self, *refspecs, actor=None, env=None):
        """Push through the server's real pre-receive hook."""
        self.guard_server()
        env = {"GL_USERNAME": actor, **(env or {})}
        return self.run("git", "push", "--force", "origin", *(refspecs or ["HEAD"]), env=env)

    def action(self, base="main", author="ana", event="pull_request_target", **options):
        """Run the Action on the current branch as a pull request."""
        return self.github.run(event, self.github.pull_request(base, author), **options)
