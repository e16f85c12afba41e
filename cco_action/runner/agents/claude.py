"""Claude Code."""

from collections.abc import Sequence
from typing import Any

from cco_action.runner.agents.base import AgentReport, AgentRequest, JsonAgent
from cco_action.runner.agents.events import Event, as_cost, describe_tool_call, field, list_field, read_events

_SMALLEST_BUDGET_USD = 0.0001
_RULE_SYNTAX = set("(),")  # a command with one of these cannot be written as a rule of --allowedTools


class Claude(JsonAgent):
    """Starts `claude -p`, and reads its stream of events."""

    def argv(self, request: AgentRequest) -> list[str]:
        argv = [*self.command, "-p", "--output-format", "stream-json", "--verbose"]
        argv += ["--permission-mode", "acceptEdits", "--no-session-persistence"]
        if request.model:
            argv += ["--model", request.model]
        if request.budget_usd:
            argv += ["--max-budget-usd", _dollars(request.budget_usd)]
        rules = [
            f"Bash({command})" for command in request.verify_commands if _RULE_SYNTAX.isdisjoint(command)
        ]
        if rules:
            argv += ["--allowedTools", *rules]
        return argv

    def environment(self, files: str) -> dict[str, str]:
        return {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}  # a background task would keep the CLI alive

    def describe(self, event: Event) -> list[Any]:
        if event.get("type") != "assistant":
            return []
        return [_describe_block(block) for block in list_field(event, "message", "content")]

    def report(self, lines: Sequence[str]) -> AgentReport:
        result = _result_event(lines)
        cost = as_cost(result.get("total_cost_usd"))
        # The subtype does not tell: an API error has is_error, yet the subtype "success".
        if not result.get("is_error"):
            return AgentReport(cost_usd=cost)
        error = result.get("result") or result.get("errors") or result.get("subtype")
        if isinstance(error, list):
            error = "; ".join(map(str, error))
        return AgentReport(cost_usd=cost, error=str(error))


def _dollars(amount: float) -> str:
    text = f"{max(amount, _SMALLEST_BUDGET_USD):.4f}"
    return text.rstrip("0").rstrip(".")


def _describe_block(block: Any) -> Any:
    if field(block, "type") == "tool_use":
        return describe_tool_call(field(block, "name"), field(block, "input"))
    return field(block, "text")


def _result_event(lines: Sequence[str]) -> Event:
    events = read_events(lines)
    if not events:  # the output may be one object that is spread over many lines
        events = read_events(["".join(lines)])
    for event in reversed(events):
        if event.get("type", "result") == "result":
            return event
    return {}
