"""The writes that each form of tool call stands for."""

import json

import pytest

from cco_action.errors import CcoError
from cco_action.hooks.agents.tool_calls import read_call

LOG = b"one\r\ntwo\r\none\r\n"


@pytest.fixture
def writes(tmp_path):
    """Gives a call's writes as {relative path: new content}, with "deleted" for a deletion."""
    (tmp_path / "log").write_bytes(LOG)

    def read(tool, **arguments):
        call = {"cwd": str(tmp_path), "tool_name": tool, "tool_input": arguments}
        found = {}
        for write in read_call(json.dumps(call).encode()).writes():
            found[write.path.removeprefix(f"{tmp_path}/")] = "deleted" if write.deletes else write.content
        return found

    return read


@pytest.mark.parametrize(
    ("tool", "arguments", "content"),
    [
        ("Write", {"content": "new\n"}, b"new\n"),
        ("Edit", {"old_string": "one\ntwo", "new_string": "1"}, b"1\none\n"),
        ("Edit", {"old_string": "one", "new_string": "1"}, b"1\ntwo\none\n"),
        ("Edit", {"old_string": "one", "new_string": "1", "replace_all": True}, b"1\ntwo\n1\n"),
        ("edit", {"oldString": "one", "newString": "1", "replaceAll": True}, b"1\ntwo\n1\n"),
        ("edit", {"oldString": "  two", "newString": "2"}, b"one\n2\none\n"),
        ("edit", {"oldString": "two  \n\tone\n", "newString": "2\n"}, b"one\n2\n"),
        ("edit", {"oldString": "three", "newString": "3"}, None),
        (
            "str_replace_editor",
            {"command": "insert", "insert_line": 1, "new_str": "x\n"},
            b"one\nx\ntwo\none\n",
        ),
        ("append_file", {"content": "x\n"}, b"one\ntwo\none\nx\n"),
        ("MultiEdit", {"edits": [{"content": "a b"}, {"old_string": "b", "new_string": "c"}]}, b"a c"),
        (
            "MultiEdit",
            {"edits": [{"old_string": "two", "new_string": "2"}, {"old_string": "2", "new_string": "3"}]},
            b"one\n3\none\n",
        ),
        ("MultiEdit", {"edits": [7]}, None),
        ("NotebookEdit", {"new_source": "x"}, None),
    ],
)
def test_what_an_edit_leaves(writes, tool, arguments, content):
    assert writes(tool, file_path="log", **arguments) == {"log": content}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*** Add File: log\n+three", {"log": b"three\n"}),
        ("*** Delete File: log", {"log": "deleted"}),
        (
            "*** Update File: log\n@@\n one\n-two\n+2\n@@\n+end\n*** End of File",
            {"log": b"one\n2\none\nend\n"},
        ),
        ("*** Update File: log\n*** Move to: new", {"log": "deleted", "new": b"one\ntwo\none\n"}),
        ("*** Update File: log\n@@ two\n-one\n+1", {"log": b"one\ntwo\n1\n"}),
        ("*** Update File: log\n@@\n-two\n+2\n@@\n-one\n+1", {"log": b"one\n2\n1\n"}),
        ("*** Update File: log\n@@\n-one\n+1\n*** End of File", {"log": b"one\ntwo\n1\n"}),
        ("*** Update File: log\n@@\n-  two \n+2", {"log": b"one\n2\none\n"}),
        ("*** Update File: log\n@@\n-three\n+3", {"log": None}),
        ("*** Update File: log\n@@\n-two\n+2\n*** Update File: log\n@@\n-one\n+1", {"log": b"1\n2\none\n"}),
        ("*** Add File: a\n+*** Delete File: log", {"a": b"*** Delete File: log\n"}),
    ],
)
def test_what_a_patch_leaves(writes, body, expected):
    patch = f"*** Begin Patch\n{body}\n*** End Patch\n"
    assert writes("apply_patch", command=patch) == expected
    assert writes("apply_patch", patchText=patch.replace("\n", "\r\n")) == expected
    assert writes("shell", command=["apply_patch", patch]) == expected
    assert writes("Bash", command=f"cat <<EOF\n{patch}EOF") == {}


def replacing(path, old, new):
    return {"filePath": path, "oldString": old, "newString": new}


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Write", {"path": "a", "file_text": ""}, {"a": b""}),
        ("Write", {"path": "a", "contents": "x"}, {"a": b"x"}),
        ("Edit", {"path": "log", "old_str": "two", "new_str": "2"}, {"log": b"one\n2\none\n"}),
        ("create_file", {"filePath": "a", "content": "x"}, {"a": b"x"}),
        ("insert_edit_into_file", {"filePath": "log", "code": "x"}, {"log": None}),
        ("editFiles", {"files": ["a", "log"]}, {"a": None, "log": None}),
        (
            "multi_replace_string_in_file",
            {
                "replacements": [
                    replacing("log", "two", "2"),
                    replacing("a", "", "x"),
                    replacing("log", "2", "3"),
                ]
            },
            {"log": b"one\n3\none\n", "a": b"x"},
        ),
        ("Delete", {"file_path": "log"}, {"log": "deleted"}),
        ("Delete", {"file_path": "folder"}, {"folder/inner/a": "deleted"}),
        ("move_file", {"source": "log", "destination": "a"}, {"log": "deleted", "a": b"one\ntwo\none\n"}),
        (
            "renameFile",
            {"oldPath": "folder", "newPath": "b"},
            {"folder/inner/a": "deleted", "b/inner/a": None},
        ),
        ("unheard_of", {"path": "a", "content": "x"}, {"a": b"x"}),
        ("read_file", {"filePath": "log"}, {}),
        ("copilot_getNotebookSummary", {"filePath": "log"}, {}),
        ("run_notebook_cell", {"filePath": "log"}, {}),
        ("Grep", {"path": "", "pattern": "x"}, {}),
        ("str_replace_editor", {"command": "view", "path": "log"}, {}),
        ("create_directory", {"dirPath": "a"}, {}),
    ],
)
def test_the_tools_of_copilot_vs_code_and_cursor(writes, tmp_path, tool, arguments, expected):
    (tmp_path / "folder/inner").mkdir(parents=True)
    (tmp_path / "folder/inner/a").touch()
    assert writes(tool, **arguments) == expected


@pytest.mark.parametrize(
    "call",
    [
        {"workspace_roots": ["/w"], "tool_name": "Delete", "tool_input": {"file_path": "a b"}},
        {"tool_name": "Delete", "tool_input": {"file_path": "file:///w/a%20b"}},
        {"cwd": "/w", "tool_name": "Edit", "tool_input": "*** Begin Patch\n*** Delete File: a b\n"},
    ],
)
def test_other_ways_to_send_a_call(call):
    (write,) = read_call(json.dumps(call).encode("utf-8-sig")).writes()
    assert (write.path, write.deletes) == ("/w/a b", True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"tool_name": "Write", "tool_input": {}}',
        '{"tool_name": "Write", "tool_input": {"file_path": 7}}',
        '{"tool_name": "apply_patch", "tool_input": {"command": "?"}}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_call_that_cannot_be_read_is_an_error(text):
    with pytest.raises(CcoError, match="cannot judge this tool call"):
        read_call(text.encode()).writes()
