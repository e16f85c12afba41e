"""What the real git servers have in common."""

from abc import ABC, abstractmethod

from support import APP, Repo

PERSON, AGENT = "ana", "build-agent"
USERS = (PERSON, AGENT)
POLICY = f"agents:\n  actors: [{AGENT}]\n"


class Server(ABC):
    """Holds one repository, at `path`. A subclass creates it and says how each user reaches it."""

    def __init__(self, account, path):
        self.account = account
        self.sandbox = account.sandbox
        self.path = path
        self.clone = Repo.create(self.sandbox, "clone")

    @abstractmethod
    def url(self, user):
        """Where this user pushes."""

    def start(self, policy=""):
        """Install the hook, push the sample app through it as main, and return the clone."""
        self.cco("install")
        self.clone.commit({**APP, ".cco.yaml": POLICY + policy}, "Start")
        self.push(PERSON, "main").ok()
        return self.clone

    def cco(self, command):
        self.account.run(self.account.cco, command, "pre-receive", "--project-root", self.path)

    def branch(self, name, files):
        self.clone.switch("-c", name, "main")
        return self.clone.commit(files)

    def push(self, user, *refspecs):
        return self.clone.run("git", "push", self.url(user), *refspecs)

    def branches(self):
        listing = self.account.run(
            "git", "-C", self.path, "branch", "--format=%(refname:short) %(objectname)"
        )
        return dict(line.split() for line in listing.splitlines())

    def merge(self, branch):
        """A person merges the branch into main."""
        self.clone.switch("--detach", "main")
        self.clone.git("merge", "-q", "--no-ff", "--no-edit", branch)
        return self.push(PERSON, "HEAD:refs/heads/main")
