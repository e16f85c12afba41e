"""The pre-write entry: judge an agent's write before it happens, as the commit hook would judge it afterwards."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from cco_action.engine.actor import current_branch
from cco_action.engine.collect.writes import Write, names_in, real_path
from cco_action.engine.judge.writes import judge_writes
from cco_action.engine.trust import find_trust
from cco_action.errors import CcoError
from cco_action.git.repo import Repo
from cco_action.hooks.agents import scratch
from cco_action.hooks.agents.edits import MAX_BYTES
from cco_action.hooks.agents.forge_tools import ForgeCall, forge_call
from cco_action.hooks.agents.other_repositories import steers_every_project, uses_cco
from cco_action.hooks.agents.tool_calls import read_call
from cco_action.model.verdict import Verdict
from cco_action.text import decode


def judge(root: str | None) -> list[Verdict]:
    call = read_call(sys.stdin.buffer.read(MAX_BYTES + 1))
    # The call's folder follows the agent's `cd`. Where the agent names its project, that stays the same.
    project = root or os.environ.get("CLAUDE_PROJECT_DIR") or call.folder
    own_tree = _work_tree_around(Path(os.path.realpath(project)))
    on_forge = (
        None if call.is_a_known_file_tool else forge_call(call.tool, call.arguments, own_tree or project)
    )
    if on_forge:
        verdicts = _judge_forge_call(on_forge, own_tree)
    else:
        verdicts = _judge_local_writes(call.writes(), own_tree)
    if "COPILOT_PROJECT_DIR" in os.environ:
        _tell_copilot(verdicts)
    return verdicts


def _judge_local_writes(writes: list[Write], own_tree: str | None) -> list[Verdict]:
    by_work_tree: dict[str, list[Write]] = {}
    for write in writes:
        for tree, name in _names_by_work_tree(write, own_tree):
            by_work_tree.setdefault(tree, []).append(write._replace(path=name))
    return [
        _judge(tree, inside) for tree, inside in by_work_tree.items() if _is_guarded(tree, inside, own_tree)
    ]


def _judge_forge_call(call: ForgeCall, own_tree: str | None) -> list[Verdict]:
    """Judge a call to a forge, if it is aimed at one of this clone's remotes."""
    if own_tree is None or not call.files or not any(map(call.may_mean, _remote_urls(own_tree))):
        return []
    writes = [write._replace(path=os.path.relpath(write.path, own_tree)) for write in call.writes(own_tree)]
    if not writes:
        return []
    verdict = _judge(own_tree, writes, call.branch)
    if verdict.exit_code and call.is_by_number:
        doubt = (
            f"Project {call.repository} may be this repository. If it is another, name it as group/project."
        )
        return [verdict._replace(notes=(*verdict.notes, doubt))]
    return [verdict]


def _remote_urls(work_tree: str) -> list[str]:
    with Repo.open(work_tree) as repo:
        return [
            url
            for key, url in repo.settings
            if key.startswith("remote.") and key.endswith((".url", ".pushurl"))
        ]


def _is_guarded(tree: str, writes: list[Write], own_tree: str | None) -> bool:
    if tree == own_tree or uses_cco(tree):
        return True
    if any(steers_every_project(tree, write.path) for write in writes):
        return True
    is_linked = os.path.isfile(os.path.join(tree, ".git")) or os.path.isfile(f"{own_tree}/.git")
    return own_tree is not None and is_linked and _common_dir(tree) == _common_dir(own_tree)


def _tell_copilot(verdicts: list[Verdict]) -> None:
    """Print a refusal for Copilot CLI, which obeys exit 2 but passes on a reason only from stdout."""
    refusals = [verdict for verdict in verdicts if verdict.exit_code]
    if refusals:
        from cco_action.report import style, text  # a write that passes does not pay for these

        reason = "\n".join(text.render(verdict, style.painter(sys.stdout)) for verdict in refusals)
        print(json.dumps({"permissionDecision": "deny", "permissionDecisionReason": reason}))


def _names_by_work_tree(write: Write, own_tree: str | None) -> Iterator[tuple[str, str]]:
    """Each work tree whose policy has a say, and the path's names there. `own_tree` is the agent's own."""
    path, follow = write.path, not write.deletes  # deleting a link leaves its target alone
    given, real = Path(os.path.normpath(path)), Path(real_path(path, follow))
    trees = {tree for each in (given, real) if (tree := _work_tree_around(each.parent))}
    if own_tree and own_tree not in trees:
        git_dir = _common_dir(own_tree)
        if real.is_relative_to(git_dir):
            yield own_tree, f".git/{real.relative_to(git_dir)}"
        elif real.is_relative_to(own_tree) and git_dir not in map(_common_dir, trees):
            # A nested repository is no way out of the policy. A linked work tree has the same one.
            trees.add(own_tree)
    for tree in sorted(trees):
        # Through a link that leaves the work tree, the name starts with "..", which the gate refuses.
        for name in names_in(tree, path, follow) or [os.path.relpath(real, tree)]:
            yield tree, name


def _work_tree_around(start: Path) -> str | None:
    """The work tree that holds a folder. A submodule counts as a part of its parent."""
    for folder in (start, *start.parents):
        marker = folder / ".git"
        if os.path.exists(marker / "HEAD") or (os.path.isfile(marker) and not _is_submodule(marker)):
            return os.path.realpath(folder)
    return None


def _is_submodule(marker: Path) -> bool:
    """Whether this .git file is a submodule's.

    Its git directory is in modules/ of another, and has no commondir as a linked work tree's has.
    """
    git_dir = marker.parent / decode(marker.read_bytes()).removeprefix("gitdir:").strip()
    is_inside = any(each.name == "modules" and (each.parent / "HEAD").exists() for each in git_dir.parents)
    return is_inside and not (git_dir / "commondir").exists()


def _common_dir(work_tree: str) -> str:
    with Repo.open(work_tree) as repo:
        return os.path.realpath(repo.common_dir)


def _judge(work_tree: str, writes: list[Write], named_branch: str | None = None) -> Verdict:
    with Repo.open(work_tree) as repo:
        trust, branch = find_trust(repo), named_branch or current_branch(repo)
        try:
            verdict = judge_writes(trust, branch, writes)
        except CcoError as error:
            verdict = Verdict(error=error)
        if not verdict.findings and not trust.is_lost:
            return verdict
        excused = scratch.excused(trust, [write.path for write in writes], verdict.findings)
        if not excused:
            return verdict
        work = [write for write in writes if write.path not in excused]
        if not work:
            return Verdict("these are an agent's scratch files", skipped=True)
        return judge_writes(trust, branch, work)
