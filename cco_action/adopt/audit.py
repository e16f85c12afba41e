"""cco audit: replay the default branch's history under the work tree's policy."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cco_action.engine import authorship as identity
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.evaluate import is_approvable, path_hits
from cco_action.engine.fixes import ADVICE
from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import default_branch, no_default_branch, short_name
from cco_action.errors import CcoError
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change, Commit, Role, Step, paths_of
from cco_action.model.finding import Finding
from cco_action.model.tree import Diff
from cco_action.policy.model import Policy
from cco_action.rules.context import Case, Scope
from cco_action.rules.registry import watched

_BATCH = 500
# How git, GitHub, GitLab, Gitea and Bitbucket name the branch in a merge's message.
_MERGED_BRANCH = re.compile(
    r"^Merge (?:pull request #\d+ from [^/\s]+/(\S+)|pull request '.*' \(#\d+\) from (?:[^\s:]+:)?(\S+) into"
    r"|branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)')|^Merged in (\S+)"
)


class Replayed(NamedTuple):
    commit: Commit
    findings: list[Finding]


class Audit(NamedTuple):
    branch: str
    changes: list[Replayed]  # newest first
    is_cut_short: bool  # by a shallow clone


def audit(
    repo: Repo,
    last: int | None,
    agents_only: bool,
    policy_ref: str | None,
    progress: Callable[[int, int], None],
) -> Audit:
    policy, errors = PolicyReader(repo).load_work_tree()
    if errors:
        raise errors[0]
    ref, tip = default_branch(repo, policy_ref, repo.refs)
    if not repo.refs:
        return Audit(repo.branch or "HEAD", [], is_cut_short=False)
    if not tip:
        fix = "Name it with --head, or for every command with `git config cco.policyRef BRANCH`."
        raise CcoError("no_default_branch", no_default_branch(repo).cause, fix)
    line, cut = history.first_parents(repo, tip, last), history.shallow_commits(repo)
    commits = [commit for commit in line if commit.id not in cut]
    is_cut_short = len(commits) < len(line)
    commits = _by_agents(repo, policy, commits) if agents_only and commits else commits
    changes: list[Replayed] = []
    for start in range(0, len(commits), _BATCH):
        progress(start, len(commits))
        changes += _replay(repo, policy, commits[start : start + _BATCH])
    return Audit(short_name(ref or tip), changes, is_cut_short)


def _replay(repo: Repo, policy: Policy, commits: Sequence[Commit]) -> Iterator[Replayed]:
    requests = [(commit.id, *commit.parents[:1]) for commit in commits]
    diffs = history.diffs(repo, requests)
    suspects = watched(paths_of(list(diffs.values())), policy)
    for commit, request in zip(commits, requests, strict=True):
        diff = diffs[request]
        yield Replayed(commit, [] if suspects.isdisjoint(diff) else _findings(repo, policy, commit, diff))


def _findings(repo: Repo, policy: Policy, commit: Commit, diff: Diff) -> list[Finding]:
    before, after = repo.files(next(iter(commit.parents), None)), repo.files(commit.id)
    change = Change(base=before, fork=before, head=after, steps=[Step(Role.NET, diff, (before,), after)])
    hits = path_hits(Case(change, policy, Scope(any_task=True)))
    return [
        Finding(hit.kind, path, *hit.pattern, hit.message, ADVICE[hit.kind], is_approvable(hit), commit.id)
        for path, (hit, *_) in sorted(hits.items())
    ]


def _by_agents(repo: Repo, policy: Policy, line: Sequence[Commit]) -> list[Commit]:
    """Merges of an agent's branch, and changes with a commit that an agent actor authored."""
    on_line = {commit.id for commit in line}
    merged = Graph(
        [
            each
            for each in history.new_commits(repo, [line[0].id], line[-1].parents[:1])
            if each.id not in on_line
        ]
    )
    chosen, seen = [], set[str]()
    for commit in reversed(line):
        brought = merged.walk(commit.parents[1:], stop_at=seen)[0]
        seen.update(each.id for each in brought)
        named = _MERGED_BRANCH.match(commit.message)
        branch = next(filter(None, named.groups())) if named else None
        if (branch and policy.agent_branches.match(branch)) or identity.agent_commits(
            policy, [commit, *brought]
        ):
            chosen.append(commit)
    return chosen[::-1]
