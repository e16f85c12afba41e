"""Verify commands: the allowlist, no shell, and the second scope check."""

import contextlib
import json

import pytest
from support import Repo
from support.guarded import EDIT, config, files, run

from cco_action.errors import CcoError
from cco_action.execution import commands
from cco_action.policy.model import Policy
from cco_action.runner import verify

SH = {"command_allowlist": ["sh -c", "printf"]}


@pytest.mark.parametrize(
    ("command", "fix"),
    [
        ("make test && make lint", "one entry for each command"),
        ("make test > log", "one entry for each command"),
        ("pytest $ARGS", "one entry for each command"),
        ("pytest *.py", "one entry for each command"),
        ("pytest\nmypy", "one entry for each command"),
        ("CI=1 make test", "env"),
        ("pytest -k 'a", "Close"),
    ],
)
def test_a_command_that_needs_a_shell_is_rejected(command, fix):
    with pytest.raises(CcoError) as caught:
        commands.split(command)
    assert caught.value.kind == "verify_command_rejected"
    assert fix in caught.value.fix


@pytest.mark.parametrize("command", ["python3 -c pass", "make tests", "./pytest", "make test > log"])
def test_rejected_before_the_agent_starts(sandbox, command):
    repo = Repo.create(sandbox, "repo")
    blocked = run(repo, "touch ../ran", verify_commands=["make test", command])
    assert "command_allowlist" in blocked.blocked("verify_command_rejected").message.partition("Fix:")[2]
    assert not (sandbox.root / "ran").exists()


def test_quoted_syntax_is_passed_as_text(project):
    project.start(config(command_allowlist=["printf", "env CI=1 printenv"]))
    commands = ["""printf %s/ 'a && b' "$HOME" \\; t.py::x[1] a#b k=v\n""", "env CI=1 printenv CI"]
    kept = run(project, verify_commands=commands).kept()
    assert (kept.folder / "attempt-1/verify-1.log").read_text() == "a && b/$HOME/;/t.py::x[1]/a#b/k=v/"
    assert (kept.folder / "attempt-1/verify-2.log").read_text() == "1\n"


def test_real_pytest_decides_and_its_caches_do_not_count(project):
    project.start(
        {"test_cart.py": "from src.cart import ITEMS\n\ndef test_full():\n    assert ITEMS == [1]\n"}
    )
    project.sandbox.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = (
        "1"  # the plugins of our own venv are slow to load
    )
    before, commands = files(project), ["python3 -m pytest -q"]
    failed = run(project, "echo 'ITEMS = [2]' > src/cart.py", verify_commands=commands)
    assert "assert [2] == [1]" in failed.rolled_back("verify_failed").result.stderr
    assert files(project) == before
    assert run(project, verify_commands=commands).kept().changed == ["src/cart.py"]


def test_the_first_failure_ends_it(project):
    failed = run(project.start(config(**SH)), verify_commands=["printf a", "sh -c 'exit 3'", "printf c"])
    assert "status 3" in failed.rolled_back("verify_failed").message
    assert [each["status"] for each in failed.routing["attempts"][0]["verify"]] == [0, 3]


def test_a_timeout_and_a_missing_program_fail(project):
    project.start(
        config(command_allowlist=["sleep", "./no-such-tool"], runner={"verify_timeout_seconds": 0.3})
    )
    assert (
        "verify_timeout_seconds"
        in run(project, verify_commands=["sleep 100"]).rolled_back("verify_failed").message
    )
    assert (
        "could not be started"
        in run(project, verify_commands=["./no-such-tool"]).rolled_back("verify_failed").result.stderr
    )


def test_what_verify_writes_is_checked_too(project):
    project.start(config(**SH))
    found = run(project, verify_commands=["sh -c 'echo x > README.md'"]).rolled_back()
    assert found.violations == {"README.md": "outside_allowed"}
    assert run(project, verify_commands=["sh -c 'touch src/made'"]).kept().changed == [
        "src/cart.py",
        "src/made",
    ]


def test_verify_does_not_run_on_work_that_is_out_of_scope(project, sandbox):
    commands = [f"sh -c {json.dumps(f'touch {sandbox.root}/ran')}"]
    run(project.start(config(**SH)), f"{EDIT}; touch Makefile", verify_commands=commands).rolled_back()
    assert not (sandbox.root / "ran").exists()


def test_a_run_that_changed_nothing_is_still_verified(project):
    run(project.start(config(**SH)), "true", verify_commands=["sh -c false"]).rolled_back("verify_failed")


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("uv run python -m pytest -q", True),
        (".venv/bin/pytest", True),
        ("npx vitest run", True),
        ("npx tsc --noEmit", True),
        ("bun test", True),
        ("go test ./...", True),
        ("cargo nextest run", True),
        ("mvn -q test", True),
        ("./gradlew test", True),
        ("npx anything", False),
        ("npm run deploy", False),
        ("mvn -q deploy", False),
        ("go run .", False),
    ],
)
def test_the_default_allowlist_and_a_typed_command(command, is_allowed):
    verify.check_allowed([command], Policy({}), typed=[command])
    with contextlib.nullcontext() if is_allowed else pytest.raises(CcoError, match="no allowlist entry"):
        verify.check_allowed([command], Policy({}))


def test_only_a_bare_name_must_be_on_path(sandbox):
    sandbox.script(sandbox.folder("tools") / "mine", "true")
    commands.require_programs(["mine -q", "./not-written-yet.sh"], str(sandbox.root), "tools")
    with pytest.raises(CcoError, match="'other', which is not on PATH"):
        commands.require_programs(["mine", "other"], str(sandbox.root), "tools")
