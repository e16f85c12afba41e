"""Says whose approval a change still needs."""

from collections.abc import Iterable, Sequence

from cco_action.model.finding import Approvers, Finding

_NAMES_SHOWN = 10
_AREAS_SHOWN = 10


def awaited_approvers(findings: Iterable[Finding]) -> list[Approvers]:
    return list(dict.fromkeys(each for finding in findings if finding.approvable for each in finding.awaits))


def still_missing(awaited: Sequence[Approvers]) -> str:
    shown = list(map(_described, awaited[:_AREAS_SHOWN]))
    if len(awaited) > _AREAS_SHOWN:
        shown.append(f"those of {len(awaited) - _AREAS_SHOWN:,} more areas")
    return f"An approval is still missing from {', and from '.join(shown)}."


def _described(approvers: Approvers) -> str:
    if approvers.names is None:
        return "one of the general approvers"
    names = list(approvers.names[:_NAMES_SHOWN]) or ["somebody who is yet to be named"]
    if len(approvers.names) > _NAMES_SHOWN:
        names.append("another")
    return f"{' or '.join(names)} for the area '{approvers.area}' ({approvers.source})"
