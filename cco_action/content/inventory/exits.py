"""What a `return`, `break` or `continue` keeps from running."""

from typing import TYPE_CHECKING, NamedTuple

from cco_action.content.inventory.bodies import END, Skip, WalkContext
from cco_action.content.inventory.claims import all_of
from cco_action.content.inventory.nodes import field, statement_of
from cco_action.content.syntax import Node, line_of, text_of

if TYPE_CHECKING:
    from cco_action.content.inventory.walker import Walker

_MOST_EXITS = 50  # of one function. Each is compared with each assertion.


class _Exit(NamedTuple):
    """One `return`, `break` or `continue`, with the stretch of code that it jumps over."""

    skip: Skip  # its position is the start of the code that it may keep from running
    end: int  # of that code
    is_a_skip: bool  # otherwise it only puts a condition on that code


class Exits:
    """Collects the early exits of one function, and turns them into skips or conditions when the walk ends."""

    def __init__(self, walker: "Walker") -> None:
        self._walker = walker
        self._exits: list[_Exit] = []

    def visit(self, node: Node, context: WalkContext) -> None:
        walker = self._walker
        walker.visit_children(node, context)
        keyword = text_of(node).split()[0].rstrip(";")
        is_jump = walker.syntax.role(node) == "jump"
        in_a_case = not context.closure or context.closure in walker.case_functions
        leaves_the_test = walker.declaration.kind in ("test", "suite") and in_a_case
        if is_jump and not context.loop and keyword != "next":
            return  # it ends a case of a switch
        branch = context.branches[-1] if context.branches else None
        if branch:
            last_verdict = max([walker.last_failure, *(each.position for each in walker.body.skips[-1:])])
            if last_verdict >= branch.start or not (leaves_the_test or is_jump or _only_gives_up(node)):
                return
        # With no condition, an exit at the end of a loop keeps its later rounds from running.
        ends_a_loop = context.loop and not branch and keyword not in ("continue", "next")
        start = context.loop.start_byte if context.loop and ends_a_loop else node.end_byte
        left = context.loop if is_jump and context.loop else context.closure
        text = f"{branch.text}: {keyword}" if branch else keyword
        has_checked = branch is not None and walker.check_positions[-1:] >= [branch.start]
        skip = Skip(context.condition, text, line_of(node), start, is_return=True)
        self._exits.append(_Exit(skip, left.end_byte if left else END, leaves_the_test and not has_checked))

    def finish(self) -> None:
        """Applies each exit to the checks after it. In a test with no assertions, every call is a check."""
        body, helpers = self._walker.body, self._walker.declaration.outline.helpers
        calls = (call for call in body.calls if call.link.name in helpers or not body.assertions)
        positions = [*self._walker.check_positions, *(call.link.node.start_byte for call in calls)]
        body.is_partial |= len(self._exits) > _MOST_EXITS
        for skip, end, is_a_skip in self._exits[:_MOST_EXITS]:
            spared = range(skip.position, end)
            if is_a_skip:
                if any(position in spared for position in positions):
                    body.skips.append(skip)
                continue
            runs = skip.condition.negated()
            for index, assertion in enumerate(body.assertions):
                if assertion.position in spared:
                    body.assertions[index] = assertion._replace(condition=all_of([assertion.condition, runs]))
            for index, call in enumerate(body.calls):
                if call.link.node.start_byte in spared:
                    body.calls[index] = call._replace(condition=all_of([call.condition, runs]))


def _only_gives_up(node: Node) -> bool:
    """Whether the exit is all of its branch and returns nothing. Otherwise it is just one of the function's
    ways to answer."""
    statement = statement_of(node)
    is_first = statement.prev_named_sibling in (None, field(statement.parent or node, "condition"))
    return is_first and not node.named_child_count
