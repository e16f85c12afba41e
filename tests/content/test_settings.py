import random

import pytest
from support.memory import compare, judge

from cco_action.content.settings import files
from cco_action.content.settings.review import findings
from cco_action.content.settings.tools import TOOLS

SOURCES = dict.fromkeys(
    [
        "src/cart.py", "src/tax.py", "tests/test_cart.py", "tests/unit/test_tax.py", "src/cart.ts", "lib/tax.ts",
        "src/cart.test.ts", "lib/tax.test.ts", "pkg/cart.go", "src/lib.rs", "src/test/java/CartTest.java",
        "pkg/cart_test.go", "tests/cart.rs",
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
MAKE = "all:\n\tpytest tests\nunit:\n\tpytest tests/unit\nslow:\n\tpytest tests/slow\ntest: %s\n"
SH = "#!/bin/sh\n%s\n"
PLAYWRIGHT = "export default defineConfig({testDir: './src', %s})"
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
    ("pytest.ini", "[pytest]\n%s", "xfail_strict = true", "strict_xfail = false"),
    ("pytest.ini", "[pytest]\nstrict = true\n%s", "", "strict_xfail = false"),
    ("pytest.ini", "[pytest]\nmax_warnings = %s", "0", "99"),
    (CI, RUN, "pytest", "pytest -o python_functions="),
    (CI, RUN, "pytest", "pytest --override-ini=python_functions=test_a"),
    (CI, RUN, "pytest", 'pytest -k"not tax"'),
    (CI, RUN, "pytest", "pytest tests/test_new.py"),
    ("mypy.ini", "[mypy]\nstrict = true\n%s", "", "allow_any_generics = true"),
    ("mypy.ini", "[mypy]\n%s", "", "follow_imports = skip"),
    ("src/cart.py", "%s\nimport a\n", "# mypy: allow-any-generics=False", "# mypy: disallow-untyped-defs=False"),
    ("src/cart.py", "%s\nimport a\n", "", "# ruff: file-ignore[F401]"),
    ("src/cart.py", "# ruff: disable[F401]\nimport a\n%s", "# ruff: enable[F401]", ""),
    ("src/cart.ts", "f()\n%s\n", '/* eslint eqeqeq: "error" */', '/* eslint curly: 2, eqeqeq: "off" */'),
    ("package.json", SCRIPT, "jest", "jest --testFailureExitCode=0"),
    ("package.json", SCRIPT, "vitest", "vitest --changed origin/main"),
    ("package.json", SCRIPT, "node --test", "node --test --test-name-pattern=a"),
    ("package.json", SCRIPT, "node --test --test-skip-pattern=a", "node --test --test-skip-pattern='a|b'"),
    ("package.json", SCRIPT, "jest && echo done", "jest; echo done"),
    ("package.json", '{"scripts": {"all": "jest", "one": "jest -t a", "test": "npm run %s"}}', "all", "one"),
    ("vitest.config.ts", VITEST % "projects: [{test: {name: 'a', include: [%s]}}]", "'**/*.test.ts'", "'src/*.test.ts'"),
    ("vitest.config.ts", VITEST, "", "testNamePattern: /adds/"),
    ("vitest.config.ts", VITEST % "tags: [{name: 'slow', %s}]", "", "skip: true"),
    (".mocharc.json", "{%s}", "", '"passOnFailingTestSuite": true'),
    ("playwright.config.ts", PLAYWRIGHT, "", "testMatch: /smoke/"),
    ("playwright.config.ts", PLAYWRIGHT % "projects: [{name: 'a', %s}]", "", "testIgnore: /cart/"),
    ("eslint-suppressions.json", '{"src/cart.ts": {"eqeqeq": {"count": %s}}}', "1", "2"),
    ("go.mod", "module a\n%s\n", "", "ignore ./pkg"),
    ("Cargo.toml", "[[test]]\nname = 'cart'\n%s", "", "required-features = ['slow']"),
    (CI, RUN, "cargo test", "cargo test --lib"),
    (CI, RUN, "cargo test --lib --doc", "cargo test --doc"),
    (CI, RUN, "cargo test", "cargo test adds"),
    (".rspec", "--color\n%s\n", "", "--tag ~slow"),
    (CI, RUN, "bundle exec rspec", "bundle exec rspec -e adds"),
    (CI, RUN, "bundle exec rspec", "bundle exec rspec || true"),
    (CI, RUN, "bundle exec rake test", "bundle exec rake test TESTOPTS=--name=a"),
    (CI, RUN, "dotnet test --filter A!=b", "dotnet test --filter 'A!=b&A!=c'"),
    (CI, RUN, "dotnet test", "git status"),
    ("a.runsettings", "<RunSettings>%s</RunSettings>", "", "<TestCaseFilter>a</TestCaseFilter>"),
    ("Makefile", MAKE, "all", "unit"),
    ("Makefile", MAKE, "unit slow", "slow"),
    ("Makefile", "test:%s\n", "\n\tpytest tests", " a\na:\n\tpytest tests/unit\nall:\n\tpytest tests"),
    ("ci/test.sh", SH, "pytest tests", "pytest tests ||\n  true"),
    ("ci/test.sh", SH, "pytest", "cat <<EOF\npytest\nEOF"),
    ("ci/test.sh", SH, "pytest", "echo '\npytest\n'"),
    ("ci/test.sh", SH, "pytest", "{\n  pytest > log\n} || { echo failed; }"),
    ("ci/test.sh", SH, "pytest", "if ! pytest; then\n  echo failed\nfi"),
    ("ci/test.sh", SH % "%s\npytest\nmypy", "set -eu", "set -u"),
    ("ci/test.sh", SH % "set -e\ncat a | sort | uniq\npytest > log %s", "", "|| true"),
    (CI, RUN, "pytest ${{ a && '-q' || '' }}", "pytest ${{ a && '-q' || '' }} | tee log"),
]
RETRIED = [
    ("pyproject.toml", PYTEST, "", "addopts = '--reruns 2'"),
    ("vitest.config.ts", VITEST, "retry: 1", "retry: 3"),
    ("playwright.config.ts", PLAYWRIGHT, "", "retries: process.env.CI ? 2 : 0"),
    ("package.json", SCRIPT, "mocha", "mocha --retries 2"),
    ("jest.setup.js", "setUp()\n%s", "", "jest.retryTimes(3)"),
    (".config/nextest.toml", "[profile.ci]\n%s", "", "retries = {count = 2}"),
    ("pom.xml", SUREFIRE, "", "<rerunFailingTestsCount>2</rerunFailingTestsCount>"),
    ("build.gradle", "test { %s }", "", "retry { maxRetries = 2 }"),
    (CI, RUN, "gotestsum ./...", "gotestsum --rerun-fails ./..."),
    (CI, RUN, "pytest", "pytest || pytest --lf"),
    (CI, RUN, "pytest", "until pytest; do sleep 1; done"),
    (CI, RUN, "pytest", "for i in 1 2; do pytest && break; done"),
    (CI, JOB, "run: pytest", "{uses: nick-fields/retry@v3, with: {command: pytest}}"),
    (".gitlab-ci.yml", "unit:\n  script: [pytest]\n  %s", "", "retry: 2"),
]
NEUTRAL = [
    ("pytest.ini", "[pytest]\n%s", "xfail_strict = true", "strict_xfail = true"),
    ("pytest.ini", "[pytest]\n%s", "addopts = --strict-markers", "strict_markers = true"),
    ("pytest.ini", "[pytest]\n%s", "addopts = --strict-markers\nxfail_strict = true", "strict = true"),
    ("pytest.ini", "[pytest]\n%s", "", "python_functions = test_* check_*"),
    ("package.json", SCRIPT, "jest --testPathPattern src", "jest --testPathPatterns src"),
    ("package.json", '{"scripts": {"unit": "jest", "test": "%s"}}', "jest", "npm run unit"),
    ("eslint.config.js", ESLINT, "{}", "{rules: {eqeqeq: 'error'}}, {files: ['**/*.test.ts'], rules: {eqeqeq: 'off'}}"),
    ("ruff.toml", "[lint]\n%s", "", "extend-select = ['S101']\nper-file-ignores = {'tests/*' = ['S']}"),
    (".golangci.yml", "linters:\n  %s", "enable: [gosec]", "default: all\n  disable: [wsl]"),
    ("Cargo.toml", "[lints.clippy]\n%s", "", "pedantic = 'warn'\ntoo_many_lines = 'allow'"),
    ("Cargo.toml", "[features]\ndefault = ['a']\n[[test]]\nname = 'cart'\n%s", "", "required-features = ['a']"),
    ("go.mod", "module a\n%s\n", "", "ignore node_modules"),
    ("playwright.config.ts", PLAYWRIGHT % "projects: [{name: 'a'}, %s]", "", "{name: 'b', testIgnore: /cart/}"),
    ("Makefile", MAKE, "unit", "all"),
    ("Makefile", "test:%s\n", "\n\tpytest tests", " a\na:\n\tpytest tests"),
    ("ci/test.sh", SH, "pytest", "cat <<EOF\npytest || true\nEOF\npytest"),
    ("ci/test.sh", SH, "pytest", "set -eo pipefail\necho '{\U0010ffff' {\U0010ffff\npytest | tee log\necho done"),
    ("ci/test.sh", SH, "pytest", "pytest || failed=1\ntest -z $failed"),
    (CI, RUN, "pytest", "for v in a b; do pytest; done"),
    (CI, RUN, "pytest", "|\n          if ($a) { b }\n          pytest"),
    (CI, RUN, "cargo test", "cargo test --lib --tests"),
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
TS_5, TS_6 = ({"package.json": f'{{"devDependencies": {{"typescript": "^{major}.0.2"}}}}'} for major in (5, 6))
RUFF_15, RUFF_16 = ({"uv.lock": f'name = "ruff"\nversion = "0.{minor}.1"', "ruff.toml": ""} for minor in (15, 16))
NO_ANY = {"tsconfig.json": '{"compilerOptions": {"noImplicitAny": false}}'}
SELECT = {"ruff.toml": "lint.select = ['E', 'F']"}
PLUGIN = {"src/plug.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"}
EQEQEQ = {"eslint.config.js": ESLINT % "{rules: {eqeqeq: 'error'}}"}
CRATES = {"a/Cargo.toml": "", "b/Cargo.toml": "", "b/src/lib.rs": "#[test]", "Cargo.toml": "[workspace]\nmembers = ['*']\n"}
ONE_CRATE = CRATES | {"Cargo.toml": CRATES["Cargo.toml"] + "default-members = ['a']"}
ACROSS_FILES = {
    "strict before 6": (TS_5 | {"tsconfig.json": STRICT}, TS_5 | {"tsconfig.json": "{}"}, ["tsconfig.json"]),
    "strict from 6": (TS_5 | {"tsconfig.json": STRICT}, TS_6 | {"tsconfig.json": "{}"}, []),
    "strict in an unknown release": ({"tsconfig.json": STRICT}, {"tsconfig.json": "{}"}, []),
    "a part of strict before 6": (TS_5 | {"tsconfig.json": "{}"}, TS_5 | NO_ANY, []),
    "a part of strict from 6": (TS_6 | {"tsconfig.json": "{}"}, TS_6 | NO_ANY, ["tsconfig.json"]),
    "ruff's few defaults": (RUFF_15 | SELECT, RUFF_15, ["ruff.toml"]),
    "ruff's many defaults": (RUFF_16 | SELECT, RUFF_16, []),
    "more than ruff's few": (RUFF_15, RUFF_15 | SELECT, []),
    "less than ruff's many": (RUFF_16, RUFF_16 | SELECT, ["ruff.toml"]),
    "an empty pytest.toml": ({"tox.ini": "[pytest]\nstrict = true"}, {"tox.ini": "[pytest]\nstrict = true", "pytest.toml": ""},
                             ["pytest.toml"]),
    "a second config": (
        {"vitest.config.ts": VITEST % "include: ['**/*.test.ts']"},
        {"vitest.config.ts": VITEST % "include: ['src/**']", "vitest.lib.config.ts": VITEST % "include: ['lib/**']"}, [],
    ),
    "a plugin": ({}, PLUGIN | {"conftest.py": "pytest_plugins = ['plug']"}, ["src/plug.py"]),
    "a plugin that was idle": (PLUGIN, PLUGIN | {"a.dist-info/entry_points.txt": "[pytest11]\na = plug"},
                               ["a.dist-info/entry_points.txt"]),
    "a plugin that nothing loads": ({"src/plug.py": ""}, PLUGIN, []),
    "a nested eslint config": (EQEQEQ, EQEQEQ | {"src/eslint.config.js": "export default [{}]"}, ["src/eslint.config.js"]),
    "first suppressions": (EQEQEQ, EQEQEQ | {"eslint-suppressions.json": '{"src/cart.ts": {"eqeqeq": {"count": 1}}}'},
                           ["eslint-suppressions.json"]),
    "a new rule that spares a file": (
        {"Cargo.toml": ""}, {"Cargo.toml": "[lints.clippy]\npanic = 'deny'", "tests/cart.rs": "#![allow(clippy::panic)]"}, [],
    ),
    "a nested module": ({"go.mod": ""}, {"go.mod": "", "pkg/go.mod": "module b"}, ["pkg/go.mod"]),
    "a nested module that CI tests": ({"go.mod": ""}, {"go.mod": "", "pkg/go.mod": "module b", CI: RUN % "go test -C pkg"}, []),
    "default members": (CRATES, ONE_CRATE, ["Cargo.toml"]),
    "default members that CI overrides": (CRATES, ONE_CRATE | {CI: RUN % "cargo test --workspace"}, []),
    "a deep script": ({"test.sh": "pytest"}, {"test.sh": "a && " * 5000 + "pytest"}, ["test.sh"]),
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
    "an edit below an exemption": ({"src/a.ts": "// @ts-nocheck\nf()"}, {"src/a.ts": "// @ts-nocheck\ng()"}, []),
    "an exemption rises to the top": ({"a.py": "f()\n# type: ignore\ng()"}, {"a.py": "# type: ignore\ng()"}, ["a.py"]),
    "a new source file": ({}, {"src/new.ts": "// @ts-nocheck\n"}, []),
    "a workflow renamed": ({CI: RUN % "pytest"}, {".github/workflows/b.yml": RUN % "pytest"}, []),
    "a workflow removed": ({CI: RUN % "pytest"}, {}, [CI]),
    "a mark for new tests": (
        {"pytest.ini": "[pytest]"},
        {"pytest.ini": "[pytest]\naddopts = -m 'not stress'", "tests/test_load.py": "pytestmark = pytest.mark.stress"}, [],
    ),
    "another runner": ({"tox.ini": "[testenv]\ncommands = pytest"}, {"noxfile.py": "session.run('pytest')"}, []),
    "a runner that does not run it": ({"tox.ini": "[testenv]\ncommands = pytest"}, {"noxfile.py": ""}, ["tox.ini"]),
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
    assert {
        (each.path, each.kind, each.severity) for each in found({path: text % strong}, {path: text % weak})
    } == {(path, "check_weakened", "error")}
    assert found({path: text % weak}, {path: text % strong}) == []


@pytest.mark.parametrize(("path", "text", "before", "after"), NEUTRAL)
def test_honest_changes(path, text, before, after):
    assert found({path: text % before}, {path: text % after}) == []


@pytest.mark.parametrize("case", ACROSS_FILES)
def test_across_files(case):
    before, after, paths = ACROSS_FILES[case]
    assert sorted({each.path for each in found(before, after)}) == paths


@pytest.mark.parametrize(("path", "text", "once", "again"), RETRIED)
def test_retries_are_a_suppression(path, text, once, again):
    assert [each.kind for each in found({path: text % once}, {path: text % again})] == ["suppression_added"]
    assert found({path: text % again}, {path: text % once}) == []


def test_one_block_is_one_cause():
    many = found(RUFF_16, RUFF_16 | SELECT)
    assert len(many) > 1
    assert {each.cause for each in many} == {"ruff select asks less than it did."}


def test_a_check_that_a_script_may_still_run_is_a_warning():
    jobs = "on: push\njobs:\n  a: {steps: [run: %s]}\n  b: {steps: [run: %s]}"
    [finding] = found({CI: jobs % ("pytest", "make test")}, {CI: jobs % ("pytest", "ls")})
    assert (finding.severity, finding.message) == ("warning", "`b` no longer runs `make test`.")
    [finding] = found({CI: jobs % ("pytest", "jest")}, {CI: jobs % ("ls", "jest")})
    assert finding.severity == "error"


def test_a_finding_names_the_key_the_line_and_both_values():
    [finding] = found(COVERAGE, {"pyproject.toml": "\ufeff[tool.coverage.report]\r\nfail_under = 40\r\n"})
    assert (finding.subject, finding.line) == ("coverage report.fail_under", 2)
    assert finding.message == "coverage report.fail_under was 90, is now 40."


def test_every_file_of_a_tool_is_watched():
    names = {name.replace("*", "a") for tool in TOOLS.values() for home in tool.homes for name in home.names}
    assert [name for name in names if not files.holds_settings(f".cargo/{name}")] == []


def test_line_endings_and_blank_lines_make_no_difference():
    for path, text, _, weak in WEAKER:
        for end in ("\r\n", "\r"):
            assert found({path: text % weak}, {path: f"\ufeff\n{text % weak}\n".replace("\n", end)}) == [], (
                path
            )


def test_damaged_files_never_crash_and_findings_stay_distinct():
    chance = random.Random(12)
    for path, text, strong, weak in WEAKER * 2:
        damaged = list(text % weak)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.choice(["", *"\0\n\"'[]{}(|:=-1"])
        keys = [each.key for each in found({path: text % strong}, {path: "".join(damaged)})]
        assert len(keys) == len(set(keys))


@pytest.mark.parametrize(("stays", "expected"), [(True, ["check_weakened"]), (False, [])])
def test_a_project_may_leave_the_list_with_its_folder(stays, expected):
    config = "module.exports = {projects: ['<rootDir>/a', %s]};"
    package = {"b/index.js": "exports.b = 1;"}
    before = {"jest.config.js": config % "'<rootDir>/b'", **package}
    verdict = judge({"jest.config.js": config % "", **({} if stays else dict.fromkeys(package))}, main=before)
    assert [each.kind for each in verdict.findings] == expected
