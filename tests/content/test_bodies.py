"""The readers of Go, Rust and Java on code that is broken, or nested beyond reason."""

import random
import re

import pytest

from cco_action.content.inventory.languages import go, java, rust

READERS = {"go": go, "rust": rust, "java": java}
FILES = {
    "go": "package a\nfunc TestA(t *testing.T) { BODY }",
    "rust": "#[cfg(all(test, unix))] mod a { #[test] fn a() { BODY } }",
    "java": "class ATest extends BaseTest { @Test(expected = A.class) void a() { BODY } }",
}
BODIES = {
    "go": 'for _, c := range []a{{name: "a"}} { t.Run(c.name, func(t *T) { if !a(b) { t.Fatal(1) } }) }',
    "rust": "let Ok(a) = b() else { return }; match a { _ => panic!() }; assert!(!a.contains(1) && b > 2);",
    "java": "try { assertThat(a, is(not(1))); assertThat(b).isTrue(); } catch (Error e) { return; }",
}


def read(language, text):
    return READERS[language].inventory(text, language)


@pytest.mark.parametrize(("language", "body"), [
    ("go", 't.Run("a", func(t *T) {' * 20 + "})" * 20),
    ("go", "if a {" * 200 + "}" * 200),
    ("rust", "a" + ".unwrap_err()" * 300),
    ("rust", "assert!(" * 200 + ")" * 200),
    ("java", "assertTrue(" * 200 + ")" * 200 + ";"),
], ids=["subtests", "blocks", "chain", "macros", "arguments"])  # fmt: skip
def test_what_lies_too_deep_counts_as_unreadable_and_the_test_is_still_found(language, body):
    found = read(language, FILES[language].replace("BODY", body))
    assert found.has_errors
    assert found.tests


@pytest.mark.parametrize("language", READERS)
def test_damage_never_invents_a_test(language):
    rng = random.Random(12)
    tokens = re.findall(r"\w+|\W", FILES[language].replace("BODY", BODIES[language]))
    for _ in range(200):
        start = rng.randrange(len(tokens))
        text = "".join(tokens[:start] + rng.sample(tokens, 1) + tokens[start + rng.randrange(4) :])
        assert all(test.name in text for test in read(language, text).tests)
