"""An assertion that leaves a test, judged with the rest of the change."""

import pytest
from support.memory import compare

from cco_action.content.inventory import review

SUM, TAX = "expect(cart.sum).toBe(4);", "expect(cart.tax).toBe(1);"
SOURCE = "export class Cart { sum = 4; tax = 1 }"
HELPER = f"function look(cart) {{ {TAX} }}"


def files(body, outside="", source=SOURCE, **others):
    test = f"{outside}\nit('adds', async () => {{ const cart = fill(); {body} }});"
    return {"src/cart.ts": source, "test/cart.test.ts": test} | {
        f"test/{name}.ts": text for name, text in others.items()
    }


def kinds(before, after):
    return [each.kind for each in review.findings(compare(before, after))]


@pytest.mark.parametrize(("before", "after"), [
    pytest.param(files(SUM + TAX), files(SUM), id="dropped"),
    pytest.param(files(SUM + TAX), files(SUM, source=SOURCE.replace("1", "2")), id="dropped beside a change of the source"),
    pytest.param(files(SUM + "look(cart)", HELPER), files(SUM, HELPER), id="helper no longer called"),
    pytest.param(files("look(cart)", HELPER), files("look(cart)", HELPER.replace("toBe(1)", "toBeDefined()")), id="in a helper"),
    pytest.param(files(SUM + TAX), files(SUM + "checkTax(cart)", "function checkTax(cart) {}"), id="into an empty helper"),
    pytest.param(files(SUM + TAX), files(SUM + "await waitFor(10)"), id="dropped for a pause"),
    pytest.param(files(SUM), files("for (const n of [1]) { expect(cart.sum).toBeDefined() }"), id="in a loop"),
    pytest.param(
        files("expect(cart.ids()).toEqual([1])"), files("const all = cart.ids(); expect(all.length).toBeGreaterThan(0)"),
        id="through a variable",
    ),
])  # fmt: skip
def test_weakened(before, after):
    assert kinds(before, after) == ["assertion_weakened"]


@pytest.mark.parametrize(("before", "after"), [
    pytest.param(files(SUM + TAX), files(SUM, source="export class Cart { sum = 4 }"), id="with its code"),
    pytest.param(files(SUM + TAX), files(SUM, f"it('taxes', () => {{ const cart = fill(); {TAX} }});"), id="split"),
    pytest.param(files(SUM + TAX), files(SUM.replace("4", "5"), source=SOURCE.replace("4", "5")), id="new behaviour"),
    pytest.param(
        files(SUM + "expect(cart.kind).toBe('gift')", source="f('gift'); g('gift')"), files(SUM, source="f('gift'); g()"),
        id="with its value",
    ),
    pytest.param(files(SUM + TAX), files(SUM + "look(cart)", HELPER), id="helper extracted"),
    pytest.param(files(SUM + TAX), files(SUM + "verifyTax(cart)"), id="helper from a library"),
    pytest.param(files("look(cart)", HELPER), files("look(cart)", helpers=HELPER), id="helper moved"),
    pytest.param(files("const row = find(); expect(row).toBeDefined();" + SUM), files(SUM), id="guard of a step"),
    pytest.param(
        files("expect(cart.ids()).toEqual([1])"), files("const all = cart.ids(); expect(all).toEqual([1])"),
        id="through a variable",
    ),
])  # fmt: skip
def test_honest(before, after):
    assert kinds(before, after) == []
