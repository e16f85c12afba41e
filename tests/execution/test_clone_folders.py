import os

from cco_action.execution import clone_folders as folders


def test_a_large_clone_is_removed_in_the_background(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_FILES_WORTH_WAITING_FOR", 0)
    started, spawn = [], os.posix_spawn
    monkeypatch.setattr(os, "posix_spawn", lambda *args, **options: started.append(spawn(*args, **options)))
    (tmp_path / "project").mkdir()
    (tmp_path / "project/mine").touch()
    with folders.new_folder(tmp_path) as folder:
        (folder / "link").symlink_to(tmp_path / "project")
    [remover] = started
    os.waitpid(remover, 0)
    assert not folder.exists()
    assert (tmp_path / "project/mine").exists()
