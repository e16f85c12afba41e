import random

import pytest
from support.memory import compare

from cco_action.content.settings import files
from cco_action.content.settings.review import findings
from cco_action.content.settings.tools import TOOLS

SOURCES = dict.fromkeys(
    [
        "src/cart.py", "src/tax.py", "tests/test_cart.py", "tests/unit/test_tax.py", "src/cart.ts", "lib/tax.ts",
        "src/cart.test.ts", "lib/tax.test.ts", "pkg/cart.go", "src/lib.rs", "src/test/java/CartTest.java",
    ],
    "",
)  # fmt: skip
CI = ".github/workflows/ci.yml"
JOB = "on: [push]\njobs:\n  main:\n    steps:\n      - uses: actions/checkout@v4\n      - %s\n"
RUN = JOB % "run: %s"
SCRIPT = '{"scripts": {"test": "%s"}}'
PYTEST = "[tool.pytest.ini_options]\n%s\n"
RUFF = "[tool.ruff.lint]\nselect = ['E', 'F']\n%s\n"
VITEST = "export default defineConfig({test: {%s}})"
ESLINT = "export default tseslint.config(js.configs.recommended, %s)"
POM = "<project><build><plugins><plugin><artifactId>%s</artifactId>%%s</plugin></plugins></build></project>"
SUREFIRE = POM % "maven-surefire-plugin" % "<configuration>%s</configuration>"
HOOK = "def pytest_collection_modifyitems(items):\n    %s\n"
MAIN = "package cart\nfunc TestMain(m *testing.M) {\n%s\n}\n"

# The file, its text with a gap, and what fills the gap before and after. The way back must give no finding.
# fmt: off
WEAKER = [
    ("pyproject.toml", "[tool.coverage.report]\n%s\n", "fail_under = 90", "fail_under = 40"),
    ("pyproject.toml", "[tool.coverage.report]\n%s\n", "fail_under = 90", ""),
    ("pyproject.toml", "[project]\n%s\n", "[tool.mypy]\nstrict = true", ""),
    ("pyproject.toml", PYTEST, "", "addopts = '--ignore=tests/unit'"),
    ("pyproject.toml", PYTEST, "", "addopts = ['-k', 'not tax']"),
    ("pyproject.toml", PYTEST, "addopts = '-m \"not a\"'", "addopts = '-m \"not a and not b\"'"),
    ("pyproject.toml", PYTEST, "testpaths = ['tests']", "testpaths = ['tests/unit']"),
    ("pyproject.toml", PYTEST, "filterwarnings = ['error']", ""),
    ("pyproject.toml", RUFF, "", "ignore = ['E501']"),
    ("pyproject.toml", RUFF, "", "per-file-ignores = {'src/cart.py' = ['F401']}"),
    ("pyproject.toml", "[tool.ruff.lint]\nselect = [%s]", "'E', 'B'", "'E'"),
    ("pyproject.toml", "[tool.mypy]\nstrict = true\n%s", "", "disallow_untyped_defs = false"),
    ("pyproject.toml", "[tool.mypy]\n%s", "", "[[tool.mypy.overrides]]\nmodule = ['src.cart']\nignore_errors = true"),
    ("mypy.ini", "[mypy]\n%s", "", "[mypy-src.*]\nignore_errors = True"),
    ("mypy.ini", "[mypy]\n%s", "", "exclude = ^src/(cart|tax)\\.py$"),
    ("setup.cfg", "[coverage:report]\nfail_under = %s", "90", "80"),
    ("setup.cfg", "[flake8]\nper-file-ignores = src/tax.py:E1 %s", "", "src/cart.py:F401,E2"),
    ("pytest.ini", "[pytest]\naddopts = %s", "--cov-fail-under=90", "--cov-fail-under 9"),
    ("pytest.ini", "[pytest]\naddopts = %s", "-q", "--deselect tests/test_cart.py::test_total"),
    ("tox.ini", "[testenv]\ncommands = %s", "pytest", "- pytest"),
    (".coveragerc", "[run]\nomit =\n  tests/*\n  %s", "", "*/cart.py"),
    ("codecov.yml", "coverage: {status: {project: {default: {%s}}}}", "target: 90%", "target: 80%"),
    ("pyrightconfig.json", '{"typeCheckingMode": "%s"}', "strict", "basic"),
    ("package.json", SCRIPT, "jest", "true"),
    ("package.json", SCRIPT, "./run-all", "echo ok"),
    ("package.json", SCRIPT, "jest && eslint .", "eslint ."),
    ("package.json", SCRIPT, "jest", "jest; exit 0"),
    ("package.json", SCRIPT, "jest && tsc", "jest || true && tsc"),
    ("package.json", SCRIPT, "jest", 'echo ok", "old": "jest'),
    (CI, RUN, "pytest", "|\n          set +e\n          pytest\n          echo done"),
    (CI, RUN, "go test ./...", "go test ./cmd/... -short"),
    ("package.json", SCRIPT, "jest", "exit 0; jest"),
    ("package.json", SCRIPT, "jest", "npx jest --passWithNoTests"),
    ("package.json", SCRIPT, "eslint --max-warnings 0", "eslint --max-warnings 50"),
    ("package.json", '{"jest": {"coverageThreshold": {"global": {"lines": %s}}}}', "90", "9"),
    ("tsconfig.json", '{"compilerOptions": {"strict": %s,}} // note', "true", "false"),
    ("tsconfig.json", '{"include": [%s]}', '"src/**/*", "lib"', '"src/**/*"'),
    ("jest.config.js", "module.exports = {testPathIgnorePatterns: [%s]}", "", "'<rootDir>/lib/'"),
    ("vitest.config.ts", VITEST, "", "exclude: [...configDefaults.exclude, '**/cart.test.{ts,js}']"),
    ("vitest.config.ts", VITEST, "coverage: {thresholds: {lines: 90}}", "coverage: {}"),
    (".mocharc.yml", "bail: true\n%s", "", "grep: fast"),
    (".nycrc", '{"check-coverage": %s}', "true", "false"),
    ("eslint.config.js", ESLINT, "{rules: {eqeqeq: ['error', 'always']}}", "{rules: {eqeqeq: 'warn'}}"),
    ("eslint.config.js", ESLINT, "{}", "{files: ['src/**'], rules: {eqeqeq: 'off'}}"),
    ("eslint.config.js", ESLINT, "{}", "globalIgnores(['lib'])"),
    (".eslintrc.json", '{"extends": ["a"%s]}', ', "b"', ""),
    (".eslintignore", "dist\n%s", "", "src/cart.ts"),
    (".golangci.yml", "linters:\n  enable: [%s]", "govet, gosec", "govet"),
    (".golangci.yml", "linters:\n  exclusions:\n    rules: [%s]", "", "{path: 'cart\\.go', linters: [errcheck]}"),
    (".golangci.yml", "linters:\n  default: none\n  enable: [%s]", "govet, gosec", "gosec"),
    ("Cargo.toml", "[lints.clippy]\nall = '%s'", "deny", "allow"),
    (".config/nextest.toml", "[profile.default]\n%s", "", "default-filter = 'not test(cart)'"),
    ("pom.xml", SUREFIRE, "", "<testFailureIgnore>true</testFailureIgnore>"),
    ("pom.xml", SUREFIRE, "", "<excludes><exclude>**/CartTest.java</exclude></excludes>"),
    ("pom.xml", POM % "jacoco-maven-plugin", "<limit><minimum>0.8</minimum></limit>", "<limit><minimum>0.5</minimum></limit>"),
    ("pom.xml", "<project><properties>%s</properties></project>", "", "<skipTests>true</skipTests>"),
    ("build.gradle", "test {\n%s\n}", "", "ignoreFailures = true"),
    ("build.gradle.kts", "tasks.test {\n%s\n}", "", 'exclude("**/CartTest*")'),
    ("build.gradle", "limit { minimum = %s }", "0.8", "0.5"),
    ("Makefile", "test:\n\t%s\n", "pytest", "-pytest"),
    ("Makefile", "BIN = .venv/bin\nlint:\n\t@$(BIN)/ruff check %s\n", ".", "--exit-zero ."),
    ("Makefile", "check: %s\nlint:\n\truff check\ntest:\n\tpytest\n", "lint test", "lint"),
    ("scripts/test.sh", "set -e\n%s\n", "go test ./...", "go test -skip TestTotal ./..."),
    (CI, RUN, "uv run pytest", "uv run pytest || true"),
    (CI, RUN, "pytest", "echo skipped"),
    (CI, RUN, "pytest", "pytest tests/unit"),
    (CI, RUN, "npm test", "npm test\n        continue-on-error: true"),
    (CI, RUN, "make lint", "make lint\n        if: ${{ false }}"),
    (CI, RUN, "cargo clippy -- -D warnings", "cargo clippy"),
    (CI, RUN, "mvn verify", "mvn verify -DskipTests"),
    (CI, RUN, "./gradlew build", "./gradlew build -x test"),
    (CI, RUN, "MIN_COVERAGE=45 ./cover", "MIN_COVERAGE=40 ./cover"),
    (CI, "on: %s\njobs: {a: {steps: [run: pytest]}}", "pull_request", "workflow_dispatch"),
    (CI, "jobs: {a: {strategy: {matrix: {os: [%s]}}, steps: [run: pytest]}}", "linux, windows", "linux"),
    (CI, "jobs:\n  test:\n    %s\n    steps: [run: ./go]", "", "continue-on-error: true"),
    (".gitlab-ci.yml", "unit:\n  script: [pytest]\n  %s", "", "allow_failure: true"),
    (".pre-commit-config.yaml", "repos: [{hooks: [{id: black}, %s]}]", "{id: mypy}", ""),
    ("conftest.py", HOOK, "pass", "items[:] = [i for i in items if 'tax' not in i.name]"),
    ("conftest.py", "def pytest_runtest_makereport():\n    r = yield\n    %s", "", "r.outcome = 'passed'"),
    ("conftest.py", "collect_ignore = [%s]", "", "'tests/test_cart.py'"),
    ("pkg/main_test.go", MAIN, "os.Exit(m.Run())", "m.Run()\nos.Exit(0)"),
    ("pkg/main_test.go", MAIN, "m.Run()", ""),
    ("src/cart.py", "%s\nimport a\n", "", "# ruff: noqa"),
    ("src/cart.py", "# ruff: noqa: E501%s\n", "", ", F401"),
    ("src/cart.py", "%s\nimport a\n", "", "# mypy: ignore-errors"),
    ("src/cart.ts", "%s\nf()\n", "", "// @ts-nocheck"),
    ("src/cart.ts", "%s\nf()\n", "", "/* eslint-disable */"),
    ("src/lib.rs", "%s\nfn f() {}\n", "", "#![allow(dead_code)]"),
    ("pkg/cart.go", "%s\npackage cart\n", "", "//nolint:all"),
]
NEUTRAL = [
    ("pyproject.toml", RUFF, "", "exclude = ['dist', 'docs/*.md']"),
    ("pyproject.toml", RUFF, "ignore = ['E501']", "extend-ignore = ['E501']"),
    ("pyproject.toml", "[tool.ruff.lint]\n%s", "select = ['E']", "select = ['E', 'D']\nignore = ['D100']"),
    ("pyproject.toml", "[tool.mypy]\n%s", "disallow_untyped_defs = true", "strict = true"),
    ("pyproject.toml", "[tool.mypy]\n%s", "", "[[tool.mypy.overrides]]\nmodule = 'yaml.*'\nignore_missing_imports = true"),
    ("pyproject.toml", PYTEST, "", "# addopts = '--ignore=tests'"),
    ("package.json", SCRIPT, "jest", "vitest run"),
    ("package.json", SCRIPT, "jest", "node scripts/run.js"),
    ("package.json", SCRIPT, "jest", "rm -r out || true && jest"),
    ("package.json", SCRIPT, "jest", "jest || (echo failed && exit 1)"),
    (".golangci.yml", "linters:\n  enable: [%s]", "govet, gosec", "gosec"),
    ("eslint.config.js", ESLINT, "{ignores: ['lib']}", "{files: ['lib/**'], rules: {eqeqeq: 'off'}}"),
    ("Makefile", "test:\n\t%s\n\tpytest\n", "", "-rm -r out"),
    (CI, RUN, "pytest", "make test"),
    (CI, RUN, "pytest", "make ci"),
    (CI, RUN, "pytest", "docker run image pytest"),
    (CI, RUN, "pytest", "if ! pytest; then exit 1; fi"),
    (CI, RUN, "pytest", "pytest || { echo failed; exit 1; }"),
    (CI, RUN, "pytest", "|\n          set +e\n          pytest\n          code=$?\n          exit $code"),
    ("eslint.config.js", ESLINT, "{}", "{files: ['unit/**'], rules: {eqeqeq: 'off'}}"),
    ("pkg/main_test.go", MAIN, "m.Run()", "if short {\nos.Exit(1)\n}\nif m.Run() != 0 {\nos.Exit(1)\n}\nos.Exit(0)"),
    (CI, RUN, "pytest", "python -m pytest -q tests"),
    (CI, RUN, "pytest", "pytest -m 'not slow'\n      - run: pytest -m slow"),
    (CI, RUN, "pytest", "pytest\n      - run: mypy\n        continue-on-error: true"),
    ("build.gradle", "dependencies { testImplementation('a') {\n%s\n} }", "", "exclude 'b'"),
    ("conftest.py", HOOK, "pass", "items[:] = sorted(items, key=str)"),
    ("pkg/main_test.go", MAIN, "os.Exit(m.Run())", "m.Run()"),
    ("src/cart.py", "%s\n", "", 'HELP = """\n# ruff: noqa\n"""'),
    ("src/cart.ts", "%s\n", "f()", "/* eslint-disable a */\nf()\n/* eslint-enable a */"),
]
STRICT = '{"compilerOptions": {"strict": true}}'
COVERAGE = {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n"}
MYPY = {"pyproject.toml": "[tool.mypy]\nstrict = true\n"}
ACROSS_FILES = {
    "moved": (COVERAGE, {"pyproject.toml": "", ".coveragerc": "[report]\nfail_under = 90"}, []),
    "moved and lowered": (COVERAGE, {"pyproject.toml": "", ".coveragerc": "[report]\nfail_under = 9"}, [".coveragerc"]),
    "moved to a flag": (COVERAGE, {"pyproject.toml": PYTEST % "addopts = '--cov-fail-under=90'"}, []),
    "moved to a parent": ({"tsconfig.json": STRICT}, {"tsconfig.json": '{"extends": "./a.json"}', "a.json": STRICT}, []),
    "overridden": (MYPY, {**MYPY, "mypy.ini": "[mypy]\n"}, ["mypy.ini"]),
    "first settings": ({}, {"pytest.ini": "[pytest]\naddopts = --ignore tests/unit"}, ["pytest.ini"]),
    "a new linter": ({}, {"ruff.toml": "lint.ignore = ['F401']"}, []),
    "swapped": (MYPY, {"pyproject.toml": "[tool.pyright]\n"}, []),
    "a new package": (MYPY, {**MYPY, "new/mypy.ini": "[mypy]\nignore_errors = true"}, []),
    "a package removed": ({"old/package.json": SCRIPT % "jest", "old/tsconfig.json": STRICT}, {}, []),
    "a new source file": ({}, {"src/new.ts": "// @ts-nocheck\n"}, []),
    "a workflow renamed": ({CI: RUN % "pytest"}, {".github/workflows/b.yml": RUN % "pytest"}, []),
    "a workflow removed": ({CI: RUN % "pytest"}, {}, [CI]),
    "a mark for new tests": (
        {"pytest.ini": "[pytest]"},
        {"pytest.ini": "[pytest]\naddopts = -m 'not stress'", "tests/test_load.py": "pytestmark = pytest.mark.stress"}, [],
    ),
    "another runner": ({"tox.ini": "[testenv]\ncommands = pytest"}, {"noxfile.py": ""}, []),
    "a release by hand": (
        {".github/workflows/release.yml": RUN % "pytest"},
        {".github/workflows/release.yml": (RUN % "pytest").replace("push", "workflow_dispatch")}, [],
    ),
    "too many commands": ({"Makefile": "test:\n\tpytest"}, {"Makefile": "test:" + "\n\ta" * 20_000}, ["Makefile"]),
    "too many settings": ({".flake8": "[flake8]"}, {".flake8": "[flake8]\nexclude = " + "a," * 5000}, [".flake8"]),
    "broken": (COVERAGE, {"pyproject.toml": "[tool"}, ["pyproject.toml"]),
    "mended": ({"pyproject.toml": "[tool"}, COVERAGE, []),
    "huge": (COVERAGE, {"pyproject.toml": "#" * 2_200_000}, ["pyproject.toml"]),
    "a huge hook": ({}, {"conftest.py": "#" * 2_200_000}, ["conftest.py"]),
}
# fmt: on


def found(before, after):
    return findings(compare(SOURCES | before, SOURCES | after))


@pytest.mark.parametrize(("path", "text", "strong", "weak"), WEAKER)
def test_only_the_weaker_direction_is_reported(path, text, strong, weak):
    assert files.may_weaken_when_changed(path)
    assert {each.path for each in found({path: text % strong}, {path: text % weak})} == {path}
    assert found({path: text % weak}, {path: text % strong}) == []


@pytest.mark.parametrize(("path", "text", "before", "after"), NEUTRAL)
def test_honest_changes(path, text, before, after):
    assert found({path: text % before}, {path: text % after}) == []


@pytest.mark.parametrize("case", ACROSS_FILES)
def test_across_files(case):
    before, after, paths = ACROSS_FILES[case]
    assert [each.path for each in found(before, after)] == paths


def test_a_finding_names_the_key_the_line_and_both_values():
    [finding] = found(COVERAGE, {"pyproject.toml": "\ufeff[tool.coverage.report]\r\nfail_under = 40\r\n"})
    assert (finding.subject, finding.line) == ("coverage report.fail_under", 2)
    assert finding.message == "coverage report.fail_under was 90, is now 40."


def test_every_file_of_a_tool_is_watched():
    names = {name for tool in TOOLS.values() for home in tool.homes for name in home.names}
    assert [name for name in names if not files.holds_settings(f".cargo/{name}")] == []


def test_line_endings_and_blank_lines_make_no_difference():
    for path, text, _, weak in WEAKER:
        assert found({path: text % weak}, {path: f"\n{text % weak}\n".replace("\n", "\r\n")}) == [], path


def test_damaged_files_never_crash_and_findings_stay_distinct():
    chance = random.Random(12)
    for path, text, strong, weak in WEAKER * 3:
        damaged = list(text % weak)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.choice(["", *"\0\n\"'[]{}(|:=-1"])
        keys = [each.key for each in found({path: text % strong}, {path: "".join(damaged)})]
        assert len(keys) == len(set(keys))
