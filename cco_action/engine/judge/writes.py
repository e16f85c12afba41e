"""Judge writes that are in no commit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from cco_action.engine import fixes
from cco_action.engine.collect.ancestry import Position
from cco_action.engine.collect.writes import UnstoredObjects, Write, proposed_change
from cco_action.engine.evaluate import path_hits
from cco_action.engine.policies import PolicyReader
from cco_action.git.repo import Repo
from cco_action.model.finding import Finding
from cco_action.model.tree import Entry, FileTree, record
from cco_action.policy.model import Policy
from cco_action.rules.context import Case, Hit, Scope


class Content(NamedTuple):
    """A file that git does not have. It is read only if a rule asks."""

    mode: str
    read: Callable[[], bytes]


class DiskWork(NamedTuple):
    """What a run did on top of the commit `head`."""

    head: str | None
    position: Position
    written: Mapping[str, tuple[Content | None, Content | None]]  # before and after, by path
    staged: Mapping[str, Entry | None]  # index entries that changed


def _finding(hit: Hit) -> Finding:
    return Finding(hit.kind, hit.path, *hit.pattern, hit.message, fixes.ADVICE[hit.kind])


def judge_run(
    repo: Repo, policy: Policy, scope: Scope, work: DiskWork, ungated: Collection[str]
) -> list[Finding]:
    """`ungated` are the paths whose human gate the person who started the run has lifted."""
    objects = UnstoredObjects(repo.objects)
    head = FileTree(objects, work.head)
    diff = {name: record(head.entry(name), entry) for name, entry in work.staged.items()}
    for name, (old, new) in work.written.items():
        diff[name] = record(old and objects.add(*old), new and objects.add(*new))
    change = objects.change(diff, work.head, work.position.base, next(iter(work.position.forks), None))
    found = []
    for path, hits in path_hits(Case(change, policy, scope)).items():
        standing = [hit for hit in hits if not (hit.kind == "human_gate_required" and path in ungated)]
        found += map(_finding, standing[:1])
    invalid = PolicyReader(repo, use_cache=False).left_invalid(change, policy)
    return [*(Finding("policy_invalid", error.file, message=error.cause) for error in invalid), *found]


def judge_paths(
    repo: Repo, policy: Policy, scope: Scope, base: str | None, paths: Sequence[str]
) -> list[Finding]:
    """What a write of unknown content to these paths would meet, the gravest first."""
    change = proposed_change(repo.objects, [*map(Write, paths)], base, base, base)
    first = [hits[0] for hits in path_hits(Case(change, policy, scope)).values()]
    return sorted(map(_finding, first), key=lambda each: list(fixes.ADVICE).index(each.kind))
