"""A subfolder's policy is never passed over in silence."""

import pytest
from support import Link, Repo

from cco_action.cli.subfolder import check_folder
from cco_action.errors import UsageError


@pytest.fixture
def repo(sandbox, monkeypatch):
    repo = Repo.create(sandbox, "work")
    repo.write(
        {
            ".cco.yaml": "",
            "plain/a.txt": "",
            "one/.cco.yaml": "",
            "two/.agent-os/write-policy.yaml": "immutable: [data/**]\n",
            "two/src/a.py": "",
            "linked/.cco.yaml": Link("../.cco.yaml"),
            "one/nested/.git": "gitdir: elsewhere\n",
            "one/bare.git/HEAD": "",
            "one/bare.git/objects/info/packs": "",
        }
    )
    monkeypatch.delenv("GIT_DIR", raising=False)
    monkeypatch.chdir(repo.path)
    return repo


@pytest.mark.parametrize(
    ("folder", "unread"), [("one", "one/.cco.yaml"), ("two", "two/.agent-os"), ("two/src", "two/.agent-os")]
)
def test_a_subfolder_with_policy_is_refused_when_named_and_else_warned_of(
    repo, monkeypatch, capsys, folder, unread
):
    with pytest.raises(UsageError, match=f"{unread} is not read"):
        check_folder("check", folder)
    check_folder("recover", folder)
    monkeypatch.chdir(folder)
    check_folder("check", None)
    assert capsys.readouterr().err.count(f"{unread} is not read") == 2


@pytest.mark.parametrize("folder", ["plain", "linked"])
def test_another_subfolder_gets_a_note_only_when_named(repo, monkeypatch, capsys, folder):
    check_folder("check", folder)
    assert "is a subfolder" in capsys.readouterr().err
    monkeypatch.chdir(folder)
    check_folder("check", None)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("folder", [".", ".git", "one/nested", "one/bare.git", "one/absent"])
def test_nothing_is_said_of_a_repositorys_own_root(repo, capsys, folder):
    check_folder("check", folder)
    assert capsys.readouterr().err == ""


def test_a_refused_command_writes_nothing(repo):
    result = repo.cco("init", "--tasks", "--project-root", "two")
    assert result.code == 2 and "two/.agent-os is not read" in result.stderr
    assert not (repo.path / ".agent-os").exists()
