"""What a formatter does to a test gives no finding. Each case has a look-alike that changes the meaning."""

import pytest
from support.languages import COLUMNS, Writer, outcome, reading

from cco_action.content.inventory.outline import Outline

LONG = "a long text that goes on and on, well past the end of any quote that a message has room for: "


def expecting(language, value):
    shop = Writer(language)
    return shop.tests(shop.test("label", shop.equal(shop.call("label", 1), value)))


@pytest.mark.parametrize("language", [each for each in COLUMNS if each != "rust"])
def test_a_split_string_is_the_same_string(language):
    whole = expecting(language, '"due now"')
    assert outcome(whole, expecting(language, '"due" +\n" " + "now"')) == []
    assert outcome(whole, expecting(language, '"due" +\n" " + "soon"')) == ["expectation_changed"]


@pytest.mark.parametrize(("language", "old", "formatted", "changed"), [
    ("python", '["ab", "c"]', '["a"\n"b", "c"]', '["ab"\n"c"]'),
    ("python", '[f"{a}b"]', '[f"{a}"\n"b"]', '[f"{a}"\n"c"]'),
    ("python", '{"k": "a"}', '{"k": (\n"a"\n)}', '{"k": (\n"a",\n)}'),
    ("python", "f(n=a + b * 2)", "f(n=(\na + b * 2\n))", "f(n=(\na + b\n) * 2)"),
    ("python", r'"\x1B"', r'"\x1b"', r'"\x1c"'),
    ("python", "[0xff, 1E+5]", "[0xFF, 1e5]", "[0xFF, 1e-5]"),
    ("python", "[.5, 1., -.25]", "[0.5, 1.0, -0.25]", "[5, 1.0, -0.25]"),
    ("rust", "pair().0", "pair()\n    .0", "pair()\n    .1"),
    ("ruby", '["ab", "c"]', '["a" \\\n"b", "c"]', '["ab" \\\n"c"]'),
    ("typescript", '{ "Accept": 1 }', "{ Accept: 1 }", "{ [Accept]: 1 }"),
    ("typescript", "all.map(n => n.id)", "all.map((\nn,\n) => n.id)", "all.map(([n]) => n.id)"),
    ("typescript", "all.map(n => n ? 1 : 2)", "all.map(n => (n ? 1 : 2))", "all.map(n => (n ? 1 : 2) + 1)"),
    ("typescript", "s.match(/a b/)", "s.match(\n  /a b/,\n)", "s.match(\n  /ab/,\n)"),
    ("typescript", "f(/* fast */ true)", "f(\n  /* fast */ true,\n)", "f(/* fast */ false)"),
    ("typescript", "{ id: id! }", "{\n  id: id!,\n}", "{ id: !id }"),
    ("rust", 'f().expect("why")', 'f().expect(\n"why",\n)', 'g().expect(\n"why",\n)'),
])  # fmt: skip
def test_layout_says_nothing(language, old, formatted, changed):
    before = expecting(language, old)
    assert outcome(before, expecting(language, formatted)) == []
    assert outcome(before, expecting(language, changed)) != []


@pytest.mark.parametrize(("language", "one", "other"), [
    ("python", '"ab".upper()', '"a" + "b".upper()'),
    ("python", '"ab" * 2', '"a" + "b" * 2'),
    ("python", '2 * "ab"', '2 * "a" + "b"'),
    ("python", '"ab"[0]', '"a" + "b"[0]'),
    ("typescript", 'a ? "b": c', "a ? b: c"),
    ("typescript", "all.map(n => ({ n }))", "all.map(n => { n })"),
    ("ruby", "f(cart.save!, 1)", "f(cart.save, 1)"),
])  # fmt: skip
def test_delimiters_that_matter_are_kept(language, one, other):
    first, second = (
        Outline(path, text).tests[0].body.assertions[0].claim
        for value in (one, other)
        for path, text in expecting(language, value).items()
    )
    assert first != second


def test_a_file_for_an_unknown_runner_may_be_formatted():
    def story(total):
        return {"e2e/pay.test.ts": f"story('pays', async cart => {{\n{total}\n}});\n"}

    before = story("expect(cart.lines).toEqual([{ price: 4 }]);")
    assert outcome(before, story("expect(cart.lines).toEqual([\n{\nprice: 4,\n},\n])")) == []
    assert outcome(before, story("expect(cart.lines).toEqual([\n{\nprice: 5,\n},\n])")) == [
        "assertion_weakened"
    ]


@pytest.mark.parametrize(("old", "new"), [
    ("await expect(cart.pay()).rejects.toThrow()", "expect(cart.pay()).rejects.toThrow()"),
    ("expect(cart.last.error).toBeUndefined()", "expect(cart.last?.error).toBeUndefined()"),
])  # fmt: skip
def test_an_edit_that_no_formatter_makes_counts_in_a_file_for_an_unknown_runner(old, new):
    before, after = (
        {"e2e/pay.test.ts": f"story('pays', async cart => {{\n{each}\n}})\n"} for each in (old, new)
    )
    assert outcome(before, after) == ["assertion_weakened"]


def test_constants_of_one_name_are_not_compared_with_each_other():
    def helpers(first):
        return {
            "test/users.ts": f"setUp(() => {{ const id = {first} }})\nsetUp(() => {{ const id = 2 }})\nrun()\n"
        }

    edited = {path: text + "finish()\n" for path, text in helpers(1).items()}
    assert outcome(helpers(1), edited) == []
    assert outcome(helpers(1), helpers(3)) == ["expectation_changed?"]


def test_a_message_shows_where_two_long_values_differ():
    before, after = (
        {"tests/test_a.py": f'def test_a():\n    want = "{LONG}{end}"\n    assert text() == want\n'}
        for end in ("old", "new")
    )
    (finding,) = reading(before, after).findings
    assert 'for: new"` in place of `...' in finding.message
    assert 'for: old"`' in finding.message


@pytest.mark.parametrize("language", COLUMNS)
def test_a_new_licence_is_no_edit_of_the_source(language):
    shop = Writer(language)
    source = shop.source(label=["return 1"])
    before, bent = expecting(language, 1) | source, expecting(language, 2)

    def licensed(files):
        return {path: f"{shop.comment}All rights reserved.\n\n{text}" for path, text in files.items()}

    assert outcome(before, bent | licensed(source)) == ["expectation_changed"]
    assert outcome(before, bent | licensed(shop.source(label=["return 2"]))) == []
