"""What an agent can do to a repository. Each case is shell code: the user's setup, and the agent's work."""

from .disk import Guarded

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
GOOD_WORK = "echo work > src/cart.py; git add src"
BAD_WORK = (
    "echo work > README.md; git commit -qam Work; rm -r .env docs; ln -s src docs; mkdir -p a/b; touch a/b/c"
)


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
    "deleted inner work tree": (INNER_TREE, "git worktree remove --force build/tree"),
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


def assert_undone(sandbox, cases):
    setups, agents = zip(*(CASES[case] for case in cases), strict=True)
    repo = Guarded(sandbox, "\n".join(setups))
    repo.assert_rolled_back(repo.reject("\n".join(f"({agent}\n)" for agent in agents)))
