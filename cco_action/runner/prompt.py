"""What the agent is told."""

from collections.abc import Collection, Sequence

from cco_action.model.finding import Finding
from cco_action.policy.denial import Denial
from cco_action.policy.model import Policy
from cco_action.runner.contract import Limits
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
_GROUND_RULES_IN_A_CLONE = """\
Leave your changes in the work tree: only its files are delivered, and no commit or branch that you make.
Git-ignored files, and what you change in dependency folders, are dropped before the checks run.
If you change a file outside the limits above, all of your work is rejected."""
_RETRY = """\
An earlier run on this goal was rejected. Any changes that it saved are in the work tree, and count as yours:
go on from them, and undo any that break the limits above. Why it was rejected:"""


def build(limits: Limits, earlier_attempts: Sequence[Attempt], isolated: bool = False) -> str:
    contract = limits.contract
    parts = [contract.goal, *_allowed_files(limits)]
    if contract.scope.forbidden_files:
        parts.append(_bullets("Never change these:", contract.scope.forbidden_files.texts))
    parts += _guarded_files(limits.policy, contract.lifted)
    parts.append(_bullets("Afterwards these commands must pass:", contract.verify_commands))
    parts.append(_KEEP_THE_CHECKS)
    parts.append(_bullets("Only where the goal needs it, this run accepts:", sorted(contract.accepted)))
    parts.append(_GROUND_RULES_IN_A_CLONE if isolated else _GROUND_RULES)
    if contract.earlier_failure:
        parts.append(f"{_RETRY}\n{contract.earlier_failure}")
    if earlier_attempts:
        parts.append(_last_failure(earlier_attempts[-1]))
    return "\n\n".join(part for part in parts if part) + "\n"


def _allowed_files(limits: Limits) -> list[str]:
    """A task, its route and the policy may each have a list. A path must be in all of them."""
    scope = limits.contract.scope
    allow_lists = [scope.allowed_files]
    if scope.route:
        allow_lists.append(scope.route.allowed_outputs)
    if limit := limits.policy.limit_for(limits.agent):
        allow_lists.append(limit.allowed)
    allow_lists.append(limits.policy.controlled)
    parts = []
    title = "Change only these files"
    for patterns in allow_lists:
        if patterns:
            parts.append(_bullets(f"{title} {_PATTERN_SYNTAX}:", patterns.texts))
            title = "They must also be within these"
    return parts


def _guarded_files(policy: Policy, lifted: Collection[str]) -> list[str]:
    """The policy's lists, which hold inside the allowed files too."""
    opened = sorted(path for path in lifted if policy.human_gated.match(path) and _is_one_file(path))
    return [
        _in_a_line(
            "Even within the allowed files, never change these protected paths:", _texts(policy.protected)
        ),
        _in_a_line("These need a person's approval, so leave them as they are:", _texts(policy.human_gated)),
        _in_a_line("For this run, that approval is given for:", opened),
        _in_a_line("These are immutable. Never change or delete one that exists:", policy.immutable.texts),
        _in_a_line(
            "These are write-once. You may add new files, but never change or delete one that exists:",
            policy.write_once.texts,
        ),
        _in_a_line(
            "These are append-only. You may add lines, but never change, move or remove one:",
            policy.append_only.texts,
        ),
    ]


def _is_one_file(pattern: str) -> bool:
    """Only a path that the contract names exactly is let through the gate."""
    return not pattern.endswith("/") and not any(character in pattern for character in "*?[{!")


def _texts(denial: Denial) -> list[str]:
    return [text for patterns in denial.lists for text in patterns.texts]


def _in_a_line(title: str, patterns: Sequence[str]) -> str:
    """The built-in lists are long, and a line for each pattern would bury the goal."""
    if not patterns:
        return ""
    return f"{title}\n{', '.join(patterns)}"


def _last_failure(attempt: Attempt) -> str:
    lines = [
        "An earlier attempt failed and was rolled back, so none of its changes are here. Why it failed:",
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
