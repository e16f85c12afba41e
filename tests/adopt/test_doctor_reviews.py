"""cco doctor knows whether a review wakes the gate."""

import json
from importlib.resources import files

import pytest

GATE, WAKE_UP = ".github/workflows/cco.yml", ".github/workflows/cco-review.yml"
EVENTS = "issue_comment, merge_group, pull_request_review, pull_request_target, workflow_run"
TEMPLATES = files("cco_action.adopt")
SOUND = {
    ".cco.yaml": "version: 2\napprovers: {reviews: true}\n",
    GATE: TEMPLATES.joinpath("workflow.yml").read_text().replace("OWNER/cco@REF", "example/cco@v1"),
    WAKE_UP: TEMPLATES.joinpath("review-workflow.yml").read_text(),
}


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        ({}, None),
        ({WAKE_UP: "", ".cco.yaml": "version: 2\n"}, None),
        ({".gitea/workflows/test.yml": "on: push\n"}, "Gitea does not run"),
        ({".gitea/workflows/cco.yml": SOUND[GATE]}, None),
        ({WAKE_UP: ""}, "is not on the default branch"),
        ({WAKE_UP: "on: push\n"}, "does not run on pull_request_review"),
        ({GATE: SOUND[GATE].replace("[cco review,", "[other,")}, "after the workflow 'cco review'"),
    ],
)
def test_reviews_need_the_wake_up(project, damage, complaint):
    project.start({name: text for name, text in {**SOUND, **damage}.items() if text}, "main")
    results = json.loads(project.cco("doctor", "--json").stdout)["results"]
    [check] = (each for each in results if each["label"] == "workflow")
    assert check["status"] == ("warn" if complaint else "ok")
    assert (complaint or f"must allow all of: {EVENTS}") in check["detail"]
