"""Judge changes that are already merged."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cco_action.engine import authorship
from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.evaluate import evaluate, watched_paths
from cco_action.engine.request import Attribution
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Role, Step
from cco_action.model.commit import Commit
from cco_action.model.diff import Diff
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Context, Scope

# How git, GitHub, GitLab, Gitea and Bitbucket name the branch in a merge's message.
_MERGED_BRANCH = re.compile(
    r"^Merge (?:pull request #\d+ from [^/\s]+/(\S+)|pull request '.*' \(#\d+\) from (?:[^\s:]+:)?(\S+) into"
    r"|branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)')|^Merged in (\S+)"
)
_A_PERSON = Authorship("it is not from an agent branch", is_agent=False, agents=frozenset())
_ANY_AGENT = Authorship("it is replayed")


class Merged(NamedTuple):
    """One change on a first-parent line."""

    commit: Commit
    brought: Sequence[Commit]  # by a merge, parents first

    @property
    def branch(self) -> str | None:
        named = _MERGED_BRANCH.match(self.commit.message)
        if not named:
            return None
        return next(filter(None, named.groups()))

    def attribute(self, policy: Policy) -> Attribution:
        """Whose work the gate would have seen in it, as a pull request."""
        commits = [*self.brought, self.commit]
        newer = policy.as_version_2
        marked = authorship.with_marks(self._without_marks(newer, commits), newer, commits)
        if policy.version == 1 and marked.has_agent_work:
            return Attribution(self._without_marks(policy, commits), marked)
        return Attribution(marked)

    def _without_marks(self, policy: Policy, commits: Sequence[Commit]) -> Authorship:
        branch = self.branch
        # History does not say who pushed, and `everyone_except` would take that unknown actor for an agent.
        if branch and policy.agent_branches.match(branch):
            return authorship.of_branch(policy, branch, Actor())
        return authorship.with_bots_commits(_A_PERSON, policy, commits)


def with_merged_commits(repo: Repo, line: Sequence[Commit]) -> list[Merged]:
    """`line` is a run of first parents, newest first, and so is the result."""
    if all(len(commit.parents) < 2 for commit in line):
        return [Merged(commit, ()) for commit in line]
    graph = Graph(history.new_commits(repo, [line[0].id], line[-1].parents[:1]))
    seen = {commit.id for commit in line}
    changes = []
    for commit in reversed(line):
        brought = graph.walk(commit.parents[1:], stop_at=seen).commits
        seen.update(each.id for each in brought)
        changes.append(Merged(commit, brought))
    return changes[::-1]


def as_all_an_agents(whose: Attribution) -> Attribution:
    """Every path is judged. Where the agents are known, each keeps its own limits."""
    if whose.widest.has_agent_work:
        return Attribution(whose.widest._replace(is_agent=True))
    return Attribution(_ANY_AGENT)


def judge_merged(
    repo: Repo, policy: Policy, changes: Sequence[tuple[Merged, Attribution]]
) -> Iterator[list[Finding]]:
    """The findings of each change against its first parent, with no task and no route."""
    requests = [(merged.commit.id, *merged.commit.parents[:1]) for merged, _ in changes]
    diffs = list(history.stream_diffs(repo, requests))
    # One pass over all the paths spares most changes the rules.
    watched = watched_paths(PathSet.of(diffs), policy)
    marked = {
        merged.commit.id: _marked_commits(merged, whose.widest)
        for (merged, whose), diff in zip(changes, diffs, strict=True)
        if not watched.isdisjoint(diff)
    }
    own_diffs = _diffs_by_commit(repo, [commit for commits in marked.values() for commit in commits])
    for (merged, whose), diff in zip(changes, diffs, strict=True):
        commit = merged.commit
        if commit.id in marked:
            change = _change(repo, commit, diff, marked[commit.id], own_diffs)
            yield _findings(change, policy, whose)
        else:
            yield []


def _marked_commits(merged: Merged, whose: Authorship) -> list[Commit]:
    ids = whose.marks.keys() | {commit.id for commit in whose.agent_commits}
    return [commit for commit in (*merged.brought, merged.commit) if commit.id in ids]


def _diffs_by_commit(repo: Repo, commits: Sequence[Commit]) -> dict[str, Diff]:
    diffs = history.stream_diffs(repo, [(commit.id, *commit.parents) for commit in commits])
    return {commit.id: diff for commit, diff in zip(commits, diffs, strict=True)}


def _change(
    repo: Repo, commit: Commit, net: Diff, marked: Sequence[Commit], own_diffs: Mapping[str, Diff]
) -> Change:
    """The steps of the marked commits say which of the net change's paths are whose."""
    before = repo.files(next(iter(commit.parents), None))
    change = Change.between(before, repo.files(commit.id), net)
    steps = []
    for each in marked:
        own = own_diffs[each.id]
        kept = own.only(path for path in own if path in net)
        steps.append(Step(Role.COMMIT, kept, tuple(map(repo.files, each.parents)), repo.files(each.id)))
    return change._replace(steps=[*steps, *change.steps])


def _findings(change: Change, policy: Policy, whose: Attribution) -> list[Finding]:
    scope = Scope(any_task=True)
    context = Context(policy, "merge", whose.enforced, scope=scope, advisory=whose.advisory, strict=True)
    found = [finding for finding in evaluate(change, context).findings if finding.seen != "history"]
    by_path = sorted(found, key=lambda finding: finding.path or "")
    return [finding._replace(commit=change.head.root) for finding in by_path]
