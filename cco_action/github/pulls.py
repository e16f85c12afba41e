"""The events about a pull request: judge it, then tell GitHub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from cco_action.engine.trust import Trust
from cco_action.errors import as_cco_error
from cco_action.escape import printable
from cco_action.git.remote import Remote
from cco_action.github import job
from cco_action.github.comments import Conversation
from cco_action.github.events import Payload, PullRequest, bad_event
from cco_action.github.judging import judge_pull_request, repository_copy, trust_in
from cco_action.github.rest import Client
from cco_action.model.verdict import Verdict, worst
from cco_action.policy.model import Policy
from cco_action.report import markdown, outline

EVENTS = ("pull_request", "pull_request_target", "issue_comment", "merge_group")
CONTEXT = "cco/gate"
_STATES = {"error": "error", "fail": "failure"}


class PullRequestEvent:
    def __init__(self, name: str, event: Payload) -> None:
        self._name = name
        self._event = event
        self._api = Client()
        self._wants_status = job.flag_input("status", True)
        self._wants_comment = job.flag_input("comment", True) and name != "merge_group"
        # Learnt one by one, so that an error can be reported wherever is known by then.
        self._commit: str | None = None
        self._conversation: Conversation | None = None
        self._policy = Policy({})

    def handle(self) -> Verdict:
        try:
            verdict, for_status = self._judge()
        except Exception as error:
            verdict = for_status = Verdict(head=self._commit, error=as_cco_error(error))
        if self._wants_status and self._commit:
            with _warning_only(f"The status {CONTEXT} was not set (it needs `statuses: write`)."):
                self._api.write("POST", f"statuses/{self._commit}", _status(for_status))
        if self._wants_comment and self._conversation:
            with _warning_only("The comment was not written (it needs `pull-requests: write`)."):
                notes = [f"Judged commit: {self._commit}"]
                self._conversation.publish(
                    markdown.render(verdict, notes), self._policy, bool(verdict.findings or verdict.error)
                )
        return verdict

    def _judge(self) -> tuple[Verdict, Verdict]:
        """This pull request's verdict, and the one for its commit's status."""
        pull = self._pull_request()
        self._commit, self._conversation = pull.head, Conversation(self._api, pull)
        default = self._event.ref("repository.default_branch")
        with repository_copy(pull.head) as remote:
            trust = trust_in(remote, default)
            self._policy = trust.policy
            verdict = judge_pull_request(remote, trust, pull, self._conversation.approver)
            if verdict.exit_code or not self._wants_status or self._name == "merge_group":
                return verdict, verdict
            try:
                return verdict, worst([verdict, *self._others(remote, trust, pull)])
            except Exception as error:
                job.warn(
                    f"The status cannot turn green: other pull requests may have this commit. {as_cco_error(error)}"
                )
                return verdict, Verdict(error=as_cco_error(error))

    def _pull_request(self) -> PullRequest:
        event = self._event
        if self._name == "issue_comment":
            if event.find("issue.pull_request") is None:
                raise bad_event("The comment is on an issue, not on a pull request.")
            return self._fetched(event.get("issue.number", int))
        if self._name == "merge_group":
            self._commit = event.commit("merge_group.head_sha")
            queued = re.search(r"/pr-(\d+)-[0-9a-f]+$", event.get("merge_group.head_ref", str))
            if not queued:
                raise bad_event("merge_group.head_ref does not name the pull request that it queues.")
            return self._fetched(int(queued[1]))._replace(
                head=self._commit, base_commit=event.commit("merge_group.base_sha")
            )
        self._commit = event.commit("pull_request.head.sha")
        return PullRequest.of(event, "pull_request.")

    def _fetched(self, number: int) -> PullRequest:
        return PullRequest.of(Payload(self._api.get(f"pulls/{number}")))

    def _others(self, remote: Remote, trust: Trust, pull: PullRequest) -> Iterator[Verdict]:
        """A status belongs to a commit, so a second pull request with a lenient name or base must not turn it green."""
        listed = [
            each
            for each in map(Payload, self._api.pages("pulls?state=open"))
            if each.commit("head.sha") == pull.head
        ]
        for other in map(PullRequest.of, listed):
            if other != pull:
                verdict = judge_pull_request(remote, trust, other, Conversation(self._api, other).approver)
                yield verdict._replace(branch=f"pull request {other.number}")


@contextmanager
def _warning_only(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        job.warn(f"{consequence} {as_cco_error(error).cause}")


def _status(verdict: Verdict) -> dict[str, str]:
    text = verdict.error.cause if verdict.error else f"{verdict.branch}{outline.details(verdict)}"
    # GitHub refuses a description of over 140 characters, or with one outside the Basic Multilingual Plane.
    description = re.sub("[^\0-\uffff]", "?", printable(f"{outline.WORDS[verdict.outcome]}: {text}"))[:140]
    status = {
        "context": CONTEXT,
        "state": _STATES.get(verdict.outcome, "success"),
        "description": description,
    }
    server, run = os.environ.get("GITHUB_SERVER_URL", ""), os.environ.get("GITHUB_RUN_ID")
    if run and server.startswith("http"):
        status["target_url"] = f"{server}/{job.variable('GITHUB_REPOSITORY')}/actions/runs/{run}"
    return status
