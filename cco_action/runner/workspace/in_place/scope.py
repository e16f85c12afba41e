"""The scope check. The gate judges what is on disk and in the index.

Only what no commit can hold is judged here: git's own state, ignored files, and pipes and the like.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cco_action.engine.judge.writes import Content, DiskWork, judge_paths, judge_run
from cco_action.git.repo import Repo
from cco_action.git.shadow import objects_of
from cco_action.model.finding import Finding
from cco_action.model.tree import TreeEntry
from cco_action.model.verdict import Verdict
from cco_action.runner.contract import Limits
from cco_action.runner.workspace.in_place import bookkeeping, bytecode, git_changes, installed, nested_trees
from cco_action.runner.workspace.in_place.copies import Fingerprint, fingerprint, read_from_disk
from cco_action.runner.workspace.in_place.git_changes import Staged
from cco_action.runner.workspace.in_place.ignored import ignored_files
from cco_action.runner.workspace.in_place.inventory import DiskChange, git_mode, has_content
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.runner.workspace.interface import ScopeResult

_NEW_IGNORED = "git would not show this file; if a tool makes it, add it to runner.scratch"
_NOT_A_FILE = "this is neither a file nor a link, or cannot be read"
_LINKED = "it changed behind a link, outside the repository; a kept run saves the old content in before/"
_INSTALLED = "an install changed these dependencies, and verify uses them as they are now"
_IGNORE_FILE = ".gitignore"


class _JudgedWork(NamedTuple):
    """All that the gate's answer depends on."""

    content: Mapping[str, Fingerprint | None]  # by the name of each changed file; None if it is deleted
    staged: Staged


class ScopeCheck:
    """The checks of one attempt. Verify commands seldom change the work, and then it is not judged twice."""

    def __init__(self, snapshot: Snapshot, limits: Limits) -> None:
        self._snapshot = snapshot
        self._limits = limits
        self._judged: _JudgedWork | None = None
        self._verdict = Verdict()  # the gate's, on that work
        self.to_put_back: list[DiskChange] = []  # the bookkeeping that the last check saw

    def check(self, edits: Sequence[DiskChange]) -> ScopeResult:
        in_git = git_changes.inspect(self._snapshot, edits)
        self.to_put_back = in_git.to_put_back
        changed = self._snapshot.changed_files(edits)
        installs = self._installed_files(changed)
        changed = {name: edit for name, edit in changed.items() if name not in installs}
        content = {
            name: fingerprint(edit.path, edit.new) if edit.new else None for name, edit in changed.items()
        }
        verdict = self._judge_once(changed, _JudgedWork(content, in_git.staged))
        findings = [
            *nested_trees.findings(self._snapshot, edits),
            *_neither_files_nor_links(changed),
            *bytecode.hiding_a_source(self._snapshot, changed, self._limits.contract.lifted),
            *verdict.findings,
            *in_git.findings,  # of two findings on a path, the later one is shown
        ]
        violations = []
        warnings = self._changes_behind_links()
        for folder in sorted(set(installs.values())):
            warnings.append(Finding("new_ignored_file", f"{folder}/", message=_INSTALLED).as_warning())
        for finding in findings:
            if not self._limits.contract.is_stopped_by(finding):
                warnings.append(finding.as_warning())
            elif self._is_about_bookkeeping(finding, changed):
                self.to_put_back.append(changed.pop(_IGNORE_FILE))
                warnings.append(bookkeeping.warning(_IGNORE_FILE))
            else:
                violations.append(finding)
        to_deliver = {name: content[name] for name in changed}
        return ScopeResult(
            _without_repeats(violations),
            sorted(changed),
            _without_repeats(warnings),
            to_deliver,
            verdict.tests,
        )

    def _installed_files(self, changed: Mapping[str, DiskChange]) -> dict[str, str]:
        """The files that an allowed install changed, each with its dependency folder. They are no work."""
        snapshot, place = self._snapshot, self._snapshot.layout.place
        untracked = [edit.path for name, edit in changed.items() if name not in snapshot.tracked]
        folders = installed.dependency_folders(untracked, snapshot.layout.work_tree, snapshot.inventory)
        if not folders:
            return {}
        files = {place(path).name: place(folder).name for path, folder in folders.items()}
        with objects_of(snapshot.layout.top) as git, Repo(git) as repo:
            work = changed.keys() - files.keys()
            has_new_manifest = any(map(installed.decides_an_install, work))  # the gate judges that change
            is_allowed_install = has_new_manifest or (
                installed.shows_an_install(files) and self._allows_a_manifest(repo)
            )
            if not is_allowed_install:
                return {}
            new = {name for name in files if not changed[name].old}  # the others were ignored, or dirt
            shown_by_git = new - ignored_files(git, snapshot, new)
        return {name: folder for name, folder in files.items() if name not in shown_by_git}

    def _allows_a_manifest(self, repo: Repo) -> bool:
        policy, contract = self._limits.policy, self._limits.contract
        manifests = [name for name in self._snapshot.tracked if installed.decides_an_install(name)]
        findings = judge_paths(repo, policy, contract.scope, self._snapshot.top.refs.head, manifests)
        refused = {finding.path for finding in findings}
        return any(name not in refused or name in contract.lifted for name in manifests)

    def _is_about_bookkeeping(self, finding: Finding, changed: Mapping[str, DiskChange]) -> bool:
        """Whether a finding is only about aider's lines in .gitignore.

        Asked only of a refused change: where the contract allows it, it may be the very goal.
        """
        if finding.path != _IGNORE_FILE or _IGNORE_FILE not in changed:
            return False
        return bookkeeping.is_aiders_ignore_rule(self._snapshot, changed[_IGNORE_FILE])

    def _changes_behind_links(self) -> list[Finding]:
        files = self._snapshot.changed_linked_files()
        names = [file.name for file in files if file.path not in self._snapshot.config_includes]
        return [Finding("outside_allowed", name, message=_LINKED).as_warning() for name in names]

    def _judge_once(self, changed: Mapping[str, DiskChange], work: _JudgedWork) -> Verdict:
        if not changed and not work.staged:
            return Verdict()
        if work != self._judged:
            self._verdict = self._judge(changed, work.staged)
            self._judged = work
        return self._verdict

    def _judge(self, changed: Mapping[str, DiskChange], staged: Staged) -> Verdict:
        snapshot = self._snapshot
        policy, contract = self._limits.policy, self._limits.contract
        new_files = [name for name, edit in changed.items() if not edit.old and name not in snapshot.tracked]
        with objects_of(snapshot.layout.top) as git, Repo(git) as repo:
            ignored = ignored_files(git, snapshot, new_files)
            work = self._disk_work(changed, staged)
            verdict = judge_run(repo, policy, contract.scope, work, contract.lifted)
        edited_ignore_rules = any(name.endswith(".gitignore") for name in changed)
        findings = _with_new_ignored(verdict.findings, ignored, edited_ignore_rules)
        return verdict._replace(findings=[_as_whole_repository(finding) for finding in findings])

    def _disk_work(self, changed: Mapping[str, DiskChange], staged: Staged) -> DiskWork:
        written = {name: (self._old_content(edit), _new_content(edit)) for name, edit in changed.items()}
        entries = {
            name: TreeEntry(entry.mode, entry.oid) if entry else None for name, entry in staged.items()
        }
        return DiskWork(
            self._snapshot.top.refs.head, self._limits.position, written, entries, self._limits.agent
        )

    def _old_content(self, edit: DiskChange) -> Content | None:
        if not edit.old:
            return None
        copies = self._snapshot.copies
        if edit.path not in copies:
            return Content(git_mode(edit.old), lambda: b"")
        return Content(git_mode(edit.old), partial(copies.read, edit.path))


def _neither_files_nor_links(changed: Mapping[str, DiskChange]) -> list[Finding]:
    names = [name for name, edit in changed.items() if edit.new and not has_content(edit.new)]
    return [Finding("outside_allowed", name, message=_NOT_A_FILE) for name in names]


def _new_content(edit: DiskChange) -> Content | None:
    if not edit.new:
        return None
    return Content(git_mode(edit.new), partial(read_from_disk, edit.path, edit.new))


def _with_new_ignored(
    findings: Sequence[Finding], ignored: set[str], edited_ignore_rules: bool
) -> list[Finding]:
    """The findings, sorted by path, with `new_ignored_file` in place of the gate's for each ignored file.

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
