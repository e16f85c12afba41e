"""How long run folders are kept."""

import os

import pytest

from cco_action.runner.record import RunRecord
from cco_action.runner.store import Journal, RunStore, is_live

GIB = 1024**3


def test_old_runs_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    store = RunStore(tmp_path / "work")
    for number in range(25):
        locked = store.folder / f"run-20200101-{number:06}" / "saved"
        (locked / "inner").mkdir(parents=True)
        locked.chmod(0o500)
    unused, unfinished = store.folder.with_name("unused"), store.folder.with_name("unfinished")
    for folder, name in ((unused, "lock"), (unfinished, "unfinished.json")):
        folder.mkdir()
        (folder / name).touch()
        os.utime(folder, (0, 0))

    with store.new_run(RunRecord("Goal", {}, {}, None, False, 1)) as new:
        pass

    kept = sorted(path.name for path in store.folder.glob("run-*"))
    assert kept == [*(f"run-20200101-{number:06}" for number in range(6, 25)), new.name]
    assert (unused.exists(), unfinished.exists()) == (False, True)


def test_a_journal_without_a_mark_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    store = RunStore(tmp_path / "work")
    store.write_journal(Journal("attempt", None))
    with pytest.raises(ValueError, match="does not name the run"):
        store.read_journal()


def finished_run(store, isolated, size=0):
    with store.new_run(RunRecord("Goal", {}, {}, None, isolated, 1)) as folder:
        (folder / "rejected.patch").touch()
        os.truncate(folder / "rejected.patch", size)  # sparse, so it costs no disk
    return folder


def test_isolated_runs_go_by_size_and_take_no_other_run_with_them(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    store = RunStore(tmp_path / "work")
    in_place = finished_run(store, isolated=False, size=3 * GIB)
    with store.new_run(RunRecord("Goal", {}, {}, None, True, 1)) as live:
        _, second, third = (finished_run(store, isolated=True, size=GIB * 3 // 4) for _ in range(3))
        assert store.run_folders() == [third, second, live, in_place]
        assert (is_live(live), is_live(third)) == (True, False)
        too_large = finished_run(store, isolated=True, size=3 * GIB)
        assert store.run_folders() == [too_large, live, in_place]
    small = [finished_run(store, isolated=True) for _ in range(21)]
    latest = finished_run(store, isolated=False)
    assert store.run_folders() == [latest, *reversed(small), in_place]
