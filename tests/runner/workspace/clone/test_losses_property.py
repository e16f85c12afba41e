"""Whenever an isolated run is killed or its disk fills up, the user's files stay and the agent's work can be had."""

import json
import random

import pytest
from support.cloned import Cloned
from support.faulty import Fault, run_as_a_user

NESTED = "git worktree add -qb side build/side; echo mine > build/side/draft"
WORK = "echo 'ITEMS = [1]' > src/cart.py; echo new > src/new.py; echo ignored > src/a.log"


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_lost(sandbox, seed):
    chance = random.Random(seed)
    repo = Cloned(sandbox, NESTED)
    fault = Fault(("SIGKILL", "ENOSPC")[seed % 2], "attempt.agent_ended", chance.randrange(1, 40))
    verify = chance.choice(["true", "false"])
    options = ["--goal", "Add prices", "--allow", "src/", "--verify", verify, "--json"]
    result = run_as_a_user(repo, ["run", *options, "--", "sh", "-ec", WORK], fault)
    assert (repo.outside / "struck").exists() and repo.changes_but_the_branch == {}
    if fault.kind == "ENOSPC":
        assert "space" in result.stdout.lower(), result.output

    (run,) = json.loads(repo.cco("runs", "--json").stdout)["runs"]
    repo.cco("runs", "apply", run["id"]).ok()
    assert (repo.read("src/cart.py"), repo.read("src/new.py")) == ("ITEMS = [1]\n", "new\n")
    assert [file.read_text() for file in sandbox.home.rglob("a.log")] == ["ignored\n"]
    assert (repo.read("build/side/draft"), repo.clones) == ("mine\n", [])
