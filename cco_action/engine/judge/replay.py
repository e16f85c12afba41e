"""Judge changes that are already merged."""

import gc
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from cco_action.content.sources import may_hold_tests
from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.evaluate import evaluate, watched_paths
from cco_action.git import history
from cco_action.git.objects import ObjectReader
from cco_action.git.process import Git
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Role, Step
from cco_action.model.commit import Commit
from cco_action.model.diff import Diff
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.tree import FileTree, Objects
from cco_action.policy.floor import own_policy
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Context, OwnPart, Scope

# How git, GitHub, GitLab, Gitea and Bitbucket name the branch in a merge's message.
_MERGED_BRANCH = re.compile(
    r"^Merge (?:pull request #\d+ from [^/\s]+/(\S+)|pull request '.*' \(#\d+\) from (?:[^\s:]+:)?(\S+) into"
    r"|branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)')|^Merged in (\S+)"
)
_A_PERSON = Authorship("it is not from an agent branch", is_agent=False, agents=frozenset())
_ANY_AGENT = Authorship("it is replayed")


class MergedChange(NamedTuple):
    """One change on a first-parent line."""

    commit: Commit
    brought: Sequence[Commit]  # by a merge, parents first

    @property
    def branch(self) -> str | None:
        named = _MERGED_BRANCH.match(self.commit.message)
        if not named:
            return None
        return next(filter(None, named.groups()))

    def attribute(self, policy: Policy) -> Authorship:
        """Whose work the gate would have seen in it, as a pull request."""
        commits = [*self.brought, self.commit]
        return authorship.with_marks(self._without_marks(policy, commits), policy, commits)

    def _without_marks(self, policy: Policy, commits: Sequence[Commit]) -> Authorship:
        branch = self.branch
        # History does not say who pushed, and `everyone_except` would take that unknown actor for an agent.
        if branch and policy.agent_branches.match(branch):
            return authorship.of_branch(policy, branch, Actor())
        return authorship.with_bots_commits(_A_PERSON, policy, commits)


def with_merged_commits(repo: Repo, line: Sequence[Commit]) -> list[MergedChange]:
    """`line` is a run of first parents, newest first, and so is the result."""
    if all(len(commit.parents) < 2 for commit in line):
        return [MergedChange(commit, ()) for commit in line]
    graph = Graph(history.new_commits(repo, [line[0].id], line[-1].parents[:1]))
    seen = {commit.id for commit in line}
    changes = []
    for commit in reversed(line):
        brought = graph.walk(commit.parents[1:], stop_at=seen).commits
        seen.update(each.id for each in brought)
        changes.append(MergedChange(commit, brought))
    return changes[::-1]


def as_if_by_an_agent(whose: Authorship) -> Authorship:
    """Every path is judged. Where the agents are known, each keeps its own limits."""
    return whose._replace(is_agent=True) if whose.has_agent_work else _ANY_AGENT


class ReplayJob(NamedTuple):
    """One change to judge, as plain data that can go to another process."""

    commit: Commit
    whose: Authorship
    own_whose: Authorship | None  # for the repository's own rules, if a floor counts more as agents' work
    net: Diff  # against its first parent
    marked: Sequence[tuple[Commit, Diff]]  # their own diffs say which of the net change's paths are whose

    @property
    def has_tests(self) -> bool:
        """Reading tests is what takes time and memory."""
        return any(map(may_hold_tests, self.net))


def jobs_for(
    repo: Repo, policy: Policy, changes: Sequence[tuple[MergedChange, Authorship]], agents_only: bool
) -> list[ReplayJob]:
    """Only for the changes that touch a path that some rule could object to."""
    own = own_policy(policy)

    def own_whose(merged: MergedChange) -> Authorship | None:
        return merged.attribute(own) if agents_only and own is not policy else None

    requests = [(merged.commit.id, *merged.commit.parents[:1]) for merged, _ in changes]
    diffs = list(history.stream_diffs(repo, requests))
    watched = watched_paths(PathSet.of(diffs), policy)
    chosen = [
        (merged, whose, diff, _marked_commits(merged, whose))
        for (merged, whose), diff in zip(changes, diffs, strict=True)
        if not watched.isdisjoint(diff)
    ]
    own_diffs = _diffs_by_commit(repo, [each for *_, marked in chosen for each in marked])
    return [
        ReplayJob(
            merged.commit, whose, own_whose(merged), diff, [(each, own_diffs[each.id]) for each in marked]
        )
        for merged, whose, diff, marked in chosen
    ]


def judge_jobs(git: Git, policy: Policy, jobs: Sequence[ReplayJob]) -> Generator[list[Finding], None, None]:
    """The findings of each change, with no task and no route."""
    # A reader of their own, since one keeps every tree that it has read.
    with closing(ObjectReader(git)) as objects:
        for job in jobs:
            yield _findings(_change(objects, job), policy, job)
            if job.has_tests:
                # Syntax trees are large and in cycles, and the collector does not see their size.
                gc.collect(1)


def _marked_commits(merged: MergedChange, whose: Authorship) -> list[Commit]:
    ids = whose.marks.keys() | {commit.id for commit in whose.agent_commits}
    return [commit for commit in (*merged.brought, merged.commit) if commit.id in ids]


def _diffs_by_commit(repo: Repo, commits: Sequence[Commit]) -> dict[str, Diff]:
    diffs = history.stream_diffs(repo, [(commit.id, *commit.parents) for commit in commits])
    return {commit.id: diff for commit, diff in zip(commits, diffs, strict=True)}


def _change(objects: Objects, job: ReplayJob) -> Change:
    before = FileTree(objects, next(iter(job.commit.parents), None))
    change = Change.between(before, before.at(job.commit.id), job.net)
    steps = []
    for commit, own in job.marked:
        kept = own.only(path for path in own if path in job.net)
        steps.append(Step(Role.COMMIT, kept, tuple(map(before.at, commit.parents)), before.at(commit.id)))
    return change._replace(steps=[*steps, *change.steps])


def _findings(change: Change, policy: Policy, job: ReplayJob) -> list[Finding]:
    own_part = OwnPart(change, job.own_whose) if job.own_whose else None
    context = Context(policy, "merge", job.whose, scope=Scope(any_task=True), strict=True, own_part=own_part)
    found = [finding for finding in evaluate(change, context).findings if finding.seen != "history"]
    by_path = sorted(found, key=lambda finding: finding.path or "")
    return [finding._replace(commit=change.head.root) for finding in by_path]
