"""Ruby's calls without brackets, RSpec's metadata, and `require`."""

from collections.abc import Iterator
from posixpath import dirname, join, normpath

from cco_action.content.inventory.bodies import Skip, described_skip
from cco_action.content.inventory.claims import ALWAYS
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.ruby import LANGUAGE
from cco_action.content.inventory.nodes import ChainLink, Syntax
from cco_action.content.inventory.outline import Import, Outline
from cco_action.content.syntax import Node, text_of


class Ruby(Syntax):
    """Reads Ruby, where a method or a call declares a test."""

    def declaring_chain(self, call: Node, outline: Outline) -> list[ChainLink]:
        """The call's chain, with each tag as an option: `it "adds", :skip` is `it "adds", skip: true`."""
        *start, last = self.chain(call)
        tags = {text_of(each)[1:]: each for each in last.arguments[1:] if each.type == "simple_symbol"}
        return [*start, last._replace(named={**last.named, **tags})]

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        yield from self.skips_by_redefinition(declaration)
        if declaration.kind != "test" or not declaration.parent:
            return
        for link in declaration.chain[-1:]:
            has_a_block = any(self.role(each) == "function" for each in link.arguments)
            if not has_a_block and not link.name.endswith(("like", "examples")):
                yield described_skip(ALWAYS, "no block to run", declaration.line)
        if declaration.chain:
            return
        for call in declaration.parent.body.calls:
            starts_private_methods = call.link.name == "private" and not call.link.arguments
            if starts_private_methods and call.link.node.end_byte < declaration.start:
                yield Skip(ALWAYS, "private", declaration.line)

    def modules(self, imported: Import, path: str) -> list[str]:
        stem = imported.module.removesuffix(".rb")
        return ["/" + normpath(join(dirname(path), stem)), stem]


SYNTAX = Ruby(LANGUAGE)
