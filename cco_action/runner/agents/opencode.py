"""OpenCode, versions 1 and 2."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cco_action.runner.agents.base import AgentReport, AgentRequest, JsonAgent
from cco_action.runner.agents.events import Event, as_cost, describe_tool_call, field, read_events
from cco_action.text import file_text

_VERSION_TIMEOUT_SECONDS = 20


class OpenCode(JsonAgent):
    """Starts `opencode run`, and reads its stream of events."""

    def argv(self, request: AgentRequest) -> list[str]:
        argv = [*self.command, "run"]
        # With the project's config turned off, it no longer reads the project's instructions by itself.
        instructions = _first_file(request.files or request.work_tree, "AGENTS.md", "CLAUDE.md")
        if instructions:
            argv.append(f"--file={Path(request.work_tree, instructions.name)}")
        argv += ["--format", "json"]
        if request.model:
            argv += ["-m", request.model]
        if _major_version(self.command) >= 2:
            # Otherwise its tools run in a shared service, which goes on writing after the run has ended.
            argv.append("--standalone")
        else:
            argv += ["--dir", request.work_tree]
        return [*argv, "--title", "cco run"]  # with no title, it makes a model call that it does not report

    def environment(self, files: str) -> dict[str, str]:
        """Pass the project's config as text. If OpenCode read the files itself, it would rewrite them."""
        variables = {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
        config = _first_file(files, "opencode.jsonc", "opencode.json")
        if config and not os.environ.get("OPENCODE_CONFIG_CONTENT"):
            variables["OPENCODE_CONFIG_CONTENT"] = file_text(config.read_bytes(), errors="replace")
        return variables

    def describe(self, event: Event) -> list[Any]:
        part = event.get("part")
        if event.get("type") == "tool_use":
            return [describe_tool_call(field(part, "tool"), field(part, "state", "input"))]
        return [field(part, "text")]

    def report(self, lines: Sequence[str]) -> AgentReport:
        total = 0.0
        error = None
        for event in read_events(lines):
            if event.get("type") == "step_finish":
                total += as_cost(field(event, "part", "cost")) or 0
            elif event.get("type") == "error":
                error = _message(event.get("error"))
        # It reports 0 for a model whose price it does not know.
        return AgentReport(cost_usd=round(total, 9) or None, error=error)


def _major_version(command: Sequence[str]) -> int:
    """The installed OpenCode's major version, or 1 if it does not say.

    Version 2 refuses the flags of 1, so a wrong guess starts no service.
    """
    with tempfile.TemporaryDirectory() as folder:
        try:
            answer = subprocess.run(
                [*command, "--version"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_VERSION_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return 1
    version = re.search(rb"(\d+)\.\d+\.\d+", answer.stdout)
    return int(version[1]) if version else 1


def _message(error: Any) -> str:
    return str(field(error, "message") or field(error, "data", "message") or field(error, "name"))


def _first_file(folder: str, *names: str) -> Path | None:
    for name in names:
        path = Path(folder, name)
        if path.is_file():
            return path
    return None
