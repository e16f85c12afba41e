"""The rules that apply with no configuration."""

from cco_action.policy import names

PROTECTED = (".git/**", ".github/workflows/**", "/AGENTS.md", ".context/**")

# Git will not check these out, so only a crafted tree or a nested repository holds one.
NESTED_GIT = (".git", "git~1")

POLICY = (*(f"/{file}" for file in names.POLICY_FILES), f"{names.SPEC_FOLDER}/**")

HUMAN_GATED = (
    "AGENTS.md", "CLAUDE.md", "GEMINI.md", "CODEOWNERS",
    ".claude/", ".codex/", ".cursor/", ".cursorrules", ".gemini/", ".opencode/", "opencode.json", ".mcp.json",
    ".github/actions/", ".github/copilot-instructions.md", ".gitlab-ci.yml", ".gitea/workflows/",
    ".gitmodules", ".pre-commit-config.yaml", ".husky/",
)  # fmt: skip

AGENT_BRANCHES = (
    "agent/", "agents/", "claude/", "codex/", "copilot/", "cursor/", "devin/", "jules/", "opencode/", "openhands/",
)  # fmt: skip

AGENT_ACTORS = (
    "claude[bot]", "Copilot", "copilot-swe-agent[bot]", "chatgpt-codex-connector[bot]", "cursor[bot]",
    "devin-ai-integration[bot]", "google-labs-jules[bot]", "opencode-agent[bot]", "gemini-cli[bot]",
)  # fmt: skip
