"""All commands in the changed files, before and after, and which of them differ."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from itertools import chain, islice

from cco_action.content.counting import without_common
from cco_action.content.formats.document import Unreadable
from cco_action.content.settings.commands.recognition import ProgramRun, runs_in
from cco_action.content.settings.commands.steps import ScriptStep, steps_of
from cco_action.content.settings.files import holds_settings, name_of
from cco_action.content.settings.sides import BothSides, ChangeSide

# In one file.
_MAX_COMMANDS = 2000
_MAX_SCRIPT_CHARACTERS = 300_000
_MAX_FOLLOWED = 100  # commands behind one call


class Scripts:
    """The commands of the changed files. Those that only one side has are `gone` or `fresh`."""

    def __init__(self, paths: Sequence[str], sides: BothSides) -> None:
        self.old: dict[str, list[ProgramRun]] = {}  # by path
        self.new: dict[str, list[ProgramRun]] = {}
        self.new_steps: dict[tuple[str, str], list[ScriptStep]] = defaultdict(list)  # by path and place
        for path in paths:
            self._read(path, sides)
        old, new = (
            [run for runs in each_side.values() for run in runs if not run.is_for_people]
            for each_side in (self.old, self.new)
        )
        old, new = without_common(old, new, _command_and_place)
        # A call that only got other flags is compared as it is. Any other stands for what it leads to.
        kept_calls = set(map(_call, old)) & set(map(_call, new))
        old, new = (
            with_calls_followed(old, self.old, kept_calls),
            with_calls_followed(new, self.new, kept_calls),
        )
        old, new = without_common(old, new, _command_and_place)
        # A command may move, but not out of a main task that gets another in its place.
        replaced = set(map(_main_task, old)) & set(map(_main_task, new))
        self.gone, self.fresh = without_common(
            old, new, lambda run: (_command(run), _main_task(run) if _main_task(run) in replaced else None)
        )

    def _read(self, path: str, sides: BothSides) -> None:
        old_steps, old = read(path, sides.old)
        new_steps, new = read(path, sides.new)
        if sides.is_unreadable(path):
            return
        if name_of(path) == "maven.config" and not old_steps:
            old = runs_in(path, [ScriptStep("maven", "mvn test", 1)])  # its flags go to every run
        self.old[path], self.new[path] = old, new
        for step in new_steps:
            self.new_steps[path, step.place].append(step)


def read(path: str, side: ChangeSide) -> tuple[list[ScriptStep], list[ProgramRun]]:
    steps = steps_of(path, side.document(path))
    try:
        if len(steps) > 5 * _MAX_COMMANDS or sum(len(step.script) for step in steps) > _MAX_SCRIPT_CHARACTERS:
            raise Unreadable("its scripts are too long")
        if len(runs := runs_in(path, steps)) > _MAX_COMMANDS:
            raise Unreadable("it has too many commands")
    except Unreadable as error:
        side.problems[path] = str(error)
        return [], []
    return steps, runs


def with_calls_followed(
    runs: list[ProgramRun], by_path: dict[str, list[ProgramRun]], kept_calls: Container[Hashable] = ()
) -> list[ProgramRun]:
    """Replaces each call of the file's other tasks with the checks that it leads to, if it leads to any."""
    tasks: dict[tuple[str, str], list[ProgramRun]] = defaultdict(list)
    for run in chain.from_iterable(by_path.values()):
        tasks[run.location].append(run)
    found = []
    for run in runs:
        called = [] if _call(run) in kept_calls else islice(_commands_called_by(run, tasks), _MAX_FOLLOWED)
        found += [each for each in called if each.kind and not each.called_tasks] or [run]
    return found


def _commands_called_by(
    call: ProgramRun, tasks: dict[tuple[str, str], list[ProgramRun]]
) -> Iterator[ProgramRun]:
    """The commands of the tasks that it calls, and of those that they call, as if they stood in its place."""
    passed_on = call.words[call.words.index("--") + 1 :] if "--" in call.words else ()
    seen, callers = {call.step.place}, [call]
    for caller in callers:
        names = [name for name in caller.called_tasks if name not in seen]
        seen.update(names)
        for run in (run for name in names for run in tasks[call.path, name]):
            command = run.command._replace(
                muted=caller.muted or run.muted, is_retried=caller.is_retried or run.is_retried
            )
            callers.append(
                run._replace(words=run.words + passed_on, step=call.step, command=command, caller=call)
            )
            yield callers[-1]


def text_of(path: str, side: ChangeSide) -> str:
    """The file's text if it holds commands, and otherwise nothing."""
    return side.text(path) if holds_settings(path) and read(path, side)[0] else ""


def _call(run: ProgramRun) -> Hashable:
    return run.location, run.called_tasks


def _main_task(run: ProgramRun) -> Hashable:
    return (run.location, run.kind) if run.is_in_main_task and run.kind else None


def _command(run: ProgramRun) -> Hashable:
    return run.words, bool(run.muted), bool(run.command.masked), run.is_retried


def _command_and_place(run: ProgramRun) -> Hashable:
    return _command(run), run.location
