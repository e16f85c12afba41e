"""cco audit: replay the default branch's history under the work tree's policy."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from cco_action.adopt.unknown_marks import UnknownMark, unknown_marks
from cco_action.engine.judge.replay import (
    MergedChange,
    as_if_by_an_agent,
    jobs_for,
    judge_jobs,
    with_merged_commits,
)
from cco_action.engine.policies import PolicyReader
from cco_action.engine.trust import default_branch, no_default_branch, short_name
from cco_action.errors import CcoError
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.commit import Commit
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship

_BATCH = 500  # changes whose diffs are held at once
_JOBS_FOR_A_WORKER = 8  # with tests to read. Fewer would not repay its start
_MOST_WORKERS = 8


class Replayed(NamedTuple):
    """One change of the history, with what the policy would have said of it."""

    commit: Commit
    findings: list[Finding]
    has_agent_work: bool = False
    agents: Sequence[str] = ()  # the short names of the known ones

    @property
    def refusals(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def is_approvable(self) -> bool:
        """It is refused, and a person's approval would lift all of that."""
        return bool(self.refusals) and all(finding.approvable for finding in self.refusals)


class Totals(NamedTuple):
    """The counts of changes that an audit ends with."""

    examined: int
    by_agents: int
    by_agent: dict[str, int]  # the most first; a change counts for each of its known agents
    judged: int
    refused: int
    approvable: int  # of the refused
    warned: int  # and not refused


class Audit(NamedTuple):
    """What replaying a history gave."""

    branch: str
    changes: list[Replayed]  # newest first
    is_cut_short: bool  # by a shallow clone
    examined: int = 0  # with the people's changes that were left out
    unknown_marks: Sequence[UnknownMark] = ()

    def totals(self) -> Totals:
        changes = self.changes
        by_agent = Counter(agent for change in changes for agent in change.agents)
        refused = sum(1 for change in changes if change.refusals)
        return Totals(
            examined=self.examined,
            by_agents=sum(change.has_agent_work for change in changes),
            by_agent=dict(by_agent.most_common()),
            judged=len(changes),
            refused=refused,
            approvable=sum(change.is_approvable for change in changes),
            warned=sum(1 for change in changes if change.findings) - refused,
        )


# It is given each change as soon as that is judged, with how many are done, and of how many.
Show = Callable[[Replayed, int, int], None]


def audit(
    repo: Repo,
    last: int | None,
    agents_only: bool,
    policy_ref: str | None = None,
    show: Show = lambda change, done, total: None,
    most_judged: int | None = None,
) -> Audit:
    """`most_judged` lowers `last` until it holds no more changes to judge than that."""
    policy, errors = PolicyReader(repo).load_work_tree()
    if errors:
        raise errors[0]
    ref, tip = default_branch(repo, policy_ref, repo.refs)
    if not repo.refs:
        return Audit(repo.branch or "HEAD", [], is_cut_short=False)
    if not tip:
        fix = "Name it with --head, or for every command with `git config cco.policyRef BRANCH`."
        raise CcoError("no_default_branch", no_default_branch(repo).cause, fix)
    recent, is_cut_short = recent_changes(repo, tip, last)
    chosen = [(merged, merged.attribute(policy)) for merged in recent]
    if agents_only:
        chosen = [(merged, whose) for merged, whose in chosen if whose.has_agent_work]
    if most_judged and len(chosen) > most_judged:
        chosen = chosen[:most_judged]
        recent, is_cut_short = recent[: recent.index(chosen[-1][0]) + 1], False
    changes: list[Replayed] = []
    for start in range(0, len(chosen), _BATCH):
        for change in _replay(repo, policy, chosen[start : start + _BATCH], agents_only):
            changes.append(change)
            show(change, len(changes), len(chosen))
    return Audit(short_name(ref or tip), changes, is_cut_short, len(recent), unknown_marks(recent, policy))


def recent_changes(repo: Repo, tip: str, last: int | None) -> tuple[list[MergedChange], bool]:
    """Newest first, and whether a shallow clone cut them short."""
    line, cut = history.first_parents(repo, tip, last), history.shallow_commits(repo)
    commits = [commit for commit in line if commit.id not in cut]
    return with_merged_commits(repo, commits), len(commits) < len(line)


def _replay(
    repo: Repo, policy: Policy, batch: Sequence[tuple[MergedChange, Authorship]], agents_only: bool
) -> Iterator[Replayed]:
    judged = batch
    if not agents_only:
        judged = [(merged, as_if_by_an_agent(whose)) for merged, whose in batch]
    jobs = jobs_for(repo, policy, judged, agents_only)
    workers = min(
        os.cpu_count() or 1, sum(job.has_tests for job in jobs) // _JOBS_FOR_A_WORKER, _MOST_WORKERS
    )
    if workers > 1:
        from cco_action.engine.judge.replay_pool import judge_in_pool  # multiprocessing is slow to import

        results = judge_in_pool(repo.git, policy, jobs, workers)
    else:
        results = judge_jobs(repo.git, policy, jobs)
    with_a_job = {job.commit.id for job in jobs}
    with closing(results):
        for merged, whose in batch:
            findings = next(results) if merged.commit.id in with_a_job else []
            yield Replayed(merged.commit, findings, whose.has_agent_work, whose.names)
