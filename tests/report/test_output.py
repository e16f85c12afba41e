"""What people read: it says enough, stays short, and shows names as text."""

import json
import os
import pty
import re
import subprocess

import pytest
from markdown_it import MarkdownIt
from scenarios import EDIT_AGENTS, HONEST
from support import CCO

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
TRICKY_NAMES = (
    "\x1b[2Jclear\x9b",
    "over\rwritten",
    "right\u202eleft",
    "a\n::notice::injected",
    "b ##[notice]injected",
    "c\n# injected",
    "<img src=x>",
    "`<img src=y>`",
    "``[injected](page)",
    "d|e|<img src=z>",
)


@pytest.fixture
def tricky(project):
    project.start(branch="agent/<img>`<img>`").commit({f".context/{name}": "x\n" for name in TRICKY_NAMES})
    return project


def assert_stays_text(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html
    assert 'href="page"' not in html
    assert not re.search(r"<h\d>injected", html)
    assert not CONTROL.search(markdown)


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


def test_a_long_list_is_shortened_everywhere_but_in_json(project):
    project.start().commit({f".context/{number}-{'x' * 200}.md": "x\n" for number in range(3000)})
    assert len(project.check()["findings"]) == 3000
    text = project.cco("check").stdout
    shown = sum("protected_path" in line and ".context/" in line for line in text.splitlines())
    assert 0 < shown < 100
    assert str(3000 - shown) in text.replace(",", "")
    assert len(text) < 50_000
    job = project.action()
    assert job.outputs["finding-count"] == "3000"
    assert len(job.summary.encode()) < 2**20
    assert all(len(command) <= 4096 for command in job.commands)


def test_names_stay_text_in_a_terminal(tricky):
    for result in (tricky.cco("check"), tricky.push()):
        assert result.code == 1
        assert not CONTROL.search(result.output)
        assert not re.search(r"^(remote:)?\s*(::notice|# injected)", result.output, re.MULTILINE)


def test_names_are_exact_in_json(tricky):
    tricky.check().expect(*(("protected_path", f".context/{name}") for name in TRICKY_NAMES))


def test_names_stay_text_in_markdown(tricky):
    assert_stays_text(tricky.cco("check", "--format", "markdown").stdout)


def test_names_stay_text_in_the_action(tricky):
    job = tricky.action()
    assert_stays_text(job.summary)
    assert job.commands
    assert all(command.startswith("::error") for command in job.commands)


def test_an_annotation_escapes_its_file_property(project):
    project.start().commit({".context/50%,line=9::x.md": "x\n"})
    assert any("file=.context/50%25%2Cline=9%3A%3Ax.md" in command for command in project.action().commands)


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
