"""Nobody's change may leave a policy file unreadable, because that would stop every later check."""

from collections.abc import Iterator

from cco_action.errors import InvalidFile
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy import names, stored
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule

_POLICY_NAMES = {names.CONFIG, ".agent-os"}


def watches(paths: PathSet, policy: Policy) -> list[str]:
    # A policy file that is a link can be changed under any name.
    if any(link.path.partition("/")[0] in _POLICY_NAMES for link in policy.links):
        return paths.paths
    return paths.holding(_POLICY_NAMES)


def check(case: Case) -> Iterator[Finding]:
    for error in _errors(case):
        entry = Pattern("policy must load", f"{error.file}:{error.line}")
        commits = [step.after.root for step in case.change.touching(error.file) if not step.final]
        last_commit = commits[-1] if commits else None
        finding = RULE.finding(entry, error.cause, error.fix)
        yield finding._replace(path=error.file, line=error.line, commit=last_commit)


def _errors(case: Case) -> list[InvalidFile]:
    change, remember = case.change, case.context.remember
    if not watches(change.paths, case.policy):
        return []
    errors = stored.errors_in_changed(change.result.parents[0], change.head, remember)
    if errors or change.conflicted or change.merged is change.head:
        return errors
    # Two valid edits can merge into an invalid file.
    return stored.errors_in_changed(change.base, change.merged, remember)


RULE = Rule(
    kind="policy_invalid",
    summary="The change leaves a policy file that cco cannot read.",
    advice="Correct the file at the line named.",
    check=check,
    watches=watches,
    for_everyone=True,
)
