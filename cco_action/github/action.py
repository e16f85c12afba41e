"""The Action's entry: judge the event, then report to the runner."""

import json
import os
import sys

from cco_action.errors import as_cco_error
from cco_action.github import job, pulls
from cco_action.github.payload import Payload, bad_event
from cco_action.github.pushes import judge_push_event
from cco_action.model.verdict import Verdict
from cco_action.report import annotations, markdown, sarif, text

REPORT = "cco-verdict.json"
DEFAULT_SARIF_FILE = "cco.sarif"
_EDITABLE_WORKFLOW_NOTE = (
    "> [!NOTE]\n> Under `pull_request` a branch can edit the workflow that gates it. "
    "Use `pull_request_target`, or require a code owner's review of `.github/`."
)


def run() -> Verdict:
    sarif_file = None
    try:
        sarif_file = _sarif_file()
        verdict = _judge()
    except Exception as error:
        verdict = Verdict(error=as_cco_error(error))
    _show(verdict)
    _set_outputs(verdict)
    if sarif_file:
        job.save(sarif_file, sarif.render(verdict))
    return verdict


def _sarif_file() -> str | None:
    """Where to write SARIF, if anywhere. The input is true, false or a file's name."""
    name = job.text_input("sarif")
    if name.lower() in ("", "false"):
        return None
    if name.lower() == "true":
        name = DEFAULT_SARIF_FILE
    return str(job.workspace_file(name))


def _judge() -> Verdict:
    name = job.variable("GITHUB_EVENT_NAME")
    if name != "push" and name not in pulls.EVENTS:
        raise bad_event(f"cco cannot judge the event {name}.")
    event = Payload.read(job.variable("GITHUB_EVENT_PATH"))
    if name == "push":
        return judge_push_event(event)
    return pulls.PullRequestEvent(name, event).handle()


def _show(verdict: Verdict) -> None:
    job.log(text.render(verdict))
    sys.stdout.write(annotations.render(verdict))
    notes = []
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request":
        notes.append(_EDITABLE_WORKFLOW_NOTE)
    job.add_summary(markdown.render(verdict, notes))


def _set_outputs(verdict: Verdict) -> None:
    job.save(REPORT, json.dumps(verdict.as_json()) + "\n")
    job.set_outputs(
        {
            "verdict": verdict.outcome,
            "finding-count": str(len(verdict.findings)),
            "task": verdict.task or "",
            "report": REPORT,
        }
    )
