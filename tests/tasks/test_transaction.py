"""No command loses a record or half-writes evidence."""

import errno
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from support.faulty import Fault, run_as_a_user
from support.tasks import FILES, TASKS

from cco_action.errors import CcoError
from cco_action.tasks.transaction import JournalEntry, TransactionalFiles, files_to_finish

OLD = {"run/receipt": None, "run/ledger": b"1", "tasks": b"ready"}
NEW = {"run/receipt": b"done", "run/ledger": b"12", "tasks": b"completed"}


def files_in(root):
    return TransactionalFiles(root, str(root / ".git"))


def contents_for_the_next_command(root):
    files = files_in(root)
    with files.locked():
        return {name: files.read(name) for name in NEW}


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "work"
    files_in(root).write({name: data for name, data in OLD.items() if data})
    return root


@pytest.mark.parametrize(
    ("on_disk", "finished"),
    [
        pytest.param({}, [], id="not begun"),
        pytest.param({"run/receipt": b"done"}, list(NEW), id="begun"),
        pytest.param(
            {"run/receipt": b"done", "tasks": b"mine"}, ["run/receipt", "run/ledger"], id="edited elsewhere"
        ),
        pytest.param({"run/receipt": b"done", "run/ledger": b"mine"}, [], id="edited in the begun folder"),
        pytest.param({"tasks": b"mine"}, [], id="edited and not begun"),
    ],
)
def test_which_files_of_an_interrupted_write_are_finished(on_disk, finished):
    old = {name: data or b"" for name, data in OLD.items()}
    journal = {name: JournalEntry(old[name], NEW[name]) for name in NEW}
    assert files_to_finish(journal, old | on_disk) == finished


def test_a_kill_at_any_rename_leaves_all_or_nothing(root, monkeypatch):
    """A copy of the folder, taken at a rename, is what a kill at that moment leaves behind."""
    copies = []
    rename = os.replace

    def copy_around(source, target):
        copies.append(shutil.copytree(root, root.with_name(f"copy-{len(copies)}")))
        rename(source, target)
        copies.append(shutil.copytree(root, root.with_name(f"copy-{len(copies)}")))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_around)
        files_in(root).write(NEW)

    states = [contents_for_the_next_command(copy) for copy in copies]
    first_new = states.index(NEW)
    assert first_new > 0
    assert states == [OLD] * first_new + [NEW] * (len(states) - first_new)


@pytest.mark.parametrize("stays_full", [False, True])
@pytest.mark.parametrize("renames_before", range(7))  # the journal, three scratch files and three moves
def test_a_full_disk_at_any_rename_leaves_all_or_nothing(root, monkeypatch, renames_before, stays_full):
    attempts = []
    rename = os.replace

    def fill_the_disk(source, target):
        attempts.append(target)
        failures = len(attempts) - renames_before
        if failures == 1 or (failures > 1 and stays_full):
            raise OSError(errno.ENOSPC, "No space left")
        rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(os, "replace", fill_the_disk)
        files_in(root).write(NEW)

    # If not even the old contents can be put back, the next command finishes the write.
    allowed = [OLD, NEW] if stays_full else [OLD]
    assert contents_for_the_next_command(root) in allowed


@pytest.mark.parametrize(
    "damage",
    [b"", b"\xff", b'{"version": 1', b"[]", b'{"version": 1}', b'{"version": 1, "files": {"a": ["?", ""]}}'],
)
def test_a_damaged_journal_is_named_and_the_fix_keeps_it(root, damage):
    journal = root / ".git/cco/tasks/journal.json"
    journal.write_bytes(damage)
    with pytest.raises(CcoError, match=r"journal\.json is damaged") as raised:
        contents_for_the_next_command(root)
    subprocess.run(["sh", "-c", raised.value.fix.split("`")[1]], check=True)
    assert contents_for_the_next_command(root) == OLD
    assert journal.with_suffix(".json.damaged").read_bytes() == damage


def cut_completion_short(repo, fault, function, changes):
    """The fault strikes after that many changes to the disk, counted from the function's first call."""
    out = repo.sandbox.folder("out")
    words = repo.words("complete-task --summary Done")
    repo.sandbox.env["OUT"] = str(out)
    run_as_a_user(repo, words, Fault(fault, function, changes))
    assert (out / "struck").exists()


def test_a_completion_that_is_killed_before_any_move_did_not_happen(ready):
    before = ready.files
    cut_completion_short(ready, "SIGKILL", "transaction._move", 1)
    ready.step("verify-lifecycle").ok()
    assert ready.files == before


def test_a_completion_that_fills_the_disk_among_the_moves_is_finished(ready):
    cut_completion_short(ready, "ENOSPC", "transaction._move", 10)
    assert "completed  #" not in ready.read(TASKS)
    ready.step("verify-lifecycle").ok()
    assert ready.records()[-1]["event_type"] == "complete-task"
    assert "completed  #" in ready.read(TASKS)


def test_an_edit_after_a_kill_stays_and_the_run_is_made_whole(ready):
    cut_completion_short(ready, "SIGKILL", "transaction._move", 4)
    assert (ready.path / ready.folder / "receipt.md").exists()
    assert ready.records()[-1]["event_type"] != "complete-task"
    ready.edit(TASKS, "Add coupons", "Add vouchers")
    ready.step("verify-lifecycle").ok()
    assert ready.read(TASKS) == FILES[TASKS].replace("Add coupons", "Add vouchers")


def test_parallel_commands_lose_nothing(ready):
    notes = [str(number) for number in range(6)]
    with ThreadPoolExecutor(12) as pool:
        traced = pool.map(lambda note: ready.step("trace-step --step eval --note", note).ok(), notes)
        created = pool.map(lambda note: ready.ask("create-task --type feature --title", note).ok(), notes)
        assert len(list(traced)) == len({each["task_id"] for each in created}) == 6
        assert sorted(each["note"] for each in ready.records("step-events")) == notes
        assert len(yaml.safe_load(ready.read(TASKS))["tasks"]) == 9
        assert sorted(pool.map(lambda _: ready.complete().code, range(3))) == [0, 1, 1]
