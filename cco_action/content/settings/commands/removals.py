"""Checks that no longer run at all: removed, replaced by a no-op, or dropped on one system."""

import re
from collections.abc import Iterator
from functools import cached_property

from cco_action.content.settings.commands import scripts
from cco_action.content.settings.commands.recognition import ProgramRun, kind_by_name
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.sides import BothSides
from cco_action.model.finding import Finding

_WORKFLOWS = ".github/workflows/"
# cco does not read these, so a check that one of them names may have moved there.
_OTHER_RUNNERS = (
    r"(?i)\.?(noxfile\.py|taskfile\.ya?ml|lefthook\.ya?ml|mise\.toml|hk\.pkl|tox\.toml|jenkinsfile)"
)


class RemovedChecks:
    """Gives the findings for the checks that a change takes out of its scripts."""

    def __init__(self, commands: scripts.Scripts, sides: BothSides) -> None:
        self._commands = commands
        self._sides = sides
        others = (path for path in sides.diff if re.fullmatch(_OTHER_RUNNERS, name_of(path)))
        self._other_runners = "".join(map(sides.new.text, others))
        # A new command that is unknown may be a script that runs the check.
        self._delegating = {run.location for run in commands.fresh if not run.kind and not run.is_chore}

    def of(self, run: ProgramRun) -> Iterator[Finding]:
        """The finding for a command that has no successor, unless something makes up for it."""
        others = [other for other in self._remaining(run) if other.kind == run.kind and not other.muted]
        if self._may_be_honest(run) or any(_does_the_same(other, run) for other in others):
            return
        if run.path.startswith(_WORKFLOWS) and any(
            _does_the_same(other, run) for other in self._in_workflows
        ):
            return
        # cco cannot see what a script of another file runs, so one of the same kind may make up for it.
        is_proved = not any("script" in (run.tool, other.tool) for other in others)
        is_an_error = is_proved or (run.is_in_main_task and not run.is_guessed)
        finding = self._finding(run)
        yield finding if is_an_error else finding.as_warning()

    def no_ops(self) -> Iterator[Finding]:
        """A script or step that keeps the name of a check and does nothing, even if its command is elsewhere."""
        for path, old in self._commands.old.items():
            busy = {(run.step.place, run.step.title) for run in self._commands.new[path]}
            for run in old:
                is_idle = (run.step.place, run.step.title) not in busy
                was_a_check = run.kind and not run.muted and not run.is_for_people
                if was_a_check and is_idle and self._keeps_the_name_of_a_check(run):
                    yield self._finding(run)

    def lost_systems(self) -> Iterator[Finding]:
        tests = (run for runs in self._commands.new.values() for run in runs if run.kind == "test")
        still = {system for run in tests for system in run.step.systems}
        for run in (run for runs in self._commands.old.values() for run in runs):
            steps = self._commands.new_steps.get(run.location)
            if run.kind == "test" and steps and not run.muted:
                for system in sorted(run.step.systems - still - steps[0].systems):
                    message = f"`{clipped(run.step.place)}` no longer runs its tests on {system}."
                    yield weakened(run.path, steps[0].line, f"{run.step.place}: {system}", message)

    def _keeps_the_name_of_a_check(self, run: ProgramRun) -> bool:
        name = run.step.title if run.is_in_ci else run.step.place
        steps = self._commands.new_steps.get(run.location, ())
        return bool(kind_by_name(name)) and any(step.title == run.step.title for step in steps)

    def _may_be_honest(self, run: ProgramRun) -> bool:
        if run.words[0] in self._other_runners or run.location in self._delegating:
            return True
        if run.location in self._commands.new_steps:
            return False
        old_places = {other.step.place for other in self._commands.old[run.path]}
        if any(path == run.path and place not in old_places for path, place in self._delegating):
            return True  # its job or script may have been renamed too
        if run.is_in_ci:
            return run.is_guessed or run.is_in_release
        return not run.is_in_main_task or self._sides.is_gone(folder_of(run.path))

    def _remaining(self, run: ProgramRun) -> list[ProgramRun]:
        """The commands that could stand in for it."""
        if run.is_in_main_task and run.location in self._commands.new_steps:
            return [other for other in self._in_main_tasks if other.location == run.location]
        return self._commands.new[run.path]

    @cached_property
    def _in_main_tasks(self) -> list[ProgramRun]:
        runs = [run for runs in self._commands.new.values() for run in runs if run.is_in_main_task]
        return scripts.with_calls_followed(runs, self._commands.new)

    @cached_property
    def _in_workflows(self) -> list[ProgramRun]:
        paths = (_WORKFLOWS + name for name in self._sides.new.names_in(_WORKFLOWS))
        runs = (run for path in paths for run in scripts.read(path, self._sides.new)[1])
        return [run for run in runs if run.kind and not run.muted and not run.is_in_release]

    def _finding(self, run: ProgramRun) -> Finding:
        steps = self._commands.new_steps.get(run.location)
        message = f"`{clipped(run.step.place)}` no longer runs `{clipped((run.caller or run).text)}`."
        finding = weakened(run.path, steps[0].line if steps else None, run.subject, message)
        if self._sides.new.tree.file(run.path):
            return finding
        return finding._replace(cause="The file is gone, with its checks.")


def _does_the_same(other: ProgramRun, run: ProgramRun) -> bool:
    """Whether the other command runs the same program, and is not kept to other paths."""
    if other.program != run.program:
        return False
    own, theirs = (
        [word.strip("./") for word in each.words[1:] if re.match(r"[\w.]+/[\w./-]*$", word)]
        for each in (run, other)
    )
    if not theirs or "" in theirs:  # it runs on everything
        return True
    return bool(own) and all(path.startswith(tuple(theirs)) for path in own)
