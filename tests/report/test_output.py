"""What people read from the real commands."""

import json
import os
import pty
import re
import subprocess

import pytest
from scenarios import EDIT_AGENTS, HONEST
from support import CCO
from support.samples import CONTROL, TRICKY_NAMES


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_a_refusal_names_the_path_the_commit_the_rule_and_the_fix(project, output_format):
    project.start({".cco.yaml": "version: 1\nprotected: [deploy/]\n"})
    commit = project.commit({"deploy/run.sh": "x\n"})
    project.commit(HONEST)
    command = project.check().finding["fix"].split("`")[1]
    result = project.cco("check", "--format", output_format)
    assert result.code == 1
    for part in ("protected_path", "deploy/run.sh", commit[:7], ".cco.yaml:2", command):
        assert part in result.stdout


def test_a_pass_is_short(project):
    project.start().commit(HONEST)
    text = project.cco("check").ok().output
    assert "pass" in text.lower() and len(text.splitlines()) <= 3


def test_format_json_is_the_same_as_json(project):
    project.start().commit(EDIT_AGENTS)
    assert json.loads(project.cco("check", "--format", "json").stdout) == project.check()


def test_names_stay_text_in_every_entry_and_are_exact_in_json(project):
    paths = [f".context/{name}" for name in TRICKY_NAMES]
    project.start(branch="agent/<img>`<img>`").commit(dict.fromkeys(paths, "x\n"))
    project.check().expect(*(("protected_path", path) for path in paths))
    for result in (project.cco("check"), project.cco("check", "--format", "markdown"), project.push()):
        assert result.code == 1
        assert not CONTROL.search(result.output)
        assert not re.search(r"^(remote:)?\s*(::notice|# injected)", result.output, re.MULTILINE)
    job = project.action()
    assert {command.split()[0] for command in job.commands} == {"::error"}
    assert "`.context/<img src=x>`" in job.summary and not CONTROL.search(job.summary)


def test_an_error_message_stays_text(project):
    project.start({".cco.yaml": '"\\e[2J\\n::notice::injected": 1\n'}).commit(HONEST)
    result = project.cco("check")
    assert result.code == 2 and not CONTROL.search(result.output)
    assert all(command.startswith("::error") for command in project.action().commands)


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(project, sandbox, env, coloured):
    project.start().commit(EDIT_AGENTS)
    screen, terminal = pty.openpty()
    try:
        env = {**sandbox.env, "TERM": "xterm", **env}
        subprocess.run([CCO, "check"], cwd=project.path, env=env, stdout=terminal, timeout=60)
        os.set_blocking(screen, False)
        shown = os.read(screen, 65536)
    finally:
        os.close(screen)
        os.close(terminal)
    assert b"protected_path" in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_terminal_that_knows_only_ascii(project):
    project.start().commit({".context/café.md": "x\n"})
    result = project.cco("check", env={"LANG": "C", "PYTHONIOENCODING": "ascii"})
    assert result.code == 1 and ".context/caf" in result.stdout
