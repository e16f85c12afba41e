"""Judge a pull request together with the commit that a merge queue made of it."""

from collections.abc import Callable
from functools import partial

from cco_action.engine.collect.ancestry import locate
from cco_action.engine.collect.commits import Span, changes
from cco_action.engine.evaluate import evaluate
from cco_action.engine.judge.branches import needs_each_commit
from cco_action.engine.judge.change import judge_change
from cco_action.engine.request import BranchRequest, attribute
from cco_action.engine.trust import Trust
from cco_action.model.change import Change, Role
from cco_action.model.diff import Diff
from cco_action.model.results import NoResults, Results
from cco_action.model.verdict import Verdict, worst
from cco_action.rules.context import Authorship, Context, Scope

_UNEXPLAINED = "the queue's commit has content that merging the pull request does not give"


def judge_queued(trust: Trust, request: BranchRequest, queue_commit: str, own_base: str) -> Verdict:
    """`request` is for the pull request's own commits, on the base that the queue gave it in place of `own_base`.

    A squash or a rebase loses trailers, authors and the versions that an approval names, so those are read
    from the pull request. The queue's commit is what gets merged, so whatever else it holds is judged too.
    """
    spans = _spans(trust, request, queue_commit)
    if request.find_results:
        request = request._replace(find_results=partial(_own_results, trust, request.find_results, own_base))
    # A change can be read only while its iterator is open, so both are judged before it ends.
    both = changes(trust.repo, spans)
    (verdict,) = (_judge(trust, request, proposed, next(both)) for proposed in both)
    return verdict._replace(head=queue_commit)


def _own_results(
    trust: Trust, find_results: Callable[[Change], Results | NoResults], own_base: str, queued: Change
) -> Results | NoResults:
    """The tests ran on the pull request's own merge base. An entry ahead that shares its commits moves that."""
    (position,) = locate(trust.repo, trust.tips.values(), own_base, [[str(queued.head.root)]])
    own_fork = next(iter(position.forks), None)
    found = find_results(queued._replace(fork=trust.repo.files(own_fork)))
    if isinstance(found, Results) and found.fork == own_fork:
        return found._replace(fork=queued.fork.root)
    return found


def _judge(trust: Trust, request: BranchRequest, proposed: Change, queued: Change) -> Verdict:
    unexplained = _unexplained_paths(proposed, queued)
    own_commits = None
    if trust.for_floors is not trust:
        (position,) = locate(trust.repo, trust.tips.values(), request.base, [[str(request.head)]])
        own_commits = position.commits
    if not unexplained:
        return judge_change(trust, request, proposed, own_commits=own_commits)
    verdicts = [
        judge_change(trust, request, _merged_as(proposed, queued), own_commits=own_commits),
        _judge_unexplained(trust, request, _only_paths(queued, unexplained)),
    ]
    return worst(verdicts)


def _spans(trust: Trust, request: BranchRequest, queue_commit: str) -> list[Span]:
    assert request.head
    heads = [[request.head], [queue_commit]]
    proposed, queued = locate(trust.repo, trust.for_floors.tips.values(), request.base, heads)
    judges_commits = trust.policy.judges_commits or bool(trust.policy.floors)
    whose = attribute(trust, request, proposed.commits)
    return [
        Span(request.head, proposed, judges_commits or needs_each_commit(trust, whose, proposed.commits)),
        Span(queue_commit, queued, judges_commits),
    ]


def _unexplained_paths(proposed: Change, queued: Change) -> set[str]:
    """Those that end up otherwise than in cco's own merge, or that only the queue's commits touch."""
    expected, actual = proposed.merge_result.diff, queued.merge_result.diff
    differing = {path for path in (*expected, *actual) if expected.get(path) != actual.get(path)}
    return differing | (set(queued.paths.paths) - set(proposed.paths.paths))


def _merged_as(proposed: Change, queued: Change) -> Change:
    """The pull request, with the queue's result in place of cco's own merge."""
    steps = [step for step in proposed.steps if step.role is not Role.MERGED]
    result = queued.merge_result
    # A summed diff counts on its commits' steps for its paths, and those are not among these.
    diff = Diff(dict(result.diff))
    return proposed._replace(steps=[*steps, result._replace(role=Role.MERGED, diff=diff)])


def _only_paths(change: Change, paths: set[str]) -> Change:
    steps = [
        step._replace(diff=step.diff.only(sorted(paths.intersection(step.diff)))) for step in change.steps
    ]
    return change._replace(steps=steps)


def _judge_unexplained(trust: Trust, request: BranchRequest, change: Change) -> Verdict:
    """Nobody is known to have written it, so it is held to the path rules even in a person's entry."""
    context = Context(
        trust.require_policy(),
        request.stage,
        Authorship(_UNEXPLAINED),
        request.branch,
        scope=Scope(any_task=True),
        default_branch=trust.repo.files(trust.commit),
    )
    return evaluate(change, context, request.approvers)
