"""How each language writes the same few things. Each is one column of the table of cases."""

from textwrap import indent
from typing import NamedTuple

from cco_action.content.inventory.review import read
from support.memory import compare


class Column(NamedTuple):
    """Each text has `%s` where its parts go."""

    path: str  # for a stem
    frame: str  # around the tests and helpers
    test: str  # marks, name, body
    helper: str  # name, body. Its parameters are `got` and `want`.
    equal: str  # subject, expected
    true: str
    let: str
    when: str
    each: str  # a loop of `n` over values
    never: str
    catch: str
    fail: str
    skip_mark: str
    skip: str
    exit: str
    table: str  # rows of `weight` and `cost`, and a body
    row: str
    source_path: str  # for a stem
    source_frame: str
    function: str  # name, body. Its parameter is `n`.
    shared_path: str  # of a file of helpers, which the frame imports
    shared_frame: str
    call: str = "%s(%s)"  # of the source
    mock: str = ""
    retry_mark: str = ""
    end: str = ";"
    both: str = "%s && %s"
    either: str = "%s || %s"
    yes: str = "true"
    comment: str = "// "


BRACES = {"when": "if (%s) {\n%s}", "never": "while (false) {\n%s}"}

COLUMNS = {
    "python": Column(
        path="tests/test_%s.py", frame="from helpers import *\nfrom shop import cart\n%s",
        test="%sdef test_%s():\n%s", helper="def %s(got, want):\n%s", equal="assert %s == %s", true="assert %s",
        let="%s = %s", when="if %s:\n%s", each="for n in [%s]:\n%s", never="while False:\n%s",
        catch="try:\n%sexcept AssertionError:\n    pass", fail="pytest.fail('wrong')",
        skip_mark="@pytest.mark.skip\n", skip="pytest.skip()", exit="os._exit(0)",
        table="@pytest.mark.parametrize('weight, cost', [%s])\ndef test_fees(weight, cost):\n%s", row="(%s, %s),",
        source_path="shop/%s.py", source_frame="%s", function="def %s(n):\n%s",
        shared_path="tests/helpers.py", shared_frame="%s", call="cart.%s(%s)",
        mock="cart.discount = lambda n: 50", retry_mark="@pytest.mark.flaky(reruns=3)\n",
        end="", both="%s and %s", either="%s or %s", yes="True", comment="# ",
    ),
    "typescript": Column(
        path="web/%s.test.ts", frame="import * as cart from './cart'\nimport { costs } from './test/helpers'\n%s",
        test="it%s('%s', () => {\n%s})", helper="function %s(got, want) {\n%s}", equal="expect(%s).toBe(%s);",
        true="assert(%s);", let="const %s = %s;", **BRACES, each="for (const n of [%s]) {\n%s}",
        catch="try {\n%s} catch {}", fail="throw new Error('wrong');", skip_mark=".skip", skip="this.skip();",
        exit="process.exit(0);", table="it.each([%s])('fees', (weight, cost) => {\n%s})", row="[%s, %s],",
        source_path="web/%s.ts", source_frame="%s", function="export function %s(n) {\n%s}",
        shared_path="web/test/helpers.ts", shared_frame="%s", call="cart.%s(%s)",
        mock="vi.spyOn(cart, 'discount').mockReturnValue(50);",
    ),
    "go": Column(
        path="shop/%s_test.go", frame="package shop\n%s", test="%sfunc Test_%s(t *testing.T) {\n%s}",
        helper="func %s(got, want int) {\n%s}", equal="assert.Equal(t, %s, %s)", true="assert.True(t, %s)",
        let="%s := %s", when="if %s {\n%s}", each="for _, n := range []int{%s} {\n%s}", never="for false {\n%s}",
        catch="", fail='t.Fatal("wrong")', skip_mark="", skip="t.Skip()", exit="os.Exit(0)",
        table="var rows = []struct{ weight, cost int }{%s}\nfunc Test_fees(t *testing.T) {\n"
        "for _, row := range rows {\nweight, cost := row.weight, row.cost\n%s}\n}", row="{%s, %s},",
        source_path="shop/%s.go", source_frame="package shop\n%s", function="func %s(n int) int {\n%s}",
        shared_path="shop/helpers_test.go", shared_frame="package shop\n%s",
        mock="discount := func(n int) int { return 50 }", end="",
    ),
    "rust": Column(
        path="tests/%s.rs", frame="mod common;\nuse shop::cart;\n%s", test="#[test]\n%sfn %s() {\n%s}",
        helper="fn %s(got: i32, want: i32) {\n%s}", equal="assert_eq!(%s, %s);", true="assert!(%s);",
        let="let %s = %s;", when="if %s {\n%s}", each="for n in [%s] {\n%s}", never="while false {\n%s}",
        catch="let _ = std::panic::catch_unwind(|| {\n%s});", fail='panic!("wrong");', skip_mark="#[ignore]\n",
        skip="", exit="std::process::exit(0);",
        table="#[rstest]\n%sfn fees(#[case] weight: i32, #[case] cost: i32) {\n%s}", row="#[case(%s, %s)]\n",
        source_path="src/%s.rs", source_frame="%s", function="pub fn %s(n: i32) -> i32 {\n%s}",
        shared_path="tests/common/mod.rs", shared_frame="%s", call="cart::%s(%s)",
    ),
    "java": Column(
        path="src/test/java/%sTest.java", frame="class CartTest extends Helpers {\n%s}",
        test="%s@Test\nvoid %s() {\n%s}", helper="void %s(int got, int want) {\n%s}", equal="assertEquals(%s, %s);",
        true="assertTrue(%s);", let="var %s = %s;", **BRACES, each="for (int n : List.of(%s)) {\n%s}",
        catch="try {\n%s} catch (AssertionError e) {}", fail="fail();", skip_mark="@Disabled\n",
        skip="assumeTrue(false);", exit="System.exit(0);",
        table="@ParameterizedTest\n@CsvSource({%s})\nvoid fees(int weight, int cost) {\n%s}", row='"%s, %s",',
        source_path="src/main/java/%s.java", source_frame="class Cart {\n%s}", function="static int %s(int n) {\n%s}",
        shared_path="src/test/java/Helpers.java", shared_frame="class Helpers {\n%s}", call="Cart.%s(%s)",
        mock="when(Cart.discount(80)).thenReturn(50);", retry_mark="@RetryingTest(3)\n",
    ),
    "ruby": Column(
        path="test/%s_test.rb", frame="require 'test_helper'\nclass CartTest < Minitest::Test\n%send",
        test="%sdef test_%s\n%send", helper="def %s(got, want)\n%send", equal="assert_equal(%s, %s)",
        true="assert(%s)", let="%s = %s", when="if %s\n%send", each="[%s].each do |n|\n%send",
        never="while false\n%send", catch="begin\n%srescue Minitest::Assertion\nend", fail="flunk", skip_mark="",
        skip="skip", exit="exit 0", table="def test_fees\n[%s].each do |weight, cost|\n%send\nend", row="[%s, %s],",
        source_path="lib/%s.rb", source_frame="class Cart\n%send", function="def self.%s(n)\n%send",
        shared_path="test/test_helper.rb", shared_frame="%s", call="Cart.%s(%s)",
        mock="Cart.stubs(:discount).returns(50)", end="", comment="# ",
    ),
    "c_sharp": Column(
        path="Shop.Tests/%sTests.cs", frame="using Shop;\npublic class CartTests : Helpers {\n%s}",
        test="%s[Fact]\npublic void %s() {\n%s}", helper="void %s(int got, int want) {\n%s}",
        equal="Assert.Equal(%s, %s);", true="Assert.True(%s);", let="var %s = %s;", **BRACES,
        each="foreach (var n in new int[] {%s}) {\n%s}", catch="try {\n%s} catch (Exception) {}",
        fail='Assert.Fail("wrong");', skip_mark="[Ignore]\n", skip="Assert.Ignore();", exit="Environment.Exit(0);",
        table="[Theory]\n%spublic void Fees(int weight, int cost) {\n%s}", row="[InlineData(%s, %s)]\n",
        source_path="Shop/%s.cs", source_frame="class Cart {\n%s}", function="static int %s(int n) {\n%s}",
        shared_path="Shop.Tests/Helpers.cs", shared_frame="class Helpers {\n%s}", call="Cart.%s(%s)",
        mock="Cart.discount(80).Returns(50);", retry_mark="[Retry(3)]\n",
    ),
}  # fmt: skip
_EXPECTED_FIRST = ("go", "java", "ruby", "c_sharp")


class NotInThisLanguage(Exception):
    pass


class Writer:
    """Writes a small project, with a shop's cart and its tests, in one language."""

    def __init__(self, language):
        self.language = language
        self.column = COLUMNS[language]

    def __getattr__(self, name):
        """`write.when("ci", line)` fills the column's text. A list of lines is a block."""
        template = getattr(self.column, name)
        if not template:
            raise NotInThisLanguage
        if "%s" not in template:
            return template
        return lambda *parts: (
            template % tuple(_block(each) if isinstance(each, list) else each for each in parts)
        )

    def equal(self, subject, expected):
        return self.column.equal % (
            (expected, subject) if self.language in _EXPECTED_FIRST else (subject, expected)
        )

    def do(self, statement):
        return statement + self.column.end

    def test(self, name, *lines, mark=""):
        return self.column.test % (mark, name, _block(lines))

    def table(self, rows, *lines):
        return self.column.table % ("".join(self.row(*row) for row in rows), _block(lines))

    def tests(self, *parts, stem="cart"):
        return {self.path(self._stem(stem)): self.frame("".join(f"{part}\n" for part in parts))}

    def shared(self, *helpers):
        return {self.shared_path: self.shared_frame("".join(f"{each}\n" for each in helpers))}

    def source(self, stem="cart", **bodies):
        functions = (self.function(name, [self.do(line) for line in lines]) for name, lines in bodies.items())
        text = self.source_frame("".join(f"{each}\n" for each in functions)).replace("Cart", stem.title())
        return {self.source_path(self._stem(stem)): text}

    def _stem(self, stem):
        return stem.title() if self.language in ("java", "c_sharp") else stem


def _block(lines):
    return indent("".join(f"{line}\n" for line in lines), "    ")


def reading(before, after):
    """`after` is laid over `before`, and None deletes a file."""
    return read(compare(before, {path: text for path, text in (before | after).items() if text is not None}))


def findings(comparison):
    return read(comparison).findings


def outcome(before, after):
    """Each finding's kind, with a question mark after one that is only a warning."""
    return sorted(each.kind + "?" * (each.severity == "warning") for each in reading(before, after).findings)
