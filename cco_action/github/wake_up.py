"""Find the pull request that a `workflow_run` event is about.

The run that ended was the branch's own workflow. So the event only picks among the open pull requests that
the API lists, and a false hint gets one of them judged once more.
"""

from cco_action.github.payload import Payload
from cco_action.github.records import Forge, PullRequest


def woken_pull_request(forge: Forge, event: Payload) -> PullRequest | None:
    head = event.commit("workflow_run.head_sha")
    # The run's title comes first, since the job's concurrency group is named after it.
    if titled := forge.open_pull_request(str(event.find("workflow_run.display_title"))):
        return titled
    if with_that_head := forge.open_pull_requests(head=head):
        return with_that_head[0]
    linked = event.find("workflow_run.pull_requests")  # empty for a fork
    for each in linked if isinstance(linked, list) else ():
        if pull := forge.open_pull_request(str(Payload(each).find("number"))):
            return pull
    return None
