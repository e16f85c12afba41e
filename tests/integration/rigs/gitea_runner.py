"""Stands in for Gitea's runner, which conda-forge lacks: it takes jobs through the runner API, and act runs them."""

import base64
from datetime import datetime, timezone

import requests
import yaml

from .gitea import REPOSITORY, ROOT_URL, wait_for
from .server import PERSON

SERVICE = f"{ROOT_URL}/api/actions/runner.v1.RunnerService"


class Runner:
    def __init__(self, gitea, act):
        self.act = act
        self.headers = {}
        issued = gitea.api(PERSON, "POST", f"{REPOSITORY}/actions/runners/registration-token").json()
        runner = self._call("Register", name="act", token=issued["token"], labels=["ubuntu-latest"])["runner"]
        self.headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def _call(self, method, **message):
        with requests.Session() as session:
            session.trust_env = False
            answer = session.post(f"{SERVICE}/{method}", json=message, headers=self.headers, timeout=120)
        assert answer.ok, answer.text
        return answer.json()

    def waiting_task(self):
        return self._call("FetchTask").get("task")

    def run_next(self, *jobs):
        """Wait for Gitea to offer exactly these jobs, run them in this order, and return the last one's outcome."""
        tasks = [wait_for(f"the jobs {jobs}", self.waiting_task) for _ in jobs]
        by_job = {task["context"]["job"]: task for task in tasks}
        assert set(by_job) == set(jobs)
        return [self._run(by_job[job]) for job in jobs][-1]

    def _run(self, task):
        context = task["context"]
        variables = {
            "GITEA_ACTIONS": "true",
            "ACTIONS_RESULTS_URL": ROOT_URL,
            "ACTIONS_RUNTIME_TOKEN": context["gitea_runtime_token"],
        }
        result = self.act.run(workflow_of(task), context, variables)
        print(result.output)  # pytest shows it when a test fails
        # On Gitea it is the runner that reads a job's `if`.
        outcome = "failure" if result.code else "success" if "Job succeeded" in result.output else "skipped"
        self._end(task, outcome)
        return outcome

    def _end(self, task, outcome):
        result = f"RESULT_{outcome.upper()}"
        now = datetime.now(timezone.utc).isoformat()
        self._call("UpdateTask", state={"id": task["id"], "result": result, "stoppedAt": now})


def workflow_of(task):
    """Gitea sends the one job, with two settings in quotes that act's schema refuses. act needs neither."""
    workflow = yaml.safe_load(base64.b64decode(task["workflowPayload"]))
    for job in workflow["jobs"].values():
        del job["timeout-minutes"], job["concurrency"]
    return workflow
