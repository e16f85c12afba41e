"""Which executor runs, when a run moves up a tier, and why it stops."""

from types import SimpleNamespace

import pytest
from support.guarded import EDIT, Run, config, contract, run_with

from cco_action.runner.outcome import Attempt, total_cost
from cco_action.runner.routing import stop_reason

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


def test_configured_executors(project, sandbox):
    spaced = sandbox.script("my tools/agent", "true")
    executors = {
        "list": {"command": ["sh", "-c", 'echo "$0" > src/model', "<{model}>"]},
        "text": {"command": "sh -c 'exit 0'"},
        "spaced": {"command": [str(spaced)]},
        "broken": {"command": "sh -c 'exit"},
    }
    project.start(config(runner={"executors": executors}))
    assert "spaced" in run_with(project, "--executor", "other").blocked("executor_missing").message
    assert "quote" in run_with(project, "--executor", "broken").blocked("executor_missing").message
    run_with(project, "--executor", "text").kept()
    run_with(project, "--executor", "spaced").kept()
    run_with(project, "--executor", "list", "--model", "a b;$c").kept()
    assert project.read("src/model") == "<a b;$c>\n"


def test_a_command_runs_as_typed_at_the_top_with_the_prompt_on_stdin(project, sandbox):
    sandbox.script("agent", 'cat > ../prompt; echo "$*" > src/argv')
    path = contract(project.start(), forbidden_files=["src/keys.py"])
    argv = ("run", path, "--in-place", "--json", "--", "../../agent", "{model}", "--json", "--")
    Run(project.cco(*argv, cwd=project.path / "docs")).kept()
    assert project.read("src/argv") == "{model} --json --\n"
    prompt = (sandbox.root / "prompt").read_text()
    for words in (
        "Fill the cart.",
        "- src/\n",
        "src/keys.py",
        "not commit",
        "switch branches",
        "config or hooks",
    ):
        assert words in prompt


def failed(*costs, diagnostic="verify_failed"):
    return [Attempt(diagnostic=diagnostic, cost_usd=cost) for cost in costs]


@pytest.mark.parametrize(
    ("attempts", "tiers", "escalations", "budget", "reason", "cost"),
    [
        (failed(9), 2, 1, 10, None, 9),
        (failed(None), 2, 1, None, None, None),
        (failed(9, 9), 2, 1, 10, "no_stronger_tier", 18),
        (failed(9, 9), 3, 1, 10, "max_escalations", 18),
        (failed(None), 2, 0, None, "max_escalations", None),
        (failed(0.1, 0.7), 3, 2, 0.8, "budget_exhausted", 0.8),
        (failed(None), 2, 1, 10, "budget_exhausted", None),
        ([*failed(1), Attempt()], 2, 1, None, "succeeded", None),
        ([Attempt(cost_usd=20)], 2, 1, 10, "succeeded", 20),
        (failed(1, diagnostic="executor_timeout"), 2, 1, None, "not_retryable", 1),
        (failed(1, diagnostic="interrupted"), 2, 1, None, "not_retryable", 1),
        (failed(1, diagnostic="rollback_failed"), 2, 1, None, "not_retryable", 1),
    ],
)
def test_stop_reasons(attempts, tiers, escalations, budget, reason, cost):
    settings = SimpleNamespace(max_escalations=escalations, max_budget_usd_per_task=budget)
    assert (stop_reason(attempts, tiers, settings), total_cost(attempts)) == (reason, cost)


@pytest.mark.parametrize(
    ("first", "settings", "reason"),
    [
        (WRONG, {"max_budget_usd_per_task": 10}, "budget_exhausted"),
        ("sleep 100", {"timeout_seconds": 0.2}, "not_retryable"),
        ("kill $PPID; sleep 100", {}, "not_retryable"),
    ],
)
def test_a_run_stops_for_the_reason(project, first, settings, reason):
    routing = routed(project, [first, EDIT], **settings).routing
    assert (routing["stop_reason"], len(routing["attempts"]), routing["total_cost_usd"]) == (reason, 1, None)
