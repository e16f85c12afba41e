"""Writing a command's answer."""

import json
import sys
from typing import Any

from cco_action.escape import printable


def print_json(value: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def print_answer(as_json: bool, fields: dict[str, Any], lines: list[str]) -> None:
    if as_json:
        print_json({"version": 1, **fields})
    else:
        sys.stdout.write("".join(f"{printable(line)}\n" for line in lines))
