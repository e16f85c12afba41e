"""Which changed refs are the agent's doing, and which come from a fetch, a tool or another work tree."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from cco_action.engine.trust import HEADS
from cco_action.git.process import Git
from cco_action.git.shadow import STASH, SYMBOLIC, read_refs
from cco_action.model.finding import Finding
from cco_action.runner import delivered
from cco_action.runner.workspace.in_place import policy_refs
from cco_action.runner.workspace.in_place.inventory import differing_keys
from cco_action.runner.workspace.in_place.other_trees import OtherTrees, tagged_commits
from cco_action.runner.workspace.in_place.snapshot import GitState, Snapshot
from cco_action.text import decode, encode

_TAGS = "refs/tags/"
_REMOTES = "refs/remotes/"
_FETCHED = (_REMOTES, "refs/prefetch/")
_MEANINGFUL_TO_GIT = (HEADS, _TAGS, "refs/replace/", "refs/notes/commits", "refs/bisect/")
# These tools also move and delete their refs. Any other tool may only add some.
_OF_KNOWN_TOOLS = ("refs/codex/", "refs/t3/", "refs/jj/", "refs/branchless/", "refs/gitbutler/")
_LOOKUP_ORDER = ("refs/", _TAGS, HEADS, _REMOTES)  # where git looks for a short name
_AGENTS_DOING = "the agent committed, or changed a ref"


class RefChanges:
    """Compares one git directory's refs with the snapshot's."""

    def __init__(self, snapshot: Snapshot, state: GitState, git: Git) -> None:
        self._git = git
        self._git_dir = state.git_dir
        self._label = snapshot.layout.label(state.git_dir)
        self._old = state.refs
        self._new = read_refs(git)
        self._delivered = delivered.during(snapshot.folder.parent)
        self._others = None  # a submodule shares no refs
        self._moved_policy_refs = []  # and has no policy
        if state.git_dir == snapshot.layout.top:
            self._moved_policy_refs = policy_refs.moved_by_hand(snapshot, git, self._new)
            self._others = OtherTrees(snapshot, self._new)

    def findings(self) -> Iterator[Finding]:
        """Errors for the agent's changes, and warnings for those that may as well be another work tree's."""
        old, new = self._old, self._new
        has_moved_detached = not old.branch and new.head != old.head
        if new.branch != old.branch or has_moved_detached:
            yield self._finding("HEAD", "the agent switched branches or moved HEAD")
        for name in self._moved_policy_refs:
            yield self._finding(name, "policy is read from this ref, so only a fetch may move it")
        for name in sorted(differing_keys(old.refs, new.refs) - {STASH}):
            if self._is_background(name):
                continue
            if self._may_be_of_others(name):
                yield self._left_as_it_is(name, old.refs.get(name))
            else:
                yield self._finding(name, _AGENTS_DOING)
        yield from self._stash_findings()

    def _finding(self, name: str, message: str) -> Finding:
        return Finding("protected_path", f"{self._label}/{name}", message=message)

    def _left_as_it_is(self, name: str, old_value: str | None) -> Finding:
        message = "changed during the run, perhaps in another work tree, and left as it is"
        if old_value:
            message += f"; it was {old_value}"
        return self._finding(name, message).as_warning()

    def _is_background(self, name: str) -> bool:
        if name.startswith(_FETCHED) or (self._others and self._others.had_checked_out(name)):
            return True
        is_new = name not in self._old.refs
        if is_new and name.startswith(f"{HEADS}agent/") and self._new.refs[name] in self._delivered:
            return True
        if name.startswith(_TAGS):
            return is_new and self._was_fetched(name)
        if name.startswith(_MEANINGFUL_TO_GIT) or self._hides_another_ref(name):
            return False
        return is_new or name.startswith(_OF_KNOWN_TOOLS)

    def _hides_another_ref(self, name: str) -> bool:
        """Whether git would find this ref in place of another, as refs/origin/main for refs/remotes/origin/main."""
        for rank, prefix in enumerate(_LOOKUP_ORDER, 1):
            short_name = name.removeprefix(prefix)
            if any(later + short_name in self._new.refs for later in _LOOKUP_ORDER[rank:]):
                return True
        return False

    def _may_be_of_others(self, name: str) -> bool:
        if not self._others or not self._others.exist:
            return False
        if name == self._old.branch or not name.startswith((HEADS, _TAGS)):
            return False
        before, after = self._old.refs.get(name), self._new.refs.get(name)
        if not after:
            return self._is_merged_topic_branch(name)
        if before:  # as after `git fetch origin main:main` or `git rebase --update-refs`
            upstream = self._new.refs.get(f"{_REMOTES}origin/{name.removeprefix(HEADS)}")
            return after == upstream or self._others.moved_to(after)
        commit = self._tagged_commits.get(name, after)
        return self._others.may_have_made(name, commit) and not self._hides_another_ref(name)

    @cached_property
    def _tagged_commits(self) -> dict[str, str]:
        return tagged_commits(self._git)

    def _is_merged_topic_branch(self, name: str) -> bool:
        """Whether deleting this branch lost no commit, and did not change where the policy comes from."""
        remote_head = self._old.refs.get(f"{_REMOTES}origin/HEAD", "")
        default_names = ("main", "master", remote_head.removeprefix(f"{SYMBOLIC}{_REMOTES}origin/"))
        if not name.startswith(HEADS) or name.removeprefix(HEADS) in default_names:
            return False
        commit = self._old.direct_refs.get(name)
        if not commit or not self._exists(commit):
            return False
        return self._is_reachable(commit, list(self._new.direct_refs.values()))

    def _stash_findings(self) -> Iterator[Finding]:
        old, new, others = self._old, self._new, self._others
        pushed = [stash for stash in new.stashes if stash not in old.stashes]
        dropped = [stash for stash in old.stashes if stash not in new.stashes]
        if not pushed and not dropped:
            if old.refs.get(STASH) != new.refs.get(STASH):
                yield self._finding(STASH, _AGENTS_DOING)
            return
        # A drop removes the ref with the last entry. An expired reflog leaves it.
        has_expired = STASH in new.refs and not new.stashes
        is_of_others = (
            others
            and not has_expired
            and all(others.may_have_pushed(stash) for stash in pushed)
            and all(others.is_on_their_branch(stash) and self._exists(stash.oid) for stash in dropped)
        )
        if not is_of_others:
            yield self._finding(STASH, _AGENTS_DOING)
        elif dropped:
            yield self._left_as_it_is(STASH, ", ".join(stash.oid for stash in dropped))

    def _was_fetched(self, tag: str) -> bool:
        if self._is_in_fetch_head(tag):
            return True
        # FETCH_HEAD knows only the last fetch. An earlier one's tag is on a new commit that came from a remote.
        remote_tips = [oid for name, oid in self._new.direct_refs.items() if name.startswith(_FETCHED)]
        old_tips = list(self._old.direct_refs.values())
        return self._is_reachable(tag, remote_tips) and not self._is_reachable(tag, old_tips)

    def _is_in_fetch_head(self, tag: str) -> bool:
        fetch_head = Path(self._git_dir.own, "FETCH_HEAD")
        if not fetch_head.is_file():
            return False
        line = rf"^{re.escape(self._new.refs[tag])}\t[^\t]*\ttag '{re.escape(tag.removeprefix(_TAGS))}' of "
        return bool(re.search(line, decode(fetch_head.read_bytes()), re.MULTILINE))

    def _exists(self, commit: str) -> bool:
        return bool(self._git.run("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", ok=(0, 1)))

    def _is_reachable(self, revision: str, tips: list[str]) -> bool:
        revisions = encode(f"{revision}\n" + "".join(f"^{tip}\n" for tip in tips))
        return not self._git.run("rev-list", "--ignore-missing", "--max-count=1", "--stdin", stdin=revisions)
