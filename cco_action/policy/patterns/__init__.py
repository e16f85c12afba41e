"""The pattern language: what a pattern may say, and which paths a list of them matches."""

from cco_action.model.paths import PathSet
from cco_action.policy.patterns.glob import Dialect
from cco_action.policy.patterns.lists import BUILT_IN, Pattern, PatternList
from cco_action.policy.patterns.syntax import ANY_DEPTH, is_wild

__all__ = ["ANY_DEPTH", "BUILT_IN", "Dialect", "PathSet", "Pattern", "PatternList", "is_wild"]
