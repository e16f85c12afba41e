"""Decide which of a pull request's reviews approve, and what each of them lifts."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from cco_action.engine.approvals.awaited import awaited_approvers
from cco_action.engine.approvals.ids import Approval, ApprovalRequest, Approver
from cco_action.engine.approvals.reviewed import Reviewed, can_be_reviewed
from cco_action.errors import CcoError
from cco_action.github.payload import bad_event
from cco_action.github.people import approver_behind
from cco_action.github.records import Account, Forge, PullRequest, Review
from cco_action.github.retest_job import RetestJob
from cco_action.github.timeline import Timeline
from cco_action.model.finding import Finding
from cco_action.policy.model import Policy


class _ApprovingReview(NamedTuple):
    by: Approver
    review: Review
    reviewed: Reviewed  # what its commit holds


class Reviews:
    """One pull request's reviews, as a source of approvals. `judge` fetches and judges a reviewed commit."""

    def __init__(
        self,
        forge: Forge,
        pull: PullRequest,
        policy: Policy,
        judge: Callable[[str], Reviewed],
        timeline: Timeline,
        retest: RetestJob,
    ) -> None:
        self._forge = forge
        self._pull = pull
        self._policy = policy
        self._judge = judge
        self._timeline = timeline
        self._retest = retest
        self._by_commit: dict[str, Reviewed] = {}
        self._unusable: dict[str, str] = {}  # by login: why that person's review lifts nothing
        self._asked: dict[str, Approver] = {}  # by login: those whose review was compared with the findings

    def approvals(self, request: ApprovalRequest) -> Iterator[Approval]:
        """The approvals given by review. Several add up, since each may be of another commit or for another area."""
        if not self._policy.approves_by_review:
            return
        for login, approving in self._approving.items():
            self._asked[login] = approving.by
            covers = self._what_it_covers(approving, request)
            if any(map(covers, request.findings)) and self._names_what_its_author_saw(
                login, approving.review
            ):
                yield Approval(approving.by, covers)

    def _what_it_covers(
        self, approving: _ApprovingReview, request: ApprovalRequest
    ) -> Callable[[Finding], bool]:
        if not request.is_for_results:
            return partial(approving.reviewed.covers, request.change)
        # Results depend on every file, and only a reviewer who came after them can have seen them.
        review, ended_at = approving.review, self._retest.ended_at
        is_of_the_head = review.commit == request.change.head.root
        saw_the_results = is_of_the_head and ended_at is not None and review.submitted_at > ended_at
        return lambda finding: saw_the_results and finding.is_about_results

    def notes(self, standing: Iterable[Finding]) -> list[str]:
        """What a review could do about the findings that still stand, and why none has."""
        if not self._policy.approves_by_review:
            return []
        approvable = [finding for finding in standing if finding.approvable]
        notes = []
        if any(finding.is_about_results for finding in approvable):
            notes.append(
                "A review lifts a finding about the tests' results only if it is of the newest commit, "
                "and comes after their run has ended."
            )
        if not self._retest.ended_at:
            approvable = [finding for finding in approvable if not finding.is_about_results]
        if any(map(can_be_reviewed, approvable)):
            notes.append(
                "An approving review counts like the comment. "
                "If cco/gate does not change after it, as can happen on a fork's pull request, comment /cco."
            )
            notes += [
                f"The review by {login} does not cover what is left, so that needs a new review."
                for login, person in self._asked.items()
                if login not in self._unusable and any(map(person.is_among, awaited_approvers(approvable)))
            ]
            notes += [f"The review by {login} lifts nothing. {why}" for login, why in self._unusable.items()]
        if not all(map(can_be_reviewed, approvable)):
            notes.append(
                "A review does not lift what only earlier commits or the merge would write. "
                "That takes the comment."
            )
        return notes

    def _names_what_its_author_saw(self, login: str, review: Review) -> bool:
        """If that is not certain, `notes` says why."""
        try:
            doubt = self._timeline.doubt_about(review)
        except CcoError as error:
            self._unusable[login] = (
                f"cco could not tell whether a forced push moved it. {error.cause} "
                "Comment /cco to try again, or approve with the comment."
            )
            return False
        if doubt:
            self._unusable[login] = f"{doubt} Read the change as it is now, and approve it in a new review."
        return not doubt

    @cached_property
    def _approving(self) -> dict[str, _ApprovingReview]:
        """By login, the reviews that approve and whose author may do so."""
        found = {}
        for author, review in self._latest_verdicts().items():
            if review.verdict != "approved":
                continue
            person = self._approver_behind(author)
            if not person:
                continue
            try:
                found[author.login] = _ApprovingReview(person, review, self._reviewed(review))
            except CcoError as error:
                self._unusable[author.login] = f"Its commit could not be fetched or judged. {error.cause}"
        return found

    def _approver_behind(self, author: Account) -> Approver | None:
        person = approver_behind(self._forge, self._pull, self._policy, author)
        if person and (self._policy.areas.is_named(author.login) or person.is_general()):
            return person
        self._unusable[author.login] = "That login may not approve: see approvers.logins."
        return None

    def _latest_verdicts(self) -> dict[Account, Review]:
        """Each person's last word. A review that was begun first may have been submitted last."""
        reviews = sorted(self._forge.reviews(self._pull), key=lambda review: review.submitted_at)
        return {review.author: review for review in reviews if review.author.kind == "person"}

    def _reviewed(self, review: Review) -> Reviewed:
        commit = review.commit
        if not commit:
            raise bad_event("The review names no commit.")
        if commit not in self._by_commit:
            self._by_commit[commit] = self._judge(commit)
        return self._by_commit[commit]
