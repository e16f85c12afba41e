"""The scope check in a clone. Only files count, since nothing else is delivered."""

from functools import partial

from cco_action.engine.judge.writes import Content, DiskWork, judge_run
from cco_action.execution.files import CollectedWork
from cco_action.git import history
from cco_action.git.clone import PrivateClone
from cco_action.git.repo import Repo
from cco_action.model.diff import Diff, TreeEntry
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.interface import ScopeResult

_NESTED = "this is a git repository of its own, which a branch cannot hold"
_SUBMODULE = "files in this submodule have changed, and a branch of this repository cannot hold that"
_FILTERED = (
    "git stores this file through the filter '{}', which an isolated run does not start; use --in-place"
)


def judge(work: CollectedWork, clone: PrivateClone, repo: Repo, limits: Limits) -> ScopeResult:
    """Judge the clone's work against the limits. `repo` is the clone, opened through cco's own git directory."""
    diff = changes(repo, clone.start, work.tree)
    violations = [Finding("outside_allowed", path, message=_NESTED) for path in work.nested_repositories]
    violations += [Finding("outside_allowed", path, message=_SUBMODULE) for path in work.changed_submodules]
    for path, name in clone.filters([path for path in diff if diff[path].new]).items():
        violations.append(Finding("outside_allowed", path, message=_FILTERED.format(name)))
    warnings = []
    verdict = _verdict(diff, clone.start, repo, limits)
    for finding in verdict.findings:
        if limits.contract.is_stopped_by(finding):
            violations.append(finding)
        else:
            warnings.append(finding.as_warning())
    return ScopeResult(violations, sorted(diff), warnings, tests=verdict.tests)


def changes(repo: Repo, start: str, tree: str) -> Diff:
    [diff] = history.stream_diffs(repo, [(repo.tree_of(start), tree)])
    return diff


def _verdict(diff: Diff, start: str, repo: Repo, limits: Limits) -> Verdict:
    if not diff:
        return Verdict()
    written = {path: (_content(repo, old), _content(repo, new)) for path, (old, new) in diff.items()}
    work = DiskWork(start, limits.position, written, {}, limits.agent)
    return judge_run(repo, limits.policy, limits.contract.scope, work, limits.contract.lifted)


def _content(repo: Repo, entry: TreeEntry | None) -> Content | None:
    if not entry:
        return None
    return Content(entry.mode, partial(repo.objects.blob, entry.oid))
