"""A run in one line, and what `cco runs` does with it afterwards."""

import json

import pytest
from support.guarded import EDIT, Run, launch

from cco_action.cli.options import parse, parser_for
from cco_action.cli.run import run_options
from cco_action.cli.run_settings import typed_paths
from cco_action.cli.runs import runs_options
from cco_action.errors import CcoError
from cco_action.runner.contract import typed_contract

CHECK = "sh -c 'echo the cart is empty; grep -q 1 src/cart.py'"
IN_TWO_GOES = f"if [ -e src/half.py ]; then {EDIT}; else echo half > src/half.py; fi"


def one_line(project, script, *options):
    words = ("--goal", "Fill the cart", "--allow", "src/", *options, "--json")
    return Run(project.cco("run", "--in-place", *words, "--", "sh", "-ec", script))


def answer(project, *words):
    return json.loads(project.cco("runs", "--json", *words).stdout)


def parsed(name, add_options, line):
    parser = parser_for(name, "summary")
    add_options(parser)
    return parse(parser, line.split())


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("0.5s", 0.5), ("15m", 900), ("2H", 7200)])
def test_timeouts(text, seconds):
    assert parsed("run", run_options, f"--goal g --timeout {text}").timeout == seconds


@pytest.mark.parametrize(
    "words", ["--timeout 0", "--timeout nan", "--timeout -1", "--isolated --in-place", "contract.yaml", "--"]
)
def test_options_that_make_no_sense(words):
    with pytest.raises(CcoError, match="cco run --help"):
        parsed("run", run_options, f"--goal g {words}")


def test_an_option_may_stand_before_the_id():
    options = parsed("runs", runs_options, "retry --json 123 -- agent --json")
    assert (options.action, options.id, options.executor_command) == ("retry", "123", ["agent", "--json"])


@pytest.mark.parametrize(("allow", "forbid"), [([], []), (["!a"], []), (["../a"], []), (["a"], ["../b"])])
def test_bad_patterns_name_their_option(allow, forbid):
    with pytest.raises(CcoError, match="--forbid" if forbid else "--allow"):
        typed_contract("Goal", allow, forbid, [])


def test_paths_as_a_shell_completes_them(tmp_path, monkeypatch, capsys):
    (tmp_path / "src/inner").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "src")
    typed = ["src", "!src/inner", f"{tmp_path}/src", "new.py", ".", "inner/"]
    options = parsed("run", run_options, "--goal g --allow " + " --allow ".join(typed))
    assert typed_paths(options, tmp_path)[0] == ["src/", "!src/inner/", "/src/", "new.py", "**", "inner/"]
    assert "write src/inner" in capsys.readouterr().err


def test_forbid_and_timeout_hold_and_verify_gets_no_shell(project):
    refused = one_line(project.start(), EDIT, "--forbid", project.path / "src/cart.py").rolled_back()
    assert refused.violations == {"src/cart.py": "forbidden_path"}
    one_line(project, "sleep 60", "--timeout", "0.05").rolled_back("executor_timeout")
    one_line(project, EDIT, "--verify", "true && true").blocked("verify_command_rejected")
    one_line(project, EDIT, "--verify", "no-such-checker").blocked("verify_command_rejected")


def test_a_rejected_run_is_shown_retried_and_applied(project):
    first = one_line(project.start(), IN_TWO_GOES, "--verify", CHECK).rolled_back("verify_failed")
    shown = project.cco("runs", "show").ok().stdout
    for words in (first.folder.name, "verify_failed", "src/half.py | 1 +", "\n  the cart is empty\n"):
        assert words in shown

    second = Run(project.cco("runs", "retry", "--json")).kept()
    assert second.changed == ["src/cart.py", "src/half.py"]
    assert "\nthe cart is empty" in (second.folder / "attempt-1/prompt.md").read_text()
    assert [run["state"] for run in answer(project)["runs"]] == ["ready", "rolled_back"]
    assert answer(project, "retry")["diagnostic"] == "run_not_retryable"

    project.write({"src/half.py": "mine\n"})
    assert answer(project, "apply", first.folder.name[-6:])["error"]["kind"] == "apply_refused"
    project.commit()
    assert answer(project, "retry", first.folder.name)["diagnostic"] == "retry_conflict"
    assert second.folder.name in answer(project, "apply")["error"]["message"]  # not the blocked run
    project.write({"src/half.py": None})
    assert answer(project, "apply", str(first.folder))["changed_files"] == ["src/half.py"]
    for unknown in ("run-1", "..", "0"):
        assert answer(project, "show", unknown)["error"]["kind"] == "unknown_run"


def test_a_live_run_then_a_killed_one(project, sandbox):
    process = launch(project.start(), EDIT)
    try:
        assert answer(project)["runs"][0]["state"] == "running"
        assert answer(project, "apply")["error"]["kind"] == "run_in_progress"
    finally:
        process.kill()
        (sandbox.root / "go").touch()
        process.communicate()
    shown = answer(project, "show")
    assert (shown["state"], shown["goal"], shown["next_command"]) == (
        "killed",
        "Fill the cart.",
        "cco recover",
    )
    assert answer(project, "apply")["error"]["kind"] == "recovery_needed"


def test_a_folder_of_the_first_release_and_a_damaged_one(project):
    folder = one_line(project.start(), "echo x > README.md").rolled_back().folder
    envelope = json.loads((folder / "execution_envelope.json").read_text())
    for key in ("findings", "warnings", "branch", "commit", "sandbox"):
        del envelope[key]
    (folder / "execution_envelope.json").write_text(json.dumps(envelope))
    (folder / "run.json").unlink()
    (folder.parent / "run-0").mkdir()
    (folder.parent / "run-0/run.json").write_text('{"version": 2}')

    assert [run["state"] for run in answer(project)["runs"]] == ["rolled_back", "unreadable"]
    assert "outside_allowed  README.md" in project.cco("runs", "show").ok().stdout
    assert "--allow" in answer(project, "retry", "--", "true")["message"]
    project.cco("runs", "apply", folder.name).ok()
    assert project.read("README.md") == "x\n"
