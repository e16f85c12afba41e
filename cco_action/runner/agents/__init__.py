"""How to start each agent CLI, and how to read what it prints. Each CLI has a file."""

from cco_action.runner.agents.base import AgentProgram
from cco_action.runner.agents.claude import Claude
from cco_action.runner.agents.codex import Codex
from cco_action.runner.agents.opencode import OpenCode

# With no --executor, the first of these that is on PATH is used.
BUILT_IN: dict[str, type[AgentProgram]] = {"claude": Claude, "codex": Codex, "opencode": OpenCode}
