"""cco audit: replay the default branch's history under the work tree's policy."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.judge.replay import judge_merged
from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import default_branch, no_default_branch, short_name
from cco_action.errors import CcoError
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.commit import Commit
from cco_action.model.finding import Finding
from cco_action.policy.marks import marks_on
from cco_action.policy.model import Policy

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
    if agents_only and commits:
        commits = _by_agents(repo, policy, commits)
    changes: list[Replayed] = []
    for start in range(0, len(commits), _BATCH):
        progress(start, len(commits))
        batch = commits[start : start + _BATCH]
        changes += map(Replayed, batch, judge_merged(repo, policy, batch))
    return Audit(short_name(ref or tip), changes, is_cut_short)


def _by_agents(repo: Repo, policy: Policy, line: Sequence[Commit]) -> list[Commit]:
    """Merges of an agent's branch, and changes with a commit that an agent actor authored."""
    graph = Graph(history.new_commits(repo, [line[0].id], line[-1].parents[:1]))
    seen = {commit.id for commit in line}
    chosen = []
    for commit in reversed(line):
        brought = graph.walk(commit.parents[1:], stop_at=seen).commits
        seen.update(each.id for each in brought)
        if _merges_an_agents_branch(policy, commit) or any(
            marks_on(each, policy.as_version_2) for each in [commit, *brought]
        ):
            chosen.append(commit)
    return chosen[::-1]


def _merges_an_agents_branch(policy: Policy, commit: Commit) -> bool:
    named = _MERGED_BRANCH.match(commit.message)
    if not named:
        return False
    branch = next(filter(None, named.groups()))
    return bool(policy.agent_branches.match(branch))
