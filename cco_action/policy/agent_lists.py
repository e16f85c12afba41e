"""Which branches, logins, addresses and marks one policy file takes for an agent's."""

from functools import cached_property

from cco_action.policy import agents, builtin
from cco_action.policy.branches import short_branch
from cco_action.policy.document import Document
from cco_action.policy.patterns import Dialect, Pattern, PatternList


class AgentLists:
    """One file's `agents` section, joined with the built-in lists or without them."""

    def __init__(self, config: Document, with_built_ins: bool = True) -> None:
        self._config = config
        self._with_built_ins = with_built_ins

    @cached_property
    def branches(self) -> PatternList:
        built_in = map(Pattern, builtin.AGENT_BRANCHES if self._with_built_ins else ())
        added = map(short_branch, self._config.patterns("agents", "branches"))
        return PatternList([*built_in, *added], Dialect.BRANCH_DENY)

    def has_login(self, login: str) -> bool:
        """The last entry for the login decides, and one that starts with `!` decides against."""
        login = login.lower()
        for entry in reversed(logins_at(self._config, "agents", "actors") or []):
            if entry.removeprefix("!") == login:
                return not entry.startswith("!")
        return self._with_built_ins and login in builtin.AGENT_ACTORS

    def leaves_out(self, login: str) -> bool:
        """Whether it lists all the people, and this login is not among them."""
        people = logins_at(self._config, "agents", "everyone_except")
        return people is not None and login.lower() not in people

    @cached_property
    def emails(self) -> dict[str, bool]:
        """Whether each address that it lists is an agent's. A leading `!` says that it is not."""
        entries = self._config.get("agents", "emails", default=[])
        return {entry.lower().removeprefix("!"): not entry.startswith("!") for entry in entries}

    def has_address(self, address: str, login: str | None) -> bool:
        """`login` is the one in a forge's no-reply address."""
        if address in self.emails:
            return self.emails[address]
        if login:
            return self.has_login(login)
        return self._with_built_ins and address in agents.BY_ADDRESS

    @property
    def marks(self) -> list[str]:
        marks: list[str] = self._config.get("agents", "marks", default=[])
        return marks

    @property
    def exemptions(self) -> list[Pattern]:
        """The entries that start with `!`."""
        lists = (self._config.patterns("agents", key) for key in ("branches", "actors", "emails"))
        return [entry for entries in lists for entry in entries if entry.text.startswith("!")]


def logins_at(config: Document, *keys: str) -> list[str] | None:
    """In lower case, with no `@` in front. None if the key is not set, which differs from an empty list."""
    logins = config.get(*keys)
    if logins is None:
        return None
    return [login.lower().removeprefix("@").replace("!@", "!") for login in logins]
