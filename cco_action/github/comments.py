"""Find the approvals among a pull request's comments, and keep cco's own comment up to date."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from cco_action.engine.approvals.ids import Approval, ApprovalRequest, Approver, request_for_results
from cco_action.engine.approvals.partial import partial_approvals
from cco_action.github.approve_command import approved_ids
from cco_action.github.people import approver_behind
from cco_action.github.records import Comment, Forge, PullRequest
from cco_action.github.rest import ApiError
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy

MARKER = "<!-- cco-gate -->"


class Conversation:
    """One pull request's comments, read once."""

    def __init__(self, forge: Forge, pull: PullRequest) -> None:
        self._forge = forge
        self.pull = pull

    @cached_property
    def _comments(self) -> list[Comment]:
        return self._forge.comments(self.pull)

    def approvals(self, request: ApprovalRequest) -> Iterator[Approval]:
        """The approvals given by comment: first of the whole request, then of some of its findings."""
        approvers_of = partial(self._approvers_of, policy=request.policy)
        yield from map(Approval, approvers_of(request.id))
        given_ids = set[str]().union(*map(_ids_approved_by, self._comments))
        yield from partial_approvals(request, given_ids, approvers_of)

    def _approvers_of(self, approval_id: str, policy: Policy) -> Iterator[Approver]:
        approving = [comment for comment in self._comments if approval_id in _ids_approved_by(comment)]
        # At most one API call for each person, however many comments.
        authors = dict.fromkeys(comment.author for comment in approving)
        return filter(None, (approver_behind(self._forge, self.pull, policy, each) for each in authors))

    def approvals_while_waiting(self, request: ApprovalRequest) -> Iterable[Approval]:
        """The approvals given by comment before the test results came.

        Such a comment lifted the other findings along with the wait, and the results do not undo that.
        """
        if request.is_for_results:
            return ()
        no_results = Finding("tests_unknown", is_about_results=True)
        return self.approvals(request_for_results(request.change, request.policy, [no_results]))

    def publish(self, markdown: str, policy: Policy, create: bool) -> None:
        """Keep one comment of cco's. Without `create`, only bring an existing one up to date."""
        body = f"{MARKER}\n{markdown}"
        if self._update_own(body, policy) or not create:
            return
        try:
            self._forge.add_comment(self.pull, body)
        except ApiError as error:
            if not error.is_server_error:
                raise
            # The forge may have stored the comment all the same, so read them again before a second try.
            del self._comments
            if not self._update_own(body, policy):
                self._forge.add_comment(self.pull, body)

    def _update_own(self, body: str, policy: Policy) -> bool:
        """Returns whether cco has a comment here."""
        for comment in self._comments:
            if self._is_own(comment, policy):
                if comment.body != body:
                    self._forge.edit_comment(comment, body)
                return True
        return False

    def _is_own(self, comment: Comment, policy: Policy) -> bool:
        """Whether cco wrote it. The marker is not enough: anyone can type it, and then edit what cco writes there."""
        if not comment.body.startswith(MARKER):
            return False
        login, kind = comment.author
        if kind == "app":  # an app's token does not tell whose it is
            return login != self.pull.author and not policy.lists_as_agent(login)
        return kind == "job" or login == self._forge.token_owner


def _ids_approved_by(comment: Comment) -> set[str]:
    """The ids that a comment approves. It approves none unless it stands as a person wrote it."""
    if comment.author.kind != "person" or comment.is_by_proxy:
        return set()
    if comment.may_be_edited or MARKER in comment.body:
        return set()
    return approved_ids(comment.body)
