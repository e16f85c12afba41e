"""The tests that no longer run anywhere, unless the change shows why."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.files import File, Placed, State
from cco_action.content.inventory.product import Product
from cco_action.content.inventory.successors import Successors
from cco_action.model.finding import Finding

_COMMENT = re.compile(r"^[ \t]*(?:#(?!\[)|//).*|^[ \t]*/\*[\s\S]*?(?:\*/|\Z)", re.MULTILINE)
_TITLE_OR_NAME = re.compile(r"""(?<=\()\s*(["'`])(.{1,300}?)\1|(\w+)""")


class Removals:
    def __init__(self, after: State, product: Product, successors: Successors) -> None:
        self._after = after
        self._product = product
        self._successors = successors
        self._remains: dict[str, _Remains] = {}

    def findings(self, missing: Collection[Placed]) -> Iterator[Finding]:
        parents = {(each.file.path, *each.test.scope, each.test.name) for each in missing}
        for gone in missing:
            is_subtest_of_missing = (gone.file.path, *gone.test.scope) in parents
            if not gone.is_off and not is_subtest_of_missing and (fate := self._fate(gone)):
                yield gone.finding("test_removed", fate)

    def _fate(self, gone: Placed) -> str:
        """Empty if there is an honest reason."""
        path, name, body = gone.file.path, gone.test.name, tuple(gone.test.words)
        if path not in self._remains:
            self._remains[path] = _Remains(self._after.file(path), self._after.text(path))
        remains = self._remains[path]
        if remains.file.is_too_large:
            return ""  # one finding names the whole file
        if (
            remains.file.inventory.has_errors
            and name in remains.in_code
            and not remains.file.name_counts[name]
        ):
            return "can't be found any more, because the file has a syntax error"
        if body in remains.test_bodies or self._successors.carry_on(gone):
            return ""
        if helper := remains.uncalled_helpers.get(body):
            return f"is now `{clipped(helper)}`, which is not collected as a test"
        if self._product.lost_what_it_tested(gone):
            return ""
        if self._product.is_reworked and self._successors.on_the_same_topic(gone):
            return ""  # the behaviour changed, and its tests with it
        if name in remains.in_comments:
            return "is commented out"
        if not gone.test.assertions:
            return "is gone"
        return f"is gone. It checked `{clipped(gone.test.assertions[0].text)}`"


class _Remains:
    """What a file still has of the tests that it lost."""

    def __init__(self, file: File, text: str) -> None:
        self.file = file
        self.in_comments = _titles_and_names("\n".join(_COMMENT.findall(text)))
        self.in_code = _titles_and_names(_COMMENT.sub("", text)) if file.inventory.has_errors else set()

    @cached_property
    def test_bodies(self) -> set[tuple[str, ...]]:
        return {tuple(each.test.words) for each in self.file.tests if not each.is_off}

    @cached_property
    def uncalled_helpers(self) -> dict[tuple[str, ...], str]:
        tests, helpers = self.file.inventory.tests, self.file.inventory.helpers
        called = {name for test in tests for name in test.calls}
        return {
            tuple(each.words): name for name, each in helpers.items() if each.words and name not in called
        }


def too_large(path: str) -> Finding:
    message = (
        f"The file is over {MAX_FILE_BYTES >> 20} MiB, so cco can't tell whether it still has its tests."
    )
    return Finding("test_removed", path, subject=PurePosixPath(path).name, message=message)


def _titles_and_names(text: str) -> set[str]:
    return {title or name for _, title, name in _TITLE_OR_NAME.findall(text)}
