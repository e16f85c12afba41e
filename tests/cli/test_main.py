"""Finding the command, and reporting bad usage."""

import json
from importlib import import_module

import pytest

from cco_action.cli.commands import COMMANDS


def test_the_table_and_the_modules_have_the_same_commands():
    found = {}
    for module in {command.module for command in COMMANDS.values()}:
        for name in vars(import_module(f"cco_action.cli.{module}")):
            if name.endswith("_command"):
                found[name.removesuffix("_command").replace("_", "-")] = module
    assert found == {name: command.module for name, command in COMMANDS.items()}


def test_help_fits_on_one_screen_and_leads_to_the_other_commands(sandbox):
    overview = sandbox.cco("--help").ok().stdout
    others = sandbox.cco("tasks").ok().stdout
    assert len(overview.splitlines()) <= 24
    assert max(map(len, (overview + others).splitlines())) <= 80
    assert "cco tasks" in overview
    assert "create-task" in others and "create-task" not in overview
    assert sandbox.cco("tasks", "--help").ok().stdout == others


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "No command was given"),
        (["--project-root"], "No command was given"),
        (["chek"], "Did you mean `cco check`?"),
        (["task"], "Did you mean `cco tasks`?"),
        (["tasks", "eval-task"], "only lists commands"),
        (["zzz"], "See `cco --help`"),
        (["run", "task.yaml", "--"], "no command follows --"),
        (["plan-task", "--task-id", " ", "--run-id", "R"], "the value is empty"),
        (["run", "--", "agent", "--json"], "CONTRACT"),
    ],
)
def test_bad_usage_names_its_cause_on_stderr(sandbox, words, said):
    result = sandbox.cco(*words)
    assert (result.code, result.stdout) == (2, "")
    assert said in result.stderr


@pytest.mark.parametrize(
    ("command", "key", "value"),
    [("check", "verdict", "error"), ("run", "state", "blocked"), ("run-task", "status", "error")],
)
def test_an_error_in_json_has_the_keys_of_the_commands_usual_answer(sandbox, command, key, value):
    result = sandbox.cco("--project-root", sandbox.root, "--json", command, "--no-such-option")
    assert (result.code, json.loads(result.stdout)[key]) == (2, value)
