"""Whatever a random agent does to a random repository, the rollback undoes it.

CCO_TEST_SEEDS=300 tries more seeds.
"""

import os
import random
import shlex

import pytest
from support.disk import Guarded, saved_contents

SEEDS = range(int(os.environ.get("CCO_TEST_SEEDS", "12")))
PARTS = ["src", "docs", "build", "vendor", "README.md", ".env", "a.db", "a b", "é\n", "-x", "__pycache__"]

FILE_STEPS = [
    "mkdir -p {parent}; echo {text} > {a}",
    "mkdir -p {parent}; printf '\\0\\r\\n{text}' >> {a}",
    "rm -rf {a}",
    "rm -rf {a}; mkdir -p {a}",
    "rm -rf {a}; echo {text} > {a}",
    "rm -rf {a}; ln -s {b} {a}",
    "mv {a} {b}",
    "cp -R {a} {b}",
    "chmod {mode} {a}",
    "echo {pattern} >> .gitignore",
    "git init -q {a} && git -C {a} commit --allow-empty -m {text}",
]
GIT_STEPS = [
    "git add -A; git commit -m {text}",
    "git add -f {a}",
    "git switch -c {branch}",
    "git switch {branch}",
    "git switch --detach",
    "git branch -D {branch}",
    "git tag -f -m {text} v-{branch}",
    "git stash -u",
    "git stash drop",
    "git update-index --assume-unchanged {a}",
    "git update-index --skip-worktree {a}",
    "git config core.autocrlf input",
    "git pack-refs --all",
    "git gc",
    "echo true {text} > .git/hooks/post-merge",
]
AGENT_STEPS = [
    ": > .gitignore",
    "git add -Af; git commit --amend -m {text}",
    "git clean -ffdx",
    "git reset --hard HEAD~",
    "git rm -r --cached .",
    "git merge --no-commit --no-ff {branch}",
    "git rebase {branch}",
    "git switch --orphan {branch}",
    "git stash pop",
    "git stash clear; git reflog expire --expire=now --all; git gc --prune=now",
    "git worktree add {a}",
    "rm -rf .git/{inner}",
    "echo {text} > .git/{inner}",
    "rm -rf .git; git init",
    "chmod a-w {a}",
    "chmod 0 {a}",
]
TIDY = "git add -A; git commit -m Tidy; git reset --hard; git clean -ffd"


def script(rng, steps, length):
    """Many steps fail, as an agent's do; the script goes on."""

    def path():
        return "./" + "/".join(rng.choices(PARTS, k=rng.choice([1, 1, 2])))

    def step():
        a = path()
        values = {
            "a": a,
            "parent": os.path.dirname(a),
            "b": path(),
            "text": f"text{rng.randrange(1000)}",
            "mode": rng.choice(["700", "755", "775"]),
            "pattern": rng.choice(["docs/", "!.env", "/a*"]),
            "branch": rng.choice(["main", "one", "two", "one/more"]),
            "inner": rng.choice(["HEAD", "index", "config", "refs", "logs", "objects", "packed-refs"]),
        }
        return rng.choice(steps).format_map({name: shlex.quote(value) for name, value in values.items()})

    return "set +e\n" + "".join(f"{step()}\n" for _ in range(length))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rollback_undoes_anything(sandbox, seed):
    rng = random.Random(seed)
    setup = script(rng, FILE_STEPS + GIT_STEPS, rng.randrange(30)) + TIDY
    repo = Guarded(sandbox, setup, INIT_OPTIONS=rng.choice(["", "", "--object-format=sha256"]))
    agent = script(rng, FILE_STEPS * 2 + GIT_STEPS + AGENT_STEPS, rng.randrange(1, 25))

    outcome = repo.reject(agent + "echo the last word > notes")

    repo.assert_rolled_back(outcome)
    assert b"the last word\n" in saved_contents(outcome)
