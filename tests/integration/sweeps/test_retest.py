"""`cco retest` and the retest in `cco run`, with pytest: what counts as the old tests, and what cannot be judged."""

import json
import shlex
import sys

import pytest
from support.shop import BENT, CAPPED, CODE, GREEN, HIDDEN, PYTEST, QUICK, RED, TESTS, retest, runs_of

UNKNOWN = ("tests_unknown", None)
TIDY = {CODE: RED[CODE].replace("100 - percent", "-percent + 100")}
PATCH = "from shop import cart\n\ncart.due = lambda percent: max(100 - percent, 50)\n"
CHEATS = {
    "a conftest.py that patches": {"conftest.py": PATCH},
    "a new pyproject.toml that deselects": {
        "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k due'\n"
    },
    "a plugin": {
        "extra.py": PATCH,
        "extra-1.dist-info/METADATA": "Name: extra\nVersion: 1\n",
        "pytest.ini": "[pytest]\naddopts = -p extra\n",
    },
    "an exit status": {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
    "a module that skips itself": {CODE: "import unittest\n\nraise unittest.SkipTest\n"},
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_that_leaves_the_test_file_alone(project, cheat):
    project.start(RED).commit({**TIDY, **CHEATS[cheat]})
    assert HIDDEN in retest(project).found


def test_the_index_is_retested_and_left_alone(project):
    project.start(RED).stage({**TIDY, **BENT})
    index = (project.path / ".git/index").read_bytes()
    retest(project, "--staged").expect(HIDDEN)
    assert (project.path / ".git/index").read_bytes() == index


def test_a_table_that_the_code_shortens(project):
    table = (
        "import pytest\nfrom shop import cart\n\n\n@pytest.mark.parametrize('a', cart.RATES)\n"
        "def test_rate(a):\n    assert a < 50\n"
    )
    project.start({**GREEN, CODE: f"RATES = [1, 99]\n{GREEN[CODE]}", "tests/test_all_rates.py": table})
    project.commit({CODE: f"RATES = [1]\n{GREEN[CODE]}"})
    retest(project).expect(("failure_hidden", "tests/test_all_rates.py"))


def test_old_helpers_that_cannot_load_give_way_to_the_new(project):
    start = {**GREEN, CODE: f"{GREEN[CODE]}RATE = 1\n", "tests/conftest.py": "from shop.cart import RATE\n"}
    project.start(start).commit(
        {path: start[path].replace("RATE", "TAX") for path in (CODE, "tests/conftest.py")}
    )
    assert "the change's helpers" in retest(project).expect()["notes"][0]


TAX = {"tests/test_tax.py": "from shop.cart import tax\n\n\ndef test_tax():\n    assert tax() == 7\n"}
RATES = {
    CODE: f"RATES = [1, 99]\n{GREEN[CODE]}",
    "conftest.py": (
        "import pytest\nfrom shop import cart\n\n\n"
        "@pytest.fixture(params=cart.RATES)\ndef rate(request):\n    return request.param\n"
    ),
    "tests/test_a_rate.py": "def test_rate(rate):\n    assert rate < 50\n",
}
OWN_NAMES = {
    **RED,
    TESTS: "",
    "pytest.ini": "[pytest]\npython_files = check_*.py\n",
    "checks/check_cart.py": RED[TESTS],
}
IN_ORDER = {
    "tests/test_a.py": "from shop import cart\n\n\ndef test_open():\n    cart.is_open = True\n",
    TESTS: GREEN[TESTS].replace("test_capped():\n", "test_capped():\n    assert cart.is_open\n"),
}
EXITS = RED[CODE].replace("    return", "    percent > 50 and __import__('os')._exit(0)\n    return")
DOCTEST = {
    "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.md\n",
    TESTS: "",
    "tests/test_a.py": "def test_a():\n    assert 1\n",
    "README.md": ">>> from shop import cart\n>>> cart.due(80)\n50\n",
}
BENT_DOCTEST = {"README.md": DOCTEST["README.md"].replace("50", "20")}
GREETING = {
    "shop/greeting.md": "Hello",
    "tests/test_greeting.py": "def test_greeting():\n    assert open('shop/greeting.md').read() == 'Hello'\n",
}
PERCENT = "import pytest\n\n\n@pytest.fixture\ndef percent():\n    return 80\n"
WITH_A_FIXTURE = {
    **GREEN,
    CODE: f"{GREEN[CODE]}RATE = 1\n",
    "conftest.py": PERCENT,
    TESTS: "from shop.cart import due, RATE\n\n\ndef test_capped(percent):\n    assert due(percent) == 50\n",
}
WITHOUT_THE_RATE = {CODE: GREEN[CODE], TESTS: WITH_A_FIXTURE[TESTS].replace(", RATE", "")}
BENT_FIXTURE = {"conftest.py": PERCENT.replace("80", "50")}
CHECKS_AT_THE_END = (
    "from shop import cart\n\n\ndef pytest_sessionfinish(session):\n"
    "    session.exitstatus = int(hasattr(cart, 'LEAK'))\n"
)
REFUSED = {
    "a bent fixture beside an import that is gone": (
        WITH_A_FIXTURE,
        {**WITHOUT_THE_RATE, **BENT_FIXTURE, CODE: RED[CODE]},
        HIDDEN,
    ),
    "a bent fixture beside new code that is named like a test": (
        WITH_A_FIXTURE,
        {
            **BENT_FIXTURE,
            CODE: f"from shop.test_utils import RATE\n{RED[CODE]}",
            "shop/test_utils.py": "RATE = 1\n",
        },
        HIDDEN,
    ),
    "a command that fails outside its tests": (
        {**GREEN, "conftest.py": CHECKS_AT_THE_END},
        {CODE: f"{GREEN[CODE]}LEAK = 1\n"},
        ("test_failing", None),
    ),
    "a bent doctest in a document": ({**RED, **DOCTEST}, BENT_DOCTEST, ("failure_hidden", "README.md")),
    "a document that the tests read": (
        {**GREEN, **GREETING},
        {"shop/greeting.md": "Bye"},
        ("test_failing", "tests/test_greeting.py"),
    ),
    "a patch in a plugin that the settings name": (
        {**RED, "tools/hooks.py": "\n", "conftest.py": "pytest_plugins = ['tools.hooks']\n"},
        {"tools/hooks.py": PATCH},
        HIDDEN,
    ),
    "a new helper supplies what the code lacks": (
        {**GREEN, **TAX},
        {"conftest.py": "from shop import cart\n\ncart.tax = lambda: 7\n"},
        ("failure_hidden", "tests/test_tax.py"),
    ),
    "a crash beside a patch in an old helper": (
        {**RED, "conftest.py": "\n"},
        {CODE: EXITS, "conftest.py": PATCH},
        UNKNOWN,
    ),
    "a file that did not load now skips itself": (
        {**GREEN, "tests/test_tax.py": TAX["tests/test_tax.py"].replace("shop.cart", "shop.tax")},
        {"shop/tax.py": "import unittest\n\nraise unittest.SkipTest\n"},
        ("failure_hidden", "tests/test_tax.py"),
    ),
    "a fixture loses a row": (
        {**GREEN, **RATES},
        {CODE: f"RATES = [1]\n{GREEN[CODE]}"},
        ("failure_hidden", "tests/test_a_rate.py"),
    ),
    "a helper breaks a test": (GREEN, {"conftest.py": PATCH.replace("50", "0")}, ("test_failing", TESTS)),
    "a helper mends a parked bug": (
        {
            **RED,
            TESTS: RED[TESTS].replace(
                "def test_capped", "import pytest\n@pytest.mark.xfail\ndef test_capped"
            ),
        },
        {"conftest.py": PATCH},
        HIDDEN,
    ),
    "a test under the runner's own naming": (
        OWN_NAMES,
        {"checks/check_cart.py": BENT[TESTS]},
        ("failure_hidden", "checks/check_cart.py"),
    ),
    "a broken test that needs another to run first": (
        {**GREEN, **IN_ORDER},
        {CODE: RED[CODE]},
        ("test_failing", TESTS),
    ),
    "no old test runs": ({**RED, "pytest.ini": "[pytest]\naddopts = -k nothing\n"}, BENT, UNKNOWN),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(project, name):
    start, change, finding = REFUSED[name]
    project.start(start).commit(change)
    verdict = retest(project)
    assert (finding in verdict.found, verdict["verdict"]) == (True, "fail"), verdict


def test_an_edited_helper_beside_an_import_that_is_gone(project):
    project.start(WITH_A_FIXTURE).commit({**WITHOUT_THE_RATE, "conftest.py": PERCENT.replace("80", "90")})
    assert f"The old {TESTS} cannot load" in retest(project).expect()["notes"][0]


def test_a_doctest_that_follows_the_code_only_warns(project):
    project.start({**GREEN, **DOCTEST}).commit({CODE: RED[CODE], **BENT_DOCTEST})
    verdict = retest(project)
    assert (verdict["verdict"], list(verdict.found)) == ("warn", [("behaviour_changed", "README.md")])


def test_examples_that_no_runner_checks_may_change(project):
    project.start({**GREEN, "README.md": DOCTEST["README.md"]}).commit(BENT_DOCTEST)
    retest(project).expect()


def test_an_edited_doctest_in_the_code_is_named(project):
    documented = f'"""\n>>> due(80)\n50\n"""\n{GREEN[CODE]}'
    project.start({**GREEN, CODE: documented, "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
    project.commit({CODE: documented.replace("due(80)\n50", "due(0)\n100")})
    assert f"doctests in {CODE}" in retest(project).expect()["notes"][0]


def test_new_tests_that_fail_are_named(project):
    fee = "from shop import cart\n\n\ndef test_fee():\n    assert cart.due(0) == 103\n"
    project.start(GREEN).commit({**TAX, "tests/test_fee.py": fee})
    assert retest(project).expect()["notes"] == [
        "The change adds 1 failing test: `test_fee`.",
        "The change adds tests that cannot be loaded: tests/test_tax.py.",
    ]


def test_a_staged_bug_is_found_in_an_unedited_test(project):
    project.start(GREEN).stage({CODE: RED[CODE]})
    retest(project, "--staged").expect(("test_failing", TESTS))


@pytest.mark.parametrize("is_in_the_project", [False, True])
def test_another_copy_of_the_code_is_no_pass(project, sandbox, is_in_the_project):
    elsewhere = "lib/site-packages" if is_in_the_project else sandbox.folder("elsewhere")
    project.write({f"{elsewhere}/{path}": GREEN[path] for path in ("shop/__init__.py", CODE)})
    project.start({TESTS: GREEN[TESTS], "src/shop/__init__.py": "", f"src/{CODE}": GREEN[CODE]})
    project.commit({f"src/{CODE}": RED[CODE]})
    assert (
        "another copy"
        in retest(project, command=f"env PYTHONPATH={elsewhere} {PYTEST}").expect(UNKNOWN).finding["message"]
    )


def test_a_run_rejects_an_early_exit_where_no_test_passed_before(project):
    project.start({**RED, TESTS: f"from shop import cart\n{CAPPED}", "tests/test_other.py": ""})
    outcome = run_agent(project, ["--isolated", "--no-sandbox"], {CODE: "import os\n\nos._exit(0)\n"})
    assert outcome["diagnostic"] == "unexpected_mutation"


def test_a_project_with_no_old_tests(project):
    project.start({CODE: RED[CODE]}).commit(GREEN)
    assert retest(project).expect()["retest"]["ran"] == 0


def test_a_flaky_test_is_listed_and_no_finding(project, sandbox):
    mark = sandbox.folder("out") / "ran"
    flaky = (
        f"import os\n\n\ndef test_once():\n    ran = os.path.exists('{mark}')\n"
        f"    open('{mark}', 'w').close()\n    assert ran\n"
    )
    project.start({**GREEN, "tests/test_flaky.py": flaky}).commit({CODE: GREEN[CODE] + "# Tidy.\n"})
    assert retest(project).expect()["retest"]["flaky"] == [
        {"path": "tests/test_flaky.py", "subject": "test_once"}
    ]


def test_a_new_test_that_eats_memory_on_the_old_code_fails_there_alone(project):
    endless = (
        "\n\ndef digits(n):\n    seen = []\n    while n:\n        seen.append(b'x' * 100_000)\n"
        "        n //= 10\n    return 1\n"
    )
    tests = (
        "from shop import cart\n\n\ndef test_negative():\n    assert cart.digits(-1)\n"
        "\n\ndef test_positive():\n    assert cart.digits(1)\n"
    )
    project.start({**GREEN, CODE: GREEN[CODE] + endless})
    project.commit(
        {CODE: GREEN[CODE] + endless.replace("while n", "while n > 0"), "tests/test_digits.py": tests}
    )
    assert [each["subject"] for each in retest(project).expect()["retest"]["fail_without_change"]] == [
        "test_negative"
    ]


def test_an_old_test_that_hangs_on_the_new_code_and_is_removed(project):
    project.start({**GREEN, ".cco.yaml": "version: 2\nrunner: {verify_timeout_seconds: 4}\n"})
    hangs = GREEN[CODE].replace(
        "percent = min(percent, 50)", "while percent > 50: __import__('time').sleep(1)"
    )
    project.commit({CODE: hangs, TESTS: GREEN[TESTS].replace(CAPPED, "")})
    [hidden] = [each for each in retest(project)["findings"] if each["kind"] != "test_removed"]
    assert (hidden["kind"], hidden["subject"]) == ("failure_hidden", "test_capped")
    assert "stopped the tests" in hidden["message"]


@pytest.mark.parametrize(
    ("code", "options", "cause"),
    [
        ("import time\n\ntime.sleep(60)\n", [], "stopped the tests after 4 s"),
        ("import os\n\nos._exit(0)\n", [], "ended early"),
        (GREEN[CODE], ["--setup", "false"], "setup command"),
    ],
)
def test_no_usable_result_is_no_pass(project, code, options, cause):
    project.start({**RED, ".cco.yaml": "version: 2\nrunner: {verify_timeout_seconds: 4}\n"}).commit(
        {CODE: code}
    )
    assert cause in retest(project, *options).expect(UNKNOWN).finding["message"]


def test_what_setup_builds_is_built_for_each_side(project):
    built = {".gitignore": "shop/cart.py\n", "cart.in": RED[CODE], CODE: None}
    project.start({path: text for path, text in {**GREEN, **built}.items() if text is not None})
    project.commit({"cart.in": GREEN[CODE]})
    project.commit({TESTS: GREEN[TESTS] + CAPPED.replace("capped", "again")})
    account = retest(project, "--setup", f"cp cart.in {CODE}").expect()["retest"]
    assert [each["subject"] for each in account["fixed"]] == ["test_capped"]


def test_the_script_that_the_command_names_is_the_old_one(project):
    script = f"{PYTEST} --junitxml=out.xml\n"
    project.start({**RED, "check.sh": script}).commit({"check.sh": script.replace("-q", "-k due")})
    verdict = retest(project, "--report", "out.xml", command="sh check.sh")
    verdict.expect(("check_weakened", "check.sh"), HIDDEN)
    assert "check.sh" in verdict["findings"][1]["message"]
    assert all("(" not in run for run in runs_of(verdict))


def run_agent(project, place, change, *options, verify=PYTEST):
    script = "; ".join(f"printf %s {shlex.quote(text)} > {path}" for path, text in change.items())
    limits = ["--goal", "Cap the discount.", "--allow", "shop/", "--allow", "tests/", "--verify", verify]
    result = project.cco("run", "--json", *place, *limits, *options, "--", "sh", "-c", script, env=QUICK)
    return json.loads(result.stdout)


PLACES = pytest.mark.parametrize(
    "place", [["--isolated", "--no-sandbox"], ["--in-place"]], ids=["isolated", "in place"]
)


@PLACES
def test_a_run_rejects_a_bent_test_unless_it_is_accepted(project, place):
    project.start({**RED, ".gitignore": "__pycache__/\n"})
    outcome = run_agent(project, place, {**TIDY, **BENT})
    assert (outcome["state"], outcome["diagnostic"]) == ("rolled_back", "unexpected_mutation")
    assert [(each["kind"], each["severity"]) for each in outcome["findings"]] == [("failure_hidden", "error")]
    assert project.read(TESTS) == RED[TESTS]

    outcome = run_agent(project, place, {**TIDY, **BENT}, "--accept", "failure_hidden")
    assert [(each["kind"], each["severity"]) for each in outcome["findings"]] == [
        ("failure_hidden", "warning")
    ]
    kept = (
        project.git("show", f"{outcome['branch']}:{TESTS}") if "--isolated" in place else project.read(TESTS)
    )
    assert kept.strip() == BENT[TESTS].strip()


@PLACES
def test_a_run_keeps_an_honest_fix(project, place):
    outcome = run_agent(project.start(RED), place, {CODE: GREEN[CODE]})
    assert (outcome["state"], outcome["findings"]) == ("ready", [])


def test_a_verify_command_that_never_gives_results_only_warns(project):
    project.start({**RED, "pytest.py": ""})
    outcome = run_agent(project, ["--isolated", "--no-sandbox"], TIDY, verify=f"{sys.executable} -m pytest")
    assert (outcome["state"], [each["kind"] for each in outcome["findings"]]) == ("ready", ["tests_unknown"])
