"""Puts a scenario of the conformance table to cco's entries."""

import json

from scenarios import UNBOUND

from .guarded import run
from .repo import Submodule
from .verdict import assert_shows


def assert_check_agrees(project, scenario):
    """The scenario's change is already on the current branch."""
    actor = ["--actor", scenario.actor] if scenario.actor else []
    project.check(*actor).expect(*scenario.findings, *scenario.before_merge, verdict=scenario.verdict)


def assert_every_entry_agrees(project, scenario):
    """The three hooks, `cco check` and the Action."""
    project.start(scenario.main, scenario.branch, scenario.object_format)
    enforced = scenario.verdict != "warn"

    if callable(scenario.change):
        scenario.change(project)
    else:
        ask_before_writing(project, scenario)
        project.guard_commits()
        project.stage(scenario.change)
        committed = project.try_commit(message=scenario.message, env={"CCO_ACTOR": scenario.actor})
        # The message, which may name the task, is not written yet when the hook runs.
        blocking = set(scenario.at_commit) - {UNBOUND}
        assert_shows(committed, *scenario.at_commit, refused=enforced and bool(blocking))
        if committed.code:
            project.commit(message=scenario.message)

    assert_check_agrees(project, scenario)
    at_merge = (*scenario.findings, *scenario.before_merge)
    project.action(scenario.base, scenario.actor or "ana").verdict.expect(*at_merge, verdict=scenario.verdict)

    pushed = project.push(actor=scenario.actor)
    assert_shows(pushed, *scenario.findings, refused=enforced and bool(scenario.findings))


def ask_before_writing(project, scenario):
    """The pre-write hook is told of text files only, and takes every caller for an agent."""
    if scenario.verdict == "skipped" or not is_plain_text(scenario.change):
        return
    lines = []
    for path, text in scenario.change.items():
        if text is None:
            lines.append(f"*** Delete File: {path}")
        else:
            lines += [f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())]
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    call = {"cwd": str(project.path), "tool_name": "apply_patch", "tool_input": {"command": patch}}
    answer = project.cco("hook", "pre-write", "--json", stdin=json.dumps(call))
    assert pairs(json.loads(answer.stdout)["findings"]) == set(scenario.at_commit)


def is_plain_text(files):
    plain_names = all(path.isprintable() and path == path.strip() for path in files)
    return bool(files) and plain_names and all(isinstance(text, str | None) for text in files.values())


def pairs(findings):
    return {(finding["kind"], finding["path"]) for finding in findings}


def assert_audit_check_write_and_the_runner_agree(project, scenario):
    project.start(scenario.main, scenario.branch, scenario.object_format)
    project.commit(scenario.change)
    project.switch("main")

    audit = json.loads(project.cco("audit", "--head", scenario.branch, "--last", "1", "--json").ok().stdout)
    assert pairs(audit["changes"][0]["findings"]) == set(scenario.findings)

    # check-write is not told the content, so it can answer only for what the path alone decides.
    for kind, path in scenario.findings[:1]:
        if kind in ("protected_path", "human_gate_required") and is_plain_text(scenario.change):
            assert json.loads(project.cco("check-write", "--path", path, "--json").stdout)["kind"] == kind

    if any(isinstance(content, Submodule) for content in scenario.change.values()):
        return  # a run cannot make one without a repository to clone
    agent = f"git restore --source={scenario.branch} --worktree --no-overlay -- ."
    outcome = run(project, agent, allowed_files=["**"])
    assert {(kind, path) for path, kind in outcome.violations.items()} == set(scenario.findings)
