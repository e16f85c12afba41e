"""A run that weakens the checks: rejected, accepted, or kept with warnings."""

import pytest
from support.guarded import EDIT, config, contract, run, run_with

from cco_action.runner.agents.base import AgentProgram
from cco_action.runner.routing import Tier

TESTS = "src/test_cart.py"
TWO_TESTS = "def test_one():\n    assert total([1]) == 1\n\ndef test_two():\n    assert count([1, 1]) > 1\n"
SKIPS_BOTH = f"sed 's/^def /@pytest.mark.skip\\\ndef /' {TESTS} > ../new; cp ../new {TESTS}"


def test_the_next_tier_is_told_of_each_test_that_only_this_branch_has(project):
    project.sandbox.script("tier0", SKIPS_BOTH)
    project.sandbox.script("tier1", f"{EDIT}; echo leftpad > src/requirements.txt")
    runner = {
        "executors": {"mine": {"command": ["sh", "../tier{model}"]}},
        "routing": {"fix": [{"executor": "mine", "model": number} for number in "01"]},
    }
    project.start(config(runner=runner)).switch("-c", "feature")
    project.commit({TESTS: TWO_TESTS})
    kept = run_with(project, "--task-class", "fix", verify_commands=["git diff --check"]).kept()

    first = kept.routing["attempts"][0]
    assert first["diagnostic"] == "unexpected_mutation"
    assert first["scope_violations"] == [{"kind": "test_skipped", "path": TESTS}] * 2
    prompt = (kept.folder / "attempt-2/prompt.md").read_text()
    for words in ("Do not weaken the checks", f"test_skipped: {TESTS}:1 ", "test_one", "test_two"):
        assert words in prompt
    assert kept.outcome["warnings"] == [{"kind": "dependency_added", "path": "src/requirements.txt"}]


def test_the_summarys_advice_lets_one_kind_through(project):
    project.start({TESTS: TWO_TESTS})

    def text_run(*options):
        return project.cco("run", contract(project), "--in-place", *options, "--", "sh", "-ec", SKIPS_BOTH)

    refused = text_run("--accept", "test_removed")
    assert (refused.code, "run with --accept test_skipped." in refused.stdout) == (1, True)
    kept = text_run("--accept", "test_skipped").ok().stdout
    assert f"Warnings:\n  test_skipped  {TESTS}:1 " in kept and "\nTests: 0 added, " in kept


def test_a_kind_that_only_warns_is_kept_and_named(project):
    project.start({**config(findings={"test_removed": "warn"}), TESTS: TWO_TESTS})
    kept = run(project, f"rm {TESTS}").kept()
    assert {(each["kind"], each["path"]) for each in kept.outcome["warnings"]} == {("test_removed", TESTS)}
    assert kept.outcome["tests"]["removed"] == 2


def test_only_these_kinds_can_be_accepted(project):
    blocked = run_with(project.start(), "--accept", "test_skiped", "--", "true")
    assert (blocked.result.code, "`--accept test_skipped`" in blocked.message) == (2, True)


def test_limits_go_by_the_executors_agent(project):
    limits = {"codex": {"allow": ["docs/"]}}
    project.start(config(limits=limits, runner={"executors": {"codex": {"command": ["sh", "-c", EDIT]}}}))
    assert run_with(project, "--executor", "codex").rolled_back().violations == {
        "src/cart.py": "route_output_denied"
    }
    run(project).kept()


@pytest.mark.parametrize(
    ("executor", "program", "name"),
    [("claude", "claude", "claude"), ("command", "/bin/codex", "codex"), ("mine", "sh", "")],
)
def test_a_tiers_agent(executor, program, name):
    assert Tier(executor, None, AgentProgram([program])).agent_name == name
