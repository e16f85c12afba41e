"""One pattern: its syntax, and whether it matches one path. Nothing here backtracks."""

import re
from collections.abc import Sequence
from enum import Enum
from fnmatch import translate
from functools import cache
from itertools import pairwise

from cco_action.model.spelling import fold

MAX_LENGTH = 1024
MAX_EXPANSIONS = 1024
ANY_DEPTH = "**"


class Dialect(Enum):
    """How widely a list matches. Denying lists ignore spelling and cover all that is below a match."""

    ALLOW = "allow"
    DENY = "deny"
    DENY_ACROSS = "deny, and * crosses /"
    BRANCH_ALLOW = "allow, from the root"
    BRANCH_DENY = "deny, from the root"

    @property
    def denies(self) -> bool:
        return self not in (Dialect.ALLOW, Dialect.BRANCH_ALLOW)


class BadPattern(ValueError):
    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


def alternatives(text: str) -> list[str]:
    """Check a pattern, and return it without its `!`, once for each choice of its braces."""
    body = text.removeprefix("!")
    if not body:
        raise BadPattern("is empty", "Write a path such as docs/, or remove the entry.")
    if len(body) > MAX_LENGTH:
        raise BadPattern(f"is longer than {MAX_LENGTH} characters", "Shorten it, or split it into several.")
    if "\\" in body:
        raise BadPattern("has a backslash", "Separate folders with / on every system.")
    if "\0" in body or "\n" in body:
        raise BadPattern("has a line break or NUL", "Put each pattern in a list item of its own.")
    bodies = _expand(body) if "{" in body else [body]
    if ".." in body and any(".." in each.split("/") for each in bodies):
        raise BadPattern("has a .. segment", "Write the path from the repository's root, without '..'.")
    return bodies


def _expand(body: str) -> list[str]:
    done: list[str] = []
    todo = [body]
    while todo:
        text = todo.pop()
        cuts = _first_choice(text)
        if cuts:
            todo += [text[: cuts[0]] + text[a + 1 : b] + text[cuts[-1] + 1 :] for a, b in pairwise(cuts)]
        else:
            done.append(text)
        if len(done) + len(todo) > MAX_EXPANSIONS:
            raise BadPattern(f"expands to more than {MAX_EXPANSIONS} patterns", "Use * or fewer braces.")
    return done[::-1]


def _first_choice(text: str) -> list[int]:
    """Where the braces and commas of an outermost `{a,b}` stand. Braces with no comma are plain text."""
    unclosed: list[list[int]] = []
    best: list[int] = []
    for mark in re.finditer("[{},]", text):
        if mark[0] == "{":
            unclosed.append([mark.start()])
        elif unclosed:
            unclosed[-1].append(mark.start())
            if mark[0] == "}":
                cuts = unclosed.pop()
                if len(cuts) > 2 and (not best or cuts[0] < best[0]):
                    best = cuts
                if best and not unclosed:
                    break
    return best


def is_wild(segment: str) -> bool:
    return "*" in segment or "?" in segment


class Glob:
    """A brace-free pattern. Paths come as lists of segments, folded if the dialect denies."""

    __slots__ = ("across", "denies", "parts", "written")

    def __init__(self, body: str, dialect: Dialect) -> None:
        self.denies = dialect.denies
        parts = [part for part in (fold(body) if self.denies else body).split("/") if part not in ("", ".")]
        self.written = parts
        # Other tools read src/**.py as any depth, so a list that denies does too.
        self.across = (dialect is Dialect.DENY_ACROSS and is_wild(body)) or (
            self.denies and "**" in body and any("**" in part and part != ANY_DEPTH for part in parts)
        )
        if not parts or body.endswith("/"):
            parts = [*parts, ANY_DEPTH]
        elif "/" not in body and dialect not in (Dialect.BRANCH_ALLOW, Dialect.BRANCH_DENY):
            parts = [ANY_DEPTH, *parts] if self.denies or is_wild(body) else parts
        self.parts = parts

    def matches(self, path: Sequence[str]) -> bool:
        parts = self.parts
        if parts[-1] == ANY_DEPTH:
            parts = [*parts[:-1], "*", ANY_DEPTH]  # what is below the folder, not a file of its name
        elif self.denies:
            parts = [*parts, ANY_DEPTH]
        return _walk(parts, path) or (self.across and self._matches_across("/".join(path)))

    def steps(self, segments: int, characters: int) -> int:
        """The most work that a path of this size can take, in comparisons of one segment."""
        starts = segments if ANY_DEPTH in self.parts[:-1] else 1
        wild = sum(len(part) for part in self.parts if self.across or (is_wild(part) and part != ANY_DEPTH))
        return 8 + starts * min(len(self.parts), segments) + wild * characters // (16 if self.across else 128)

    def steps_to_compile(self) -> int:
        wild = "/".join(part for part in self.parts if self.across or (is_wild(part) and part != ANY_DEPTH))
        wide_ranges = 0 if wild.isascii() or "[" not in wild else wild.count("-")
        return (20 * len(wild) + 40 * wild.count("*") + 10_000 * wide_ranges) * (3 if self.across else 1)

    def starts_below(self, path: Sequence[str]) -> bool:
        """Whether `path` is the folder that this pattern names, or one of its parents."""
        fixed = self.parts[: self.parts.index(ANY_DEPTH)] if ANY_DEPTH in self.parts else self.parts
        if len(path) <= len(fixed) and all(map(_same, fixed, path)):
            return True
        return self.parts[-1] == ANY_DEPTH and self.matches([*path, "x"])

    def _matches_across(self, path: str) -> bool:
        whole = "/".join(
            _negated(part) if is_wild(part) else part.replace("[", "[[]") for part in self.written
        )
        forms = (whole, whole + "/*", whole.removesuffix("/**"))
        return any(_compiled(form).match(each) for form in forms for each in (path, "/" + path))


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    return re.compile(translate(glob))


def _negated(part: str) -> str:
    return part.replace("[^", "[!")


def _same(part: str, name: str) -> bool:
    return bool(_compiled(_negated(part)).match(name)) if is_wild(part) else part == name


def _walk(parts: Sequence[str], path: Sequence[str]) -> bool:
    """Wildcard matching over segments. Only the latest `**` ever needs to take one more."""
    at = used = 0
    retry: tuple[int, int] | None = None
    while used < len(path):
        if at < len(parts) and parts[at] == ANY_DEPTH:
            at += 1
            if at == len(parts):
                return True
            retry = (at, used)
        elif at < len(parts) and _same(parts[at], path[used]):
            at, used = at + 1, used + 1
        elif retry:
            at, used = retry = (retry[0], retry[1] + 1)
        else:
            return False
    return all(part == ANY_DEPTH for part in parts[at:])
