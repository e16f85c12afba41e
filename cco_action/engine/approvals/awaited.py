"""Says whose approval a change still needs."""

from collections.abc import Iterable, Sequence

from cco_action.model.finding import Approvers, Finding
from cco_action.policy.model import Policy

_NAMES_SHOWN = 10
_AREAS_SHOWN = 10


def awaited_approvers(findings: Iterable[Finding]) -> list[Approvers]:
    return list(dict.fromkeys(each for finding in findings if finding.approvable for each in finding.awaits))


def still_missing(awaited: Sequence[Approvers]) -> str:
    shown = list(map(_described, awaited[:_AREAS_SHOWN]))
    if len(awaited) > _AREAS_SHOWN:
        shown.append(f"those of {len(awaited) - _AREAS_SHOWN:,} more areas")
    return f"An approval is still missing from {', and from '.join(shown)}."


def how_to_name_a_signer(awaited: Sequence[Approvers], policy: Policy) -> str:
    """Empty unless the policy lists the key of none of an area's approvers."""
    if not policy.areas.has_approvers:
        return ""
    from cco_action.engine.approvals.signatures import signer_names  # tempfile is slow to import

    signers = signer_names(policy.approver_keys)
    for area in awaited:
        if area.names is not None and signers.isdisjoint(area.names):
            return (
                f"Nobody can sign for the area '{area.area}' yet. A person adds an owner's key to approvers.ssh, "
                f"and that key's name to the area's approvers ({area.source}), and pushes that alone to the default branch."
            )
    return ""


def _described(approvers: Approvers) -> str:
    if approvers.names is None:
        return "one of the general approvers"
    names = list(approvers.names[:_NAMES_SHOWN]) or ["somebody who is yet to be named"]
    if len(approvers.names) > _NAMES_SHOWN:
        names.append("another")
    return f"{' or '.join(names)} for the area '{approvers.area}' ({approvers.source})"
