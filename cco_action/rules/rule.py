"""What a rule is."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cco_action.model.change import Role, Step
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.levels import Level, Response
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.context import ALL_STAGES, Stage

_ONLY_IN_HISTORY = "A later commit takes it back, but it stays in the history."
_ONLY_IN_THE_MERGE = "Files have moved on the base, so the merge would write here. Rebase on the base, then take this path out."


def _no_paths(paths: PathSet, policy: Policy) -> Iterable[str]:
    return ()


class Rule(NamedTuple):
    """One reason to object to a change, with its default level and its advice."""

    kind: str
    summary: str  # what it refuses, in one sentence
    advice: str  # what to do about a finding
    check: Callable[[Case], Iterable[Finding]]
    response: Response = "refuse"
    is_configurable: bool = False  # `findings` in the policy may choose another response
    stages: Sequence[Stage] = ALL_STAGES
    # The paths that it could object to in a change with no task and no route. Audit skips all others.
    watches: Callable[[PathSet, Policy], Iterable[str]] = _no_paths
    spares_evidence: bool = False  # it passes over files that a run's ledger vouches for
    reads_content: bool = False  # it parses files, which takes far longer than matching paths
    for_everyone: bool = False  # it also binds people, and warn mode does not soften it
    binds_history: bool = False  # no approval lifts it, even where a later commit takes the edit back
    needs_work: bool = True  # it passes over a branch that has nothing on it yet

    def level_under(self, policy: Policy, paths: Iterable[str] = ()) -> Level:
        """For a finding at these paths."""
        if self.is_configurable:
            return policy.level(self.kind, self.response, paths)
        return Level(self.response)

    def is_on_under(self, policy: Policy) -> bool:
        return not self.is_configurable or policy.reports(self.kind, self.response)

    def finding(self, entry: Pattern, message: str, advice: str = "") -> Finding:
        """A finding about the whole change. `entry` is the part of the policy that it breaks."""
        return Finding(
            self.kind,
            None,
            entry.text,
            entry.source,
            message,
            advice or self.advice,
            self.response == "approve",
        )

    def path_finding(self, path: str, entry: Pattern, message: str, steps: Sequence[Step]) -> Finding:
        """A finding about one path. `steps` are those that break the rule."""
        commit = next((step.after.root for step in steps if not step.final), None)
        finding = Finding(self.kind, path, entry.text, entry.source, message, self.advice, commit=commit)
        if not any(step.final for step in steps):
            return finding._replace(seen="history", message=f"{message} {_ONLY_IN_HISTORY}")
        if all(step.role is Role.MERGED for step in steps):
            return finding._replace(seen="merge", advice=_ONLY_IN_THE_MERGE)
        return finding

    def on_any_edit(self, case: Case, entries: Mapping[str, Pattern], message: str) -> Iterator[Finding]:
        """A finding for each of these paths, which no step may change at all."""
        for path, entry in entries.items():
            yield self.path_finding(path, entry, message, case.change.touching(path))
