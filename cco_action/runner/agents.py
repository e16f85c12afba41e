"""How to start each agent CLI, and how to read what it prints."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple


class Call(NamedTuple):
    model: str | None
    work_tree: str
    budget_usd: float | None
    verify_commands: Sequence[str]


class Report(NamedTuple):
    cost_usd: float | None = None
    error: str | None = None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _events(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    for line in lines:
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            continue
        yield from (
            each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
        )


def _cost(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < math.inf else None


def _tool_use(name: Any, given: Any) -> str:
    target = next(
        (found for key in ("file_path", "filePath", "command", "pattern") if (found := _at(given, key))), ""
    )
    return f"{name} {target}"


def _api_message(text: Any) -> Any:
    """The message in an API's error body, or else the text itself."""
    return next((_at(body, "error", "message") for body in _events([str(text)])), None) or text


class Agent:
    """Any program. It may report its cost as JSON on its last line."""

    env: ClassVar[dict[str, str]] = {}
    git_droppings: tuple[str, ...] = ()  # files that it leaves in the git directory
    empty_droppings: tuple[str, ...] = ()  # folders that it leaves in the work tree

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command

    def argv(self, call: Call) -> list[str]:
        return [word.replace("{model}", call.model or "") for word in self.command]

    def environment(self, work_tree: str) -> dict[str, str]:
        return self.env

    def activity(self, line: str) -> list[str]:
        return [line]

    def report(self, lines: Sequence[str]) -> Report:
        return Report(next((_cost(event.get("total_cost_usd")) for event in _events(lines[-1:])), None))


class JsonAgent(Agent):
    def activity(self, line: str) -> list[str]:
        events = list(_events([line]))
        return [str(text) for event in events for text in self.describe(event) if text] if events else [line]

    def describe(self, event: dict[str, Any]) -> list[Any]:
        return []


class Claude(JsonAgent):
    env: ClassVar = {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}  # one would keep the CLI alive

    def argv(self, call: Call) -> list[str]:
        argv = [*self.command, "-p", "--output-format", "stream-json", "--verbose"]
        argv += ["--permission-mode", "acceptEdits", "--no-session-persistence"]
        argv += ["--model", call.model] if call.model else []
        argv += (
            ["--max-budget-usd", f"{max(call.budget_usd, 0.0001):.4f}".rstrip("0").rstrip(".")]
            if call.budget_usd
            else []
        )
        tools = [f"Bash({command})" for command in call.verify_commands if not set(command) & set("(),")]
        return [*argv, "--allowedTools", *tools] if tools else argv

    def describe(self, event: dict[str, Any]) -> list[Any]:
        blocks = _at(event, "message", "content") if event.get("type") == "assistant" else None
        return [
            _tool_use(_at(block, "name"), _at(block, "input"))
            if _at(block, "type") == "tool_use"
            else _at(block, "text")
            for block in (blocks if isinstance(blocks, list) else [])
        ]

    def report(self, lines: Sequence[str]) -> Report:
        events = [*_events(lines)] or [*_events(["".join(lines)])]
        result: dict[str, Any] = next(
            (event for event in reversed(events) if event.get("type", "result") == "result"), {}
        )
        # An API error has is_error, yet the subtype "success".
        error = result.get("result") or result.get("errors") or result.get("subtype")
        text = "; ".join(map(str, error)) if isinstance(error, list) else str(error)
        return Report(_cost(result.get("total_cost_usd")), text if result.get("is_error") else None)


class Codex(JsonAgent):
    empty_droppings = (".agents", ".aws", ".codex")

    def argv(self, call: Call) -> list[str]:
        model = ["-m", call.model] if call.model else []
        return [
            *self.command,
            "exec",
            "--json",
            "--sandbox",
            "workspace-write",
            "--ephemeral",
            *model,
            "-c",
            'approval_policy="never"',
            "-",
        ]

    def describe(self, event: dict[str, Any]) -> list[Any]:
        item = event.get("item")
        if event.get("type") != "item.completed":
            return [_at(item, "command"), _api_message(event.get("message"))]
        changes = _at(item, "changes")
        return [
            _at(item, "text"),
            *(
                f"{_at(each, 'kind')} {_at(each, 'path')}"
                for each in (changes if isinstance(changes, list) else [])
            ),
        ]

    def report(self, lines: Sequence[str]) -> Report:
        """Codex reports tokens but no cost. Its `error` events may be mere retries."""
        failed = [
            _at(event, "error", "message") for event in _events(lines) if event.get("type") == "turn.failed"
        ]
        return Report(None, str(_api_message(failed[-1])) if failed else None)


class OpenCode(JsonAgent):
    env: ClassVar = {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}  # else it edits opencode.json and .opencode/
    git_droppings = ("opencode",)

    def environment(self, work_tree: str) -> dict[str, str]:
        """Given as text, the project's config still applies, with its permissions, and is not rewritten."""
        paths = (Path(work_tree, name) for name in ("opencode.jsonc", "opencode.json"))
        config = next((path for path in paths if path.is_file()), None)
        if not config or os.environ.get("OPENCODE_CONFIG_CONTENT"):
            return self.env
        return {**self.env, "OPENCODE_CONFIG_CONTENT": os.fsdecode(config.read_bytes())}

    def argv(self, call: Call) -> list[str]:
        # It trusts $PWD over its real folder, and with no title it makes a model call that it does not report.
        model = ["-m", call.model] if call.model else []
        # With the project's config off, it no longer reads the project's instructions by itself.
        paths = (os.path.join(call.work_tree, name) for name in ("AGENTS.md", "CLAUDE.md"))
        instructions = [f"--file={path}" for path in paths if os.path.isfile(path)][:1]
        return [
            *self.command,
            "run",
            *instructions,
            "--format",
            "json",
            *model,
            "--dir",
            call.work_tree,
            "--title",
            "cco run",
        ]

    def describe(self, event: dict[str, Any]) -> list[Any]:
        part = event.get("part")
        return [
            _tool_use(_at(part, "tool"), _at(part, "state", "input"))
            if event.get("type") == "tool_use"
            else _at(part, "text")
        ]

    def report(self, lines: Sequence[str]) -> Report:
        events = list(_events(lines))
        total = sum(
            _cost(_at(event, "part", "cost")) or 0 for event in events if event.get("type") == "step_finish"
        )
        errors = [
            _at(event, "error", "data", "message") or _at(event, "error", "name")
            for event in events
            if event.get("type") == "error"
        ]
        return Report(
            round(total, 9) or None, str(errors[-1]) if errors else None
        )  # it reports 0 for a model with no price


BUILT_IN: dict[str, type[Agent]] = {"claude": Claude, "codex": Codex, "opencode": OpenCode}
