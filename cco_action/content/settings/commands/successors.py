"""Follows each command that ran a check to its successor: is that muted, or are its flags weaker?"""

from collections.abc import Iterator, Sequence

from cco_action.content.formats.document import line_holding
from cco_action.content.settings import values
from cco_action.content.settings.commands.recognition import ProgramRun
from cco_action.content.settings.commands.removals import RemovedChecks
from cco_action.content.settings.commands.scripts import Scripts
from cco_action.content.settings.model import SettingName, Settings, SettingsPair, clipped, weakened
from cco_action.content.settings.sides import BothSides
from cco_action.content.settings.tools import TOOLS
from cco_action.model.finding import Finding

_PATHS = SettingName("paths")


def compare(paths: Sequence[str], sides: BothSides) -> tuple[list[Finding], list[SettingsPair]]:
    """The findings, and the flags that are still to be compared."""
    scripts = Scripts(paths, sides)
    removals = RemovedChecks(scripts, sides)
    found = [*removals.no_ops(), *removals.lost_systems()]
    fresh = _RelatedChecks([run for run in scripts.fresh if run.kind])
    gone = _RelatedChecks([run for run in scripts.gone if run.kind and not run.muted])
    moved = {run.words for run in gone.runs}
    arrived = (run for run in fresh.runs if run.words not in moved)
    pairs = [SettingsPair(TOOLS[run.tool], run.path, "", {}, _flags(run), is_judged=False) for run in arrived]
    kinds_taken_over = {
        run.kind for run in fresh.runs if not (run.muted or run.caller or gone.related_to(run))
    }

    for run in gone.runs:
        successors = fresh.related_to(run)
        if not successors:
            if run.kind not in kinds_taken_over:
                found += removals.of(run)
            continue
        if run.is_in_main_task:
            successors = [other for other in successors if other.location == run.location] or successors
        successor = max(successors, key=lambda other: _likeness(run, other))
        line = _line(successor, sides)
        found += _newly_muted_or_retried(run, successor, line)
        old, new = _flags(run), _flags(successor, line)
        if len(successors) > len(gone.related_to(successor)):
            # It may have become several runs. Of their flags, only the paths can be added up.
            if not all(_PATHS in _flags(other) for other in successors):
                continue
            old, new = (
                {name: each for name, each in flags.items() if name == _PATHS} for flags in (old, new)
            )
        if run.tool == successor.tool:
            pairs.append(SettingsPair(TOOLS[run.tool], successor.path, run.subject, old, new))
    return found, pairs


def _newly_muted_or_retried(run: ProgramRun, successor: ProgramRun, line: int | None) -> Iterator[Finding]:
    command = f"`{clipped(run.text)}` in `{clipped(run.step.place)}`"
    reason = successor.muted or ("" if run.command.masked else successor.command.masked)
    if reason and not (successor.is_in_release and successor.step.is_never_started):
        finding = weakened(successor.path, line, run.subject, f"{command} no longer counts: {reason}.")
        yield finding._replace(cause=f"Checks no longer count: {reason}.")
    elif successor.is_retried and not run.is_retried and run.kind == "test":
        retried = weakened(successor.path, line, run.subject, f"{command} is now run again when it fails.")
        yield retried._replace(kind="suppression_added")


class _RelatedChecks:
    """Finds the checks that may be another's earlier or later version: those with the same words, or of its
    kind and with the same program in one file or in the same place."""

    _MAX_RELATED = 50  # so that pairing stays linear

    def __init__(self, runs: list[ProgramRun]) -> None:
        self.runs = runs
        self._by_trait: dict[object, list[int]] = {}
        for number, run in enumerate(runs):
            for trait in self._traits(run):
                self._by_trait.setdefault(trait, []).append(number)

    def related_to(self, run: ProgramRun) -> list[ProgramRun]:
        groups = (self._by_trait.get(trait, [])[: self._MAX_RELATED] for trait in self._traits(run))
        return [self.runs[number] for number in sorted({number for group in groups for number in group})]

    def _traits(self, run: ProgramRun) -> list[object]:
        return [run.words, (run.kind, run.path, run.program), (run.kind, run.location)]


def _likeness(old: ProgramRun, new: ProgramRun) -> tuple[bool, bool, int, bool]:
    shared_words = len(set(old.words) & set(new.words))
    return old.program == new.program, old.location == new.location, shared_words, not new.muted


def _flags(run: ProgramRun, line: int | None = None) -> Settings:
    return values.of_command(TOOLS[run.tool], run.words, run.path, line)


def _line(run: ProgramRun, sides: BothSides) -> int | None:
    """The line of the command within its step, or of the step if that is muted as a whole."""
    if run.step.muted or "\n" not in run.step.script:
        return run.step.line
    return line_holding(sides.new.text(run.path), run.words[0], run.step.line)
