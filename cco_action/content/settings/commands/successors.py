"""Follows each command that ran a check to its successor: is that muted, or are its flags weaker?"""

from collections.abc import Sequence

from cco_action.content.formats.document import line_holding
from cco_action.content.settings import values
from cco_action.content.settings.commands.recognition import Run
from cco_action.content.settings.commands.removals import Removals
from cco_action.content.settings.commands.scripts import Scripts
from cco_action.content.settings.model import Pair, Settings, clipped, weakened
from cco_action.content.settings.state import States
from cco_action.content.settings.tools import TOOLS
from cco_action.model.finding import Finding


def compare(paths: Sequence[str], states: States) -> tuple[list[Finding], list[Pair]]:
    """The findings, and the flags that are still to be compared."""
    scripts = Scripts(paths, states)
    removals = Removals(scripts, states)
    found = [*removals.no_ops(), *removals.lost_systems()]
    fresh = _Index([run for run in scripts.fresh if run.kind])
    gone = _Index([run for run in scripts.gone if run.kind and not run.muted])
    pairs = [Pair(TOOLS[run.tool], run.path, "", {}, _flags(run), is_judged=False) for run in fresh.runs]
    kinds_taken_over = {run.kind for run in fresh.runs if not run.muted and not gone.related_to(run)}

    for run in gone.runs:
        successors = fresh.related_to(run)
        if not successors:
            if run.kind not in kinds_taken_over:
                found += removals.of(run)
            continue
        successor = max(successors, key=lambda other: _likeness(run, other))
        line = _line(successor, states)
        if successor.muted and not (successor.is_in_release and successor.step.is_never_started):
            message = (
                f"`{clipped(run.text)}` in {clipped(run.step.place)} no longer counts: {successor.muted}."
            )
            found.append(weakened(successor.path, line, run.subject, message))
        # One run that became several, each with a part of the tests, still runs them all.
        is_split = len(successors) > len(gone.related_to(successor))
        if run.tool == successor.tool and not is_split:
            pairs.append(
                Pair(TOOLS[run.tool], successor.path, run.subject, _flags(run), _flags(successor, line))
            )
    return found, pairs


class _Index:
    """Checks of one kind are related if they have the same words, the same program in one file, or one place."""

    _MAX_RELATED = 50  # so that pairing stays linear

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self._by_trait: dict[object, list[int]] = {}
        for number, run in enumerate(runs):
            for trait in self._traits(run):
                self._by_trait.setdefault(trait, []).append(number)

    def related_to(self, run: Run) -> list[Run]:
        groups = (self._by_trait.get(trait, [])[: self._MAX_RELATED] for trait in self._traits(run))
        return [self.runs[number] for number in sorted({number for group in groups for number in group})]

    def _traits(self, run: Run) -> list[object]:
        return [run.words, (run.kind, run.path, run.program), (run.kind, run.location)]


def _likeness(old: Run, new: Run) -> tuple[bool, bool, int, bool]:
    shared_words = len(set(old.words) & set(new.words))
    return old.program == new.program, old.location == new.location, shared_words, not new.muted


def _flags(run: Run, line: int | None = None) -> Settings:
    return values.of_command(TOOLS[run.tool], run.words, run.path, line)


def _line(run: Run, states: States) -> int | None:
    """Of the command within its step, unless the step as a whole is muted."""
    if run.step.muted or "\n" not in run.step.script:
        return run.step.line
    return line_holding(states.new.text(run.path), run.words[0], run.step.line)
