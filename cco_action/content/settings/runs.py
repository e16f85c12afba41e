"""Pairs the commands that run checks, before and after: was one muted, removed, or given weaker flags?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cco_action.content.formats.document import line_holding
from cco_action.content.settings import values
from cco_action.content.settings.commands import Run, kind_by_name, runs_of
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import Pair, Settings, clipped, weakened
from cco_action.content.settings.state import State, States
from cco_action.content.settings.steps import Step, steps_of
from cco_action.content.settings.tools import TOOLS
from cco_action.model.finding import Finding

_WORKFLOWS = ".github/workflows"
_MAX_CANDIDATES = 200  # so that pairing stays linear
_MAIN_TASKS = r"test|tests|lint|type-?check|check|testenv"


class Runs:
    def __init__(self, paths: Sequence[str], states: States) -> None:
        self.states = states
        self.findings: list[Finding] = []
        self.pairs: list[Pair] = []
        self._new_steps: dict[tuple[str, str], list[Step]] = {}
        self._old: list[Run] = []
        self._new: list[Run] = []
        for path in paths:
            self._read(path)
        self._fresh = _without(self._new, self._old)
        self._gone = _without(self._old, self._new)

    def _read(self, path: str) -> None:
        old = steps_of(path, self.states.old.document(path))
        new = steps_of(path, self.states.new.document(path))
        if self.states.is_unreadable(path):
            return
        if name_of(path) == "maven.config" and not old:
            old = [Step("maven", "mvn test", 1)]  # its flags go to every run
        self._old += _runs(path, old)
        self._new += _runs(path, new)
        for step in new:
            self._new_steps.setdefault((path, step.place), []).append(step)

    def compare(self) -> None:
        fresh_checks = [run for run in self._fresh if run.kind][:_MAX_CANDIDATES]
        for run in self._gone:
            if run.kind and not run.muted:
                self._follow(run, [other for other in fresh_checks if other.kind == run.kind])
        self.pairs += [Pair(TOOLS[run.tool], run.path, "", {}, _flags(run), False) for run in fresh_checks]
        self.findings += self._lost_systems()

    def _follow(self, run: Run, candidates: list[Run]) -> None:
        successors = [other for other in candidates if _continues(run, other)]
        if not successors:
            if not any(not other.muted for other in candidates) and self._is_removed(run):
                self.findings.append(self._removal(run))
            return
        successor = max(successors, key=lambda other: _likeness(run, other))
        if successor.muted and not any(other.text == run.text and not other.muted for other in successors):
            message = (
                f"`{clipped(run.text)}` in {clipped(run.step.place)} can no longer fail: {successor.muted}."
            )
            self.findings.append(
                weakened(successor.path, _line(successor, self.states.new), _subject(run), message)
            )
        # One run that became several, each with a part of the tests, still runs them all.
        is_split = len(successors) > sum(
            _continues(other, successor) for other in self._gone[:_MAX_CANDIDATES]
        )
        if run.tool == successor.tool and not is_split:
            new = _flags(successor, _line(successor, self.states.new))
            self.pairs.append(Pair(TOOLS[run.tool], successor.path, _subject(run), _flags(run), new))

    def _is_removed(self, run: Run) -> bool:
        path, place = run.path, run.step.place
        if not self.states.new.has_folder(folder_of(path)) and not path.startswith(".github/"):
            return False  # with its package
        if (path, place) in self._new_steps:
            if any(other.path == path and other.step.place == place and not other.kind and _may_check(other)
                   for other in self._fresh):  # fmt: skip
                return False
            if re.fullmatch(_MAIN_TASKS, place) and not path.endswith((".yml", ".yaml")):
                return not any(_same_place(run, other) and other.kind == run.kind for other in self._new)
        elif not path.endswith((".yml", ".yaml")) and not re.fullmatch(_MAIN_TASKS, place):
            return False  # a script for people's convenience
        elif any(_may_check(other) and other.path == path for other in self._fresh if not other.kind):
            return False
        return not any(other.kind == run.kind and not other.muted for other in self._remaining(run))

    def _remaining(self, run: Run) -> Iterator[Run]:
        """What may still do the same work: in its file, or with the same program in another workflow."""
        yield from (other for other in self._new if other.path == run.path and _overlap(run, other))
        if run.path.startswith(_WORKFLOWS):
            for name in self.states.new.tree.files(_WORKFLOWS):
                path = f"{_WORKFLOWS}/{name}"
                others = _runs(path, steps_of(path, self.states.new.document(path)))
                yield from (other for other in others if other.program == run.program)

    def _removal(self, run: Run) -> Finding:
        steps = self._new_steps.get((run.path, run.step.place))
        message = f"{clipped(run.step.place)} no longer runs `{clipped(run.text)}`."
        return weakened(run.path, steps[0].line if steps else None, _subject(run), message)

    def _lost_systems(self) -> Iterator[Finding]:
        still = {system for run in self._new if run.kind == "test" for system in run.step.systems}
        for run in self._old:
            steps = self._new_steps.get((run.path, run.step.place))
            if run.kind == "test" and steps and not run.muted:
                for system in sorted(run.step.systems - still - steps[0].systems):
                    message = f"{clipped(run.step.place)} no longer runs its tests on {system}."
                    yield weakened(run.path, steps[0].line, f"{run.step.place}: {system}", message)


def _runs(path: str, steps: list[Step]) -> list[Run]:
    places: dict[str, list[Run]] = {}
    for step in steps:
        places.setdefault(step.place, []).extend(_named(step.title, list(runs_of(path, step))))
    return [run for place, runs in places.items() for run in _named(place, runs)]


def _named(name: str, runs: list[Run]) -> list[Run]:
    """Under the name of a check, the last command is taken for one, if no other is known."""
    candidates = [index for index, run in enumerate(runs) if _may_check(run)]
    if candidates and not any(run.kind for run in runs):
        runs[candidates[-1]] = runs[candidates[-1]]._replace(kind=kind_by_name(name))
    return runs


def _may_check(run: Run) -> bool:
    """Not a chore, so it may be a script that runs the check."""
    chores = (
        r"(rm|mkdir|cp|mv|cat|git|chmod|touch|curl|grep|find|kill|pkill|docker|actions/\S+|\[+|if|test)( |$)"
    )
    return not re.match(chores, run.text) and not re.search(r"\b(install|ci|sync|setup)\b", run.text)


def _without(runs: list[Run], others: list[Run]) -> list[Run]:
    """Those with no equal among the others: first in the same place, then anywhere."""
    for with_place in (True, False):
        common = Counter(_identity(run, with_place) for run in runs)
        common &= Counter(_identity(run, with_place) for run in others)
        runs, others = _less(runs, common.copy(), with_place), _less(others, common, with_place)
    return runs


def _less(runs: list[Run], common: Counter[object], with_place: bool) -> list[Run]:
    left = []
    for run in runs:
        common[_identity(run, with_place)] -= 1
        if common[_identity(run, with_place)] < 0:
            left.append(run)
    return left


def _identity(run: Run, with_place: bool) -> object:
    return run.words, bool(run.muted), with_place and (run.path, run.step.place)


def _same_place(old: Run, new: Run) -> bool:
    return (old.path, old.step.place) == (new.path, new.step.place)


def _continues(old: Run, new: Run) -> bool:
    return (
        old.text == new.text or (old.path == new.path and old.program == new.program) or _same_place(old, new)
    )


def _overlap(old: Run, new: Run) -> bool:
    return old.program == new.program or "script" in (old.tool, new.tool)


def _likeness(old: Run, new: Run) -> tuple[bool, bool, int]:
    return old.program == new.program, _same_place(old, new), len(set(old.words) & set(new.words))


def _subject(run: Run) -> str:
    return f"{run.step.place}: {run.program}"


def _flags(run: Run, line: int | None = None) -> Settings:
    return values.of_command(TOOLS[run.tool], run.words, run.path, line)


def _line(run: Run, state: State) -> int | None:
    """Of the command within its step, unless the step as a whole is muted."""
    if run.step.muted or "\n" not in run.step.script:
        return run.step.line
    return line_holding(state.text(run.path), run.words[0], run.step.line)
