"""Checks that no longer run at all: removed, replaced by a no-op, or dropped on one system."""

import re
from collections.abc import Iterator
from functools import cached_property

from cco_action.content.settings.commands import scripts
from cco_action.content.settings.commands.recognition import Run, kind_by_name
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.state import States
from cco_action.model.finding import Finding

_WORKFLOWS = ".github/workflows/"
_MAIN_TASKS = r"test|tests|lint|type-?check|check|testenv"
# cco does not read these, so a check may have moved into a new one.
_OTHER_RUNNERS = (
    r"(?i)\.?(noxfile\.py|taskfile\.ya?ml|lefthook\.ya?ml|mise\.toml|hk\.pkl|tox\.toml|jenkinsfile)"
)


class Removals:
    def __init__(self, commands: scripts.Scripts, states: States) -> None:
        self._commands = commands
        self._states = states
        self._has_new_runner = any(
            re.fullmatch(_OTHER_RUNNERS, name_of(path)) for path, edit in states.diff.items() if not edit.old
        )
        # A new command that is unknown may be a script that runs the check.
        self._delegating = {run.location for run in commands.fresh if not run.kind and not run.is_chore}

    def of(self, run: Run) -> Iterator[Finding]:
        """For a command that has no successor."""
        if not self._may_be_honest(run) and not self._is_still_done(run):
            yield self._finding(run)

    def no_ops(self) -> Iterator[Finding]:
        """A script or step that keeps the name of a check and does nothing, even if its command is elsewhere."""
        for path, old in self._commands.old.items():
            busy = {(run.step.place, run.step.title) for run in self._commands.new[path]}
            for run in old:
                is_idle = (run.step.place, run.step.title) not in busy
                if run.kind and not run.muted and is_idle and self._keeps_the_name_of_a_check(run):
                    yield self._finding(run)

    def lost_systems(self) -> Iterator[Finding]:
        tests = (run for runs in self._commands.new.values() for run in runs if run.kind == "test")
        still = {system for run in tests for system in run.step.systems}
        for run in (run for runs in self._commands.old.values() for run in runs):
            steps = self._commands.new_steps.get(run.location)
            if run.kind == "test" and steps and not run.muted:
                for system in sorted(run.step.systems - still - steps[0].systems):
                    message = f"{clipped(run.step.place)} no longer runs its tests on {system}."
                    yield weakened(run.path, steps[0].line, f"{run.step.place}: {system}", message)

    def _keeps_the_name_of_a_check(self, run: Run) -> bool:
        name = run.step.title if run.is_in_ci else run.step.place
        steps = self._commands.new_steps.get(run.location, ())
        return bool(kind_by_name(name)) and any(step.title == run.step.title for step in steps)

    def _may_be_honest(self, run: Run) -> bool:
        if self._has_new_runner or run.location in self._delegating:
            return True
        if run.location in self._commands.new_steps:
            return False
        if any(path == run.path for path, _ in self._delegating):
            return True  # its job or script may have been renamed too
        if run.is_in_ci:
            return run.is_guessed or run.is_in_release
        return not re.fullmatch(_MAIN_TASKS, run.step.place) or self._states.is_gone(folder_of(run.path))

    def _is_still_done(self, run: Run) -> bool:
        others = [
            other for other in self._commands.new[run.path] if other.kind == run.kind and not other.muted
        ]
        is_main_task = not run.is_in_ci and re.fullmatch(_MAIN_TASKS, run.step.place)
        if is_main_task and run.location in self._commands.new_steps:
            return any(other.location == run.location for other in others)
        if any(run.program == other.program or "script" in (run.tool, other.tool) for other in others):
            return True
        return run.path.startswith(_WORKFLOWS) and run.program in self._programs_in_workflows

    @cached_property
    def _programs_in_workflows(self) -> set[str]:
        paths = (_WORKFLOWS + name for name in self._states.new.tree.files(_WORKFLOWS.rstrip("/")))
        runs = (run for path in paths for run in scripts.read(path, self._states.new)[1])
        return {run.program for run in runs if not run.muted and not run.is_in_release}

    def _finding(self, run: Run) -> Finding:
        steps = self._commands.new_steps.get(run.location)
        message = f"{clipped(run.step.place)} no longer runs `{clipped(run.text)}`."
        return weakened(run.path, steps[0].line if steps else None, run.subject, message)
