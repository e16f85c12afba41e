"""The Action's entry: judge the event, then report."""

import json
import os
import sys

from cco_action.errors import as_cco_error
from cco_action.gate.verdict import Verdict
from cco_action.github import job
from cco_action.github.events import Payload, PullRequest, bad_event
from cco_action.github.judging import judge_pull_request, judge_push_event, repository_copy
from cco_action.report import annotations, markdown, text

REPORT = "cco-verdict.json"
_EDITABLE = (
    "> [!NOTE]\n> Under `pull_request` a branch can edit the workflow that gates it. "
    "Use `pull_request_target`, and make `cco/gate` a required status."
)


def run() -> Verdict:
    try:
        verdict = _judge()
    except Exception as error:
        verdict = Verdict(error=as_cco_error(error))
    job.log(text.render(verdict))
    sys.stdout.write(annotations.render(verdict))
    job.add_summary(
        markdown.render(verdict, [_EDITABLE] if os.environ.get("GITHUB_EVENT_NAME") == "pull_request" else [])
    )
    job.save(REPORT, json.dumps(verdict.as_json()) + "\n")
    job.set_outputs(
        {
            "verdict": verdict.outcome,
            "finding-count": str(len(verdict.findings)),
            "task": verdict.task or "",
            "report": REPORT,
        }
    )
    return verdict


def _judge() -> Verdict:
    name = job.variable("GITHUB_EVENT_NAME")
    event = Payload.read(job.variable("GITHUB_EVENT_PATH"))
    if name == "push":
        return judge_push_event(event)
    if name not in ("pull_request", "pull_request_target"):
        raise bad_event(f"cco cannot judge the event {name}.")
    pull = PullRequest.of(event, "pull_request.")
    with repository_copy(pull.head) as remote:
        return judge_pull_request(remote, event.ref("repository.default_branch"), pull)
