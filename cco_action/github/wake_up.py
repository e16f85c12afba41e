"""Which pull request a `workflow_run` event is about.

The run that ended was the branch's own workflow. So the event only picks among the open pull requests that
the API lists, and a false hint gets one of them judged once more.
"""

from cco_action.github.events import Payload, PullRequest
from cco_action.github.lookup import open_pull_requests
from cco_action.github.rest import Client


def woken_pull_request(api: Client, event: Payload) -> PullRequest | None:
    head = event.commit("workflow_run.head_sha")
    # The run's title comes first, since the job's concurrency group is named after it.
    hints = [("number", event.find("workflow_run.display_title")), ("head.sha", head)]
    linked = event.find("workflow_run.pull_requests")  # empty for a fork
    if isinstance(linked, list):
        hints += [("number", Payload(each).find("number")) for each in linked]

    open_pulls = open_pull_requests(api)
    for field, value in hints:
        for pull in open_pulls:
            if str(pull.find(field)) == str(value):
                return PullRequest.of(pull)
    return None
