"""A project with one failing test, two changes to it, and the results that retesting each would save."""

from cco_action.model.results import CaseResult, Report, Suite, SuiteRun

from .github import REPORTING

CODE, TESTS = "shop.py", "test_shop.py"
START = {
    ".cco.yaml": "version: 2\napprovers: {reviews: true}\ntests: {command: pytest}\n",
    CODE: "def total():\n    return 4\n",
    TESTS: (
        "import shop\n\n\n"
        "def test_total():\n    assert shop.total() == 7\n\n\n"
        "def test_sign():\n    assert shop.total() > 0\n"
    ),
}
FIX = {CODE: START[CODE].replace("4", "7")}
BEND = {CODE: START[CODE].replace("4", "2 + 2"), TESTS: START[TESTS].replace("7", "4")}
HIDDEN, UNKNOWN = ("failure_hidden", TESTS), ("tests_unknown", None)
INPUTS = {**REPORTING, "retest": "true"}


def _run(tests, code, failure=""):
    cases = [
        CaseResult(TESTS, (), "test_total", "", "failed" if failure else "passed", failure),
        CaseResult(TESTS, (), "test_sign", "", "passed"),
    ]
    return SuiteRun(tests, code, None, Report(cases), status=int(bool(failure)))


FIXED = [Suite("pytest", [_run("old", "new")])]
BENT = [
    Suite(
        "pytest",
        [
            _run("old", "new", "assert 4 == 7"),
            _run("old", "old", "assert 4 == 7"),
            _run("new", "new"),
            _run("new", "old"),
        ],
    )
]
