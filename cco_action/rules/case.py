"""What a rule is given."""

from copy import copy
from typing import TYPE_CHECKING

from cco_action.content.comparison import Reading
from cco_action.model.change import Change
from cco_action.policy.model import Policy
from cco_action.rules.context import Context
from cco_action.rules.evidence.runs import Runs
from cco_action.rules.tasks.binding import bind

if TYPE_CHECKING:
    from cco_action.content.retest.review import RetestReview


class Case:
    """A change and its context, with what several rules need worked out once."""

    def __init__(self, change: Change, context: Context, whole_change: Change | None = None) -> None:
        self.change = change  # what is judged
        self.whole_change = whole_change or change  # with the commits that are not
        self.context = context
        self.policy = context.policy
        self.binding = bind(change, context)
        self.scope = self.binding.scope
        self.runs = Runs(change, self.scope, context.remember)
        self.readings: dict[object, Reading] = {}  # by reader, since several rules share one
        self.results_review: RetestReview | None = None

    def under(self, policy: Policy) -> "Case":
        """The same case for a floor's rules. What has been read or worked out is shared."""
        case = copy(self)
        case.policy, case.context = policy, self.context._replace(policy=policy)
        return case
