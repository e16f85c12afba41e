"""Who may approve a pull request, by comment or by review."""

from urllib.parse import quote

from cco_action.github.events import Payload, PullRequest
from cco_action.github.rest import ApiError, Client
from cco_action.policy.model import Policy


def person_behind(post: Payload) -> str | None:
    """The login of whoever wrote a comment or a review. None for a program or a deleted account."""
    login = post.find("user.login")
    if not isinstance(login, str) or login.endswith("[bot]") or post.find("user.type") == "Bot":
        return None
    if post.find("performed_via_github_app"):  # an app that acts for a user posts under the user's login
        return None
    return login


def may_approve(api: Client, pull: PullRequest, policy: Policy, login: str) -> bool:
    if policy.agent_actor(login):
        return False
    if policy.approver_logins is not None:
        return login.lower() in policy.approver_logins
    if login.lower() == pull.author.lower():
        return False
    return _has_write_access(api, login)


def _has_write_access(api: Client, login: str) -> bool:
    try:
        answer = Payload(api.get(f"collaborators/{quote(login, safe='')}/permission"))
    except ApiError as error:
        if error.status == 404:
            return False
        raise
    return answer.find("permission") in ("admin", "maintain", "write")
