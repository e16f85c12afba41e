import pytest

from cco_action.content.formats import ini, javascript, json, toml, xml, yaml
from cco_action.content.formats.document import ComputedValue, Unreadable


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("reader", "text", "key", "value", "line"),
    [
        (toml, "[a]\nx = 1\n[a.'b.c']\nd.e = [2]\n", ("a", "b.c", "d", "e"), [2], 4),
        (toml, "[[a]]\nx = 1\n[[a]]\nx = 2\n", ("a", 1, "x"), 2, 4),
        (ini, "[a]\n# note\nX = 1%\n  2\n", ("a", "x"), "1%\n2", 3),
        (yaml, "on:\n  push:\n    - 3.10\n", ("on", "push", 0), "3.10", 3),
        (yaml, "a: &a {x: true}\nb:\n  <<: *a\n", ("b", "x"), True, 1),
        (json, '// note\n{"a": {\n"b": [-1, "\\u00e9",],},}', ("a", "b"), [-1, "é"], 3),
        (xml, "<a>\n<b>1</b>\n<b c='d'/></a>", ("a", "b", 1, "@c"), "d", 3),
        (javascript, "const a = {b: 'c'};\nmodule.exports = {...a};", ("b",), "c", 1),
        (
            javascript,
            "export default defineConfig(() => ({\na: f(1)} as C))",
            ("a",),
            ComputedValue("f(1)"),
            2,
        ),
        (javascript, "const a = {a};\nexport default a", ("a",), ComputedValue("a"), 1),
    ],
)
def test_values_and_lines(reader, text, key, value, line, newline):
    document = reader.read(text.replace("\n", newline))
    assert (document.get(*key), document.line(*key)) == (value, line)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (toml, "a = "),
        (toml, "a = " + "[" * 5000 + "]" * 5000),
        (toml, "a." * 5000 + "a = 1"),
        (ini, "no section"),
        (yaml, "a: ["),
        (yaml, "[" * 50_000),
        (yaml, "&a [*a]"),
        (yaml, "&a {<<: *a}"),
        (yaml, ALIAS_BOMB),
        (json, '{"a": '),
        (json, "[" * 5000 + "]" * 5000),
        (xml, "<a>"),
        (xml, "<a>" * 5000),
        (xml, '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
        (javascript, "export {{{"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else None,
)
def test_bad_input_is_unreadable(reader, text):
    with pytest.raises(Unreadable):
        reader.read(text)
