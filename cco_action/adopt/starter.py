"""The files that `cco init` writes, fitted to what the repository holds."""

import re
from collections.abc import Iterable, Sequence
from importlib import resources

from cco_action.policy import names
from cco_action.policy.editing import quoted
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList

SCHEMA_COPY = ".cco.schema.json"
WORKFLOW = ".github/workflows/cco.yml"
PLACEHOLDER = "OWNER/cco@REF"

_SENSITIVE = (
    "deploy/",
    "infra/",
    "terraform/",
    "k8s/",
    "helm/",
    ".circleci/",
    ".buildkite/",
    "Jenkinsfile",
    "*.pem",
)
_MIGRATIONS = re.compile(r"(?:[^/]+/){0,3}?(?:migrations|db/migrate|alembic/versions)/")
_LONG_LIVED = ("develop", "stable", "staging", "release/*")
_DOCS = ("docs", "doc", "documentation")
_SOURCE = re.compile(r"[^/]+\.(py|js|mjs|ts|go|rs|rb|java|c|h|cpp|sh)")
_TEST_COMMANDS = {
    r"(.*/)?(test_[^/]*|[^/]*_test)\.py": "python3 -m pytest -q",
    r"Cargo\.toml": "cargo test",
    r"go\.mod": "go test ./...",
    r"package\.json": "npm test",
}


def _literal(path: str) -> str:
    """A pattern for this folder, even if its name has a character that patterns give a meaning."""
    plain = re.sub(r"[{}*\\\x00-\x1f\udc80-\udcff]|^[! ]", "?", path)
    return "/".join(part.replace("[", "?") if "?" in part else part for part in plain.split("/"))


def _flow(items: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, items))}]"


def _setting(comment: str, key: str, found: Sequence[str], example: str) -> str:
    return f"# {comment}\n" + (f"{key}: {_flow(found)}" if found else f"# {key}: {_flow([example])}")


def config(paths: Sequence[str], branches: Sequence[str]) -> str:
    known = PathSet(paths)
    sensitive = [text for text in _SENSITIVE if PatternList([Pattern(text)], Dialect.DENY).select(known)]
    migrations = sorted({_literal(found[0]) for path in paths if (found := _MIGRATIONS.match(path))})[:20]
    trusted = [
        text
        for text in _LONG_LIVED
        if any(map(PatternList([Pattern(text)], Dialect.BRANCH_ALLOW).match, branches))
    ]
    parts = [
        f"# yaml-language-server: $schema={SCHEMA_COPY}\n"
        "# Limits for coding agents. cco reads this file from the default branch, so push it there.\n"
        "# AGENTS.md, .github/workflows/ and agents' own settings are guarded without being listed.\n"
        "version: 1\nmode: enforce # or warn, to report without blocking",
        _setting("No agent may change these.", "protected", [], "secrets/"),
        _setting(
            "An agent may change these only with a person's approval.", "human_gated", sensitive, "deploy/"
        ),
        _setting(
            "An agent may add files here, but not change merged ones.",
            "write_once",
            migrations,
            "migrations/",
        ),
        _setting(
            "Only people update these, beside the default branch.", "trusted_branches", trusted, "develop"
        ),
        "# Branches such as agent/*, claude/* and codex/*, and the usual agent logins, are known. To add yours:\n"
        '# agents: {branches: ["bot/"], actors: ["build-agent"]}',
        "# Who may approve: GitHub logins (default: anyone with write access), and SSH keys for cco approve.\n"
        '# approvers: {logins: ["your-login"], ssh: ["you@example.org ssh-ed25519 AAAA..."]}',
    ]
    return "\n\n".join(parts) + "\n"


def schema() -> str:
    return resources.files("cco_action.policy").joinpath("schemas/cco.json").read_text(encoding="utf-8")


def workflow(action_ref: str | None) -> str:
    text = resources.files(__package__).joinpath("workflow.yml").read_text(encoding="utf-8")
    return text.replace(PLACEHOLDER, action_ref or PLACEHOLDER)


def task_files(paths: Sequence[str], route_order: Sequence[str]) -> dict[str, str]:
    folders = sorted({path.partition("/")[0] for path in paths if "/" in path and not path.startswith(".")})
    code = [f"{_literal(name)}/" for name in folders if name.lower() not in _DOCS]
    code += sorted({f"/*.{found[1]}" for path in paths if (found := _SOURCE.fullmatch(path))})
    docs = [f"{name}/" for name in folders if name.lower() in _DOCS]
    docs += [_literal(path) for path in paths if path.lower().startswith("readme") and "/" not in path]
    tests = [
        command for sign, command in _TEST_COMMANDS.items() if any(re.fullmatch(sign, path) for path in paths)
    ]
    router = ["# A task's type names its route, and the route says what the task may change.", "workflows:"]
    for name, outputs in (("code", code or ["src/"]), ("docs", docs or ["README.md"])):
        router += [f"  {name}:", f"    eval_profile: {name}", "    allowed_outputs:"]
        router += [
            *(f"      - {quoted(text)}" for text in outputs),
            "    route_order:",
            *(f"      - {step}" for step in route_order),
        ]
    evals = "# Commands that must pass for each task on a route with this profile. They run with no shell.\nevals:\n"
    return {
        names.ROUTER: "\n".join(router) + "\n",
        names.EVALS: f"{evals}  code:\n    verify_commands: {_flow(tests[:1])}\n  docs:\n    verify_commands: []\n",
        names.TASKS: "# Add one with: cco create-task --title TITLE --type code --output PATH\ntasks: []\n",
    }
