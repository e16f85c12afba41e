"""The rules that apply with no configuration."""

from cco_action.policy import agents, names

PROTECTED = (".git/**", ".github/workflows/**", "/AGENTS.md", ".context/**")

# Git will not check these out, so only a crafted tree or a nested repository holds one.
NESTED_GIT = (".git", "git~1")

POLICY = (*(f"/{file}" for file in names.POLICY_FILES), f"{names.SPEC_FOLDER}/**")

# Each agent's own files are in its entry in agents.py.
_HUMAN_GATED = (
    "AGENTS.md", "CODEOWNERS", ".mcp.json", ".agents/skills/", "**/.agents/skills/",
    ".github/actions/", ".gitlab-ci.yml", ".gitea/workflows/", ".forgejo/workflows/", ".gitmodules",
    ".pre-commit-config.yaml", "prek.toml", ".husky/", "**/.husky/", ".githooks/",
    "lefthook.yml", ".lefthook.yml", "lefthook.yaml", ".lefthook.yaml",
    *agents.all_files(),
)  # fmt: skip
# In a list the last match decides, so the wide ones come first: a finding then cites the plainest entry.
HUMAN_GATED = tuple(sorted(_HUMAN_GATED, key=lambda entry: not entry.startswith("**/")))

AGENT_BRANCHES = ("agent/", "agents/", *agents.BY_BRANCH)

AGENT_ACTORS = frozenset(login.lower() for agent in agents.AGENTS for login in agent.logins)
