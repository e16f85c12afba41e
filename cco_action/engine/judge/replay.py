"""Judge changes that are already merged, as if an agent had made them."""

from collections.abc import Iterator, Sequence

from cco_action.engine.evaluate import evaluate, watched_paths
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change
from cco_action.model.commit import Commit
from cco_action.model.diff import Diff
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Context, Scope


def judge_merged(repo: Repo, policy: Policy, commits: Sequence[Commit]) -> Iterator[list[Finding]]:
    """The findings of each commit against its first parent, with no task and no route."""
    context = Context(policy, "merge", Authorship("it is replayed"), scope=Scope(any_task=True), strict=True)
    diffs = list(history.stream_diffs(repo, [(commit.id, *commit.parents[:1]) for commit in commits]))
    # One pass over all the paths spares most changes the rules.
    watched = watched_paths(PathSet.of(diffs), policy)
    for commit, diff in zip(commits, diffs, strict=True):
        if watched.isdisjoint(diff):
            yield []
        else:
            yield _findings(repo, context, commit, diff)


def _findings(repo: Repo, context: Context, commit: Commit, diff: Diff) -> list[Finding]:
    before = repo.files(next(iter(commit.parents), None))
    verdict = evaluate(Change.between(before, repo.files(commit.id), diff), context)
    by_path = sorted(verdict.findings, key=lambda finding: finding.path or "")
    return [finding._replace(commit=commit.id) for finding in by_path]
