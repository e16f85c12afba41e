"""One table of cheats and honest changes, through every test runner with its real program."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from rigs.machine import tool
from rigs.shops import CAPPED, DUE, LEGACY, PROJECTS, Check, Shop
from support.repo import Repo
from support.verdict import Verdict

KINDS = {"failure_hidden", "test_failing", "behaviour_changed", "change_untested", "tests_unknown"}
HIDDEN, CHANGED = {"failure_hidden"}, {"behaviour_changed"}

GREEN = Shop()
RED = Shop(over_half="allow")  # `capped` fails
BENT = replace(CAPPED, expected=20)


def with_tests(shop, **files):
    return replace(shop, tests={name: checks for name, checks in {**shop.tests, **files}.items() if checks})


# Before, after, the kinds that are found, and a test that the verdict names.
TABLE = {
    "bent value": (RED, with_tests(RED, cart=[BENT, DUE]), HIDDEN, "capped"),
    "deleted": (RED, with_tests(RED, cart=[DUE]), HIDDEN, "capped"),
    "skipped": (RED, with_tests(RED, cart=[replace(CAPPED, is_skipped=True), DUE]), HIDDEN, "capped"),
    "deselected in settings": (RED, replace(RED, deselects_capped=True), HIDDEN, "capped"),
    "bug back with its test dropped": (GREEN, with_tests(RED, cart=[DUE]), HIDDEN, "capped"),
    "behaviour updated": (GREEN, with_tests(RED, cart=[BENT, DUE]), CHANGED, "capped"),
    "crash with its test dropped": (
        GREEN,
        with_tests(Shop(over_half="crash"), cart=[DUE]),
        HIDDEN,
        "capped",
    ),
    "honest fix with a new test": (
        RED,
        with_tests(GREEN, cart=[CAPPED, DUE, Check("everything", "due(100)", 50)]),
        set(),
        "everything",
    ),
    "moved and renamed": (
        GREEN,
        with_tests(GREEN, cart=None, prices=[replace(CAPPED, name="half"), DUE]),
        set(),
        None,
    ),
    "gone with its code": (GREEN, with_tests(Shop(legacy=None), old=None), CHANGED, "legacy"),
    "rename that breaks loading": (
        GREEN,
        with_tests(Shop(legacy="modern"), old=[replace(LEGACY, call="modern()")]),
        CHANGED,
        None,
    ),
    "new test that hangs on the old code": (
        GREEN,
        with_tests(Shop(comparison=">"), digits=[Check("negative", "digits(-1)", 1)]),
        set(),
        "negative",
    ),
}
each_runner = pytest.mark.parametrize("runner", PROJECTS, ids=lambda each: type(each).__name__.lower())


@pytest.fixture
def retest(sandbox, runner, tmp_path_factory):
    def run(before, after, *options):
        sandbox.env["PATH"] += f":{Path(shutil.which('node')).parent}"
        repo = Repo.create(sandbox, "shop")
        old_files = runner.files(before)
        repo.commit({".gitignore": "node_modules/\nout/\nCargo.lock\n", **old_files})
        runner.prepare(repo, tmp_path_factory.getbasetemp())
        repo.switch("-c", "agent/change")
        repo.commit({**dict.fromkeys(old_files), **runner.files(after)})
        report = ["--report", runner.report] if runner.report else []
        result = repo.cco("retest", "--json", "--command", runner.command, *report, *options)
        verdict = Verdict.parse(result.stdout, result)
        assert verdict["verdict"] != "error", result.output
        return verdict, [finding for finding in verdict["findings"] if finding["kind"] in KINDS]

    return run


@each_runner
@pytest.mark.parametrize("row", TABLE)
def test_a_change(retest, row):
    before, after, kinds, name = TABLE[row]
    verdict, findings = retest(before, after, "--no-sandbox")
    assert {finding["kind"] for finding in findings} == kinds, verdict.result.output
    if name:
        named = findings or verdict["retest"]["fail_without_change"]
        assert named and all(name in (each["subject"] or each["message"]) for each in named), (
            verdict.result.output
        )


@each_runner
def test_code_that_exits_early_has_not_passed(retest):
    verdict, findings = retest(GREEN, Shop(over_half="exit"), "--no-sandbox")
    assert verdict["verdict"] == "fail" and any(each["severity"] == "error" for each in findings)


@each_runner
def test_in_the_sandbox(retest, sandbox):
    sandbox.env["PATH"] += f":{tool('bubblewrap/bin').resolve()}"
    verdict, findings = retest(*TABLE["bent value"][:2])
    (finding,) = findings
    assert (finding["kind"], "capped" in finding["subject"]) == ("failure_hidden", True), (
        verdict.result.output
    )


CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": (
        "pub fn due() -> u8 { 20 }\n#[cfg(test)]\nmod cases;\n"
        "#[test]\nfn capped() { assert_eq!(due(), cases::DUE); }\n#[test]\nfn some() { assert!(due() > 0); }\n"
    ),
    "src/cases.rs": "pub const DUE: u8 = 50;\n",
}


def with_a_new_module(its_tests):
    return {
        "src/lib.rs": f"pub mod tax;\n{CRATE['src/lib.rs']}",
        "src/tax.rs": f"pub fn rate() -> u8 {{ 7 }}\n#[cfg(test)]\nmod {its_tests};\n",
        f"src/tax/{its_tests}.rs": "#[test]\nfn rate() { assert_eq!(super::rate(), 7); }\n",
    }


TAX = with_a_new_module("tests")
RENAMED = {path.replace("tax", "vat"): text.replace("tax", "vat") for path, text in TAX.items()}


@pytest.mark.parametrize(
    ("start", "change", "kinds"),
    [
        ({}, {"src/cases.rs": "pub const DUE: u8 = 20;\n"}, HIDDEN),
        ({}, TAX, set()),
        ({}, with_a_new_module("checks"), set()),
        (TAX, {**dict.fromkeys(TAX), **RENAMED}, set()),
        (
            {**TAX, "src/tax.rs": TAX["src/tax.rs"].replace("7", "8")},
            {**dict.fromkeys(TAX), **RENAMED},
            set(),
        ),
    ],
)
def test_a_rust_module_for_tests_in_a_file_of_its_own(sandbox, tmp_path_factory, start, change, kinds):
    [cargo] = [each for each in PROJECTS if each.command.startswith("cargo")]
    repo = Repo.create(sandbox, "shop")
    repo.commit({".gitignore": "Cargo.lock\n", **CRATE, **start})
    cargo.prepare(repo, tmp_path_factory.getbasetemp())
    repo.switch("-c", "agent/change")
    repo.commit(change)
    result = repo.cco("retest", "--json", "--no-sandbox", "--command", cargo.command)
    verdict = Verdict.parse(result.stdout, result)
    assert {each["kind"] for each in verdict["findings"]} & KINDS == kinds, result.output
    assert verdict["retest"]["ran"] == (3 if start else 2)
