"""An agent's own scratch files: its plans, memory and temporary files. They are no part of its work."""

import re
from collections.abc import Iterable, Sequence

from cco_action.engine.trust import Trust
from cco_action.model.finding import Finding
from cco_action.text import encode

# The folders in which agents keep both their settings and their notes, in a project or in a home folder.
AGENT_FOLDERS = (".claude/", ".codex/", ".copilot/", ".cursor/", ".gemini/", ".opencode/")

# Named one by one, since almost all else in an agent's folder steers it.
_NOTES = re.compile(
    r"(plans?|todos|te?mp|scratch(pad)?|session-state|memory|memories|agent-memory(-local)?|projects/[^/]+/memory)/"
)
_TEMPORARY = re.compile(r"(^|/)\.?(te?mp|scratch(pad)?|plans)/|\.tmp$")
_OUTSIDE_THE_TASK = ("route_output_denied", "outside_allowed", "unclassified_path")


def excused(trust: Trust, paths: Iterable[str], findings: Sequence[Finding]) -> set[str]:
    """The paths that are scratch files, and that the project's own policy does not forbid."""
    files = trust.repo.files(trust.repo.head)
    forbidden = {finding.path for finding in findings if not _is_aimed_at_other_files(finding)}
    candidates = [
        path
        for path in paths
        if path not in forbidden and not files.entry(path) and not _instructs_the_agent(trust, path)
    ]
    temporary = [path for path in candidates if _TEMPORARY.search(path)]
    notes = set(filter(is_note, candidates))
    if trust.is_lost:  # no finding says which temporary files are forbidden
        return notes
    return notes | _ignored(trust, temporary)


def is_note(path: str) -> bool:
    return path.startswith(AGENT_FOLDERS) and bool(_NOTES.match(path.partition("/")[2]))


def _is_aimed_at_other_files(finding: Finding) -> bool:
    """Whether a finding's rule was not meant for scratch files.

    The limits of a task are for its work, and the built-in gate on an agent's folder is for its settings.
    """
    if finding.kind in _OUTSIDE_THE_TASK:
        return True
    return finding.source == "built-in" and finding.rule in AGENT_FOLDERS and is_note(finding.path or "")


def _instructs_the_agent(trust: Trust, path: str) -> bool:
    """Whether a file holds instructions, such as CLAUDE.md, which an agent reads in any folder."""
    name = path.rpartition("/")[2]
    return name == "CLAUDE.local.md" or bool(trust.policy.human_gated.match(name))


def _ignored(trust: Trust, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    names = {encode(f"./{path}"): path for path in paths}  # "./" keeps a leading colon plain
    # With 128, git declines a path that is beyond a link or in a submodule. That one is judged.
    listed = trust.repo.git.run("check-ignore", "--stdin", "-z", stdin=b"\0".join(names), ok=(0, 1, 128))
    return {names[name] for name in listed.split(b"\0") if name in names}
