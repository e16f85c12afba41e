"""Judge, at the merge stage, the agents' branches that a trusted branch's update takes in."""

from collections.abc import Sequence

from cco_action.engine.actor import Actor
from cco_action.engine.collect.ancestry import Graph
from cco_action.engine.judge.branches import judge_branches
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import Trust, find_trust
from cco_action.git import history
from cco_action.git.repo import Ref
from cco_action.model.verdict import Verdict


def judge_intake(
    trust: Trust, ref: str, old: str | None, new: str, branches: Sequence[tuple[str, str]]
) -> list[Verdict]:
    """`branches` are the names and tips of the server's branches."""
    agents = [(name, tip) for name, tip in dict.fromkeys(branches) if trust.policy.agent_branches.match(name)]
    if not agents:
        return []
    graph = Graph(history.new_commits(trust.repo, [new], trust.tips.values()))
    by_base: dict[str | None, list[tuple[str, str]]] = {}
    bases = _bases(graph, old, new)
    for name, tip in agents:
        if tip in bases:
            by_base.setdefault(bases[tip], []).append((name, tip))
    verdicts = []
    for base, taken in by_base.items():
        # A branch that another one builds on is judged as a part of that one.
        parents = [parent for _, tip in taken for parent in graph.commits[graph.numbers[tip]].parents]
        covered = {commit.id for commit in graph.walk(parents)[0]}
        asks = [BranchRequest(name, Actor(), "merge", tip, base) for name, tip in taken if tip not in covered]
        moved = base and base != old and ref == trust.ref
        then = find_trust(trust.repo, ref, {**trust.repo.refs, ref: Ref(base)}) if base and moved else trust
        verdicts += judge_branches(then, asks)
    return verdicts


def _bases(graph: Graph, old: str | None, new: str) -> dict[str, str | None]:
    """For each new commit, the trusted branch as it stood just before it took that commit in."""
    line = []
    at: str | None = new
    while at in graph.numbers:
        line.append(graph.commits[graph.numbers[at]])
        at = next(iter(line[-1].parents), None)
    bases: dict[str, str | None] = {}
    for commit in reversed(line):
        bases[commit.id] = old  # a fast-forward does not show where the person's commits end
        todo = list(commit.parents[1:])
        while todo:
            oid = todo.pop()
            if oid in graph.numbers and oid not in bases:
                bases[oid] = commit.parents[0]
                todo += graph.commits[graph.numbers[oid]].parents
    return bases
