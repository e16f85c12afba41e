"""A shell command that is safe to paste anywhere, also days later.

It starts with guards. Each is a shell test, and the first that fails says why and ends the command before it has
changed anything. All of it runs in a subshell, so that the user's own shell neither exits nor keeps a name.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cco_action.escape import shell_word

_DEFINE_STOP = 'cco_stop() { echo "cco: nothing done: $1" >&2; exit 1; }'
_FINISH_IT = "finish or abort the git operation in progress first"


class Guard(NamedTuple):
    """A condition that a printed command tests before it changes anything."""

    test: str
    why_not: str  # plain words, never a user's text: echo may read escapes

    def or_else(self, test: str) -> "Guard":
        return self._replace(test=f"{self.test} || {test}")


# Git may keep these as refs with no file of their own.
_NO_COMMIT_PENDING = Guard(
    'test -z "$(git rev-list -1 --ignore-missing MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD --)"', _FINISH_IT
)
_NO_SERIES_PENDING = Guard(
    '(cd "$(git rev-parse --absolute-git-dir)" && '
    "test ! -e rebase-merge && test ! -e rebase-apply && test ! -e sequencer && test ! -e BISECT_START)",
    _FINISH_IT,
)
NO_CONFLICTS = Guard('test -z "$(git ls-files --unmerged :/)"', "resolve the conflicts first")
# A stash or a reset makes git forget a merge, and a new commit would land in the middle of a series.
NO_OPERATION = (_NO_COMMIT_PENDING, _NO_SERIES_PENDING, NO_CONFLICTS)


def command(guards: Iterable[Guard], steps: Sequence[str]) -> str:
    """One line with no backtick. Each step runs only if the one before it worked."""
    checks = [f"{guard.test} || cco_stop {shell_word(guard.why_not)}" for guard in guards]
    return f"({_DEFINE_STOP}; {' && '.join([*checks, *steps])})"


def all_or_nothing(steps: Sequence[str]) -> str:
    """One step, which puts HEAD and the files back if any of these fails. Nothing may be uncommitted before it."""
    go_back = 'git reset --quiet --merge --no-recurse-submodules "$was"'
    stop = "cco_stop 'git failed; any uncommitted edits are in the stash'"
    return f"was=$(git rev-parse HEAD) && {{ {' && '.join(steps)} || {{ {go_back} && {stop}; }}; }}"


def head_is(commit: str | None) -> Guard:
    """None stands for a branch with no commit yet."""
    return Guard(_points_at("HEAD", commit), "HEAD is not the commit that was judged, so check again")


def merge_is(commit: str | None) -> Guard:
    """The commit that is being merged, or None for no merge."""
    why_not = "the merge that was judged is over" if commit else _FINISH_IT
    return Guard(_points_at("MERGE_HEAD", commit), why_not)


def no_other_branch(ref: str) -> Guard:
    """%(HEAD) is a space for a branch that is not checked out. A clone may also have it under another name."""
    test = f"""test "$(git for-each-ref --format='%(HEAD)' {shell_word(ref)})" != ' '"""
    return Guard(test, "switch to the refused branch first")


def not_yet_on(branch: str, commit: str) -> Guard:
    """Origin's copy of the branch lacks the commit."""
    ref = shell_word(f"refs/remotes/origin/{branch}")
    test = f'test -z "$(git for-each-ref --contains={commit[:12]} {ref})"'
    return Guard(test, "these commits have landed, so take the paths out in a new commit")


def _points_at(name: str, commit: str | None) -> str:
    return f'test "$(git rev-parse -q --verify {name})" = {shell_word(commit or "")}'
