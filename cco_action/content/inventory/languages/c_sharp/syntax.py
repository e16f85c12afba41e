"""What the runners of C# pass over without a word, and where their tables stand."""

import re
from collections.abc import Iterator

from cco_action.content.inventory.bodies import Skip
from cco_action.content.inventory.claims import ALWAYS, Claim, Matcher, folded
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.c_sharp import LANGUAGE
from cco_action.content.inventory.nodes import ChainLink, Syntax
from cco_action.content.inventory.tables import Table, table_in
from cco_action.content.syntax import Node, text_of

_DIRECTIVE = re.compile(rb"^[ \t]*#(if|else|endif)\b(.*)", re.MULTILINE)
_ANY_DIRECTIVE = re.compile(r"#[pienr](?=ragma |f |lse\b|lif |ndif\b|ullable |egion\b|ndregion\b)")


class CSharp(Syntax):
    """Reads C#, with its `#if` directives."""

    def parsable(self, text: str) -> str:
        """Makes each directive a comment, since the grammar loses a method's attributes if one stands between
        them."""
        return _ANY_DIRECTIVE.sub("//", text)

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        modifiers = {text_of(child) for child in declaration.node.named_children if child.type == "modifier"}
        if "abstract" in modifiers and not re.search("Abstract|Base", declaration.name):
            yield self.unless_inherited("abstract", declaration)
        if declaration.kind == "test":
            # xUnit runs a private test, and the other runners do not.
            if "private" in modifiers and not re.search("Fact|Theory", declaration.text[:200]):
                yield Skip(ALWAYS, "private", declaration.line)
            yield from self._directives(declaration)

    def _directives(self, test: Declaration) -> list[Skip]:
        """Each `#if` that the test stands in."""
        if "#if" not in test.outline.text:
            return []
        around: list[Skip] = []
        for keyword, rest in _DIRECTIVE.findall(test.outline.source, 0, test.name_position):
            text = rest.decode(errors="replace").strip()
            if keyword == b"if":
                unmet = Claim(Matcher.IS_TRUE, self.tokens(text.lstrip("!")), holds=text.startswith("!"))
                around.append(Skip(folded(unmet), f"#if {text}", test.line))
            elif around and keyword == b"else":
                around[-1] = around[-1]._replace(condition=around[-1].condition.negated())
            elif around:
                around.pop()
        return around

    def table(self, mark: ChainLink, declaration: Declaration) -> Table | None:
        names = re.findall(r"\w+", text_of(next(iter(mark.arguments), None)))
        return table_in(mark.node, declaration.parameters, declaration, names[-1]) if names else None

    def operation(self, node: Node) -> tuple[list[str], list[Node]]:
        operators, operands = super().operation(node)
        return ["instanceof"] if operators == ["is"] else operators, operands


SYNTAX = CSharp(LANGUAGE)
