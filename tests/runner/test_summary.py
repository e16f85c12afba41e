"""What a person or a program sees of a run."""

import contextlib
import json
import os
import pty
import subprocess

from support import CCO
from support.guarded import EDIT, config, contract, launch, run


def text_run(project, script, **fields):
    return project.cco("run", contract(project, **fields), "--in-place", "--", "sh", "-ec", script)


def test_the_outcome_and_the_run_folder(project):
    found = run(project.start(), "echo said; echo warned >&2; echo x > AGENTS.md")
    assert found.outcome == {
        "tests": None,
        "version": 1,
        "state": "rolled_back",
        "diagnostic": "unexpected_mutation",
        "message": found.message,
        "scope_violations": [{"kind": "protected_path", "path": "AGENTS.md"}],
        "warnings": [],
        "findings": [
            {
                "kind": "protected_path",
                "severity": "error",
                "path": "AGENTS.md",
                "line": None,
                "subject": None,
                "message": "This path is protected.",
            }
        ],
        "changed_files": ["AGENTS.md"],
        "run_dir": str(found.folder),
        "next_command": None,
        "branch": None,
        "commit": None,
        "sandbox": False,
    }
    assert json.loads((found.folder / "execution_envelope.json").read_text()).items() >= found.outcome.items()
    logs = [(found.folder / f"attempt-1/{name}.log").read_text() for name in ("stdout", "stderr")]
    assert logs == ["said\n", "warned\n"]
    assert not found.folder.is_relative_to(project.path)


def test_a_kept_run_shows_its_stages_files_cost_and_next_step(project):
    script = f"""{EDIT}; echo '{{"total_cost_usd": 0.42}}'"""
    result = text_run(project.start(), script, verify_commands=["git diff --check"]).ok()
    stages = [
        line.partition("] ")[2].partition(":")[0] for line in result.stderr.splitlines() if line[0] == "["
    ]
    assert stages == ["snapshot", "execute", "scope check", "verify", "scope check", "keep"]
    for words in (
        "cco: kept",
        "  src/cart.py | 2 +-\n",
        "1 insertion(+), 1 deletion(-)",
        "$0.42",
        "Next: review",
    ):
        assert words in result.stdout


def test_a_run_that_changed_nothing_says_so(project):
    assert "changed nothing" in text_run(project.start(), "true").ok().stdout


def test_the_summary_gives_a_command_that_takes_the_rejected_work(project, sandbox):
    sandbox.env["XDG_STATE_HOME"] = str(sandbox.folder("my state"))
    result = text_run(project.start(), "echo x > README.md")
    assert "outside_allowed  README.md" in result.stdout
    program, *arguments = result.stdout.splitlines()[-1].split()
    assert program == "cco"
    project.run(CCO, *arguments, cwd=project.path / "docs").ok()
    assert project.read("README.md") == "x\n"


def test_the_summary_lists_the_attempts_and_why_they_stopped(project):
    runner = {
        "executors": {"no": {"command": ["false"]}},
        "routing": {"fix": [{"executor": "no", "model": m} for m in "abc"]},
    }
    result = project.start(config(runner=runner)).cco(
        "run", contract(project), "--in-place", "--task-class", "fix"
    )
    for words in ("1. no a: executor_failed", "2. no b: executor_failed", "runner.max_escalations", "Next: "):
        assert words in result.stdout


def test_an_agents_text_cannot_drive_the_terminal(project):
    script = (
        r"""printf '\033[31mred\033[0m\n\033]0;title\007\n\377\n'; touch "$(printf 'a\033[2J\nb\377')" """
    )
    result = text_run(project.start(), script)
    assert (result.code, "| red\n" in result.stderr) == (1, True)
    assert result.output.replace("\n", "").isprintable()


def test_a_long_list_is_cut_in_the_summary_only(project):
    script = "for n in $(seq 50); do touch f$n; done"
    assert "and 30 more" in text_run(project.start(), script).stdout
    assert len(run(project, script).violations) == 50


def test_activity_is_shown_while_the_agent_works(project, sandbox):
    process = launch(project.start(), "echo thinking")
    try:
        assert b"  | thinking\n" in iter(process.stderr.readline, b"")
    finally:
        (sandbox.root / "go").touch()
        process.communicate()


def test_a_reader_that_goes_away_does_not_stop_the_rollback(project, sandbox):
    process = launch(project.start(), "echo x > AGENTS.md")
    process.stderr.close()
    (sandbox.root / "go").touch()
    with process:
        assert json.load(process.stdout)["state"] == "rolled_back"
    assert (process.returncode, project.read("AGENTS.md")) == (1, "Run the tests.\n")


def test_a_terminal_gets_a_live_line(project, sandbox):
    ours, theirs = pty.openpty()
    argv = [CCO, "run", contract(project.start()), "--in-place", "--", "sleep", "0.3"]
    shown = b""
    with subprocess.Popen(argv, cwd=project.path, env=sandbox.env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert b"execute: still running\r\x1b[K" in shown


def test_a_blocked_run_and_an_idle_recover_speak_plainly(project):
    blocked = text_run(project.start(), "true", allowed_files=[])
    assert (blocked.code, blocked.stdout, "Fix: " in blocked.stderr) == (2, "", True)
    assert project.cco("recover").ok().stdout == "cco: There is nothing to recover.\n"
