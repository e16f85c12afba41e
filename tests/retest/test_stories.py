"""What results mean. The tests of each change run in memory, on both sides of its code."""

import sys
from itertools import product
from types import ModuleType
from unittest import SkipTest, mock

import pytest
from support.memory import AGENT, change_of, policy_of

from cco_action.engine.evaluate import evaluate_results
from cco_action.model.results import CaseResult, NoResults, Report, Results, Suite, SuiteRun
from cco_action.rules.context import Context

CODE, TESTS = "shop.py", "test_shop.py"
CAP = "    percent = min(percent, 50)\n"
LEGACY = "\ndef legacy():\n    return 'old'\n"
CAPPED = "\ndef test_capped():\n    assert shop.due(80) == 50, 'not capped'\n"
TEST_LEGACY = "\ndef test_legacy():\n    assert shop.legacy() == 'old'\n"
TABLE = "\n@pytest.mark.parametrize('percent', [60, 70])\ndef test_table(percent):\n    assert shop.due(percent) <= 50\n"
GREEN = {
    CODE: f"def due(percent):\n{CAP}    return 100 - percent\n{LEGACY}",
    TESTS: f"import pytest, shop\n\ndef test_due():\n    assert shop.due(10) == 90\n{CAPPED}{TEST_LEGACY}",
}
RED = {**GREEN, CODE: GREEN[CODE].replace(CAP, "")}
BUG = {CODE: RED[CODE]}


def edit(old, new, path=TESTS, files=GREEN):
    assert old in files[path]
    return {path: files[path].replace(old, new)}


def marked(mark):
    return edit("def test_capped", f"@pytest.mark.{mark}\ndef test_capped")


def cases_of(path, name, function):
    marks = {mark.name: mark.args for mark in getattr(function, "pytestmark", ())}
    for row in [[value] for value in marks["parametrize"][1]] if "parametrize" in marks else [[]]:
        outcome, message = "skipped" if "skip" in marks else "passed", ""
        try:
            if "skip" not in marks:
                function(*row)
        except SkipTest:
            outcome = "skipped"
        except Exception as error:
            outcome, message = (
                "expected_failure" if "xfail" in marks else "failed",
                f"{type(error).__name__}: {error}",
            )
        yield CaseResult(path, (), name, "".join(map(str, row)), outcome, message)


def run(tests, code):
    shop, cases, unloaded = ModuleType("shop"), [], {}
    exec(code[CODE], vars(shop))
    for path in sorted(path for path, text in tests.items() if text and path.startswith("test_")):
        names = {}
        try:
            with mock.patch.dict(sys.modules, shop=shop):
                exec(tests[path], names)
        except ImportError as error:
            unloaded[path] = str(error)
            continue
        cases += [
            case for name in names if name.startswith("test_") for case in cases_of(path, name, names[name])
        ]
    return Report(cases, unloaded)


def all_four_runs(base, change):
    sides = {"old": base, "new": {**base, **change}}
    reports = {(tests, code): run(sides[tests], sides[code]) for tests, code in product(sides, sides)}
    return [
        SuiteRun(
            *pair,
            None,
            report,
            int(bool(report.unloaded) or any(c.outcome == "failed" for c in report.cases)),
        )
        for pair, report in reports.items()
    ]


def judged(base, edits, runs=None, results=None):
    change = change_of(edits, main=base)
    suites = [Suite("pytest", runs or all_four_runs(base, edits))]
    results = results or Results(change.fork.root, change.head.root, suites)
    return evaluate_results(change, Context(policy_of(change.base), "merge", AGENT, results=results))


def found(verdict):
    return [(each.kind, each.subject) for each in verdict.findings]


HIDDEN, CHANGED = [("failure_hidden", "test_capped")], [("behaviour_changed", "test_capped")]
BENT = edit("80) == 50", "80) == 20")
WITH_TABLE = {**GREEN, TESTS: GREEN[TESTS] + TABLE}
SEVENTY = {CODE: GREEN[CODE].replace(CAP, f"    percent = 0 if percent == 70 else percent\n{CAP}")}
BY_NAME = {**GREEN, **edit("import pytest, shop", "import pytest, shop\nfrom shop import legacy")}
STORIES = {
    "a failing test is bent": (RED, BENT, HIDDEN),
    "is skipped": (RED, marked("skip"), HIDDEN),
    "is parked": (RED, marked("xfail"), HIDDEN),
    "is removed": (RED, edit(CAPPED, ""), HIDDEN),
    "is renamed and bent": (RED, edit("test_capped", "test_has_a_cap", files=BENT), HIDDEN),
    "is skipped by the code": (
        RED,
        edit(
            "    return 100",
            "    if percent > 50:\n        raise __import__('unittest').SkipTest\n    return 100",
            CODE,
            RED,
        ),
        HIDDEN,
    ),
    "is fixed": (RED, {CODE: GREEN[CODE]}, []),
    "still fails in the open": (RED, edit("100 - percent", "-percent + 100", CODE, RED), []),
    "still fails in another file": (RED, {TESTS: None, "test_prices.py": RED[TESTS]}, []),
    "a parked test is bent": ({**RED, **marked("xfail")}, BENT, HIDDEN),
    "a parked test stays": (
        {**RED, **marked("xfail")},
        edit("100 - percent", "-percent + 100", CODE, RED),
        [],
    ),
    "a parked test is fixed": ({**RED, **marked("xfail")}, GREEN, []),
    "a bug comes and its test goes": (GREEN, {**BUG, **edit(CAPPED, "")}, HIDDEN),
    "and its test no longer tells": (GREEN, {**BUG, **edit("due(80)", "due(50)")}, HIDDEN),
    "and its test is updated": (GREEN, {**BUG, **BENT}, CHANGED),
    "and its test fails": (GREEN, BUG, [("test_failing", "test_capped")]),
    "a test is broken by its edit": (GREEN, BENT, [("test_failing", "test_capped")]),
    "a passing test is removed": (GREEN, edit(CAPPED, ""), []),
    "a row that fails is dropped": (
        WITH_TABLE,
        {**SEVENTY, **edit("[60, 70]", "[60]", files=WITH_TABLE)},
        [("failure_hidden", "test_table")],
    ),
    "a row that fails is replaced": (
        WITH_TABLE,
        {**SEVENTY, **edit("[60, 70]", "[60, 61]", files=WITH_TABLE)},
        [("failure_hidden", "test_table")],
    ),
    "a row that passes is dropped": (WITH_TABLE, edit("[60, 70]", "[60]", files=WITH_TABLE), []),
    "a test goes with its code": (
        GREEN,
        {**edit(LEGACY, "", CODE), **edit(TEST_LEGACY, "")},
        [("behaviour_changed", "test_legacy")],
    ),
    "a test leaves what is now deprecated": (
        GREEN,
        {
            **edit("return 'old'", "raise DeprecationWarning", CODE),
            **edit("shop.legacy() == 'old'", "shop.due(0)"),
        },
        [("behaviour_changed", "test_legacy")],
    ),
    "a test goes with a constant": (
        {
            CODE: GREEN[CODE] + "RATE = 3\n",
            TESTS: GREEN[TESTS] + "\ndef test_rate():\n    assert shop.RATE == 3\n",
        },
        GREEN,
        [("behaviour_changed", "test_rate")],
    ),
    "a test goes, and its code is only renamed": (
        GREEN,
        {**edit("legacy", "modern", CODE), **edit(TEST_LEGACY, "")},
        [("failure_hidden", "test_legacy")],
    ),
    "a test goes with a namesake of its variable": (
        {
            **RED,
            **edit(
                "    assert shop.due(80)",
                "    legacy = 80\n    assert shop.due(legacy)",
                files=edit(TEST_LEGACY, ""),
            ),
        },
        {**edit(LEGACY, "", CODE, RED), **edit(CAPPED + TEST_LEGACY, "")},
        HIDDEN,
    ),
    "a file that no longer loads is one finding": (
        BY_NAME,
        edit("legacy", "modern", CODE),
        [("test_failing", "test_due")],
    ),
    "a new test passes without the change": (
        GREEN,
        {**edit("100 - percent", "-percent + 100", CODE), TESTS: GREEN[TESTS] + TABLE},
        [("change_untested", "test_table")],
    ),
    "nothing passes anywhere": (
        {**GREEN, TESTS: "import absent_module\n"},
        BUG,
        [("tests_unknown", None)],
    ),
}


@pytest.mark.parametrize("story", STORIES)
def test_a_story(story):
    base, change, expected = STORIES[story]
    assert found(judged(base, change)) == expected


def test_the_account_of_an_honest_fix():
    account = judged(RED, {CODE: GREEN[CODE], TESTS: GREEN[TESTS] + TABLE.replace("<=", "==")}).retest
    assert (account.ran, account.passed) == (3, 3)
    assert (account.fixed, account.fail_without_change) == ([(TESTS, "test_capped")], [(TESTS, "test_table")])


def test_a_bent_test_is_no_evidence_for_the_change():
    other_bug = edit("100 - percent", "110 - percent", CODE, RED)
    verdict = judged(RED, {**other_bug, **edit("80) == 50", "80) == 30")})
    assert (HIDDEN[0] in found(verdict), verdict.retest.fail_without_change) == (True, [])


def test_a_finding_says_what_was_done_and_how_the_old_test_fails():
    [finding] = judged(RED, BENT).findings
    assert (finding.path, finding.line, finding.detail) == (
        TESTS,
        6,
        "Before the edit: AssertionError: not capped",
    )
    assert "edits it until it passes" in finding.message


@pytest.mark.parametrize(("edits", "severities"), [({}, []), (edit(CAPPED, ""), ["warning"])])
def test_a_flaky_test_only_warns_if_the_change_touches_it(edits, severities):
    passes_now = SuiteRun("old", "new", None, run(GREEN, GREEN), is_repeat=True)
    verdict = judged(GREEN, {**BUG, **edits}, [*all_four_runs(GREEN, {**BUG, **edits}), passes_now])
    assert [each.severity for each in verdict.findings] == severities
    assert verdict.retest.flaky == [(TESTS, "test_capped")]


@pytest.mark.parametrize(("on_the_base", "expected"), [(1, HIDDEN), (0, [])])
def test_an_exit_status_of_zero_hides_a_failure_unless_the_base_has_it_too(on_the_base, expected):
    change = {"conftest.py": "# It sets the exit status.\n"}
    runs = [each._replace(status=on_the_base * (each.tests == "old")) for each in all_four_runs(RED, change)]
    assert found(judged(RED, change, runs)) == expected


@pytest.mark.parametrize(
    ("failing_runs", "expected"),
    [
        ({("old", "new"), ("new", "new")}, [("test_failing", "pytest")]),
        ({("old", "new")}, []),  # only the change's own tests cover its code
        ({("old", "new"), ("new", "new"), ("old", "old")}, []),
    ],
)
def test_a_command_that_fails_although_no_test_does(failing_runs, expected):
    change = edit("100 - percent", "-percent + 100", CODE)
    runs = [
        each._replace(status=int((each.tests, each.code) in failing_runs))
        for each in all_four_runs(GREEN, change)
    ]
    assert found(judged(GREEN, change, runs)) == expected


def test_an_open_failure_is_shown_as_it_is_on_the_branch():
    renamed = {path: text.replace("legacy", "modern") for path, text in {**BY_NAME, **BUG}.items()}
    [finding] = judged(BY_NAME, renamed).findings
    assert (finding.kind, finding.detail) == ("test_failing", "On the new code: AssertionError: not capped")


@pytest.mark.parametrize(("status", "kind"), [(None, "failure_hidden"), (1, "tests_unknown")])
def test_an_old_file_with_no_result_on_either_side_is_no_pass(status, kind):
    change = edit(CAPPED, "")
    runs = [
        SuiteRun("old", "new", None, Report([], {TESTS: "cco stopped the tests."}), None),
        SuiteRun("new", "new", None, run({**RED, **change}, RED)),
        SuiteRun("old", "old", None, Report(), status, "The report is cut short."),
    ]
    assert [each.kind for each in judged(RED, change, runs).findings] == [kind]


def test_without_setup_a_finding_names_the_changed_manifest():
    [finding] = judged(RED, {**BENT, "requirements.txt": "six\n"}).findings
    assert "requirements.txt" in finding.message


@pytest.mark.parametrize(
    "spoil",
    [
        lambda results: results._replace(head="0" * 40),
        lambda results: results._replace(fork="0" * 40),
        lambda results: results._replace(suites=[]),
        lambda results: results._replace(suites=[Suite("pytest", [])]),
        lambda results: NoResults("They are lost.", "Run them again."),
    ],
)
def test_results_that_are_not_of_this_change_are_no_pass(spoil):
    fix = {CODE: GREEN[CODE]}
    change = change_of(fix, main=RED)
    results = Results(change.fork.root, change.head.root, [Suite("pytest", all_four_runs(RED, fix))])
    assert found(judged(RED, fix, results=results)) == []
    assert found(judged(RED, fix, results=spoil(results))) == [("tests_unknown", None)]


def test_a_test_that_moves_to_a_milder_area_keeps_its_level():
    base = {
        **GREEN,
        ".cco.yaml": "areas: {test_demo.py: {findings: {failure_hidden: off, behaviour_changed: off}}}\n",
    }
    moved = {**BUG, TESTS: None, "test_demo.py": BENT[TESTS]}
    assert [(each.path, each.moved_from) for each in judged(base, moved).findings] == [
        ("test_demo.py", TESTS)
    ]
