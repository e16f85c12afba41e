"""Changed files that belong to the tests whatever their paths, because another file says so."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from cco_action.content.comparison import MAX_FILE_BYTES, Comparison
from cco_action.content.retest.sides import SHARED_SETTINGS
from cco_action.content.settings.sides import folders_above
from cco_action.content.sources import is_test_settings, language_of
from cco_action.model.tree import FileTree
from cco_action.text import file_text

# What follows a key: a list in brackets, or the rest of the line with any items of a YAML list below it.
_VALUE = r"""["']?\s*[:=][ \t]*(\[[^\]]{0,5000}|\([^)]{0,5000}|[^,\n]*(?:\n\s*- .*)*)"""
_JEST_SETTING = re.compile(rf"\b(?:setupFiles\w*|global(?:Setup|Teardown)|testEnvironment){_VALUE}")
_MOCHA_SETTING = re.compile(rf"\b(?:require|file){_VALUE}")
_MOCHA_IN_A_PACKAGE = re.compile(r'"mocha"\s*:\s*\{[^{}]*')
_PYTEST_PLUGINS = re.compile(rf"""\bpytest_plugins{_VALUE}|(?<![\w-])-p["', ]*([\w.]+)""")
_SHIPPED_PLUGINS = re.compile(r"""pytest11["']?\]?[^\[]*""")
_CAN_SET_UP = ("python", "javascript", "typescript", "tsx")

_RUST_ATTRIBUTES = r"((?:#\[[^\]\n]*\]\s*){0,20})"
_FOR_TESTS = re.compile(r"cfg\((all\()?test\b")
_WHOLLY_FOR_TESTS = re.compile(rf"^#!\[{_FOR_TESTS.pattern}", re.MULTILINE)


def named_as_of_the_tests(comparison: Comparison) -> set[str]:
    """The set-up files that the runner's old settings name, and the Rust modules that only tests compile."""
    set_up_from = cache(lambda folder: set(_set_up_modules(comparison.before, folder)))
    named = set()
    for path, edit in comparison.diff.items():
        if language_of(path) == "rust":
            if _is_a_test_module(comparison.before if edit.old else comparison.after, path):
                named.add(path)
        elif language_of(path) in _CAN_SET_UP and edit.old:
            stem = posixpath.splitext(path)[0]
            spellings = {path, stem, stem.removesuffix("/index"), stem.removesuffix("/__init__")}
            if any(spellings & set_up_from(folder.rstrip("/")) for folder in folders_above(path)):
                named.add(path)
    return named


def _set_up_modules(files: FileTree, folder: str) -> Iterator[str]:
    """What the settings in this folder have a runner load before the tests, as paths that may lack an extension."""
    names = [name for name in files.files(folder) if is_test_settings(name) or name in SHARED_SETTINGS]
    texts = {name: _text(files, posixpath.join(folder, name)) for name in [*names, "tests/conftest.py"]}
    for word in (*_loaded_by_javascript_runners(texts), *_loaded_by_pytest(texts)):
        yield posixpath.normpath(posixpath.join(folder, word))


def _loaded_by_javascript_runners(texts: dict[str, str]) -> Iterator[str]:
    for name, text in texts.items():
        # Elsewhere in a package.json, "require" names the product.
        of_mocha = text if name.startswith(".mocharc") else "".join(_MOCHA_IN_A_PACKAGE.findall(text))
        values = " ".join([*_JEST_SETTING.findall(text), *_MOCHA_SETTING.findall(of_mocha)])
        words = re.findall(r"[\w./@-]+", values.replace("<rootDir>", "."))
        yield from (word for word in words if "/" in word or "." in word)  # a bare name is a package's


def _loaded_by_pytest(texts: dict[str, str]) -> Iterator[str]:
    """A plugin that the project ships is its product, and is left out."""
    text = "\n".join(texts.values())
    shipped = set(re.findall(r"[\w.]+", " ".join(_SHIPPED_PLUGINS.findall(text))))
    values = " ".join(value for groups in _PYTEST_PLUGINS.findall(text) for value in groups)
    for module in set(re.findall(r"\w[\w.]*", values)) - shipped:
        yield from (f"{start}{module.replace('.', '/')}" for start in ("", "src/"))


def _is_a_test_module(files: FileTree, path: str) -> bool:
    """Whether this Rust file, or a module that it is part of, is under `cfg(test)`."""
    if _WHOLLY_FOR_TESTS.search(_text(files, path)):
        return True
    name = posixpath.basename(_module_of(path))
    declaration = re.compile(rf"{_RUST_ATTRIBUTES}(?:pub\S* +)?mod +{re.escape(name)};")
    for parent in possible_parent_modules(path):
        if marks := declaration.findall(_text(files, parent)):
            return all(map(_FOR_TESTS.search, marks)) or _is_a_test_module(files, parent)
    return False


def possible_parent_modules(path: str) -> list[str]:
    """The files that may have the `mod` line for this Rust file."""
    folder, name = posixpath.split(_module_of(path))
    if name in ("", "lib", "main", "mod"):
        return []
    return [f"{folder}.rs", *(posixpath.join(folder, each) for each in ("mod.rs", "lib.rs", "main.rs"))]


def _module_of(path: str) -> str:
    return path.removesuffix(".rs").removesuffix("/mod")


def _text(files: FileTree, path: str) -> str:
    entry = files.entry(path)
    if not entry or not entry.is_file:
        return ""
    return file_text(files.objects.blob(entry.oid, MAX_FILE_BYTES), errors="replace")
