"""A random run in place, among nested work trees, that is killed or finds the disk full at a random point."""

import random

from .disk import Guarded, read_disk
from .faulty import Fault, run_as_a_user

TREES = ("build/one", "vendor/deep/two")
SETUP = "".join(
    f"git worktree add -q {tree}; (cd {tree}; echo staged {tree} > README.md; git add .; echo {tree} > draft)\n"
    for tree in TREES
)
DELETIONS = [
    "git worktree remove --force {tree}",
    "git worktree remove --force {tree}; git branch -D $(basename {tree})",
    "rm -rf {tree}",
    "rm -rf {tree}; git worktree prune; git gc --prune=now",
    "mv {tree} src/moved",
    "git worktree move {tree} docs/moved",
    "git clean -ffdx",
    "rm -rf .git/worktrees",
]
EDITS = [
    "echo other > {tree}/draft",
    "rm {tree}/draft",
    "rm -r {tree}/docs",
    "echo new > {tree}/new",
    "echo work > src/cart.py",
    "echo work > README.md; git commit -am Work",
    "rm .env",
]


def _agent(rng):
    steps = rng.choices(EDITS, k=rng.randrange(4)) + rng.choices(DELETIONS, k=rng.choice([0, 1, 1, 2]))
    rng.shuffle(steps)
    return "set +e\n" + "".join(step.format(tree=rng.choice(TREES)) + "\n" for step in steps) + "exit 1"


def _fault(rng):
    stage = rng.choice(["take_snapshot.take_snapshot", *["rollback.roll_back"] * 5])
    return Fault(rng.choice(["SIGKILL", "ENOSPC"]), stage, rng.randrange(rng.choice([20, 120])))


def assert_nothing_is_lost(sandbox, seed):
    rng = random.Random(seed)
    repo = Guarded(sandbox, SETUP)
    questions = "".join(
        f"git -C {tree} symbolic-ref HEAD; git -C {tree} show HEAD :README.md;" for tree in TREES
    )
    questions += "git rev-parse HEAD; git ls-files --stage; git worktree list"
    answers = repo.shell(questions)

    agent = _agent(rng)
    run_as_a_user(repo, repo.arguments(agent), _fault(rng))
    if rng.random() < 0.5:
        run_as_a_user(repo, ["recover", "--force"], _fault(rng))
    outcome = repo.recover("--force")

    assert outcome["exit"] == 0, (agent, outcome)
    assert repo.shell(questions) == answers, agent
    state = read_disk(sandbox.home)
    for name, (before, _) in repo.changes.items():
        if name.startswith(".git/"):
            continue
        # Only an edit in a work tree that was not deleted may stay, and then the old content is saved.
        assert name.startswith(TREES), (agent, name)
        assert name.endswith(("/draft", "/new", "/docs", "/docs/guide.md")), (agent, name)
        if before and before[1]:
            assert before in [found for path, found in state.items() if path.endswith(f"/before/{name}")], (
                agent
            )
