"""Who may approve a pull request, by comment or by review."""

from functools import cache

from cco_action.engine.approvals.ids import Approver
from cco_action.errors import CcoError
from cco_action.github.records import Account, Forge, PullRequest
from cco_action.github.rest import ApiError
from cco_action.policy import names
from cco_action.policy.model import Policy

_LIST_THEM = f"List those who may approve in approvers.logins, in {names.CONFIG} on the default branch."


def approver_behind(forge: Forge, pull: PullRequest, policy: Policy, account: Account) -> Approver | None:
    """The person whose word a comment or a review is. None for a bot or an agent, whose word never counts."""
    if account.kind != "person" or policy.agent_actor(account.login):
        return None
    return Approver([account.login], cache(lambda: _is_general_approver(forge, pull, policy, account.login)))


def _is_general_approver(forge: Forge, pull: PullRequest, policy: Policy, login: str) -> bool:
    if policy.approver_logins is not None:
        return login.lower() in policy.approver_logins
    if login.lower() == pull.author.lower() or forge.hides_write_access:
        return False
    try:
        return forge.has_write_access(login)
    except ApiError as error:
        if error.status != 403:
            raise
        cause = f"{error.cause} This token may not ask who has write access, so approvers.logins is needed."
        raise CcoError(error.kind, cause, _LIST_THEM) from None


def notes_on_who_may_approve(forge: Forge, pull: PullRequest, policy: Policy) -> list[str]:
    """For a refusal that awaits a general approver, where there may be none."""
    if policy.approver_logins is None and forge.hides_write_access:
        return [f"A job may not ask who has write access here, so approvers.logins is needed. {_LIST_THEM}"]
    # The author may be the only maintainer, and nobody can review their own pull request.
    author = pull.author
    if author.endswith("[bot]") or policy.agent_actor(author):
        return []
    if author.lower() in (policy.approver_logins or ()):
        return [f"{author} opened this pull request and is in approvers.logins, so can post that comment."]
    return [
        f"{author} opened this pull request, so can approve it only by comment, "
        f"and only once approvers.logins lists {author} in {names.CONFIG} on the default branch. "
        "Nobody outside that list can then approve."
    ]
