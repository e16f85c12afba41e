"""Rust's tests: each way to weaken one, beside the honest work that looks like it."""

import pytest
from support.languages import findings
from support.memory import compare

PATH = "src/cart.rs"
CHECK = "assert_eq!(total(1, 3), 4);"
SNAPSHOT = 'insta::assert_snapshot!(receipt(), @"4");'


def file(*lines, mark="#[test]", module="#[cfg(test)]", rest=""):
    return f"{module}\nmod tests {{\n{mark}\nfn adds() {{\n" + "\n".join(lines) + f"\n}}\n{rest}\n}}\n"


def marked(attribute):
    return file(CHECK, mark=f"#[test]\n{attribute}")


TEST = file(CHECK)

SKIPPED = {
    "ignore": (TEST, marked('#[ignore = "flaky"]')),
    "before a comment": (TEST, file(CHECK, mark="#[ignore]\n/// Adds.\n#[test]")),
    "tokio": (file(CHECK, mark="#[tokio::test]"), file(CHECK, mark="#[tokio::test]\n#[ignore]")),
    "test_case": (file(CHECK, mark="#[test_case(1)]"), file(CHECK, mark="#[test_case(1)]\n#[ignore]")),
    "cfg_attr": (TEST, marked("#[cfg_attr(windows, ignore)]")),
    "cfg": (TEST, marked("#[cfg(unix)]")),
    "never compiled": (marked("#[cfg(unix)]"), marked("#[cfg(any())]")),
    "module": (TEST, file(CHECK, module='#[cfg(all(test, feature = "slow"))]')),
    "file": (TEST, "#![cfg(unix)]\n" + TEST),
    "should_panic": (TEST, marked("#[should_panic]")),
    "return": (TEST, file("if ci() { return; }", CHECK)),
    "let else": (TEST, file("let Ok(cart) = open() else { return };", CHECK)),
    "match": (TEST, file("let cart = match open() { Ok(c) => c, Err(_) => return Ok(()) };", CHECK)),
}  # fmt: skip
REMOVED = {
    "unmarked": (TEST, file(CHECK, mark=""), "adds"),
    "deleted": (file(CHECK, mark="#[rstest]"), "fn total() {}", "adds"),
}
WEAKENED = {
    "dropped": (file(CHECK, SNAPSHOT), file(SNAPSHOT)),
    "snapshot dropped": (file(CHECK, SNAPSHOT), TEST),
    "inside a macro": (file(f"with_settings!({{}}, {{ {CHECK} {SNAPSHOT} }});"), file(f"with_settings!({{}}, {{ {CHECK} }});")),
    "bound": (TEST, file("assert!(total(1, 3) > 0);")),
    "part": (file("assert_eq!(names(), [1]);"), file("let all = names();", "assert!(all.contains(&1));")),
    "part, by way of variables": (
        file("let cart = open();", "assert_eq!(cart.names(), [1]);"),
        file("let cart = open();", "let all = cart.names();", "assert!(all.contains(&1));"),
    ),
    "tautology": (TEST, file("assert!(true);")),
    "error ignored": (file(CHECK, "open().unwrap_err();"), file(CHECK, "let _ = open();")),
    "panic caught": (TEST, file(f"let _ = std::panic::catch_unwind(|| {{ {CHECK} }});")),
    "guarded": (TEST, file(f"if cfg!(unix) {{ {CHECK} }}")),
}  # fmt: skip
HONEST = {
    "other style": (TEST, file('assert!(4 == total(1, 3), "wrong");')),
    "if and panic": (TEST, file('if total(1, 3) != 4 { panic!("wrong") }')),
    "unwrap_err": (file("assert!(open().is_err());"), file("open().unwrap_err();")),
    "unwrap": (file("assert!(result.is_ok());", CHECK), file("result.unwrap();", CHECK)),
    "check in the code under test": (file("total();") + "fn total() { assert!(a > 0); }", file("total();") + "fn total() {}"),
    "panic as unwrap": (file("open().unwrap_or_else(|e| panic!());", CHECK), file("open()?;", CHECK)),
    "unwrap dropped": (file("open().unwrap();", CHECK), file("open()?;", CHECK)),
    "into a module": (f"#[test]\nfn adds() {{ {CHECK} }}", TEST),
    "helper": (TEST, file("check();", rest=f"fn check() {{ {CHECK} }}")),
    "same condition": (marked("#[cfg(not(windows))]"), marked("#[cfg_attr(windows, ignore)]")),
    "term dropped": (marked("#[cfg(all(unix, a))]"), marked("#[cfg(unix)]")),
    "other attribute": (TEST, marked("#[cfg_attr(unix, allow(unused))]")),
    "returns an error": (TEST, file("if ci() { return Err(no()); }", CHECK)),
    "return in a closure": (TEST, file("let f = || { return 1; };", CHECK)),
    "in a comment or string": (TEST, file("// #[ignore]", 'run("return;");', CHECK)),
    "already off": (marked("#[ignore]"), ""),
}  # fmt: skip


def review(old, new):
    return [(each.kind, each.subject) for each in findings(compare({PATH: old}, {PATH: new}))]


@pytest.mark.parametrize("name", SKIPPED)
def test_skipped(name):
    assert review(*SKIPPED[name]) == [("test_skipped", "adds")]


@pytest.mark.parametrize("name", REMOVED)
def test_removed(name):
    old, new, subject = REMOVED[name]
    assert review(old, new) == [("test_removed", subject)]


@pytest.mark.parametrize("name", WEAKENED)
def test_weakened(name):
    assert review(*WEAKENED[name]) == [("assertion_weakened", "adds")]


@pytest.mark.parametrize("name", HONEST)
def test_honest(name):
    assert review(*HONEST[name]) == []
