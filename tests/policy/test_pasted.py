"""A pasted space or quote gives the clean file's result, or an error with its cause and line."""

import random
import re

import pytest

from cco_action.errors import InvalidFile
from cco_action.policy.editing import with_status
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


@pytest.mark.parametrize(
    ("written", "key", "value"),
    [
        ("title: \u201cA\xa0title\u201d", "title", "\u201cA\xa0title\u201d"),
        ("title: \u3000[WIP] Fix \xa0#12", "title", "[WIP] Fix \xa0#12"),
        ("title: \"a \xa0'b'\n    \xa0- c\"", "title", "a \xa0'b' \xa0- c"),
        ("title: a\n    note:\xa0b", "title", "a note:\xa0b"),
        ("title: |\n    a\n    \u3000- b:\xa0c", "title", "a\n\u3000- b:\xa0c"),
        ("title: |\n\xa0\xa0\xa0\xa0a\n\xa0\xa0\xa0\xa0b\xa0c", "title", "a\nb\xa0c"),
        ("acceptance:\n  - Note:\xa0keep it", "acceptance", ["Note:\xa0keep it"]),
        ("allowed_files: [\u8cc7\u6599\u3000\u4e00.txt]", "allowed_files", ["\u8cc7\u6599\u3000\u4e00.txt"]),
    ],
)
def test_such_characters_stay_inside_a_value(written, key, value):
    (task,) = read_document(TASKS, f"- id: T1\n  {written}\n".encode()).data["tasks"]
    assert task[key] == value


@pytest.mark.parametrize("space", "\xa0\u3000")
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_file_with_no_plain_space_is_read_and_edited(space, encoding, line_end):
    clean = "tasks:\n  - id: T1\n    status: ready\n    forbidden_files:\n      - keys/\n"
    data = clean.replace(" ", space).replace("\n", line_end).encode(encoding)
    (task,) = read_document(TASKS, with_status(data, "T1", "completed")).data["tasks"]
    assert task == {"id": "T1", "status": "completed", "forbidden_files": ["keys/"]}


def test_a_hidden_line_break_is_named_with_its_line():
    with pytest.raises(InvalidFile, match=r"Line 1 has an invisible character \(U\+2028"):
        read_document(CONFIG, "# a\u2028b\nmode: warn\n".encode())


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
        ("agents:\n  \u3000branches: [a]\n  actors: [a]", "agents: {branches: [a], actors: [a]}"),
        ("agents:\n\u3000actors: [a]\nmode: warn", "{agents: {actors: [a]}, mode: warn}"),
        ("mode: warn \xa0# now\n\u3000protected:\xa0[a]\u200b", "{mode: warn, protected: [a]}"),
        ("\ufeffmode: warn\n\ufeffprotected:\n  -\xa0src/", "{mode: warn, protected: [src/]}"),
    ],
)
def test_a_stray_character_is_read_as_it_was_meant(line, meant):
    assert read_document(CONFIG, line.encode()).data == read_document(CONFIG, meant.encode()).data


def test_a_pasted_command_is_read_as_it_looks():
    text = "- id: T1\n  verify_commands:\n    - \u201cmake\xa0test\u201d\n    - grep\xa0'a\xa0b' x\n"
    (task,) = read_document(TASKS, text.encode()).data["tasks"]
    assert task["verify_commands"] == ["make test", "grep 'a\xa0b' x"]
