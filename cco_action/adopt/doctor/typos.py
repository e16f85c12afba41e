"""Patterns that are probably typos. One that merely matches nothing yet is not."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence

from cco_action.adopt.doctor.tasks import Check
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


def probable_typos(policy: Policy, root: str, paths: Sequence[str]) -> Iterator[Check]:
    known = PathSet(paths)
    children: dict[str, set[str]] = {}
    for path in paths:
        while path:
            path, _, name = path.rpartition("/")
            children.setdefault(path, set()).add(name)
    for each in _lists(policy):
        for pattern in each.patterns:
            if fix := _fix(pattern.text, each.dialect, root, children, known):
                yield Check("warn", "pattern", f"{pattern.source}: '{pattern.text}' matches no file.", fix)


def _fix(text: str, dialect: Dialect, root: str, children: dict[str, set[str]], known: PathSet) -> str | None:
    def matches(glob: str) -> bool:
        return bool(PatternList([Pattern(glob)], dialect).select(known))

    body = text.removeprefix("!")
    literal = body.removeprefix("./").strip("/")
    is_ignored = literal not in children and os.path.lexists(os.path.join(root, literal))
    if matches(body) or is_ignored:
        return None
    denies = dialect in (Dialect.DENY, Dialect.DENY_ACROSS)
    if meant := next(filter(matches, _corrections(body, denies, children, known)), None):
        return f"Did you mean '{text.removesuffix(body)}{meant}'?"
    if re.search(r"^\^|\$$|,\s|\s-\s|\(.*\|.*\)", body):
        return "Write globs, not regular expressions, and each in a list item of its own."
    return None


def _corrections(body: str, denies: bool, children: dict[str, set[str]], known: PathSet) -> Iterator[str]:
    parts = body.removeprefix("./").removeprefix("/").split("/")
    if "{" in body:
        return
    if "/".join(parts) in children:
        yield f"{body}/"  # in a list that allows, a bare name covers only a file
    if denies and body.endswith("/") and not is_wild(body):
        yield f"**/{body.lstrip('/')}"  # a folder's pattern starts at the root
    folder = ""
    for at, part in enumerate(parts):
        siblings = children.get(folder, set())
        if is_wild(part):
            break
        if part and part not in siblings:
            if denies and "/" not in body:
                siblings = known.names  # a bare name is denied at any depth
            # A file that is allowed is often a new one, named like its neighbours.
            for close in _close(part, siblings, loosely=denies or at < len(parts) - 1):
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


def _close(name: str, others: set[str], loosely: bool) -> list[str]:
    """The same letters in another order or case; or else, `loosely`, about one letter off."""
    near = sorted(other for other in others if abs(len(other) - len(name)) <= 1)
    same_letters = [other for other in near if sorted(other.lower()) == sorted(name.lower())]
    if same_letters or not loosely:
        return same_letters
    return difflib.get_close_matches(name, near[:_MAX_COMPARED], n=2, cutoff=0.8)
