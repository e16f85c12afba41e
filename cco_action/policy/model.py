"""The Policy: the built-in rules joined with the policy files. Lists are built on first use."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from cco_action.policy import builtin, names
from cco_action.policy.document import Document
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.policy.spelling import fold
from cco_action.policy.tasks import Route, Tasks, read_route


class Link(NamedTuple):
    """A symlink on the default branch, and a path that opening it passes through or ends at."""

    path: str
    target: str
    is_end: bool  # else the target is a further link on the way


class Denial:
    """Several lists that deny for one reason. A `!` in one lifts nothing in another."""

    def __init__(self, *lists: PatternList, links: Iterable[Link] = ()) -> None:
        self._lists = lists
        self._links = tuple(links)

    def match(self, path: str, link: bool = False) -> Pattern | None:
        return next((found for each in self._lists if (found := each.match(path, link))), None)

    def select(self, paths: PathSet) -> dict[str, Pattern]:
        found: dict[str, Pattern] = {}
        for link in self._links:
            found |= self._through(link, paths)
        for each in reversed(self._lists):
            found |= each.select(paths)
        return found

    def _through(self, link: Link, paths: PathSet) -> dict[str, Pattern]:
        """A path at or below a link's target is also judged by its name through the link."""
        target = fold(link.target)
        suspects = paths.holding({target.rpartition("/")[2]} & paths.names) if target else paths.paths
        found = {}
        for path in suspects:
            rest = fold(path)[len(target) :] if target else "/" + path
            if fold(path).startswith(target) and (not rest or (link.is_end and rest[0] == "/")):
                pattern = self.match(link.path + rest, path in paths.links)
                if pattern:
                    found[path] = pattern
        for path in paths.links:
            if target.startswith(fold(path) + "/") and (pattern := self.match(link.path, link=True)):
                found[path] = pattern
        return found


def _listed(dialect: Dialect, fixed: Iterable[str] = (), added: Iterable[Pattern] = ()) -> PatternList:
    return PatternList([*map(Pattern, fixed), *added], dialect)


class Policy:
    def __init__(self, documents: Mapping[str, Document], links: Iterable[Link] = ()) -> None:
        self.documents = documents
        self.links = tuple(links)
        self.config = self.document(names.CONFIG)
        self._write = self.document(names.WRITE_POLICY)
        self.tasks = Tasks(self.document(names.TASKS))
        self.warn_only: bool = self.config.get("mode") == "warn"
        self.judges_commits: bool = self.config.get("history") != "net"
        self.require_completion: bool = self.config.get("require_completion", default=False)
        self.approvals_at_merge: bool = self.config.get("approvals_at") == "merge"
        self.approver_logins: list[str] | None = self._logins("approvers", "logins")
        self.approver_keys: list[str] = self.config.get("approvers", "ssh", default=[])

    def document(self, file: str) -> Document:
        return self.documents.get(file) or Document(file, {}, {})

    def _logins(self, *keys: str) -> list[str] | None:
        logins = self.config.get(*keys)
        return None if logins is None else [login.lower().removeprefix("@") for login in logins]

    # Whose change

    @cached_property
    def agent_branches(self) -> PatternList:
        return _listed(
            Dialect.BRANCH_DENY, builtin.AGENT_BRANCHES, self.config.patterns("agents", "branches")
        )

    @cached_property
    def trusted_branches(self) -> PatternList:
        return _listed(Dialect.BRANCH_ALLOW, added=self.config.patterns("trusted_branches"))

    def trusts(self, branch: str) -> bool:
        """Beside the default branch. A wide pattern never makes an agent's branch trusted."""
        return bool(
            self.trusted_branches
            and self.trusted_branches.match(branch)
            and not self.agent_branches.match(branch)
        )

    def lists_as_agent(self, actor: str) -> bool:
        entries = (*map(str.lower, builtin.AGENT_ACTORS), *(self._logins("agents", "actors") or ()))
        return [entry for entry in entries if entry.removeprefix("!") == actor.lower()][-1:] == [
            actor.lower()
        ]

    def agent_actor(self, actor: str | None) -> str | None:
        """Why this login counts as an agent, if it does."""
        login = (actor or "").lower()
        if login and self.lists_as_agent(login):
            return f"{actor} is an agent actor"
        people = self._logins("agents", "everyone_except")
        if people is not None and login not in people:
            return f"{actor or 'an unknown actor'} is not in agents.everyone_except"
        return None

    # Paths

    @cached_property
    def protected(self) -> Denial:
        added = _listed(Dialect.DENY, added=self.config.patterns("protected"))
        fixed = _listed(Dialect.DENY, (*builtin.NESTED_GIT, *builtin.PROTECTED))
        return Denial(fixed, added, links=self.links)

    @cached_property
    def human_gated(self) -> Denial:
        return Denial(
            _listed(Dialect.DENY, builtin.POLICY),
            _listed(Dialect.DENY, builtin.HUMAN_GATED, self.config.patterns("human_gated")),
            self._write_list("forbidden_without_human_gate", Dialect.DENY_ACROSS),
            links=self.links,
        )

    @cached_property
    def immutable(self) -> PatternList:
        return self._write_list("immutable", Dialect.DENY_ACROSS)

    @cached_property
    def controlled(self) -> PatternList:
        return self._write_list("controlled", Dialect.ALLOW)

    @cached_property
    def receipt_required(self) -> PatternList:
        return self._write_list("require_receipt_for", Dialect.DENY_ACROSS)

    @cached_property
    def write_once(self) -> PatternList:
        return _listed(Dialect.DENY, added=self.config.patterns("write_once"))

    @cached_property
    def append_only(self) -> PatternList:
        return _listed(Dialect.DENY, added=self.config.patterns("append_only"))

    def _write_list(self, key: str, dialect: Dialect) -> PatternList:
        return _listed(dialect, added=self._write.patterns("write_policy", key))

    # Tasks

    @property
    def active_spec(self) -> str | None:
        named: str = self.document(names.SPECS).get("active_spec", default="")
        return None if named.lower() in ("", "none") else named

    def eval_profile(self, name: str | None) -> dict[str, Any] | None:
        profile: dict[str, Any] | None = self.document(names.EVALS).get("evals", name or "")
        return profile

    @property
    def route_names(self) -> list[str]:
        return list(self.document(names.ROUTER).get("workflows", default=()))

    def route(self, name: str) -> Route | None:
        return read_route(self.document(names.ROUTER), name)

    @cached_property
    def _branch_routes(self) -> list[tuple[PatternList, Any]]:
        return [
            (PatternList([Pattern(text, self.config.source("routes", text))], Dialect.BRANCH_ALLOW), route)
            for text, route in self.config.get("routes", default={}).items()
        ]

    def route_of_branch(self, branch: str) -> tuple[str, Pattern] | None:
        """The first `routes` entry that matches: the route's name, and the entry."""
        return next(
            ((route, found) for each, route in self._branch_routes if (found := each.match(branch))), None
        )
