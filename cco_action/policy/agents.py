"""What is known of each coding agent. Teaching cco another one is one entry here."""

from collections.abc import Iterator
from typing import NamedTuple

UNNAMED = ""  # stands for an agent that is not in the table


class Agent(NamedTuple):
    """A coding agent that cco knows without any setting."""

    name: str  # as in verdicts and in `limits`
    branches: tuple[str, ...] = ()
    logins: tuple[str, ...] = ()  # these also give its no-reply address on a forge
    addresses: tuple[str, ...] = ()
    credits: tuple[str, ...] = ()  # other names than `name` under which a message credits it
    trailers: tuple[str, ...] = ()  # keys that only it writes
    links: tuple[str, ...] = ()  # how a line starts that links to its session
    variables: tuple[str, ...] = ()  # set in its own shell, and not in a person's terminal in the same editor
    files: tuple[str, ...] = ()  # that steer it or run code for it; these are human-gated
    author_suffix: str = ""


AGENTS = (
    Agent(
        "claude",
        branches=("claude/", "worktree-agent-*"),
        logins=("claude[bot]", "Claude", "anthropic-code-agent[bot]"),
        addresses=("noreply@anthropic.com",),
        trailers=("Claude-Session", "Claude-Generated-By"),
        links=("https://claude.ai/code/session_",),
        variables=("CLAUDE_CODE_CHILD_SESSION",),
        files=("CLAUDE.md", ".claude/", "CLAUDE.local.md", "**/.claude/"),
    ),
    Agent(
        "codex",
        branches=("codex/",),
        logins=("chatgpt-codex-connector[bot]", "Codex", "openai-code-agent[bot]"),
        addresses=("noreply@openai.com", "codex@openai.com"),
        credits=("openai codex",),
        variables=("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI"),
        files=(".codex/", "**/.codex/"),
    ),
    Agent(
        "copilot",
        branches=("copilot/",),
        logins=("Copilot", "copilot-swe-agent[bot]"),
        addresses=("copilot@github.com",),
        credits=("github copilot",),
        trailers=("Agent-Logs-Url",),
        files=(
            ".github/copilot-instructions.md",
            ".github/instructions/",
            ".github/agents/",
            ".github/skills/",
            ".github/hooks/",
        ),
    ),
    Agent(
        "cursor",
        branches=("cursor/",),
        logins=("cursor[bot]",),
        addresses=("cursoragent@cursor.com",),
        variables=("CURSOR_AGENT",),
        files=(".cursor/", ".cursorrules", "**/.cursor/"),
    ),
    Agent(
        "devin", branches=("devin/",), logins=("devin-ai-integration[bot]", "beta-devin-ai-integration[bot]")
    ),
    Agent("jules", branches=("jules/",), logins=("google-labs-jules[bot]",), credits=("google jules",)),
    Agent(
        "gemini",
        logins=("gemini-cli[bot]", "gemini-code-assist[bot]"),
        credits=("google gemini",),
        variables=("GEMINI_CLI",),
        files=("GEMINI.md", ".gemini/", "**/.gemini/"),
    ),
    Agent(
        "aider",
        addresses=("aider@aider.chat", "noreply@aider.chat", "noreply@aider.dev"),
        author_suffix="(aider)",
    ),
    Agent(
        "opencode",
        branches=("opencode/",),
        logins=("opencode-agent[bot]",),
        addresses=("noreply@opencode.ai",),
        variables=("OPENCODE", "OPENCODE_CLIENT"),
        files=(".opencode/", "opencode.json", "**/.opencode/"),
    ),
    Agent("openhands", branches=("openhands/",), addresses=("openhands@all-hands.dev",)),
    Agent("amp", addresses=("amp@ampcode.com",), trailers=("Amp-Thread-ID",)),
    Agent("kiro", logins=("kiro-agent[bot]",)),
    Agent("codegen", logins=("codegen-sh[bot]",)),
    Agent("tembo", logins=("tembo[bot]",)),
    Agent("amazon-q", logins=("amazon-q-developer[bot]",)),
    Agent("mentat", logins=("mentatbot[bot]",)),
    Agent("droid", logins=("factory-droid[bot]",)),
    Agent("ellipsis", logins=("ellipsis-dev[bot]",)),
)

NAMES = tuple(agent.name for agent in AGENTS)
BY_BRANCH = {branch: agent.name for agent in AGENTS for branch in agent.branches}
BY_LOGIN = {login.lower(): agent.name for agent in AGENTS for login in agent.logins}
BY_ADDRESS = {address: agent.name for agent in AGENTS for address in agent.addresses}


def all_files() -> Iterator[str]:
    for agent in AGENTS:
        yield from agent.files
