"""Whatever a random agent does in its clone, the user has what they had, and at most a new branch.

CCO_TEST_SEEDS=300 tries more seeds.
"""

import os
import random
import shlex

import pytest
from support.cloned import Cloned

SEEDS = range(int(os.environ.get("CCO_TEST_SEEDS", "3")))
PATHS = [
    "src",
    "src/cart.py",
    "src/é\n x",
    "src/a/b",
    "docs",
    ".env",
    "node_modules",
    "node_modules/x",
    "build",
]
STEPS = [
    "mkdir -p $(dirname {a}); echo new >> {a}",
    "rm -rf {a}",
    "rm -rf {a}; mkdir -p {a}; echo new > {a}/inner",
    "rm -rf {a}; echo new > {a}",
    "rm -rf {a}; mkfifo {a}.pipe",
    "mv {a} {b}",
    "chmod -R {mode} {a}",
    ": > .gitignore",
    "git init -q {a}",
    "git add -Af; git commit --amend -m Mine",
    "git clean -ffdx",
    "git stash -u",
    "git switch -c side; git branch -D main",
    "git push --all --force; git push origin HEAD:refs/heads/pushed",
    'git config core.hooksPath src; git config core.worktree "$OUT"',
    "git reflog expire --expire=now --all; git gc --prune=now",
    "find .git/objects $(cat .git/objects/info/alternates)/pack -type f -exec chmod u+w {{}} +",
    'find .git -type f | while read -r file; do chmod u+w "$file"; echo bad > "$file"; done',
    "rm -rf .git",
]
# Nothing follows these, since a later write through the link would be one outside the clone.
LAST_STEPS = [
    "true",
    "true",
    "exit 1",
    'rm -rf {a}; ln -s "$OUT/../work"/{b} {a}',
    'rm -rf .git; ln -s "$OUT/../work/.git" .git',
]
USERS_WORK = """
git gc -q; echo stashed > README.md; git stash -q; echo staged > src/new; git add src/new; echo wip >> src/cart.py
mkdir node_modules; echo one > node_modules/x
"""


def random_agent(rng):
    steps = [*rng.choices(STEPS, k=6), rng.choice(LAST_STEPS)]
    lines = ["set +e"]
    for step in steps:
        a, b = map(shlex.quote, rng.sample(PATHS, 2))
        lines.append(step.format(a=a, b=b, mode=rng.choice(["a-w", "+x", "000"])))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_users_repository_is_as_it_was(sandbox, seed):
    repo = Cloned(sandbox, USERS_WORK, runner="carry: [.env]")
    agent = random_agent(random.Random(seed))
    outcome = repo.isolated(agent, "true", allow="**")
    assert outcome["exit"] in (0, 1), outcome
    assert (repo.changes_but_the_branch, repo.clones) == ({}, []), agent
    if outcome["branch"]:
        assert sorted(repo.delivered(outcome)) == outcome["changed_files"]
        assert ".env" not in outcome["changed_files"]
    else:
        assert repo.changes == {}
    repo.git("fsck", "--no-dangling")
