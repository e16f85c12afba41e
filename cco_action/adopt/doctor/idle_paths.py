"""Entries of the path lists that can have no effect, whatever files the repository gets."""

import re
from collections.abc import Iterator, Sequence

from cco_action.adopt.doctor.check import Check, warning
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.patterns import BUILT_IN, Dialect, Pattern, PatternList
from cco_action.policy.patterns.compare import Reach
from cco_action.policy.stand_ins import StandIn
from cco_action.policy.tasks import OPEN_STATUSES, Task

MAX_COMPARED = 200  # entries of one list, since each is compared with every other

_FILE_NAME = re.compile(r"[^/]\.\w+$")


def no_effect(entry: Pattern, reason: str, fix: str) -> Check:
    return warning("no_effect", f"{entry.source}: '{entry.text}' has no effect: {reason}.", fix)


def cited(pattern: Pattern) -> str:
    return f"'{pattern.text}' ({pattern.source})"


def idle_path_entries(policy: Policy, paths: Sequence[str]) -> Iterator[Check]:
    folders = {name.lower() for path in paths for name in path.split("/")[:-1]}
    yield from _in_deny_lists(policy, folders)
    yield from idle_by_order(policy.controlled)
    for name in policy.route_names:
        if route := policy.route(name):
            yield from idle_by_order(route.allowed_outputs)
            yield from _overruled(route.allowed_outputs, _closed_paths(policy))
    for limit in policy.limits.values():
        yield from idle_by_order(limit.allowed)
        yield from _overruled(limit.allowed, _closed_paths(policy))
    for task in policy.tasks.all():
        if task.status in OPEN_STATUSES:
            yield from _in_task(policy, task, folders)


def idle_by_order(patterns: PatternList, folders: set[str] | None = None) -> Iterator[Check]:
    """A `!` with nothing to lift, and an entry that a later one undoes. `folders` are names known not to be files."""
    entries = patterns.patterns
    if len(entries) > MAX_COMPARED or not any(map(_lifts, entries)):
        return
    reaches = [Reach(entry, patterns.dialect, _names_a_file(entry, folders)) for entry in entries]
    for position, (entry, reach) in enumerate(zip(entries, reaches, strict=True)):
        if not _is_written(entry):
            continue
        opposed = [later for later in entries[position + 1 :] if _lifts(later) != _lifts(entry)]
        undoing = PatternList(map(_without_bang, opposed), patterns.dialect)
        earlier = (reaches[at] for at in range(position) if not _lifts(entries[at]))
        if found := reach.is_within(undoing):
            later = next(each for each in opposed if _without_bang(each) == found)
            reason = f"the last match decides, and {cited(later)} comes after it"
            yield no_effect(entry, reason, f"Move it after '{later.text}', or remove it.")
        elif _lifts(entry) and not any(map(reach.overlaps, earlier)):
            reason = "a ! lifts only what an earlier entry of the same list takes in, and none does"
            yield no_effect(entry, reason, "Put it after the entry that it should lift, or remove it.")


def _in_deny_lists(policy: Policy, folders: set[str]) -> Iterator[Check]:
    built_in_protected, protected = policy.protected.lists
    policy_files, gated, gated_by_write_policy = policy.human_gated.lists
    always_protected = {"always protected": built_in_protected}
    always_gated = {"policy files, which always need a person": policy_files}
    guarded, closed = _guarded_paths(policy), _closed_paths(policy)
    # Each list, what a ! in it cannot lift, and what overrules its other entries.
    lists = [
        (protected, always_protected, {}),
        (policy.immutable, always_protected, {}),
        (gated, always_gated | guarded, guarded),
        (gated_by_write_policy, always_gated | guarded, guarded),
        (policy.write_once, closed, closed),
        (policy.append_only, closed, closed | {"write-once": policy.write_once}),
    ]
    for patterns, unliftable, stronger in lists:
        yield from _overruled(patterns, unliftable, lifting=True)
        yield from _overruled(patterns, stronger)
        yield from idle_by_order(patterns, folders)


def _in_task(policy: Policy, task: Task, folders: set[str]) -> Iterator[Check]:
    yield from idle_by_order(task.allowed_files)
    yield from idle_by_order(task.forbidden_files, folders)
    forbidden = {"forbidden to this task": task.forbidden_files}
    yield from _overruled(task.allowed_files, _closed_paths(policy) | forbidden)
    route = policy.route(task.type)
    if not route or not 0 < len(route.allowed_outputs.patterns) <= MAX_COMPARED:
        return
    outputs = [Reach(each, Dialect.ALLOW) for each in route.allowed_outputs.patterns if not _lifts(each)]
    for entry in task.allowed_files.patterns:
        if not _lifts(entry) and not any(map(Reach(entry, Dialect.ALLOW).overlaps, outputs)):
            reason = f"a task only narrows its route, and the route {route.name} does not allow these paths"
            yield no_effect(entry, reason, f"Add it to the allowed_outputs at {route.source}, or remove it.")


def _overruled(
    patterns: PatternList, stronger: dict[str, PatternList], lifting: bool = False
) -> Iterator[Check]:
    """The entries, with a `!` or else without, that lie wholly in a stronger list. Its key says what it does."""
    for entry in patterns.patterns:
        if not _is_written(entry) or _lifts(entry) != lifting:
            continue
        reach = Reach(entry, patterns.dialect)
        if entry.text == f"!{names.CONFIG}":  # it would match at any depth, but the one at the root is meant
            reach = Reach(Pattern(f"/{names.CONFIG}"), patterns.dialect)
        for treatment, other in stronger.items():
            if found := reach.is_within(other):
                fix = "Remove it. A person can still change these paths."
                if found.source != BUILT_IN:
                    fix = f"Remove it, or narrow '{found.text}'."
                yield no_effect(entry, f"by {cited(found)}, these paths are {treatment}", fix)
                break


def _guarded_paths(policy: Policy) -> dict[str, PatternList]:
    """What no agent may change without an approval, if at all."""
    built_in, added = policy.protected.lists
    return {"always protected": built_in, "protected": added, "immutable": policy.immutable}


def _closed_paths(policy: Policy) -> dict[str, PatternList]:
    """What no agent may change, even with an approval."""
    closed = _guarded_paths(policy)
    if _can_be_approved(policy, "protected_path"):
        del closed["always protected"], closed["protected"]
    if _can_be_approved(policy, "immutable_path"):
        del closed["immutable"]
    return closed


def _can_be_approved(policy: Policy, kind: str) -> bool:
    """In any area, or outside them."""
    settings = (policy.responses, *map(policy.areas.responses, policy.areas.patterns))
    return any(responses.get(kind) == "approve" for responses in settings)


def _names_a_file(entry: Pattern, folders: set[str] | None) -> bool:
    """A guess, without which `*.pem` would overlap every path, as the name of a folder above it."""
    if folders is None or not _FILE_NAME.search(entry.text):
        return False
    return entry.text.removeprefix("!").rpartition("/")[2].lower() not in folders


def _is_written(entry: Pattern) -> bool:
    return entry.source != BUILT_IN and not isinstance(entry, StandIn)


def _lifts(entry: Pattern) -> bool:
    return entry.text.startswith("!")


def _without_bang(entry: Pattern) -> Pattern:
    return Pattern(entry.text.removeprefix("!"), entry.source)
