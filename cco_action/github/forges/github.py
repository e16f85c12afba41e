"""GitHub's own ways: its pages, and its runs with their artifacts."""

import os
from collections.abc import Iterator

from cco_action.github import job
from cco_action.github.forges.common import CommonApi, read_artifact
from cco_action.github.payload import Payload
from cco_action.github.records import Artifact, PullRequest, WorkflowRun


class GitHub(CommonApi):
    """The adapter for GitHub."""

    hides_write_access = False
    status_advice = "The job needs `statuses: write`."
    upload_advice = "If it failed, its log says why."

    def _list(self, path: str, key: str | None = None) -> Iterator[Payload]:
        return map(Payload, self._api.linked_pages(path, key))

    def _link_to_this_run(self) -> str | None:
        server, run_id = os.environ.get("GITHUB_SERVER_URL", ""), os.environ.get("GITHUB_RUN_ID")
        if not (run_id and server.startswith("http")):
            return None
        return f"{server}/{job.variable('GITHUB_REPOSITORY')}/actions/runs/{run_id}"

    def runs(self, workflow: str, pull: PullRequest, head: str) -> list[WorkflowRun]:
        path = f"actions/workflows/{workflow}/runs?event=pull_request&head_sha={head}"
        listed = self._list(path, key="workflow_runs")
        # A re-run does not make a run newer, since it still has the base of its first start.
        by_age = sorted(listed, key=lambda run: (run.time("created_at"), run.get("id", int)), reverse=True)
        return list(map(_run, by_age))

    def artifacts(self, run: WorkflowRun, name: str) -> list[Artifact]:
        listed = self._list(f"actions/runs/{run.number}/artifacts?name={name}", key="artifacts")
        return [read_artifact(each) for each in listed if each.find("name") == name]


def _run(run: Payload) -> WorkflowRun:
    conclusion = run.find("conclusion")
    is_abandoned = conclusion in ("skipped", "cancelled")
    # GitHub also calls a run completed while it waits for a maintainer to approve it.
    has_ended = run.find("status") == "completed" and conclusion != "action_required"
    # A run's `pull_requests` lists all that have the commit, and none for a fork.
    # So the workflow takes the pull request's number as its title.
    title = str(run.find("display_title"))
    return WorkflowRun(
        number=run.get("id", int),
        event=run.get("event", str),
        head=run.get("head_sha", str),
        state="abandoned" if is_abandoned else "ended" if has_ended else "unfinished",
        updated_at=run.time("updated_at"),
        pull_number=int(title) if title.isdecimal() else None,
        source=(run.find("head_repository.full_name"), run.find("head_branch")),
    )
