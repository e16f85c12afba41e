"""Tests followed across files, in every language, and files that can't be read."""

from textwrap import indent

import pytest
from support.languages import Writer, findings, outcome, reading
from support.memory import compare

from cco_action.content import syntax
from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.content.inventory import declarations
from cco_action.content.inventory.preambles import only_in_the_preamble

PATH = "tests/test_cart.py"
TOTAL = "def test_total():\n    assert cart.total([1, 3]) == 4\n"
REFUND = "def test_refund():\n    assert cart.refund(7) == -7\n"
RUST = "#[test]\nfn adds() { assert_eq!(total(), 4); }"
SOURCE = "def total(prices):\n    return sum(prices)\n"
REFUND_SOURCE = "def refund(price):\n    return -price\n"


def review(before, after):
    return [(each.kind, each.path, each.subject) for each in findings(compare(before, after))]


def kinds(before, after):
    return [kind for kind, _, _ in review(before, after)]


def message(before, after):
    (finding,) = findings(compare(before, after))
    assert finding.kind == "test_removed"
    return finding.message


def test_an_error_that_hides_a_test_says_so():
    assert "syntax error" in message({PATH: TOTAL}, {PATH: TOTAL.replace("def ", "de f ")})


def test_a_file_that_the_parser_gives_up_on_says_so(monkeypatch):
    monkeypatch.setattr(syntax, "_MICROSECONDS", 200_000)
    assert "syntax error" in message({PATH: TOTAL}, {PATH: "/*\n" * 5000 + TOTAL.replace("def", "*/ def")})


def test_a_huge_file_says_so_once():
    huge = TOTAL + "#" * MAX_FILE_BYTES
    assert "over 2 MiB" in message({PATH: TOTAL + REFUND}, {PATH: huge})
    assert "over 2 MiB" in message({PATH: huge + REFUND}, {PATH: huge})


@pytest.mark.parametrize(
    "path", ["tests/cart_checks.py", "tests/test_cart.py.bak", "tests/fixtures/test_cart.py"]
)
def test_a_move_out_of_the_runners_reach_is_a_removal(path):
    assert review({PATH: TOTAL}, {path: TOTAL}) == [("test_removed", PATH, "test_total")]


@pytest.mark.parametrize(("language", "path", "expected"), [
    ("go", "go/_a_test.go", ["test_removed"]),
    ("go", "go/b_test.go", []),
    ("typescript", "web/a.test.off.ts", ["test_removed"]),
    ("typescript", "test/a.js", []),
    ("rust", "tests/off/a.rs", ["test_removed"]),
    ("rust", "tests/a/main.rs", []),
    ("java", "src/test/java/CartChecks.java", ["test_removed"]),
    ("java", "src/main/java/CartTest.java", ["test_removed"]),
    ("java", "shop/src/test/java/CartIT.java", []),
])  # fmt: skip
def test_where_each_runner_looks(language, path, expected):
    write = Writer(language)
    before = write.tests(write.test("adds", write.equal("total()", 4)))
    assert kinds(before, dict.fromkeys([path], *before.values())) == expected


def test_a_rust_file_needs_its_mod_line():
    root, module = "tests/it/main.rs", {"tests/it/cart.rs": RUST}
    assert review(module | {root: "mod cart;"}, module | {root: "// mod cart;"}) == [
        ("test_removed", root, "cart")
    ]
    assert review({"tests/cart.rs": RUST}, module | {root: "mod cart;"}) == []


def test_a_test_may_move_to_a_mixin():
    method = "    def test_total(self):\n        assert cart.total([1, 3]) == 4\n"
    after = {
        PATH: "from .shared import Mixin\nclass TestCart(Mixin): pass\n",
        "tests/shared.py": "class Mixin:\n" + method,
    }
    assert review({PATH: "class TestCart:\n" + method}, after) == []


def test_a_moved_test_is_compared_with_its_old_self():
    after = {"tests/test_sums.py": TOTAL.replace("== 4", "> 0").replace("test_total", "test_total_sum")}
    assert review({PATH: TOTAL}, after) == [("assertion_weakened", "tests/test_sums.py", "test_total_sum")]


def test_an_unrelated_namesake_is_no_new_home():
    after = {"tests/test_shop.py": "def test_total():\n    assert shop.visitors() > 10\n"}
    assert review({PATH: TOTAL}, after) == [("test_removed", PATH, "test_total")]


def test_the_scope_tells_namesakes_apart():
    first, second = (f"class Test{name}:\n    def test_it(self):\n        assert {name}()\n" for name in "AB")
    assert review({PATH: first + second}, {PATH: first}) == [("test_removed", PATH, "TestB > test_it")]


IMPORT = "from shop import cart\n"
CART = "shop/cart.py"
ROUNDED = REFUND_SOURCE.replace("-price", "-money.round(price)")


@pytest.mark.parametrize(("source", "expected"), [
    pytest.param({CART: SOURCE}, [], id="with its function"),
    pytest.param({CART: SOURCE, "shop/refunds.py": ROUNDED}, ["test_removed"], id="the function moved"),
    pytest.param({"old/cart.py": None}, ["test_removed"], id="a namesake is gone"),
    pytest.param({"shop/money.py": "def round(price):\n    return price\n"}, ["test_removed?"], id="a cut in what it calls"),
    pytest.param({"shop/net.py": "pass\n"}, ["test_removed"], id="only a caller is gone"),
])  # fmt: skip
def test_calls_are_followed_through_unchanged_files(source, expected):
    before = {
        PATH: IMPORT + TOTAL + REFUND,
        CART: "from . import money\n" + SOURCE + ROUNDED,
        "shop/money.py": "def round(price):\n    log(price)\n    return price\n",
        "shop/net.py": "cart.refund(1)\n",
        "old/cart.py": REFUND_SOURCE,
    }
    assert outcome(before, source | {PATH: IMPORT + TOTAL}) == expected


def test_where_calls_cannot_be_followed_the_imports_stand_in():
    test = IMPORT + "def test_refund():\n    assert subprocess.run([cart.__file__]).stdout == '-7'\n"
    before = {PATH: test, CART: SOURCE + "print(refund(7))\n", "shop/net.py": SOURCE}
    assert outcome(before, {PATH: IMPORT, CART: SOURCE}) == ["test_removed?"]
    assert outcome(before, {PATH: IMPORT, "shop/net.py": "pass\n"}) == ["test_removed"]


def test_a_deleted_function_excuses_only_its_own_test():
    found = reading(
        {PATH: IMPORT + TOTAL + REFUND, CART: SOURCE + REFUND_SOURCE}, {PATH: IMPORT, CART: SOURCE}
    )
    assert [each.subject for each in found.findings] == ["test_total"]
    assert found.account.explained == [(PATH, "test_refund", "code_removed")]


def test_a_look_alike_under_a_new_name_does_not_hide_the_test_that_went():
    before = {PATH: IMPORT + REFUND, CART: REFUND_SOURCE}
    after = {
        PATH: IMPORT + REFUND.replace("7", "0").replace("test_refund", "test_refund_zero"),
        CART: REFUND_SOURCE.replace("-", "0 * "),
    }
    assert ("test_removed", "test_refund") in [
        (each.kind, each.subject) for each in reading(before, after).findings
    ]


def test_a_mark_on_a_class_is_one_cause():
    tests = "class TestCart:\n" + indent(TOTAL + REFUND, "    ")
    first, second = reading({PATH: tests}, {PATH: "@pytest.mark.skip\n" + tests}).findings
    assert first.cause == second.cause != ""


@pytest.mark.parametrize(
    ("path", "expected"), [("bin/seed.sh", []), ("tests/fixtures/seed.sh", ["test_removed"])]
)
def test_a_test_may_go_with_a_script_but_not_with_its_own_data(path, expected):
    assert kinds({PATH: f"def test_seed():\n    assert run('{path}')\n", path: "true"}, {}) == expected


def test_a_table_must_keep_every_case():
    tests = "".join(
        f"def test_{word}():\n    assert size('{word}') == {len(word)}\n" for word in ("a", "bb", "ccc")
    )
    table = "@pytest.mark.parametrize('w, n', [('a', 1), ('bb', 2)])\ndef test_size(w, n):\n    assert size(w) == n\n"
    assert review({PATH: tests}, {PATH: table}) == [("test_removed", PATH, "test_ccc")]


def test_a_helper_may_move_to_a_new_file():
    after = {
        PATH: "from .support import verify\ndef test_total():\n    verify()\n",
        "tests/support.py": TOTAL.replace("test_total", "verify"),
    }
    assert review({PATH: TOTAL}, after) == []


def test_a_skip_in_a_shared_fixture_is_found():
    fixture = "@pytest.fixture\ndef db():\n    connect()\n"
    skipping = {"tests/conftest.py": fixture + "    pytest.skip()\n"}
    assert review({"tests/conftest.py": fixture}, skipping) == [("test_skipped", "tests/conftest.py", "db")]
    using = {PATH: TOTAL.replace("()", "(db)")}
    assert review(skipping | {PATH: TOTAL}, skipping | using) == [("test_skipped", PATH, "test_total")]


@pytest.mark.parametrize(("top", "is_parsed"), [
    ("# A licence.\nfrom shop import (\n    cart,\n    net,\n)\n", False),
    ("from tests.fakes import cart\n", True),
    ("import net as cart\n", True),
    ("import os; os._exit(0)\n", True),
])  # fmt: skip
def test_a_new_licence_or_import_needs_no_parser(top, is_parsed):
    assert (
        PATH not in only_in_the_preamble(compare({PATH: IMPORT + TOTAL}, {PATH: top + TOTAL}))
    ) == is_parsed


def test_a_test_that_is_as_it_was_gets_no_second_look(monkeypatch):
    walked = set()
    walker = declarations.Walker
    monkeypatch.setattr(declarations, "Walker", lambda each: walked.add(each.name) or walker(each))
    assert (
        review({PATH: TOTAL + REFUND + "#"}, {PATH: TOTAL + REFUND.replace("    ", "    log()\n    ")}) == []
    )
    assert walked == {"", "test_refund"}
