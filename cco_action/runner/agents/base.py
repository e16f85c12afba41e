"""What the runner needs to know of any agent."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cco_action.runner.agents.events import Event, as_cost, read_events


class Call(NamedTuple):
    """What an agent's command line is made from."""

    model: str | None
    work_tree: str
    budget_usd: float | None
    verify_commands: Sequence[str]
    files: str | None = None  # where cco finds the work tree's files, if a sandbox mounts them from elsewhere


class Report(NamedTuple):
    """What an agent says of its own run. It never decides whether the work is kept."""

    cost_usd: float | None = None
    error: str | None = None


class Leftovers(NamedTuple):
    """What a CLI leaves behind on every run, whatever the task. It is no violation."""

    empty_folders: tuple[str, ...] = ()  # in the work tree


class Agent:
    """Any program. It may report its cost as JSON on its last line."""

    leftovers = Leftovers()

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command

    def argv(self, call: Call) -> list[str]:
        return [word.replace("{model}", call.model or "") for word in self.command]

    def environment(self, files: str) -> dict[str, str]:
        """The variables that it gets on top of the user's. The project's files are read from `files`."""
        return {}

    def activity(self, line: str) -> list[str]:
        """What to show the user for one line of its output."""
        return [line]

    def report(self, lines: Sequence[str]) -> Report:
        events = read_events(lines[-1:])
        if not events:
            return Report()
        return Report(cost_usd=as_cost(events[0].get("total_cost_usd")))


class LiteralCommand(Agent):
    """A command after `--` with no --model. There, "{model}" is the user's own text."""

    def argv(self, call: Call) -> list[str]:
        return list(self.command)


class JsonAgent(Agent):
    """A CLI that prints one JSON event on each line."""

    def activity(self, line: str) -> list[str]:
        events = read_events([line])
        if not events:
            return [line]
        texts = []
        for event in events:
            texts += [str(text) for text in self.describe(event) if text]
        return texts

    def describe(self, event: Event) -> list[Any]:
        """The parts of an event that are worth showing. Empty ones are dropped."""
        raise NotImplementedError
