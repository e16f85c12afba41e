"""One engine: every entry gives each scenario the same findings."""

import pytest
from scenarios import SCENARIOS
from support import ROUTED
from support.entries import assert_audit_check_write_and_the_runner_agree, assert_every_entry_agrees


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_every_entry_agrees(project, scenario):
    assert_every_entry_agrees(project, scenario)


def needs_no_task_or_history(scenario):
    has_tasks = ROUTED.keys() & (scenario.main or {})
    return (
        scenario.change and not callable(scenario.change) and not has_tasks and scenario.verdict != "skipped"
    )


ONE_CHANGE = {name: scenario for name, scenario in SCENARIOS.items() if needs_no_task_or_history(scenario)}


@pytest.mark.parametrize("scenario", ONE_CHANGE.values(), ids=ONE_CHANGE)
def test_audit_check_write_and_the_runner_agree_too(project, scenario):
    assert_audit_check_write_and_the_runner_agree(project, scenario)
