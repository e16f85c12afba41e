"""What the walker finds in one function or suite. All that compares tests works on these, in any language."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from cco_action.content.inventory.claims import ALWAYS, NEVER, Claim, all_of, folded
from cco_action.content.inventory.code import Code, clipped
from cco_action.content.syntax import Node

if TYPE_CHECKING:
    from cco_action.content.inventory.nodes import ChainLink
    from cco_action.content.inventory.tables import Table
    from cco_action.content.inventory.variables import Variables

END = 1 << 40  # a position after all others


class Assertion(NamedTuple):
    """One claim that a test makes, with where it stands and whether it can fail."""

    claim: Claim  # with values in place of variables
    written: Claim
    text: str  # as written, for messages
    line: int
    position: int  # in bytes
    condition: Claim = ALWAYS  # under which it runs
    is_swallowed: bool = False  # its failure is caught
    is_vacuous: bool = False  # it holds whatever the code under test does
    helper: str = ""  # that it stands in

    @property
    def can_fail(self) -> bool:
        return not self.is_swallowed and not self.is_vacuous and self.condition != NEVER

    @property
    def comparison_key(self) -> tuple[Claim, Claim, bool]:
        """Two assertions with the same key check the same thing."""
        return self.claim, self.condition, self.can_fail

    def rewritten(self, rewrite: Callable[[Code], Code], under: Claim = ALWAYS) -> "Assertion":
        """This assertion with the values of one call of its helper, or of one row of its table."""
        condition = all_of([under, folded(self.condition.rewritten(rewrite))])
        claim = self.claim.rewritten(rewrite)
        claim = folded(claim) if claim.parts else claim
        return self._replace(claim=claim, condition=condition, is_vacuous=self.is_vacuous or claim == ALWAYS)


class Skip(NamedTuple):
    """Something that keeps a test from running or from counting."""

    condition: Claim
    text: str  # as written, for messages
    line: int
    position: int = 0
    is_return: bool = False  # it spares only the assertions after it
    helper: str = ""  # that it stands in
    is_prose: bool = False  # its text describes it, and is no quote

    @property
    def shown(self) -> str:
        place = f" in `{clipped(self.helper)}`" if self.helper else ""
        return clipped(self.text) if self.is_prose else f"`{clipped(self.text)}`{place}"

    def rewritten(self, rewrite: Callable[[Code], Code], under: Claim = ALWAYS) -> "Skip":
        return self._replace(condition=all_of([under, folded(self.condition.rewritten(rewrite))]))


def described_skip(condition: Claim, description: str, line: int) -> Skip:
    return Skip(condition, description, line, is_prose=True)


class Mock(NamedTuple):
    """Something that takes the place of a function."""

    owner: str  # the name before the function's dot, in lower case
    name: str
    text: str
    line: int


class Retry(NamedTuple):
    """A mark or a call that has a failed test run again."""

    text: str
    line: int


class CallSite(NamedTuple):
    """A call, a fixture or a decorator. If it names a helper, what the helper checks counts for the caller."""

    link: "ChainLink"
    is_qualified: bool = False  # it is called on another object
    condition: Claim = ALWAYS
    is_swallowed: bool = False


class CodeBranch(NamedTuple):
    """One side of an `if`, a case, or a handler."""

    claim: Claim  # with values in place of variables
    written: Claim
    text: str
    start: int
    is_handler: bool = False


class WalkContext(NamedTuple):
    """What stands around the node that the walker is at: branches, loops, closures and handlers."""

    branches: tuple[CodeBranch, ...] = ()
    is_swallowed: bool = False
    end: int = END  # of the innermost branch, loop or function
    loop: Node | None = None
    closure: Node | None = None
    tables: tuple["Table | None", ...] = ()
    tried: Node | None = None  # the innermost `try`

    @property
    def condition(self) -> Claim:
        return all_of(branch.claim for branch in self.branches) if self.branches else ALWAYS


OUTERMOST = WalkContext()


class Body:
    """All that the walker found in one function or suite."""

    def __init__(self, variables: "Variables") -> None:
        self.variables = variables
        self.assertions: list[Assertion] = []
        self.skips: list[Skip] = []
        self.mocks: list[Mock] = []
        self.retries: list[Retry] = []
        self.calls: list[CallSite] = []
        self.tables: list[Table] = []
        self.is_table = False  # it runs for several cases, whether or not the text gives them
        self.is_partial = False  # some of it lies too deep to be read
        self.checks: list[tuple[int, int]] = []  # where its assertions and tables stand
        # By the id of each node that declares something in it: when that does not happen, and for the rows of which tables.
        self.conditions: dict[int, Skip] = {}
        self.tables_around: dict[int, list[Table | None]] = {}
