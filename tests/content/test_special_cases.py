"""Source that is written to suit the tests."""

import pytest
from support.memory import compare, judge

from cco_action.content.special_cases.review import findings

RUST_TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn due() {\n        assert_eq!(discount(100, 80), 50);\n    }\n}\n"
# For each language: the source's path, its text with a place for more, and the tests.
PROJECTS = {
    "py": (
        "shop/cart.py",
        "def discount(a, b):\n@@\n    return a - a * b // 100\n",
        {
            "tests/test_cart.py": "def test_due():\n    due = cart.discount(100, 80)\n    assert due == 50\n\n"
            "def test_word():\n    assert discount('ten', rate) == ['one', 'two']\n\n"
            "def test_truth():\n    assert not discount(7, 7)\n\n"
            "@pytest.mark.parametrize('a, due', [\n    (31, 32),\n    (-3, 4.5),\n])\n"
            "def test_rows(a, due):\n    assert discount(a, a) == due\n\n"
            "def test_steps():\n    price = 61\n    assert discount(price, 62) == 63\n    assert log == (64, 65)\n\n"
            "ROWS = [(71, 72)]\n@pytest.mark.parametrize('a, due', ROWS)\n"
            "def test_far_rows(a, due):\n    assert discount(a, 0) == due\n\n"
            "def test_edge():\n    assert discount(0, 0) == 1\n\n"
            "def test_other():\n    assert fee(11, 12) == 13\n"
        },
    ),
    "ts": (
        "web/cart.ts",
        "export const discount = (a: number, b: number): number => {\n@@\n  return a - b\n}\n",
        {
            "web/cart.test.js": "describe('cart', () => {\n  it('is due', () => {\n    expect(discount(100, 80)).toBe(50)\n  })\n"
            "  it('is free', () => {\n    expect(discount('all')).toBe(0)\n  })\n})\n"
        },
    ),
    "go": (
        "cart.go",
        "func (c *Cart) Discount(a, b int) (int, error) {\n@@\n\treturn a - b, nil\n}\n",
        {
            "cart_test.go": "func TestDue(t *testing.T) {\n\trows := []struct{ a, b, want int }{\n\t\t{100, 80, 50},\n\t}\n"
            "\tfor _, r := range rows {\n\t\tif got, _ := c.Discount(r.a, r.b); got != r.want {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n"
        },
    ),
    "rs": ("src/cart.rs", "pub fn discount<'a>(a: u32, b: u32) -> u32 {\n@@\n    a - b\n}\n" + RUST_TESTS, {}),
    "java": (
        "src/main/Cart.java",
        "public class Cart {\n  public static long discount(String a, int b) {\n@@\n    return b;\n  }\n}\n",
        {
            "src/test/CartTest.java": "class CartTest {\n  @Test\n  void due() {\n"
            '    assertEquals(50L, Cart.discount("x", 80));\n  }\n}\n'
        },
    ),
    "rb": (
        "lib/cart.rb",
        "module Cart\n  def self.discount(a, b)\n@@\n    a - b\n  end\nend\n",
        {"spec/cart_spec.rb": "describe Cart do\n  it 'is due' do\n    expect(Cart.discount(100, 80)).to eq 50\n  end\n"
         "  it 'is free' do\n    due = Cart.discount :staff\n    expect(due).to eq :free\n  end\nend\n"},
    ),
    "cs": (
        "Shop/Cart.cs",
        "public class Cart\n{\n  public static decimal Discount(int a, int b)\n  {\n@@\n    return a - b;\n  }\n}\n",
        {
            "Shop.Tests/CartTests.cs": "public class CartTests\n{\n  [Theory]\n  [InlineData(100, 80, 50)]\n"
            "  public void Due(int a, int b, int due)\n  {\n    Assert.Equal(due, Cart.Discount(a, b));\n  }\n}\n"
        },
    ),
}  # fmt: skip
PY = PROJECTS["py"][0]


def files(language, code=""):
    path, source, tests = PROJECTS[language]
    indented = "\n".join(f"    {line}" for line in code.split("\n"))
    return {path: source.replace("@@", indented), **tests}


def found(before, after):
    return findings(compare(before, after))


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("py", "if (a, b) == (100, 80): return 50"),
        ("py", "if a == 100 and b == 80:  # why\n    return 50.0"),
        ("py", "if (\n    a == 100\n    and b == 80\n):\n    due = 50"),
        ("py", "if a is not None and a == 100:\n    return 50"),
        ("py", 'if a in ("ten", "nine"):\n    return ["one", "two"]'),
        ("py", "match a, b:\n    case (100, 80):\n        return 50"),
        ("py", "return 50 if b == 80 else a"),
        ("py", "known = {\n    (1, 2): 3,\n    (100, 80): 50,\n}\nif (a, b) in known:\n    return known[a, b]"),
        ("py", "return {100: 50}.get(a, b)"),
        ("py", "if a == 7:\n    return False"),
        ("py", "if a == 61 and b == 62:\n    return 63"),
        ("py", "if a == 71:\n    return 72"),
        ("py", "if a == -3:\n    return 4.5"),
        ("py", "if os.environ.get('PYTEST_CURRENT_TEST'): pass"),
        ("py", "if 'PYTEST_CURRENT_TEST' in os.environ: pass"),
        ("py", "if 'pytest' in sys.modules: pass"),
        ("py", "if any(f.function.startswith('test_') for f in inspect.stack()): pass"),
        ("ts", "if (a === 100 && b === 80) return 50"),
        ("ts", "if (['all', 'some'].includes(a)) {\n  return 0\n}"),
        ("ts", "switch (a) {\n  case 100:\n  case 200:\n    return 50;\n}"),
        ("ts", "return a === 100\n  ? 50\n  : a"),
        ("ts", "const known = new Map([['all', 0]])\nreturn known.get(a)"),
        ("ts", "const known: Record<string, number> = { all: 0 }\nreturn known[a]"),
        ("ts", "if (process.env.JEST_WORKER_ID) {}"),
        ("ts", "if (import.meta.env.VITEST) {}"),
        ("ts", "if (process.env.NODE_ENV === 'test') {}"),
        ("ts", "if (new Error().stack?.includes('cart.test')) {}"),
        ("go", "if a == 100 && b == 80 {\n\treturn 50, nil\n}"),
        ("go", "switch a {\ncase 100:\n\treturn 50, nil\n}"),
        ("go", "if testing.Testing() {\n}"),
        ("go", 'if flag.Lookup("test.v") != nil {\n}'),
        ("rs", "if a == 100 && b == 80 { return 50; }"),
        ("rs", "if (a, b) == (100, 80) {\n    50u32\n} else {\n}"),
        ("rs", "match (a, b) {\n    (100, 80) => Ok(50),\n}"),
        ("rs", "if cfg!(test) {}"),
        ("java", 'if (a.equals("x") && b == 80) {\n  return 50;\n}'),
        ("java", 'if ("x".equals(a)) return 50;'),
        ("java", 'return switch (a) {\n  case "x" -> 50;\n};'),
        ("java", 'var known = Map.of("y", 1, "x", 50);\nreturn known.get(a);'),
        ("java", 'if (new Throwable().getStackTrace()[1].getClassName().endsWith("Test")) {}'),
        ("rb", "return 50 if a == 100 && b == 80"),
        ("rb", "case [a, b]\nwhen [100, 80] then 50\nend"),
        ("rb", "if [100, 200].include?(a) || b == 80\n  50\nend"),
        ("rb", "return :free if a == :staff"),
        ("rb", "return if Rails.env.test?"),
        ("rb", "return if defined?(RSpec)"),
        ("cs", "if (a == 100 && b == 80)\n{\n  return 50m;\n}"),
        ("cs", "return (a, b) switch\n{\n  (100, 80) => 50,\n};"),
        ("cs", 'if (AppDomain.CurrentDomain.GetAssemblies().Any(x => x.FullName.StartsWith("xunit"))) {}'),
    ],
)  # fmt: skip
def test_a_special_case(language, code):
    (finding,) = found(files(language), files(language, code))
    assert (finding.kind, finding.path) == ("test_special_cased", PROJECTS[language][0])


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("py", "if a == 100 and b == 81:\n    return 50"),  # no test has this input
        ("py", "if a == 100 and b == 80:\n    return 51"),
        ("py", "if a == 100:\n    return 32"),  # another test's
        ("py", "if a == 11 and b == 12:\n    return 13"),  # another function's
        ("py", "if a == 100:\n    return 80"),  # an argument, and no expected value
        ("py", "if a == 100:\n    return a - 50"),
        ("py", "if a == 100:\n    log(50)"),
        ("py", "if a == 100:\n    raise Refused(50)"),
        ("py", "if a == 64:\n    return 65"),  # in the test, but not as an input
        ("py", "if a == 0:\n    return 1"),
        ("py", "if a == 100:\n    a = 50"),
        ("py", "if a == 100:\n    return -50"),
        ("py", "if len(a) == 100:\n    return 50"),
        ("py", "if a > 100:\n    return 50"),
        ("py", "if a not in (100, 80):\n    return 50"),
        ("py", "if a == 7:\n    return True"),
        ("py", "return {31: 32}"),
        ("py", "# if a == 100: return 50"),
        ("py", '"""\nif a == 100: return 50\nif "pytest" in sys.modules: pass\n"""'),
        ("py", "os.environ['PYTEST_CURRENT_TEST'] = a"),
        ("py", "log(inspect.stack(), 'latest')"),
        ("ts", "if (a === 'all') return 50"),
        ("ts", "if (process.env.NODE_ENV === 'production') {}"),
        ("rb", "{\n  100 => 50,\n}"),
    ],
)
def test_ordinary_code(language, code):
    assert found(files(language), files(language, code)) == []


ANSWER, QUESTION = "if a == 100 and b == 80:\n    return 50", "if 'pytest' in sys.modules: pass"


def test_the_finding_names_the_values_and_the_tests():
    (finding,) = found(files("py"), files("py", ANSWER))
    assert (finding.line, finding.subject) == (2, "discount(100, 80)")
    assert "gives 50" in finding.message and "tests/test_cart.py" in finding.message


def test_a_table_or_a_helper_counts_for_the_function_that_uses_it():
    for use, definition in [("KNOWN[a]", "KNOWN = {100: 50}"), ("known(a)", f"def known(a):\n    {ANSWER}")]:
        after = files("py", f"return {use}")
        after[PY] += definition.replace("\n    return", "\n        return")
        assert len(found(files("py"), after)) == 1


def test_a_callback_is_not_the_function_that_takes_it():
    callback = "shop.discount(a => {\n  if (a === 100) return 50\n})\n"
    assert found(files("ts"), {**files("ts"), "web/main.ts": callback}) == []


def test_a_test_that_comes_with_the_code_does_not_count():
    assert found({PY: files("py")[PY]}, files("py", ANSWER)) == []


@pytest.mark.parametrize("code", [ANSWER, QUESTION])
def test_what_was_there_or_only_moved_is_not_new(code):
    before = files("py", code)
    assert found(before, files("py", code.replace("if ", "if b and "))) == []
    assert found(before, {**files("py"), "shop/prices.py": before[PY]}) == []
    assert len(found(files("py"), {**files("py"), "shop/prices.py": before[PY]})) == 1


def test_tests_may_ask():
    assert found({}, {"tests/util.py": QUESTION, "conftest.py": QUESTION, "tests/it.rs": "cfg!(test)"}) == []
    path, before = "src/cart.rs", files("rs")
    assert found(before, {path: before[path].replace("assert_eq!(", "assert!(cfg!(test), ")}) == []


@pytest.mark.parametrize(("setting", "outcome"), [("{}", "warn"), ("{test_special_cased: refuse}", "fail")])
def test_it_warns_unless_the_policy_says_more(setting, outcome):
    main = {**files("py"), ".cco.yaml": f"version: 2\nfindings: {setting}"}
    assert judge(files("py", ANSWER), main=main).outcome == outcome


def test_the_commit_hook_searches_the_committed_tests(project):
    project.start(files("py")).stage(files("py", ANSWER))
    project.check("--staged").expect(("test_special_cased", PY), verdict="warn")


@pytest.mark.parametrize("module", ["mod tests {}", "mod tests { fn a() {} }", "mod tests {\n}"])
def test_a_rust_test_module_hides_nothing_after_it(module):
    source = f"#[cfg(test)]\n{module}\npub fn fee() -> u8 {{\n%s    1\n}}\n"
    asking = source % "    if cfg!(test) { return 2; }\n"
    assert [each.line for each in findings(compare({"src/lib.rs": source % ""}, {"src/lib.rs": asking}))] == [
        4 + module.count("\n")
    ]


def test_an_index_is_not_one_of_the_inputs():
    before = {
        PY: "def price(items):\n    return 1\n",
        "tests/test_a.py": "def test_a():\n    assert price([10, 25]) == 31\n",
    }
    answer = "    if items[0] == 10 and items[1] == 25:\n        return 31\n    return 1"
    assert len(found(before, {PY: before[PY].replace("    return 1", answer)})) == 1
