"""Code in the forms that are compared, in any language: without its layout, its comments or its kind of quote."""

import re
from collections.abc import Iterator
from sys import intern

from cco_action.content.reporting import one_line
from cco_action.content.syntax import COMMENTS, Node, text_of

STRINGS = frozenset({"string", "string_literal", "interpreted_string_literal", "raw_string_literal"})

_QUOTED = re.compile(r"""[a-zA-Z]{0,2}(#*)("{3}|'{3}|["'`])(.*)\2\1""", re.DOTALL)
_CLOSERS = (")", "]", "}")
_LONGEST_QUOTE = 80


def normalised(node: Node | None) -> str:
    """As an assertion's subject or a switch's condition: no spaces, comments or trailing commas, and one kind of quote."""
    kept: list[str] = []
    for leaf in _leaves(node):
        token = f'"{unquoted(leaf)}"' if leaf.type in STRINGS else text_of(leaf)
        if token in _CLOSERS and kept[-1:] == [","]:
            kept.pop()
        kept.append(token)
    return "".join(kept)


def words_of(*nodes: Node | None) -> list[str]:
    """The identifiers and literals, in order. A string is one word, without its quotes."""
    return [intern(unquoted(leaf)) for node in nodes for leaf in _leaves(node) if leaf.is_named]


def unquoted(node: Node) -> str:
    """What a string holds, or else the node's text."""
    text = text_of(node)
    if node.type not in STRINGS:
        return text
    quoted = _QUOTED.fullmatch(text)
    inside = quoted[3] if quoted else text
    return inside.replace("\r\n", "\n").replace("\\'", "'").replace('\\"', '"')


def last_name(callee: Node | None) -> str:
    """`total` for `cart.total` and for `cart::total`."""
    while callee and callee.named_child_count:
        callee = callee.named_children[-1]
    return text_of(callee)


def clipped(text: str) -> str:
    """On one line, and short enough for a message."""
    return one_line(text, _LONGEST_QUOTE)


def _leaves(node: Node | None) -> Iterator[Node]:
    todo = [node] if node else []
    while todo:
        current = todo.pop()
        kind = current.type
        if kind in COMMENTS:
            continue
        if kind in STRINGS or not current.child_count:
            yield current
        else:
            todo += current.children[::-1]
