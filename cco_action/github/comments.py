"""A pull request's comments: the approvals among them, and cco's own."""

import re
from functools import cache, cached_property
from urllib.parse import quote

from cco_action.engine.approvals.ids import ApprovalRequest
from cco_action.errors import CcoError
from cco_action.github.events import Payload, PullRequest
from cco_action.github.rest import ApiError, Client
from cco_action.policy.model import Policy

MARKER = "<!-- cco-gate -->"
_JOB_TOKEN_LOGIN = "github-actions[bot]"
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(blockquote|pre|code)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)


def approves(body: str, approval_id: str) -> bool:
    """The command has to stand on a line of its own, as the writer's own words: not quoted, code or hidden."""
    fence, is_quoted = "", False
    for line in re.split(r"\r\n?|\n", _HIDDEN.sub("-", body)):
        mark = _FENCE.match(line)
        is_quoted = bool(line.strip()) and (
            is_quoted or line.lstrip().startswith(">")
        )  # a quote runs to a blank line
        if mark and not fence:
            fence = "" if "`" in mark[2] else mark[1]
        elif mark and mark[1].startswith(fence) and not mark[2].strip():
            fence = ""
        elif not (fence or is_quoted) and re.fullmatch(
            rf" {{0,3}}/cco[ \t]+approve[ \t]+{approval_id}\s*", line, re.IGNORECASE
        ):
            return True
    return False


class Conversation:
    def __init__(self, api: Client, pull: PullRequest) -> None:
        self._api = api
        self._pull = pull
        self._path = f"issues/{pull.number}/comments"

    @cached_property
    def _comments(self) -> list[Payload]:
        return [*map(Payload, self._api.pages(self._path))]

    def approver(self, request: ApprovalRequest) -> str | None:
        may_write = cache(self._may_write)
        for comment in self._comments:
            login, body = comment.find("user.login"), comment.find("body")
            if not isinstance(login, str) or not isinstance(body, str) or MARKER in body:
                continue
            is_unedited = comment.find("created_at") and comment.find("created_at") == comment.find(
                "updated_at"
            )
            if (
                not is_unedited
                or _is_a_program(comment)
                or request.policy.agent_actor(login)
                or not approves(body, request.id)
            ):
                continue
            listed = request.policy.approver_logins
            if (
                login.lower() in listed
                if listed is not None
                else login.lower() != self._pull.author.lower() and may_write(login)
            ):
                return login
        return None

    def _may_write(self, login: str) -> bool:
        try:
            answer = Payload(self._api.get(f"collaborators/{quote(login, safe='')}/permission"))
        except ApiError as error:
            if error.status == 404:
                return False
            raise
        return answer.find("permission") in ("admin", "maintain", "write")

    def publish(self, markdown: str, policy: Policy, create: bool) -> None:
        """Keep one comment. Without `create`, only bring an existing one up to date."""
        body = {"body": f"{MARKER}\n{markdown}"}
        for is_last_try in (False, True):
            own = next((comment for comment in self._comments if self._is_own(comment, policy)), None)
            if own and own.find("body") != body["body"]:
                self._api.write("PATCH", f"issues/comments/{own.get('id', int)}", body)
            if own or not create:
                return
            try:
                self._api.write("POST", self._path, body, repeatable=False)
                return
            except ApiError as error:
                if is_last_try or (error.status or 0) < 500:
                    raise
                del self._comments  # it may have been created all the same

    def _is_own(self, comment: Payload, policy: Policy) -> bool:
        """Anyone can type the marker, and the author of a comment could edit cco's words afterwards."""
        login = str(comment.find("user.login"))
        if not str(comment.find("body")).startswith(MARKER):
            return False
        if login.endswith("[bot]"):
            return login == _JOB_TOKEN_LOGIN or (
                login != self._pull.author and not policy.lists_as_agent(login)
            )
        return login == self._token_owner

    @cached_property
    def _token_owner(self) -> str | None:
        """Only a personal token has one."""
        try:
            return Payload(self._api.get("/user")).get("login", str)
        except CcoError:
            return None


def _is_a_program(comment: Payload) -> bool:
    """An app that acts for a user posts under the user's login."""
    is_bot = comment.find("user.type") == "Bot" or comment.find("user.login").endswith("[bot]")
    return bool(is_bot or comment.find("performed_via_github_app"))
