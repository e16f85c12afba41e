"""What the agent is told."""

from collections.abc import Collection, Iterable, Sequence

from cco_action.model.finding import Finding
from cco_action.policy.floor import with_floors
from cco_action.policy.model import Policy
from cco_action.policy.patterns import PatternList
from cco_action.runner.contract import Limits
from cco_action.runner.outcome import Attempt
from cco_action.runner.summary import place_and_message, shortened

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
    parts = [contract.goal, _further_goals(contract.further_goals), *_allowed_files(limits)]
    if contract.scope.forbidden_files:
        parts.append(bullets("Never change these:", contract.scope.forbidden_files.texts))
    parts += _guarded_files(limits.policy, contract.lifted)
    parts.append(bullets("Afterwards these commands must pass:", contract.verify_commands))
    parts.append(_KEEP_THE_CHECKS)
    parts.append(bullets("Only where the goal needs it, this run accepts:", sorted(contract.accepted)))
    parts.append(_GROUND_RULES_IN_A_CLONE if isolated else _GROUND_RULES)
    if contract.earlier_failure:
        parts.append(f"{_RETRY}\n{contract.earlier_failure}")
    if earlier_attempts:
        parts.append(_last_failure(earlier_attempts[-1]))
    return "\n\n".join(part for part in parts if part) + "\n"


def _further_goals(goals: Sequence[str]) -> str:
    if not goals:
        return ""
    earlier = bullets("You were then asked:", goals[:-1])
    return f"Your earlier work on that goal is in the work tree. {earlier}\nNow go on from it, as follows:\n{goals[-1]}"


def _allowed_files(limits: Limits) -> list[str]:
    """The prompt's lists of allowed files. A task, its route and the policy may each have one, and all apply."""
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
            parts.append(bullets(f"{title} {_PATTERN_SYNTAX}:", patterns.texts))
            title = "They must also be within these"
    return parts


def _guarded_files(policy: Policy, lifted: Collection[str]) -> list[str]:
    """The policy's lists, which hold inside the allowed files too."""
    policies = with_floors(policy)
    gated = [patterns for each in policies for patterns in each.human_gated.lists]
    approved = sorted(
        path for path in lifted if _is_one_file(path) and any(each.match(path) for each in gated)
    )
    return [
        _in_a_line(
            "Even within the allowed files, never change these protected paths:",
            _texts(patterns for each in policies for patterns in each.protected.lists),
        ),
        _in_a_line("These need a person's approval, so leave them as they are:", _texts(gated)),
        _in_a_line("For this run, that approval is given for:", approved),
        _in_a_line("These are immutable. Never change or delete one that exists:", policy.immutable.texts),
        _in_a_line(
            "These are write-once. You may add new files, but never change or delete one that exists:",
            _texts(each.write_once for each in policies),
        ),
        _in_a_line(
            "These are append-only. You may add lines, but never change, move or remove one:",
            _texts(each.append_only for each in policies),
        ),
    ]


def _is_one_file(pattern: str) -> bool:
    """Whether a pattern names one file exactly. Only such a path is let through a human gate."""
    return not pattern.endswith("/") and not any(character in pattern for character in "*?[{!")


def _texts(lists: Iterable[PatternList]) -> list[str]:
    return list(dict.fromkeys(text for patterns in lists for text in patterns.texts))


def _in_a_line(title: str, patterns: Sequence[str]) -> str:
    """A title, then the patterns on one line. The built-in lists are long, and bullets would bury the goal."""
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
        return f"{finding.kind}: {place_and_message(finding)}"
    return f"{finding.kind}: {finding.path or finding.whole_message}"


def bullets(title: str, items: Sequence[str]) -> str:
    """A title and a list for the prompt, or nothing if the list is empty."""
    if not items:
        return ""
    return "\n- ".join([title, *items])
