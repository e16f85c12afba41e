"""Judge, at the merge stage, the agents' branches that a trusted branch's update takes in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, Trust, find_trust
from cco_action.git import history
from cco_action.git.repo import Ref
from cco_action.model.commit import Commit
from cco_action.model.verdict import Verdict
from cco_action.policy.marks import marks_on
from cco_action.policy.stored import policy_entries

# A branch's name and its tip.
BranchTip = tuple[str, str]


class Intake(NamedTuple):
    """The verdicts on the agents' branches that a trusted branch takes in."""

    verdicts: list[Verdict]
    commits: set[str]  # that those verdicts are about


def judge_intake(trust: Trust, update: BranchRequest, branches: Iterable[BranchTip]) -> Intake:
    """`update` moves a trusted branch from its base to its head. `branches` are all that the server has."""
    agents = [(name, tip) for name, tip in dict.fromkeys(branches) if trust.policy.agent_branches.match(name)]
    if not agents:
        return Intake([], set())
    assert update.head
    graph = Graph(history.new_commits(trust.repo, [update.head], trust.tips.values()))
    line = _first_parent_line(graph, update.head)
    continues_the_branch = not update.base or (bool(line) and line[0].parents[:1] == (update.base,))
    if continues_the_branch or update.base not in graph.walk([update.head]).boundary:
        base_of = _bases(graph, line, update.base)
    else:  # it was merged on a copy that was behind, whose old tip says nothing of the branch as it stands
        base_of = dict.fromkeys(graph.ids_reached([update.head]), update.base)

    taken_by_base: dict[str | None, list[BranchTip]] = {}
    for name, tip in agents:
        if tip in base_of:
            taken_by_base.setdefault(base_of[tip], []).append((name, tip))
    requests = []
    commits: set[str] = set()
    for base, taken in taken_by_base.items():
        on_the_base = graph.ids_reached([base]) if base else ()
        for name, tip in _outermost(graph, taken):
            requests.append(
                BranchRequest(
                    name, Actor(), "merge", tip, base, approvers=update.approvers, on_server=update.on_server
                )
            )
            commits.update(commit.id for commit in graph.walk([tip], stop_at=on_the_base).commits)

    # A policy that the same push brings counts for the merges after it, but only if people alone made it.
    others = (commit for commit in graph.walk([update.head]).commits if commit.id not in commits)
    is_peoples_work = not any(marks_on(commit, trust.policy) for commit in others)
    is_default_branch = trust.ref and trust.ref.removeprefix(HEADS) == update.branch
    trust_by_base: Mapping[str | None, Trust] = {}
    if trust.ref and is_default_branch and continues_the_branch and is_peoples_work:
        later_bases = [commit.id for commit in line if commit.id in taken_by_base]
        trust_by_base = _trust_at(trust, trust.ref, later_bases)
    return Intake(judge_branches(trust, requests, trust_by_base), commits)


def _first_parent_line(graph: Graph, tip: str) -> list[Commit]:
    """The new commits of the trusted branch itself, oldest first."""
    line = []
    commit = graph.get(tip)
    while commit:
        line.append(commit)
        commit = graph.get(commit.parents[0]) if commit.parents else None
    return line[::-1]


def _bases(graph: Graph, line: Sequence[Commit], old: str | None) -> dict[str, str | None]:
    """For each new commit, the trusted branch as it stood just before it took that commit in."""
    base_of: dict[str, str | None] = {}
    for commit in line:
        base_of[commit.id] = old  # a fast-forward does not show where the person's commits end
        for merged in graph.walk(commit.parents[1:], stop_at=base_of).commits:
            base_of[merged.id] = commit.parents[0]
    return base_of


def _outermost(graph: Graph, branches: Sequence[BranchTip]) -> Sequence[BranchTip]:
    """A branch that another one builds on is judged as a part of that one."""
    if len(branches) == 1:
        return branches
    tips = filter(None, (graph.get(tip) for _, tip in branches))
    built_on = graph.ids_reached(parent for tip in tips for parent in tip.parents)
    return [(name, tip) for name, tip in branches if tip not in built_on]


def _trust_at(trust: Trust, ref: str, commits: Sequence[str]) -> Mapping[str | None, Trust]:
    """The default branch's policy at each of these commits. It is loaded again only where it may differ."""
    if not commits or not trust.commit:
        return {}
    repo = trust.repo
    earlier = [trust.commit, *commits[:-1]]
    diffs = history.stream_diffs(repo, list(zip(commits, earlier, strict=True)))
    found: dict[str | None, Trust] = {}
    for diff, commit in zip(diffs, commits, strict=True):
        policy_differs = policy_entries(repo.files(commit)) != policy_entries(repo.files(trust.commit))
        if policy_differs or diff.links():
            trust = find_trust(repo, ref, {**repo.refs, ref: Ref(commit)}, trust.reader)
        else:
            trust = trust._replace(commit=commit)
        found[commit] = trust
    return found
