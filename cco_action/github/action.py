"""The Action's entry: judge the event, then report to the runner."""

import json
import os
import sys

from cco_action.errors import as_cco_error
from cco_action.github import job, pulls
from cco_action.github.events import Payload, bad_event
from cco_action.github.judging import judge_push_event
from cco_action.model.verdict import Verdict
from cco_action.report import annotations, markdown, sarif, text

REPORT = "cco-verdict.json"
_SARIF_WORDS = {"true": "cco.sarif", "false": ""}
_EDITABLE = (
    "> [!NOTE]\n> Under `pull_request` a branch can edit the workflow that gates it. "
    "Use `pull_request_target`, and make `cco/gate` a required status."
)


def run() -> Verdict:
    sarif_file = ""
    try:
        sarif_file = _sarif_file()
        verdict = _judge()
    except Exception as error:
        verdict = Verdict(error=as_cco_error(error))
    job.log(text.render(verdict))
    sys.stdout.write(annotations.render(verdict))
    is_editable = os.environ.get("GITHUB_EVENT_NAME") == "pull_request"
    job.add_summary(markdown.render(verdict, [_EDITABLE] if is_editable else []))
    job.save(REPORT, json.dumps(verdict.as_json()) + "\n")
    outputs = {
        "verdict": verdict.outcome,
        "finding-count": str(len(verdict.findings)),
        "task": verdict.task or "",
    }
    job.set_outputs(outputs | {"report": REPORT})
    if sarif_file:
        job.save(sarif_file, sarif.render(verdict))
    return verdict


def _sarif_file() -> str:
    given = job.text_input("sarif")
    name = _SARIF_WORDS.get(given.lower(), given)
    return name and str(job.workspace_file(name))


def _judge() -> Verdict:
    name = job.variable("GITHUB_EVENT_NAME")
    if name != "push" and name not in pulls.EVENTS:
        raise bad_event(f"cco cannot judge the event {name}.")
    event = Payload.read(job.variable("GITHUB_EVENT_PATH"))
    return judge_push_event(event) if name == "push" else pulls.PullRequestEvent(name, event).handle()
