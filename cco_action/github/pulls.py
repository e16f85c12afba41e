"""The events about a pull request: judge it, then tell GitHub."""

from collections.abc import Iterator
from contextlib import contextmanager

from cco_action.engine.trust import Trust
from cco_action.errors import as_cco_error
from cco_action.git.remote import Remote
from cco_action.github import job, status
from cco_action.github.comments import Conversation
from cco_action.github.events import Payload, PullRequest, bad_event
from cco_action.github.judging import PullRequestJudge, fetch_trust, repository_copy
from cco_action.github.lookup import open_pull_requests, read_pull_request
from cco_action.github.merge_group import judge_merge_group
from cco_action.github.rest import Client
from cco_action.github.wake_up import woken_pull_request
from cco_action.model.verdict import Verdict, worst
from cco_action.policy.model import Policy
from cco_action.report import markdown

EVENTS = ("pull_request", "pull_request_target", "issue_comment", "workflow_run", "merge_group")


class PullRequestEvent:
    def __init__(self, name: str, event: Payload) -> None:
        self._name = name
        self._event = event
        self._api = Client()
        self._wants_status = job.flag_input("status", default=True)
        self._wants_comment = job.flag_input("comment", default=True) and name != "merge_group"
        # Each is set as soon as it is known, so that a later error still reaches the status and the comment.
        self._commit: str | None = None
        self._conversation: Conversation | None = None
        self._policy = Policy({})

    def handle(self) -> Verdict:
        try:
            verdict, commit_verdict = self._judge()
        except Exception as error:
            verdict = commit_verdict = Verdict(head=self._commit, error=as_cco_error(error))
        if self._wants_status:
            self._set_status(commit_verdict)
        if self._wants_comment:
            self._write_comment(verdict)
        return verdict

    def _judge(self) -> tuple[Verdict, Verdict]:
        """This pull request's verdict, and the one for its commit's status."""
        if self._name == "merge_group":
            self._commit = self._event.commit("merge_group.head_sha")
            verdict = judge_merge_group(self._api, self._event)
            return verdict, verdict
        pull = self._pull_request()
        if not pull:
            verdict = Verdict("the run that ended belongs to no open pull request", skipped=True)
            return verdict, verdict
        if pull.is_closed:
            self._commit = None  # it gets no status: an open pull request may have the same commit
            verdict = Verdict(
                f"pull request {pull.number} is closed", pull.branch, head=pull.head, skipped=True
            )
            return verdict, verdict
        self._commit = pull.head
        self._conversation = Conversation(self._api, pull)
        default_branch = self._event.ref("repository.default_branch")
        with repository_copy(pull.head) as remote:
            trust = fetch_trust(remote, default_branch)
            self._policy = trust.policy
            verdict = PullRequestJudge(self._api, remote, trust, self._conversation).on_its_base()
            would_turn_green = self._wants_status and verdict.exit_code == 0
            if would_turn_green:
                return verdict, self._commit_verdict(remote, trust, pull, verdict)
            return verdict, verdict

    def _commit_verdict(self, remote: Remote, trust: Trust, pull: PullRequest, verdict: Verdict) -> Verdict:
        """The worst verdict of all open pull requests with this head.

        A status belongs to a commit, so a second pull request with a lenient name or base must not turn it green.
        """
        verdicts = [verdict]
        try:
            for other in self._others_with_the_same_head(pull):
                conversation = Conversation(self._api, other)
                judged = PullRequestJudge(self._api, remote, trust, conversation).on_its_base()
                verdicts.append(judged._replace(branch=f"pull request {other.number}"))
        except Exception as error:
            problem = as_cco_error(error)
            job.warn(f"The status cannot turn green: other pull requests may have this commit. {problem}")
            return Verdict(error=problem)
        return worst(verdicts)

    def _others_with_the_same_head(self, pull: PullRequest) -> list[PullRequest]:
        listed = open_pull_requests(self._api)
        same_head = [PullRequest.of(each) for each in listed if each.commit("head.sha") == pull.head]
        return [other for other in same_head if other != pull]

    def _pull_request(self) -> PullRequest | None:
        if self._name == "workflow_run":
            return woken_pull_request(self._api, self._event)
        if self._name == "issue_comment":
            return self._commented_pull_request()
        self._commit = self._event.commit("pull_request.head.sha")
        return PullRequest.of(self._event, prefix="pull_request.")

    def _commented_pull_request(self) -> PullRequest:
        if self._event.find("issue.pull_request") is None:
            raise bad_event("The comment is on an issue, not on a pull request.")
        return read_pull_request(self._api, self._event.get("issue.number", int))

    def _set_status(self, verdict: Verdict) -> None:
        if not self._commit:
            return
        with _warn_on_failure(f"The status {status.CONTEXT} was not set (it needs `statuses: write`)."):
            self._api.write("POST", f"statuses/{self._commit}", status.of_verdict(verdict))

    def _write_comment(self, verdict: Verdict) -> None:
        if not self._conversation:
            return
        with _warn_on_failure("The comment was not written (it needs `pull-requests: write`)."):
            text = markdown.render(verdict, [f"Judged commit: {self._commit}"])
            self._conversation.publish(text, self._policy, create=bool(verdict.findings or verdict.error))


@contextmanager
def _warn_on_failure(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        job.warn(f"{consequence} {as_cco_error(error).cause}")
