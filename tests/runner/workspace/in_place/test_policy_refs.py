"""A run cannot change where the next one gets its policy or git's config from."""

import pytest
from support.disk import Guarded

REMOTE = """git clone -q . "$OUT/server"; git remote add origin "$OUT/server"; git fetch -q
    git -C "$OUT/server" commit -qm Theirs --allow-empty
    git switch -qc side; git commit -qm Side --allow-empty; git switch -q main
"""
OTHER_TREE = 'git worktree add -q "$OUT/other"\n'


@pytest.mark.parametrize(
    ("setup", "agent", "names"),
    [
        ("", "git fetch -q . side:refs/remotes/origin/main", ["main"]),
        ("", "git update-ref -m 'fetch: fast-forward' refs/remotes/origin/main side", ["main"]),
        (OTHER_TREE, "git fetch -q; git update-ref refs/remotes/origin/main side", ["main"]),
        (
            OTHER_TREE,
            "git symbolic-ref refs/remotes/origin/HEAD refs/heads/side; git branch -qrd origin/main",
            ["HEAD", "main"],
        ),
    ],
)
def test_a_ref_that_is_moved_by_hand_goes_back(sandbox, setup, agent, names):
    repo = Guarded(sandbox, REMOTE + setup)
    refs = repo.git("for-each-ref")
    outcome = repo.attempt(agent)
    paths = [f".git/refs/remotes/origin/{name}" for name in names]
    assert outcome["scope_violations"] == [{"kind": "protected_path", "path": path} for path in paths]
    assert repo.git("for-each-ref") == refs


@pytest.mark.parametrize(
    ("setup", "agent"),
    [
        (
            "",
            "git fetch -q origin +refs/heads/main:refs/remotes/origin/main; git remote set-head origin main",
        ),
        (OTHER_TREE, 'git -C "$OUT/other" pull -q origin main'),
        ("git config core.logAllRefUpdates false; rm -r .git/logs", "git fetch -q"),
        ('git -C "$OUT/server" switch -qd', "git push -qf origin side:main"),
    ],
    ids=["refspec", "pull in another work tree", "no reflog", "push"],
)
def test_what_the_remote_really_has_is_fine(sandbox, setup, agent):
    repo = Guarded(sandbox, REMOTE + setup)
    old = repo.rev("origin/main")
    outcome = repo.attempt(agent)
    assert outcome["state"] == "ready", outcome
    assert repo.rev("origin/main") != old


def test_files_that_the_config_includes_are_protected(sandbox):
    setup = """printf '[include]\\npath = more\\n' > src/config; git add src; git commit -qm Config
        git config include.path ../src/config; echo '# Mine' > "$OUT/old"
        git config --add include.path "$OUT/old"; git config includeIf.onbranch:other.path "$OUT/new"
    """
    repo = Guarded(sandbox, setup)
    outcome = repo.attempt('echo "[a]" | tee -a src/config src/more src/neighbour "$OUT/old" "$OUT/new"')
    paths = ["src/config", "src/more", f"{repo.outside}/new", f"{repo.outside}/old"]
    assert outcome["scope_violations"] == [{"kind": "protected_path", "path": path} for path in paths]
    repo.assert_rolled_back(outcome)
    assert {file.name: file.read_text() for file in repo.outside.iterdir()} == {"old": "# Mine\n"}
