"""Patterns that are probably typos. One that merely matches nothing yet is not."""

import difflib
import re
from collections.abc import Iterator, Sequence

from cco_action.lifecycle.checkup import Check
from cco_action.policy import names
from cco_action.policy.glob import is_wild
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.policy.tasks import OPEN_STATUSES

_MAX_COMPARED = 2000


def _lists(policy: Policy) -> Iterator[PatternList]:
    for key in ("protected", "human_gated", "write_once", "append_only"):
        yield PatternList(policy.config.patterns(key), Dialect.DENY)
    gated = policy.document(names.WRITE_POLICY).patterns("write_policy", "forbidden_without_human_gate")
    yield from (policy.immutable, policy.controlled, PatternList(gated, Dialect.DENY_ACROSS))
    yield from (route.allowed_outputs for name in policy.route_names if (route := policy.route(name)))
    for task in policy.tasks.all():
        yield from (task.allowed_files, task.forbidden_files) if task.status in OPEN_STATUSES else ()


def probable_typos(policy: Policy, paths: Sequence[str]) -> Iterator[Check]:
    known = PathSet(paths)
    children: dict[str, set[str]] = {}
    for path in paths:
        while path:
            path, _, name = path.rpartition("/")
            children.setdefault(path, set()).add(name)
    for each in _lists(policy):
        for pattern in each.patterns:
            body = pattern.text.removeprefix("!")

            def matches(text: str, dialect: Dialect = each.dialect) -> bool:
                return bool(PatternList([Pattern(text)], dialect).select(known))

            meant = (
                None if matches(body) else next(filter(matches, _corrections(body, children, known)), None)
            )
            if meant:
                fix = f"Did you mean '{pattern.text.removesuffix(body)}{meant}'?"
                yield Check("warn", "pattern", f"{pattern.source}: '{pattern.text}' matches no file.", fix)
            elif re.search(r"^\^|\$$|,\s|\s-\s|\(.*\|.*\)", body) and not matches(body):
                fix = "Write globs, not regular expressions, and each in a list item of its own."
                yield Check("warn", "pattern", f"{pattern.source}: '{pattern.text}' matches no file.", fix)


def _corrections(body: str, children: dict[str, set[str]], known: PathSet) -> Iterator[str]:
    parts = body.removeprefix("./").removeprefix("/").split("/")
    if "{" in body:
        return
    if "/".join(parts) in children:
        yield f"{body}/"  # in a list that allows, a bare name covers only a file
    folder = ""
    for at, part in enumerate(parts):
        siblings = children.get(folder, set())
        if is_wild(part):
            break
        if part and part not in siblings:
            for close in _close(part, siblings):
                yield "/".join([*parts[:at], close, *parts[at + 1 :]])
            break
        folder = f"{folder}/{part}".lstrip("/")
    stem, dot, extension = body.rpartition(".")
    if dot and is_wild(stem) and extension.isalnum():  # two letters swapped, or yml for yaml
        swapped = (
            other
            for other in known.extensions
            if sorted(other) == sorted(extension) or {other, extension} == {"yml", "yaml"}
        )
        yield from (f"{stem}.{other}" for other in sorted(swapped))


def _close(name: str, others: set[str]) -> list[str]:
    same_letters = [other for other in others if sorted(other.lower()) == sorted(name.lower())]
    return same_letters or difflib.get_close_matches(name, sorted(others)[:_MAX_COMPARED], n=2, cutoff=0.8)
