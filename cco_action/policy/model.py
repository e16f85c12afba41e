"""The Policy: the built-in rules joined with the policy files. Lists are built on first use."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from cco_action.model.finding import GENERAL_APPROVERS, Approvers
from cco_action.model.paths import PathSet
from cco_action.policy import builtin, names
from cco_action.policy.agent_lists import AgentLists, logins_at
from cco_action.policy.areas import Areas
from cco_action.policy.branches import short_branch
from cco_action.policy.denial import Denial, Link
from cco_action.policy.document import Document
from cco_action.policy.levels import Level, Response, strictness
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.retest_settings import RetestSettings
from cco_action.policy.stand_ins import with_stand_ins
from cco_action.policy.tasks import Route, Tasks, read_route

if TYPE_CHECKING:  # the hooks never need these
    from cco_action.policy.runner_settings import RunnerSettings
    from cco_action.policy.task_settings import TaskSettings

__all__ = ["Link", "Policy", "Response", "guarding"]


class Limit(NamedTuple):
    """The only paths that one agent may change."""

    allowed: PatternList
    source: str


class Policy:
    """All of a repository's rules and settings."""

    def __init__(
        self, documents: Mapping[str, Document], links: Iterable[Link] = (), floors: Iterable[Document] = ()
    ) -> None:
        """`floors` come from outside the repository. They add to who is an agent here, and `FloorPolicy` has the rest."""
        self.documents = documents
        self.links = tuple(links)
        self.floors = tuple(floors)
        self.config = self.document(names.CONFIG)
        self.tasks = Tasks(self.document(names.TASKS))
        self.responses: dict[str, Response] = self.config.get("findings", default={})
        self.approves_by_review: bool = self.config.get("approvers", "reviews", default=False)
        self.warn_only: bool = self.config.get("mode") == "warn"
        self.judges_commits: bool = self.config.get("history") != "net"
        self.require_completion: bool = self.config.get("require_completion", default=False)
        self.approvals_at_merge: bool = self.config.get("approvals_at") == "merge"
        self.approver_logins = logins_at(self.config, "approvers", "logins")
        self.approver_keys: list[str] = self.config.get("approvers", "ssh", default=[])

    def document(self, file: str) -> Document:
        """An empty one for a file that the project does not have."""
        return self.documents.get(file) or Document(file, {}, {})

    def with_settings(self, **settings: Any) -> "Policy":
        """A copy with other values for these keys of the config."""
        config = self.config._replace(data={**self.config.data, **settings})
        return Policy({**self.documents, names.CONFIG: config}, self.links, self.floors)

    # Who is an agent

    @cached_property
    def agent_lists(self) -> list[AgentLists]:
        """Whatever one of them takes for an agent's is one. The first is the repository's own."""
        return [AgentLists(self.config), *map(AgentLists, self.floors)]

    @cached_property
    def agent_branches(self) -> Denial:
        return Denial(*(each.branches for each in self.agent_lists))

    @cached_property
    def trusted_branches(self) -> PatternList:
        patterns = map(short_branch, self.config.patterns("trusted_branches"))
        return PatternList(patterns, Dialect.BRANCH_ALLOW)

    def trusts(self, branch: str) -> bool:
        """Beside the default branch. A wide pattern never makes an agent's branch trusted."""
        if not self.trusted_branches or not self.trusted_branches.match(branch):
            return False
        return not self.agent_branches.match(branch)

    def lists_as_agent(self, actor: str) -> bool:
        return any(each.has_login(actor) for each in self.agent_lists)

    def agent_actor(self, actor: str | None) -> str | None:
        """Why this login counts as an agent, if it does."""
        if actor and self.lists_as_agent(actor):
            return f"{actor} is an agent actor"
        if any(each.leaves_out(actor or "") for each in self.agent_lists):
            return f"{actor or 'an unknown actor'} is not in agents.everyone_except"
        return None

    @cached_property
    def agent_marks(self) -> list[str]:
        return [mark for each in self.agent_lists for mark in each.marks]

    # What a finding does, and who may lift it

    @cached_property
    def areas(self) -> Areas:
        return Areas(self.config)

    def level(self, kind: str, default: Response, paths: Iterable[str] = ()) -> Level:
        """For a finding at these paths. The strictest counts, so that a move to another area gains nothing."""
        general = Level(default)
        if kind in self.responses:
            general = Level(self.responses[kind], self.config.source("findings", kind))
        if not self.areas:
            return general
        return max((self._level_at(kind, path, general) for path in paths), key=strictness, default=general)

    def _level_at(self, kind: str, path: str, general: Level) -> Level:
        level = self.areas.level(kind, path, general)
        loosens = strictness(level) < strictness(general)
        return general if loosens and self.is_policy_file(path) else level

    def reports(self, kind: str, default: Response) -> bool:
        """Whether this kind is on for any path."""
        return self.responses.get(kind, default) != "off" or self.areas.reports(kind)

    def approvers_for(self, paths: Iterable[str]) -> tuple[Approvers, ...]:
        """A finding at these paths needs an approval from one person of each."""
        needed = []
        for path in paths if self.areas else ():
            of_the_area = self.areas.approvers(path)
            if of_the_area:
                needed.append(of_the_area)
            # An area's approver could otherwise approve a policy that gives them every right.
            if not of_the_area or self.is_policy_file(path):
                needed.append(GENERAL_APPROVERS)
        return tuple(dict.fromkeys(needed)) or (GENERAL_APPROVERS,)

    def is_policy_file(self, path: str) -> bool:
        return bool(self._policy_files.select(PathSet([path])))

    @cached_property
    def _policy_files(self) -> Denial:
        return Denial(guarding(_patterns(builtin.POLICY)), links=self.links)

    # Paths

    @cached_property
    def protected(self) -> Denial:
        fixed = guarding(_patterns(builtin.NESTED_GIT + builtin.PROTECTED))
        return Denial(fixed, guarding(self.config.patterns("protected")), links=self.links)

    @cached_property
    def human_gated(self) -> Denial:
        # One list, so that a `!` in .cco.yaml can lift a built-in entry.
        liftable = _patterns(builtin.HUMAN_GATED) + self.config.patterns("human_gated")
        written = self.document(names.WRITE_POLICY).patterns("write_policy", "forbidden_without_human_gate")
        return Denial(
            guarding(_patterns(builtin.POLICY)),
            guarding(liftable),
            guarding(written, Dialect.DENY_ACROSS),
            links=self.links,
        )

    @cached_property
    def immutable(self) -> PatternList:
        written = self.document(names.WRITE_POLICY).patterns("write_policy", "immutable")
        return guarding(written, Dialect.DENY_ACROSS)

    @cached_property
    def controlled(self) -> PatternList:
        return self._write_list("controlled", Dialect.ALLOW)

    @cached_property
    def receipt_required(self) -> PatternList:
        return self._write_list("require_receipt_for", Dialect.DENY_ACROSS)

    @cached_property
    def write_once(self) -> PatternList:
        return self._config_list("write_once")

    @cached_property
    def append_only(self) -> PatternList:
        return self._config_list("append_only")

    @cached_property
    def limits(self) -> dict[str, Limit]:
        """By an agent's short name, or "*"."""
        return {
            agent: Limit(
                PatternList(self.config.patterns("limits", agent, "allow"), Dialect.ALLOW),
                self.config.source("limits", agent),
            )
            for agent in self.config.get("limits", default={})
        }

    def limit_for(self, agent: str) -> Limit | None:
        return self.limits.get(agent) or self.limits.get("*")

    def _config_list(self, key: str) -> PatternList:
        return PatternList(self.config.patterns(key), Dialect.DENY)

    def _write_list(self, key: str, dialect: Dialect) -> PatternList:
        return PatternList(self.document(names.WRITE_POLICY).patterns("write_policy", key), dialect)

    @cached_property
    def tests(self) -> RetestSettings:
        return RetestSettings.of(self.config)

    # Local runs

    @cached_property
    def runner(self) -> "RunnerSettings":
        from cco_action.policy.runner_settings import RunnerSettings

        return RunnerSettings.of(self.config)

    # Tasks

    @cached_property
    def task_settings(self) -> "TaskSettings":
        from cco_action.policy.task_settings import TaskSettings

        return TaskSettings(self.documents)

    @property
    def active_spec(self) -> str | None:
        named: str = self.document(names.SPECS).get("active_spec", default="")
        if named.lower() in ("", "none"):
            return None
        return named

    def eval_profile(self, name: str | None) -> dict[str, Any] | None:
        profile: dict[str, Any] | None = self.document(names.EVALS).get("evals", name or "")
        return profile

    @property
    def route_names(self) -> list[str]:
        return list(self.document(names.ROUTER).get("workflows", default=()))

    def route(self, name: str) -> Route | None:
        """By its name in any letter case. Routes that differ only in case must be named exactly."""
        router = self.document(names.ROUTER)
        if route := read_route(router, name):
            return route
        spellings = self._route_spellings.get(name.lower(), [])
        if len(spellings) != 1:
            return None
        return read_route(router, spellings[0])

    def route_of_branch(self, branch: str) -> tuple[str, Pattern] | None:
        """The first `routes` entry that matches: the route's name, and the entry."""
        pattern = self._routed_branches.match(branch)
        if not pattern:
            return None
        return self._route_by_pattern[pattern], pattern

    @cached_property
    def _route_spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.route_names:
            spellings.setdefault(name.lower(), []).append(name)
        return spellings

    @cached_property
    def _route_by_pattern(self) -> dict[Pattern, str]:
        routes: dict[Pattern, str] = {}
        for text, route in self.config.get("routes", default={}).items():
            if not text.startswith("!"):
                pattern = Pattern(text, self.config.source("routes", text))
                routes.setdefault(short_branch(pattern), route)
        return routes

    @cached_property
    def _routed_branches(self) -> PatternList:
        # In `routes` the first match decides, and in a PatternList the last.
        return PatternList(reversed(self._route_by_pattern), Dialect.BRANCH_ALLOW)


def _patterns(texts: Iterable[str]) -> list[Pattern]:
    return [Pattern(text) for text in texts]


def guarding(patterns: list[Pattern], dialect: Dialect = Dialect.DENY) -> PatternList:
    return PatternList(with_stand_ins(patterns), dialect)
