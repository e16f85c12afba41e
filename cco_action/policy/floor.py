"""An organisation's floor: rules from outside the repository, which the repository can only tighten.

A change is judged twice over: by the repository's own rules, and by each floor's. The graver finding stands.
"""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from cco_action.policy.agent_lists import AgentLists
from cco_action.policy.denial import Denial
from cco_action.policy.document import Document
from cco_action.policy.levels import Level, Response, strictness
from cco_action.policy.model import Policy, guarding
from cco_action.policy.patterns import BUILT_IN, Dialect, Pattern, PatternList

# The kind of finding that each list of paths gives.
KIND_BY_LIST = {
    "protected": "protected_path",
    "human_gated": "human_gate_required",
    "write_once": "immutable_path",
    "append_only": "immutable_path",
}


class FloorPolicy(Policy):
    """The policy that one floor's findings are made under. Approvers, tasks and tests are still the repository's."""

    def __init__(self, repository: Policy, floor: Document) -> None:
        super().__init__(repository.documents, repository.links, repository.floors)
        self.floor = floor
        self.judges_commits = True
        self._repository = repository
        self.lists_for = cache(self._find_lists_for)
        self.floor_responses: dict[str, Response] = floor.get("findings", default={})

    @cached_property
    def kinds(self) -> set[str]:
        """Those that it has a say in."""
        by_lists = {kind for key, kind in KIND_BY_LIST.items() if self.floor.get(key)}
        return by_lists | {kind for kind, response in self.floor_responses.items() if response != "off"}

    def wrote(self, source: str) -> bool:
        return source.startswith(f"{self.floor.file}:")

    def level(self, kind: str, default: Response, paths: Iterable[str] = ()) -> Level:
        """The floor's. For the paths that it lists, the repository may have set a stricter one."""
        level = Level(default)
        if kind in self.floor_responses:
            level = Level(self.floor_responses[kind], self.floor.source("findings", kind))
        # On any other path, the repository's own rules make a finding at their own level.
        listed = [path for path in paths if self.lists_for(kind).match(path)]
        of_the_repository = self._repository.level(kind, default, listed)
        if not listed or self._repository.warn_only or of_the_repository.source == BUILT_IN:
            return level
        return max(level, of_the_repository, key=strictness)

    def _find_lists_for(self, kind: str) -> Denial:
        """The floor's own lists of paths that give this kind of finding."""
        keys = (key for key, its_kind in KIND_BY_LIST.items() if its_kind == kind)
        return Denial(*(guarding(self.floor.patterns(key)) for key in keys))

    def reports(self, kind: str, default: Response) -> bool:
        return kind in self.kinds

    # A level that the floor sets for a kind holds for the built-in and the repository's paths too.

    @cached_property
    def protected(self) -> Denial:
        others = self._repository.protected.lists if "protected_path" in self.floor_responses else ()
        return Denial(guarding(self.floor.patterns("protected")), *others, links=self.links)

    @cached_property
    def human_gated(self) -> Denial:
        return Denial(guarding(self.floor.patterns("human_gated")), links=self.links)

    @cached_property
    def immutable(self) -> PatternList:
        if "immutable_path" in self.floor_responses:
            return self._repository.immutable
        return PatternList([], Dialect.DENY)

    def _config_list(self, key: str) -> PatternList:
        """The floor's entries come last, so that no `!` of the repository lifts them."""
        others: list[Pattern] = self.config.patterns(key) if "immutable_path" in self.floor_responses else []
        return PatternList([*others, *self.floor.patterns(key)], Dialect.DENY)


class OwnPolicy(Policy):
    """The policy of the repository's own rules. For those, its `!` entries may still take a built-in agent away."""

    @cached_property
    def agent_lists(self) -> list[AgentLists]:
        return [AgentLists(self.config), *(AgentLists(floor, with_built_ins=False) for floor in self.floors)]


@lru_cache(maxsize=8)  # each branch of a push asks, and a new one would compile its patterns again
def floor_policies(policy: Policy) -> tuple[FloorPolicy, ...]:
    return tuple(FloorPolicy(policy, floor) for floor in policy.floors)


def with_floors(policy: Policy) -> list[Policy]:
    """Every policy that a change is judged by."""
    return [policy, *floor_policies(policy)]


def own_policy(policy: Policy) -> Policy:
    if policy.floors and policy.agent_lists[0].exemptions:
        return OwnPolicy(policy.documents, policy.links, policy.floors)
    return policy


def has_floor_rules(policy: Policy) -> bool:
    """A floor that only names agents has none."""
    return any(floor.kinds for floor in floor_policies(policy))
