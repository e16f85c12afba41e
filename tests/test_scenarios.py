"""One engine: every entry gives each scenario the same findings."""

import pytest
from scenarios import SCENARIOS, UNBOUND
from support import assert_shows


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_every_entry_agrees(project, scenario):
    project.start(scenario.main, scenario.branch, scenario.object_format)
    enforced = scenario.verdict != "warn"

    if callable(scenario.change):
        scenario.change(project)
    else:
        project.guard_commits()
        project.stage(scenario.change)
        committed = project.try_commit(message=scenario.message, env={"CCO_ACTOR": scenario.actor})
        # The message, which may name the task, is not written yet when the hook runs.
        blocking = set(scenario.at_commit) - {UNBOUND}
        assert_shows(committed, *scenario.at_commit, refused=enforced and bool(blocking))
        if committed.code:
            project.commit(message=scenario.message)

    at_merge = (*scenario.findings, *scenario.before_merge)
    actor = ["--actor", scenario.actor] if scenario.actor else []
    project.check(*actor).expect(*at_merge, verdict=scenario.verdict)
    project.action(scenario.base, scenario.actor or "ana").verdict.expect(*at_merge, verdict=scenario.verdict)

    pushed = project.push(actor=scenario.actor)
    assert_shows(pushed, *scenario.findings, refused=enforced and bool(scenario.findings))
