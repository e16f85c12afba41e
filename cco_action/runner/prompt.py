"""What the agent is told."""

from collections.abc import Sequence

from cco_action.policy.patterns import PatternList
from cco_action.runner.contract import Contract

_BOUNDARY = """\
Do not commit, do not switch branches, and do not edit git config or hooks.
Do not create git-ignored files, and leave no process running.
Leave your changes in the work tree. If you break one of these rules, all of your work is rolled back."""


def build(contract: Contract, last_failure: str | None) -> str:
    scope = contract.scope
    allowed = [each for each in (scope.allowed_files, scope.route and scope.route.allowed_outputs) if each]
    parts = [contract.goal]
    for title, patterns in zip(
        ("Change only these files", "They must also be within these"), allowed, strict=False
    ):
        parts.append(
            _listed(f"{title} (a trailing / means a folder, a leading ! an exception):", _texts(patterns))
        )
    parts.append(_listed("Never change these:", _texts(scope.forbidden_files)))
    parts.append(_listed("Afterwards these commands must pass:", contract.verify_commands))
    parts.append(_BOUNDARY)
    if last_failure:
        parts.append(
            f"An earlier attempt failed and was rolled back, so you start afresh. Why it failed:\n{last_failure}"
        )
    return "\n\n".join(filter(None, parts)) + "\n"


def _texts(patterns: PatternList | None) -> list[str]:
    return patterns.texts if patterns else []


def _listed(title: str, items: Sequence[str]) -> str:
    return "\n".join([title, *(f"- {item}" for item in items)]) if items else ""
