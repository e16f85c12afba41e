"""Which commits and shells are an agent's, each beside a person's look-alike."""

import random

import pytest
from support.memory import change_of, policy_of

from cco_action.errors import InvalidFile
from cco_action.model.commit import Commit
from cco_action.policy.agents import AGENTS, UNNAMED
from cco_action.policy.marks import mark_of_shell, marks_on
from cco_action.policy.reader import read_document


def version_2(settings=""):
    return policy_of(change_of(main={".cco.yaml": f"version: 2\n{settings}"}).base)


def agents_of(message="Fix it", email="ana@example.org", name="Ana", settings=""):
    return [mark.agent for mark in marks_on(Commit("1", (), email, message, name), version_2(settings))]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Co-Authored-By: Claude Opus 5 <noreply@anthropic.com>", ["claude"]),
        ("    co-authored-by: Claude <NoReply@Anthropic.com>\r", ["claude"]),
        ("Co-authored-by: Claude Petit <claude@example.org>", []),
        ("Co-authored-by: Claude <claude@anthropic.com>", []),
        ("Co-authored-by: Eve <noreply@anthropic.com.example.org>", []),
        ("Co-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>", ["copilot"]),
        ("Co-authored-by: dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>", []),
        ("Co-authored-by: aider (gpt-6) <aider@aider.chat>", ["aider"]),
        ("Co-authored-by: aider (gpt-6) <noreply@aider.dev>", ["aider"]),
        ("Claude-Generated-By: Claude Code (cli/claude=100%)", ["claude"]),
        ("Co-authored-by: Codex", ["codex"]),
        ("Assisted-by: Codex:gpt-6", ["codex"]),
        ("Assisted-by: Claude Code", ["claude"]),
        ("Assisted-by: Claude Petit", []),
        ("Assisted-by: Devin Jones <devin@example.org>", []),
        ("Assisted-by: newtool:model-1", [UNNAMED]),
        ("Made-with: Cursor", ["cursor"]),
        ("Made-with: love", []),
        ("\N{ROBOT FACE} Generated with [Claude Code](https://example.org)", ["claude"]),
        ("Generated with protoc", []),
        ("Generated with ampersands escaped", []),
        ("Claude-Session: https://example.org/1", ["claude"]),
        ("https://claude.ai/code/session_01a", ["claude"]),
        ("https://claude.ai/code?q=1", []),
        ("Amp-Thread-ID: https://example.org/1", ["amp"]),
        ("Co-authored-by: G <1+gemini-code-assist[bot]@users.noreply.github.com>", ["gemini"]),
        ("Co-authored-by: G <1+gemini-cli-robot@users.noreply.github.com>", []),
        ("Agent-Logs-Url: https://example.org/1", ["copilot"]),
        ("Stop adding Co-authored-by: Claude <noreply@anthropic.com>", []),
        ("> Co-authored-by: Claude <noreply@anthropic.com>", []),
    ],
)
def test_a_line_of_the_message(line, expected):
    assert agents_of(f"Fix it\n\n{line}\n\n* Another commit of the squash\n") == expected


@pytest.mark.parametrize(
    ("name", "email", "expected"),
    [
        ("Cursor Agent", "cursoragent@cursor.com", ["cursor"]),
        ("Cursor Staff", "staff@cursor.com", []),
        ("Ana (aider)", "ana@example.org", ["aider"]),
        ("Ana Raider", "ana@example.org", []),
        ("Jules", "1+google-labs-jules[bot]@users.noreply.github.com", ["jules"]),
        ("Jules", "1+jules@users.noreply.github.com", []),
    ],
)
def test_the_author(name, email, expected):
    assert agents_of(name=name, email=email) == expected


def test_the_policy_adds_and_removes_addresses():
    settings = 'agents: {emails: [Robot@example.org, "!noreply@openai.com"], actors: ["!Copilot"]}'
    assert agents_of(email="robot@example.org", settings=settings) == [UNNAMED]
    assert agents_of("x\n\nCo-authored-by: Codex <noreply@openai.com>", settings=settings) == []
    assert agents_of(email="Copilot@users.noreply.github.com", settings=settings) == []


@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.name)
def test_every_address_and_variable_of_the_table_gives_its_agent(agent):
    for address in [*agent.addresses, *(f"{login}@users.noreply.github.com" for login in agent.logins)]:
        assert agents_of(email=address) == [agent.name]
    for variable in agent.variables:
        assert mark_of_shell({variable: "1"}).agent == agent.name


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"AI_AGENT": "claude-code_2.1.0_cli"}, "claude"),
        ({"AI_AGENT": "newtool"}, UNNAMED),
        ({"AI_AGENT": ""}, None),
        ({"CLAUDECODE": "1", "CURSOR_TRACE_ID": "1", "OPENCODE_CONFIG": "x"}, None),
    ],
)
def test_the_shell(environment, expected):
    mark = mark_of_shell(environment)
    assert (mark and mark.agent) == expected


@pytest.mark.parametrize("seed", range(5))
def test_noise_around_a_mark_hides_nothing_and_little_is_quoted(seed):
    choose = random.Random(seed)
    pieces = ["Co-authored-by:", " " * 5000, "@", "<", "\udcff", "\x1b[2J", "\n", "a" * 5000, ":"]
    noise = "".join(choose.choices(pieces, k=300))
    message = f"{noise}\nMade-with: Cursor, {noise}"
    found = marks_on(Commit("1", (), "ana@example.org", message.replace("@", "") + "\n" + noise), version_2())
    assert [(mark.agent, len(mark.seen) < 200) for mark in found] == [("cursor", True)]


def test_a_model_after_the_authors_name():
    assert agents_of(name="Ana (claude-sonnet-4-20250514)") == ["claude"]
    assert agents_of(name="Ana (claude-team)") == agents_of(name="Ana (laptop-2)") == []


@pytest.mark.parametrize(("message", "expected"), [
    ("Fix it\n\n_generated with `Quill`_", [UNNAMED]),
    ("Fix it\n\nThis was GENERATED WITH\r\n`quill` (v2)", [UNNAMED]),
    ("Fix it\n\nGenerated with `quill`\nCo-authored-by: Codex", ["codex", UNNAMED]),
    ("Fix it\n\nGenerated with `quilt`", []),
    ("Use a.*b", [UNNAMED]),
    ("Use a and b", []),  # a mark is no pattern
])  # fmt: skip
def test_a_projects_own_marks(message, expected):
    assert agents_of(message, settings='agents: {marks: ["Generated with `quill`", a.*b]}') == expected


@pytest.mark.parametrize("marks", ['[""]', '[" "]', "\u201cMade by quill\u201d", "[Made-by: quill]"])
def test_a_mark_that_would_match_everything_or_nothing_is_invalid(marks):
    with pytest.raises(InvalidFile) as raised:
        read_document(".cco.yaml", f"mode: warn\nagents:\n  marks: {marks}\n".encode())
    assert raised.value.line == 3
