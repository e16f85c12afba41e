"""Doctor names the tests that cco cannot read."""

from support.memory import change_of, policy_of

from cco_action.adopt.doctor.languages import unread_test_languages

READ_OR_NO_TESTS = ["tests/test_a.py", "test/cart_test.rb", "src/latest.c", "tests/fixtures/a.php"]
UNREAD = ["spec/cart_spec.lua", "test/a.lua", "Cart.Tests/Total.fs"]


def checks(paths, config="version: 2\n"):
    return unread_test_languages(policy_of(change_of(main={".cco.yaml": config}).base), paths)


def test_each_language_is_named():
    (check,) = checks(READ_OR_NO_TESTS + UNREAD)
    assert "Lua (2 files), F# (1 file)," in check.detail
    assert (check.status, check.fails(strict=True)) == ("warn", True)


def test_the_fix_ends_the_warning():
    assert checks(READ_OR_NO_TESTS + UNREAD, "human_gated: [spec/, test/, Cart.Tests/]\n") == []
