"""Groups equal things, or cancels them against each other, one for one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def unmatched(items: Iterable[_Item], spare: Counter[_Key], key: Callable[[_Item], _Key]) -> list[_Item]:
    """The items that `spare` has no key for. Each of its keys accounts for one item, and is used up."""
    left = []
    for item in items:
        wanted = key(item)
        if spare[wanted] > 0:
            spare[wanted] -= 1
        else:
            left.append(item)
    return left


def without(items: Iterable[_Item], others: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[_Item]:
    """The items that are left when each of the others has cancelled one with the same key."""
    return unmatched(items, Counter(map(key, others)), key)


def without_common(
    old: Sequence[_Item], new: Sequence[_Item], key: Callable[[_Item], Hashable]
) -> tuple[list[_Item], list[_Item]]:
    """The items that only `old` has, and those that only `new` has."""
    return without(old, new, key), without(new, old, key)


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """The items by their key, in their own order."""
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
