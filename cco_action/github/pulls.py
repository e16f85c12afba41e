"""The events about a pull request: judge it, then set its status and write the comment."""

from cco_action.engine.trust import Trust
from cco_action.errors import as_cco_error
from cco_action.git.remote import Remote
from cco_action.github import job, status
from cco_action.github.comments import Conversation
from cco_action.github.forges.choice import connect
from cco_action.github.forges.common import read_pull_request
from cco_action.github.judging import PullRequestJudge, fetch_trust, repository_copy
from cco_action.github.merge_group import judge_merge_group
from cco_action.github.payload import Payload, bad_event
from cco_action.github.records import PullRequest
from cco_action.github.wake_up import woken_pull_request
from cco_action.model.verdict import Verdict, worst
from cco_action.policy.model import Policy
from cco_action.report import markdown

EVENTS = ("pull_request", "pull_request_target", "issue_comment", "workflow_run", "merge_group")
_STATUS_NOT_SET = f"The status {status.CONTEXT} was not set."


class PullRequestEvent:
    """Handles one such event. An error, too, ends in a status."""

    def __init__(self, name: str, event: Payload) -> None:
        self._name = name
        self._event = event
        self._forge = connect()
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
        notes = [f"Judged commit: {self._commit}"]
        if self._wants_status and self._commit and not self._set_status(self._commit, commit_verdict):
            notes.append(f"{_STATUS_NOT_SET} It may show an earlier verdict.")
        if self._wants_comment and self._conversation:
            self._write_comment(self._conversation, verdict, notes)
        return verdict

    def _judge(self) -> tuple[Verdict, Verdict]:
        """This pull request's verdict, and the one for its commit's status."""
        if self._name == "merge_group":
            self._commit = self._event.commit("merge_group.head_sha")
            verdict = judge_merge_group(self._forge, self._event)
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
        self._conversation = Conversation(self._forge, pull)
        default_branch = self._event.ref("repository.default_branch")
        with repository_copy(pull.head) as remote:
            trust = fetch_trust(remote, default_branch)
            self._policy = trust.policy
            verdict = PullRequestJudge(self._forge, remote, trust, self._conversation).on_its_base()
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
                conversation = Conversation(self._forge, other)
                judged = PullRequestJudge(self._forge, remote, trust, conversation).on_its_base()
                verdicts.append(judged._replace(branch=f"pull request {other.number}"))
        except Exception as error:
            problem = as_cco_error(error)
            job.warn(f"The status cannot turn green: other pull requests may have this commit. {problem}")
            return Verdict(error=problem)
        # Of two that block, `worst` takes the first, and a refusal says more than a wait.
        return worst(sorted(verdicts, key=lambda each: each.is_waiting))

    def _others_with_the_same_head(self, pull: PullRequest) -> list[PullRequest]:
        return [other for other in self._forge.open_pull_requests(head=pull.head) if other != pull]

    def _pull_request(self) -> PullRequest | None:
        if self._name == "workflow_run":
            return woken_pull_request(self._forge, self._event)
        if self._name == "issue_comment":
            return self._commented_pull_request()
        self._commit = self._event.commit("pull_request.head.sha")
        return read_pull_request(self._event, prefix="pull_request.")

    def _commented_pull_request(self) -> PullRequest:
        if self._event.find("issue.pull_request") is None:
            raise bad_event("The comment is on an issue, not on a pull request.")
        return self._forge.pull_request(self._event.get("issue.number", int))

    def _set_status(self, commit: str, verdict: Verdict) -> bool:
        """Returns whether it was set."""
        try:
            self._forge.set_status(commit, status.of_verdict(verdict))
        except Exception as error:
            job.warn(f"{_STATUS_NOT_SET} {as_cco_error(error).cause} {self._forge.status_advice}")
            return False
        return True

    def _write_comment(self, conversation: Conversation, verdict: Verdict, notes: list[str]) -> None:
        try:
            text = markdown.render(verdict, notes)
            conversation.publish(text, self._policy, create=verdict.has_something_to_say)
        except Exception as error:
            job.warn(
                f"The comment was not written (it needs `pull-requests: write`). {as_cco_error(error).cause}"
            )
