"""Fetching from a server that fails now and then."""

import pytest
from support import GitShim

from cco_action.errors import CcoError
from cco_action.git.process import Git, GitFailed
from cco_action.git.remote import blobless_copy

URL = "https://github.example/example/shop/"


@pytest.mark.parametrize(
    ("said", "expected_waits"),
    [
        (f"fatal: unable to access '{URL}': The requested URL returned error: 502", [1, 2, 4]),
        (f"fatal: unable to access '{URL}': The requested URL returned error: 429", [1, 2, 4]),
        ("error: RPC failed; curl 56 Connection reset by peer\nfatal: early EOF", [1, 2, 4]),
        (f"fatal: Authentication failed for '{URL}'", []),
        (f"fatal: repository '{URL}' not found", []),
        ("fatal: couldn't find remote ref refs/heads/main", []),
    ],
)
def test_only_a_failure_that_may_end_is_retried(tmp_path, monkeypatch, waits, said, expected_waits):
    def fail(*args, **options):
        raise GitFailed("fetch", 128, said)

    with blobless_copy(tmp_path.as_uri(), "sha1", []) as remote:
        monkeypatch.setattr(Git, "text", fail)
        with pytest.raises(CcoError, match="git fetch failed"):
            remote.fetch_branches(["main"])
        assert [seconds for seconds in waits if seconds >= 1] == expected_waits


def test_a_lost_connection_costs_no_verdict(project, sandbox):
    """Once in a fetch of cco's, and once in the fetch that git starts by itself in a trial merge."""
    middle = "\n" * 9
    project.start({"src/list.py": f"A = 1{middle}B = 1\n"}).commit({"src/list.py": f"A = 2{middle}B = 1\n"})
    project.advance({"src/list.py": f"A = 1{middle}B = 2\n"})
    failed = sandbox.folder("failed")
    drop_once = (
        f'case $1 in fetch | merge-tree) mkdir "{failed}/$1" 2> /dev/null &&'
        ' set -- -c remote.origin.uploadpack=false "$@" ;; esac'
    )
    project.action(env=GitShim(sandbox).env(drop_once)).verdict.expect()
    assert {path.name for path in failed.iterdir()} == {"fetch", "merge-tree"}
