"""Judge, at the merge stage, the agents' branches that a trusted branch's update takes in."""

from collections.abc import Iterable, Mapping, Sequence

from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust, find_trust
from cco_action.git import history
from cco_action.git.repo import Ref
from cco_action.model.commit import Commit
from cco_action.model.verdict import Verdict
from cco_action.policy.stored import policy_entries

# A branch's name and its tip.
BranchTip = tuple[str, str]


def judge_intake(
    trust: Trust, ref: str, old: str | None, new: str, branches: Iterable[BranchTip]
) -> list[Verdict]:
    """`branches` are all that the server has."""
    agents = [(name, tip) for name, tip in dict.fromkeys(branches) if trust.policy.agent_branches.match(name)]
    if not agents:
        return []
    graph = Graph(history.new_commits(trust.repo, [new], trust.tips.values()))
    line = _first_parent_line(graph, new)
    base_of = _bases(graph, line, old)

    taken_by_base: dict[str | None, list[BranchTip]] = {}
    for name, tip in agents:
        if tip in base_of:
            taken_by_base.setdefault(base_of[tip], []).append((name, tip))
    requests = [
        BranchRequest(name, Actor(), "merge", tip, base)
        for base, taken in taken_by_base.items()
        for name, tip in _outermost(graph, taken)
    ]

    later_bases = [commit.id for commit in line if commit.id in taken_by_base]
    if line and line[0].parents and line[0].parents[0] in taken_by_base.keys() - {old}:
        later_bases.insert(0, line[0].parents[0])  # a forced push went back to there
    trust_by_base = _trust_at(trust, ref, later_bases) if ref == trust.ref else {}
    return judge_branches(trust, requests, trust_by_base)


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
            trust = find_trust(repo, ref, {**repo.refs, ref: Ref(commit)})
        else:
            trust = trust._replace(commit=commit)
        found[commit] = trust
    return found
