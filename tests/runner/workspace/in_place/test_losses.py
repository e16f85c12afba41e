"""A rollback restores what the agent destroyed, or says that it could not. Later work is never taken."""

import pytest
from support.disk import Guarded, saved_contents

PACKAGES = "mkdir -p node_modules/p; echo one > node_modules/p/a\n"
AS_SCRATCH = (
    "echo 'runner: {scratch: [node_modules/]}' > .cco.yaml; git add .cco.yaml; git commit -qm Scratch\n"
)
LINKED_ENV = 'mv .env "$OUT/env"; ln -s "$OUT/env" .env\n'
LATER_WORK = "echo mine > README.md; git commit -qm Mine README.md; echo draft > notes; rm docs/guide.md\n"


@pytest.mark.parametrize("count", [1, 2])
def test_expired_stashes_and_reflogs_come_back_beside_another_work_tree(sandbox, count):
    stashes = f"for n in $(seq {count}); do echo $n > README.md; git stash -q; done\n"
    repo = Guarded(sandbox, stashes + 'git worktree add -q "$OUT/other"')
    questions = "git stash list --format='%H %gs'; git reflog main; git -C \"$OUT/other\" reflog"
    before = repo.shell(questions)
    assert repo.attempt("git reflog expire --expire=now --all; git prune")["state"] == "rolled_back"
    assert repo.shell(questions) == before


@pytest.mark.parametrize(
    ("agent", "state"), [("rm -r node_modules", "blocked"), ("echo two > node_modules/p/a", "rolled_back")]
)
def test_scratch_with_no_copy_is_named(sandbox, agent, state):
    outcome = Guarded(sandbox, PACKAGES + AS_SCRATCH).reject(agent)
    assert outcome["state"] == state
    assert "node_modules/p/a" in outcome["message"]


def test_the_target_of_a_link_is_restored_or_saved(sandbox):
    repo = Guarded(sandbox, LINKED_ENV)
    rejected = repo.reject("echo KEY=2 > .env")
    repo.assert_rolled_back(rejected)
    assert repo.read(".env") == "SECRET=1\n"
    assert b"KEY=2\n" in saved_contents(rejected)

    kept = repo.attempt("echo KEY=2 > .env")
    assert [warning["path"] for warning in kept["warnings"]] == [".env"]
    assert b"SECRET=1\n" in saved_contents(kept)


def test_a_loss_in_a_linked_folder_is_named(sandbox):
    repo = Guarded(sandbox, 'mkdir "$OUT/data"; echo rows > "$OUT/data/a"; ln -s "$OUT/data" data.db')
    outcome = repo.reject("rm data.db/a")
    assert (outcome["diagnostic"], "data.db/a" in outcome["message"]) == ("rollback_failed", True)
    assert b"rows\n" in saved_contents(outcome)


def test_no_command_after_a_loss_takes_later_work(sandbox):
    repo = Guarded(sandbox, PACKAGES + 'git worktree add -q "$OUT/other"')
    repo.reject("rm node_modules/p/a")
    repo.shell(LATER_WORK)
    repo.remember()
    assert repo.attempt("true")["next_command"] == "cco recover --abandon"
    assert repo.recover()["next_command"] == "cco recover --abandon"
    assert repo.recover("--abandon")["exit"] == 0
    assert repo.changes == {}


def test_a_second_try_undoes_only_what_the_first_left(sandbox):
    repo = Guarded(sandbox)
    blocks_saving = (
        'for attempt in "$HOME"/.local/state/cco/runs/*/run-*/attempt-1; do chmod 500 "$attempt"; done'
    )
    failed = repo.reject(f"echo x > src/cart.py; mkdir new; touch new/agents; {blocks_saving}")
    assert failed["next_command"] == "cco recover"
    repo.shell(f"chmod 700 {failed['run_dir']}/attempt-1; touch new/mine\n" + LATER_WORK)
    assert "Permission denied" in repo.attempt("true")["message"]

    assert repo.recover()["state"] == "rolled_back"

    assert repo.git("log", "-1", "--format=%s") == "Mine"
    assert repo.git("status", "--porcelain", "-uall").split() == [
        "D",
        "docs/guide.md",
        "??",
        "new/mine",
        "??",
        "notes",
    ]
