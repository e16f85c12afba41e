"""How long run folders are kept."""

import os

import pytest

from cco_action.runner.record import Record
from cco_action.runner.store import Journal, Store


def test_old_runs_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    store = Store(tmp_path / "work")
    for number in range(25):
        locked = store.folder / f"run-20200101-{number:06}" / "saved"
        (locked / "inner").mkdir(parents=True)
        locked.chmod(0o500)
    unused, unfinished = store.folder.with_name("unused"), store.folder.with_name("unfinished")
    for folder, name in ((unused, "lock"), (unfinished, "unfinished.json")):
        folder.mkdir()
        (folder / name).touch()
        os.utime(folder, (0, 0))

    with store.new_run(Record("Goal", {}, {}, None, False, 1)) as new:
        pass

    kept = sorted(path.name for path in store.folder.glob("run-*"))
    assert kept == [*(f"run-20200101-{number:06}" for number in range(6, 25)), new.name]
    assert (unused.exists(), unfinished.exists()) == (False, True)


def test_a_journal_without_a_mark_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    store = Store(tmp_path / "work")
    store.write_journal(Journal("attempt", None))
    with pytest.raises(ValueError, match="does not name the run"):
        store.read_journal()
