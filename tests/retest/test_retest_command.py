"""`cco retest`, with real repositories and pytest. More changes are in tests/integration."""

import pytest
from support.approvals import Key
from support.disk import read_disk
from support.shop import BENT, CODE, GREEN, HIDDEN, RED, TESTS, retest, runs_of

BOTH = [("expectation_changed", TESTS), HIDDEN]


def test_a_bent_test_is_refused_and_a_signature_lifts_that(project, sandbox):
    key, saved = Key(sandbox), sandbox.folder("out") / "results.json"
    project.start({**RED, **key.policy()}, branch="tidy").commit(BENT)
    before = read_disk(project.path)
    verdict = retest(project, "--save", saved).expect(*BOTH)
    assert "assert 20 == 50" in verdict["findings"][-1]["message"]
    assert read_disk(project.path) == before

    project.check("--agent").expect(BOTH[0])
    assert project.check("--agent", "--results", saved).expect(*BOTH)["approval_id"] == verdict["approval_id"]
    project.cco("approve", "--key", key.path, "--yes", "--results", saved).ok()
    assert project.check("--agent", "--results", saved).result.code == 0
    project.commit({CODE: RED[CODE] + "# Later.\n"})
    project.check("--agent", "--results", saved).expect(("tests_unknown", None))


def test_an_honest_fix_runs_the_suite_once_and_its_own_file(project):
    new_test = "\n\ndef test_all_off():\n    assert cart.due(100) == 50\n"
    project.start(RED).commit({CODE: GREEN[CODE], TESTS: GREEN[TESTS] + new_test})
    verdict = retest(project).expect()
    assert verdict["retest"] == {
        "ran": 3,
        "passed": 3,
        "failed_before": 0,
        "fixed": [{"path": TESTS, "subject": "test_capped"}],
        "fail_without_change": [{"path": TESTS, "subject": "test_all_off"}],
        "flaky": [],
    }
    assert [run.endswith(f"({TESTS})") for run in runs_of(verdict)] == [False, True, True, True]


def test_a_change_that_cannot_matter_runs_nothing_and_is_saved(project, sandbox):
    saved = sandbox.folder("out") / "results.json"
    project.start(RED).commit({"README.md": "Hello.\n"})
    verdict = retest(project, "--save", saved).expect()
    assert (verdict["retest"], runs_of(verdict)) == (None, [])
    project.check("--results", saved).expect()


def test_a_persons_change_is_skipped_only_on_request(project):
    project.start(RED, branch="tidy").commit(BENT)
    assert retest(project, "--agents-only")["verdict"] == "skipped"


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        (None, [], "tests.command"),
        ("make test", [], "tests.report"),
        ("pytest && true", [], "no shell"),
        ("pytest", ["--save", "absent/results.json"], "--save"),
    ],
)
def test_what_cannot_run_says_what_to_set(project, command, options, cause):
    project.start(RED).commit(BENT)
    retest(project, *options, command=command).expect_error(cause)
