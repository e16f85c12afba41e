"""Each tool's settings files and options. An option that is not listed here is not compared."""

from cco_action.content.settings.files import data_files, script_files
from cco_action.content.settings.model import CheckTool, Direction, Home, Option

FLOOR, CEILING, STRICT, LAX = Direction.FLOOR, Direction.CEILING, Direction.STRICT, Direction.LAX
LEVEL, IGNORES, ENABLES, FILTER = Direction.LEVEL, Direction.IGNORES, Direction.ENABLES, Direction.FILTER
EXCLUDES, INCLUDES = Direction.EXCLUDES, Direction.INCLUDES
INHERITS, ARGUMENTS = Direction.INHERITS, Direction.ARGUMENTS
SKIPS, PREFIXES, TARGETS, RETRIES = Direction.SKIPS, Direction.PREFIXES, Direction.TARGETS, Direction.RETRIES

_JS = r"[cm]?[jt]sx?"
_PERCENTAGES = r"(lines|branches|functions|statements)"
_MAVEN_CHECKS = r"(surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|enforcer)"
_RUFF_FAMILIES = "ASYNC B BLE C4 DTZ E EXE F FA FLY FURB G I INT LOG PERF PIE PL PYI RUF SIM TC TRY UP W YTT"


def _pyproject(*key: str) -> Home:
    return Home(("pyproject.toml",), ("tool", *key))


def _package(key: str) -> Home:
    return Home(("package.json",), (key,))


# fmt: off
_PYTHON = (
    CheckTool("pytest", "test", "py", (
        Option(ARGUMENTS, "addopts"),
        Option(INCLUDES, "testpaths|paths"),
        Option(INCLUDES, "python_files", default=["test_*.py", "*_test.py"]),
        Option(EXCLUDES, "norecursedirs|__ignore|__ignore_glob"),
        Option(IGNORES, "__deselect"),
        Option(FILTER, "_k|_m"),
        Option(PREFIXES, "python_functions", default="test"),
        Option(PREFIXES, "python_classes", default="Test"),
        Option(FLOOR, "__cov_fail_under"),
        Option(CEILING, "(__)?max_warnings"),
        Option(RETRIES, "(__)?(force_)?(reruns|retries)|__force_flaky", are_synonyms=True),
        Option(STRICT, "(__)?strict|__doctest_modules"),
        Option(STRICT, "xfail_strict|strict_xfail", implied_by="strict", are_synonyms=True),
        Option(STRICT, "(__)?strict_markers", implied_by="strict"),
        Option(ENABLES, "filterwarnings|_W"),
        Option(LAX, "__collect_only|__co|__no_cov|__setup_only|__setup_plan|__suppress_tests_failed_exit_code"),
    ), (
        Home(("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")), _pyproject("pytest"),
        Home(("tox.ini",), ("pytest",)), Home(("setup.cfg",), ("tool:pytest",)),
    ), r"(ini_options|pytest)\."),
    CheckTool("coverage", "coverage", "py", (
        Option(FLOOR, "report.fail_under|__fail_under"),
        Option(EXCLUDES, "(run|report).omit|__omit"),
        Option(INCLUDES, "(run|report).(include|source)"),
        Option(STRICT, "run.branch"),
    ), (Home((".coveragerc",)), Home(("setup.cfg", "tox.ini"), ("coverage",)), _pyproject("coverage"))),
    CheckTool("ruff", "lint", "py", (
        Option(ENABLES, "(__)?select", default=["E4", "E7", "E9", "F"], later_default=_RUFF_FAMILIES.split()),
        Option(ENABLES, "(__)?extend_select"),
        Option(IGNORES, "(__)?(extend_)?(ignore|per_file_ignores)"),
        Option(EXCLUDES, "(__)?(extend_)?exclude"),
        Option(INCLUDES, "include|paths"),
        Option(CEILING, "mccabe.max_complexity", default=10),
        Option(INHERITS, "extend"),
        Option(LAX, "__exit_zero"),
    ), (Home((".ruff.toml", "ruff.toml")), _pyproject("ruff")), r"lint\.", defaults_changed_in=("ruff", (0, 16))),
    CheckTool("flake8", "lint", "py", (
        Option(ENABLES, "(__)?(extend_)?select"),
        Option(IGNORES, "(__)?(extend_)?(ignore|per_file_ignores)"),
        Option(EXCLUDES, "(__)?(extend_)?exclude"),
        Option(CEILING, "(__)?max_complexity"),
        Option(LAX, "__exit_zero"),
    ), (Home(("setup.cfg", "tox.ini", ".flake8"), ("flake8",)),)),
    CheckTool("pylint", "lint", "py", (
        Option(IGNORES, r"(.*\.|__)disable"),
        Option(FLOOR, r"(.*\.|__)fail_under", default=10),
        Option(EXCLUDES, r"(.*\.|__)ignore(_paths|_patterns)?"),
        Option(LAX, r"(.*\.|__)exit_zero"),
    ), (Home(("pylintrc", ".pylintrc")), _pyproject("pylint"))),
    CheckTool("mypy", "types", "py", (
        Option(STRICT, "(__)?(strict|warn_unreachable|disallow_any_(explicit|expr|unimported|decorated))"),
        Option(STRICT, "strict_optional|warn_no_return", default=True),
        Option(STRICT, r"(__)?(disallow_\w+|check_untyped_defs|strict_equality|extra_checks"
                       "|warn_(return_any|unused_ignores|redundant_casts))", implied_by="strict"),
        Option(LAX, r"ignore_errors|(__)?(ignore_missing_imports|implicit_optional|allow_(any|untyped|incomplete|subclassing)\w+"
                    r"|no_(strict_\w+|check_untyped_defs|warn_(no_return|return_any)))"),
        Option(LEVEL, "(__)?follow_imports", default="normal"),
        Option(IGNORES, "(__)?disable_error_code"),
        Option(ENABLES, "(__)?enable_error_code"),
        Option(EXCLUDES, "(__)?exclude"),
        Option(INCLUDES, "files|packages|paths"),
    ), (Home(("mypy.ini", ".mypy.ini"), ("mypy",)), _pyproject("mypy"), Home(("setup.cfg",), ("mypy",))), r"overrides\."),
    CheckTool("pyright", "types", "py", (
        Option(LEVEL, "typeCheckingMode", default="standard"),
        Option(LEVEL, r"report\w+"),
        Option(EXCLUDES, "exclude|ignore"),
        Option(INCLUDES, "include"),
    ), (Home(("pyrightconfig.json",)), _pyproject("pyright"), _pyproject("basedpyright"))),
    CheckTool("ty", "types", "py", (
        Option(LEVEL, r"(overrides\.)?rules\..+"), Option(EXCLUDES, "src.exclude"), Option(INCLUDES, "src.include"),
    ), (_pyproject("ty"),)),
    CheckTool("cibuildwheel", "build", "py", (Option(IGNORES, r"(\w+\.)?test_skip"),), (_pyproject("cibuildwheel"),)),
)

_JAVASCRIPT = (
    CheckTool("tsc", "types", "[cm]?tsx?", (
        Option(STRICT, "(__)?strict", later_default=True),
        Option(STRICT, "checkJs|noUnused(Locals|Parameters)|noImplicit(Returns|Override)|noUncheckedIndexedAccess"
                       "|noFallthroughCasesInSwitch|exactOptionalPropertyTypes|noEmitOnError"),
        Option(STRICT, r"(__)?(strict\w+|noImplicit(Any|This)|alwaysStrict|useUnknownInCatchVariables)", implied_by="strict"),
        Option(LAX, "(__)?noCheck|allowUnreachableCode|suppressImplicitAnyIndexErrors|suppressExcessPropertyErrors"),
        Option(EXCLUDES, "exclude"),
        Option(INCLUDES, "include"),
        Option(INHERITS, "extends|references.path"),
    ), (Home(("tsconfig*.json",)),), r"compilerOptions\.", defaults_changed_in=("typescript", (6, 0))),
    CheckTool("jest", "test", _JS, (
        Option(FLOOR, rf"coverageThreshold\..*{_PERCENTAGES}"),
        Option(EXCLUDES, "(__)?(test|module|coverage)PathIgnorePatterns"),
        Option(INCLUDES, "testMatch|testRegex|roots|collectCoverageFrom|paths"),
        Option(FILTER, "_t|(__)?testNamePattern", are_synonyms=True),
        Option(FILTER, "__testPathPatterns?", are_synonyms=True),
        Option(FILTER, "__changedSince|__selectProjects"),
        Option(FLOOR, "(__)?testFailureExitCode", default=1),
        Option(LAX, "(__)?passWithNoTests|__onlyChanged|__onlyFailures|__lastCommit|__listTests|_u|__updateSnapshot"),
        Option(INHERITS, "preset|projects"),
    ), (Home((*script_files("jest.config"), "jest.config.json", *script_files("jest.*.config"))), _package("jest"))),
    CheckTool("vitest", "test", _JS, (
        Option(FLOOR, rf"(__)?coverage\.(thresholds\..*)?{_PERCENTAGES}"),
        Option(EXCLUDES, r"(__|coverage\.)?exclude"),
        Option(INCLUDES, r"(coverage\.)?include|(__)?dir|paths"),
        Option(FILTER, "_t|(__)?testNamePattern", are_synonyms=True),
        Option(FILTER, "__tags_?filter"),
        Option(LAX, "(__)?(passWithNoTests|dangerouslyIgnoreUnhandledErrors|allowOnly|changed)|_u|__update"),
        Option(LAX, r"tags\..+\.(skip|todo|only|fails)"),
        Option(RETRIES, r"(__|tags\..+\.)?retry(\.count)?"),
        Option(INHERITS, "projects|workspace"),
    ), (Home((*script_files("vitest.config"), *script_files("vite.config"), *script_files("vitest.*.config"))),), r"test\."),
    CheckTool("mocha", "test", _JS, (
        Option(EXCLUDES, "(__)?(ignore|exclude)"),
        Option(INCLUDES, "(__)?spec|paths"),
        Option(FILTER, "(__)?f?grep|_[fg]", are_synonyms=True),
        Option(RETRIES, "(__)?retries"),
        Option(STRICT, "(__)?(forbid_?only|forbid_?pending|recursive)"),
        Option(LAX, "(__)?(dry_?run|invert|pass_?on_?failing_?test_?suite)"),
    ), (Home((*script_files(".mocharc"), *data_files(".mocharc"))), _package("mocha"))),
    CheckTool("playwright", "e2e", _JS, (
        Option(EXCLUDES, "testIgnore"),
        Option(INCLUDES, "testDir|testMatch|paths"),
        Option(FILTER, "(__)?grep|_g", are_synonyms=True),
        Option(SKIPS, "(__)?grep_?invert"),
        Option(LAX, "__pass_with_no_tests|__only_changed|__last_failed|__list|(__)?ignore_?snapshots|_u|__update_snapshots"),
        Option(RETRIES, "(__)?retries"),
        Option(INHERITS, "projects"),
    ), (Home((*script_files("playwright.config"), *script_files("playwright.*.config"))),)),
    CheckTool("node --test", "test", _JS, (
        Option(FILTER, "__test_name_pattern"), Option(SKIPS, "__test_skip_pattern"), Option(LAX, "__test_only"),
        Option(FLOOR, f"__test_coverage_{_PERCENTAGES}"), Option(INCLUDES, "paths"),
    )),
    CheckTool("nyc", "coverage", _JS, (
        Option(FLOOR, f"(__)?{_PERCENTAGES}"),
        Option(STRICT, "(__)?check_?coverage|all"),
        Option(EXCLUDES, "(__)?exclude"),
        Option(INCLUDES, "include"),
    ), (Home((*data_files(".nycrc"), *script_files("nyc.config"), *data_files(".c8rc"))), _package("nyc"), _package("c8"))),
    CheckTool("eslint", "lint", _JS, (
        Option(LEVEL, r"rules\..+"),
        Option(EXCLUDES, "ignores|ignorePatterns|__ignore_pattern"),
        Option(CEILING, "__max_warnings"),
        Option(INCLUDES, "paths"),
        Option(INHERITS, "extends"),
    ), (
        Home((*script_files("eslint.config"), *script_files(".eslintrc"), *data_files(".eslintrc"))), _package("eslintConfig"),
    ), r"overrides\."),
    CheckTool(".eslintignore", "lint", _JS, (Option(EXCLUDES, "lines"),), (Home((".eslintignore",)),)),
    CheckTool("eslint-suppressions", "lint", _JS, (Option(CEILING, ".+", default=0),), (Home(("eslint-suppressions.json",)),)),
    CheckTool("biome", "lint", _JS, (
        Option(LEVEL, r"linter\.rules\.\w+\.\w+(\.level)?"),
        Option(STRICT, r"linter\.(enabled|rules\.recommended)", default=True),
        Option(EXCLUDES, r"(files|linter)\.ignore"),
    ), (Home(("biome.json", "biome.jsonc")),), r"overrides\."),
)

_OTHERS = (
    CheckTool("codecov", "coverage", r"\w+", (
        Option(FLOOR, r"coverage\.status\..*target"),
        Option(CEILING, r"coverage\.status\..*threshold", default=0),
        Option(LAX, r"coverage\.status\..*informational"),
        Option(STRICT, r"coverage\.status(\.project|\.patch)?", default=True),
        Option(EXCLUDES, "ignore"),
    ), (Home(("codecov.yml", ".codecov.yml", "codecov.yaml", ".codecov.yaml")),)),
    CheckTool("pre-commit", "lint", r"\w+", (Option(EXCLUDES, r"(repos\.hooks\..*(ruff|mypy|lint|flake8|pyright).*\.)?exclude"),),
         (Home((".pre-commit-config.yaml",)),)),
    CheckTool("go test", "test", "go", (
        Option(FILTER, "__?run"), Option(SKIPS, "__?skip"), Option(LAX, "_short"), Option(STRICT, "_race"),
        Option(INCLUDES, "paths"), Option(RETRIES, "__rerun_fails"),
    )),
    CheckTool("golangci-lint", "lint", "go", (
        Option(ENABLES, "linters.enable"),
        Option(IGNORES, "linters.disable|__disable|(issues.exclude_rules|linters.exclusions.rules).linters"),
        Option(EXCLUDES, "(run.skip|issues.exclude|__skip)_(dirs|files)|linters.exclusions.paths"),
        Option(STRICT, "linters.enable_all"),
        Option(STRICT, "run.tests|__tests", default=True),
        Option(LEVEL, "linters.default", default="standard"),
        Option(LAX, "linters.disable_all|issues.new|__new"),
        Option(FLOOR, "(run.|__)issues_exit_code", default=1),
        Option(INHERITS, "version"),
    ), (Home((*data_files(".golangci"), ".golangci.toml")),),
        standard_rules=("errcheck", "gosimple", "govet", "ineffassign", "staticcheck", "typecheck", "unused")),
    CheckTool("cargo", "build", "rs", (
        Option(LEVEL, r"lints\.\w+\.\w+(\.level)?"),
        Option(STRICT, r"(lib|bin\..*|test\..*)\.(doc)?test|package.autotests", default=True),
        Option(INHERITS, "lints.workspace"),
    ), (Home(("Cargo.toml",)),), r"workspace\."),
    CheckTool("cargo test", "test", "rs", (
        Option(IGNORES, "__skip|__exclude|__ignore_filename_regex|__exclude_files"),
        Option(FILTER, r"filter|_E|__filter_?(expr|set)|profile\.(default|ci)\.default_filter"),
        Option(FLOOR, r"__fail_under\w*"),
        Option(LAX, "__no_run|__ignore_run_fail|__ignored"),
        Option(TARGETS, "__(lib|bins?|doc|tests?|examples?|all_targets)"),
        Option(RETRIES, r"__retries|profile\..*retries(\.count)?"),
    ), (Home(("nextest.toml",)),)),
    CheckTool("clippy", "lint", "rs", (
        Option(ENABLES, "_D|__deny"), Option(IGNORES, "_A|__allow"), Option(ARGUMENTS, "(build|target.*).rustflags"),
    ), (Home(("config.toml",)),)),
    CheckTool("maven", "test", "java", (
        Option(LAX, rf"(properties\.|_D)(skipTests|skipITs|maven\.test\.(skip|failure\.ignore)|testFailureIgnore"
                    rf"|{_MAVEN_CHECKS}\.skip)|build.*{_MAVEN_CHECKS}.*\.(skip(Tests|ITs|Exec)?|testFailureIgnore)"
                    "|__fail_never|_fn"),
        Option(STRICT, rf"build.*{_MAVEN_CHECKS}.*\.(failOnViolation|failOnError|haltOnFailure)", default=True),
        Option(STRICT, r"build.*\.(failsOnError|failOnWarning)"),
        Option(ENABLES, rf"build.*{_MAVEN_CHECKS}.*\.goals\.goal"),
        Option(EXCLUDES, rf"build.*{_MAVEN_CHECKS}.*\.excludes\.exclude"),
        Option(INCLUDES, r"build.*(surefire|failsafe).*\.includes\.include"),
        Option(IGNORES, r"(build.*\.|_D)excludedGroups"),
        Option(FILTER, r"_Dtest|(build.*(surefire|failsafe).*\.|_D)groups"),
        Option(RETRIES, r".*(\.|_D)rerunFailingTestsCount"),
        Option(FLOOR, r"build.*jacoco.*\.minimum|properties\..*(coverage|jacoco).*(minimum|min|threshold|ratio).*"),
        Option(INHERITS, r"parent\..*artifactId"),
    ), (Home(("pom.xml",), ("project",)),)),
    CheckTool("gradle", "test", "java", (Option(IGNORES, "_x|__exclude_task"), Option(FILTER, "__tests"))),
    CheckTool("rspec", "test", "rb", (
        Option(ARGUMENTS, "lines"),
        Option(IGNORES, "__tag|_t"),
        Option(FILTER, "_e|__example(_matches)?", are_synonyms=True),
        Option(EXCLUDES, "__exclude_pattern"),
        Option(INCLUDES, "__pattern|_P|__default_path|paths"),
        Option(FLOOR, "__failure_exit_code", default=1),
        Option(LAX, "__dry_run|__only_failures"),
    ), (Home((".rspec",)),)),
    CheckTool("rake", "test", "rb", (
        Option(FILTER, "N|_n|__name"), Option(SKIPS, "X|_e|__exclude"), Option(INCLUDES, "TEST|SPEC|paths"),
        Option(ARGUMENTS, "TESTOPTS"),
    )),
    CheckTool("dotnet test", "test", "cs", (
        Option(FILTER, r"__filter|.*TestCaseFilter", are_synonyms=True),
        Option(STRICT, r".*\.IsTestProject", default=True),
        Option(LAX, "__list_tests"),
    ), (Home(("*.runsettings", "*.csproj")),)),
)

# A script or a target, whose tool is unknown: the flags that mean the same everywhere.
SCRIPT = CheckTool("script", "test", r"\w+", (
    Option(LAX, "__passWithNoTests|__exit_zero"),
    Option(FLOOR, "__(cov_)?fail_under"),
    Option(CEILING, "__max_warnings"),
    Option(EXCLUDES, "__testPathIgnorePatterns|__exclude|__ignore"),
    Option(FILTER, "__testNamePattern|__grep"),
))
# fmt: on

TOOLS = {tool.name: tool for tool in (*_PYTHON, *_JAVASCRIPT, *_OTHERS, SCRIPT)}
