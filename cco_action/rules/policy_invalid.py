"""policy_invalid: nobody's change may leave a policy file unreadable, because that stops every check."""

from cco_action.model.change import Change
from cco_action.model.finding import Finding


def findings(change: Change) -> list[Finding]:
    found = []
    for error in change.invalid_policy:
        commit = next(
            (step.after.root for step in reversed(change.touching(error.file)) if not step.final), None
        )
        source = f"{error.file}:{error.line}"
        found.append(
            Finding(
                "policy_invalid",
                error.file,
                "policy must load",
                source,
                error.cause,
                error.fix,
                commit=commit,
            )
        )
    return found
