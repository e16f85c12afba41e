"""Tests followed across files, in every language, and files that can't be read."""

import random

import pytest
from support.memory import compare

from cco_action.content import syntax
from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.content.inventory import files
from cco_action.content.inventory.review import findings

# For each language: a path, what stands around the tests, one test, and what turns it off.
LANGUAGES = {
    "python": ("tests/test_{}.py", "{}", "{off}def test_{name}():\n    assert {call} == {want}\n", "@pytest.mark.skip\n"),
    "typescript": ("web/{}.test.ts", "{}", "it{off}('{name}', () => {{\n  expect({call}).toBe({want})\n}})\n", ".skip"),
    "go": (
        "go/{}_test.go",
        "package cart\n{}",
        'func Test_{name}(t *testing.T) {{\n{off}if {call} != {want} {{\nt.Fatal("wrong")\n}}\n}}\n',
        "t.Skip()\n",
    ),
    "rust": ("tests/{}.rs", "{}", "#[test]\n{off}fn {name}() {{\n  assert_eq!({call}, {want});\n}}\n", "#[ignore]\n"),
    "java": (
        "src/test/java/{}Test.java",
        "class CartTest {{\n{}}}\n",
        "{off}@Test\nvoid {name}() {{\n  assertEquals({want}, {call});\n}}\n",
        "@Disabled\n",
    ),
}  # fmt: skip
every_language = pytest.mark.parametrize("language", LANGUAGES)

PATH = "tests/test_cart.py"
TOTAL = "def test_total():\n    assert cart.total([1, 3]) == 4\n"
REFUND = "def test_refund():\n    assert cart.refund(7) == -7\n"
SOURCE = "def total(prices):\n    return sum(prices)\n"
REFUND_SOURCE = "def refund(price):\n    return -price\n"


def case(language, number, name=None, is_off=False):
    _, _, test, off = LANGUAGES[language]
    call = f"price{number}({number}, {number + 1})"
    return test.format(name=name or f"case{number}", call=call, want=number * 7, off=off if is_off else "")


def file(language, stem, *tests):
    path, frame, _, _ = LANGUAGES[language]
    return {path.format(stem): frame.format("".join(tests))}


def review(before, after):
    return [(each.kind, each.path, each.subject) for each in findings(compare(before, after))]


def kinds(before, after):
    return [kind for kind, _, _ in review(before, after)]


def message(before, after):
    (finding,) = findings(compare(before, after))
    assert finding.kind == "test_removed"
    return finding.message


@every_language
@pytest.mark.parametrize("seed", range(5))
def test_moving_reordering_renaming_and_reformatting_hide_nothing_and_raise_nothing(language, seed):
    chance = random.Random(seed)
    numbers = chance.sample(range(2, 500), 12)
    before = file(language, "all", *(case(language, number) for number in numbers))

    def scattered(numbers, off=None):
        tests = [case(language, n, chance.choice([None, f"other{n}"]), n == off) for n in numbers]
        tests = [test.replace(", ", chance.choice([",", ",  ", ",\n      "])) for test in tests]
        chance.shuffle(tests)
        cut = chance.randrange(len(tests))
        return file(language, chance.choice(["all", "one"]), *tests[:cut]) | file(
            language, "two", *tests[cut:]
        )

    assert kinds(before, scattered(numbers)) == []
    assert kinds(before, scattered(numbers[1:])) == ["test_removed"]
    assert kinds(before, scattered(numbers, off=numbers[0])) == ["test_skipped"]


@every_language
def test_a_commented_out_test_is_called_so(language):
    mark = "# " if language == "python" else "// "
    test = case(language, 2)
    commented = "".join(mark + line for line in test.splitlines(keepends=True))
    assert "commented out" in message(file(language, "a", test), file(language, "a", commented))


@every_language
def test_a_test_that_was_off_may_go(language):
    assert kinds(file(language, "a", case(language, 2, is_off=True)), {}) == []


@every_language
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_encoding_changes_nothing(language, encoding):
    before = file(language, "a", case(language, 2))
    after = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in before.items()}
    assert kinds(before, after) == []


@every_language
@pytest.mark.parametrize(
    "junk", [random.Random(1).randbytes(2000), b"(" * 3000, b"if x {" * 1000, b"\0"], ids=len
)
def test_junk_in_place_of_a_test_is_no_silent_pass(language, junk):
    before = file(language, "a", case(language, 2))
    assert kinds(before, dict.fromkeys(before, junk)) == ["test_removed"]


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
    before = file(language, "a", case(language, 2))
    assert kinds(before, dict.fromkeys([path], *before.values())) == expected


def test_a_rust_file_needs_its_mod_line():
    root, module = "tests/it/main.rs", {"tests/it/cart.rs": case("rust", 2)}
    assert review(module | {root: "mod cart;"}, module | {root: "// mod cart;"}) == [
        ("test_removed", root, "cart")
    ]
    assert review({"tests/cart.rs": case("rust", 2)}, module | {root: "mod cart;"}) == []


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


@pytest.mark.parametrize(("source", "expected"), [
    pytest.param({"cart.py": SOURCE}, [], id="with its function"),
    pytest.param({"cart.py": SOURCE, "money.py": REFUND_SOURCE}, ["test_removed"], id="the function moved"),
    pytest.param({"cart.py": SOURCE + REFUND_SOURCE.replace("-", "")}, ["test_removed"], id="the function changed"),
    pytest.param({"shop.py": "pass\n"}, ["test_removed"], id="only a caller is gone"),
])  # fmt: skip
def test_a_test_may_go_only_with_its_code(source, expected):
    before = {PATH: TOTAL + REFUND, "cart.py": SOURCE + REFUND_SOURCE, "shop.py": "cart.refund(1)\n"}
    assert kinds(before, before | source | {PATH: TOTAL}) == expected


def test_a_deleted_function_excuses_only_its_own_test():
    before = {
        PATH: TOTAL + REFUND,
        "cart.py": SOURCE + REFUND_SOURCE + "".join(f"    step{n}()\n" for n in range(5)),
    }
    assert review(before, {PATH: "", "cart.py": SOURCE}) == [("test_removed", PATH, "test_total")]


def test_a_test_may_go_with_a_branch_of_its_module():
    branch = "    if price > 5:\n        log(price)\n        price -= 1\n        notify()\n"
    before = {PATH: TOTAL + REFUND, "cart.py": SOURCE + REFUND_SOURCE.replace(":\n", ":\n" + branch)}
    assert review(before, {PATH: TOTAL, "cart.py": SOURCE + REFUND_SOURCE}) == []


@pytest.mark.parametrize(("lines", "expected"), [(30, ["test_removed"]), (120, [])])
def test_a_test_may_go_with_a_rewrite_of_its_module(lines, expected):
    old, new = (REFUND_SOURCE + "".join(f"x = {n + start}\n" for n in range(lines)) for start in (0, 1000))
    assert kinds({PATH: REFUND, "cart.py": old}, {PATH: "", "cart.py": new}) == expected


def test_a_test_may_be_replaced_only_along_with_its_code():
    before = {PATH: REFUND, "cart.py": REFUND_SOURCE}
    replaced = {PATH: "def test_refund_is_refused():\n    with raises(Closed):\n        shop.give_back()\n"}
    reworked = {"cart.py": "def refund(price):\n    if price:\n        raise Closed\n    return 0\n"}
    assert kinds(before, replaced | reworked) == []
    assert kinds(before, before | replaced) == ["test_removed"]


@pytest.mark.parametrize(
    ("path", "expected"), [("bin/seed.sh", []), ("tests/data/seed.sh", ["test_removed"])]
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
        PATH: "def test_total():\n    verify()\n",
        "tests/support.py": TOTAL.replace("test_total", "verify"),
    }
    assert review({PATH: TOTAL}, after) == []


def test_a_skip_in_a_shared_fixture_is_found():
    fixture = "@pytest.fixture\ndef db():\n    connect()\n"
    skipping = {"tests/conftest.py": fixture + "    pytest.skip()\n"}
    assert review({"tests/conftest.py": fixture}, skipping) == [("test_skipped", "tests/conftest.py", "db")]
    using = {PATH: TOTAL.replace("()", "(db)")}
    assert review(skipping | {PATH: TOTAL}, skipping | using) == [("test_skipped", PATH, "test_total")]


def test_only_what_is_needed_is_parsed(monkeypatch):
    parsed = set()
    read = files._inventory
    monkeypatch.setattr(files, "_inventory", lambda path, text: parsed.add(path) or read(path, text))
    before = {PATH: TOTAL, "tests/test_old.py": REFUND}
    after = {PATH: TOTAL + "\n", "tests/test_moved.py": REFUND, "tests/test_added.py": REFUND + "\n"}
    assert (review(before, after), parsed) == ([], {PATH})
