"""The pre-write entry: judge an agent's write before it happens, as the commit hook would judge it afterwards."""

import os
import sys
from pathlib import Path

from cco_action.engine import who
from cco_action.engine.proposed import Write, names_in, proposed_change
from cco_action.engine.staged import pending_change
from cco_action.engine.trust import find_trust
from cco_action.gate.case import Subject
from cco_action.gate.judge import Judgement
from cco_action.gate.verdict import Verdict
from cco_action.git.repo import Repo
from cco_action.hooks.tool_calls import MAX_BYTES, read_call


def judge(root: str | None) -> list[Verdict]:
    folder, writes = read_call(sys.stdin.buffer.read(MAX_BYTES + 1))
    if not writes:
        return []
    with Repo.open(root or folder) as repo:
        home, git_dir = os.path.realpath(repo.work_tree), os.path.realpath(repo.common_dir)
    by_work_tree: dict[str, list[Write]] = {}
    for write in writes:
        lands = Path(os.path.realpath(write.path))
        if lands.is_relative_to(git_dir):
            by_work_tree.setdefault(home, []).append(
                write._replace(path=f".git/{lands.relative_to(git_dir)}")
            )
        for tree in {_work_tree_of(Path(os.path.normpath(write.path))), _work_tree_of(lands)} - {""}:
            names = names_in(tree, write.path) or [
                os.path.relpath(lands, tree)
            ]  # the gate refuses a path with ".."
            by_work_tree.setdefault(tree, []).extend(write._replace(path=name) for name in names)
    return [_judge(tree, inside) for tree, inside in by_work_tree.items()]


def _work_tree_of(path: Path) -> str:
    """The work tree around a path, or "" where no policy applies. A submodule goes by its parent's."""
    for folder in path.parents:
        marker = folder / ".git"
        is_submodule = (
            marker.is_file()
            and b"/modules/" in marker.read_bytes()
            and b"/worktrees/" not in marker.read_bytes()
        )
        if (marker.is_file() and not is_submodule) or (marker / "HEAD").exists():
            return os.path.realpath(folder)
    return ""


def _judge(work_tree: str, writes: list[Write]) -> Verdict:
    with Repo.open(work_tree) as repo:
        trust = find_trust(repo)
        policy, branch = trust.require_policy(), pending_change(trust, {})
        change = proposed_change(repo.objects, writes, repo.head, branch.base.root, branch.fork.root)
        change.commits, change.trusted = branch.commits, branch.trusted
        verdict = Judgement(
            change, policy, Subject(who.current_branch(repo), "an agent is about to write", "commit")
        ).verdict()
    # Nothing has been written, so there is nothing to undo or to approve.
    return verdict._replace(
        findings=[each._replace(undo="") for each in verdict.findings], undo="", approval_id=None
    )
