"""What the agent is told."""

from collections.abc import Sequence

from cco_action.model.finding import Finding
from cco_action.runner.contract import Contract, Limits
from cco_action.runner.outcome import Attempt
from cco_action.runner.summary import about_a_part, shortened

_PATTERN_SYNTAX = "(a trailing / means a folder, a leading ! an exception)"
_KEEP_THE_CHECKS = """\
Do not weaken the checks to make them pass: do not remove or skip a test, loosen an assertion, lower or turn off
a setting of the tests, the linter or CI, or silence a tool. Fix the code. If you cannot, stop and say why."""
_GROUND_RULES = """\
Do not commit, do not switch branches, and do not edit git config or hooks.
Do not create git-ignored files, and leave no process running.
Leave your changes in the work tree. If you break one of these rules, all of your work is rolled back."""


def build(limits: Limits, earlier_attempts: Sequence[Attempt]) -> str:
    contract = limits.contract
    parts = [contract.goal, *_allowed_files(contract)]
    if contract.scope.forbidden_files:
        parts.append(_bullets("Never change these:", contract.scope.forbidden_files.texts))
    parts.append(_bullets("Afterwards these commands must pass:", contract.verify_commands))
    parts.append(_KEEP_THE_CHECKS)
    parts.append(_bullets("Only where the goal needs it, this run accepts:", sorted(contract.accepted)))
    parts.append(_GROUND_RULES)
    if earlier_attempts:
        parts.append(_last_failure(earlier_attempts[-1]))
    return "\n\n".join(part for part in parts if part) + "\n"


def _allowed_files(contract: Contract) -> list[str]:
    """A task may have two lists, its own and its route's. A path must be in both."""
    scope = contract.scope
    allow_lists = [scope.allowed_files]
    if scope.route:
        allow_lists.append(scope.route.allowed_outputs)
    parts = []
    title = "Change only these files"
    for patterns in allow_lists:
        if patterns:
            parts.append(_bullets(f"{title} {_PATTERN_SYNTAX}:", patterns.texts))
            title = "They must also be within these"
    return parts


def _last_failure(attempt: Attempt) -> str:
    lines = [
        "An earlier attempt failed and was rolled back, so you start afresh. Why it failed:",
        f"{attempt.diagnostic}: {attempt.message}",
    ]
    lines += shortened([_violation(finding) for finding in attempt.violations])
    lines += [result.output for result in attempt.verified if not result.passed]
    return "\n".join(lines)


def _violation(finding: Finding) -> str:
    if finding.subject:
        return f"{finding.kind}: {about_a_part(finding)}"
    return f"{finding.kind}: {finding.path}"


def _bullets(title: str, items: Sequence[str]) -> str:
    if not items:
        return ""
    return "\n- ".join([title, *items])
