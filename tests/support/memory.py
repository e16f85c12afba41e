"""Puts changes to the rules with no git and no disk. Files are described as for a real repository."""

from hashlib import sha1
from itertools import pairwise

from cco_action.content.comparison import Comparison
from cco_action.engine.approvals.ids import Approval, Approver
from cco_action.engine.evaluate import evaluate
from cco_action.model.change import Change, Role, Step
from cco_action.model.commit import Commit
from cco_action.model.diff import FOLDER, LINK, SUBMODULE, Diff, PathEdit, TreeEntry
from cco_action.model.tree import FileTree
from cco_action.policy import stored
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Context

from .repo import Executable, Link, Submodule
from .samples import APP

AGENT = Authorship("the test says so")


class MemoryObjects:
    def __init__(self):
        self._objects = {}

    def tree(self, oid):
        return self._objects[oid]

    def blob(self, oid, limit=None):
        return self._objects[oid][:limit]

    def expect(self, oids):
        pass

    def store(self, content):
        """A blob gets git's id, by which a ledger names it. A folder gets an id of its own."""
        if isinstance(content, bytes):
            oid = sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
        else:
            oid = sha1(repr(content).encode()).hexdigest()
        self._objects[oid] = content
        return oid

    def entry(self, content):
        match content:
            case None:
                return None
            case Submodule(commit):
                return TreeEntry(SUBMODULE, commit)
            case Link(target):
                return TreeEntry(LINK, self.store(target.encode()))
            case Executable(text):
                return TreeEntry("100755", self.store(text.encode()))
            case str():
                return TreeEntry("100644", self.store(content.encode()))
        return TreeEntry("100644", self.store(content))

    def folder(self, files):
        children, below = {}, {}
        for path, content in files.items():
            name, slash, rest = path.partition("/")
            if slash:
                below.setdefault(name, {})[rest] = content
            else:
                children[name] = self.entry(content)
        children |= {name: TreeEntry(FOLDER, self.folder(inside)) for name, inside in below.items()}
        return self.store(children)

    def diff(self, before, after):
        paths = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
        return Diff(
            {path: PathEdit(self.entry(before.get(path)), self.entry(after.get(path))) for path in paths}
        )


def change_of(*commits, main=None, message="Change", email="ana@example.org"):
    """A branch with one commit for each dictionary of edits, on the sample app with `main` laid over it."""
    objects = MemoryObjects()
    states = [{**APP, **(main or {})}]
    for edits in commits:
        states.append(
            {path: content for path, content in {**states[-1], **edits}.items() if content is not None}
        )
    trees = [FileTree(objects, objects.folder(state)) for state in states]
    steps = [
        Step(Role.COMMIT, objects.diff(old, new), (before,), after)
        for (old, before), (new, after) in pairwise(zip(states, trees, strict=True))
    ]
    made = [Commit(step.after.root, (step.parents[0].root,), email, message) for step in steps]
    steps.append(Step(Role.NET, objects.diff(states[0], states[-1]), (trees[0],), trees[-1]))
    return Change(trees[0], trees[0], trees[-1], steps, made, can_squash=True)


def policy_of(files):
    documents, errors = stored.read_all(files, stored.policy_entries(files), stored.compute_each_time)
    assert not errors
    return Policy(documents)


def judge(*commits, main=None, message="Change", stage="merge", approvers=(), authorship=AGENT, **context):
    change = change_of(*commits, main=main, message=message)
    context.setdefault("branch", "agent/work")
    return evaluate(change, Context(policy_of(change.base), stage, authorship, **context), approvers)


def approval_by(name, is_general=True):
    return lambda request: [Approval(Approver([name], lambda: is_general))]


def found(verdict):
    return [(finding.kind, finding.path) for finding in verdict.findings]


def kinds(verdict):
    return [finding.kind for finding in verdict.findings]


def compare(before, after):
    """Two whole sets of files, for a reader of content."""
    objects = MemoryObjects()
    trees = [FileTree(objects, objects.folder(files)) for files in (before, after)]
    return Comparison(*trees, objects.diff(before, after))
