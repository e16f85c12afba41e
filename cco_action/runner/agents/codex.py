"""OpenAI's Codex CLI."""

from collections.abc import Sequence
from typing import Any

from cco_action.runner.agents.base import AgentReport, AgentRequest, JsonAgent, Leftovers
from cco_action.runner.agents.events import Event, field, list_field, read_events


class Codex(JsonAgent):
    """Starts `codex exec`, and reads its stream of events."""

    leftovers = Leftovers(empty_folders=(".agents", ".aws", ".codex"))

    def argv(self, request: AgentRequest) -> list[str]:
        argv = [*self.command, "exec", "--json", "--sandbox", "workspace-write", "--ephemeral"]
        if request.model:
            argv += ["-m", request.model]
        return [*argv, "-c", 'approval_policy="never"', "-"]

    def describe(self, event: Event) -> list[Any]:
        item = event.get("item")
        if event.get("type") != "item.completed":
            return [field(item, "command"), _api_message(event.get("message"))]
        texts = [field(item, "text")]
        for change in list_field(item, "changes"):
            texts.append(f"{field(change, 'kind')} {field(change, 'path')}")
        return texts

    def report(self, lines: Sequence[str]) -> AgentReport:
        """The error of a failed run.

        Codex reports tokens but no cost. Only `turn.failed` counts: an `error` event may be a mere retry.
        """
        for event in reversed(read_events(lines)):
            if event.get("type") == "turn.failed":
                return AgentReport(error=str(_api_message(field(event, "error", "message"))))
        return AgentReport()


def _api_message(text: Any) -> Any:
    """The message in an API's error body, or else the text itself."""
    bodies = read_events([str(text)])
    if not bodies:
        return text
    return field(bodies[0], "error", "message") or text
