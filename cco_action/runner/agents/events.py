"""Reading the JSON that an agent prints. It may have any shape, so nothing here raises."""

import json
import math
from collections.abc import Iterable
from typing import Any

Event = dict[str, Any]


def read_events(lines: Iterable[str]) -> list[Event]:
    """The JSON objects in these lines. A line may hold one, or a list of them."""
    events = []
    for line in lines:
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            events.append(value)
        elif isinstance(value, list):
            events += [item for item in value if isinstance(item, dict)]
    return events


def field(value: Any, *keys: str) -> Any:
    """value[keys[0]][keys[1]] and so on, or None if there is no such field."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def list_field(value: Any, *keys: str) -> list[Any]:
    found = field(value, *keys)
    if isinstance(found, list):
        return found
    return []


def as_cost(value: Any) -> float | None:
    """A reported price in dollars, or None for text, true, a negative or an infinite number."""
    if type(value) in (int, float) and 0 <= value < math.inf:
        return float(value)
    return None


def describe_tool_call(tool: Any, arguments: Any) -> str:
    """One line of progress for a tool call, such as "Edit src/cart.py"."""
    for key in ("file_path", "filePath", "command", "pattern", "path"):
        target = field(arguments, key)
        if target:
            return f"{tool} {target}"
    return str(tool)
