"""Areas: levels and approvers by path."""

import random

import pytest
from support.memory import approval_by, found, judge

from cco_action.errors import InvalidFile
from cco_action.policy.levels import MILDEST_FIRST
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.reader import read_document

TEST = "def test_total():\n    assert total([3, 4]) == 7\n"
SKIPPED = "@pytest.mark.skip\n" + TEST
OWNERS = "areas:\n  billing/: {approvers: [Ana, '@cy']}\n  web/: {approvers: ben}\n"
ANA, BEN, CY = (approval_by(name, is_general=False) for name in ("ana", "ben", "Cy"))
GENERAL = approval_by("gil")


def policy(text):
    return Policy({".cco.yaml": read_document(".cco.yaml", text.encode())})


def skip_at(path, settings, **options):
    return judge({path: SKIPPED}, main={path: TEST, ".cco.yaml": settings}, **options)


@pytest.mark.parametrize(("areas", "path", "expected"), [
    ("examples/: off", "examples/test_a.py", "off"),
    ("examples/: off", "tests/test_a.py", "approve"),
    ("examples/: off", "Examples/test_a.py", "approve"),  # one that loosens matches as written
    ("examples: off", "examples/test_a.py", "approve"),
    ("billing/: refuse", "Billing/test_a.py", "refuse"),  # one that tightens matches as a deny list
    ("billing: refuse", "packages/billing/test_a.py", "refuse"),
    ("lib/: refuse, lib/demo/: warn", "lib/demo/test_a.py", "warn"),
    ("lib/demo/: warn, lib/: refuse", "lib/demo/test_a.py", "refuse"),
    ("lib/: refuse, lib/demo/: warn", "LIB/demo/test_a.py", "refuse"),
    ("lib/: off, lib/core/: approve", "lib/Core/test_a.py", "approve"),
    ("lib/: refuse, lib/core/: approve", "lib/Core/test_a.py", "refuse"),
])  # fmt: skip
def test_the_last_matching_area_sets_the_level(areas, path, expected):
    pairs = (each.split(": ") for each in areas.split(", "))
    settings = "areas:\n" + "".join(
        f"  {area}: {{findings: {{test_skipped: {level}}}}}\n" for area, level in pairs
    )
    verdict = skip_at(path, settings)
    outcomes = {
        ("pass", False): "off",
        ("warn", False): "warn",
        ("fail", True): "approve",
        ("fail", False): "refuse",
    }
    assert outcomes[verdict.outcome, bool(verdict.approval_id)] == expected


@pytest.mark.parametrize("seed", range(5))
def test_the_level_is_that_of_applying_each_area_in_turn(seed):
    chance = random.Random(seed)
    patterns = chance.sample(["a/", "a/b/", "b", "A/", "*.py", "a/*", "a/b/x.py", "**", "b/"], 6)
    levels = {pattern: chance.choice(MILDEST_FIRST) for pattern in patterns}
    lines = (f"  '{area}': {{findings: {{test_skipped: {level}}}}}\n" for area, level in levels.items())
    under = policy("areas:\n" + "".join(lines))
    for path in ("a/b/x.py", "A/b/x.py", "a/B/y", "b/x", "c/b/x", "a/x"):
        expected = "approve"
        for area, level in levels.items():
            tightens = MILDEST_FIRST.index(level) > MILDEST_FIRST.index(expected)
            if PatternList([Pattern(area)], Dialect.DENY if tightens else Dialect.ALLOW).match(path):
                expected = level
        assert under.level("test_skipped", "approve", [path]).response == expected


def test_each_setting_is_decided_by_itself():
    settings = "areas:\n  lib/: {approvers: [ana], findings: {test_skipped: refuse}}\n"
    settings += (
        "  lib/web/: {findings: {test_skipped: approve}}\n  lib/web/x/: {findings: {test_removed: off}}\n"
    )
    assert skip_at("lib/web/x/test_a.py", settings, approvers=[GENERAL]).outcome == "fail"
    assert skip_at("lib/web/x/test_a.py", settings, approvers=[ANA]).outcome == "pass"


def test_an_area_turns_on_what_is_off_elsewhere_and_its_line_is_cited():
    settings = "findings: {test_skipped: off}\nareas:\n  billing/:\n    findings: {test_skipped: refuse}\n"
    assert skip_at("web/test_a.py", settings).outcome == "pass"
    (finding,) = skip_at("billing/test_a.py", settings).findings
    assert finding.source == ".cco.yaml:4"
    assert "'findings: {test_skipped: approve}' in the area 'billing/'" in finding.fix


@pytest.mark.parametrize(("approvers", "left", "approved_by"), [
    ([], ["CLAUDE.md", "billing/CLAUDE.md", "web/CLAUDE.md"], None),
    ([GENERAL], ["billing/CLAUDE.md", "web/CLAUDE.md"], "gil"),
    ([BEN], ["CLAUDE.md", "billing/CLAUDE.md"], "ben"),
    ([CY, approval_by("eve", is_general=False)], ["CLAUDE.md", "web/CLAUDE.md"], "Cy"),
    ([ANA, BEN, GENERAL], [], "ana, ben, gil"),
])  # fmt: skip
def test_each_area_needs_its_own_approver_and_all_give_one_id(approvers, left, approved_by):
    change = dict.fromkeys(["CLAUDE.md", "billing/CLAUDE.md", "web/CLAUDE.md"], "x")
    verdict = judge(change, main={".cco.yaml": OWNERS}, approvers=approvers)
    assert ([finding.path for finding in verdict.findings], verdict.approved_by) == (left, approved_by)
    assert verdict.approval_id == (judge(change).approval_id if left else None)


def test_a_refusal_says_whose_approval_is_missing():
    root, billing = judge({"CLAUDE.md": "x", "billing/CLAUDE.md": "x"}, main={".cco.yaml": OWNERS}).findings
    assert "missing from one of the general approvers." in root.fix
    assert "missing from ana or cy for the area 'billing/' (.cco.yaml:2)." in billing.fix


def test_a_finding_with_no_path_goes_to_the_general_approvers():
    router = "workflows: {release: {allowed_outputs: ['**'], human_gate: review}}\n"
    main = {".cco.yaml": OWNERS + "routes: {agent/: release}\n", ".agent-os/workflows/router.yaml": router}
    assert found(judge({"billing/a.py": "x"}, main=main, approvers=[ANA])) == [("human_gate_required", None)]
    assert judge({"billing/a.py": "x"}, main=main, approvers=[GENERAL]).outcome == "pass"


@pytest.mark.parametrize(
    ("approvers", "outcome"), [([ANA], "fail"), ([GENERAL], "fail"), ([GENERAL, ANA], "pass")]
)
def test_an_areas_approver_cannot_approve_the_policy_alone(approvers, outcome):
    settings = "areas: {'*.yaml': {approvers: [ana]}}\n"
    verdict = judge({".cco.yaml": "mode: warn\n"}, main={".cco.yaml": settings}, approvers=approvers)
    assert verdict.outcome == outcome


@pytest.mark.parametrize(("path", "outcome"), [(".cco.yaml", "fail"), ("deploy.yaml", "pass")])
def test_no_area_loosens_a_policy_file(path, outcome):
    settings = "protected: ['*.yaml']\nareas: {'*.yaml': {findings: {protected_path: approve}}}\n"
    assert judge({path: "mode: warn\n"}, main={".cco.yaml": settings}, approvers=[GENERAL]).outcome == outcome


@pytest.mark.parametrize(("approvers", "outcome"), [([], "fail"), ([BEN], "fail"), ([BEN, ANA], "pass")])
def test_a_test_that_moves_out_of_an_area_still_answers_to_it(approvers, outcome):
    settings = OWNERS + "  web/demo/: {findings: {test_skipped: off}}\n"
    change = {"billing/test_a.py": None, "web/demo/test_a.py": SKIPPED}
    assert (
        judge(change, main={"billing/test_a.py": TEST, ".cco.yaml": settings}, approvers=approvers).outcome
        == outcome
    )


@pytest.mark.parametrize(("area", "problem"), [
    ("billing/: {aprovers: [ana]}", "did you mean 'approvers'"),
    ("billing/: {findings: {test_skipped: never}}", "cannot be 'never'"),
    ("billing/: {findings: {protected_path: off}}", "cannot be 'off'"),
    ("billing/: {findings: {human_gate_required: off}}", "Unknown key"),
    ("billing/: [ana]", "must be a mapping"),
    ("billing/: {approvers: 'ana, ben'}", "several entries"),
    ("billing/: {approvers: ['@acme/billing']}", "does not read a forge's teams"),
    ("billing/: {approvers: ['ana,ben']}", "neither a login"),
    ("billing/: {approvers: [@ana]}", "Leave out the @"),
    ("'!billing/': {approvers: [ana]}", "starts with !"),
    ("../billing/: {approvers: [ana]}", "../billing/"),
    ("web/: {}", "duplicate"),
])  # fmt: skip
def test_an_invalid_area_is_an_error_with_its_line(area, problem):
    with pytest.raises(InvalidFile) as raised:
        policy(f"areas:\n  web/: {{approvers: [ben]}}\n  {area}\n")
    assert raised.value.line == 3
    assert problem in str(raised.value) + raised.value.fix
