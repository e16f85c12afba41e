"""Judge writes that are in no commit."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Position
from cco_action.engine.collect.index import on_top_of, pending_change
from cco_action.engine.collect.writes import UnstoredObjects, Write, diff_of_writes, files_on_disk
from cco_action.engine.evaluate import evaluate
from cco_action.engine.trust import Trust
from cco_action.git.repo import Repo
from cco_action.model.diff import Diff, PathEdit, TreeEntry
from cco_action.model.finding import Finding
from cco_action.model.tree import FileTree
from cco_action.model.verdict import Verdict
from cco_action.policy.agents import UNNAMED
from cco_action.policy.marks import mark_of_shell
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
    staged: Mapping[str, TreeEntry | None]  # index entries that changed
    agent: str = UNNAMED  # who did it


def judge_writes(trust: Trust, branch: str | None, writes: Sequence[Write]) -> Verdict:
    """Planned writes, as the commit hook would judge them afterwards."""
    policy = trust.require_policy()
    context = Context(policy, "write", _writer(trust, branch), branch)
    objects = UnstoredObjects(trust.repo.objects)
    diff = diff_of_writes(objects, trust.repo.head, writes)
    before = files_on_disk(objects, trust.repo.head, trust.repo.work_tree, diff)
    change = pending_change(trust, diff, objects=objects)._replace(on_disk=before)
    return evaluate(change, context)._replace(notes=trust.notes)


def _writer(trust: Trust, branch: str | None) -> Authorship:
    named = authorship.of_branch(trust.policy, branch, Actor())
    shell = mark_of_shell(os.environ)
    agents = named.agents | {shell.agent} if shell else named.agents
    return _ABOUT_TO_WRITE._replace(agents=agents or _ABOUT_TO_WRITE.agents)


def judge_paths(
    repo: Repo, policy: Policy, scope: Scope, base: str | None, paths: Sequence[str]
) -> list[Finding]:
    """What a write of unknown content to these paths would meet, the gravest first."""
    objects = UnstoredObjects(repo.objects)
    diff = diff_of_writes(objects, base, map(Write, paths))
    parents = [base] if base else []
    change = on_top_of(objects, parents, diff, Position(base, parents, []), trusted=[])
    return _errors(evaluate(change, Context(policy, "write", _ABOUT_TO_WRITE, scope=scope, strict=True)))


def judge_run(repo: Repo, policy: Policy, scope: Scope, work: DiskWork, ungated: Collection[str]) -> Verdict:
    """`ungated` are the paths whose human gate the person who started the run has lifted."""
    objects = UnstoredObjects(repo.objects)
    head = FileTree(objects, work.head)
    edits = {path: PathEdit(head.entry(path), entry) for path, entry in work.staged.items()}
    for path, (old, new) in work.written.items():
        edits[path] = PathEdit(old and objects.add(*old), new and objects.add(*new))
    parents = [work.head] if work.head else []
    change = on_top_of(objects, parents, Diff(edits), work.position._replace(commits=[]), trusted=[])
    at_the_start = Diff({path: PathEdit(head.file(path), edit.old) for path, edit in edits.items()})
    change = change._replace(on_disk=FileTree(objects, work.head, at_the_start))
    writer = Authorship("an agent ran", agents=frozenset([work.agent]))
    context = Context(policy, "run", writer, scope=scope, strict=True, ungated=ungated)
    return evaluate(change, context)


def _errors(verdict: Verdict) -> list[Finding]:
    return [finding for finding in verdict.findings if finding.severity == "error"]
