"""The policy and the workflow that `cco init` writes, fitted to what the repository holds."""

import re
from collections.abc import Iterable, Sequence
from importlib import resources

from cco_action.adopt.migrations import migrations
from cco_action.policy.editing import quoted
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.text import decode

SCHEMA_COPY = ".cco.schema.json"
WORKFLOW = ".github/workflows/cco.yml"
PLACEHOLDER = "OWNER/cco@REF"

_SENSITIVE_PATHS = (
    "deploy/", "infra/", "terraform/", "k8s/", "helm/", ".circleci/", ".buildkite/", "Jenkinsfile", "*.pem",
)  # fmt: skip
_LONG_LIVED_BRANCHES = ("develop", "stable", "staging", "release/*")
_SPECIAL_IN_A_PATTERN = re.compile(r"[{}*\\\x00-\x1f\udc80-\udcff]|^[! ]")

_CONFIG = """\
# yaml-language-server: $schema={schema}
# Limits for coding agents. cco reads this file from the default branch, so push it there.
# AGENTS.md, .github/workflows/ and agents' own settings are guarded without being listed.
version: 1
mode: enforce # or warn, to report without blocking

# No agent may change these.
# protected: ["secrets/"]

# An agent may change these only with a person's approval.
{human_gated}

# An agent may add files here, but not change merged ones. "!path" exempts a file, such as an index.
{write_once}

# Only people update these, beside the default branch.
{trusted_branches}

# Branches such as agent/*, claude/* and codex/*, and the usual agent logins, are known. To add yours:
# agents: {{branches: ["bot/"], actors: ["build-agent"]}}

# Who may approve: GitHub logins (default: anyone with write access), and SSH keys for cco approve.
# approvers: {{logins: ["your-login"], ssh: ["you@example.org ssh-ed25519 AAAA..."]}}
"""


def config(paths: Sequence[str], branches: Sequence[str]) -> str:
    return _CONFIG.format(
        schema=SCHEMA_COPY,
        human_gated=_setting("human_gated", _sensitive_paths(paths), example="deploy/"),
        write_once=_setting("write_once", _write_once_patterns(paths), example="migrations/"),
        trusted_branches=_setting("trusted_branches", _long_lived_branches(branches), example="develop"),
    )


def schema() -> str:
    return _packaged_text("cco_action.policy", "schemas/cco.json")


def workflow(action_ref: str | None) -> str:
    return _packaged_text("cco_action.adopt", "workflow.yml").replace(PLACEHOLDER, action_ref or PLACEHOLDER)


def literal_pattern(path: str) -> str:
    """A pattern that matches this path. A character with a meaning in patterns becomes the wildcard `?`."""
    parts = []
    for part in _SPECIAL_IN_A_PATTERN.sub("?", path).split("/"):
        if "?" in part:
            part = part.replace("[", "?")  # beside a wildcard, brackets are no longer read literally
        parts.append(part)
    return "/".join(parts)


def flow_list(items: Iterable[str]) -> str:
    """A YAML list on one line."""
    return f"[{', '.join(map(quoted, items))}]"


def _setting(key: str, found: Sequence[str], example: str) -> str:
    """With nothing found, the setting is commented out and shows an example."""
    if found:
        return f"{key}: {flow_list(found)}"
    return f"# {key}: {flow_list([example])}"


def _sensitive_paths(paths: Sequence[str]) -> list[str]:
    known = PathSet(paths)
    return [text for text in _SENSITIVE_PATHS if PatternList([Pattern(text)], Dialect.DENY).select(known)]


def _write_once_patterns(paths: Sequence[str]) -> list[str]:
    patterns = []
    for folder, index_files in migrations(paths).items():
        patterns.append(literal_pattern(folder))
        patterns += [f"!{literal_pattern(file)}" for file in index_files]
    return patterns


def _long_lived_branches(branches: Sequence[str]) -> list[str]:
    found = []
    for text in _LONG_LIVED_BRANCHES:
        pattern = PatternList([Pattern(text)], Dialect.BRANCH_ALLOW)
        if any(pattern.match(branch) for branch in branches):
            found.append(text)
    return found


def _packaged_text(package: str, name: str) -> str:
    return decode(resources.files(package).joinpath(name).read_bytes())
