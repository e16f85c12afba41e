"""What an attempt did to a git directory, leaving out what git does in the background."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cco_action.git.process import Git, GitFailed
from cco_action.git.shadow import GitDir, RefState, objects_of, read_config, read_index, read_refs, shadow_of
from cco_action.runner.outcome import Violation
from cco_action.runner.workspace.in_place.copies import read_now
from cco_action.runner.workspace.in_place.inventory import MODE, Edit
from cco_action.runner.workspace.in_place.layout import Zone
from cco_action.runner.workspace.in_place.snapshot import Snapshot, checked_out_elsewhere
from cco_action.text import decode, encode

_BACKGROUND_REFS = ("refs/remotes/", "refs/prefetch/")
_BACKGROUND_KEYS = re.compile(
    r"branch\..+\.(remote|merge|rebase|pushremote|vscode-merge-base|gk-[\w-]+|github-pr-[\w-]+)"
    r"|lfs\.repositoryformatversion|lfs\..+\.access"
)


def _violation(path: str, message: str) -> Violation:
    return Violation("protected_path", path, message)


def inspect(
    snapshot: Snapshot, edits: Sequence[Edit], droppings: Sequence[str]
) -> tuple[list[Violation], dict[str, str | None]]:
    """The violations, and each path whose index entry changed, with the new entry."""
    layout = snapshot.layout
    violations: list[Violation] = []
    staged: dict[str, str | None] = {}
    touched = set()
    for edit in edits:
        zone, name = layout.place(edit.path)
        if zone in (Zone.REFS, Zone.PRIVATE):
            touched.add(layout.owner(edit.path))
        elif (
            zone is Zone.CONTROL
            and any(edit.files[1:])
            and name.removeprefix(".git/") not in droppings
            and not is_background_config(snapshot, edit)
        ):
            violations.append(_violation(name, "git's own files are not the agent's to change"))
    for at, refs, index in zip(layout.git_dirs, snapshot.refs, snapshot.indexes, strict=True):
        if at in touched:
            try:
                with shadow_of(at) as git:
                    violations += _moved_refs(snapshot, at, git, refs)
                    staged |= {
                        at.prefix + path: entry for path, entry in restaged(index, read_index(git)).items()
                    }
            except GitFailed as error:
                violations.append(
                    _violation(f"{layout.label(at)}/", f"git can no longer read it: {error.cause}")
                )
    return violations, staged


def restaged(old: dict[str, str], new: dict[str, str]) -> dict[str, str | None]:
    """An index flag alone changes no content."""
    paths = {path for path, _ in old.items() ^ new.items()}
    return {path: new.get(path) for path in paths if old.get(path, "")[2:] != new.get(path, "")[2:]}


def is_background_config(snapshot: Snapshot, edit: Edit) -> bool:
    path, old, new = edit
    at = snapshot.layout.owner(path)
    if not (
        at
        and path == f"{at.common}/config"
        and old
        and new
        and old[MODE] == new[MODE]
        and path in snapshot.copies
    ):
        return False
    try:
        with objects_of(at) as git:
            sides = [read_config(git, data) for data in (snapshot.copies.read(path), read_now(path, new))]
    except GitFailed:
        return False
    before, after = (
        [item for item in side if not _BACKGROUND_KEYS.fullmatch(item.partition("\n")[0])] for side in sides
    )
    return before == after


def _moved_refs(snapshot: Snapshot, at: GitDir, git: Git, old: RefState) -> Iterator[Violation]:
    new, label = read_refs(git), snapshot.layout.label(at)
    if new.branch != old.branch or (not old.branch and new.head != old.head):
        yield _violation(f"{label}/HEAD", "the agent switched branches or moved HEAD")
    moved = {name for name, _ in old.refs.items() ^ new.refs.items() if not name.startswith(_BACKGROUND_REFS)}
    if moved and at == snapshot.layout.top:
        moved -= {*snapshot.other_branches, *checked_out_elsewhere(snapshot.layout)} - {old.branch}
    moved -= {
        name
        for name in moved
        if name.startswith("refs/tags/") and name not in old.refs and _was_fetched(at, git, name, old, new)
    }
    if [entry[0] for entry in old.stashes] != [entry[0] for entry in new.stashes]:
        moved.add("refs/stash")
    for name in sorted(moved):
        yield _violation(f"{label}/{name}", "the agent committed, or changed a ref")


def _was_fetched(at: GitDir, git: Git, tag: str, old: RefState, new: RefState) -> bool:
    """FETCH_HEAD names the last fetch's tags. An earlier fetch's stand on commits that came with a remote's branch."""
    record = Path(at.own, "FETCH_HEAD")
    line = rf"^{new.refs[tag]}\t[^\t]*\ttag '{re.escape(tag.removeprefix('refs/tags/'))}' of "
    if record.is_file() and re.search(line, decode(record.read_bytes()), re.MULTILINE):
        return True

    def is_reached(state: RefState, prefixes: tuple[str, ...]) -> bool:
        tips = [
            f"^{oid}"
            for name, oid in state.refs.items()
            if name.startswith(prefixes) and not oid.startswith("ref: ")
        ]
        return not git.run(
            "rev-list",
            "--ignore-missing",
            "--max-count=1",
            "--stdin",
            stdin=encode("\n".join([tag, *tips, ""])),
        )

    return is_reached(new, _BACKGROUND_REFS) and not is_reached(old, ("refs/",))
