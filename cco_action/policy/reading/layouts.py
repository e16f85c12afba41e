"""Existing projects lay out the files of .agent-os/ in several ways. Bring each to its schema's layout."""

from cco_action.errors import InvalidFile
from cco_action.policy.reading.coercion import duplicate_key
from cco_action.policy.reading.schemas import Shape
from cco_action.policy.yaml_tree import Node

# By schema: the top-level key that a file may leave out.
_KEY_ABOVE_A_LIST = {"tasks": "tasks", "tool-registry": "tools"}
_KEY_ABOVE_SETTINGS = {
    "write-policy": "write_policy",
    "dispatch-policy": "dispatch_policy",
    "effect-policy": "effect_policy",
}


def in_standard_layout(file: str, root: Node, schema_name: str, shape: Shape) -> Node:
    if root.value in (None, ""):
        return Node({}, 1)
    if isinstance(root.value, list) and schema_name in _KEY_ABOVE_A_LIST:
        return Node({_KEY_ABOVE_A_LIST[schema_name]: root}, root.line)
    if isinstance(root.value, dict) and schema_name in _KEY_ABOVE_SETTINGS:
        return Node(_moved_below(_KEY_ABOVE_SETTINGS[schema_name], file, root.value, shape), root.line)
    if isinstance(root.value, dict) and schema_name == "router":
        _check_routes_are_below_workflows(file, root.value, shape)
    return root


def _moved_below(wrapper: str, file: str, top: dict[str, Node], shape: Shape) -> dict[str, Node]:
    """Move the settings that stand beside the wrapper key, or in place of it, below it."""
    settings = shape.known[wrapper]
    loose = {key: node for key, node in top.items() if settings.key_meant_by(key) in settings.known}
    wrapper_as_written = next((key for key in top if shape.key_meant_by(key) == wrapper), wrapper)
    wrapped = top.get(wrapper_as_written, Node(None, 1))
    if not loose or not isinstance(wrapped.value, dict | None):
        return top
    inside = wrapped.value or {}
    for key, node in loose.items():
        if key in inside:
            raise duplicate_key(file, key, node)
    others = {key: node for key, node in top.items() if key not in loose}
    return others | {wrapper_as_written: Node(loose | inside, wrapped.line)}


def _check_routes_are_below_workflows(file: str, top: dict[str, Node], shape: Shape) -> None:
    """Ignoring routes at the top would leave every task with no limits."""
    if any(shape.key_meant_by(key) == "workflows" and node.value for key, node in top.items()):
        return
    for key, node in top.items():
        if isinstance(node.value, dict) and "allowed_outputs" in node.value:
            problem = f"The route '{key[:80]}' is not under 'workflows'."
            raise InvalidFile(file, node.line, problem, "Indent the routes below a line 'workflows:'.")
