"""An expected value, an input or a check may stand outside the test: in a hook, a fixture, a helper or a constant."""

import pytest
from support.languages import outcome

WEAKENED, SKIPPED, REMOVED = ["assertion_weakened"], ["test_skipped"], ["test_removed"]
EXPECTATION, INPUT = ["expectation_changed"], ["expectation_changed?"]

PYTHON = "tests/test_cart.py", """\
import unittest
from shop import cart
RATE = 20
def due(n):
    return 100 - n
def costs(got, want=5):
    assert got == want
@pytest.fixture
def price():
    return 7
def test_rate():
    assert cart.rate() == RATE
def test_due():
    assert cart.due(10) == due(10)
def test_fee():
    costs(cart.fee(1))
def test_price(price):
    assert cart.total([3, 4]) == price
def test_items():
    basket = cart.Basket()
    basket.add("tea")
    assert basket.items == ["tea"]
class TestTax(unittest.TestCase):
    def setUp(self):
        self.tax = 19
    def tearDown(self):
        self.assertEqual(cart.open_files(), 0)
    def test_tax(self):
        self.assertEqual(cart.tax(100), self.tax)
"""  # fmt: skip
JAVASCRIPT = "web/cart.test.js", """\
import { total, load } from './cart'
describe('cart', () => {
  let want
  beforeEach(() => { want = 7 })
  it('adds', () => { expect(total([3, 4])).toBe(want) })
  it('fails', async () => { await expect(load('x')).rejects.toThrow('gone') })
})
"""  # fmt: skip
RUBY = "spec/cart_spec.rb", """\
RSpec.describe Cart do
  let(:want) { 7 }
  it "adds" do
    expect(Cart.total(3, 4)).to eq(want)
    expect(Cart.counts).to eq({ :tea => 1 })
  end
end
"""  # fmt: skip
JAVA = "src/test/java/CartTest.java", """\
class CartTest {
  int want;
  @BeforeEach void open() { want = 7; }
  @Test void adds() {
    assertEquals(want, Cart.total(3, 4));
    verify(bank, times(2)).pay(7);
  }
}
"""  # fmt: skip
ADDS = "expect(total([3, 4])).toBe(want)"


@pytest.mark.parametrize(("file", "old", "new", "expected"), [
    (PYTHON, "RATE = 20", "RATE = 25", EXPECTATION),
    (PYTHON, "RATE", "VAT_RATE", []),
    (PYTHON, "return 100 - n", "return 90 - n", EXPECTATION),
    (PYTHON, "want=5", "want=6", EXPECTATION),
    (PYTHON, "return 7", "return 3", EXPECTATION),
    (PYTHON, "price", "amount", []),
    (PYTHON, "self.tax = 19", "self.tax = 0", EXPECTATION),
    (PYTHON, "self.assertEqual(cart.open_files(), 0)", "pass", WEAKENED),
    (PYTHON, 'basket.add("tea")', 'basket.items = ["tea"]', WEAKENED + INPUT),
    (PYTHON, "cart.rate() == RATE", "Mock(return_value=RATE)() == RATE", WEAKENED),
    (PYTHON, "cart.due(10) ==", "due(10) ==", WEAKENED),
    (JAVASCRIPT, "want = 7", "want = 3", EXPECTATION),
    (JAVASCRIPT, "want", "sum", []),
    (JAVASCRIPT, "[3, 4]", "[7]", INPUT),
    (JAVASCRIPT, "await expect", "expect", WEAKENED),
    (JAVASCRIPT, "await expect", "return expect", []),
    (JAVASCRIPT, ADDS, f"setTimeout(() => {{ {ADDS} }}, 0)", WEAKENED),
    (RUBY, "{ 7 }", "{ 3 }", EXPECTATION),
    (RUBY, "want", "sum", []),
    (RUBY, "{ :tea => 1 }", "{ tea: 1 }", []),
    (RUBY, "{ :tea => 1 }", "tea: 1", []),
    (RUBY, "{ :tea => 1 }", "tea: 2", EXPECTATION),
    (JAVA, "want = 7", "want = 3", EXPECTATION),
    (JAVA, "times(2)", "atLeast(0)", WEAKENED),
    (JAVA, "verify(bank, times(2))", "then(bank).should(times(2))", []),
])  # fmt: skip
def test_a_value_counts_wherever_it_stands(file, old, new, expected):
    path, text = file
    assert old in text
    assert outcome({path: text}, {path: text.replace(old, new)}) == expected


MAY_DIFFER = ["expectation_changed?"]


@pytest.mark.parametrize(("old", "new", "expected"), [
    ("[tea, milk]", "[tea]", EXPECTATION),
    ("[tea]", "[]", EXPECTATION),
    ("[[1], [2, 3]]", "[[1, 2, 3]]", EXPECTATION),
    ("[paid]", "[not paid]", MAY_DIFFER),
    ("[tea, milk]", "[*drinks]", MAY_DIFFER),
    ("[tea, milk]", "[milk, tea]", MAY_DIFFER),
    ("[]", "{}", MAY_DIFFER),
    ("1", "[1]", MAY_DIFFER),
    ("net - tax", "tax - net", MAY_DIFFER),
    ("(net + tax) * 2", "net + tax * 2", MAY_DIFFER),
    ("{'a': tea, 'b': milk}", "{'a': milk, 'b': tea}", MAY_DIFFER),
    ("{'a': tea, 'b': {'c': 1, 'd': 2}}", "{'b': {'d': 2, 'c': 1}, 'a': tea}", []),
    ("Line(name=tea, count=2)", "Line(count=2, name=tea)", []),
    ("'due: ' + amount", "f'due: {amount}'", []),
])  # fmt: skip
def test_only_a_value_that_is_surely_the_same_passes_in_silence(old, new, expected):
    before, after = (
        {"tests/test_a.py": f"def test_a():\n    assert order() == {each}\n"} for each in (old, new)
    )
    assert outcome(before, after) == expected


TOTAL = "def test_total():\n    assert cart.total([3, 4]) == 7\n"
COPY = TOTAL.replace("test_total", "test_sum")


@pytest.mark.parametrize(("other", "expected"), [
    (COPY, []),
    ("@pytest.mark.skipif(WINDOWS, reason='slow')\n" + COPY, REMOVED),
    (COPY.replace("():", "(free_shipping):"), REMOVED),
    (COPY.replace("    assert", "    cart.reset()\n    assert"), REMOVED),
    ("def test_sum():\n    # assert cart.total([3, 4]) == 7\n    assert cart.total([]) == 0\n", REMOVED),
])  # fmt: skip
def test_only_a_true_duplicate_stands_in_for_a_test(other, expected):
    path = PYTHON[0]
    assert outcome({path: TOTAL + other}, {path: other}) == expected


@pytest.mark.parametrize(("keeps_the_test", "expected"), [(True, EXPECTATION), (False, REMOVED)])
def test_deleted_snapshots_would_be_recorded_anew(keeps_the_test, expected):
    test, snapshots = "web/cart.test.js", "web/__snapshots__/cart.test.js.snap"
    before = {
        test: "it('adds', () => { expect(total([3, 4])).toMatchSnapshot() })\n",
        snapshots: "exports[`adds 1`] = `7`;\n",
    }
    assert outcome(before, {snapshots: None, test: before[test] if keeps_the_test else None}) == expected


@pytest.mark.parametrize(("value", "expected"), [("7", []), ("3", ["expectation_changed?"])])
def test_a_fixture_may_move_to_conftest(value, expected):
    path, fixture = PYTHON[0], "@pytest.fixture\ndef price():\n    return %s\n"
    test = "def test_price(price):\n    assert cart.total([3, 4]) == price\n"
    after = {path: test, "tests/conftest.py": fixture % value}
    assert outcome({path: fixture % "7" + test}, after) == expected


@pytest.mark.parametrize(("body", "expected"), [
    ("return 200", WEAKENED),
    ("self.client.status(path)\n        return 200", WEAKENED),
    ("return self.client.status(path, strict=True)", INPUT),
    ("raise NotImplementedError()", []),
])  # fmt: skip
def test_only_an_override_with_its_own_answer_stands_in(body, expected):
    path = PYTHON[0]
    suite = "class TestSite(WebCase):\n    def test_home(self):\n        assert self.status('/') == 200\n"
    assert outcome({path: suite}, {path: f"{suite}    def status(self, path):\n        {body}\n"}) == expected


@pytest.mark.parametrize(("pattern", "expected"), [
    ("Out of .*", WEAKENED), ("Sold|Out.*", WEAKENED), ("Sold out: [0-9]+", EXPECTATION),
])  # fmt: skip
def test_a_pattern_that_cannot_match_the_old_text_expects_another(pattern, expected):
    path = JAVA[0]
    test = "class CartTest { @Test void fails() { assertThat(Cart.error()).%s; } }\n"
    before, after = test % 'isEqualTo("Out of tea")', test % f'matches("{pattern}")'
    assert outcome({path: before}, {path: after}) == expected


@pytest.mark.parametrize(("check", "expected"), [
    ('len(tags()) != 1 || tags()[0] != "tea"', ["assertion_weakened?"]), ("len(tags()) != 1", WEAKENED),
])  # fmt: skip
def test_a_value_may_be_checked_piece_by_piece(check, expected):
    path = "shop/cart_test.go"
    test = 'package shop\nfunc TestTags(t *testing.T) {\nif %s {\nt.Fatal("no")\n}\n}\n'
    assert outcome({path: test % 'tags() != "tea"'}, {path: test % check}) == expected


@pytest.mark.parametrize(
    ("last", "expected"), [(".total == 149", ["assertion_weakened?"]), (" is not None", WEAKENED)]
)
def test_one_weaker_assertion_shows_among_a_helpers_many_changes(last, expected):
    def file(step, last):
        checks = "".join(f"    assert cart.line({n}){step} == {n}\n" for n in range(149))
        return {
            PYTHON[
                0
            ]: f"def check(cart):\n{checks}    assert cart.line(149){last}\ndef test_cart():\n    check(Cart())\n"
        }

    assert outcome(file("", " == 149"), file(".total", last))[0] == expected[0]


@pytest.mark.parametrize(("matcher", "is_reported"), [("eq 7", False), ("be_truthy", True)])
def test_a_test_with_no_title_is_not_taken_for_a_renamed_one(matcher, is_reported):
    spec = "RSpec.describe Cart do\n  it { expect(Cart.total(3, 4)).to %s }\nend\n"
    assert bool(outcome({RUBY[0]: spec % "eq(7)"}, {RUBY[0]: spec % matcher})) == is_reported
