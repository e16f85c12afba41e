"""What cco's own files may not have, because a setting could get lost in it."""

from typing import Any

from cco_action.errors import InvalidFile
from cco_action.policy import names
from cco_action.policy.yaml_tree.builder import MERGE_KEY, QUOTE_IT, TreeBuilder
from cco_action.policy.yaml_tree.characters import CURLY_QUOTE, invisible_in, never_in_a_name
from cco_action.policy.yaml_tree.node import Node

MAX_SETTINGS_NODES = 50_000  # only the list of tasks has a reason to be longer
MAX_KEY_LENGTH = 1024

_PLAIN_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "int", "float", "bool"))


class StrictBuilder(TreeBuilder):
    """Builds the tree, and refuses what could lose a setting."""

    def __init__(self, file: str) -> None:
        super().__init__(file)
        if file != names.TASKS:
            self._max_nodes = MAX_SETTINGS_NODES

    def take(self, event: Any) -> None:
        tag = getattr(event, "tag", None)
        if tag and tag not in _PLAIN_TAGS:
            problem = f"YAML reads the unquoted {tag[:80]} as a tag."
            raise InvalidFile(self._file, event.start_mark.line + 1, problem, QUOTE_IT)
        super().take(event)

    def _add_document(self, root: Node) -> None:
        if self.documents:
            problem = "A second document starts here."
            raise InvalidFile(self._file, root.line, problem, "Remove the --- above it.")
        super()._add_document(root)

    def _mapping(self, pairs: list[tuple[Node, Node]]) -> dict[str, Node]:
        first_lines: dict[str, int] = {}
        checked = []
        for key, value in pairs:
            name = self._checked_key(key)
            if name in first_lines:
                problem = f"The key '{name}' is a duplicate of line {first_lines[name]}."
                raise InvalidFile(self._file, key.line, problem, "Join the two into one.")
            if name != MERGE_KEY:
                first_lines[name] = key.line
            elif not all(isinstance(source.value, dict) for source in value.as_list()):
                problem = "<< can only merge mappings."
                raise InvalidFile(self._file, key.line, problem, "Give it an alias of one.")
            checked.append((Node(name, key.line), value))
        return super()._mapping(checked)

    def _checked_key(self, key: Node) -> str:
        if not isinstance(key.value, str):
            raise InvalidFile(self._file, key.line, "This key is not a word.", "Put it in quotes.")
        if len(key.value) > MAX_KEY_LENGTH:
            problem = f"This key is longer than {MAX_KEY_LENGTH:,} characters."
            raise InvalidFile(self._file, key.line, problem, "Shorten it.")
        if invisible := never_in_a_name(key.value) or _invisible_start(key):
            fix = "Remove it, or type a plain space in its place."
            raise InvalidFile(self._file, key.line, f"This key has {invisible}.", fix)
        if not CURLY_QUOTE.match(key.value):
            return key.value
        name = CURLY_QUOTE.sub("", key.value)
        if not name or name[0].isspace():
            fix = "Use straight quotes, or none."
            raise InvalidFile(self._file, key.line, "This key starts with a curly quote.", fix)
        return name


def _invisible_start(key: Node) -> str | None:
    if key.is_quoted:
        return None
    return invisible_in(str(key.value)[:1])
