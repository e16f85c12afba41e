"""The policy's areas: approvers and levels of findings that hold for some paths only."""

from collections.abc import Iterable
from functools import cache, cached_property

from cco_action.model.finding import Approvers
from cco_action.policy.agent_lists import logins_at
from cco_action.policy.document import Document
from cco_action.policy.levels import MILDEST_FIRST, Level, Response, strictness
from cco_action.policy.patterns import Dialect, Pattern, PatternList


class Areas:
    """The `areas` of a policy. For each path and each setting, the last area that matches and has that setting decides."""

    def __init__(self, config: Document) -> None:
        self._config = config
        self._settings = config.get("areas", default={})
        self._that_set = cache(self._find_those_that_set)

    def __bool__(self) -> bool:
        return bool(self._settings)

    @cached_property
    def patterns(self) -> list[Pattern]:
        return [Pattern(text, self._config.source("areas", text)) for text in self._settings]

    def responses(self, area: Pattern) -> dict[str, Response]:
        responses: dict[str, Response] = self._settings[area.text].get("findings", {})
        return responses

    def reports(self, kind: str) -> bool:
        """Whether any area turns this kind on."""
        return any(each.get("findings", {}).get(kind, "off") != "off" for each in self._settings.values())

    def level(self, kind: str, path: str, general: Level) -> Level:
        """An area that loosens must match as it is written. One that tightens matches as a deny list does."""
        exact = self._that_set(kind, None).match(path)
        level = self.level_in(exact, kind) if exact else general
        for stricter in reversed(MILDEST_FIRST[strictness(level) + 1 :]):
            broad = self._that_set(kind, stricter).match(path)
            if broad and (not exact or self._positions[broad] > self._positions[exact]):
                return self.level_in(broad, kind)
        return level

    def level_in(self, area: Pattern, kind: str) -> Level:
        source = self._config.source("areas", area.text, "findings", kind)
        return Level(self.responses(area)[kind], source, area.text)

    @property
    def has_approvers(self) -> bool:
        return bool(self._with_approvers)

    def is_named(self, login: str) -> bool:
        """Whether any area has this person among its approvers."""
        named = (self.approvers_in(area) for area in self._with_approvers.patterns)
        return any(each and each.names and login.lower() in each.names for each in named)

    def approvers(self, path: str) -> Approvers | None:
        area = self._with_approvers.match(path)
        return self.approvers_in(area) if area else None

    def approvers_in(self, area: Pattern) -> Approvers | None:
        names = logins_at(self._config, "areas", area.text, "approvers")
        return None if names is None else Approvers(tuple(names), area.text, area.source)

    @cached_property
    def _with_approvers(self) -> PatternList:
        """Naming approvers tightens."""
        naming = (area for area in self.patterns if "approvers" in self._settings[area.text])
        return PatternList(naming, Dialect.DENY)

    def _find_those_that_set(self, kind: str, response: Response | None) -> PatternList:
        """To any response, matched as written; or to this one, matched broadly."""
        setting: Iterable[Pattern] = (area for area in self.patterns if kind in self.responses(area))
        if response is None:
            return PatternList(setting, Dialect.ALLOW)
        return PatternList((area for area in setting if self.responses(area)[kind] == response), Dialect.DENY)

    @cached_property
    def _positions(self) -> dict[Pattern, int]:
        return {area: position for position, area in enumerate(self.patterns)}
