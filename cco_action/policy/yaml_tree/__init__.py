"""YAML text to a tree of strings that knows its lines, within fixed limits.

Scalars stay as typed, so `off` and `007` are words until a schema says otherwise.
"""

from cco_action.policy.yaml_tree.node import MAX_DEPTH, Node
from cco_action.policy.yaml_tree.parser import decode_text, parse

__all__ = ["MAX_DEPTH", "Node", "decode_text", "parse"]
