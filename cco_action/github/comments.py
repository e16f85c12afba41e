"""A pull request's comments: the approvals among them, and cco's own."""

from functools import cached_property

from cco_action.engine.approvals.ids import Approval, ApprovalRequest
from cco_action.errors import CcoError
from cco_action.github.approve_command import approves
from cco_action.github.events import Payload, PullRequest
from cco_action.github.people import may_approve, person_behind
from cco_action.github.rest import ApiError, Client
from cco_action.policy.model import Policy

MARKER = "<!-- cco-gate -->"
_JOB_TOKEN_LOGIN = "github-actions[bot]"


class Conversation:
    def __init__(self, api: Client, pull: PullRequest) -> None:
        self._api = api
        self.pull = pull
        self._path = f"issues/{pull.number}/comments"

    @cached_property
    def _comments(self) -> list[Payload]:
        return [Payload(comment) for comment in self._api.pages(self._path)]

    def approver(self, request: ApprovalRequest) -> Approval | None:
        """That of the first person who approved the request and may do so."""
        logins = [
            comment.find("user.login") for comment in self._comments if _is_approval(comment, request.id)
        ]
        for login in dict.fromkeys(logins):  # one API call for each person, however many comments
            if may_approve(self._api, self.pull, request.policy, str(login)):
                return Approval(str(login))
        return None

    def publish(self, markdown: str, policy: Policy, create: bool) -> None:
        """Keep one comment of cco's. Without `create`, only bring an existing one up to date."""
        body = f"{MARKER}\n{markdown}"
        if self._update_own(body, policy) or not create:
            return
        try:
            self._create(body)
        except ApiError as error:
            if not error.is_server_error:
                raise
            # GitHub may have stored the comment all the same, so read them again before a second try.
            del self._comments
            if not self._update_own(body, policy):
                self._create(body)

    def _create(self, body: str) -> None:
        self._api.write("POST", self._path, {"body": body}, repeatable=False)

    def _update_own(self, body: str, policy: Policy) -> bool:
        """Returns whether cco has a comment here."""
        for comment in self._comments:
            if self._is_own(comment, policy):
                if comment.find("body") != body:
                    self._api.write("PATCH", f"issues/comments/{comment.get('id', int)}", {"body": body})
                return True
        return False

    def _is_own(self, comment: Payload, policy: Policy) -> bool:
        """The marker is not enough: anyone can type it, and could then edit what cco writes there."""
        if not str(comment.find("body")).startswith(MARKER):
            return False
        login = str(comment.find("user.login"))
        if login == _JOB_TOKEN_LOGIN:
            return True
        if login.endswith("[bot]"):  # an app's token does not tell whose it is
            return login != self.pull.author and not policy.lists_as_agent(login)
        return login == self._token_owner

    @cached_property
    def _token_owner(self) -> str | None:
        """None unless the token is a personal one."""
        try:
            return Payload(self._api.get("/user")).get("login", str)
        except CcoError:
            return None


def _is_approval(comment: Payload, approval_id: str) -> bool:
    """Whether a person wrote the command, and nobody edited the comment since."""
    body = comment.find("body")
    if not isinstance(body, str) or not person_behind(comment):
        return False
    if MARKER in body or _may_be_edited(comment):
        return False
    return approves(body, approval_id)


def _may_be_edited(comment: Payload) -> bool:
    created = comment.find("created_at")
    return not created or created != comment.find("updated_at")
