"""Which repository an MCP tool's call is aimed at, and what it writes there."""

import pytest

from cco_action.hooks.agents.forge_tools import forge_call

APP = {"owner": "acme", "repo": "app"}
FILE = {"path": "a", "content": "x"}


@pytest.mark.parametrize(
    ("named", "url", "is_meant"),
    [
        (APP, "https://github.com/acme/app", True),
        (APP, "git@github.com:Acme/App.git", True),
        (APP, "ssh://git@example.org:2222/acme/app.git/", True),
        (APP, "https://github.com/acme/app-docs", False),
        (APP, "https://github.com/not-acme/app", False),
        ({"repository": "acme/app"}, "work:acme/app", True),
        ({"project_id": "acme%2Fweb%2Fapp"}, "git@example.org:acme/web/app.git", True),
        ({"project_id": "other/web/app"}, "git@example.org:acme/web/app.git", False),
        ({"project_id": 42}, "git@example.org:acme/app.git", True),
        ({"project_id": "42"}, "git@github.com:acme/app.git", False),
        ({"project_id": "42"}, "/srv/git/app.git", False),
    ],
)
def test_whether_a_call_means_a_remote(tmp_path, named, url, is_meant):
    assert forge_call("create_or_update_file", named | FILE, str(tmp_path)).may_mean(url) == is_meant


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("create_or_update_file", {"path": "/a", "content": "x"}, {"a": b"x"}),
        ("push_files", {"files": [FILE, {"file_path": "b", "content": ""}]}, {"a": b"x", "b": b""}),
        ("delete_file", {"path": "a"}, {"a": "deleted"}),
        ("delete_files", {"files": ["a"]}, {"a": "deleted"}),
        ("create_commit", {"actions": [{"action": "delete", "file_path": "a"}]}, {"a": "deleted"}),
        ("create_or_update_file", FILE | {"previous_path": "b"}, {"a": b"x", "b": "deleted"}),
        ("get_file_contents", {"path": "/"}, {}),
        ("create_review_comment", {"path": "a", "body": "Why?"}, {}),
    ],
)
def test_what_a_call_writes(tmp_path, tool, arguments, expected):
    writes = forge_call(f"mcp__forge__{tool}", APP | arguments, str(tmp_path)).writes(str(tmp_path))
    found = {write.path: "deleted" if write.deletes else write.content for write in writes}
    assert found == {str(tmp_path / name): content for name, content in expected.items()}


def test_a_tool_on_this_machine_is_no_forges(tmp_path):
    (tmp_path / "apps/web").mkdir(parents=True)
    local = [{}, {"owner": "ana"}, {"project_id": "shop"}, {"repo": str(tmp_path)}, {"repo": "apps/web"}]
    local.append({"project_id": 42, "path": str(tmp_path / "a")})
    for arguments in local:
        assert forge_call("write_file", FILE | arguments, str(tmp_path)) is None
