"""The Policy: the built-in rules joined with the policy files. Lists are built on first use."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from cco_action.policy import builtin, names
from cco_action.policy.denial import Denial, Link
from cco_action.policy.document import Document
from cco_action.policy.patterns import ANY_DEPTH, Dialect, Pattern, PatternList
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.policy.stand_ins import with_stand_ins
from cco_action.policy.task_settings import TaskSettings
from cco_action.policy.tasks import Route, Tasks, read_route

__all__ = ["Link", "Policy", "Response", "short_branch"]

_BRANCH_PREFIXES = ("refs/heads/", "refs/remotes/origin/", "remotes/origin/", "origin/")

# What a kind of finding does: it blocks, blocks until a person approves, warns, or is not reported.
Response = Literal["refuse", "approve", "warn", "off"]


class Limit(NamedTuple):
    allowed: PatternList
    source: str


class Policy:
    def __init__(self, documents: Mapping[str, Document], links: Iterable[Link] = ()) -> None:
        self.documents = documents
        self.links = tuple(links)
        self.config = self.document(names.CONFIG)
        self.tasks = Tasks(self.document(names.TASKS))
        self.version: int = self.config.get("version", default=1)
        self.responses: dict[str, Response] = self.config.get("findings", default={})
        self.approves_by_review: bool = self.config.get("approvers", "reviews", default=False)
        self.warn_only: bool = self.config.get("mode") == "warn"
        self.judges_commits: bool = self.config.get("history") != "net"
        self.require_completion: bool = self.config.get("require_completion", default=False)
        self.approvals_at_merge: bool = self.config.get("approvals_at") == "merge"
        self.approver_logins = self._logins("approvers", "logins")
        self.approver_keys: list[str] = self.config.get("approvers", "ssh", default=[])

    def document(self, file: str) -> Document:
        """An empty one for a file that the project does not have."""
        return self.documents.get(file) or Document(file, {}, {})

    @cached_property
    def as_version_2(self) -> "Policy":
        """The same settings under version 2, to warn of what that would refuse."""
        if self.version == 2:
            return self
        return self.with_settings(version=2)

    def with_settings(self, **settings: Any) -> "Policy":
        """A copy with other values for these keys of the config."""
        config = self.config._replace(data={**self.config.data, **settings})
        return Policy({**self.documents, names.CONFIG: config}, self.links)

    # Who is an agent

    @cached_property
    def agent_branches(self) -> PatternList:
        added = map(short_branch, self.config.patterns("agents", "branches"))
        return PatternList([*self._built_in(builtin.AGENT_BRANCHES), *added], Dialect.BRANCH_DENY)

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
        """The last entry for the login decides, and one that starts with `!` decides against."""
        login = actor.lower()
        added = self._logins("agents", "actors") or []
        for entry in reversed(added):
            if entry.removeprefix("!") == login:
                return not entry.startswith("!")
        return login in self._built_in_actors

    @cached_property
    def _built_in_actors(self) -> set[str]:
        return set(map(str.lower, builtin.in_version(self.version, builtin.AGENT_ACTORS)))

    @cached_property
    def agent_emails(self) -> dict[str, bool]:
        """Whether each address that the policy lists is an agent's. A leading `!` says that it is not."""
        entries = self.config.get("agents", "emails", default=[])
        return {entry.lower().removeprefix("!"): not entry.startswith("!") for entry in entries}

    def agent_actor(self, actor: str | None) -> str | None:
        """Why this login counts as an agent, if it does."""
        if actor and self.lists_as_agent(actor):
            return f"{actor} is an agent actor"
        people = self._logins("agents", "everyone_except")
        login = (actor or "").lower()
        if people is not None and login not in people:
            return f"{actor or 'an unknown actor'} is not in agents.everyone_except"
        return None

    def _logins(self, *keys: str) -> list[str] | None:
        """In lower case, with no `@`. None if the key is not set, which differs from an empty list."""
        logins = self.config.get(*keys)
        if logins is None:
            return None
        return [login.lower().removeprefix("@").replace("!@", "!") for login in logins]

    # Paths

    @cached_property
    def protected(self) -> Denial:
        fixed = _guarding(_patterns(builtin.NESTED_GIT + builtin.PROTECTED))
        return Denial(fixed, _guarding(self.config.patterns("protected")), links=self.links)

    @cached_property
    def human_gated(self) -> Denial:
        # One list, so that a `!` in .cco.yaml can lift a built-in entry.
        liftable = self._built_in(builtin.HUMAN_GATED) + self.config.patterns("human_gated")
        written = self.document(names.WRITE_POLICY).patterns("write_policy", "forbidden_without_human_gate")
        return Denial(
            _guarding(_patterns(builtin.POLICY)),
            _guarding(liftable),
            _guarding(written, Dialect.DENY_ACROSS),
            links=self.links,
        )

    @cached_property
    def immutable(self) -> PatternList:
        written = self.document(names.WRITE_POLICY).patterns("write_policy", "immutable")
        return _guarding(written, Dialect.DENY_ACROSS)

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

    def _built_in(self, entries: Iterable[str]) -> list[Pattern]:
        return _patterns(builtin.in_version(self.version, entries))

    def _config_list(self, key: str) -> PatternList:
        return PatternList(self.config.patterns(key), Dialect.DENY)

    def _write_list(self, key: str, dialect: Dialect) -> PatternList:
        return PatternList(self.document(names.WRITE_POLICY).patterns("write_policy", key), dialect)

    # Local runs

    @cached_property
    def runner(self) -> RunnerSettings:
        return RunnerSettings.of(self.config)

    @property
    def command_allowlist(self) -> list[str]:
        return list(self.config.get("command_allowlist", default=()))

    # Tasks

    @cached_property
    def task_settings(self) -> TaskSettings:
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


def _guarding(patterns: list[Pattern], dialect: Dialect = Dialect.DENY) -> PatternList:
    return PatternList(with_stand_ins(patterns), dialect)


def short_branch(pattern: Pattern) -> Pattern:
    """People also name a branch by its full ref, or as their clone shows it."""
    negation = "!" if pattern.text.startswith("!") else ""
    for prefix in _BRANCH_PREFIXES:
        if pattern.text.startswith(negation + prefix):
            name = pattern.text.removeprefix(negation + prefix) or ANY_DEPTH
            return Pattern(negation + name, pattern.source)
    return pattern
