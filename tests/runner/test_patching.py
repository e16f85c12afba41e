"""A patch goes over the user's files whole or not at all, and their edits stay."""

import random

import pytest
from support import Repo
from support.guarded import files

from cco_action.git import patches
from cco_action.git.process import GitFailed
from cco_action.runner.patching import DoesNotFit, lay_over


def numbered(**edits):
    return "".join(f"{edits.get(f'n{number}', number)}\n" for number in range(12))


START = {"a.txt": numbered(), "gone.txt": "old\n"}
WORK = {"a.txt": numbered(n2="agent"), "gone.txt": None, "new/é x.txt": "new\n", "z.bin": "\0\1"}


@pytest.fixture
def repo(sandbox, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, sandbox.env["HOME"])
    repo = Repo.create(sandbox, "repo")
    repo.commit(START)
    return repo


def patch_of(repo, work):
    repo.stage(work)
    patch = repo.git("diff", "--cached", "--binary", "--full-index", "--no-renames") + "\n\n"
    repo.git("reset", "-q", "--hard")
    return patch.encode()


def test_edits_next_to_the_work_stay_and_a_second_time_changes_nothing(repo, tmp_path):
    patch = patch_of(repo, WORK)
    repo.commit({"a.txt": numbered(n4="committed")})
    repo.write({"a.txt": numbered(n4="committed", n0="unsaved")})
    git_dir = files(Repo(repo.sandbox, repo.path / ".git"), with_git=True)
    assert [stat.path for stat in lay_over(repo.path, patch, tmp_path)] == sorted(WORK)
    assert repo.read("a.txt") == numbered(n0="unsaved", n2="agent", n4="committed")
    assert lay_over(repo.path, patch, tmp_path) == []
    assert files(Repo(repo.sandbox, repo.path / ".git"), with_git=True) == git_dir


@pytest.mark.parametrize(
    ("mine", "named"),
    [
        ({"a.txt": numbered(n2="mine")}, "a.txt"),
        ({"a.txt": None}, "a.txt"),
        ({"gone.txt": "edited\n"}, "gone.txt"),
        ({"z.bin": "\0mine"}, "z.bin"),
        ({"z.bin/inside": "mine\n"}, "z.bin"),
        ({"new": "a file\n"}, "folder new"),
    ],
)
def test_one_obstacle_stops_all_of_it(repo, tmp_path, mine, named):
    patch = patch_of(repo, WORK)
    repo.write(mine)
    before = files(repo)
    with pytest.raises(DoesNotFit, match=named):
        lay_over(repo.path, patch, tmp_path)
    assert files(repo) == before


def test_a_write_that_fails_half_way_is_undone(repo, tmp_path, monkeypatch):
    def write_then_fail(git, patch, write=patches.apply):
        write(git, patch)
        raise GitFailed("apply", 128, "No space left on device")

    patch, before = patch_of(repo, WORK), files(repo)
    monkeypatch.setattr(patches, "apply", write_then_fail)
    with pytest.raises(DoesNotFit, match="No space"):
        lay_over(repo.path, patch, tmp_path)
    assert files(repo) == before


def test_line_ends_stay_as_git_checks_them_out(repo, tmp_path):
    patch = patch_of(repo, {"a.txt": numbered(n2="agent")})
    repo.git("config", "core.autocrlf", "true")
    (repo.path / "a.txt").write_bytes(numbered(n4="mine").replace("\n", "\r\n").encode())
    lay_over(repo.path, patch, tmp_path)
    assert (repo.path / "a.txt").read_bytes() == numbered(n2="agent", n4="mine").replace(
        "\n", "\r\n"
    ).encode()


def test_any_edit_of_the_users_survives(repo, tmp_path):
    patch = patch_of(repo, {"a.txt": numbered(n5="agent")})
    generator = random.Random(13)
    for _ in range(8):
        mine = {f"n{number}": "mine" for number in generator.sample(range(12), 2)}
        repo.write({"a.txt": numbered(**mine)})
        try:
            lay_over(repo.path, patch, tmp_path)
            expected = numbered(**{"n5": "agent", **mine})
            assert "n5" not in mine
        except DoesNotFit:
            expected = numbered(**mine)
            assert mine.keys() & {"n4", "n5", "n6"}
        assert repo.read("a.txt") == expected


def test_the_work_follows_a_file_that_was_moved(repo, tmp_path):
    start, patch = repo.rev(), patch_of(repo, WORK)
    repo.commit({"a.txt": None, 'lib/"b".txt': numbered(n9="mine"), "gone.txt": None, "moved.txt": "old\n"})
    lay_over(repo.path, patch, tmp_path, made_at=start)
    assert repo.read('lib/"b".txt') == numbered(n2="agent", n9="mine")
    assert not (repo.path / "moved.txt").exists()
