"""A file that passed its schema: plain JSON values, and the lines that messages point to."""

from typing import Any, NamedTuple

from cco_action.policy.patterns import Pattern

Key = str | int  # of a mapping, or a position in a list
Keys = tuple[Key, ...]  # the way from the top of a file to a value


class Document(NamedTuple):
    """One policy file's values, and the line of each that a finding can cite."""

    file: str
    data: dict[str, Any]
    lines: dict[str, int]  # by `pointer`; only for what a finding can cite

    def get(self, *keys: Key, default: Any = None) -> Any:
        value: Any = self.data
        for key in keys:
            if isinstance(value, dict) and key not in value:
                return default
            value = value[key]
        return value

    def line(self, *keys: Key) -> int:
        """The line of a value, or of the nearest one around it."""
        while keys and pointer(keys) not in self.lines:
            keys = keys[:-1]
        return self.lines.get(pointer(keys), 1)

    def source(self, *keys: Key) -> str:
        return f"{self.file}:{self.line(*keys)}"

    def patterns(self, *keys: Key) -> list[Pattern]:
        texts = self.get(*keys, default=())
        return [Pattern(text, self.source(*keys, position)) for position, text in enumerate(texts)]


def pointer(keys: Keys) -> str:
    return "/".join(map(str, keys))
