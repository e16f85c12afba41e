"""The pre-write entry: judge an agent's write before it happens, as the commit hook would judge it afterwards."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from cco_action.engine.actor import current_branch
from cco_action.engine.collect.index import pending_change
from cco_action.engine.collect.writes import Write, names_in, proposed_change
from cco_action.engine.evaluate import Judgement
from cco_action.engine.trust import find_trust
from cco_action.git.repo import Repo
from cco_action.hooks.agents.edits import MAX_BYTES
from cco_action.hooks.agents.tool_calls import read_call
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.rules.context import Subject

_ASK_A_PERSON = "Leave this path as it is, and ask a person to make the change or to allow it in the policy."


def judge(root: str | None) -> list[Verdict]:
    folder, writes = read_call(sys.stdin.buffer.read(MAX_BYTES + 1))
    home = _work_tree_around(Path(os.path.realpath(root or folder)))
    by_work_tree: dict[str, list[Write]] = {}
    for write in writes:
        for tree, name in _landings(write.path, home):
            by_work_tree.setdefault(tree, []).append(write._replace(path=name))
    return [_judge(tree, inside) for tree, inside in by_work_tree.items()]


def _landings(path: str, home: str | None) -> Iterator[tuple[str, str]]:
    """Each work tree whose policy has a say, and the path's names there. `home` is the agent's own."""
    given, real = Path(os.path.normpath(path)), Path(os.path.realpath(path))
    trees = {tree for each in (given, real) if (tree := _work_tree_around(each.parent))}
    if home and home not in trees:
        git_dir = _common_dir(home)
        if real.is_relative_to(git_dir):
            yield home, f".git/{real.relative_to(git_dir)}"
        elif real.is_relative_to(home) and git_dir not in map(_common_dir, trees):
            trees.add(
                home
            )  # a nested repository is no way out of the policy; a linked work tree has the same one
    for tree in sorted(trees):
        # Through a link that leaves the work tree, the name starts with "..", which the gate refuses.
        yield from ((tree, name) for name in names_in(tree, path) or [os.path.relpath(real, tree)])


def _work_tree_around(start: Path) -> str | None:
    """A submodule goes by its parent's."""
    for folder in (start, *start.parents):
        marker = folder / ".git"
        if os.path.exists(marker / "HEAD") or (os.path.isfile(marker) and not _is_submodule(marker)):
            return os.path.realpath(folder)
    return None


def _is_submodule(marker: Path) -> bool:
    """Its git directory is in modules/ of another, and has no commondir as a linked work tree's has."""
    git_dir = marker.parent / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
    is_inside = any(each.name == "modules" and (each.parent / "HEAD").exists() for each in git_dir.parents)
    return is_inside and not (git_dir / "commondir").exists()


def _common_dir(work_tree: str) -> str:
    with Repo.open(work_tree) as repo:
        return os.path.realpath(repo.common_dir)


def _judge(work_tree: str, writes: list[Write]) -> Verdict:
    with Repo.open(work_tree) as repo:
        trust = find_trust(repo)
        policy, branch = trust.require_policy(), pending_change(trust, {})
        # Deleting a file that git does not have, such as a hook, is no change to git. It counts as a write.
        head = repo.files(repo.head)
        writes = [each._replace(deletes=each.deletes and bool(head.entry(each.path))) for each in writes]
        change = proposed_change(repo.objects, writes, repo.head, branch.base.root, branch.fork.root)
        change.commits, change.trusted = branch.commits, branch.trusted
        subject = Subject(current_branch(repo), "an agent is about to write", "commit")
        verdict = Judgement(change, policy, subject).verdict()
    return verdict._replace(findings=[*map(_unwritten, verdict.findings)], undo="", approval_id=None)


def _unwritten(finding: Finding) -> Finding:
    """Nothing has been written, so there is nothing to undo or to approve."""
    needs_approval = finding.approvable and finding.path and finding.severity == "error"
    return finding._replace(undo="", advice=_ASK_A_PERSON if needs_approval else finding.advice)
