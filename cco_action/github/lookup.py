"""Read pull requests from the API."""

from cco_action.github.events import Payload, PullRequest
from cco_action.github.rest import Client


def read_pull_request(api: Client, number: int) -> PullRequest:
    return PullRequest.of(Payload(api.get(f"pulls/{number}")))


def open_pull_requests(api: Client) -> list[Payload]:
    """Not yet checked, so that a flaw in one that is of no interest stops nothing."""
    return [Payload(each) for each in api.pages("pulls?state=open")]
