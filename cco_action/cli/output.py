"""Writing a command's answer."""

import json
import sys
from typing import Any

from cco_action.escape import printable


def print_json(value: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def answer(as_json: bool, fields: dict[str, Any], lines: list[str]) -> None:
    if as_json:
        print_json({"version": 1, **fields})
    else:
        sys.stdout.write("".join(f"{printable(line)}\n" for line in lines))


def show(as_json: bool, fields: dict[str, Any], next_step: str | None, ok: bool, marker: str | None) -> int:
    """A task command's answer: `key: value` lines, or the same as JSON. Returns the exit code."""
    lines = [marker] if marker else []
    for key, value in fields.items():
        if isinstance(value, list):
            lines += [f"{key}:", *(f"  - {_item(item)}" for item in value)] if value else []
        elif value is not None and not isinstance(value, dict):
            lines.append(f"{key}: {json.dumps(value) if isinstance(value, bool) else value}")
    lines += [f"next: {next_step}"] if next_step else []
    answer(as_json, {**fields, **({"marker": marker} if marker else {}), "next": next_step}, lines)
    return int(not ok)


def _item(item: Any) -> str:
    if not isinstance(item, dict):
        return str(item)
    if item.keys() == {"label", "detail", "fix"}:
        return f"{item['label']}: {item['detail']} Fix: {item['fix']}"
    return "; ".join(
        f"{key}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for key, value in item.items()
        if value != []
    )
