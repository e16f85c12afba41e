"""The Policy: the built-in rules joined with the policy files. Lists are built on first use."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from cco_action.model.spelling import fold
from cco_action.policy import builtin, names
from cco_action.policy.document import Document
from cco_action.policy.glob import ANY_DEPTH
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.policy.task_settings import TaskSettings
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
        found = self._through_links(paths) if self._links else {}
        for each in reversed(self._lists):
            found |= each.select(paths)
        return found

    @cached_property
    def _by_target(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for link in reversed(self._links):
            found.setdefault(fold(link.target), []).append(link)
        return found

    def _through_links(self, paths: PathSet) -> dict[str, Pattern]:
        """A path at or below a link's target is also judged by its name through the link."""
        targets = sorted(self._by_target)
        ends = {target.rpartition("/")[2] for target in targets}
        found = {}
        for path in paths.paths if "" in ends else paths.holding(ends & paths.names):
            judged = (self.match(name, path in paths.links) for name in self._other_names(path))
            if pattern := next(filter(None, judged), None):
                found[path] = pattern
        for path in paths.links:
            folder = fold(path)
            below = targets[bisect_left(targets, folder + "/") : bisect_left(targets, folder + "0")]
            judged = (self.match(link.path, True) for target in below for link in self._by_target[target])
            if pattern := next(filter(None, judged), None):
                found[path] = pattern
        return found

    def _other_names(self, path: str) -> Iterator[str]:
        target = folded = fold(path)
        yield from (link.path for link in self._by_target.get(folded, ()))
        while target:
            target = target.rpartition("/")[0]
            rest = folded[len(target) :] if target else "/" + path
            yield from (link.path + rest for link in self._by_target.get(target, ()) if link.is_end)


def _branches(patterns: Iterable[Pattern]) -> Iterator[Pattern]:
    """People also name a branch by its full ref, or as their clone shows it."""
    for text, source in patterns:
        body = name = text.removeprefix("!")
        for prefix in ("refs/heads/", "refs/remotes/origin/", "remotes/origin/", "origin/"):
            if body.startswith(prefix):
                name = body.removeprefix(prefix) or ANY_DEPTH
        yield Pattern(text.removesuffix(body) + name, source)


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
        return (
            None
            if logins is None
            else [login.lower().removeprefix("@").replace("!@", "!") for login in logins]
        )

    # Whose change

    @cached_property
    def agent_branches(self) -> PatternList:
        return _listed(
            Dialect.BRANCH_DENY, builtin.AGENT_BRANCHES, _branches(self.config.patterns("agents", "branches"))
        )

    @cached_property
    def trusted_branches(self) -> PatternList:
        return _listed(Dialect.BRANCH_ALLOW, added=_branches(self.config.patterns("trusted_branches")))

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
        return None if named.lower() in ("", "none") else named

    def eval_profile(self, name: str | None) -> dict[str, Any] | None:
        profile: dict[str, Any] | None = self.document(names.EVALS).get("evals", name or "")
        return profile

    @property
    def route_names(self) -> list[str]:
        return list(self.document(names.ROUTER).get("workflows", default=()))

    def route(self, name: str) -> Route | None:
        router = self.document(names.ROUTER)
        return read_route(router, name) or read_route(router, self._route_spellings.get(name.lower(), name))

    @cached_property
    def _route_spellings(self) -> dict[str, str]:
        """Routes that differ only in case must be named exactly."""
        found: dict[str, str] = {}
        for name in self.route_names:
            found[name.lower()] = "" if name.lower() in found else name
        return found

    @cached_property
    def _branch_routes(self) -> tuple[PatternList, dict[Pattern, str]]:
        """Last to first, because in a list the last match decides."""
        routes: dict[Pattern, str] = {}
        for text, route in self.config.get("routes", default={}).items():
            (pattern,) = _branches([Pattern(text, self.config.source("routes", text))])
            if not text.startswith("!"):
                routes.setdefault(pattern, route)
        return PatternList(reversed(routes), Dialect.BRANCH_ALLOW), routes

    def route_of_branch(self, branch: str) -> tuple[str, Pattern] | None:
        """The first `routes` entry that matches: the route's name, and the entry."""
        patterns, routes = self._branch_routes
        found = patterns.match(branch)
        return (routes[found], found) if found else None
