"""The policy and the workflows that `cco init` writes, fitted to what the repository holds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import NamedTuple

from cco_action.adopt.migrations import migrations
from cco_action.policy.editing import quoted
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.text import decode

SCHEMA_COPY = ".cco.schema.json"
WORKFLOW = ".github/workflows/cco.yml"
REVIEW_WORKFLOW = ".github/workflows/cco-review.yml"
RETEST_WORKFLOW = ".github/workflows/cco-retest.yml"
PLACEHOLDER = "OWNER/cco@REF"
INSTALL_PLACEHOLDER = "OWNER/cco/install@REF"

_SENSITIVE_PATHS = (
    "deploy/", "infra/", "terraform/", "k8s/", "helm/", ".circleci/", ".buildkite/", "Jenkinsfile", "*.pem",
)  # fmt: skip
_LONG_LIVED_BRANCHES = ("develop", "stable", "staging", "release/*")
_SPECIAL_IN_A_PATTERN = re.compile(r"[{}*\\\x00-\x1f\udc80-\udcff]|^[! ]")
# Folders and files that steer an agent, beside those that are built in.
_AGENT_PATHS = (
    ".agents/", ".aider.conf.yml", ".amazonq/", ".augment/", ".clinerules", ".continue/", ".devin/", ".factory/",
    ".github/chatmodes/", ".github/prompts/", ".goosehints", ".junie/", ".kilocode/", ".kiro/", ".openhands/",
    ".qwen/", "QWEN.md", ".roo/", ".roomodes", ".trae/", ".windsurf/", ".windsurfrules",
)  # fmt: skip
_CI_FOLDER = re.compile(r"\.(?:github|gitlab)/[^/]+/|\.?ci/")
_SCRIPTS_TO_GATE_A_FOLDER = 4

_HEAD = f"""\
# yaml-language-server: $schema={SCHEMA_COPY}
# Limits for coding agents. cco reads this file from the default branch, so push it there.
# AGENTS.md, .github/workflows/ and the usual agents' settings are guarded without being listed.
mode: enforce # or warn, to report without blocking

# approve: blocked until a person approves. refuse: blocked for good.
findings:
  protected_path: approve # a change to a workflow or to AGENTS.md
  immutable_path: approve # a change to a file that is written once, such as a merged migration
"""
_APPROVALS_AT_MERGE = """\
# An agent may commit and push a change that needs approval. The pull request then waits for it.
approvals_at: merge
"""
_APPROVERS = """\
approvers:
  reviews: true # an approving review on GitHub counts
  # Only these people approve, also on their own pull requests. Unset: anyone else with write access.
  {logins}
  # Without GitHub, approve with `cco approve`. List a name, then the contents of the .pub file.
  # ssh: ["you@example.org ssh-ed25519 AAAA..."]
"""
_TESTS = """\
# cco retest runs the old tests on an agent's new code with this command, and no shell.
tests:
  command: {command}
"""


class Choices(NamedTuple):
    """What the user asked of init."""

    github: bool = False
    action_ref: str | None = None
    tasks: bool = False
    approvers: Sequence[str] = ()


def config(
    paths: Sequence[str],
    branches: Sequence[str],
    scripts: Sequence[str],
    choices: Choices,
    test_command: str | None = None,
) -> str:
    """`scripts` are the files that CI runs. A list with nothing to hold is left out."""
    logins = f"# logins: {flow_list(['your-login'])}"
    if choices.approvers:
        logins = f"logins: {flow_list(choices.approvers)}"
    sections = [_HEAD, _APPROVERS.format(logins=logins)]
    if choices.github:
        sections.append(_APPROVALS_AT_MERGE)
    if test_command:
        sections.append(_TESTS.format(command=quoted(test_command)))
    sections.append(_human_gated(paths, scripts))
    if write_once := _write_once_patterns(paths):
        comment = '# An agent may add files here, but not change merged ones. "!path" exempts a file.'
        sections.append(f"{comment}\nwrite_once: {flow_list(write_once)}\n")
    if trusted := _long_lived_branches(branches):
        comment = "# Only people update these, beside the default branch."
        sections.append(f"{comment}\ntrusted_branches: {flow_list(trusted)}\n")
    return "\n".join(sections)


def schema() -> str:
    return _packaged_text("cco_action.policy", "schemas/cco.json")


def workflows(action: str, with_retest: bool) -> dict[str, str]:
    """`action` is what the gate's step uses."""
    gate = _packaged_text("cco_action.adopt", "workflow.yml").replace(PLACEHOLDER, action)
    files = {WORKFLOW: gate, REVIEW_WORKFLOW: _packaged_text("cco_action.adopt", "review-workflow.yml")}
    if with_retest:
        files[WORKFLOW] = gate.replace("retest: false", "retest: true")
        retest = _packaged_text("cco_action.adopt", "retest-workflow.yml")
        files[RETEST_WORKFLOW] = retest.replace(INSTALL_PLACEHOLDER, install_action(action))
    return files


def install_action(action: str) -> str:
    """The Action that installs the same cco as the gate's `action`. An image or a folder names no ref."""
    repository, _, ref = action.partition("@")
    if not ref or action.startswith("docker://"):
        return INSTALL_PLACEHOLDER
    return f"{repository}/install@{ref}"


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


def _human_gated(paths: Sequence[str], scripts: Sequence[str]) -> str:
    built_in = Policy({})
    guarded = {*built_in.protected.select(PathSet(paths)), *built_in.human_gated.select(PathSet(paths))}
    unguarded = PathSet([path for path in paths if path not in guarded])
    agent_paths = _matching(_AGENT_PATHS, unguarded)
    sensitive = _matching(_SENSITIVE_PATHS, unguarded)
    listed = PatternList(map(Pattern, agent_paths + sensitive), Dialect.DENY)
    other_scripts = [path for path in scripts if path not in guarded and not listed.match(path)]
    groups = {
        "CI runs these": _script_patterns(other_scripts),
        "These steer agents": agent_paths,
        "Deployment, CI settings and keys": sensitive,
    }
    lines = []
    for title, patterns in groups.items():
        if patterns:
            lines.append(f"  # {title}")
            lines += [f"  - {quoted(pattern)}" for pattern in patterns]
    heading = "# An agent may change these only with a person's approval."
    if not lines:
        return f'{heading}\n# human_gated: ["deploy/"]\n'
    return "\n".join([heading, "human_gated:", *lines, ""])


def _matching(patterns: Iterable[str], paths: PathSet) -> list[str]:
    return [text for text in patterns if PatternList([Pattern(text)], Dialect.DENY).select(paths)]


def _script_patterns(scripts: Sequence[str]) -> list[str]:
    """One for each script, but a folder that is there only for CI and holds many is named whole."""
    ci_folders = Counter(found[0] for found in map(_CI_FOLDER.match, scripts) if found)
    whole = tuple(folder for folder, count in ci_folders.items() if count >= _SCRIPTS_TO_GATE_A_FOLDER)
    patterns = []
    for path in sorted([*whole, *(script for script in scripts if not script.startswith(whole))]):
        is_at_the_root = "/" not in path.rstrip("/")  # such a name alone would match at any depth
        patterns.append(literal_pattern(f"/{path}" if is_at_the_root else path))
    return patterns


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
