"""A value in a YAML file, and where it stands."""

from typing import NamedTuple

MAX_DEPTH = 50


class Node(NamedTuple):
    """A text, a list or a mapping, with its place in the file."""

    value: "str | list[Node] | dict[str, Node] | None"
    line: int  # in a mapping, the line of the value's key
    span: tuple[int, int] = (0, 0)  # where a scalar stands in the text, in characters
    style: str = ""  # a scalar's quote, or the | or > of a block
    is_folded: bool = False  # a scalar that was typed on several lines

    @property
    def is_quoted(self) -> bool:
        return self.style in ("'", '"')

    @property
    def children(self) -> "list[Node]":
        if isinstance(self.value, dict):
            return list(self.value.values())
        if isinstance(self.value, list):
            return self.value
        return []

    def as_list(self) -> "list[Node]":
        """The items of a list. Any other value counts as a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [self]
