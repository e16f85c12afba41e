"""The routes, eval profiles and task list that `cco init --tasks` writes, fitted to the repository."""

import re
from collections.abc import Sequence

from cco_action.adopt.starter import flow_list, literal_pattern
from cco_action.policy import names
from cco_action.policy.editing import quoted

# The commands of a task's life, in the order that a route must list them.
ROUTE_ORDER = (
    "run-task", "context-pack", "plan-task", "phase-task", "eval-task", "verify-context", "verify-lifecycle",
    "verify-effects", "complete-task",
)  # fmt: skip
_DOCS_FOLDERS = ("docs", "doc", "documentation")
_SOURCE_AT_THE_ROOT = re.compile(r"[^/]+\.(?P<extension>py|js|mjs|ts|go|rs|rb|java|c|h|cpp|sh)")
_ROUTER = """\
# A task's type names its route, and the route says what the task may change.
workflows:
"""
_EVALS = """\
# Commands that must pass for each task on a route with this profile. They run with no shell.
evals:
  code:
    verify_commands: {commands}
  docs:
    verify_commands: []
"""
_TASKS = """\
# Add one with: cco create-task --title TITLE --type code --output PATH
tasks: []
"""


def task_files(paths: Sequence[str], test_commands: Sequence[str]) -> dict[str, str]:
    return {
        names.ROUTER: _ROUTER + _route("code", _code_outputs(paths)) + _route("docs", _docs_outputs(paths)),
        names.EVALS: _EVALS.format(commands=flow_list(test_commands)),
        names.TASKS: _TASKS,
    }


def _route(name: str, outputs: list[str]) -> str:
    lines = [f"  {name}:", f"    eval_profile: {name}", "    allowed_outputs:"]
    lines += [f"      - {quoted(output)}" for output in outputs]
    lines.append("    route_order:")
    lines += [f"      - {step}" for step in ROUTE_ORDER]
    return "\n".join(lines) + "\n"


def _top_folders(paths: Sequence[str]) -> list[str]:
    return sorted({path.partition("/")[0] for path in paths if "/" in path and not path.startswith(".")})


def _code_outputs(paths: Sequence[str]) -> list[str]:
    outputs = [
        f"{literal_pattern(name)}/" for name in _top_folders(paths) if name.lower() not in _DOCS_FOLDERS
    ]
    extensions = {found["extension"] for found in map(_SOURCE_AT_THE_ROOT.fullmatch, paths) if found}
    outputs += [f"/*.{extension}" for extension in sorted(extensions)]
    return outputs or ["src/"]


def _docs_outputs(paths: Sequence[str]) -> list[str]:
    outputs = [f"{name}/" for name in _top_folders(paths) if name.lower() in _DOCS_FOLDERS]
    outputs += [
        literal_pattern(path) for path in paths if path.lower().startswith("readme") and "/" not in path
    ]
    return outputs or ["README.md"]
