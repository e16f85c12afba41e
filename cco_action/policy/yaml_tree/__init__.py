"""YAML text to a tree of strings that knows its lines, within fixed limits. No other code loads YAML.

Scalars stay as typed, so `off` and `007` are words until a schema says otherwise.
"""

from cco_action.policy.yaml_tree.node import MAX_DEPTH, Node
from cco_action.policy.yaml_tree.parser import parse, parse_leniently, policy_text

__all__ = ["MAX_DEPTH", "Node", "parse", "parse_leniently", "policy_text"]
