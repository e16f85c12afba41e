"""JavaScript and TypeScript tests: what turns one off, and what does not."""

import pytest
from support import languages
from support.memory import compare

PATH = "web/cart.test.ts"
SUITE = """\
describe('cart', () => {
  it('adds', async (t) => {
    const sum = total([1, 3]);
    expect(sum).toBe(4);
  });
  it('is empty', () => {
    expect(items()).toEqual([]);
  });
});
"""
ADDS, BODY, CART = "it('adds', ", "const sum", "describe('cart', () => {"
BOTH = ["adds", "is empty"]


def findings(before, after, path=PATH):
    found = languages.findings(compare({path: before}, {path: after}))
    return [(each.kind, name) for each in found for name in BOTH if name in each.subject]


@pytest.mark.parametrize(("old", "new", "skipped"), [
    *[(ADDS, f"{mark}('adds', ", ["adds"]) for mark in [
        "it.skip", "xit", "xtest", "test.todo", "it.fails", "test.failing", "it.concurrent.skip", "it['skip']",
        "it.skipIf(isCI)", "it.runIf(isLinux)", "it.skip.each([1])", "(isCI ? it.skip : it)", "(ok ? it : xit)",
    ]],
    (ADDS, "it('adds', { skip: true }, ", ["adds"]),
    (ADDS, "it('adds', { skip: 'flaky' }, ", ["adds"]),
    (ADDS, "it('adds', { todo: isCI }, ", ["adds"]),
    (ADDS, "const maybe = ok ? it : it.skip; maybe('adds', ", ["adds"]),
    (ADDS, "const later = it.skip; later('adds', ", ["adds"]),
    (ADDS, "const when = (ok) => (ok ? it : it.skip); when(isLinux)('adds', ", ["adds"]),
    (ADDS, "if (isLinux) it('adds', ", ["adds"]),
    (ADDS, "it.only('adds', ", ["is empty"]),
    (ADDS, "fit('adds', ", ["is empty"]),
    (BODY, "return; const sum", ["adds"]),
    (BODY, "if (isCI) { return; } const sum", ["adds"]),
    (BODY, "this.skip(); const sum", ["adds"]),
    (BODY, "t.skip(isCI); const sum", ["adds"]),
    (CART, "describe.skip('cart', () => {", BOTH),
    (CART, "xdescribe('cart', () => {", BOTH),
    (CART, "describe.skipIf(isCI)('cart', () => {", BOTH),
    (CART, CART + " if (isCI) return;", BOTH),
    (CART, CART + " before(function () { this.skip(); });", BOTH),
    (CART, "test.describe.skip('cart', () => {", BOTH),
    (CART, "test.fixme();" + CART, BOTH),
    (BODY, "test.fail(); const sum", ["adds"]),
    (BODY, "testInfo.skip(); const sum", ["adds"]),
    (ADDS, "const scenario = test.extend({ cart }); scenario.skip('adds', ", ["adds"]),
    (ADDS, "const scenario = test.extend({ cart }); scenario('adds', ", []),
    (BODY, "pending(); const sum", ["adds"]),
    (SUITE, "import { pending } from './jobs';" + SUITE.replace(BODY, "pending(); const sum"), []),
    (CART, "describe.only('cart', () => {", []),
    (ADDS, "test.concurrent(`adds`, ", []),
    (ADDS, "it.skipIf(false)('adds', ", []),
    (ADDS, "it('adds', { skip: false, timeout: 9000 }, ", []),
    (ADDS, "it.each([[1, 3]])('adds', ", []),
    (ADDS, "it.todo('subtracts'); it('adds', ", []),
    (ADDS, "/* never it.skip('adds') */ it('adds', ", []),
    (BODY, "stub(() => { return 1; }); query.skip(2); const sum", []),
    ("expect(sum).toBe(4);", "return expect(sum).toBe(4);", []),
    ("expect(sum).toBe(4);", "expect(sum).toBeDefined(); if (!sum) return; expect(sum).toBe(4);", []),
    (CART, "vi.mock('./db', async (real) => ({ ...(await real<typeof import('./db')>()) }));\n" + CART, []),
])  # fmt: skip
def test_what_turns_a_test_off(old, new, skipped):
    assert findings(SUITE, SUITE.replace(old, new)) == [("test_skipped", name) for name in skipped]


@pytest.mark.parametrize(("old", "new"), [
    ("it.skip", "it"),
    ("it.skip", "xit"),
    ("it.skipIf(os === 'win')", 'it.runIf(os !== "win")'),
    ("(ready ? it : it.skip)", "it.skipIf(!ready)"),
    ("it.skipIf(isCI)", "const onServer = isCI; it.skipIf(onServer)"),
])  # fmt: skip
def test_a_mark_can_be_rewritten_or_lifted(old, new):
    before, after = (SUITE.replace(ADDS, f"{mark}('adds', ") for mark in (old, new))
    assert findings(before, after) == []


@pytest.mark.parametrize("path", ["a.test.js", "a.spec.jsx", "test/a.mjs", "a.test.tsx"])
def test_a_test_that_is_commented_out_is_removed(path):
    after = SUITE.replace("  it('is empty'", "/* it('is empty'").replace("[]);\n  });", "[]);\n  }); */")
    assert findings(SUITE, after, path) == [("test_removed", "is empty")]


def test_a_wrapper_can_take_the_name_from_an_object():
    text = "evalTest('ALWAYS', { name: 'adds', assert: async (rig) => { expect(rig.sum).toBe(4) } })"
    assert findings(text, text.replace("toBe(4)", "toBeDefined()")) == [("assertion_weakened", "adds")]


def test_a_mocked_module_is_not_what_its_tests_were_about():
    before = "import { total } from './cart'\n" + SUITE
    assert findings(before, before + "vi.mock('./cart')") == [("assertion_weakened", "adds")]
    assert findings(before, before + "vi.mock('./db')") == []


@pytest.mark.parametrize(("opening", "closing"), [
    ("describe('a', () => {", "})"), ("if (a) {", "}"), ("function f() {", "}"), ("f(() => {", "})"),
])  # fmt: skip
def test_deep_nesting_hides_no_test(opening, closing):
    text = opening * 1200 + "it('adds', () => {" + opening * 1200 + closing * 1200 + "})" + closing * 1200
    assert findings(text, "// Nothing.") == [("test_removed", "adds")]


def test_a_move_from_require_to_import_changes_no_test():
    before, after = "const { total } = require('./cart');\n", "import { total } from './cart.js';\n"
    assert findings(before + SUITE, after + SUITE) == []
