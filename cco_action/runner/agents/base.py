"""What the runner needs to know of any agent."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.execution.sandbox.access import Access
from cco_action.runner.agents.events import Event, as_cost, read_events
from cco_action.runner.agents.model_access import model_access


class AgentRequest(NamedTuple):
    """What an agent's command line is made from."""

    model: str | None
    work_tree: str
    budget_usd: float | None
    verify_commands: Sequence[str]
    files: str | None = None  # where cco finds the work tree's files, if a sandbox mounts them from elsewhere


class AgentReport(NamedTuple):
    """What an agent says of its own run. It never decides whether the work is kept."""

    cost_usd: float | None = None
    error: str | None = None


class Leftovers(NamedTuple):
    """What a CLI leaves behind on every run, whatever the task. It is no violation."""

    empty_folders: tuple[str, ...] = ()  # in the work tree


class AgentProgram:
    """How to start an agent and read its output. This base class fits any program.

    The program may report its cost as JSON on its last line.
    """

    leftovers = Leftovers()

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command

    def argv(self, request: AgentRequest) -> list[str]:
        return [word.replace("{model}", request.model or "") for word in self.command]

    def environment(self, files: str) -> dict[str, str]:
        """The variables that it gets on top of the user's. The project's files are read from `files`."""
        return {}

    def access(self, files: str, model: str | None = None) -> Access:
        """What it needs in the sandbox to reach its model. The project's files are read from `files`."""
        return model_access([*self.command, model or ""], Path(files), os.environ)

    def activity(self, line: str) -> list[str]:
        """What to show the user for one line of its output."""
        return [line]

    def report(self, lines: Sequence[str]) -> AgentReport:
        events = read_events(lines[-1:])
        if not events:
            return AgentReport()
        return AgentReport(cost_usd=as_cost(events[0].get("total_cost_usd")))


class LiteralCommand(AgentProgram):
    """A command typed after `--` with no --model. It runs as typed, so "{model}" is not replaced."""

    def argv(self, request: AgentRequest) -> list[str]:
        return list(self.command)


class JsonAgent(AgentProgram, ABC):
    """A CLI that prints one JSON event on each line."""

    def activity(self, line: str) -> list[str]:
        events = read_events([line])
        if not events:
            return [line]
        texts = []
        for event in events:
            texts += [str(text) for text in self.describe(event) if text]
        return texts

    @abstractmethod
    def describe(self, event: Event) -> list[Any]:
        """The parts of an event that are worth showing. Empty ones are dropped."""
