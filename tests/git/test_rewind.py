"""Putting refs back starts none of the repository's hooks."""

import pytest
from support import Repo

from cco_action.git import repo as git_repo
from cco_action.git.rewind import rewind_refs
from cco_action.git.shadow import GitDir, read_refs


@pytest.mark.parametrize("defined_in", ["folder", "config"])
def test_no_hook_runs(sandbox, defined_in):
    repo = Repo.create(sandbox, "work")
    repo.commit({"a": "1\n"})
    start, trace = repo.rev(), sandbox.root / "trace"
    with git_repo.Repo.open(str(repo.path)) as opened:
        git_dir, before = GitDir.of(opened), read_refs(opened.git)
    if defined_in == "folder":
        sandbox.script("work/.git/hooks/reference-transaction", f"touch {trace}")
    elif opened.version < (2, 54):
        pytest.skip("this git has no hooks in its config")
    else:
        repo.git("config", "hook.My.log.event", "reference-transaction")
        repo.git("config", "hook.My.log.command", f"touch {trace}; true")
    repo.commit({"a": "2\n"})
    trace.unlink()  # the hook works

    assert rewind_refs(git_dir, before, ()) == []
    assert repo.rev() == start
    assert not trace.exists()
