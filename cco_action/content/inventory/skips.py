"""Whether a test that is still there has been turned off, itself or through a helper or fixture."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set

from cco_action.content.inventory.code import clipped
from cco_action.content.inventory.conditions import added_switch
from cco_action.content.inventory.files import Pair, PlacedTest, State
from cco_action.content.inventory.model import Helper, Switch, Test, skips_among
from cco_action.content.sources import language_of
from cco_action.model.finding import Finding

# A function from a file that is not read, whose name says what it does.
_SKIPS_BY_NAME = re.compile(r"_?(maybe_?)?skip_?(if|on_|on(?-i:[A-Z])|unless|when|without)", re.IGNORECASE)


def skips_for_other_files(before: State, after: State) -> Iterator[Finding]:
    """A shared helper or fixture that starts to skip turns off tests in files that did not change."""
    for path in before.changed:
        old = before.file(path)
        if old.tests or not old.inventory.helpers or language_of(path) == "rust":
            continue
        for name, helper in after.file(path).inventory.helpers.items():
            earlier = old.inventory.helpers.get(name)
            if earlier and (
                switch := added_switch(skips_among(earlier.switches), skips_among(helper.switches))
            ):
                message = f"The tests that use `{clipped(name)}` now stop at `{clipped(switch.text)}`."
                yield Finding("test_skipped", path, line=switch.line, subject=name, message=message)


def skipped(
    pair: Pair, old_helpers: Mapping[str, Helper], new_helpers: Mapping[str, Helper]
) -> Finding | None:
    old, new = pair
    had = _switches(old, old_helpers) + _named_skips(old, old_helpers, old.test.calls - new.test.calls)
    has = _switches(new, new_helpers) + _named_skips(new, new_helpers, new.test.calls - old.test.calls)
    has = [switch for switch in has if _takes_away(switch, old.test, new.test)]
    switch = added_switch(had, has)
    if not switch:
        return None
    was = f"had `{clipped(had[0].text)}`" if had else "always ran"
    now = "returns early at" if switch.is_return else "has"
    return new.finding("test_skipped", f"{was}, and now {now} `{clipped(switch.text)}`", switch.line)


def _switches(each: PlacedTest, helpers: Mapping[str, Helper]) -> list[Switch]:
    switches = list(each.test.switches)
    for name, helper in helpers.items():
        for switch in skips_among(helper.switches):
            line = switch.line if name in each.file.inventory.helpers else each.test.line
            switches.append(switch._replace(line=line, condition=switch.condition or f"{name}()"))
    return switches


def _named_skips(each: PlacedTest, helpers: Mapping[str, Helper], calls: Set[str]) -> list[Switch]:
    seen = " ".join(switch.text for switch in each.test.switches)
    names = (
        name for name in sorted(calls - helpers.keys()) if _SKIPS_BY_NAME.match(name) and name not in seen
    )
    return [Switch(f"{name}()", each.test.line, f"{name}()") for name in names]


def _takes_away(switch: Switch, old: Test, new: Test) -> bool:
    """Not for a mark on a new row of a table, nor for an `if` around the assertions that became a guard."""
    if switch.case:
        return _follow_each_other(switch.case, old.words)
    had_an_if = bool(old.assertions) and all(each.is_conditional for each in old.assertions)
    lost_it = any(not each.is_conditional for each in new.assertions)
    return not (switch.condition and had_an_if and lost_it)


def _follow_each_other(wanted: Sequence[str], words: Sequence[str]) -> bool:
    """The words are joined, so that one search of a text finds the wanted ones."""
    return "\0".join(("", *wanted, "")) in "\0".join(("", *words, ""))
