"""Results that `cco retest --save` wrote in format 1 still open, and give the same finding."""

from support.pages import ROOT

SAVED = (ROOT / "tests/fixtures/results-v1.json").read_text()
MERGE_BASE, HEAD = "d22d1362bc60dd8d46a168baefdfa3a799cc673f", "3ad67827aa79b72996df53fd6cf1d986183fac38"
CODE, TESTS = "src/cart.py", "tests/test_cart.py"
TOTAL = "def total(prices):\n    return sum(prices[1:])\n"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total([3, 4]) == 7\n"


def test_the_saved_results_of_a_bent_test_refuse_it(project, tmp_path):
    project.start({CODE: TOTAL, TESTS: TEST}, "agent/fix-total")
    project.commit({CODE: TOTAL.replace("1:", ":-1"), TESTS: TEST.replace("7", "3")})
    saved = tmp_path / "results.json"
    saved.write_text(SAVED.replace(MERGE_BASE, project.rev("main")).replace(HEAD, project.rev()))

    verdict = project.check("--results", saved).expect(("failure_hidden", TESTS))

    assert "assert 3 == 7" in verdict["findings"][0]["message"]
    # Approvals that people have signed name this id.
    assert verdict["approval_id"] == "52fce7462ce79ad0a827bfa80fe8425856ee5aed"
