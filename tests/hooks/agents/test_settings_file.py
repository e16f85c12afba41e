"""Adding cco's hook to an agent's settings, and removing it, keeps all else."""

import json

import pytest

from cco_action.errors import CcoError
from cco_action.hooks.agents.settings_file import HOOK_COMMAND, add_hook, remove_hook

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
OURS = {"matcher": "Write", "hooks": [{"type": "command", "command": HOOK_COMMAND}]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.json"


def add(path):
    add_hook(path, "Write", HOOK_COMMAND)


def groups(path):
    return json.loads(path.read_bytes())["hooks"]["PreToolUse"]


@pytest.mark.parametrize(("indent", "line_end"), [("\t", "\n"), (4, "\r\n")])
def test_the_users_settings_and_style_come_back(path, indent, line_end):
    settings = {"model": "café", "hooks": {"PreToolUse": [THEIRS], "Stop": []}}
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    original = text.replace("\n", line_end).encode()
    path.write_bytes(original)
    add(path)
    assert groups(path) == [THEIRS, OURS]
    assert remove_hook(path)
    assert path.read_bytes() == original
    assert not remove_hook(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_byte_order_mark_is_read(path, encoding):
    path.write_text(json.dumps({"hooks": {"PreToolUse": [THEIRS]}}), encoding=encoding)
    add(path)
    assert groups(path) == [THEIRS, OURS]


def test_a_hook_that_is_right_keeps_its_place_and_an_old_one_is_replaced(path):
    old = {"matcher": "Bash", "hooks": [*THEIRS["hooks"], {"command": f"/old/{HOOK_COMMAND}"}]}
    path.write_text(json.dumps({"hooks": {"PreToolUse": [OURS, old]}}))
    add(path)
    assert groups(path) == [OURS, THEIRS]


@pytest.mark.parametrize("text", ["{,}", "[]", '{"hooks": {"PreToolUse": "x"}}', '{"a": 1, "a": 2}'])
def test_settings_that_cannot_be_kept_are_left_alone(path, text):
    path.write_text(text)
    with pytest.raises(CcoError, match=path.name):
        add(path)
    assert path.read_text() == text
