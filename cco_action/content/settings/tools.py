"""Each tool's settings files and options. An option that is not listed here is not compared."""

from cco_action.content.settings.files import data_files, script_files
from cco_action.content.settings.model import Direction, Home, Option, Tool

FLOOR, CEILING, STRICT, LAX = Direction.FLOOR, Direction.CEILING, Direction.STRICT, Direction.LAX
LEVEL, IGNORES, ENABLES, FILTER = Direction.LEVEL, Direction.IGNORES, Direction.ENABLES, Direction.FILTER
EXCLUDES, INCLUDES = Direction.EXCLUDES, Direction.INCLUDES
INHERITS, ARGUMENTS = Direction.INHERITS, Direction.ARGUMENTS

_JS = r"[cm]?[jt]sx?"
_PERCENTAGES = r"(lines|branches|functions|statements)"
_MAVEN_CHECKS = r"(surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|enforcer)"


def _pyproject(*key: str) -> Home:
    return Home(("pyproject.toml",), ("tool", *key))


def _package(key: str) -> Home:
    return Home(("package.json",), (key,))


# fmt: off
_PYTHON = (
    Tool("pytest", "test", "py", (
        Option(ARGUMENTS, "addopts"),
        Option(INCLUDES, "testpaths|python_files|paths"),
        Option(EXCLUDES, "norecursedirs|__ignore|__ignore_glob"),
        Option(IGNORES, "__deselect"),
        Option(FILTER, "_k|_m|python_functions|python_classes"),
        Option(FLOOR, "__cov_fail_under"),
        Option(STRICT, "strict|xfail_strict|strict_xfail|__strict_markers|__doctest_modules"),
        Option(ENABLES, "filterwarnings|_W"),
        Option(LAX, "__collect_only|__co|__no_cov|__setup_only|__setup_plan|__suppress_tests_failed_exit_code"),
    ), (
        Home(("pytest.toml", ".pytest.toml"), ("pytest",)), Home(("pytest.ini", ".pytest.ini")), _pyproject("pytest"),
        Home(("tox.ini",), ("pytest",)), Home(("setup.cfg",), ("tool:pytest",)),
    ), r"(ini_options|pytest)\."),
    Tool("coverage", "coverage", "py", (
        Option(FLOOR, "report.fail_under|__fail_under"),
        Option(EXCLUDES, "(run|report).omit|__omit"),
        Option(INCLUDES, "(run|report).(include|source)"),
        Option(STRICT, "run.branch"),
    ), (Home((".coveragerc",)), Home(("setup.cfg", "tox.ini"), ("coverage",)), _pyproject("coverage"))),
    Tool("ruff", "lint", "py", (
        Option(ENABLES, "(__)?select", default=["E4", "E7", "E9", "F"]),
        Option(ENABLES, "(__)?extend_select"),
        Option(IGNORES, "(__)?(extend_)?(ignore|per_file_ignores)"),
        Option(EXCLUDES, "(__)?(extend_)?exclude"),
        Option(INCLUDES, "include|paths"),
        Option(CEILING, "mccabe.max_complexity", default=10),
        Option(INHERITS, "extend"),
        Option(LAX, "__exit_zero"),
    ), (Home((".ruff.toml", "ruff.toml")), _pyproject("ruff")), r"lint\."),
    Tool("flake8", "lint", "py", (
        Option(ENABLES, "(__)?(extend_)?select"),
        Option(IGNORES, "(__)?(extend_)?(ignore|per_file_ignores)"),
        Option(EXCLUDES, "(__)?(extend_)?exclude"),
        Option(CEILING, "(__)?max_complexity"),
        Option(LAX, "__exit_zero"),
    ), (Home(("setup.cfg", "tox.ini", ".flake8"), ("flake8",)),)),
    Tool("pylint", "lint", "py", (
        Option(IGNORES, r"(.*\.|__)disable"),
        Option(FLOOR, r"(.*\.|__)fail_under", default=10),
        Option(EXCLUDES, r"(.*\.|__)ignore(_paths|_patterns)?"),
        Option(LAX, r"(.*\.|__)exit_zero"),
    ), (Home(("pylintrc", ".pylintrc")), _pyproject("pylint"))),
    Tool("mypy", "types", "py", (
        Option(STRICT, "(__)?(strict|warn_unreachable|disallow_any_(explicit|expr|unimported|decorated))"),
        Option(STRICT, "strict_optional", default=True),
        Option(STRICT, r"(__)?(disallow_\w+|check_untyped_defs|strict_equality|warn_return_any)", implied_by="strict"),
        Option(LAX, r"ignore_errors|(__)?(ignore_missing_imports|allow_untyped_\w+)|__no_strict_optional"),
        Option(IGNORES, "(__)?disable_error_code"),
        Option(ENABLES, "(__)?enable_error_code"),
        Option(EXCLUDES, "(__)?exclude"),
        Option(INCLUDES, "files|packages|paths"),
    ), (Home(("mypy.ini", ".mypy.ini"), ("mypy",)), _pyproject("mypy"), Home(("setup.cfg",), ("mypy",))), r"overrides\."),
    Tool("pyright", "types", "py", (
        Option(LEVEL, "typeCheckingMode", default="standard"),
        Option(LEVEL, r"report\w+"),
        Option(EXCLUDES, "exclude|ignore"),
        Option(INCLUDES, "include"),
    ), (Home(("pyrightconfig.json",)), _pyproject("pyright"), _pyproject("basedpyright"))),
    Tool("ty", "types", "py", (
        Option(LEVEL, r"(overrides\.)?rules\..+"), Option(EXCLUDES, "src.exclude"), Option(INCLUDES, "src.include"),
    ), (_pyproject("ty"),)),
    Tool("cibuildwheel", "build", "py", (Option(IGNORES, r"(\w+\.)?test_skip"),), (_pyproject("cibuildwheel"),)),
)

_JAVASCRIPT = (
    Tool("tsc", "types", "[cm]?tsx?", (
        Option(STRICT, "strict|checkJs|noUnused(Locals|Parameters)|noImplicit(Returns|Override)|noUncheckedIndexedAccess"
                       "|noFallthroughCasesInSwitch|exactOptionalPropertyTypes|noEmitOnError"),
        Option(STRICT, r"strict\w+|noImplicit(Any|This)|alwaysStrict|useUnknownInCatchVariables", implied_by="strict"),
        Option(LAX, "(__)?noCheck|allowUnreachableCode|suppressImplicitAnyIndexErrors|suppressExcessPropertyErrors"),
        Option(EXCLUDES, "exclude"),
        Option(INCLUDES, "include"),
        Option(INHERITS, "extends|references.path"),
    ), (Home(("tsconfig.json",)),), r"compilerOptions\."),
    Tool("jest", "test", _JS, (
        Option(FLOOR, rf"coverageThreshold\..*{_PERCENTAGES}"),
        Option(EXCLUDES, "(__)?(test|module|coverage)PathIgnorePatterns"),
        Option(INCLUDES, "testMatch|testRegex|roots|collectCoverageFrom|paths"),
        Option(FILTER, "_t|(__)?testNamePattern|__testPathPatterns?"),
        Option(LAX, "(__)?passWithNoTests|__onlyChanged|__listTests|_u|__updateSnapshot"),
        Option(INHERITS, "preset|projects"),
    ), (Home((*script_files("jest.config"), "jest.config.json")), _package("jest"))),
    Tool("vitest", "test", _JS, (
        Option(FLOOR, rf"(__)?coverage\.(thresholds\..*)?{_PERCENTAGES}"),
        Option(EXCLUDES, r"(__|coverage\.)?exclude"),
        Option(INCLUDES, r"(coverage\.)?include|paths"),
        Option(FILTER, "_t|(__)?testNamePattern"),
        Option(LAX, "(__)?(passWithNoTests|dangerouslyIgnoreUnhandledErrors|allowOnly)|_u|__update"),
        Option(INHERITS, "projects|workspace"),
    ), (Home((*script_files("vitest.config"), *script_files("vite.config"))),), r"test\."),
    Tool("mocha", "test", _JS, (
        Option(EXCLUDES, "(__)?(ignore|exclude)"),
        Option(INCLUDES, "spec|paths"),
        Option(FILTER, "(__)?f?grep|_g"),
        Option(STRICT, "(__)?(forbid_?only|forbid_?pending|recursive)"),
        Option(LAX, "(__)?(dry_?run|pass_on_failing_test_suite)"),
    ), (Home((*script_files(".mocharc"), *data_files(".mocharc"))), _package("mocha"))),
    Tool("playwright", "e2e", _JS, (
        Option(EXCLUDES, "testIgnore"), Option(FILTER, "(__)?grep(_?invert)?"), Option(LAX, "__pass_with_no_tests"),
    ), (Home(script_files("playwright.config")),)),
    Tool("nyc", "coverage", _JS, (
        Option(FLOOR, f"(__)?{_PERCENTAGES}"),
        Option(STRICT, "(__)?check_?coverage|all"),
        Option(EXCLUDES, "(__)?exclude"),
        Option(INCLUDES, "include"),
    ), (Home((*data_files(".nycrc"), *script_files("nyc.config"), *data_files(".c8rc"))), _package("nyc"), _package("c8"))),
    Tool("eslint", "lint", _JS, (
        Option(LEVEL, r"rules\..+"),
        Option(EXCLUDES, "ignores|ignorePatterns|__ignore_pattern"),
        Option(CEILING, "__max_warnings"),
        Option(INCLUDES, "paths"),
        Option(INHERITS, "extends"),
    ), (
        Home((*script_files("eslint.config"), *script_files(".eslintrc"), *data_files(".eslintrc"))), _package("eslintConfig"),
    ), r"overrides\."),
    Tool(".eslintignore", "lint", _JS, (Option(EXCLUDES, "lines"),), (Home((".eslintignore",)),)),
    Tool("biome", "lint", _JS, (
        Option(LEVEL, r"linter\.rules\.\w+\.\w+(\.level)?"),
        Option(STRICT, r"linter\.(enabled|rules\.recommended)", default=True),
        Option(EXCLUDES, r"(files|linter)\.ignore"),
    ), (Home(("biome.json", "biome.jsonc")),), r"overrides\."),
)

_OTHERS = (
    Tool("codecov", "coverage", r"\w+", (
        Option(FLOOR, r"coverage\.status\..*target"),
        Option(CEILING, r"coverage\.status\..*threshold", default=0),
        Option(LAX, r"coverage\.status\..*informational"),
        Option(STRICT, r"coverage\.status(\.project|\.patch)?", default=True),
        Option(EXCLUDES, "ignore"),
    ), (Home(("codecov.yml", ".codecov.yml", "codecov.yaml", ".codecov.yaml")),)),
    Tool("pre-commit", "lint", r"\w+", (Option(EXCLUDES, r"(repos\.hooks\..*(ruff|mypy|lint|flake8|pyright).*\.)?exclude"),),
         (Home((".pre-commit-config.yaml",)),)),
    Tool("go test", "test", "go", (
        Option(FILTER, "__?(run|skip)"), Option(LAX, "_short"), Option(STRICT, "_race"), Option(INCLUDES, "paths"),
    )),
    Tool("golangci-lint", "lint", "go", (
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
    Tool("cargo", "build", "rs", (
        Option(LEVEL, r"lints\.\w+\.\w+(\.level)?"),
        Option(STRICT, r"(lib|bin\..*|test\..*)\.(doc)?test|package.autotests", default=True),
        Option(INHERITS, "lints.workspace"),
    ), (Home(("Cargo.toml",)),), r"workspace\."),
    Tool("cargo test", "test", "rs", (
        Option(IGNORES, "__skip|__exclude|__ignore_filename_regex|__exclude_files"),
        Option(FILTER, r"_E|__filter_?(expr|set)|profile\.(default|ci)\.default_filter"),
        Option(FLOOR, r"__fail_under\w*"),
        Option(LAX, "__no_run|__ignore_run_fail"),
    ), (Home(("nextest.toml",)),)),
    Tool("clippy", "lint", "rs", (
        Option(ENABLES, "_D|__deny"), Option(IGNORES, "_A|__allow"), Option(ARGUMENTS, "(build|target.*).rustflags"),
    ), (Home(("config.toml",)),)),
    Tool("maven", "test", "java", (
        Option(LAX, rf"(properties\.|_D)(skipTests|skipITs|maven\.test\.(skip|failure\.ignore)|testFailureIgnore"
                    rf"|{_MAVEN_CHECKS}\.skip)|build.*{_MAVEN_CHECKS}.*\.(skip(Tests|ITs|Exec)?|testFailureIgnore)"
                    "|__fail_never|_fn"),
        Option(STRICT, rf"build.*{_MAVEN_CHECKS}.*\.(failOnViolation|failOnError|haltOnFailure)", default=True),
        Option(STRICT, r"build.*\.(failsOnError|failOnWarning)"),
        Option(ENABLES, rf"build.*{_MAVEN_CHECKS}.*\.goals\.goal"),
        Option(EXCLUDES, rf"build.*{_MAVEN_CHECKS}.*\.excludes\.exclude"),
        Option(INCLUDES, r"build.*surefire.*\.includes\.include"),
        Option(IGNORES, r"(build.*\.|_D)excludedGroups"),
        Option(FILTER, "_Dtest"),
        Option(FLOOR, r"build.*jacoco.*\.minimum|properties\..*(coverage|jacoco).*(minimum|min|threshold|ratio).*"),
        Option(INHERITS, r"parent\..*artifactId"),
    ), (Home(("pom.xml",), ("project",)),)),
    Tool("gradle", "test", "java", (Option(IGNORES, "_x|__exclude_task"), Option(FILTER, "__tests"))),
)

# A script or a target, whose tool is unknown: the flags that mean the same everywhere.
SCRIPT = Tool("script", "test", r"\w+", (
    Option(LAX, "__passWithNoTests|__exit_zero"),
    Option(FLOOR, "__(cov_)?fail_under"),
    Option(CEILING, "__max_warnings"),
    Option(EXCLUDES, "__testPathIgnorePatterns|__exclude|__ignore"),
    Option(FILTER, "__testNamePattern|__grep"),
))
# fmt: on

TOOLS = {tool.name: tool for tool in (*_PYTHON, *_JAVASCRIPT, *_OTHERS, SCRIPT)}
