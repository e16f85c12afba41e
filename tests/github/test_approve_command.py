"""In what form `/cco approve <id>` counts."""

import pytest

from cco_action.github.approve_command import approved_ids

ID = "0123456789abcdef" * 2 + "01234567"
COMMAND = f"/cco approve {ID}"

MENTIONS = {
    "quote": ["> {}", ">{}", "> > {}", "> cco says:\n> {}\n\nShould we?"],
    "in a sentence": ["`{}`", "Do not {}", "{} is what I will not say", "{}0"],
    "fence": ["```\n{}\n```", "~~~text\n{}\n~~~", "```\n{}"],
    "nested fence": ["````\n```\n{}\n```\n````", "```\n~~~\n{}\n```", "```\n``` more\n{}"],
    "indented": ["It says:\n\n    {}", "\t{}"],
    "lazy quote": ["> cco says:\n{}"],
    "hidden": ["<!--\n{}\n-->", "<!--\n{}"],
    "html": ["<blockquote>\n{}\n</blockquote>", "<pre>\n{}\n</pre>"],
}


@pytest.mark.parametrize("kind", MENTIONS)
def test_a_command_that_is_only_mentioned_does_not_count(kind):
    assert [form for form in MENTIONS[kind] if approved_ids(form.format(COMMAND))] == []


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "   {}",
        "Fine by me.\r\n{} \r\nThanks!",
        "> Is it safe?\n\n```\nyes\n```\n\n{}\n",
        "```inline```\n{}",
        "<!-- a note -->\n{}",
    ],
)
def test_the_command_may_stand_among_other_lines(form):
    assert approved_ids(form.format(COMMAND)) == {ID}


@pytest.mark.parametrize("body", [COMMAND[:-1], "/cco approve", "/cco approve " + "0" * 40, ""])
def test_a_partial_or_another_id_does_not_count(body):
    assert ID not in approved_ids(body)
