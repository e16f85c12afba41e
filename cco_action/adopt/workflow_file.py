"""A GitHub workflow of the project, read as far as init and doctor need it."""

import re
from pathlib import Path
from typing import NamedTuple

from cco_action.adopt import starter
from cco_action.errors import CcoError
from cco_action.github.job import TRUE_WORDS
from cco_action.policy import yaml_tree
from cco_action.policy.yaml_tree import Node
from cco_action.text import file_text

_USES_CCO = re.compile(r"""^[^#\n]*(?:uses:\s*["']?\S*\bcco\b|\bcco (?:check|action)\b)""", re.MULTILINE)
_NOTHING = Node(None, 0)


class Workflow(NamedTuple):
    file: str
    text: str
    tree: Node  # empty if the text is not valid YAML

    @classmethod
    def parse(cls, file: str, data: bytes) -> "Workflow":
        text = file_text(data, errors="replace")
        try:
            return cls(file, text, yaml_tree.parse(file, text))
        except CcoError:
            return cls(file, text, _NOTHING)

    @classmethod
    def read(cls, root: Path, file: str) -> "Workflow | None":
        path = root / file
        return cls.parse(file, path.read_bytes()) if path.is_file() else None

    def setting(self, key: str) -> str:
        return _text_at(self.tree, key)

    @property
    def name(self) -> str:
        return self.setting("name") or self.file

    @property
    def events(self) -> set[str]:
        """`on` is one name, a list of names or a mapping from names."""
        on = _at(self.tree, "on")
        if isinstance(on.value, dict):
            return set(on.value)
        return set(_texts(on))

    @property
    def is_fallback(self) -> bool:
        """It has `pull_request` in place of `pull_request_target`, which a repository may not be allowed."""
        return "pull_request" in self.events and "pull_request_target" not in self.events

    @property
    def awaited(self) -> list[str]:
        """The names of the workflows whose end starts this one."""
        return _texts(_at(self.tree, "on", "workflow_run", "workflows"))

    @property
    def action(self) -> str:
        """The `uses` of the step that runs or installs cco. Empty if there is none."""
        _, step = self._job_and_step()
        return _text_at(step, "uses")

    @property
    def waits_for_results(self) -> bool:
        _, step = self._job_and_step()
        return _text_at(step, "with", "retest").lower() in TRUE_WORDS

    def may_read(self, scope: str) -> bool:
        """Whether cco's job is given that permission. A job's own permissions replace the workflow's."""
        job, _ = self._job_and_step()
        permissions = _at(job, "permissions")
        if permissions is _NOTHING:
            permissions = _at(self.tree, "permissions")
        return permissions.value in ("read-all", "write-all") or _text_at(permissions, scope) in (
            "read",
            "write",
        )

    def _job_and_step(self) -> tuple[Node, Node]:
        """The first step that names cco. Its repository may have another name, so else one that looks like init's."""
        steps = [
            (job, step) for job in _at(self.tree, "jobs").children for step in _at(job, "steps").children
        ]
        named = [(job, step) for job, step in steps if re.search(r"\bcco\b", _text_at(step, "uses"))]
        alike = [(job, step) for job, step in steps if _looks_like_cco(step, is_alone=len(steps) == 1)]
        return next(iter(named + alike), (_NOTHING, _NOTHING))


def workflows_with_cco(root: Path) -> list[Workflow]:
    """Those that gate with cco. The one that only runs the tests is not among them."""
    files = [path.relative_to(root).as_posix() for path in sorted(root.glob(".github/workflows/*.y*ml"))]
    workflows = filter(None, (Workflow.read(root, file) for file in files if file != starter.RETEST_WORKFLOW))
    return [each for each in workflows if _USES_CCO.search(each.text) or each.file == starter.WORKFLOW]


def _looks_like_cco(step: Node, is_alone: bool) -> bool:
    return is_alone or _at(step, "with", "retest") is not _NOTHING


def _at(node: Node, *keys: str) -> Node:
    for key in keys:
        if not isinstance(node.value, dict):
            return _NOTHING
        node = node.value.get(key, _NOTHING)
    return node


def _text_at(node: Node, *keys: str) -> str:
    value = _at(node, *keys).value
    return value if isinstance(value, str) else ""


def _texts(node: Node) -> list[str]:
    return [each.value for each in node.as_list() if isinstance(each.value, str)]
