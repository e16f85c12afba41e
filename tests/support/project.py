"""A developer's clone, with the server and the GitHub stand-in that it pushes to."""

from .github import GitHub
from .repo import Repo
from .samples import APP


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
        self.git("init", "-q", "--template=", hash_option)
        self.git("remote", "add", "origin", self.server.path)
        self.commit({**APP, **(files or {})}, "Start")
        self.publish("main")
        if branch != "main":
            self.switch("-c", branch)
        return self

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
        self.cco("install", "pre-commit").ok()

    def guard_server(self):
        if not self._guarded:
            self.sandbox.cco("install", "pre-receive", "--project-root", self.server.path).ok()
            self._guarded = True

    def push(self, *refspecs, actor=None, env=None):
        """Push through the server's real pre-receive hook."""
        self.guard_server()
        env = {"GL_USERNAME": actor, **(env or {})}
        return self.run("git", "push", "--force", "origin", *(refspecs or ["HEAD"]), env=env)

    def action(self, base="main", author="ana", event="pull_request_target", **options):
        """Run the Action on the current branch as a pull request."""
        return self.github.run(event, self.github.pull_request(base, author), **options)
