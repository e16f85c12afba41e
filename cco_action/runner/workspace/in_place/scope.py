"""The scope check. The gate judges what is on disk and in the index.

Only what no commit can hold is judged here: git's own state, ignored files, and pipes and the like.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cco_action.engine.judge.writes import Content, DiskWork, judge_run
from cco_action.git.repo import Repo
from cco_action.git.shadow import objects_of
from cco_action.model.finding import Finding
from cco_action.model.tree import Entry
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.in_place import bookkeeping, git_changes
from cco_action.runner.workspace.in_place.copies import read_from_disk
from cco_action.runner.workspace.in_place.git_changes import Staged
from cco_action.runner.workspace.in_place.ignored import ignored_files
from cco_action.runner.workspace.in_place.inventory import SIZE, Edit, git_mode, has_content
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.runner.workspace.interface import ScopeResult

_NEW_IGNORED = "git would not show this file; if a tool makes it, add it to runner.scratch"
_NOT_A_FILE = "this is neither a file nor a link, or cannot be read"
_LINKED = "it changed behind a link, outside the repository; a kept run saves the old content in before/"
_IGNORE_FILE = ".gitignore"
_MAX_REMEMBERED_BYTES = 4 * 1024 * 1024


class _Work(NamedTuple):
    """All that the gate's answer depends on."""

    changed: Mapping[str, Edit]
    staged: Staged
    contents: Mapping[str, bytes]  # stamps alone could hide a quick second write


class ScopeCheck:
    """The checks of one attempt. Verify commands seldom change the work, and then it is not judged twice."""

    def __init__(self, snapshot: Snapshot, limits: Limits) -> None:
        self._snapshot = snapshot
        self._limits = limits
        self._judged: _Work | None = None
        self._findings: list[Finding] = []  # the gate's, on that work
        self.to_put_back: list[Edit] = []  # the bookkeeping that the last check saw

    def check(self, edits: Sequence[Edit]) -> ScopeResult:
        in_git = git_changes.inspect(self._snapshot, edits)
        self.to_put_back = in_git.to_put_back
        changed = self._snapshot.changed_files(edits)
        findings = [
            *in_git.findings,
            *_neither_files_nor_links(changed),
            *self._judge_once(changed, in_git.staged),
        ]
        violations = []
        warnings = self._changes_behind_links()
        for finding in findings:
            if finding.severity != "error" or finding.kind in self._limits.contract.accepted:
                warnings.append(finding.as_warning())
            elif self._is_about_bookkeeping(finding, changed):
                self.to_put_back.append(changed.pop(_IGNORE_FILE))
                warnings.append(bookkeeping.warning(_IGNORE_FILE))
            else:
                violations.append(finding)
        return ScopeResult(_without_repeats(violations), sorted(changed), _without_repeats(warnings))

    def _is_about_bookkeeping(self, finding: Finding, changed: Mapping[str, Edit]) -> bool:
        """Asked only of a refused change: where the contract allows it, it may be the very goal."""
        if finding.path != _IGNORE_FILE or _IGNORE_FILE not in changed:
            return False
        return bookkeeping.is_aiders_ignore_rule(self._snapshot, changed[_IGNORE_FILE])

    def _changes_behind_links(self) -> list[Finding]:
        names = [file.name for file in self._snapshot.changed_linked_files()]
        return [Finding("outside_allowed", name, message=_LINKED).as_warning() for name in names]

    def _judge_once(self, changed: Mapping[str, Edit], staged: Staged) -> list[Finding]:
        if not changed and not staged:
            return []
        work = _remember(changed, staged)
        if not work or work != self._judged:
            self._findings = self._judge(changed, staged)
            self._judged = work
        return self._findings

    def _judge(self, changed: Mapping[str, Edit], staged: Staged) -> list[Finding]:
        snapshot = self._snapshot
        policy, contract = self._limits.policy, self._limits.contract
        new_files = [name for name, edit in changed.items() if not edit.old and name not in snapshot.tracked]
        with objects_of(snapshot.layout.top) as git, Repo(git) as repo:
            ignored = ignored_files(git, snapshot, new_files)
            work = self._disk_work(changed, staged)
            findings = judge_run(repo, policy, contract.scope, work, contract.lifted)
        edited_ignore_rules = any(name.endswith(".gitignore") for name in changed)
        findings = _with_new_ignored(findings, ignored, edited_ignore_rules)
        return [_as_whole_repository(finding) for finding in findings]

    def _disk_work(self, changed: Mapping[str, Edit], staged: Staged) -> DiskWork:
        written = {name: (self._old_content(edit), _new_content(edit)) for name, edit in changed.items()}
        entries = {name: Entry(entry.mode, entry.oid) if entry else None for name, entry in staged.items()}
        return DiskWork(
            self._snapshot.top.refs.head, self._limits.position, written, entries, self._limits.agent
        )

    def _old_content(self, edit: Edit) -> Content | None:
        if not edit.old:
            return None
        copies = self._snapshot.copies
        if edit.path not in copies:
            return Content(git_mode(edit.old), lambda: b"")
        return Content(git_mode(edit.old), partial(copies.read, edit.path))


def _neither_files_nor_links(changed: Mapping[str, Edit]) -> list[Finding]:
    names = [name for name, edit in changed.items() if edit.new and not has_content(edit.new)]
    return [Finding("outside_allowed", name, message=_NOT_A_FILE) for name in names]


def _new_content(edit: Edit) -> Content | None:
    if not edit.new:
        return None
    return Content(git_mode(edit.new), partial(read_from_disk, edit.path, edit.new))


def _remember(changed: Mapping[str, Edit], staged: Staged) -> _Work | None:
    """None if the files are too large to hold, or cannot be read."""
    files = {edit.path: edit.new for edit in changed.values() if edit.new}
    if sum(info[SIZE] for info in files.values()) > _MAX_REMEMBERED_BYTES:
        return None
    try:
        return _Work(changed, staged, {path: read_from_disk(path, info) for path, info in files.items()})
    except OSError:
        return None


def _with_new_ignored(findings: list[Finding], ignored: set[str], edited_ignore_rules: bool) -> list[Finding]:
    """Sorted by path. Being ignored is mostly the more useful thing to say of a file.

    The gate's finding stays if the path is protected, or if the agent may have hidden the file itself.
    """
    refused = {each.path: each for each in findings if each.severity == "error" and not each.subject}
    replaced = set()
    for name in ignored:
        finding = refused.get(name)
        if not finding or not (edited_ignore_rules or finding.kind == "protected_path"):
            replaced.add(name)
    kept = [finding for finding in findings if finding.path not in replaced]
    kept += [Finding("new_ignored_file", name, message=_NEW_IGNORED) for name in replaced]
    return sorted(kept, key=lambda finding: finding.path or "")


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """The last finding about each whole path, and every finding about a part of a file."""
    by_topic = {finding.key if finding.subject else finding.path: finding for finding in findings}
    return list(by_topic.values())


def _as_whole_repository(finding: Finding) -> Finding:
    """A nested repository is one violation, not one for each file in its .git."""
    folder, dot_git, _ = (finding.path or "").partition("/.git/")
    return finding._replace(path=folder + dot_git)
