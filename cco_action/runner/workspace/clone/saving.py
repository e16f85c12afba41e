"""Keep a clone's work in the run's folder, also if cco is killed or the disk fills up."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from cco_action.errors import CcoError, as_cco_error
from cco_action.execution import clone_folders
from cco_action.execution.clone_folders import HOLDS_WORK
from cco_action.execution.files import CloneFiles, CollectedWork
from cco_action.files import write_atomic
from cco_action.git.clone import PrivateClone
from cco_action.git.shadow import GitDir
from cco_action.model.finding import Finding
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.rules.context import Scope
from cco_action.runner.record import read_versioned, write_json
from cco_action.runner.store import PATCH, RunStore
from cco_action.runner.workspace.clone import scope as scope_check
from cco_action.runner.workspace.clone.commits import save_side_commits
from cco_action.runner.workspace.interface import Rejection

_NOTE_VERSION = 1
_NOTE_KEYS = ("attempt", "work_tree", "start", "dependencies", "scratch")
_WITHOUT_A_PATCH = "files"  # these two are folders in the attempt's
_IGNORED = "ignored"


class WorkSaver:
    """Saves one attempt's work from the clone, as a patch and as the files that no patch can hold."""

    def __init__(self, files: CloneFiles, attempt_folder: Path) -> None:
        self.attempt_folder = attempt_folder
        self._files = files
        self._clone = files.clone
        self._note = self._clone.git_dir.with_name(HOLDS_WORK)
        self.notes_on_commits: list[str] = []

    def expect_work(self, scratch: Iterable[str]) -> None:
        """Mark the clone as holding unsaved work, with all that a later command needs to save it."""
        note = {
            "version": _NOTE_VERSION,
            "attempt": str(self.attempt_folder),
            "work_tree": str(self._clone.work_tree),
            "start": self._clone.start,
            "dependencies": list(self._files.dependencies),
            "scratch": list(scratch),
        }
        write_json(self._note, note)

    def save_patch(self, work: CollectedWork) -> bytes:
        patch = self._clone.patch(work.tree)
        if patch:  # an attempt that did nothing must not hide an earlier one's work
            write_atomic(self.attempt_folder.parent / PATCH, patch)
        if not work.nested_repositories and not work.changed_submodules:
            self._note.unlink(missing_ok=True)
        return patch

    def save_side_commits(self) -> None:
        fresh = str(self._clone.fresh_dot_git)
        git_dir = GitDir.of(self._files.repo)._replace(own=fresh, common=fresh)
        bundle = self.attempt_folder / "commits.bundle"
        self.notes_on_commits = save_side_commits(git_dir, self._clone.work_tree / ".git", bundle)

    def save_ignored_files(self, scope: Scope) -> list[Finding]:
        """Save the new ignored files inside the allowed paths, and warn of each.

        No branch can hold them, yet they are likely a part of the work.
        """
        allow_lists = [scope.allowed_files, scope.route.allowed_outputs if scope.route else None]
        warnings = []
        for path in sorted(self._files.new_ignored_files()):
            if all(patterns.match(path) for patterns in allow_lists if patterns):
                target = self._move(path, _IGNORED)
                message = f"git ignores this new file, so it is neither tested nor delivered; it is saved as {target}"
                warnings.append(Finding("new_ignored_file", path, message=message, severity="warning"))
        return warnings

    def save_rejected(self, work: CollectedWork | None, scope: Scope) -> Rejection:
        """Save rejected work. `work` is that of the last scope check, if there was one."""
        try:
            notes = []
            if not work:
                work = self._files.collect()
                self.save_side_commits()
                if self.save_ignored_files(scope):
                    notes.append(f"New files that git ignores are in {self.attempt_folder / _IGNORED}.")
            write_atomic(self.attempt_folder / PATCH, self.save_patch(work))
            for path in (*work.nested_repositories, *work.changed_submodules):
                if (self._clone.work_tree / path).exists():
                    notes.append(f"What no patch holds is in {self._move(path, _WITHOUT_A_PATCH)}.")
            changed = sorted(scope_check.changes(self._files.repo, self._clone.start, work.tree))
        except Exception as error:
            problem = f"The work could not be saved as a patch: {as_cco_error(error).cause}"
            return Rejection([], [problem, self._where_the_work_is()])
        self._note.unlink(missing_ok=True)
        return Rejection(changed, [*notes, *self.notes_on_commits])

    def _where_the_work_is(self) -> str:
        """Tell the user where unsaved work is. The clone stays, and the next command tries again."""
        if not self._note.exists():
            return f"Its last state that was checked is in {self.attempt_folder.parent / PATCH}."
        return f"Its files stay in {self._clone.work_tree}. Put the cause right, and `cco runs` saves them."

    def _move(self, path: str, folder: str) -> Path:
        target = self.attempt_folder / folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        return (self._clone.work_tree / path).rename(target)


def save_and_clear_abandoned(store: RunStore) -> None:
    """End the processes of killed runs, save their work, and remove their clones."""
    for each in store.with_other_work_trees():
        clone_folders.clear_abandoned(each.folder, _save_abandoned)


def _save_abandoned(folder: Path) -> None:
    try:
        note = read_versioned(folder / HOLDS_WORK, _NOTE_VERSION, _NOTE_KEYS)
        if not note:
            return
        scratch = PatternList(map(Pattern, note["scratch"]), Dialect.ALLOW)
        files = CloneFiles.reopen(PrivateClone(folder, Path(note["work_tree"]), note["start"]), scratch)
    except CcoError:
        return  # so it stays, for a person to look at
    files.dependencies = note["dependencies"]
    with contextlib.closing(files):
        WorkSaver(files, Path(note["attempt"])).save_rejected(None, Scope())
