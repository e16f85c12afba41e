"""Whether one value of an option asks less than another."""

import math
from typing import Any

from cco_action.content.formats.document import Code, as_list
from cco_action.content.settings.model import Direction

_LEVELS = {
    **dict.fromkeys(("off", "0", "allow", "none", "false", "ignore"), 0),
    **dict.fromkeys(("warn", "warning", "1", "information", "info", "basic", "fast"), 1),
    **dict.fromkeys(("error", "2", "deny", "forbid", "true", "standard"), 2),
    **dict.fromkeys(("strict", "all", "recommended"), 3),
}
_PICKS_ALL = ("", "None", ".", ".*", "all()", "test", "test_*", "test*", "Test", "Test*")


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "yes", "on")


def asks_less(direction: Direction, old: Any, new: Any) -> bool:
    """None stands for an option that is not set and has no default."""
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
    return _picks_fewer(str(old), str(new))


def _is_computed(value: Any) -> bool:
    return isinstance(value, Code) or (isinstance(value, str) and value.startswith("$") and len(value) > 1)


def _number(value: Any, absent: float) -> float:
    """A word such as "auto" is neither higher nor lower than anything."""
    if value is None:
        return absent
    try:
        return float(str(value).removesuffix("%"))
    except ValueError:
        return math.nan


def _ceiling(value: Any) -> float:
    number = _number(value, absent=math.inf)
    return math.inf if number < 0 else number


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
    return old in new and new.count("not ") > old.count("not ")
