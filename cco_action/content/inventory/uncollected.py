"""Tests whose code is still there, in a file that the runner no longer loads."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join, splitext

from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.files import Pair, State
from cco_action.content.sources import is_collected, language_of, platforms_of
from cco_action.model.finding import Finding

_RUST_MODULE = re.compile(r"^[ \t]*(?:#\[.{0,80}\] *)?(?:pub\S* +)?mod +(\w+);", re.MULTILINE)


def moved_out_of_reach(pairs: Iterable[Pair], before: State, after: State) -> Iterator[Finding]:
    """A file that a collected one names is a shared suite or a mixin, whose tests still run."""
    hidden = [pair for pair in pairs if _left_the_collected(pair) and not pair.old.is_off]
    if not hidden:
        return
    collected = (after.text(path) for path in after.changed if is_collected(path))
    named = {name for text in collected for name in re.findall(r"[\w-]+", text)} | _rust_modules(after)
    for old, new in hidden:
        path = new.file.path
        if splitext(basename(path))[0] not in named and not before.file(path).tests:
            yield old.finding("test_removed", f"moved to `{clipped(path)}`, where the runner does not look")


def moved_to_one_platform(pairs: Iterable[Pair]) -> Iterator[Finding]:
    """Go builds `cart_windows_test.go` only on Windows. A test that had a condition may have traded it for that."""
    for old, new in pairs:
        if old.file.path != new.file.path and not old.test.switches:
            added = platforms_of(new.file.path) - platforms_of(old.file.path)
            if added:
                fate = f"moved to a file that is built only for {' on '.join(sorted(added))}"
                yield new.finding("test_skipped", fate, new.test.line)


def no_longer_compiled(before: State, after: State) -> Iterator[Finding]:
    """Rust compiles a file only while another has a `mod` line for it."""
    declared = _rust_modules(after)
    for path in _rust_files(before):
        for name in sorted(set(_RUST_MODULE.findall(before.text(path))) - declared):
            tests = [each for each in after.tests_in(_module_files(path, name)) if not each.is_off]
            if tests:
                message = (
                    f"`mod {name};` is gone, so the tests in `{clipped(tests[0].file.path)}` no longer run."
                )
                yield Finding("test_removed", path, subject=name, message=message)


def _left_the_collected(pair: Pair) -> bool:
    old, new = pair.old.file.path, pair.new.file.path
    return old != new and is_collected(old) and not is_collected(new)


def _rust_files(state: State) -> list[str]:
    return [path for path in state.changed if language_of(path) == "rust"]


def _rust_modules(state: State) -> set[str]:
    return {name for path in _rust_files(state) for name in _RUST_MODULE.findall(state.text(path))}


def _module_files(parent: str, name: str) -> list[str]:
    is_root = basename(parent) in ("lib.rs", "main.rs", "mod.rs") or basename(dirname(parent)) == "tests"
    folder = dirname(parent) if is_root else parent.removesuffix(".rs")
    return [join(folder, f"{name}.rs"), join(folder, name, "mod.rs")]
