"""Which runner a command is, and how cco starts it."""

import json
import os
import shlex

import pytest
from support.checkouts import Tree

from cco_action.errors import CcoError
from cco_action.retest.runners.base import Selection
from cco_action.retest.runners.known import runner_for


def name_of(command, manifest=None):
    runner = runner_for(command, {"package.json": manifest}.get)
    return runner and type(runner).__name__


def scripts(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.mark.parametrize(("runner", "commands"), [
    ("Pytest", [
        "pytest -q", ".venv/bin/pytest", "python -m pytest", "python3.12 -W error -m pytest", "coverage run -m pytest",
        "uv run pytest", "uv run --frozen --with pytest python -m pytest", "poetry run pytest", "pdm run pytest",
        "env A=b uv run --extra test pytest -k node",
    ]),
    ("Jest", ["yarn jest", "node_modules/.bin/jest", "node --experimental-vm-modules node_modules/jest/bin/jest.js"]),
    ("Vitest", ["npx vitest run", "npx --yes vitest@4", "pnpm exec vitest", "npm exec -- vitest --watch=false"]),
    ("Mocha", ["npx c8 --reporter text mocha", "pnpm mocha"]),
    ("NodeRunner", ["node --test", "node --import tsx --test test/jest.js", "npx tsx --test"]),
    ("GoTest", ["go test ./...", "go -C api test -race ./..."]),
    ("CargoTest", ["cargo test", "cargo +nightly test --workspace"]),
    (None, [
        "make test", "tox -e pytest", "uv run tox pytest", "echo pytest", "python -m unittest", "python -I -m pytest",
        "node test.js", "node --test --watch", "jest --watchAll", "vitest watch", "mocha -w", "npm test",
        "go vet ./...", "go test -fuzz=Parse", "cargo nextest run", "cargo test --no-run",
    ]),
])  # fmt: skip
def test_commands(runner, commands):
    assert {command: name_of(command) for command in commands} == dict.fromkeys(commands, runner)


@pytest.mark.parametrize(("command", "manifest", "runner"), [
    ("npm test", scripts(test="jest --coverage"), "Jest"),
    ("npm run -s test -- --verbose", "\ufeff" + scripts(test="cross-env TZ=UTC jest"), "Jest"),
    ("env CI=1 pnpm test", scripts(test="TZ=UTC vitest"), "Vitest"),
    ("yarn run test", scripts(test="npm run unit", unit="mocha 'test/**/*.js'"), "Mocha"),
    ("npm test", scripts(test="node --test test/*.js"), "NodeRunner"),
    ("npm test", scripts(test="jest --watch"), None),
    ("npm test", scripts(test="jest || true"), None),
    ("npm test", scripts(test="jest $FLAGS"), None),
    ("npm test", scripts(test="npm test"), None),
    ("npm test", scripts(test=""), None),
    ("npm test", scripts(test=["jest"]), None),
    ("npm test --workspaces", scripts(test="jest"), None),
    ("yarn jest", scripts(jest="exit 0; jest"), None),
    ("npm test", "{", None),
    ("npm test", "[]", None),
])  # fmt: skip
def test_scripts(command, manifest, runner):
    assert name_of(command, manifest.encode()) == runner


def test_a_command_that_needs_a_shell_is_refused():
    with pytest.raises(CcoError, match="shell"):
        name_of("pytest | tee log")


@pytest.mark.parametrize(("command", "expected"), [
    ("env PYTHONPATH=src pytest -x", "env PYTHONPATH=src:@ pytest -p cco_pytest_reporter -x"),
    ("jest --bail 2 -u -- a", "jest --ci --bail=0 --reporters=default --reporters=@/jest.cjs -- a"),
    ("vitest --bail=1 -u a", "vitest a --run --bail=0 --reporter=default --reporter=@/vitest.mjs"),
    ("mocha -b -R dot a", "mocha a --no-bail --no-parallel --reporter @/mocha.cjs"),
    ("node --test --test-reporter tap a", "node --require=@/node_preload.cjs --test-reporter=@/node.cjs --test a"),
    ("go test -failfast -args x", "go test -failfast -json -count=1 -failfast=false -exec=sh '@/go_exec.sh' -args x"),
    ("cargo test -q -- --nocapture a", "cargo test --no-fail-fast --color=never --message-format=json -- a"),
])  # fmt: skip
def test_a_report_is_asked_for_and_fail_fast_is_off(tmp_path, command, expected):
    tree = Tree(tmp_path, {})
    argv = tree.invocation(command).argv
    assert " ".join(argv).replace(str(tree.checkout.report_folder), "@") == expected


def test_a_script_runs_as_npm_would_run_it(sandbox, tmp_path):
    manifest = scripts(pretest="tsc", test="A='b c' mocha test/*.js 'spec/*.js'")
    tree = Tree(tmp_path, {"package.json": manifest, "spec/a.js": ""})
    sandbox.script(tree.root / "node_modules/.bin/npm", 'echo "$@"; mkdir test; touch test/built.js')
    sandbox.script(tree.root / "node_modules/.bin/mocha", 'echo "$A|$1|$2|$3|$npm_lifecycle_event"')
    argv, variables = tree.invocation("npm test -- '$x'")
    printed = sandbox.run(*argv, cwd=tree.root, env=variables).ok().stdout
    assert printed == "run pretest\nb c|test/built.js|spec/*.js|$x|test\n"


@pytest.mark.parametrize(("command", "wanted", "packages"), [
    ("go test ./...", ["a/a_test.go", "tools/b/b_test.go", "_old/c_test.go"], ["./a/..."]),
    ("go test ./...", ["a/a_test.go", "root_test.go"], ["./..."]),
    ("go test ./b", ["a/a_test.go"], ["./b"]),
    ("go test -coverpkg ./... ./b", ["a/a_test.go"], ["-coverpkg", "./...", "./b"]),
])  # fmt: skip
def test_go_runs_no_package_that_the_plain_command_would_not(tmp_path, command, wanted, packages):
    tree = Tree(tmp_path, {"go.mod": "", "tools/go.mod": ""})
    assert tree.invocation(command, Selection(wanted, [])).argv[2:-4] == packages


def test_vitest_leaves_out_whole_folders(tmp_path):
    tree = Tree(tmp_path, {})
    selection = Selection(["a/one.test.js"], ["a/[id].test.js", "b/c/one.test.js", "b/two.test.js"])
    line = shlex.join(tree.invocation("vitest", selection).argv[-2:]).replace(str(tree.root), "")
    assert line == r"'--exclude=/a/\[id\].test.js' '--exclude=/b/**'"


def test_cargo_rebuilds_a_file_that_looks_old(tmp_path):
    tree = Tree(tmp_path, {"src/lib.rs": ""})
    os.utime(tree.root / "src/lib.rs", (0, 0))
    variables = tree.invocation("cargo test").variables
    assert (tree.root / "src/lib.rs").stat().st_mtime > 0
    assert variables["CARGO_TARGET_DIR"] == str(tree.checkout.build_folder / "target")
