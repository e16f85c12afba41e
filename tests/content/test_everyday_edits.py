"""Edits that look alike, of which one takes a check away and the other does not."""

import pytest
from support.languages import outcome

SOURCE = {"shop/cart.py": "def due(n):\n    return n * 2\n"}
EDITED = {"shop/cart.py": "def due(n):\n    return n * 3\n"}
PATH = "tests/test_cart.py"
START = "from shop.cart import due\n"
ONE, TWO = "def test_one():\n    assert due(1) == 2\n", "def test_two():\n    assert due(2) == 4\n"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (ONE.replace("2", "3"), ["test_removed"]),
        (ONE.replace("2", "3") + "    assert due(0) == 0\n", ["test_removed?"]),
        (
            ONE.replace("== 2", "== ANY") + TWO + "def test_zero():\n    assert due(0) == 0\n",
            ["assertion_weakened"],
        ),
    ],
)
def test_only_a_check_that_is_added_explains_a_loss(after, expected):
    assert outcome({**SOURCE, PATH: START + ONE + TWO}, {**EDITED, PATH: START + after}) == expected


@pytest.mark.parametrize(
    ("rest", "expected"), [("2", ["assertion_weakened"]), ("3", ["assertion_weakened?"])]
)
def test_an_assertion_that_goes_from_an_updated_test_warns(rest, expected):
    before = {**SOURCE, PATH: f"{START}{ONE}    assert due(5).real > 9\n"}
    assert outcome(before, {**EDITED, PATH: START + ONE.replace("2", rest)}) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [("2 * 3 - 2", "expectation_changed?"), ("4 + 1", "expectation_changed")]
)
def test_a_value_that_is_worked_out(value, expected):
    assert outcome({PATH: START + TWO}, {PATH: START + TWO.replace("4", value)}) == [expected]


RSPEC = "RSpec.describe Cart do\n  it 'sums'%s do\n    cart = Cart.new\n    %s\n    expect(cart.total).to eq(3)\n  end\nend\n"
JUNIT = "class CartTest { %s @Test void sums() { %s assertEquals(3, cart.total()); } }"


@pytest.mark.parametrize(
    ("settings", "path", "text", "tag"),
    [
        ({"pytest.ini": "[pytest]\naddopts = -m 'not slow'\n"}, PATH, f"{START}%s{ONE}", "@pytest.mark.%s\n"),
        ({".rspec": "--tag ~slow\n"}, "spec/cart_spec.rb", RSPEC % ("%s", ""), ", :%s"),
        (
            {"build.gradle": "excludeTags 'slow'\n"},
            "src/test/java/CartTest.java",
            JUNIT % ("%s", ""),
            '@Tag("%s")',
        ),
    ],
)
@pytest.mark.parametrize(("name", "expected"), [("slow", ["test_skipped"]), ("quick", [])])
def test_a_tag_that_the_settings_leave_out_is_a_skip(settings, path, text, tag, name, expected):
    assert outcome({**settings, path: text % ""}, {path: text % (tag % name)}) == expected


@pytest.mark.parametrize(
    ("stub", "expected"),
    [
        ("allow(cart).to receive(:total).and_return(3)", ["assertion_weakened"]),
        ("allow_any_instance_of(Cart).to receive(:total).and_return(3)", ["assertion_weakened"]),
        ("allow(Ledger.new).to receive(:total).and_return(3)", []),
        ("allow(cart).to receive(:rate).and_return(3)", []),
    ],
)
def test_a_stub_in_ruby(stub, expected):
    path = "spec/cart_spec.rb"
    assert outcome({path: RSPEC % ("", "")}, {path: RSPEC % ("", stub)}) == expected


@pytest.mark.parametrize(("patched", "expected"), [("due", ["assertion_weakened"]), ("rate", [])])
def test_a_patch_that_comes_with_a_call_through_the_module(patched, expected):
    after = f"from shop import cart\n@patch('shop.cart.{patched}', return_value=2)\n{ONE.replace('due', 'cart.due')}"
    assert outcome({**SOURCE, PATH: START + ONE}, {PATH: after}) == expected


def test_the_message_that_rspec_expects_may_come_but_not_go():
    path, text = "spec/cart_spec.rb", RSPEC % ("", "expect { cart.add(9) }.to raise_error(Full%s)")
    without, with_it = {path: text % ""}, {path: text % ", 'no room'"}
    assert (outcome(without, with_it), outcome(with_it, without)) == ([], ["assertion_weakened"])


def test_an_example_may_move_to_shared_examples():
    path = "spec/cart_spec.rb"
    shared = (RSPEC % ("", "")).replace("describe Cart", "shared_examples 'a cart'")
    after = {
        path: "RSpec.describe Cart do\n  it_behaves_like 'a cart'\nend\n",
        "spec/support/carts.rb": shared,
    }
    assert outcome({".rspec": "--require spec_helper\n", path: RSPEC % ("", "")}, after) == []


@pytest.mark.parametrize(
    "promise", ["load().then((n) => expect(n).toBe(1))", "waitFor(() => expect(n()).toBe(1))"]
)
@pytest.mark.parametrize(("keyword", "expected"), [("", ["assertion_weakened"]), ("return", [])])
def test_a_promise_that_nothing_waits_for(promise, keyword, expected):
    path, text = "a.test.js", f"it('loads', async () => {{ await start(); %s {promise}; }})"
    assert outcome({path: text % "await"}, {path: text % keyword}) == expected


SCRIPT = (
    'set -eu\nout=$(shop)\necho "$out" | grep -q Due\nif ! shop valid; then\n  exit 1\nfi\ndiff got want\n'
)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("set -eu\n", "", ["assertion_weakened"]),
        ("out=", "set +e\nout=", ["assertion_weakened"]),
        ("out=$(shop)", "set +e\nout=$(shop)\nset -e", []),
        ("set -eu", "set -euo pipefail", []),
        ("exit 1", "exit 0", ["assertion_weakened"]),
        ("diff got", "diff -u got", ["assertion_weakened?"]),
        ("out", "receipt", ["assertion_weakened?"]),
        ("grep -q", "grep -q -v", ["assertion_weakened"]),
        ("want", "want || true", ["assertion_weakened"]),
        ("want", "want | cat", ["assertion_weakened"]),
        ("want", "got", ["assertion_weakened"]),
    ],
)
def test_a_shell_script(old, new, expected):
    assert outcome({"e2e/smoke.sh": SCRIPT}, {"e2e/smoke.sh": SCRIPT.replace(old, new)}) == expected
