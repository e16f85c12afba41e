"""A pull request's approving reviews, as a source of approvals."""

from collections.abc import Callable, Iterable
from functools import cached_property

from cco_action.engine.approvals.ids import Approval, ApprovalRequest
from cco_action.engine.approvals.reviewed import Reviewed, can_be_reviewed
from cco_action.errors import CcoError
from cco_action.github.events import Payload, PullRequest
from cco_action.github.people import may_approve, person_behind
from cco_action.github.rest import Client
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy

# A dismissal rewrites the review's state. COMMENTED and PENDING leave an earlier verdict as it is.
_VERDICTS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")


class Reviews:
    """`judge` fetches and judges a reviewed commit."""

    def __init__(
        self, api: Client, pull: PullRequest, policy: Policy, judge: Callable[[str], Reviewed]
    ) -> None:
        self._api = api
        self._pull = pull
        self._policy = policy
        self._judge = judge
        self._by_commit: dict[str, Reviewed] = {}
        self._unusable: dict[str, str] = {}  # by login: why that person's review lifts nothing
        self._asked: list[str] = []

    def approver(self, request: ApprovalRequest) -> Approval | None:
        """Several reviews add up, since each may be of another commit."""
        if not self._policy.approves_by_review:
            return None
        reviews = self._usable
        self._asked = list(reviews)

        def lifts(finding: Finding) -> bool:
            return any(reviewed.covers(request.change, finding) for reviewed in reviews.values())

        for login, reviewed in reviews.items():
            if any(reviewed.covers(request.change, finding) for finding in request.findings):
                return Approval(login, lifts)
        return None

    def notes(self, standing: Iterable[Finding]) -> list[str]:
        """What a review could do about the findings that still stand, and why none has."""
        if not self._policy.approves_by_review:
            return []
        approvable = [finding for finding in standing if finding.approvable]
        notes = []
        if any(map(can_be_reviewed, approvable)):
            notes.append(
                "An approving review counts like the comment. "
                "If cco/gate does not change after it, comment /cco."
            )
            notes += [
                f"The review by {login} does not cover what is left, so that needs a new review."
                for login in self._asked
            ]
            notes += [f"The review by {login} lifts nothing. {why}" for login, why in self._unusable.items()]
        if not all(map(can_be_reviewed, approvable)):
            notes.append(
                "A review does not lift what only earlier commits or the merge would write. "
                "That takes the comment."
            )
        return notes

    @cached_property
    def _usable(self) -> dict[str, Reviewed]:
        """What each approving person saw, by login."""
        usable = {}
        for login, review in self._latest_verdicts().items():
            if review.find("state") != "APPROVED":
                continue
            if not may_approve(self._api, self._pull, self._policy, login):
                self._unusable[login] = "That login may not approve: see approvers.logins."
                continue
            try:
                usable[login] = self._reviewed(review)
            except CcoError as error:
                self._unusable[login] = f"Its commit could not be fetched or judged. {error.cause}"
        return usable

    def _latest_verdicts(self) -> dict[str, Payload]:
        reviews = map(Payload, self._api.pages(f"pulls/{self._pull.number}/reviews"))
        latest = {}
        # A review that was begun first may have been submitted last.
        for review in sorted(reviews, key=lambda review: str(review.find("submitted_at") or "")):
            login = person_behind(review)
            if login and review.find("state") in _VERDICTS:
                latest[login] = review
        return latest

    def _reviewed(self, review: Payload) -> Reviewed:
        commit = review.commit("commit_id")
        if commit not in self._by_commit:
            self._by_commit[commit] = self._judge(commit)
        return self._by_commit[commit]
