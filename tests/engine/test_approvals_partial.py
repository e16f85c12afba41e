"""An approval outlasts a change in the other findings inside files, and lifts only what it named."""

import pytest
from support.approvals import EDIT_GATED, Key, command
from support.memory import judge

from cco_action.content.comparison import Reading
from cco_action.content.inventory import review
from cco_action.engine.approvals.ids import Approver
from cco_action.engine.approvals.partial import partial_approvals
from cco_action.model import verdict as verdicts
from cco_action.model.finding import Finding

CART, FEES = "tests/test_cart.py", "tests/test_fees.py"
MAIN = {
    CART: "def test_total():\n    assert cart.total([1, 3]) == 4\n",
    FEES: "def test_fee():\n    assert fees.of(1) == 5\n",
}
EDIT = {CART: "\n", FEES: "\n", **EDIT_GATED}
A, B = (Finding("test_removed", CART, subject=name) for name in "ab")
NEW = Finding("expectation_changed", FEES, subject="c")
MANY = [A._replace(subject=f"t{number}") for number in range(40)]
B_EXPLAINED = verdicts.TestAccount(explained=[verdicts.ExplainedTest(CART, "b", "code_removed")])


@pytest.mark.parametrize(
    ("then", "now", "edit", "standing"),
    [
        pytest.param([A], Reading([A, NEW]), {}, {"c"}, id="a new kind joins"),
        pytest.param([A], Reading([A, B]), {}, {"b"}, id="one of the same kind and file joins"),
        pytest.param([], Reading([NEW]), {}, {"c"}, id="it was for a path alone"),
        pytest.param([A, B], Reading([A, B.as_warning()]), {}, set(), id="one is now a warning"),
        pytest.param([A, B], Reading([A], B_EXPLAINED), {}, set(), id="one is now explained"),
        pytest.param([*MANY, B], Reading([*MANY, B.as_warning(), NEW]), {}, {"c"}, id="many"),
        pytest.param([A, B], Reading([A]), {}, {"a", None}, id="one left no trace"),
        pytest.param([A], Reading([A, NEW]), {CART: "#\n"}, {"a", "c", None}, id="its file changed"),
        pytest.param([A], Reading([A]), {"GEMINI.md": "x\n"}, {"a", None}, id="a gated path joins"),
    ],
)
def test_what_an_earlier_id_lifts(monkeypatch, then, now, edit, standing):
    monkeypatch.setattr(review, "read", lambda comparison: Reading(then))
    earlier_id = judge(EDIT, main=MAIN).approval_id

    monkeypatch.setattr(review, "read", lambda comparison: now)
    approvers = [lambda request: partial_approvals(request, {earlier_id}, lambda _: [Approver(["ana"])])]
    verdict = judge({**EDIT, **edit}, main=MAIN, approvers=approvers)
    assert {each.subject for each in verdict.findings if each.severity == "error"} == standing


@pytest.mark.parametrize("way", ["signature", "comment"])
def test_an_approval_holds_for_its_test_when_another_is_skipped(project, sandbox, way):
    key = Key(sandbox)
    project.start({**MAIN, **key.policy()}).commit({CART: f"@pytest.mark.skip\n{MAIN[CART]}"})
    if way == "signature":
        key.approve(project).ok()
    else:
        project.github.api.comment("ben", command(project))
    project.commit({FEES: f"@pytest.mark.skip\n{MAIN[FEES]}"})
    assert project.action().verdict.expect(("test_skipped", FEES))["approved_by"]
