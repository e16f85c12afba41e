"""What a language's reader finds in one file. All that compares tests works on these, in any language."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple


class Matcher(Enum):
    """What an assertion asks of its subject, whatever its style: `assert a == b` and `expect(a).toBe(b)` are one."""

    EQUALS = "equals"
    APPROXIMATES = "is close to"
    DIFFERS = "differs from"
    ONE_OF = "is one of"
    CONTAINS = "contains"  # also a prefix, a suffix, a pattern or a part of an object
    LACKS = "does not contain"
    BELOW = "is below"  # or at most
    ABOVE = "is above"  # or at least
    HAS_TYPE = "has the type"
    IS_TRUE = "is true"  # or truthy
    IS_FALSE = "is false"
    EXISTS = "exists"  # is not None, null, nil or undefined
    RAISES = "raises"
    OTHER = "passes"  # a matcher that says nothing of its strength


OPPOSITES = {
    Matcher.EQUALS: Matcher.DIFFERS, Matcher.DIFFERS: Matcher.EQUALS,
    Matcher.BELOW: Matcher.ABOVE, Matcher.ABOVE: Matcher.BELOW,
    Matcher.CONTAINS: Matcher.LACKS, Matcher.LACKS: Matcher.CONTAINS,
    Matcher.IS_TRUE: Matcher.IS_FALSE, Matcher.IS_FALSE: Matcher.IS_TRUE,
}  # fmt: skip


class Claim(NamedTuple):
    """What an assertion says, apart from how and where it is written."""

    subject: str
    matcher: Matcher
    expected: str = ""
    tolerance: str = ""


class Assertion(NamedTuple):
    subject: str  # the code that it looks at, with no spaces or comments and one kind of quote
    matcher: Matcher
    expected: str  # in the same form; empty if there is none
    text: str  # as written, for messages
    line: int
    tolerance: str = ""  # for APPROXIMATES
    is_swallowed: bool = False  # its failure is caught, or only logged
    is_conditional: bool = False  # it stands under an `if`

    @property
    def claim(self) -> Claim:
        """Without the tolerance, so that it is known again when only that has changed."""
        return Claim(self.subject, self.matcher, self.expected)

    def without_position(self) -> "Assertion":
        return self._replace(text="", line=0)


class Switch(NamedTuple):
    """Something that keeps a test from running or from counting: on it, or on its class, suite or file."""

    text: str  # as written, for messages
    line: int
    condition: str = ""  # in the form of a subject, and without the reason given; empty if it always applies
    is_return: bool = False  # an early return, which the test's assertions stand after
    case: tuple[str, ...] = ()  # the words of the one row of a table that it applies to


class Test(NamedTuple):
    name: str
    scope: tuple[str, ...]  # the classes, suites or modules around it, from the outermost
    line: int  # of its name
    words: Sequence[str]  # the identifiers and literals of its body and of its table of cases, in order
    assertions: Sequence[Assertion]
    switches: Sequence[Switch]
    calls: frozenset[str]  # the last name of each function that it calls
    is_table: bool = False  # it runs for several cases: parametrised, or in a loop


class Helper(NamedTuple):
    """A function of a test file that is no test. A test that calls it also checks what it checks."""

    words: Sequence[str]
    assertions: Sequence[Assertion]
    switches: Sequence[Switch]
    calls: frozenset[str]


class Inventory(NamedTuple):
    tests: Sequence[Test]
    helpers: Mapping[str, Helper]
    has_errors: bool  # the grammar could not read all of the file


def skips_among(switches: Iterable[Switch]) -> list[Switch]:
    """Those of a helper or fixture that also stop the test. A return leaves only the helper."""
    return [switch for switch in switches if not switch.is_return]
