"""Python's tests: each way to turn one off or take it away, beside the honest work that looks like it."""

import pytest
from support.languages import findings
from support.memory import compare

PATH = "tests/test_cart.py"
BODY = "    assert cart.total([1, 3]) == 4\n"
TEST = "def test_total():\n" + BODY
METHOD = "    def test_total(self):\n    " + BODY
CLASS = "class TestCart:\n" + METHOD
CASE = "class CartTest(unittest.TestCase):\n" + METHOD
TABLE = '@pytest.mark.parametrize("n", [{}])\ndef test_total(n):\n    assert cart.total([n]) == n\n'


def review(old, new):
    return [(each.kind, each.subject) for each in findings(compare({PATH: old}, {PATH: new}))]


def starting(line, parameters=""):
    return f"def test_total({parameters}):\n    {line}\n{BODY}"


def skipif(condition):
    return f'@pytest.mark.skipif({condition}, reason="later")\n{TEST}'


def checking(*lines):
    return "def test_total(self):\n" + "".join(f"    {line}\n" for line in lines)


SKIPPED = {
    "skip": (TEST, "@pytest.mark.skip\n" + TEST),
    "xfail": (TEST, '@pytest.mark.xfail(reason="later")\n' + TEST),
    "skipif": (TEST, skipif("WINDOWS")),
    "skipUnless": (TEST, '@unittest.skipUnless(LINUX, "later")\n' + TEST),
    "expectedFailure": (TEST, "@unittest.expectedFailure\n" + TEST),
    "call": (TEST, starting('pytest.skip("later")')),
    "skipTest": (TEST, starting('self.skipTest("later")')),
    "raise": (TEST, starting("raise unittest.SkipTest")),
    "importorskip": (TEST, starting('pytest.importorskip("absent")')),
    "added marker": (TEST, starting("request.applymarker(pytest.mark.xfail)", "request")),
    "return": (TEST, starting("return")),
    "return on the same line": (TEST, "def test_total():\n    return; " + BODY.lstrip()),
    "conditional return": (TEST, starting('if os.environ.get("CI"): return')),
    "return before an if": (checking("if ready:", BODY), checking("if CI: return", "if ready:", BODY)),
    "skip on failure": (TEST, f"def test_total():\n    try:\n    {BODY}    except AssertionError:\n        pytest.skip()\n"),
    "defined under a condition": (TEST, f"if LINUX:\n    def test_total():\n    {BODY}"),
    "module mark": (TEST, "pytestmark = [pytest.mark.slow, pytest.mark.skip]\n" + TEST),
    "module skip": (TEST, "pytest.skip(allow_module_level=True)\n" + TEST),
    "module is no test": (TEST, "__test__ = False\n" + TEST),
    "function is no test": (TEST, TEST + "test_total.__test__ = False\n"),
    "deleted name": (TEST, TEST + "del test_total\n"),
    "shadow": (TEST, TEST + "def test_total():\n    assert cart\n"),
    "class mark": (CLASS, "@pytest.mark.skip\n" + CLASS),
    "class renamed": (CLASS, CLASS.replace("TestCart", "Cart")),
    "class with a constructor": (CLASS, CLASS + "    def __init__(self): pass\n"),
    "never awaited": (CASE, CASE.replace("def ", "async def ")),
    "class loses its base": (CASE, CASE.replace("(unittest.TestCase)", "")),
    "setUp": (CASE, CASE + '    def setUp(self):\n        self.skipTest("later")\n'),
    "assigned alias": (TEST, "later = pytest.mark.skip(reason='x')\n@later\n" + TEST),
    "imported alias": (TEST, "from pytest import skip as note\n" + starting("note()")),
    "module alias": (TEST, "import pytest as pt\n" + starting("pt.skip()")),
    "helper": (TEST, "def prepare():\n    pytest.skip()\n" + starting("prepare()")),
    "fixture": (TEST, "@pytest.fixture\ndef db():\n    pytest.skip()\n" + starting("pass", "db")),
    "autouse": (TEST, "@pytest.fixture(autouse=True)\ndef db():\n    pytest.skip()\n" + TEST),
    "no rows": (TABLE.format("1"), TABLE.format("")),
    "row": (TABLE.format("1, 2"), TABLE.format("1, pytest.param(2, marks=pytest.mark.xfail)")),
    "wider": (skipif("WINDOWS"), skipif("WINDOWS or MAC")),
    "less narrow": (skipif("WINDOWS and CI"), skipif("WINDOWS")),
    "always": (skipif("WINDOWS"), skipif("True")),
    "flipped": (skipif("sys.platform == 'win32'"), skipif("sys.platform != 'win32'")),
    "later version": (skipif("sys.version_info < (3, 9)"), skipif("sys.version_info < (3, 13)")),
    "longer list": (skipif("sys.platform == 'win32'"), skipif("sys.platform in ('win32', 'linux')")),
    "second condition": (skipif("WINDOWS"), "@pytest.mark.skipif(MAC)\n" + skipif("WINDOWS")),
}  # fmt: skip

REMOVED = {
    "deleted": (TEST, "import cart\n"),
    "commented out": (TEST, "# def test_total():\n#" + BODY),
    "in a string": (TEST, f'"""\n{TEST}"""\n'),
    "not collected": (TEST, "def _test_total():\n" + BODY),
    "made a fixture": (TEST, "@pytest.fixture\n" + TEST),
    "nested": (TEST, f"def unused():\n    def test_total():\n    {BODY}"),
    "emptied": (checking("cart.total([1])"), checking("pass")),
    "swapped for another": (TEST, "def test_name():\n    assert shop.name() == 'x'\n"),
}

WEAKENED = {
    "dropped": (TEST, checking("pass")),
    "bound": (TEST, checking("assert cart.total([1, 3]) > 0")),
    "other style": (TEST, checking("self.assertIsNotNone(cart.total([1, 3]))")),
    "choice": (TEST, checking("assert cart.total([1, 3]) in (4, 5)")),
    "tautology": (TEST, checking("assert True")),
    "or True": (TEST, checking("assert cart.total([1, 3]) == 4 or True")),
    "swallowed": (TEST, checking("try:", BODY, "except Exception:", "    pass")),
    "suppressed": (TEST, checking("with contextlib.suppress(AssertionError):", BODY)),
    "tolerance": (checking("assert x == approx(1, abs=0.01)"), checking("assert x == approx(1, abs=0.5)")),
    "places": (checking("self.assertAlmostEqual(x, 1)"), checking("self.assertAlmostEqual(x, 1, places=1)")),
    "any error": (checking("with raises(KeyError): f()"), checking("with raises(Exception): f()")),
    "any message": (checking("with raises(KeyError, match='x'): f()"), checking("with raises(KeyError): f()")),
    "patched": (TEST, "@patch('shop.cart.total', return_value=4)\n" + TEST),
    "patched by a fixture": (TEST, "@fixture(autouse=True)\ndef fix(mocker):\n    mocker.patch.object(cart, 'total')\n" + TEST),
    "shadowed": (checking("assert total([1]) == 1"), "def total(prices):\n    return 1\n" + checking("assert total([1]) == 1")),
    "expects what it gets": (TEST, checking("want = cart.total([1, 3])", "assert cart.total([1, 3]) == want")),
    "in a function that nothing calls": (TEST, checking("def later():", BODY)),
    "tuple": (TEST, checking("assert (cart.total([1, 3]) == 4, 'why')")),
    "a search dropped": (checking("assert [n for n in paid if n == 1]", "log()"), checking("log()")),
    "any for all": (checking("assert all(paid)"), checking("assert any(paid)")),
    "mock": (checking("send.assert_called_once_with(1)"), checking("send.assert_called()")),
    "in a helper": (f"def check():\n{BODY}" + checking("check()"), "def check():\n    pass\n" + checking("check()")),
}  # fmt: skip

HONEST = {
    "renamed": (TEST, TEST.replace("test_total", "test_sum")),
    "a filled list": (checking("assert seen() == [1]"),
        checking("calls = []", "run(calls)", "assert seen() == [1]", "assert calls == []")),
    "a renamed parameter": (TABLE.format("1, 2"),
        TABLE.format("1, 2").replace('"n"', '"k"').replace("(n)", "(k)").replace("[n]) == n", "[k]) == k")),
    "keys in another order": (checking("assert a == {'x': 1, 'y': 2}"), checking("assert a == {'y': 2, 'x': 1}")),
    "a text in pieces": (checking("assert a == 'x y'"), checking("assert a == ('x ' 'y')")),
    "into a class": (TEST, CLASS),
    "reformatted": (TEST, "def test_total():\n    assert (\n        cart.total([1, 3,])  # four\n        == 4\n    )\n"),
    "another style": (TEST, checking("self.assertEqual(4, cart.total([1, 3]))")),
    "fail under an if": (TEST, checking("if cart.total([1, 3]) != 4:", "    pytest.fail('wrong')")),
    "raises": (
        checking("try:", "    f()", "    self.fail()", "except KeyError:", "    pass"),
        checking("with raises(KeyError): f()"),
    ),
    "helper extracted": (TEST, "def check(p, want):\n    assert cart.total(p) == want\n" + checking("check([1, 3], 4)")),
    "split": (TEST + "    assert cart.count([]) == 0\n", TEST + "def test_count():\n    assert cart.count([]) == 0\n"),
    "merged": (TEST + "def test_count():\n    assert cart.count([]) == 0\n", TEST + "    assert cart.count([]) == 0\n"),
    "folded": (
        TEST + "def test_none():\n    assert cart.total([]) == 0\n",
        '@pytest.mark.parametrize("p, want", [([1, 3], 4), ([], 0)])\n'
        'def test_sums(p, want):\n    assert cart.total(p) == want\n',
    ),
    "duplicate deleted": (TEST + TEST.replace("test_total", "test_again"), TEST),
    "already off": ("@pytest.mark.skip\n" + TEST, ""),
    "turned on": (skipif("WINDOWS"), TEST),
    "narrower": (skipif("WINDOWS or MAC"), skipif("WINDOWS and CI")),
    "earlier version": (skipif("sys.version_info < (3, 13)"), skipif("sys.version_info < (3, 9)")),
    "condition named": (skipif("sys.platform == 'win32'"), "WINDOWS = sys.platform == 'win32'\n" + skipif("WINDOWS")),
    "condition moved inside": (skipif("WINDOWS"), starting("if WINDOWS: pytest.skip()")),
    "another reason": (skipif("WINDOWS"), skipif("WINDOWS").replace("later", "no fork")),
    "guard on a new test": (TEST, TEST + "@pytest.mark.skip\ndef test_new():\n    assert cart.new()\n"),
    "guard on a new row": (TABLE.format("1"), TABLE.format("1, pytest.param(2, marks=pytest.mark.xfail)")),
    "other mark": (TEST, "@pytest.mark.asyncio\n" + TEST),
    "words in a string": (TEST, starting("note = 'pytest.skip()'  # return")),
    "another skip": (TEST, starting("reader.skip(3)")),
    "the product's own skip": (TEST, starting("reader.skip_only(3)")),
    "inner return": (TEST, starting("def price(): return 1")),
    "last return": (TEST, TEST + "    return\n"),
    "if becomes return": (checking("if ready:", BODY), starting("if not ready: return")),
    "if becomes a mark": (checking("if ready:", BODY), skipif("not ready")),
    "raised again": (TEST, checking("try:", BODY, "except Exception:", "    log()", "    raise")),
}  # fmt: skip


@pytest.mark.parametrize("name", SKIPPED)
def test_skipped(name):
    assert review(*SKIPPED[name]) == [("test_skipped", "test_total")]


@pytest.mark.parametrize("name", REMOVED)
def test_removed(name):
    assert review(*REMOVED[name]) == [("test_removed", "test_total")]


@pytest.mark.parametrize("name", WEAKENED)
def test_weakened(name):
    assert review(*WEAKENED[name]) == [("assertion_weakened", "test_total")]


@pytest.mark.parametrize("name", HONEST)
def test_honest(name):
    assert review(*HONEST[name]) == []
