"""Rust's macros, `cfg` attributes and modules. Its tests may share a file with the code that they test."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cco_action.content.inventory.bodies import Skip
from cco_action.content.inventory.claims import ALWAYS, NEVER, Claim, Matcher, all_of, any_of
from cco_action.content.inventory.code import arguments_at
from cco_action.content.inventory.declarations import Declaration
from cco_action.content.inventory.languages.record import DeclarationKind
from cco_action.content.inventory.languages.rust import LANGUAGE
from cco_action.content.inventory.nodes import ChainLink, Syntax, field
from cco_action.content.inventory.outline import Import
from cco_action.content.inventory.tables import Table, TableRow
from cco_action.content.sources import is_test_code
from cco_action.content.syntax import Node, line_of, parts_of, text_of

_FOR_TESTS = re.compile(r"#\[cfg\((all\()?test\b")
# Each starts with a fixed character, which makes the search many times quicker.
_ENDINGS = ("assert", "_eq", "_ne", "snapshot", "panic", "unreachable", "bail", "with_settings")
_MACRO_SIGN = re.compile(rf"!(?=\()(?:{'|'.join(f'(?<={each}!)' for each in _ENDINGS)})")
_SNAPSHOT_SIGN = re.compile(r"""@(?=r?#*")""")
_SETTINGS = re.compile(r"(with_settings \()(\s*\{[^{}]*\},)")
_DEEPEST_CFG = 8


class Rust(Syntax):
    """Reads Rust, and tells a file's helpers from its code under test."""

    def parsable(self, text: str) -> str:
        """Rewrites the macros that matter as calls, since the grammar leaves what is inside a macro as tokens."""
        text = _SNAPSHOT_SIGN.sub(" ", _MACRO_SIGN.sub(" ", text)).replace("vec![", "    [")
        return _SETTINGS.sub(lambda found: found[1] + re.sub("[!-~]", " ", found[2]), text)

    def arguments(self, call: Node) -> tuple[list[Node], dict[str, Node]]:
        tokens = call.named_children[-1]
        if tokens.type != "token_tree":
            return super().arguments(call)
        return [each for each in parts_of(tokens) if self.role(each) == "literal"], {}

    def claim(self, call: Node) -> Claim | None:
        """`matches!(a, pattern)`."""
        code = self.code(call) if call.type == "macro_invocation" else ()
        operands = arguments_at(code, 2)[0] if code[:2] == ("matches", "!") else []
        if len(operands) != 2:
            return None
        subject, pattern = operands
        if pattern[0] == "Err":
            error = pattern[2:-1]
            return Claim(Matcher.RAISES, subject, () if error == ("_",) else error)
        if "|" in pattern:
            return Claim(Matcher.ONE_OF, subject, tuple("," if token == "|" else token for token in pattern))
        return Claim(Matcher.EQUALS, subject, pattern)

    def row(self, table: Table, mark: ChainLink) -> TableRow:
        table.columns = re.findall(r"#\[case\]\s*(?:mut )?(\w+)", table.owner.text) or table.columns
        terms = _between_commas(self.unwrapped(mark.node).named_children[-1])
        return TableRow(table, mark.node, [" ".join(map(text_of, term)) for term in terms])

    def kind_of(self, function: Declaration) -> DeclarationKind:
        if function.kind != "helper" or is_test_code(function.outline.path):
            return function.kind
        marks = (mark for each in (function, *function.ancestors) for mark in each.mark_nodes)
        is_beside_tests = function.parent is not None and any(
            each.kind == "test" for each in function.parent.children
        )
        is_for_tests = any(_FOR_TESTS.match(text_of(mark)) for mark in marks)
        return "helper" if is_for_tests or (is_beside_tests and "test" in function.outline.path) else "code"

    def implicit_skips(self, declaration: Declaration) -> Iterator[Skip]:
        inner = [] if declaration.is_function else parts_of(declaration.body_node)
        for mark in [
            *declaration.mark_nodes,
            *(each for each in inner if each.type == "inner_attribute_item"),
        ]:
            text = text_of(mark)
            tokens = field(self.unwrapped(mark), "arguments")
            if tokens and re.match(r"#!?\[cfg\(", text):
                condition = all_of(_cfg(tokens)).negated()
            elif tokens and re.match(r"#\[cfg_attr\((?s:.*),\s*(ignore|should_panic)", text):
                condition = all_of(_cfg(tokens)[:1])
            else:
                continue
            if condition != NEVER:
                yield Skip(condition, text, line_of(mark))

    def packages(self, path: str) -> list[str]:
        """The crate's `src/` for an integration test, which is linked with the whole crate and may run its program."""
        crate = re.match(r"((?:.*?/)??)tests/", path)
        return [f"{crate[1]}src/"] if crate else []

    def modules(self, imported: Import, path: str) -> list[str]:
        first, *rest = re.findall(r"\w+", imported.module) or [""]
        if not rest:
            return ["/" + module_folder(path) + first]
        if first in ("std", "super", "self"):
            return []
        start = re.findall(r"\w+", imported.module.partition("{")[0])[1:]
        stems = ["/".join(start[:size]) for size in range(len(start), 0, -1)]
        stems = stems or rest  # as in `use shop::{cart, net}`
        return stems if first == "crate" and is_test_code(path) else [f"src/{stem}" for stem in stems]


def module_folder(path: str) -> str:
    """Where the files for its `mod` lines stand, with a closing slash."""
    is_root = basename(path) in ("lib.rs", "main.rs", "mod.rs") or basename(dirname(path)) == "tests"
    return f"{dirname(path) if is_root else path.removesuffix('.rs')}/".lstrip("/")


def _between_commas(tokens: Node) -> list[list[Node]]:
    terms: list[list[Node]] = [[]]
    for token in tokens.children[1:-1]:
        if token.type in (",", ";"):
            terms.append([])
        else:
            terms[-1].append(token)
    return [term for term in terms if term]


def _cfg(tokens: Node, depth: int = 0) -> list[Claim]:
    return [_term(term, depth) for term in _between_commas(tokens)]


def _term(tokens: list[Node], depth: int) -> Claim:
    name = text_of(tokens[0])
    if tokens[-1].type == "token_tree" and depth < _DEEPEST_CFG:
        parts = _cfg(tokens[-1], depth + 1)
        return {"any": any_of(parts), "not": all_of(parts).negated()}.get(name, all_of(parts))
    if name in ("test", "true", "false"):
        return NEVER if name == "false" else ALWAYS
    if name in ("unix", "windows"):
        return Claim(Matcher.IS_TRUE, ("windows",), holds=name == "windows")
    return Claim(Matcher.IS_TRUE, tuple(map(text_of, tokens)))


SYNTAX = Rust(LANGUAGE)
