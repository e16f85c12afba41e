"""Whether one value of an option asks less than another."""

import math
import re
from typing import Any

from cco_action.content.formats.document import ComputedValue, as_list
from cco_action.content.settings.model import Direction

_LEVELS = {
    **dict.fromkeys(("off", "0", "allow", "none", "false", "ignore", "skip"), 0),
    **dict.fromkeys(("warn", "warning", "1", "information", "info", "basic", "fast", "silent"), 1),
    **dict.fromkeys(("error", "2", "deny", "forbid", "true", "standard", "normal"), 2),
    **dict.fromkeys(("strict", "all", "recommended"), 3),
}
_PICKS_ALL = ("", "None", ".", ".*", "all()", "test", "Test", "^Test")
_NEGATION = r"\bnot |!"


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "yes", "on")


def asks_less(direction: Direction, old: Any, new: Any) -> bool:
    """Whether the new value asks less than the old. None stands for an option that is not set and has no default."""
    if direction is Direction.RETRIES:
        return _retries(new) > _retries(old)
    if _is_computed(old) or _is_computed(new):
        return False
    if direction is Direction.FLOOR:
        return _number(new, absent=-math.inf) < _number(old, absent=-math.inf)
    if direction is Direction.CEILING:
        return _ceiling(new) > _ceiling(old)
    if direction is Direction.STRICT:
        return is_on(old) and not is_on(new)
    if direction is Direction.LAX:
        return is_on(new) and not is_on(old)
    if direction is Direction.LEVEL:
        return _is_milder(old, new)
    if direction is Direction.SKIPS:
        return not _alternatives(new) <= _alternatives(old)
    if direction is Direction.PREFIXES:
        return not all(start.startswith(_prefixes(new)) for start in _prefixes(old))
    if direction is Direction.TARGETS:
        tests_less = old is None or not set(old.split()) <= set(str(new).split())
        return new is not None and tests_less and {"--tests", "--all-targets"}.isdisjoint(new.split())
    return _picks_fewer(str(old), str(new))


def _is_computed(value: Any) -> bool:
    return isinstance(value, ComputedValue) or (
        isinstance(value, str) and value.startswith("$") and len(value) > 1
    )


def _number(value: Any, absent: float) -> float:
    """The value as a number. A word such as "auto" gives NaN, which is neither higher nor lower than anything."""
    if value is None:
        return absent
    try:
        return float(str(value).removesuffix("%"))
    except ValueError:
        return math.nan


def _ceiling(value: Any) -> float:
    number = _number(value, absent=math.inf)
    return math.inf if number < 0 else number


def _retries(value: Any) -> int:
    """The most retries that the value can mean, as 2 for `process.env.CI ? 2 : 0`."""
    return max(map(int, re.findall(r"\b\d{1,9}\b", str(value))), default=0)


def _alternatives(value: Any) -> set[str]:
    return set(re.split(r"[|()^$]", "|".join(map(str, as_list(value))))) - {""}


def _prefixes(value: Any) -> tuple[str, ...]:
    return tuple(word.rstrip("_*") for entry in as_list(value) for word in str(entry).split())


def _level(value: Any) -> int | None:
    words = as_list(value)  # as in ["error", {...}]
    return _LEVELS.get(str(words[0]).lower()) if words else None


def _is_milder(old: Any, new: Any) -> bool:
    before, after = _level(old), _level(new)
    if old is None:
        return after == 0  # a preset or the tool itself had it on, or there would be no need
    if new is None:
        return before is not None and before > _LEVELS["warn"]
    return before is not None and after is not None and after < before


def _picks_fewer(old: str, new: str) -> bool:
    if new in _PICKS_ALL or new == old:
        return False
    if old in _PICKS_ALL:
        return True
    return old in new and len(re.findall(_NEGATION, new)) > len(re.findall(_NEGATION, old))
