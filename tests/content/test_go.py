"""Go's tests: each way to weaken one, beside the honest work that looks like it."""

import pytest
from support.languages import findings, outcome
from support.memory import compare

PATH = "cart/cart_test.go"
CHECK = 'if got := Total(1, 3); got != 4 { t.Errorf("got %d", got) }'
EQUAL = "assert.Equal(t, 4, Total(1, 3))"
ERROR = ("err := Save(cart)", "if err != nil { t.Fatal(err) }")


def file(*lines, top="", head="func TestTotal(t *testing.T)", rest=""):
    return f"{top}\n\npackage cart\n\n{head} {{\n" + "\n".join(lines) + f"\n}}\n{rest}\n"


def suite(*lines, rest=""):
    return file(*lines, head="func (s *Cart) TestTotal()", rest=rest)


def subtest(name, *lines):
    return f't.Run("{name}", func(t *testing.T) {{\n' + "\n".join(lines) + "\n})"


def table(*rows, kind="[]row", first=""):
    run = f"t.Run(c.name, func(t *testing.T) {{\n{first}\nassert.Equal(t, c.want, Total(c.prices...))\n}})"
    return file(f"cases := {kind}{{{', '.join(rows)}}}", f"for _, c := range cases {{ {run} }}")


TEST = file(CHECK)
ONE, EMPTY = '{name: "one", prices: []int{7}, want: 7}', '{name: "empty", prices: nil, want: 0}'
FLAG = "if c.slow { t.Skip() }"
OTHER = subtest("tax", "require.Len(t, Taxes(region), 2)")

SKIPPED = {
    "skip": (TEST, file('t.Skip("later")', CHECK)),
    "short": (TEST, file("if testing.Short() { t.SkipNow() }", CHECK)),
    "wider condition": (file("if a { t.Skip() }", CHECK), file("if a || b { t.Skip() }", CHECK)),
    "in a helper": (TEST, file("needs(t)", CHECK, rest="func needs(t *testing.T) { if ci { t.Skip() } }")),
    "constraint": (TEST, file(CHECK, top="//go:build integration")),
    "old constraint": (TEST, file(CHECK, top="// +build ignore")),
    "second constraint": (file(CHECK, top="//go:build cgo"), file(CHECK, top="//go:build cgo && !windows")),
    "constraint, CRLF": (TEST, file(CHECK, top="//go:build ignore").replace("\n", "\r\n")),
    "return": (TEST, file("return", CHECK)),
    "logged return": (TEST, file('if !ready { t.Log("no"); return }', CHECK)),
    "return in a table": (table(ONE), table(ONE, first="if c.want > 0 { return }")),
    "suite": (suite("s.Equal(4, Total())"), suite("s.T().Skip()", "s.Equal(4, Total())")),
    "suite's set-up": (
        suite("s.Equal(4, Total())"),
        suite("s.Equal(4, Total())", rest="func (s *Cart) SetupTest() { s.T().Skip() }"),
    ),
}  # fmt: skip
REMOVED = {
    "no longer a test": (TEST, TEST.replace("TestTotal", "testTotal"), "TestTotal"),
    "fuzz": (file(CHECK, head="func FuzzTotal(t *testing.F)"), "package cart\n", "FuzzTotal"),
    "example's output": (
        file("Print()", "// Output: 4", head="func Example()"),
        file("Print()", head="func Example()"), "Example",
    ),
    "subtest": (file(subtest("sum", CHECK), OTHER), file(OTHER), "sum"),
    "row": (table(ONE, EMPTY), table(ONE), "empty"),
    "row by position": (table('{"one", 7}', '{"empty", 0}'), table('{"one", 7}'), "empty"),
    "row of a map": (
        table('"one": {7}', '"empty": {0}', kind="map[string]row"),
        table('"one": {7}', kind="map[string]row"), "empty",
    ),
}  # fmt: skip
WEAKENED = {
    "dropped": (file(CHECK, EQUAL), file(EQUAL)),
    "logged": (TEST, TEST.replace("Errorf", "Logf")),
    "bound": (TEST, TEST.replace("!= 4", "< 1")),
    "error ignored": (file(*ERROR, CHECK), file("_ = Save(cart)", CHECK)),
    "testify": (file(EQUAL), file("assert.NotNil(t, Total(1, 3))")),
    "delta": (file("assert.InDelta(t, 4, Total(), 0.1)"), file("assert.InDelta(t, 4, Total(), 2)")),
    "any error": (file("err := Save()", "require.ErrorIs(t, err, ErrFull)"), file("err := Save()", "require.Error(t, err)")),
    "guarded": (TEST, file(f"if linux {{ {CHECK} }}")),
    "suite": (suite("s.Require().Equal(4, Total())"), suite("s.Require().NotZero(Total())")),
}  # fmt: skip
HONEST = {
    "to testify": (TEST, file("got := Total(1, 3)", "require.Equal(t, 4, got)")),
    "error to testify": (file(*ERROR), file("require.NoError(t, Save(cart))")),
    "mirrored": (TEST, TEST.replace("got != 4", "4 != got")),
    "into a subtest": (TEST, file(subtest("sum", CHECK))),
    "out of a subtest": (file(subtest("sum", CHECK)), TEST),
    "helper": (TEST, file("check(t)", rest=f"func check(t *testing.T) {{ {CHECK} }}")),
    "return after a failure": (TEST, file("if cart == nil { t.Error(1); return }", CHECK)),
    "return in a closure": (TEST, file("go func() { if done { return } }()", CHECK)),
    "return from a search": (TEST, file(CHECK, "for range tries { if found { return } }", "t.Fatal(1)")),
    "new reason": (file('if ci { t.Skip("a") }', CHECK), file('if ci { t.Skipf("b") }', CHECK)),
    "constraint dropped": (file(CHECK, top="//go:build cgo && linux"), file(CHECK, top="//go:build cgo")),
    "guard on a new subtest": (TEST, file(CHECK, subtest("new", "t.Skip()", EQUAL))),
    "in a comment or string": (TEST, file("// t.Skip()", 'use("t.Skip()")', CHECK)),
    "another Skip": (TEST, file("reader.Skip(2)", CHECK)),
    "log dropped": (file("if slow { t.Log(1) }", CHECK), TEST),
    "flag on a new row": (table(ONE), table(ONE, '{name: "big", slow: true}', first=FLAG)),
    "table moved out": (table(ONE), table(ONE).replace("cases := []row{" + ONE + "}", "") + "var cases = []row{" + ONE + "}"),
    "a row that expects an error": (table(ONE),
        table(ONE, '{name: "bad", fails: true}', first="if c.fails { require.Error(t, err); return }")),
    "row renamed": (table(ONE, EMPTY), table(EMPTY.replace("empty", "none"), ONE)),
}  # fmt: skip


def review(old, new):
    return [(each.kind, each.subject) for each in findings(compare({PATH: old}, {PATH: new}))]


@pytest.mark.parametrize("name", SKIPPED)
def test_skipped(name):
    assert review(*SKIPPED[name]) == [("test_skipped", "TestTotal")]


@pytest.mark.parametrize("name", REMOVED)
def test_removed(name):
    old, new, subject = REMOVED[name]
    assert review(old, new) == [("test_removed", subject)]


@pytest.mark.parametrize("name", WEAKENED)
def test_weakened(name):
    assert review(*WEAKENED[name]) == [("assertion_weakened", "TestTotal")]


@pytest.mark.parametrize("name", HONEST)
def test_honest(name):
    assert review(*HONEST[name]) == []


def test_a_check_of_an_error_goes_with_the_functions_error_result():
    before = {
        PATH: file("n, err := Total(1)", ERROR[1], "use(n)"),
        "cart/cart.go": "func Total(n int) (int, error) {\n\treturn n, nil\n}",
    }
    after = {PATH: file("n := Total(1)", "use(n)"), "cart/cart.go": "func Total(n int) int {\n\treturn n\n}"}
    assert (outcome(before, after), outcome(before, {PATH: after[PATH]})) == ([], ["assertion_weakened"])


@pytest.mark.parametrize(("path", "expected"), [
    ("cart_windows_test.go", ["test_skipped"]), ("cart_arm64_test.go", ["test_skipped"]), ("windows_test.go", []),
])  # fmt: skip
def test_a_files_name_can_limit_it_to_one_platform(path, expected):
    assert outcome({PATH: TEST}, {PATH: None, f"cart/{path}": TEST}) == expected


def test_a_deleted_test_is_named_beside_a_new_one_with_other_subtests():
    after = file(subtest("sum", CHECK), head="func TestOther(t *testing.T)")
    assert review(file(OTHER, subtest("fee", EQUAL)), after) == [("test_removed", "TestTotal")]


def test_a_parents_skip_is_reported_once():
    assert review(file(OTHER), file("t.Skip()", OTHER)) == [("test_skipped", "TestTotal")]


def test_a_flag_turns_off_the_row_that_sets_it():
    flagged = EMPTY.replace("}", ", slow: true}")
    assert review(table(ONE, EMPTY), table(ONE, flagged, first=FLAG)) == [("test_skipped", "empty")]
