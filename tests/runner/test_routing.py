"""Task classes: when a run moves up a tier, and why it stops."""

import pytest
from support.guarded import EDIT, config, run_with

STRAYS, FAILS, WRONG = "touch stray", "touch src/half; false", "touch src/wrong"
VERIFY = ["test ! -e src/wrong"]


def routed(project, scripts, costs=(), **settings):
    """Tier N runs scripts[N], and reports costs[N] if there is one."""
    for number, script in enumerate(scripts):
        cost = f"""echo '{{"total_cost_usd": {costs[number]}}}'""" if number < len(costs) else ""
        project.sandbox.script(f"tier{number}", f"{cost}\n{script}")
    runner = {
        "executors": {"mine": {"command": ["sh", "../tier{model}"]}},
        "routing": {"fix": [{"executor": "mine", "model": str(n)} for n in range(len(scripts))]},
    }
    project.start(config(command_allowlist=["test"], runner=runner | settings))
    return run_with(project, "--task-class", "fix", verify_commands=VERIFY)


def test_each_retry_starts_afresh_and_is_told_why(project):
    kept = routed(project, [STRAYS, FAILS, WRONG, EDIT], [0.1, 0.2, 0, 0.4], max_escalations=3).kept()
    routing = kept.routing
    assert (routing["task_class"], routing["stop_reason"], routing["total_cost_usd"]) == (
        "fix",
        "succeeded",
        0.7,
    )
    assert [(each["model"], each["diagnostic"], each["cost_usd"]) for each in routing["attempts"]] == [
        ("0", "unexpected_mutation", 0.1),
        ("1", "executor_failed", 0.2),
        ("2", "verify_failed", 0),
        ("3", None, 0.4),
    ]
    assert routing["attempts"][0]["scope_violations"] == [{"kind": "outside_allowed", "path": "stray"}]
    assert (project.git("status", "--porcelain"), kept.violations) == (" M src/cart.py", {})
    for number, why in [(2, "outside_allowed: stray"), (3, "executor_failed"), (4, "verify_failed")]:
        assert why in (kept.folder / f"attempt-{number}/prompt.md").read_text()
    assert "stray" in (kept.folder / "attempt-1/rejected.patch").read_text()
    assert not (kept.folder / "rejected.patch").exists()


@pytest.mark.parametrize(
    ("scripts", "costs", "settings", "expected"),
    [
        ([WRONG, WRONG], [9, 9], {"max_budget_usd_per_task": 10}, ("no_stronger_tier", 2, 18)),
        ([WRONG, WRONG, EDIT], [9, 9], {"max_budget_usd_per_task": 10}, ("max_escalations", 2, 18)),
        ([WRONG, EDIT], [], {"max_escalations": 0}, ("max_escalations", 1, None)),
        (
            [WRONG, WRONG, EDIT],
            [0.1, 0.7],
            {"max_budget_usd_per_task": 0.8, "max_escalations": 2},
            ("budget_exhausted", 2, 0.8),
        ),
        ([WRONG, EDIT], [], {"max_budget_usd_per_task": 10}, ("budget_exhausted", 1, None)),
        ([WRONG, EDIT], [-1], {"max_budget_usd_per_task": 10}, ("budget_exhausted", 1, None)),
        ([WRONG, EDIT], [1], {}, ("succeeded", 2, None)),
        ([EDIT, WRONG], [20], {"max_budget_usd_per_task": 10}, ("succeeded", 1, 20)),
        (["sleep 100", EDIT], [], {"timeout_seconds": 0.2}, ("not_retryable", 1, None)),
        (["kill $PPID; sleep 100", EDIT], [], {}, ("not_retryable", 1, None)),
    ],
)
def test_stop_reasons(project, scripts, costs, settings, expected):
    routing = routed(project, scripts, costs, **settings).routing
    assert (routing["stop_reason"], len(routing["attempts"]), routing["total_cost_usd"]) == expected


def test_the_run_folder_has_the_last_patch(project):
    failed = routed(project, [STRAYS, WRONG]).rolled_back("verify_failed")
    project.git("apply", failed.folder / "rejected.patch")
    assert project.git("status", "--porcelain") == "?? src/wrong"


def test_claude_gets_what_is_left_of_the_budget(project, sandbox):
    body = """echo "$*" >> ../argv; echo '{"type": "result", "total_cost_usd": 1.25}'; exit 1"""
    path = f"{sandbox.script('bin/claude', body).parent}:{sandbox.env['PATH']}"
    tiers = [{"executor": "claude", "model": model} for model in ("haiku", "opus")]
    project.start(config(runner={"routing": {"fix": tiers}, "max_budget_usd_per_task": 5}))
    run_with(project, "--task-class", "fix", env={"PATH": path}).rolled_back("executor_failed")
    calls = [line.split() for line in (sandbox.root / "argv").read_text().splitlines()]
    assert [float(argv[argv.index("--max-budget-usd") + 1]) for argv in calls] == [5, 3.75]


def test_a_bad_route_blocks_before_the_first_tier(project):
    executors = {"here": {"command": ["true"]}, "gone": {"command": ["no-such-agent"]}}
    routing = {"fix": [{"executor": "here"}, {"executor": "gone"}]}
    project.start(config(runner={"executors": executors, "routing": routing}))
    run_with(project, "--task-class", "fix").blocked("executor_missing")
    assert (
        "fix"
        in run_with(project, "--task-class", "fox", verify_commands=["rm x"]).blocked("unknown_route").message
    )
    run_with(project, "--task-class", "fix", "--executor", "here").blocked("usage")
