"""cco audit: replay the default branch's history under the work tree's policy."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cco_action.engine.evaluate import without_rules_on_content
from cco_action.engine.judge.replay import Merged, as_all_an_agents, judge_merged, with_merged_commits
from cco_action.engine.policies import PolicyReader
from cco_action.engine.request import Attribution
from cco_action.engine.trust import default_branch, no_default_branch, short_name
from cco_action.errors import CcoError
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.commit import Commit
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy

# Reading tests takes about a tenth of a second for each change, and matching paths next to nothing.
_CONTENT_LIMIT = 100
_BATCH_WITH_CONTENT = 50
_BATCH = 500


class Replayed(NamedTuple):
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
    """Each counts changes."""

    examined: int
    by_agents: int
    by_agent: dict[str, int]  # the most first; a change counts for each of its known agents
    judged: int
    refused: int
    approvable: int  # of the refused
    warned: int  # and not refused


class Audit(NamedTuple):
    branch: str
    changes: list[Replayed]  # newest first
    is_cut_short: bool  # by a shallow clone
    examined: int = 0  # with the people's changes that were left out
    policy_version: int = 1
    content_read: int = 0  # in how many of the newest changes tests and settings were read too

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


def audit(
    repo: Repo,
    last: int | None,
    agents_only: bool,
    policy_ref: str | None,
    progress: Callable[[int, int], None],
    content_limit: int | None = None,
) -> Audit:
    """`content_limit` is in how many changes to read content. Under version 2, `last` is its default."""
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
        chosen = [(merged, whose) for merged, whose in chosen if whose.widest.has_agent_work]
    if content_limit is None:
        content_limit = last if last and policy.version > 1 else _CONTENT_LIMIT
    newest, older = chosen[:content_limit], chosen[content_limit:]
    changes: list[Replayed] = []
    parts = [(newest, policy, _BATCH_WITH_CONTENT), (older, without_rules_on_content(policy), _BATCH)]
    for part, its_policy, size in parts:
        for start in range(0, len(part), size):
            progress(len(changes), len(chosen))
            changes += _replay(repo, its_policy, part[start : start + size], agents_only)
    return Audit(short_name(ref or tip), changes, is_cut_short, len(recent), policy.version, len(newest))


def recent_changes(repo: Repo, tip: str, last: int | None) -> tuple[list[Merged], bool]:
    """Newest first, and whether a shallow clone cut them short."""
    line, cut = history.first_parents(repo, tip, last), history.shallow_commits(repo)
    commits = [commit for commit in line if commit.id not in cut]
    return with_merged_commits(repo, commits), len(commits) < len(line)


def _replay(
    repo: Repo, policy: Policy, batch: Sequence[tuple[Merged, Attribution]], agents_only: bool
) -> list[Replayed]:
    judged = batch
    if not agents_only:
        judged = [(merged, as_all_an_agents(whose)) for merged, whose in batch]
    return [
        Replayed(merged.commit, findings, whose.widest.has_agent_work, whose.widest.names)
        for (merged, whose), findings in zip(batch, judge_merged(repo, policy, judged), strict=True)
    ]
