"""A pasted space or quote gives the clean file's result, or an error with its cause and line."""

import random
import re

import pytest

from cco_action.errors import InvalidFile
from cco_action.policy.names import CONFIG, ROUTER, TASKS
from cco_action.policy.reader import read_document

CLEAN = {
    CONFIG: 'mode: warn # now\n\n# Ours\nprotected:\n  - "*.pem"\n  - src/\nroutes: {"bot/": "code"}\n',
    TASKS: 'tasks:\n  - id: "T1"\n    type: code\n\n    verify_commands: ["make test"]\n',
    ROUTER: 'workflows:\n  "code":\n    human_gate: "none"\n    allowed_outputs: [src/, "tests/"]\n',
}


def pasted(text):
    """Each variant, the line that differs, and the words that name the cause."""
    for found in re.finditer(r'[ \n]|"[^"]*"', text):
        before, after = text[: found.start()], text[found.end() :]
        line = before.count("\n") + 1
        if found[0].startswith('"'):
            yield f"{before}\u201c{found[0][1:-1]}\u201d{after}", line, "straight quotes"
            continue
        for mark in "\u200b\u200e\u2060":
            yield before + mark + found[0] + after, line, f"U+{ord(mark):04X}"
        for space in "\xa0\u2009\u3000":
            yield before + space + found[0].strip(" ") + after, line, f"U+{ord(space):04X}"
        if before.endswith("\n"):
            yield before + "\t" + found[0].strip(" ") + after, line, "tab"


@pytest.mark.parametrize("file", CLEAN)
def test_a_pasted_character_is_harmless_or_named(file):
    clean = read_document(file, CLEAN[file].encode()).data
    for text, line, cause in random.Random(1).sample(list(pasted(CLEAN[file])), 60):
        try:
            assert read_document(file, text.encode()).data == clean, ascii(text)
        except InvalidFile as error:
            assert error.line == line and cause in f"{error} {error.fix}", ascii(text)


def test_such_characters_stay_where_they_belong():
    title, name = "\u201cA\xa0title\u201d", "\u8cc7\u6599\u3000\u4e00.txt"
    text = f"- id: T1\n  title: {title}\n  allowed_files: [{name}]\n"
    (task,) = read_document(TASKS, text.encode()).data["tasks"]
    assert (task["title"], task["allowed_files"]) == (title, [name])


def test_a_harmless_one_is_not_blamed_for_another_mistake():
    with pytest.raises(InvalidFile, match=r":2: Unknown key"):
        read_document(CONFIG, "# a\xa0b\nprotectd: [a]\n".encode())


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("protected: [\u200esecrets/\u200e]", "protected: [secrets/]"),
        ('protected: ["a\u200d b/\ufe0f"]', 'protected: ["a b/"]'),
        ("\u201cprotected\u201d: [a]", "protected: [a]"),
        ("agents:\n\u200e  actors: [a]", "agents: {actors: [a]}"),
        ("protected: [a\u3000b]", 'protected: ["a\\u3000b"]'),
        ("agents:\n  branches: [a]\n  \u3000actors: [a]", "agents: {branches: [a], actors: [a]}"),
        ('protected:\n  - \xa0"a b/"', 'protected: ["a b/"]'),
        ("agents:\n  actors: \u3000[ro\u202cbot]", "agents: {actors: [robot]}"),
    ],
)
def test_a_stray_character_is_read_as_it_was_meant(line, meant):
    assert read_document(CONFIG, line.encode()).data == read_document(CONFIG, meant.encode()).data


def test_a_pasted_command_is_read_as_it_looks():
    text = "- id: T1\n  verify_commands:\n    - \u201cmake\xa0test\u201d\n    - grep\xa0'a\xa0b' x\n"
    (task,) = read_document(TASKS, text.encode()).data["tasks"]
    assert task["verify_commands"] == ["make test", "grep 'a\xa0b' x"]
