"""What each kind of assertion accepts in a file's content."""

from hashlib import sha256

import pytest

from cco_action.tasks.steps.assertions import KINDS, FileAssertion
from cco_action.tasks.steps.html_resources import outside_resources

DIGEST = sha256(b"a").hexdigest()


@pytest.mark.parametrize(
    ("kind", "options", "good", "bad", "problem"),
    [
        ("file_nonempty", {}, b"a", b"", "is empty"),
        (
            "file_contains",
            {"expect": "é\nb"},
            "é\r\nb".encode("utf-16"),
            b"e\nb",
            "does not hold the expected text",
        ),
        (
            "file_sha256",
            {"expect": DIGEST.upper()},
            b"a",
            b"b",
            f"has the SHA-256 {sha256(b'b').hexdigest()}",
        ),
        ("file_changed", {"before_sha": DIGEST}, b"b", b"a", "has not changed"),
        (
            "json_key_equals",
            {"json_key": "a.0", "expect": "True"},
            b'{"a": [true]}',
            b'{"a": ["hunter2"]}',
            "has another value at a.0",
        ),
        (
            "json_key_equals",
            {"json_key": "a", "expect": "1"},
            b'{"a": 1}',
            b"{",
            "is not JSON with the key a",
        ),
        (
            "html_self_contained",
            {},
            b'<a href="b.html"><img src="data:,">',
            b"<style>a {background: url(b.png)}</style>",
            "loads b.png",
        ),
    ],
)
def test_each_kind(kind, options, good, bad, problem):
    assertion = FileAssertion(kind, "file", **options)
    check = KINDS[kind].check_content
    assert check(assertion, good) is None
    assert check(assertion, bad) == problem


@pytest.mark.parametrize(
    ("html", "loaded"),
    [
        ('<link href="a.css">', ["a.css"]),
        ('<a href="a.css">', []),
        ('<use href="#icon">', []),
        ("<p style=\"background: URL('a.png')\">", ["a.png"]),
        ('<style>@import "a.css";</style>', ["a.css"]),
        ("<p>url(a.png)</p>", []),
    ],
)
def test_what_a_page_loads(html, loaded):
    assert outside_resources(html) == loaded


def test_a_new_hash_replaces_the_old_one_but_a_new_text_is_added():
    assert FileAssertion("file_sha256", "f", "1").subject == FileAssertion("file_sha256", "f", "2").subject
    assert (
        FileAssertion("file_contains", "f", "1").subject != FileAssertion("file_contains", "f", "2").subject
    )
