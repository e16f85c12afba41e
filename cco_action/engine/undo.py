"""The shell command that takes refused paths out of a change.

People paste it anywhere, also days later. So it first tests that the repository is as it was judged, names paths
from the repository's root, and keeps a copy of all that it removes.
"""

from collections.abc import Collection, Sequence

from cco_action.engine.approvals.ids import APPROVAL_TRAILER
from cco_action.engine.approvals.signed import signatures_on
from cco_action.engine.pasted_command import (
    NO_CONFLICTS,
    NO_OPERATION,
    Guard,
    all_or_nothing,
    command,
    head_is,
    merge_is,
    no_other_branch,
    not_yet_on,
)
from cco_action.escape import shell_word
from cco_action.model.change import Change, Role, Step
from cco_action.model.commit import Commit
from cco_action.model.diff import FOLDER, SUBMODULE
from cco_action.rules.case import Case

_MOST_SIGNATURES_KEPT = 10  # the newest; each makes the command some 300 characters longer
_GLOB_CHARACTERS = "*?[\\"
_IS_DETACHED = 'test -z "$(git branch --show-current)"'  # as it is during a rebase
_BY_HAND = "To take it out, start a new branch from the base and bring over only the allowed work."


class Undo:
    """Writes the command that takes paths out of one change."""

    def __init__(self, case: Case, others_commits: Collection[str]) -> None:
        self._case = case
        self._change = case.change
        self._branch = case.context.branch
        self._own_commits = _own_commits(case, others_commits)
        self._start = _start_of(self._own_commits, case.change)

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
        """It works in a rebase or a cherry-pick too, where a commit can be refused, and leaves those going."""
        head = pending.parents[0].root
        merged = pending.parents[1].root if len(pending.parents) > 1 else None
        guards = [head_is(head), merge_is(merged), NO_CONFLICTS]
        if self._branch:
            guards.insert(0, no_other_branch(self._ref).or_else(_IS_DETACHED))
        if merged:
            restore = f"git restore --source={merged} --staged -- {pathspecs}"
            return _instruction("To unstage it (the work tree keeps your edit)", guards, [restore])
        if not head:
            return _instruction("To unstage it", guards, [f"git rm --cached --force --quiet -- {pathspecs}"])
        # The reset would lose a staged version that the work tree no longer has.
        save_the_index = f'git diff --quiet -- {pathspecs} || git stash store --quiet "$(git stash create)"'
        steps = [
            f"{{ {save_the_index}; }}",
            f"git reset --quiet -- {pathspecs}",
            f"git stash push --quiet --include-untracked -- {pathspecs}",
        ]
        return _instruction("To move the edit to the stash", guards, steps)

    def _squash(self, start: str, paths: Sequence[str], may_follow_another: bool) -> str:
        head, task = self._head[:12], self._case.scope.task
        # All that it commits has been committed before, so the hooks have nothing new to see.
        commit = f"git commit --quiet --allow-empty --no-verify -C {head}"
        if task:
            commit += f" --trailer {shell_word('Task-Id: ' + task.id)}"
        for signature in self._earlier_signatures():
            commit += f" --trailer {shell_word(f'{APPROVAL_TRAILER}: {signature}')}"
        guards = self._guards(start, self._is_squashed(start) if may_follow_another else None)
        destination = self._case.context.destination
        if destination and self._own_commits:
            guards.append(not_yet_on(destination, self._own_commits[0].id))
        squash = [f"git reset --soft {start[:12]}", *self._restore(start, paths), commit]
        return _instruction(
            f"To squash the new commits without it (the old ones stay at {head}, uncommitted edits go to the stash, "
            "and a pushed branch then needs a forced push)",
            guards,
            [*self._stash(paths), all_or_nothing(squash)],
        )

    def _earlier_signatures(self) -> list[str]:
        """A squash keeps only the newest commit's message, and an approval may stand in any other."""
        earlier = (commit for commit in reversed(self._own_commits) if commit.id != self._head)
        signatures = [signature for commit in earlier for signature in signatures_on(commit)]
        return signatures[:_MOST_SIGNATURES_KEPT]

    def _is_squashed(self, start: str) -> str:
        """A shell test that the branch is one commit on `start`, with the date and subject that a squash copies."""
        show = "git rev-list -1 --no-commit-header"
        now = f"$({show} --format='%P %at %s' {shell_word(self._ref)} --)"
        judged = f"$({show} --format='%at %s' {self._head[:12]} --)"
        return f'test "{now}" = "{start} {judged}"'

    def _commit_on_top(self, start: str, paths: Sequence[str], may_follow_another: bool) -> str:
        ends = f"{self._head[:12]} {shell_word(self._ref)}"
        has_grown_elsewhere = (
            f"{{ git merge-base --is-ancestor {ends} && git diff --quiet {ends} -- {_pathspecs(paths)}; }}"
        )
        commit = "git commit --quiet --allow-empty --no-verify -m 'Restore refused paths'"
        return _instruction(
            "To take it out (uncommitted edits go to the stash)",
            self._guards(start, has_grown_elsewhere if may_follow_another else None),
            [*self._stash(paths), all_or_nothing([*self._restore(start, paths), commit])],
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

    def _guards(self, start: str, follows_another: str | None) -> list[Guard]:
        """`follows_another` is a shell test that may pass once the branch has left the judged commit."""
        at_the_head = head_is(self._head)
        if not self._branch:
            return [*NO_OPERATION, at_the_head]
        if follows_another:
            at_the_head = at_the_head.or_else(follows_another)
        # After `git push origin HEAD:main`, the clone's own main has none of the refused commits.
        is_only_a_namesake = f"git merge-base --is-ancestor {shell_word(self._ref)} {start[:12]}"
        return [*NO_OPERATION, no_other_branch(self._ref).or_else(is_only_a_namesake), at_the_head]

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self._branch}"

    @property
    def _head(self) -> str:
        assert self._change.head.root
        return self._change.head.root


def _own_commits(case: Case, others_commits: Collection[str]) -> list[Commit]:
    change, authorship = case.change, case.context.authorship
    agents_commits = change.commits if authorship.is_agent else authorship.agent_commits
    return [commit for commit in agents_commits if commit.id not in others_commits]


def _start_of(own: list[Commit], change: Change) -> str | None:
    """The commit after which all is the agent's to rewrite. None if there is no such commit."""
    if len(own) == len(change.commits):
        return change.fork.root if change.can_squash else None
    follows_the_others = bool(own) and own == list(change.commits[-len(own) :])
    if follows_the_others and all(len(commit.parents) == 1 for commit in own):
        return own[0].parents[0]
    return None


def _instruction(purpose: str, guards: Sequence[Guard], steps: Sequence[str]) -> str:
    return f"{purpose}, run this on the branch. Anywhere else it does nothing: `{command(guards, steps)}`"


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
