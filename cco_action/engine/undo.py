"""The shell command that takes refused paths out of a change.

People paste it anywhere, also days later. So it first tests that it stands on the branch and the commit that
were judged, names paths from the repository's root, and keeps a copy of all that it removes.
"""

from collections.abc import Collection, Sequence

from cco_action.escape import shell_word
from cco_action.model.change import Role, Step
from cco_action.model.diff import FOLDER, SUBMODULE
from cco_action.rules.case import Case

_GLOB_CHARACTERS = "*?[\\"
_BY_HAND = "To take it out, start a new branch from the base and bring over only the allowed work."


class Undo:
    def __init__(self, case: Case, others_commits: Collection[str]) -> None:
        self._case = case
        self._change = case.change
        self._branch = case.context.branch
        self._start = _start_of_own_work(case, others_commits)

    def instruction(self, paths: Sequence[str], may_follow_another: bool = False) -> str:
        """Prose, then the command in backticks. `may_follow_another`: it also works after one for another path."""
        pending = self._change.step(Role.PENDING)
        if pending:
            return self._unstage(pending, _pathspecs(paths))
        if not self._start:
            return _BY_HAND
        # The other paths are only in earlier commits.
        head, start = self._change.head, self._change.head.at(self._start)
        differing = [path for path in paths if start.entry(path) != head.entry(path)]
        if self._case.policy.judges_commits:
            return self._squash(self._start, differing, may_follow_another)
        return self._commit_on_top(self._start, differing, may_follow_another)

    def _unstage(self, pending: Step, pathspecs: str) -> str:
        head = pending.parents[0].root
        guard = [*self._is_on_the_branch(), _head_is(head)]
        if len(pending.parents) > 1:  # a merge
            command = f"git restore --source={pending.parents[1].root} --staged -- {pathspecs}"
            return _instruction("To unstage it (the work tree keeps your edit)", *guard, command)
        if not head:
            return _instruction("To unstage it", *guard, f"git rm --cached --force --quiet -- {pathspecs}")
        # The reset would lose a staged version that the work tree no longer has.
        save_the_index = f'git diff --quiet -- {pathspecs} || git stash store --quiet "$(git stash create)"'
        return _instruction(
            "To move the edit to the stash",
            *guard,
            f"{{ {save_the_index}; }}",
            f"git reset --quiet -- {pathspecs}",
            f"git stash push --quiet --include-untracked -- {pathspecs}",
        )

    def _squash(self, start: str, paths: Sequence[str], may_follow_another: bool) -> str:
        head, task = self._head[:12], self._case.scope.task
        # All that it commits has been committed before, and a hook that failed here would leave it half done.
        commit = f"git commit --quiet --allow-empty --no-verify -C {head}"
        if task:
            commit += f" --trailer {shell_word('Task-Id: ' + task.id)}"
        is_squashed = f'test "$(git log -1 --format=%P {self._full_ref} --)" = {start}'
        return _instruction(
            f"To squash the new commits without it (the old ones stay at {head}, uncommitted edits go to the stash, "
            "and a pushed branch then needs a forced push)",
            *self._guard(is_squashed if may_follow_another else None),
            *self._stash(paths),
            f"git reset --soft {start[:12]}",
            *self._restore(start, paths),
            commit,
        )

    def _commit_on_top(self, start: str, paths: Sequence[str], may_follow_another: bool) -> str:
        has_only_grown = f"git merge-base --is-ancestor {self._head[:12]} {self._full_ref}"
        return _instruction(
            "To take it out (uncommitted edits go to the stash)",
            *self._guard(has_only_grown if may_follow_another else None),
            *self._stash(paths),
            *self._restore(start, paths),
            "git commit --quiet --allow-empty --no-verify -m 'Restore refused paths'",
        )

    def _stash(self, paths: Sequence[str]) -> list[str]:
        """An untracked or ignored file may stand where a deleted one comes back, as after `git rm --cached`."""
        deleted = [path for path in paths if not self._change.head.entry(path)]
        if not deleted:
            return ["git stash --quiet"]
        return [f"git stash push --quiet --all -- {_pathspecs(deleted)}", "git stash --quiet"]

    def _restore(self, source: str, paths: Sequence[str]) -> list[str]:
        if not paths:
            return []
        options = f"--source={source[:12]} --staged --worktree"
        head = self._change.head
        entries = [files.entry(path) for path in paths for files in (head, head.at(source))]
        if any(entry and entry.mode in (SUBMODULE, FOLDER) for entry in entries):
            # With submodule.recurse, git would wipe edits inside a submodule, which no stash holds.
            options += " --no-recurse-submodules"
        return [f"git restore {options} -- {_pathspecs(paths)}"]

    def _guard(self, or_else: str | None) -> list[str]:
        """Shell tests for the branch and its commit. `or_else` is a test that may pass in place of the second."""
        at_the_head = _head_is(self._head)
        if or_else and self._branch:
            at_the_head = f"{{ {at_the_head} || {or_else}; }}"
        return [*self._is_on_the_branch(), at_the_head]

    def _is_on_the_branch(self) -> list[str]:
        """%(HEAD) is a space for a branch that is not checked out. A clone may also have it under another name."""
        if not self._branch:
            return []
        return [f"""test "$(git for-each-ref --format='%(HEAD)' {self._full_ref})" != ' '"""]

    @property
    def _full_ref(self) -> str:
        return shell_word(f"refs/heads/{self._branch}")

    @property
    def _head(self) -> str:
        assert self._change.head.root
        return self._change.head.root


def _start_of_own_work(case: Case, others_commits: Collection[str]) -> str | None:
    """The commit after which all is the agent's to rewrite. None if there is no such commit."""
    change, authorship = case.change, case.context.authorship
    agents_commits = change.commits if authorship.is_agent else authorship.agent_commits
    own = [commit for commit in agents_commits if commit.id not in others_commits]
    if len(own) == len(change.commits):
        return change.fork.root if change.can_squash else None
    follows_the_others = bool(own) and own == list(change.commits[-len(own) :])
    if follows_the_others and all(len(commit.parents) == 1 for commit in own):
        return own[0].parents[0]
    return None


def _head_is(commit: str | None) -> str:
    if not commit:
        return 'test -z "$(git rev-parse -q --verify HEAD)"'
    return f'test "$(git rev-parse HEAD)" = {commit}'


def _instruction(purpose: str, *commands: str) -> str:
    return f"{purpose}, run this on the branch. Anywhere else it does nothing: `{' && '.join(commands)}`"


def _pathspecs(paths: Sequence[str]) -> str:
    return " ".join(map(_pathspec, paths))


def _pathspec(path: str) -> str:
    """A shell word that names just this path to git, from any folder."""
    stem = path.rstrip("\n")
    if stem != path:
        # The shell would drop a line break at the end of a command substitution, so a wildcard stands for it.
        escaped = "".join("\\" + char if char in _GLOB_CHARACTERS else char for char in stem)
        return shell_word(":(top)" + escaped + "?" * (len(path) - len(stem)))
    starts_plainly = path[0].isalnum() or path[0] == "."
    if starts_plainly and not any(char in path for char in _GLOB_CHARACTERS):
        return shell_word(":/" + path)
    return shell_word(":(top,literal)" + path)
