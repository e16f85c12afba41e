"""A file that holds both code and tests, with each part taken from its own side of a change."""

import configparser
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import tomli
import tomli_w

from cco_action.content.syntax import COMMENTS, Node, parse, text_of
from cco_action.text import decode, encode, file_text

KeyPath = Sequence[str]

_TOML_KEYS: dict[str, list[KeyPath]] = {
    "pyproject.toml": [
        ("tool", "pytest"),
        ("project", "entry-points", "pytest11"),
        ("tool", "poetry", "plugins", "pytest11"),
    ],
    "Cargo.toml": [
        ("test",),
        ("package", "autotests"),
        ("lib", "test"),
        ("lib", "doctest"),
        ("lib", "harness"),
        ("profile", "test"),
    ],
}
_PYTEST_SECTION = "tool:pytest"
_TEST_SCRIPT = re.compile(r"(pre|post)?test($|\W)")
_ONLY_FOR_TESTS = re.compile(r"#\[(cfg\((all\()?test\b|(\w+::)*test\b)")


def mixed(path: str, with_the_code: bytes, with_the_tests: bytes) -> bytes:
    """The first version, with the tests and their settings from the second. What cannot be parsed stays as it is."""
    name = path.rpartition("/")[2]
    if name.endswith(".rs"):
        return _mixed_rust(with_the_code, with_the_tests)
    try:
        texts = file_text(with_the_code), file_text(with_the_tests)
        if name == "package.json":
            result = _mixed_package_json(*texts)
        elif name == "setup.cfg":
            result = _mixed_setup_cfg(*texts)
        else:
            result = _mixed_toml(_TOML_KEYS[name], *texts)
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return with_the_code  # the runner will say what is wrong with it
    return with_the_code if result is None else encode(result)


def _mixed_toml(keys: Sequence[KeyPath], target_text: str, source_text: str) -> str | None:
    """The target with the source's test settings. None if there is nothing to change, as in the next two."""
    target = tomli.loads(target_text)
    return tomli_w.dumps(target) if _copy_keys(keys, tomli.loads(source_text), target) else None


def _mixed_package_json(target_text: str, source_text: str) -> str | None:
    target, source = json.loads(target_text), json.loads(source_text or "{}")
    scripts = {*target.get("scripts", ()), *source.get("scripts", ())}
    keys = [("jest",), ("mocha",), *(("scripts", name) for name in scripts if _TEST_SCRIPT.match(name))]
    return json.dumps(target, indent=2) + "\n" if _copy_keys(keys, source, target) else None


def _mixed_setup_cfg(target_text: str, source_text: str) -> str | None:
    target, source = configparser.RawConfigParser(strict=False), configparser.RawConfigParser(strict=False)
    for parser, text in ((target, target_text), (source, source_text)):
        parser.optionxform = str  # type: ignore[assignment, method-assign]
        parser.read_string(text)
    present, wanted = (
        dict(each[_PYTEST_SECTION]) if _PYTEST_SECTION in each else None for each in (target, source)
    )
    if present == wanted:
        return None
    target.remove_section(_PYTEST_SECTION)
    if wanted is not None:
        target[_PYTEST_SECTION] = wanted
    text_file = io.StringIO()
    target.write(text_file)
    return text_file.getvalue()


def _copy_keys(keys: Sequence[KeyPath], source: dict[str, Any], target: dict[str, Any]) -> bool:
    """Give the target the source's values for these keys. Returns whether any of them differed."""
    differing = [key for key in keys if _value_at(key, source) != _value_at(key, target)]
    for key in differing:
        table = target
        for name in key[:-1]:
            table = table.setdefault(name, {})
        value = _value_at(key, source)
        if value is None:
            del table[key[-1]]
        else:
            table[key[-1]] = value
    return bool(differing)


def _value_at(key: KeyPath, data: Any) -> object:
    for name in key:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def _mixed_rust(with_the_code: bytes, with_the_tests: bytes) -> bytes:
    target, source = parse("rust", decode(with_the_code)), parse("rust", decode(with_the_tests))
    edits = sorted(_rust_edits(target, source, len(with_the_code), with_the_code, with_the_tests))
    result = with_the_code
    for start, end, replacement in reversed(edits):
        result = result[:start] + replacement + result[end:]
    return result


def _rust_edits(
    target: Node, source: Node | None, end: int, target_text: bytes, source_text: bytes
) -> Iterator[tuple[int, int, bytes]]:
    """Replacements that give one module, and those inside it, the other's test items. They go in at `end`."""
    own_tests, own_modules = _rust_items(target)
    other_tests, other_modules = _rust_items(source) if source else ([], {})
    wanted = [source_text[start:stop] for start, stop in other_tests]
    if wanted != [target_text[start:stop] for start, stop in own_tests]:
        yield from ((start, stop, b"") for start, stop in own_tests)
        yield end, end, b"\n" + b"\n".join(wanted) + b"\n"
    for name, body in own_modules.items():
        yield from _rust_edits(body, other_modules.get(name), body.end_byte - 1, target_text, source_text)


def _rust_items(module: Node) -> tuple[list[tuple[int, int]], dict[str, Node]]:
    """Where its test items are, with their attributes and comments, and the bodies of its other modules."""
    tests, modules = [], {}
    preamble: list[Node] = []
    for node in module.named_children:
        is_about_the_module = text_of(node).startswith(("//!", "/*!")) if node.type in COMMENTS else False
        if is_about_the_module:
            continue
        preamble.append(node)
        if node.type == "attribute_item" or node.type in COMMENTS:
            continue
        body = node.child_by_field_name("body")
        if any(_ONLY_FOR_TESTS.match(text_of(each)) for each in preamble[:-1]):
            tests.append((preamble[0].start_byte, node.end_byte))
        elif node.type == "mod_item" and body:
            modules[text_of(node.child_by_field_name("name"))] = body
        preamble = []
    return tests, modules
