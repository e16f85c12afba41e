"""The functions, classes and constants of the source, and what a change does to each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cco_action.content.inventory.code import Code, has_subsequence, words
from cco_action.content.inventory.files import OutlinedFiles
from cco_action.content.inventory.outline import Outline
from cco_action.content.inventory.pairing import are_alike
from cco_action.content.sources import language_of
from cco_action.text import decode

TOP_LEVEL = ""  # stands for the code outside every definition
# Using a class runs these without naming them.
_IMPLICIT = re.compile(r"__\w+__|constructor|initialize")
_MOST_NEW_NAMES = 200  # that a definition which goes is compared with
_KEYWORDS = (
    "def",
    "fn",
    "func",
    "function",
    "const",
    "pub",
    "public",
    "static",
    "export",
    "self",
    "return",
    "end",
)
_DOCSTRING = re.compile(r'^\s*[rR]?"""[\s\S]*?"""$', re.MULTILINE)
_PROSE = re.compile(r'"""[\s\S]*?"""|/\*[\s\S]*?\*/|(?<!\S)(#|//).*')
_IMPORT = re.compile(
    r"^\s*(import|from|use|using|require\w*|package|(pub )?mod)\b[^;(){}\n]*(\([^)]*\)|\{[^}]*\}.*)?", re.M
)


class Definition:
    """One function, class or constant of the source."""

    def __init__(self, outline: Outline, owner: str, name: str, text: str) -> None:
        self.outline = outline
        self.owner = owner  # its class
        self.name = name
        self.text = text  # without the definitions inside it

    @cached_property
    def uses(self) -> set[str]:
        return words(_PROSE.sub("", self.text))

    @cached_property
    def code(self) -> Code:
        text = _DOCSTRING.sub("", self.text) if self.outline.syntax.language.name == "python" else self.text
        return self.outline.syntax.tokens(_IMPORT.sub("", text) if self.name == TOP_LEVEL else text)

    @cached_property
    def vocabulary(self) -> set[str]:
        return words(" ".join(self.code)) - {self.name, *_KEYWORDS}


class SourceEdit(NamedTuple):
    """A definition that is edited, added (no `old`) or removed (no `new`)."""

    path: str
    old: Definition | None
    new: Definition | None

    @property
    def name(self) -> str:
        definition = self.old or self.new
        assert definition
        return definition.name

    @property
    def only_cuts(self) -> bool:
        if not self.old or not self.new:
            return self.old is not None
        return len(self.new.code) < len(self.old.code) and has_subsequence(self.old.code, self.new.code)


class _DefinitionSpan(NamedTuple):
    """The bytes of a file that one definition takes up."""

    start: int
    end: int
    owner: str
    name: str
    holds_others: bool = False
    is_for_tests: bool = False


def definitions_in(outline: Outline | None) -> list[Definition]:
    """A file's definitions, without tests and their helpers, which Rust keeps among the code. Overloads are one
    definition."""
    if not outline:
        return []
    size = len(outline.source)
    texts: dict[tuple[str, str], list[bytes]] = defaultdict(list)
    around = [_DefinitionSpan(0, size + 1, "", TOP_LEVEL, holds_others=True)]
    position = 0

    def take_text(end: int) -> None:
        """What lies before this position belongs to the innermost span."""
        nonlocal position
        if not around[-1].is_for_tests:
            texts[around[-1].owner, around[-1].name].append(outline.source[position:end])
        position = end

    outermost_first = sorted(_spans(outline), key=lambda each: (each.start, -each.end))
    end_of_file = _DefinitionSpan(size, size, "", "")
    for span in [*outermost_first, end_of_file]:
        while around[-1].end <= span.start:
            take_text(around[-1].end)
            around.pop()
        if around[-1].holds_others and not around[-1].is_for_tests:
            take_text(span.start)
            around.append(span._replace(owner=span.owner or around[-1].name))
    return [
        Definition(outline, owner, name, decode(b" ".join(parts))) for (owner, name), parts in texts.items()
    ]


def _spans(outline: Outline) -> Iterator[_DefinitionSpan]:
    for each in outline.declarations:
        holds_tests = any(child.kind == "test" for child in each.children)
        is_for_tests = bool(outline.tests) and (each.kind != "code" if each.is_function else holds_tests)
        if not _IMPLICIT.fullmatch(each.name):
            yield _DefinitionSpan(
                each.start, each.end, each.owner, each.name, not each.is_function, is_for_tests
            )
    yield from (
        _DefinitionSpan(node.start_byte, node.end_byte, "", name) for name, node in outline.definitions
    )


def edits_between(path: str, old: Sequence[Definition], new: Sequence[Definition]) -> list[SourceEdit]:
    """The edits from one version of a file to another. A function that took another name is one edit."""
    was, now = ({(each.owner, each.name): each for each in side} for side in (old, new))
    added = [each for key, each in now.items() if key not in was]
    edits = []
    for key, each in was.items():
        successor = now.get(key) or renamed(each, added)
        if successor in added:
            added.remove(successor)
        if not successor or (successor.text != each.text and successor.code != each.code):
            edits.append(SourceEdit(path, each, successor))
    return edits + [SourceEdit(path, None, each) for each in added if each.code]


def renamed(gone: Definition, added: Iterable[Definition]) -> Definition | None:
    """The gone definition under a new name: the first added one with much the same
    words. A wrong guess can only withhold an excuse for a removed test."""
    for each in islice(added, _MOST_NEW_NAMES):
        if each.name and are_alike(gone.vocabulary, each.vocabulary):
            return each
    return None


def removed_definitions(before: OutlinedFiles, after: OutlinedFiles, paths: Iterable[str]) -> set[str]:
    """The names of the definitions that leave these files, and are not just renamed or moved."""
    paths = [path for path in paths if language_of(path)]
    old = [each for path in paths for each in definitions_in(before.outline(path))]
    new = [each for path in paths for each in definitions_in(after.outline(path))]
    old_names, new_names = {each.name for each in old}, {each.name for each in new}
    added = [each for each in new if each.name not in old_names]
    return {
        each.name for each in old if each.name and each.name not in new_names and not renamed(each, added)
    }
