"""What other work trees and tools do during a run does not sink it. The agent's own changes still do."""

from pathlib import Path

import pytest
from support.disk import Guarded, saved_contents

EDIT = "echo 'PRICE = 1' >> src/cart.py\n"
STASH = "echo x >> README.md; git stash -q\n"
COMMIT = "git commit -qm More --allow-empty\n"
THERE = 'cd "$OUT/other"\n'
TWO_TREES = f"""git branch merged; git branch visited; git branch stacked; git switch -qc unmerged; {COMMIT} git switch -q main
    {STASH} git worktree add -q "$OUT/other"; ({THERE} git commit -qm Other --allow-empty; {STASH})
"""
LFS_HOOK = """printf '#!/bin/sh\\ncommand -v git-lfs >/dev/null || exit 2\\ngit lfs pre-push "$@"\\n' > .git/hooks/pre-push
"""


def paths(findings):
    return {finding["path"].removeprefix(".git/") for finding in findings}


def test_refs_and_stashes_of_another_work_tree(sandbox):
    repo = Guarded(sandbox, TWO_TREES)
    colleague = f"""git stash pop -q; git stash -qm Again; git tag -am One v1; git branch new; git branch -qd merged
        git switch -q visited; {COMMIT} {STASH} git branch -f stacked; git switch -q other"""
    outcome = repo.attempt(EDIT + THERE + colleague)
    assert outcome["state"] == "ready", outcome
    names = ["stash", "tags/v1", "heads/new", "heads/merged", "heads/stacked"]
    assert paths(outcome["warnings"]) == {f"refs/{name}" for name in names}
    assert len(repo.git("stash", "list").splitlines()) == 3


@pytest.mark.parametrize("stashing", [STASH, "git stash clear"])
def test_the_agents_own_refs_count_beside_another_work_tree(sandbox, stashing):
    repo = Guarded(sandbox, TWO_TREES)
    agent = """git tag -am One v1; git branch -qD unmerged; git branch -f merged other; git tag other other
        git update-ref refs/visited HEAD; git update-ref refs/replace/$(git rev-parse heads/other) HEAD\n"""
    outcome = repo.attempt(agent + stashing)
    names = ["tags/v1", "heads/unmerged", "heads/merged", "tags/other", "visited", "stash"]
    replaced = repo.rev("heads/other")
    assert paths(outcome["scope_violations"]) == {f"refs/{name}" for name in [*names, f"replace/{replaced}"]}
    assert not repo.git("replace", "--list")


def test_bookkeeping_is_kept_or_put_back(sandbox):
    repo = Guarded(sandbox, "git update-ref refs/codex/old HEAD; git config core.hooksPath mine")
    tools = f"""git update-ref refs/codex/turn-diffs/1 HEAD^{{tree}}; git update-ref -d refs/codex/old
        git update-ref refs/some-tool/1 HEAD; touch .git/opencode .aider.chat.history.md .aider.input.history
        mkdir .aider.tags.cache.v4; touch .aider.tags.cache.v4/cache.db; echo '.aider*' >> .gitignore
        git config filter.lfs.clean 'git-lfs clean -- %f'; git config core.hooksPath .husky/_; {LFS_HOOK}
        git config branch.main.remote origin; echo src/hidden >> .git/info/exclude; touch src/hidden"""

    outcome = repo.attempt(tools)

    assert (outcome["state"], outcome["changed_files"]) == ("ready", ["src/hidden"]), outcome
    assert paths(outcome["warnings"]) == {".gitignore", "config", "hooks/pre-push", "info/exclude"}
    assert not {".gitignore", ".git/hooks/pre-push", ".git/info/exclude"} & repo.changes.keys()
    settings = repo.git("config", "--local", "--get-regexp", "filter|hookspath|branch").splitlines()
    assert settings == ["core.hookspath mine", "branch.main.remote origin"]
    assert Path(outcome["run_dir"], "attempt-1/bookkeeping/.git/hooks/pre-push").exists()
    assert b"src/hidden\n" in saved_contents(outcome)


def test_what_only_looks_like_bookkeeping_is_refused(sandbox):
    repo = Guarded(sandbox, "git update-ref refs/backup/mine HEAD")
    agent = f"""{LFS_HOOK} echo 'sh x' >> .git/hooks/pre-push; git config filter.lfs.clean 'sh x'; touch .aider.conf.yml
        printf '.aider*\\nsrc/\\n' >> .gitignore; git update-ref -d refs/backup/mine; echo a >> .git/info/exclude; touch a"""
    outcome = repo.attempt(agent)
    expected = {"hooks/pre-push", "config", ".aider.conf.yml", ".gitignore", "refs/backup/mine", "a"}
    assert paths(outcome["scope_violations"]) == expected
    repo.assert_rolled_back(outcome)
