"""Patterns that name branches."""

from cco_action.policy.patterns import ANY_DEPTH, Pattern

_PREFIXES = ("refs/heads/", "refs/remotes/origin/", "remotes/origin/", "origin/")


def short_branch(pattern: Pattern) -> Pattern:
    """People also name a branch by its full ref, or as their clone shows it."""
    negation = "!" if pattern.text.startswith("!") else ""
    for prefix in _PREFIXES:
        if pattern.text.startswith(negation + prefix):
            name = pattern.text.removeprefix(negation + prefix) or ANY_DEPTH
            return Pattern(negation + name, pattern.source)
    return pattern
