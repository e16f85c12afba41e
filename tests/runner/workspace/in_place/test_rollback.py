"""After a rollback the repository is byte for byte as it was, and the agent's work is saved."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support.disk import Guarded, read_disk, saved_contents

EDIT = "echo 'PRICE = 1' >> src/cart.py\n"
COMMIT = EDIT + "git commit -qam Prices\n"
SIDE = "git switch -qc side; echo side > src/cart.py; git commit -qam Side; git switch -q main\n"
DIVERGED = SIDE + "echo main > src/cart.py; git commit -qam Main\n"
STASHES = "for n in 1 2; do echo $n > README.md; git stash -q; done\n"
NESTED = "git init -q vendor/lib; (cd vendor/lib; echo a > a; git add a; git commit -qm A; echo b > b)\n"
LIBRARY = 'git init -q "$OUT/lib"; (cd "$OUT/lib"; echo a > a; git add a; git commit -qm A)\n'
ADD_SUBMODULE = 'git -c protocol.file.allow=always submodule -q add "$OUT/lib" lib\n'
SUBMODULE = LIBRARY + ADD_SUBMODULE + "git commit -qm Lib\n"
PACKAGES = "mkdir -p node_modules/p; echo one > node_modules/p/a; echo other > node_modules/p/b\n"
INNER_TREE = "git worktree add -q build/tree; echo draft > build/tree/draft\n"
PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now\n"
ODD_NAMES = r"""for name in 'a b' -rf ':(top)x' '"q"' 'é*' 'back\slash' "$(printf 'new\nline')" "$(printf '\377')"; do"""


def budget(megabytes):
    policy = f"runner: {{snapshot_budget_mb: {megabytes}}}"
    return f"echo '{policy}' > .cco.yaml; git add .cco.yaml; git commit -qm Budget\n"


CASES = {
    "force-added .env": ("", "git add -f .env; git commit -qm Oops"),
    "un-ignored .env": ("", ": > .gitignore; git add -A; echo MORE=1 >> .env"),
    "git clean": (NESTED + "mkdir -p empty/inner", "git clean -qffdx"),
    "new nested repository": ("", NESTED.replace("vendor", "src")),
    "commit in a nested repository": (NESTED, "cd vendor/lib; git add b; git commit -qm B; git gc -q"),
    "empty folders": ("mkdir -p keep/inner filled", "rmdir keep/inner; mkdir -p new/inner; touch filled/x"),
    "stashes": (STASHES, "git stash pop -q; git stash clear; git stash -qa"),
    "another branch": (SIDE, "git switch -q side; git reset -q --hard main\n" + COMMIT),
    "tags and branches": (
        SIDE + "git tag -am One v1",
        "git tag -d v1; git branch -D side; git branch side/x",
    ),
    "index flags": (
        "git update-index --skip-worktree README.md; git update-index --assume-unchanged src/cart.py\n"
        "echo mine | tee README.md > src/cart.py",
        "git update-index --no-skip-worktree README.md; git checkout -q README.md\n" + EDIT,
    ),
    "split index": ("git update-index --split-index", COMMIT + "git update-index --no-split-index"),
    "sparse checkout": (
        "git sparse-checkout set --sparse-index src",
        "git sparse-checkout disable\n" + COMMIT,
    ),
    "autocrlf": (
        "git config core.autocrlf true; rm README.md; git checkout -q .",
        "echo x | tee README.md src/*",
    ),
    "filter": (
        "git config filter.up.clean 'tr a-z A-Z'; echo '*.txt filter=up' > .gitattributes\n"
        "echo lower > a.txt; git add -A; git commit -qm Filter",
        "rm a.txt; git checkout -q a.txt",
    ),
    "config and hooks": (
        "echo true > .git/hooks/pre-push; chmod +x .git/hooks/pre-push",
        "rm -r .git/hooks; git config core.hooksPath src; echo '*' > .git/info/exclude",
    ),
    "commit in a submodule": (
        SUBMODULE,
        "cd lib; echo b > a; git commit -qam B; cd ..; git commit -qam Bump",
    ),
    "removed submodule": (SUBMODULE, "git submodule -q deinit -f lib; git rm -q lib; rm -rf .git/modules"),
    "LFS objects": (
        "mkdir -p .git/lfs/objects/ab/cd; echo large > .git/lfs/objects/ab/cd/abcd",
        "rm -rf .git",
    ),
    "new submodule": (LIBRARY, ADD_SUBMODULE),
    "detached HEAD": ("git switch -q --detach\n" + COMMIT, "git switch -q main\n" + PRUNE),
    "half-done merge": (DIVERGED, "! git merge side"),
    "half-done rebase": (DIVERGED, "! git rebase side"),
    "stale lock": ("", EDIT + "touch .git/index.lock .git/refs/heads/main.lock"),
    "pruned commits": (SIDE + STASHES, "git branch -D side; git stash clear\n" + PRUNE),
    "pruned pack": (SIDE + "git gc -q", "git branch -D side\n" + PRUNE),
    "deleted .git": (SIDE + "mkdir .git/gitbutler; echo plan > .git/gitbutler/state", "rm -rf .git"),
    "fresh .git": (SIDE, "rm -rf .git; git init -q; git add -A; git commit -qm Fresh"),
    "fresh .git with another hash": (
        "",
        "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm Fresh; git gc -q",
    ),
    "unreadable .git files": ("", COMMIT + "chmod 0 .git/HEAD .git/index .git/config .git/refs"),
    "search and replace that reaches .git": ("", "find . -type f -exec sed -i 's/x/yy/' {} +"),
    "deleted work tree": (SIDE, 'rm -rf "$PWD"'),
    "file and folder swap": ("", "rm -r README.md src; mkdir README.md; echo x | tee README.md/x > src"),
    "links": ("ln -s README.md a.log", "rm a.log .env; echo x > a.log; ln -s README.md .env; ln -s no src/x"),
    "odd names": (
        ODD_NAMES + ' echo old > "./$name"; done; git add -A; git commit -qm Odd',
        ODD_NAMES + ' mv "./$name" "src/$name"; done; git add -A',
    ),
    "modes": ("chmod 600 .env", "chmod 644 .env; chmod +x README.md; chmod 700 docs; chmod 0 src/cart.py"),
    "read-only folders": (
        "chmod 555 docs",
        "chmod 755 docs; mkdir -p docs/a/b; touch docs/a/b/c; chmod -R a-w docs; chmod 0 src docs/a",
    ),
    "pipes": ("mkfifo old.log", "touch old.log; mkfifo src/pipe"),
    "caches": ("", "mkdir src/__pycache__; touch src/__pycache__/cart.pyc src/.cart.py.swp"),
    "new package": (PACKAGES, "mkdir node_modules/q; touch node_modules/q/a node_modules/p/c"),
    "moved packages": (PACKAGES, "mv node_modules src/moved; ln -s src/moved node_modules"),
    "swapped files with no copy": (PACKAGES, "cd node_modules/p; mv a c; mv b a; mv c b"),
    "file with no copy in its own place": (PACKAGES, "cd node_modules/p; mv a c; mkdir a; mv c a/a"),
    "file with no copy in a folder's place": (PACKAGES, "rm -r docs; mv node_modules/p/a docs"),
    "link to a file with no copy": (PACKAGES, "ln node_modules/p/a a; ln node_modules/p/b src/b"),
    "new inner work tree": ("", INNER_TREE),
    "moved inner work tree": (INNER_TREE, "mv build src/build"),
    "deleted .git of two work trees": ('git worktree add -q "$OUT/other"', "rm -rf .git"),
    "small files go first": (
        budget(1)
        + "mkdir build; for n in 1 2 3 4; do head -c 262144 /dev/zero > build/$n; done; echo 1 > dev.db",
        "rm dev.db .env",
    ),
}


# Cases that touch different paths share a run, which takes far longer than any one of them.
TOGETHER = [
    ["empty folders", "links", "pipes", "caches", "config and hooks", "stale lock"],
    ["new nested repository", "modes", "new package"],
    ["commit in a nested repository", "swapped files with no copy", "tags and branches"],
    ["odd names", "link to a file with no copy"],
    ["filter", "file with no copy in its own place"],
    ["force-added .env", "file with no copy in a folder's place"],
]
ALONE = [[case] for case in CASES if not any(case in group for group in TOGETHER)]


@pytest.mark.parametrize("cases", TOGETHER + ALONE, ids=", ".join)
def test_everything_is_as_it_was(sandbox, cases):
    setups, agents = zip(*(CASES[case] for case in cases), strict=True)
    repo = Guarded(sandbox, "\n".join(setups))
    repo.assert_rolled_back(repo.reject("\n".join(f"({agent}\n)" for agent in agents)))


def test_the_comparison_sees_what_a_hard_reset_loses(sandbox):
    repo = Guarded(sandbox, "mkdir empty")
    repo.shell("git add -f .env; git reset -q --hard; git clean -qfd")
    assert {".env", "empty", ".git/ORIG_HEAD"} <= repo.changes.keys()


def test_unborn_head(sandbox):
    repo = Guarded(sandbox, start="git init -q; echo .env > .git/info/exclude; echo A=1 > .env")
    repo.assert_rolled_back(repo.reject("touch a; git add -f a .env; git commit -qm First"))


def test_sha256(sandbox):
    repo = Guarded(sandbox, SIDE, INIT_OPTIONS="--object-format=sha256")
    repo.assert_rolled_back(repo.reject(COMMIT + "git branch -D side\n" + PRUNE))


def test_nothing_is_written_through_a_link(sandbox):
    repo = Guarded(sandbox, 'mkdir docs/api "$OUT/api"; echo theirs > "$OUT/guide.md"; chmod 500 "$OUT/api"')
    outside = read_disk(repo.outside)
    repo.assert_rolled_back(repo.reject('rm -r docs .env; ln -s "$OUT" docs; ln -s "$OUT/guide.md" .env'))
    assert read_disk(repo.outside) == outside


@pytest.mark.parametrize("linked", [False, True], ids=["main work tree", "linked work tree"])
def test_work_in_another_work_tree_stays(sandbox, linked):
    repo = Guarded(sandbox, SIDE + STASHES + 'git worktree add -q "$OUT/other"')
    other = repo.outside / "other"
    if linked:
        repo.path, other = other, repo.path
        repo.remember()
    questions = (
        "git symbolic-ref HEAD; git rev-parse HEAD side; git stash list --format='%H %gs'; git ls-files -s"
    )
    before = repo.shell(questions)
    colleague = f"(cd '{other}'; echo theirs > README.md; git commit -qam Theirs)\n"

    outcome = repo.reject(colleague + COMMIT + "git branch -D side; git stash drop 1; git switch -qc new")

    assert outcome["state"] == "rolled_back"
    assert "refs/heads/new" in outcome["message"]
    assert repo.shell(questions) == before
    assert [name for name in repo.changes if not name.startswith(".git/")] == []
    assert repo.git("-C", other, "log", "-1", "--format=%s") == "Theirs"
    assert repo.git("-C", other, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("setup", "agent", "lost"),
    [
        (PACKAGES, "rm node_modules/p/a", "node_modules/p/a"),
        (budget(1) + "head -c 2000000 /dev/zero > big.db", "echo row >> big.db", "big.db"),
        (INNER_TREE, "rm -rf build/tree", "build/tree"),
    ],
    ids=["dependency", "past the budget", "inner work tree"],
)
def test_what_has_no_copy_is_reported(sandbox, setup, agent, lost):
    repo = Guarded(sandbox, setup)

    outcome = repo.reject(EDIT + agent)

    assert (outcome["exit"], outcome["state"], outcome["diagnostic"]) == (1, "blocked", "rollback_failed")
    assert lost in outcome["message"]
    assert all(name.startswith(lost) for name in repo.changes)
    assert repo.attempt("true")["diagnostic"] == "recovery_needed"
    repo.remember()
    repo.cco(*outcome["next_command"].split()[1:]).ok()
    assert repo.changes == {}
    assert repo.attempt("true")["state"] == "ready"


@pytest.fixture
def other_file_system(tmp_path):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second file system")
    folder = tempfile.mkdtemp(dir="/dev/shm")
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    "case", ["pruned pack", "deleted .git", "read-only folders", "modes", "pipes", "moved packages"]
)
def test_state_on_another_file_system(sandbox, other_file_system, case):
    setup, agent = CASES[case]
    repo = Guarded(sandbox, setup, XDG_STATE_HOME=other_file_system)
    repo.assert_rolled_back(repo.reject(agent))


def test_objects_too_large_to_copy_to_another_file_system(sandbox, other_file_system):
    large = (
        "git switch -qc side; head -c 2000000 /dev/urandom > a; git add a; git commit -qm A; git switch -q -"
    )
    repo = Guarded(sandbox, budget(1) + large, XDG_STATE_HOME=other_file_system)
    repo.assert_rolled_back(repo.reject("git branch -D side\n" + PRUNE))

    outcome = repo.reject("rm -rf .git")

    assert (outcome["diagnostic"], outcome["next_command"]) == ("rollback_failed", "cco recover --abandon")
    assert len(repo.changes) == 1


@pytest.mark.parametrize("case", ["file and folder swap", "odd names", "autocrlf", "fresh .git"])
def test_the_patch_brings_the_work_back(sandbox, case):
    setup, agent = CASES[case]
    repo = Guarded(sandbox, setup)
    more = "printf '\\0\\1' > docs/image; chmod +x docs/guide.md; ln -s guide.md docs/link"
    outcome = repo.reject(f'{agent}\n{more}; cp -a . "$OUT/work"')

    repo.git("-c", "core.autocrlf=false", "apply", Path(outcome["run_dir"], "rejected.patch"))

    now, wanted = (
        {name: state for name, state in read_disk(root).items() if not name.startswith(".git/")}
        for root in (repo.path, repo.outside / "work")
    )
    assert now == wanted


def test_ignored_and_staged_work_is_saved_but_not_in_the_patch(sandbox):
    repo = Guarded(sandbox)
    outcome = repo.reject("echo KEY=2 > .env; echo rows > a.db; echo staged > a; git add a; echo later > a")
    assert {b"KEY=2\n", b"rows\n", b"staged\n", b"later\n"} <= saved_contents(outcome)
    assert ".env" not in Path(outcome["run_dir"], "rejected.patch").read_text()


def test_the_bundle_holds_the_agents_commits(sandbox):
    repo = Guarded(sandbox)
    outcome = repo.reject(
        COMMIT + EDIT + "git stash -qm Half; git switch -qd; git commit -qm Loose --allow-empty"
    )
    repo.shell(PRUNE)
    (bundle,) = Path(outcome["run_dir"]).rglob("commits.bundle")

    repo.git("fetch", "-q", bundle, "refs/*:refs/saved/*")

    assert {"Prices", "Loose", "On main: Half"} <= set(repo.git("log", "--all", "--format=%s").split("\n"))
