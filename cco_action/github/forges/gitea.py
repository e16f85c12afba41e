"""Gitea's own ways: its pages, what it keeps from a job's token, and its runs with their artifacts."""

import os
import re
from collections.abc import Iterator

from cco_action.errors import CcoError
from cco_action.github.forges.common import GITEA_JOB_LOGIN, CommonApi, read_artifact
from cco_action.github.payload import Payload
from cco_action.github.records import Artifact, PullRequest, WorkflowRun

_PULL_REQUEST_AS_A_BRANCH = re.compile("#([0-9]+)")


class Gitea(CommonApi):
    """The adapter for Gitea."""

    status_advice = "On a fork's pull request, Gitea lets the gate set it only after a review or a retest."
    upload_advice = (
        "If it failed, its log says why. On Gitea, actions/upload-artifact refuses to run from version 4 on, "
        "and the API hides what version 3 uploads: use a build of version 4 that is made for Gitea."
    )

    def _list(self, path: str, key: str | None = None) -> Iterator[Payload]:
        """The first request names no page, so that a timeline comes whole: Gitea filters each page after cutting it."""
        return map(Payload, self._api.numbered_pages(path, key))

    @property
    def hides_write_access(self) -> bool:
        return self.token_owner == GITEA_JOB_LOGIN

    def _link_to_this_run(self) -> str | None:
        """A run's page goes by its number in the repository, and not by its id."""
        try:
            return self._run_by_id(int(os.environ.get("GITHUB_RUN_ID", ""))).get("html_url", str)
        except (CcoError, ValueError):
            return None

    def runs(self, workflow: str, pull: PullRequest, head: str) -> Iterator[WorkflowRun]:
        """Only the repository's owner may list runs. A job may list tasks: the jobs that a runner has taken.

        That list has no filter, so it is read back to when the pull request was opened.
        """
        opened_at = Payload(self._api.get(f"pulls/{pull.number}")).time("created_at")
        for task in self._list("actions/tasks?page=1", key="workflow_runs"):
            if task.time("created_at") < opened_at:
                return
            named = _PULL_REQUEST_AS_A_BRANCH.fullmatch(str(task.find("head_branch")))
            if named and task.find("workflow_id") == workflow:
                yield _run(task, pull_number=int(named[1]))

    def artifacts(self, run: WorkflowRun, name: str) -> list[Artifact]:
        """A task names its run by number and an artifact by id, so each artifact's run is looked up."""
        listed = self._list(f"actions/artifacts?name={name}", key="artifacts")
        named = [each for each in listed if each.find("name") == name]
        return [read_artifact(each) for each in named if self._run_number_of(each) == run.number]

    def _run_number_of(self, artifact: Payload) -> int:
        return self._run_by_id(artifact.get("workflow_run.id", int)).get("run_number", int)

    def _run_by_id(self, run_id: int) -> Payload:
        return Payload(self._api.get(f"actions/runs/{run_id}"))


def _run(task: Payload, pull_number: int) -> WorkflowRun:
    status = task.find("status")
    is_abandoned = status in ("skipped", "cancelled")
    has_ended = status in ("success", "failure")
    return WorkflowRun(
        number=task.get("run_number", int),
        event=task.get("event", str),
        head=task.get("head_sha", str),
        state="abandoned" if is_abandoned else "ended" if has_ended else "unfinished",
        updated_at=task.time("updated_at"),
        pull_number=pull_number,
    )
