"""All commands in the changed files, before and after, and which of them differ."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from cco_action.content.counting import without
from cco_action.content.settings.commands.recognition import Run, runs_in
from cco_action.content.settings.commands.steps import Step, steps_of
from cco_action.content.settings.files import name_of
from cco_action.content.settings.state import State, States

_MAX_COMMANDS = 2000  # in one file


class Scripts:
    def __init__(self, paths: Sequence[str], states: States) -> None:
        self.old: dict[str, list[Run]] = {}  # by path
        self.new: dict[str, list[Run]] = {}
        self.new_steps: dict[tuple[str, str], list[Step]] = defaultdict(list)  # by path and place
        for path in paths:
            self._read(path, states)
        old = [run for runs in self.old.values() for run in runs]
        new = [run for runs in self.new.values() for run in runs]
        self.gone, self.fresh = _differing(old, new)

    def _read(self, path: str, states: States) -> None:
        old_steps, old = read(path, states.old)
        new_steps, new = read(path, states.new)
        if states.is_unreadable(path):
            return
        if name_of(path) == "maven.config" and not old_steps:
            old = runs_in(path, [Step("maven", "mvn test", 1)])  # its flags go to every run
        self.old[path], self.new[path] = old, new
        for step in new_steps:
            self.new_steps[path, step.place].append(step)


def read(path: str, state: State) -> tuple[list[Step], list[Run]]:
    steps = steps_of(path, state.document(path))
    lines = sum(step.script.count("\n") + 1 for step in steps)
    runs = runs_in(path, steps) if lines <= 5 * _MAX_COMMANDS else None
    if runs is None or len(runs) > _MAX_COMMANDS:
        state.problems[path] = "it has too many commands"
        return [], []
    return steps, runs


def _differing(old: list[Run], new: list[Run]) -> tuple[list[Run], list[Run]]:
    """Equal commands cancel out: first those in the same place, then those that moved."""
    for key in (_command_and_place, _command):
        old, new = without(old, new, key), without(new, old, key)
    return old, new


def _command(run: Run) -> Hashable:
    return run.words, bool(run.muted)


def _command_and_place(run: Run) -> Hashable:
    return _command(run), run.location
