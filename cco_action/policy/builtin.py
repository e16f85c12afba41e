"""The rules that apply with no configuration."""

from collections.abc import Iterable

from cco_action.policy import agents, names

PROTECTED = (".git/**", ".github/workflows/**", "/AGENTS.md", ".context/**")

# Git will not check these out, so only a crafted tree or a nested repository holds one.
NESTED_GIT = (".git", "git~1")

POLICY = (*(f"/{file}" for file in names.POLICY_FILES), f"{names.SPEC_FOLDER}/**")

# Each agent's own files are in its entry in agents.py.
HUMAN_GATED = (
    "AGENTS.md", "CODEOWNERS", ".mcp.json", ".agents/skills/", "**/.agents/skills/",
    ".github/actions/", ".gitlab-ci.yml", ".gitea/workflows/", ".forgejo/workflows/", ".gitmodules",
    ".pre-commit-config.yaml", "prek.toml", ".husky/", "**/.husky/", ".githooks/",
    "lefthook.yml", ".lefthook.yml", "lefthook.yaml", ".lefthook.yaml",
    *agents.all_files(),
)  # fmt: skip

AGENT_BRANCHES = ("agent/", "agents/", *agents.BY_BRANCH)

AGENT_ACTORS = tuple(login for agent in agents.AGENTS for login in agent.logins)

# What a policy of version 1 has of those three lists. This never grows, since an upgrade refuses nothing new.
_IN_VERSION_1 = frozenset((
    "AGENTS.md", "CLAUDE.md", "GEMINI.md", "CODEOWNERS",
    ".claude/", ".codex/", ".cursor/", ".cursorrules", ".gemini/", ".opencode/", "opencode.json", ".mcp.json",
    ".github/actions/", ".github/copilot-instructions.md", ".gitlab-ci.yml", ".gitea/workflows/",
    ".gitmodules", ".pre-commit-config.yaml", ".husky/",
    "agent/", "agents/", "claude/", "codex/", "copilot/", "cursor/", "devin/", "jules/", "opencode/", "openhands/",
    "claude[bot]", "Copilot", "copilot-swe-agent[bot]", "chatgpt-codex-connector[bot]", "cursor[bot]",
    "devin-ai-integration[bot]", "google-labs-jules[bot]", "opencode-agent[bot]", "gemini-cli[bot]",
))  # fmt: skip


def in_version(version: int, entries: Iterable[str]) -> list[str]:
    """Those of a built-in list that a policy of this version has."""
    if version == 1:
        return [entry for entry in entries if entry in _IN_VERSION_1]
    # In a list the last match decides, so put the wide ones first: a finding then cites the plainest entry.
    return sorted(entries, key=lambda entry: not entry.startswith("**/"))


# A path that only version 2 gates has one of these names as a segment.
NAMES_GATED_FROM_VERSION_2 = frozenset(
    name.lower() for entry in HUMAN_GATED if entry not in _IN_VERSION_1 for name in entry.split("/") if name
)
