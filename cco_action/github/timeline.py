"""Tell whether a review may stand for more than its author saw, by what happened to the pull request after it.

GitHub can rewrite a review's commit_id to the head of a later forced push. No forge records a review's base.
Only the forge's own times are compared here, since a commit's dates are the pusher's to set.
"""

from collections.abc import Callable, Collection
from functools import cached_property

from cco_action.github.records import Forge, PullRequest, Review, TimelineEvent


class Timeline:
    """A pull request's forced pushes and changes of base.

    `new_commits` fetches a commit, and gives the ids in its history that the base lacks.
    """

    def __init__(
        self, forge: Forge, pull: PullRequest, new_commits: Callable[[str], Collection[str]]
    ) -> None:
        self._forge = forge
        self._pull = pull
        self._new_commits = new_commits

    def doubt_about(self, review: Review) -> str | None:
        """A sentence that says why the review cannot be relied on, or None if it can."""
        if self._events_after(review, "base_change"):
            return "The base branch was changed after it, so its author saw another diff."
        if self._may_have_moved(str(review.commit), self._events_after(review, "forced_push")):
            return (
                "The branch was force-pushed after it, "
                "and it may now name a commit that its author never saw."
            )
        return None

    def _may_have_moved(self, commit: str, later_pushes: list[TimelineEvent]) -> bool:
        """Whether the commit can have become the head with one of these forced pushes, or on top of one."""
        if not later_pushes:
            return False
        pushed_heads = [push.new_head for push in later_pushes]
        if commit in pushed_heads:
            return True
        history = self._new_commits(commit)
        *earlier, last = (not head or head in history for head in pushed_heads)  # no id: it may be any commit
        if any(earlier):
            return True
        # All that has been the head since the last forced push is still on the branch. So a push that only
        # dropped the reviewed commit casts no doubt. The event's head may be older than that push: ask again.
        return last and commit in self._new_commits(self._forge.pull_request(self._pull.number).head)

    def _events_after(self, review: Review, kind: str) -> list[TimelineEvent]:
        """Oldest first. Times are in whole seconds, so an event in the review's own second counts as later."""
        later = [event for event in self._events if event.kind == kind and event.time >= review.submitted_at]
        return sorted(later, key=lambda event: event.time)

    @cached_property
    def _events(self) -> list[TimelineEvent]:
        return self._forge.timeline(self._pull)
