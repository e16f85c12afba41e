"""Judge writes that are in no commit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position
from cco_action.engine.collect.index import on_top_of, pending_change
from cco_action.engine.collect.writes import UnstoredObjects, Write, diff_of_writes
from cco_action.engine.evaluate import evaluate
from cco_action.engine.trust import Trust
from cco_action.git.repo import Repo
from cco_action.model.diff import Diff, Edit, Entry
from cco_action.model.finding import Finding
from cco_action.model.tree import FileTree
from cco_action.model.verdict import Verdict
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Context, Scope

_ABOUT_TO_WRITE = Authorship("an agent is about to write")


class Content(NamedTuple):
    """A file that git does not have. It is read only if a rule asks."""

    mode: str
    read: Callable[[], bytes]


class DiskWork(NamedTuple):
    """What a run did on top of the commit `head`."""

    head: str | None
    position: Position
    written: Mapping[str, tuple[Content | None, Content | None]]  # before and after, by path
    staged: Mapping[str, Entry | None]  # index entries that changed


def judge_writes(trust: Trust, branch: str | None, writes: Sequence[Write]) -> Verdict:
    """Planned writes, as the commit hook would judge them afterwards."""
    context = Context(trust.require_policy(), "write", _ABOUT_TO_WRITE, branch)
    objects = UnstoredObjects(trust.repo.objects)
    diff = diff_of_writes(objects, trust.repo.head, writes)
    return evaluate(pending_change(trust, diff, objects=objects), context)._replace(notes=trust.notes)


def judge_paths(
    repo: Repo, policy: Policy, scope: Scope, base: str | None, paths: Sequence[str]
) -> list[Finding]:
    """What a write of unknown content to these paths would meet, the gravest first."""
    objects = UnstoredObjects(repo.objects)
    diff = diff_of_writes(objects, base, map(Write, paths))
    parents = [base] if base else []
    change = on_top_of(objects, parents, diff, Position(base, parents, []), trusted=[])
    return list(
        evaluate(change, Context(policy, "write", _ABOUT_TO_WRITE, scope=scope, strict=True)).findings
    )


def judge_run(
    repo: Repo, policy: Policy, scope: Scope, work: DiskWork, ungated: Collection[str]
) -> list[Finding]:
    """`ungated` are the paths whose human gate the person who started the run has lifted."""
    objects = UnstoredObjects(repo.objects)
    head = FileTree(objects, work.head)
    edits = {path: Edit(head.entry(path), entry) for path, entry in work.staged.items()}
    for path, (old, new) in work.written.items():
        edits[path] = Edit(old and objects.add(*old), new and objects.add(*new))
    parents = [work.head] if work.head else []
    change = on_top_of(objects, parents, Diff(edits), work.position._replace(commits=[]), trusted=[])
    context = Context(policy, "run", Authorship("an agent ran"), scope=scope, strict=True, ungated=ungated)
    return list(evaluate(change, context).findings)
