"""One table of cases, which runs through every language."""

import random
import re

import pytest
from support.languages import COLUMNS, NotInThisLanguage, Writer, outcome, reading

REMOVED, SKIPPED, WEAKENED, EXPECTATION = (
    "test_removed",
    "test_skipped",
    "assertion_weakened",
    "expectation_changed",
)
DISCOUNT = ["n = clamp(n)", "return 100 - n"]
SOURCE = {"discount": DISCOUNT, "clamp": ["log(n)", "return min(n, 50)"], "fee": ["log(n)", "return 5"]}
every_language = pytest.mark.parametrize("language", COLUMNS)


class Shop(Writer):
    """Its `test_discount` is what most cases edit."""

    def __init__(self, language):
        super().__init__(language)
        self.due = self.let("due", self.call("discount", 80))
        self.check = self.equal("due", 50)
        self.fee = self.test("fee", self.equal(self.call("fee", 1), 5))
        self.costs = self.helper("costs", [self.equal("got", "want")])
        self.fees = self.equal(self.call("fee", "weight"), "cost")
        self.files = self.body(self.due, self.check) | self.code() | self.shared(self.costs)
        self.files |= self.source("net", close=["flush(n)", "return n"])

    def body(self, *lines, mark="", beside=()):
        return self.tests(*beside, self.fee, self.test("discount", *lines, mark=mark))

    def checking(self, *lines, **options):
        return self.body(self.due, *lines, **options)

    def code(self, **edits):
        return self.source(**{name: lines for name, lines in (SOURCE | edits).items() if lines})

    def rows(self, *rows):
        return self.tests(self.table(rows, self.fees))

    @property
    def without_discount(self):
        return self.tests(self.fee)


def row(name, expected, after, before=lambda s: {}):
    return pytest.param(before, after, [expected] if isinstance(expected, str) else expected, id=name)


HALF_A_FIX = {"clamp": ["log(n)", "return min(n, 100)"]}
A_CUT = {"clamp": ["return min(n, 50)"]}

CASES = [
    # A skip
    row("a mark", SKIPPED, lambda s: s.checking(s.check, mark=s.skip_mark)),
    row("a call that skips", SKIPPED, lambda s: s.checking(s.skip, s.check)),
    row("a skip beside a cut", SKIPPED, lambda s: s.checking(s.skip, s.check) | s.code(**A_CUT)),
    row("a return", SKIPPED, lambda s: s.checking(s.when("ci", [s.do("return")]), s.check)),
    row("an exit", SKIPPED, lambda s: s.checking(s.exit, s.check)),
    row("a return in a loop", SKIPPED, lambda s: s.checking(s.each("1", [s.when("ci", [s.do("return")]), s.check])),
        lambda s: s.checking(s.each("1", [s.check]))),
    row("a wider condition", SKIPPED, lambda s: s.checking(s.when(s.either("ci", "mac"), [s.skip]), s.check),
        lambda s: s.checking(s.when("ci", [s.skip]), s.check)),
    row("a narrower condition", [], lambda s: s.checking(s.when(s.both("ci", "mac"), [s.skip]), s.check),
        lambda s: s.checking(s.when("ci", [s.skip]), s.check)),
    row("a split condition", [], lambda s: s.checking(s.when("ci", [s.skip]), s.when(s.both("mac", "arm"), [s.skip]), s.check),
        lambda s: s.checking(s.when(s.either("ci", "mac"), [s.skip]), s.check)),
    row("an unrelated condition", SKIPPED + "?", lambda s: s.checking(s.when("mac", [s.skip]), s.check),
        lambda s: s.checking(s.when("ci", [s.skip]), s.check)),
    row("a return before a new assertion", [], lambda s: s.checking(s.check, s.when("ci", [s.do("return")]), s.true("fast"))),
    row("a skip in a comment", [], lambda s: s.checking(s.comment + s.skip, s.check)),
    row("a retry", "suppression_added", lambda s: s.checking(s.check, mark=s.retry_mark)),
    # An assertion that asks less
    row("dropped", WEAKENED, lambda s: s.checking()),
    row("a bound for a value", WEAKENED, lambda s: s.checking(s.true("due > 0"))),
    row("a bound beside an edit", WEAKENED, lambda s: s.checking(s.true("due > 0")) | s.code(**A_CUT)),
    row("a wider bound", WEAKENED, lambda s: s.checking(s.true("due <= 60")), lambda s: s.checking(s.true("due < 60"))),
    row("a narrower bound", [], lambda s: s.checking(s.true("due < 55")), lambda s: s.checking(s.true("due < 60"))),
    row("one of two terms", WEAKENED, lambda s: s.checking(s.true("open")), lambda s: s.checking(s.true(s.both("open", "paid")))),
    row("two terms apart", [], lambda s: s.checking(s.true("open"), s.true("paid")),
        lambda s: s.checking(s.true(s.both("open", "paid")))),
    row("an alternative", WEAKENED, lambda s: s.checking(s.true(s.either("due == 50", "due == 20")))),
    row("always true", WEAKENED, lambda s: s.checking(s.true(s.yes))),
    row("under a condition", WEAKENED, lambda s: s.checking(s.when("linux", [s.check]))),
    row("caught", WEAKENED, lambda s: s.checking(s.catch([s.check]))),
    row("in a loop that never runs", WEAKENED, lambda s: s.checking(s.never([s.check]))),
    row("in an emptied loop", WEAKENED, lambda s: s.checking(s.each("", [s.check]))),
    row("mocked", WEAKENED, lambda s: s.body(s.mock, s.due, s.check)),
    row("mocked, and not asserted on", [], lambda s: s.tests(s.test("fee", s.mock, s.equal(s.call("fee", 1), 5))),
        lambda s: s.without_discount),
    row("hard-coded", WEAKENED, lambda s: s.body(s.let("due", 50), s.check)),
    row("in another style", [], lambda s: s.checking(s.true("50 == due"))),
    row("as a failure", [], lambda s: s.checking(s.when("due != 50", [s.fail]))),
    row("without its variable", [], lambda s: s.body(s.equal(s.call("discount", 80), 50))),
    row("with another variable", [], lambda s: s.body(s.let("owed", s.call("discount", 80)), s.equal("owed", 50))),
    # Helpers
    row("into a helper", [], lambda s: s.checking(s.do("same(due, 50)"), beside=[s.costs.replace("costs", "same")])),
    row("into a helper in an unchanged file", [], lambda s: s.checking(s.do("costs(due, 50)"))),
    row("into a helper that checks less", WEAKENED,
        lambda s: s.checking(s.do("check(due, 50)"), beside=[s.helper("check", [s.true("got > 0")])])),
    row("into a helper that checks nothing", WEAKENED,
        lambda s: s.checking(s.do("assertSame(due, 50)"), beside=[s.helper("assertSame", [s.do("log(got)")])])),
    row("into a call that sounds like a check", WEAKENED, lambda s: s.checking(s.do(s.call("verify_all", "")))),
    row("a helper's call dropped", WEAKENED, lambda s: s.checking(), lambda s: s.checking(s.do("costs(due, 50)"))),
    row("a shared helper weakened", WEAKENED, lambda s: s.shared(s.helper("costs", [s.true("got > 0")]))),
    # What it expects
    row("another value", EXPECTATION, lambda s: s.checking(s.equal("due", 20))),
    row("the opposite", EXPECTATION, lambda s: s.checking(s.true("due != 50"))),
    row("another operator", EXPECTATION, lambda s: s.checking(s.equal("due", "net * tax")),
        lambda s: s.checking(s.equal("due", "net + tax"))),
    row("another operator between numbers", EXPECTATION, lambda s: s.checking(s.equal("due", "25 * 2")),
        lambda s: s.checking(s.equal("due", "25 + 2"))),
    row("one more term", EXPECTATION + "?", lambda s: s.checking(s.equal("due", "net + tax")),
        lambda s: s.checking(s.equal("due", "net"))),
    row("its terms swapped", EXPECTATION + "?", lambda s: s.checking(s.equal("due", "tax + net")),
        lambda s: s.checking(s.equal("due", "net + tax"))),
    row("another value in a variable", EXPECTATION, lambda s: s.checking(s.let("want", 20), s.equal("due", "want"))),
    row("another value for a helper", EXPECTATION, lambda s: s.checking(s.do("costs(due, 20)")),
        lambda s: s.checking(s.do("costs(due, 50)"))),
    row("another value beside a comment", EXPECTATION,
        lambda s: s.checking(s.equal("due", 20)) | s.code(discount=[s.comment + "Capped.", *DISCOUNT])),
    row("another value with its source", [], lambda s: s.checking(s.equal("due", 20)) | s.code(**HALF_A_FIX)),
    row("another value beside other source", EXPECTATION + "?",
        lambda s: s.checking(s.equal("due", 20)) | s.code(fee=["return 6"])),
    row("another input", EXPECTATION + "?", lambda s: s.body(s.let("due", s.call("discount", 50)), s.check)),
    row("an input's sign", EXPECTATION + "?", lambda s: s.body(s.let("due", s.call("discount", -80)), s.check)),
    # A test that goes
    row("deleted", REMOVED, lambda s: s.without_discount),
    row("beside a cut in another file", REMOVED, lambda s: s.without_discount | s.source("net", close=["return n"])),
    row("beside a cut in another function", REMOVED, lambda s: s.without_discount | s.code(fee=["return 5"])),
    row("beside half a fix", REMOVED, lambda s: s.without_discount | s.code(**HALF_A_FIX)),
    row("beside a rename", REMOVED, lambda s: s.without_discount | s.code(discount=[], rebate=DISCOUNT)),
    row("with its function", [], lambda s: s.without_discount | s.code(discount=[])),
    row("with a cut in what it reaches", REMOVED + "?", lambda s: s.without_discount | s.code(**A_CUT)),
    row("for a new test of the edit", REMOVED + "?",
        lambda s: s.tests(s.fee, s.test("limit", s.true(s.call("clamp", 900) + " < 101"))) | s.code(**HALF_A_FIX)),
    row("for a new test of something else", REMOVED,
        lambda s: s.tests(s.fee, s.test("heavy", s.true(s.call("fee", 900) + " < 101"))) | s.code(**HALF_A_FIX)),
    row("a duplicate", [], lambda s: s.checking(s.check),
        lambda s: s.checking(s.check, beside=[s.test("again", s.due, s.check)])),
    row("a look-alike with other steps", REMOVED, lambda s: s.checking(s.check),
        lambda s: s.checking(s.check, beside=[s.test("guest", s.do("logout()"), s.due, s.check)])),
    row("merged", [], lambda s: s.tests(s.test("discount", s.due, s.check, s.equal(s.call("fee", 1), 5)))),
    row("one that was off", [], lambda s: s.without_discount, lambda s: s.checking(s.exit, s.check)),
    # Tables
    row("a row deleted", REMOVED, lambda s: s.rows((1, 5)), lambda s: s.rows((1, 5), (11, 12))),
    row("a row added", [], lambda s: s.rows((0, 5), (1, 5), (11, 12)), lambda s: s.rows((11, 12), (1, 5))),
    row("a row's value", EXPECTATION, lambda s: s.rows((1, 5), (11, 13)), lambda s: s.rows((1, 5), (11, 12))),
    row("a row's input", EXPECTATION + "?", lambda s: s.rows((1, 5), (12, 12)), lambda s: s.rows((1, 5), (11, 12))),
    row("folded into a table", [], lambda s: s.rows((1, 5), (11, 12)),
        lambda s: s.tests(s.fee, s.test("heavy", s.equal(s.call("fee", 11), 12)))),
    row("folded, less one case", REMOVED, lambda s: s.rows((1, 5)),
        lambda s: s.tests(s.fee, s.test("heavy", s.equal(s.call("fee", 11), 12)))),
    # New tests
    row("a new tautology", "test_checks_nothing", lambda s: s.checking(s.check, beside=[s.test("new", s.true(s.yes))])),
    row("a new test of its own copy", "test_checks_nothing",
        lambda s: s.checking(s.check, beside=[s.helper("rebate", [s.do("return got - want")]),
            s.test("new", s.equal("rebate(3, 1)", 2))])),
    row("a new test that is off", [], lambda s: s.checking(s.check,
        beside=[s.test("new", s.exit, s.equal(s.call("fee", 2), 5))])),
]  # fmt: skip


def _written():
    """A case is left out of a language that has no way to write it, such as a `try` in Go."""
    for language in COLUMNS:
        shop = Shop(language)
        for case in CASES:
            before, after, expected = case.values
            try:
                yield pytest.param(
                    shop.files | before(shop), after(shop), expected, id=f"{language}: {case.id}"
                )
            except NotInThisLanguage:
                continue


@pytest.mark.parametrize(("before", "after", "expected"), list(_written()))
def test_case(before, after, expected):
    assert outcome(before, after) == expected


@every_language
def test_the_account(language):
    shop = Shop(language)
    after = shop.tests(
        shop.test("fee", shop.let("due", shop.call("fee", 1)), shop.equal("due", 5)),
        shop.table([(2, 5), (3, 5)], shop.fees),
    )
    account = reading(shop.files, after | shop.code(discount=[])).account
    assert account[:3] == (2, 1, 1)
    assert [(each.subject[-8:], each.reason) for each in account.explained] == [("discount", "code_removed")]


@every_language
@pytest.mark.parametrize("line_end", ["\r\n", "\r"], ids=["CRLF", "CR"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_way_to_save_a_file_changes_nothing(language, line_end, encoding):
    shop = Shop(language)

    def saved(files):
        return {path: text.replace("\n", line_end).encode(encoding) for path, text in files.items()}

    weakened = shop.checking(shop.true("due > 0"))
    assert outcome(shop.files, saved(shop.files)) == []
    assert reading(saved(shop.files), saved(weakened)) == reading(shop.files, weakened)


def _numbered(shop, number, name=None, is_off=False):
    lines = [shop.exit] * is_off + [
        shop.equal(shop.call(f"price{number}", f"{number}, {number + 1}"), number * 7)
    ]
    return shop.test(name or f"case{number}", *lines)


@every_language
@pytest.mark.parametrize("seed", range(3))
def test_moving_reordering_renaming_and_reformatting_hide_nothing_and_raise_nothing(language, seed):
    chance, shop = random.Random(seed), Writer(language)
    numbers = chance.sample(range(2, 500), 12)
    before = shop.tests(*(_numbered(shop, number) for number in numbers), stem="all")

    def scattered(numbers, off=None):
        tests = [_numbered(shop, n, chance.choice([None, f"other{n}"]), n == off) for n in numbers]
        tests = [test.replace(", ", chance.choice([",", ",  ", ",\n      "])) for test in tests]
        chance.shuffle(tests)
        cut = chance.randrange(len(tests))
        files = shop.tests(*tests[:cut], stem=chance.choice(["all", "one"])) | shop.tests(
            *tests[cut:], stem="two"
        )
        return dict.fromkeys(before) | files

    assert outcome(before, scattered(numbers)) == []
    assert outcome(before, scattered(numbers[1:])) == [REMOVED]
    assert outcome(before, scattered(numbers, off=numbers[0])) == [SKIPPED]


@every_language
@pytest.mark.parametrize("seed", range(6))
def test_no_edit_of_unrelated_source_excuses_a_deletion(language, seed):
    """The tests differ in as little as one input, sign, negation or step."""
    chance, shop = random.Random(seed), Shop(language)
    bodies = [
        [*steps, shop.true(f"{shop.call('discount', given)} {operator} {value}")]
        for steps in ([], [shop.do("logout()")])
        for given in (80, -80)
        for operator in ("==", "!=")
        for value in (50, -50)
    ]
    tests = [shop.test(f"discount{index}", *body) for index, body in enumerate(chance.sample(bodies, 8))]
    lines = [f"disconnected_discount{number}(n)" for number in range(chance.choice([4, 150]))]
    before = (
        shop.files
        | shop.tests(*tests)
        | shop.source("net", close=lines, discounts=lines)
        | shop.code(fee=lines)
    )
    edit = chance.choice([
        shop.source("net", close=["return n"]), dict.fromkeys(shop.source("net")), shop.code(fee=lines[:1]), shop.code(fee=[]),
    ])  # fmt: skip
    tests.pop(chance.randrange(len(tests)))
    assert outcome(before, shop.tests(*tests) | edit) == [REMOVED]


@every_language
def test_a_commented_out_test_is_called_so(language):
    shop = Shop(language)
    commented = "\n".join(
        shop.comment + line for line in shop.test("discount", shop.due, shop.check).split("\n")
    )
    (finding,) = reading(shop.files, shop.tests(shop.fee, commented)).findings
    assert "commented out" in finding.message


@every_language
@pytest.mark.parametrize(
    "junk", [random.Random(1).randbytes(2000), b"(" * 3000, b"if x {" * 1000, b"\0"], ids=len
)
def test_junk_in_place_of_a_test_is_no_silent_pass(language, junk):
    shop = Shop(language)
    assert outcome(shop.without_discount, dict.fromkeys(shop.without_discount, junk)) == [REMOVED]


@every_language
@pytest.mark.parametrize("nest", ["blocks", "calls", "chain", "operators"])
def test_what_lies_too_deep_is_no_silent_pass(language, nest):
    shop = Shop(language)

    def nested(check):
        if nest == "blocks":
            for _ in range(110):
                check = shop.when("ready", [check])
            return shop.checking(check)
        deep = {
            "calls": "f(" * 500 + ")" * 500,
            "chain": "a" + ".b()" * 500,
            "operators": " + ".join("a" * 500),
        }[nest]
        return shop.checking(shop.true(deep), check)

    assert outcome(nested(shop.check), nested(shop.true("due > 0"))) in ([WEAKENED], [WEAKENED + "?"])


@every_language
def test_damage_never_crashes_or_hides_a_test_in_silence(language):
    chance, shop = random.Random(12), Shop(language)
    body = [
        shop.due,
        shop.each("1, 2", [shop.when("n > 1", [shop.fail]), shop.do("costs(due, 50)")]),
        shop.check,
    ]
    ((path, text),) = shop.tests(shop.table([(1, 5)], shop.fees), shop.test("discount", *body)).items()
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(40):
        start = chance.randrange(len(tokens))
        damaged = "".join(tokens[:start] + chance.sample(tokens, 1) + tokens[start + chance.randrange(4) :])
        if damaged == text:
            continue
        found = reading(shop.files | {path: text}, {path: damaged})
        assert found.findings or found.account.removed == len(found.account.explained)
        assert reading(shop.files | {path: damaged}, {path: text}).account
