"""The scope check: the gate's path rules, put to what is on disk and in the index."""

import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cco_action.engine.collect.ancestry import Position
from cco_action.engine.judge.writes import Content, DiskWork, judge_run
from cco_action.git.process import Git
from cco_action.git.repo import Repo
from cco_action.git.shadow import ignored, objects_of
from cco_action.model.tree import LINK, Entry
from cco_action.policy.model import Policy
from cco_action.runner.contract import Contract
from cco_action.runner.outcome import Violation
from cco_action.runner.workspace.in_place import git_changes
from cco_action.runner.workspace.in_place.copies import read_now
from cco_action.runner.workspace.in_place.inventory import MODE, Edit, Stat
from cco_action.runner.workspace.in_place.layout import Zone
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import decode

_NEW_IGNORED = "git would not show this file; if a tool makes it, add it to runner.scratch"


class Limits(NamedTuple):
    policy: Policy
    contract: Contract
    position: Position


class Checked(NamedTuple):
    violations: list[Violation]
    changed: dict[str, Edit]  # by path in the work tree
    edits: list[Edit]  # all of them, scratch files and git's own included


def git_mode(found: Stat) -> str:
    return LINK if stat.S_ISLNK(found[MODE]) else "100755" if found[MODE] & 0o100 else "100644"


def changed_files(snapshot: Snapshot, edits: Iterable[Edit]) -> dict[str, Edit]:
    places = ((edit.files, *snapshot.layout.place(edit.path)) for edit in edits)
    return {
        name: edit
        for edit, zone, name in places
        if zone is Zone.TREE and any(edit[1:]) and not snapshot.is_scratch(name)
    }


def check(snapshot: Snapshot, limits: Limits, droppings: Sequence[str]) -> Checked:
    edits = snapshot.edits()
    violations, staged = git_changes.inspect(snapshot, edits, droppings)
    changed = changed_files(snapshot, edits)
    for name, edit in changed.items():
        if edit.new and not stat.S_ISREG(edit.new[MODE]) and not stat.S_ISLNK(edit.new[MODE]):
            violations.append(
                Violation("outside_allowed", name, "this is neither a file nor a link, or cannot be read")
            )
    if changed or staged:
        with objects_of(snapshot.layout.top) as git, Repo(git) as repo:
            new = [name for name, edit in changed.items() if not edit.old and name not in snapshot.tracked]
            hidden = ignored_in(git, snapshot, new)
            judged = partial(_judge, snapshot, limits, repo, changed, staged)
            violations += _with_ignored(
                judged, hidden, rules_changed=any(name.endswith(".gitignore") for name in changed)
            )
    return Checked(list({each.path: each for each in violations}.values()), changed, edits)


def ignored_in(git: Git, snapshot: Snapshot, names: Iterable[str]) -> set[str]:
    """A submodule has ignore rules of its own, and its parent's .gitignore does not reach into it."""
    layout, left, hidden = snapshot.layout, set(names), set()
    for at in sorted(layout.git_dirs, key=lambda each: -len(each.prefix)):
        inside = {name for name in left if name.startswith(at.prefix)}
        left -= inside
        excludes, own = snapshot.excludes, f"{at.common}/info/exclude"
        if at.prefix and own in snapshot.copies:
            excludes += "\n" + decode(snapshot.copies.read(own))
        if inside:
            folder = f"{layout.work_tree}/{at.prefix}".removesuffix("/")
            found = ignored(git, folder, excludes, (name.removeprefix(at.prefix) for name in inside))
            hidden |= {at.prefix + name for name in found}
    return hidden


def _with_ignored(
    judged: Callable[[], list[Violation]], hidden: set[str], rules_changed: bool
) -> list[Violation]:
    """A file that the agent hid by editing the ignore rules keeps the kind that it would have had."""
    found = {each.path: each for each in judged()}
    for name in hidden:
        if name not in found or not (rules_changed or found[name].kind == "protected_path"):
            found[name] = Violation("new_ignored_file", name, _NEW_IGNORED)
    # A nested repository is one violation, not one for each of its files.
    return [
        each._replace(path="".join(each.path.partition("/.git/")[:2])) for _, each in sorted(found.items())
    ]


def _judge(
    snapshot: Snapshot,
    limits: Limits,
    repo: Repo,
    changed: Mapping[str, Edit],
    staged: Mapping[str, str | None],
) -> list[Violation]:
    written = {}
    for name, (path, old, new) in changed.items():
        read_old = partial(snapshot.copies.read, path) if path in snapshot.copies else bytes
        written[name] = (
            old and Content(git_mode(old), read_old),
            new and Content(git_mode(new), partial(read_now, path, new)),
        )
    entries = {name: Entry(*entry.split()[1:3]) if entry else None for name, entry in staged.items()}
    work = DiskWork(snapshot.refs[0].head, limits.position, written, entries)
    findings = judge_run(repo, limits.policy, limits.contract.scope, work, limits.contract.lifted)
    return [
        Violation(
            each.kind,
            each.path or "",
            each.message if each.kind == "policy_invalid" else f"rule {each.rule}, {each.source}",
        )
        for each in findings
    ]
