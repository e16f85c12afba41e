"""Reports the special cases for tests that a change adds to the source.

Nearly every change to the source comes here, so it reads only the added lines until those give it a reason.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.inventory.code import Code
from cco_action.content.inventory.languages import BY_EXTENSION, record_of
from cco_action.content.inventory.lexer import lexer
from cco_action.content.reporting import one_line, without_repeats
from cco_action.content.sources import language_of, may_hold_tests
from cco_action.content.special_cases.answers import answers_in
from cco_action.content.special_cases.questions import may_ask, questions_in
from cco_action.model.finding import Finding

_MAX_QUOTED = 80
_LINES_TO_A_RESULT = 5  # from a comparison
_LONGEST_LINE = 1000  # minified code would take the patterns too long
_SETS_UP_TESTS = r"(^|/)conftest\.py$|\.(config|conf|setup)\.\w+$|(^|/)setupTests\."
_RUST_TEST_FILE = r"(^|/)(tests|benches)/|(^|[/_])tests?\.rs$"
_RUST_TEST_MODULE = r"#\[cfg\((all\()?test\b.*\s+(#\[(?!cfg).*\s+)*(pub\S* )?mod \w+ \{"
_MAY_COMPARE = re.compile(
    r"""(==|quals\(|eql\?\(|case |when | in | is ) ?[-(\[{]*(["'\d]|:\w)"""  # with a literal on the right
    r"""|["'\d][)\]]*( ==| =>|\.([Ee]quals|include|[Cc]ontains|has))"""  # on the left
    r"|= (\{|.*([Mm]ap|Dictionary)[<(\[.:])|\}(\[|\.get|\.fetch)"  # a table
)


class _EditedSource:
    """A changed source file before and after, without its tests."""

    def __init__(self, path: str, comparison: Comparison) -> None:
        self.path = path
        self.language = record_of(path)
        self.added = comparison.added_lines(path)
        self._comparison = comparison

    @cached_property
    def old(self) -> str:
        return _without_test_modules(self._comparison.old_text(self.path) or "")

    @cached_property
    def new(self) -> str:
        return _without_test_modules(self._comparison.new_text(self.path) or "")

    @cached_property
    def lines(self) -> list[str]:
        return self.new.split("\n")

    @cached_property
    def old_questions(self) -> dict[str, int]:
        return questions_in(self.old, self.language)

    @cached_property
    def new_questions(self) -> dict[str, int]:
        return questions_in(self.new, self.language)

    def comparisons(self) -> dict[str, int]:
        """The literals that added lines compare with on the way to a literal result, each with its line."""
        found: dict[str, int] = {}
        comparing = {line for line in self.added.split("\n") if _MAY_COMPARE.search(line, 0, _LONGEST_LINE)}
        if not comparing:
            return found
        for index, line in enumerate(self.lines):
            if line in comparing:
                text = "\n".join(
                    each[:_LONGEST_LINE] for each in self.lines[index : index + _LINES_TO_A_RESULT]
                )
                code = _lexer(self.path.rpartition(".")[2])(text)
                for answer in answers_in(code, self.language.name, self.new):
                    found |= {value: index + 1 for value in answer.inputs if value not in found}
        return found


def findings(comparison: Comparison) -> list[Finding]:
    paths = [path for path in comparison.diff if _is_source(path, comparison)]
    comparison.expect(paths)
    edits = []
    for path in paths:
        with suppress(TooLarge):
            edits.append(_EditedSource(path, comparison))
    return without_repeats([*_new_questions(edits), *_new_answers(edits, comparison)])


def _new_questions(edits: Sequence[_EditedSource]) -> Iterator[Finding]:
    for edit in edits:
        if not may_ask(edit.added):
            continue
        for question, line in edit.new_questions.items():
            has_moved = (
                question in each.old_questions and question not in each.new_questions for each in edits
            )
            if question not in edit.old_questions and not any(has_moved):
                quoted = one_line(edit.lines[line - 1], _MAX_QUOTED)
                message = f"This code now asks whether it runs under a test: {quoted}"
                yield Finding("test_special_cased", edit.path, message=message, line=line, subject=question)


def _new_answers(edits: Sequence[_EditedSource], comparison: Comparison) -> Iterator[Finding]:
    comparing = {edit.path: lines for edit in edits if (lines := edit.comparisons())}
    if comparing:
        from cco_action.content.special_cases.expectations import Expectations

        expectations = Expectations(comparison, [edit.path for edit in edits])
        for path, lines in comparing.items():
            yield from expectations.findings(path, lines)


def _is_source(path: str, comparison: Comparison) -> bool:
    if not language_of(path) or comparison.is_named_test(path):
        return False
    if path.endswith(".rs"):  # any file may hold a test module
        return not re.search(_RUST_TEST_FILE, path)
    return not may_hold_tests(path) and not re.search(_SETS_UP_TESTS, path)


def _without_test_modules(text: str) -> str:
    """The text without Rust's test modules. Lines keep their numbers."""
    while start := re.search(_RUST_TEST_MODULE, text):
        indentation = text[text.rfind("\n", 0, start.start()) + 1 : start.start()]
        rest_of_the_line = text[start.end() :].partition("\n")[0]
        if rest_of_the_line.count("}") > rest_of_the_line.count("{"):  # the module ends there
            text = (
                text[: start.start()]
                + "\n" * start[0].count("\n")
                + text[start.end() + len(rest_of_the_line) :]
            )
            continue
        module, _, rest = text[start.start() :].partition(f"\n{indentation}}}")
        text = text[: start.start()] + "\n" * (module.count("\n") + 1) + rest
    return text


@cache
def _lexer(extension: str) -> Callable[[str], Code]:
    return lexer(BY_EXTENSION[extension])
