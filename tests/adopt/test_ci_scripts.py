"""Finding the scripts that CI runs."""

import json
import random

import pytest

from cco_action.adopt.ci_scripts import ci_scripts

CI = ".github/workflows/ci.yml"
FILES = dict.fromkeys(
    ["a.sh", "Makefile", "docs/Makefile", "scripts/a.py", "scripts/b c.sh", "web/a.sh", "web/gen.js", "src/main.py",
     "shop/__init__.py", "shop/cli.py", "tests/run.py", "scripts/test_a.py"], ""
) | {"web/package.json": json.dumps({"scripts": {"all": "npm run gen && npm run all", "gen": "node gen.js"}})}  # fmt: skip


def found(text, file=CI, **more):
    files = {**FILES, file: text, **more}
    return [path for path in ci_scripts(files, lambda path: files[path].encode()) if path != file]


@pytest.mark.parametrize(
    ("run", "scripts"),
    [
        ("./a.sh --fast", ["a.sh"]),
        ('bash -euo pipefail "scripts/b c.sh"', ["scripts/b c.sh"]),
        ("A=1 uv run --with x \\\n  python3 -u scripts/a.py web/gen.js", ["scripts/a.py"]),
        ('echo "v=$(python scripts/a.py)" | tee out', ["scripts/a.py"]),
        ("if ! sudo -E ./a.sh; then exit 1; fi", ["a.sh"]),
        ("cd web\n./a.sh", ["web/a.sh"]),
        ("(cd web && node gen.js); ./a.sh", ["a.sh", "web/gen.js"]),
        ("cd web; ${{ github.workspace }}/a.sh ${{ a || 'b' }}", ["a.sh"]),
        ("python .\\scripts\\a.py", ["scripts/a.py"]),
        ("cd web && npm run all", ["web/gen.js"]),
        ("make test", ["Makefile"]),
        ("make -C docs html", ["docs/Makefile"]),
        ("cat a.sh; ruff check scripts/a.py; echo './a.sh'", []),
        ("# ./a.sh\ncat <<EOF\n./a.sh\nEOF\nweb/a.sh", ["web/a.sh"]),
        ("./gone.sh; ../outside.sh; python -m pytest scripts/a.py", []),
        ("python src/main.py; python shop/cli.py; python tests/run.py; python scripts/test_a.py", []),
    ],
)
def test_a_step(run, scripts):
    assert found(json.dumps({"jobs": {"a": {"steps": [{"run": run}]}}})) == scripts


@pytest.mark.parametrize(
    ("file", "text", "scripts"),
    [
        (CI, "jobs: {a: {defaults: {run: {working-directory: web}}, steps: [run: ./a.sh]}}", ["web/a.sh"]),
        (CI, "\ufeffsteps:\r\n- {run: ./a.sh, working-directory: ./web}\r\n", ["web/a.sh"]),
        (CI, "on: {push: {paths: [a.sh]}}\nname: ./a.sh", []),
        (".gitlab-ci.yml", ".a: &a [cd web, ./a.sh]\nb: {script: [*a, !reference [.a]]}", ["web/a.sh"]),
        (".gitlab-ci.yml", "spec: {}\n---\nb: {before_script: $CI_PROJECT_DIR/a.sh}", ["a.sh"]),
        (".circleci/config.yml", "working_directory: ~/repo\nsteps: [run: {command: ./a.sh}]", ["a.sh"]),
        ("docs/example.yml", "run: ./a.sh", []),
        pytest.param(CI, "run: [", [], id="broken"),
        pytest.param(CI, "[" * 100_000, [], id="deep"),
        pytest.param(CI, "run: &a [*a, ./a.sh]", [], id="recursive"),
    ],
)
def test_a_ci_file(file, text, scripts):
    assert found(text, file) == scripts


def test_includes_and_local_actions_are_followed():
    included = {"ci/jobs.yml": "include: ci/jobs.yml\na: {script: ./a.sh}"}
    assert found("include: [local: /ci/jobs.yml]", ".gitlab-ci.yml", **included) == ["a.sh", "ci/jobs.yml"]
    actions = {"ci/up/action.yml": "runs: {steps: [run: ./a.sh]}", "action.yml": "run: web/a.sh"}
    assert found("steps: [uses: ./ci/up, uses: ./]", **actions) == ["a.sh", "ci/up/action.yml"]


def test_any_shell_text_gives_only_files_that_exist():
    pieces = [
        "cd",
        "a.sh",
        "..",
        "'",
        '"',
        "$(",
        ")",
        "(",
        "\n",
        "<<E",
        "\\",
        "npm",
        "run",
        "make",
        "-f",
        "uv",
        "&&",
    ]
    generator = random.Random(1)
    for _ in range(200):
        run = " ".join(generator.choices(pieces, k=8))
        assert set(found(json.dumps({"run": run}))) <= set(FILES)
