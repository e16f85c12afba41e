"""Reads the dependencies in go.mod."""

import re
from collections.abc import Iterator

from cco_action.content.dependencies.model import Dependency, Manifest, is_local

_MAJOR_VERSION = re.compile(r"[/.]v\d+$")  # a part of the module's path, yet its change is only a bump


def read(text: str) -> Manifest:
    own_names = []
    modules: dict[str, Dependency] = {}
    replaced = {}
    for number, (verb, name, *rest), comment in directives(text):
        name = _MAJOR_VERSION.sub("", name)
        if verb == "module":
            own_names += [name, f"{name}/*"]
        elif verb == "require":
            is_direct = not comment.startswith("indirect")
            modules[name] = Dependency(name, line=number, is_direct=is_direct)
        elif verb == "replace" and "=>" in rest[:-1]:
            target = rest[rest.index("=>") + 1]
            if not is_local(target):
                target = _MAJOR_VERSION.sub("", target)
            if target != name:
                replaced[name] = Dependency(name, target, line=number)
    return Manifest(list((modules | replaced).values()), own_names)


def directives(text: str) -> Iterator[tuple[int, list[str], str]]:
    """The line, words and comment of each directive. A line in a block gets the block's verb."""
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").replace("=>", " => ").split()]
        if words[1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif len(block + words) > 1:
            yield number, block + words, comment.strip()
