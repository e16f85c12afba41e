"""Settings of an area that can have no effect."""

from collections.abc import Iterator, Sequence

from cco_action.adopt.doctor.check import Check, warning
from cco_action.adopt.doctor.idle_paths import MAX_COMPARED, cited, no_effect
from cco_action.engine.approvals.signatures import signer_names
from cco_action.engine.evaluate import general_levels
from cco_action.model.paths import PathSet
from cco_action.policy.levels import strictness
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.patterns.compare import Reach


def idle_areas(policy: Policy, paths: Sequence[str]) -> Iterator[Check]:
    """A server has no `paths`. There, only signatures approve, and nothing is said of what a pattern matches."""
    areas, files = policy.areas.patterns, PathSet(paths)
    for position, area in enumerate(areas):
        if not _settings(policy, area):
            yield no_effect(
                area, "it has neither approvers nor findings", "Give it one of them, or remove it."
            )
            continue
        yield from _overruled(policy, area, areas[position + 1 :][:MAX_COMPARED])
        yield from _unusable_approvers(policy, area, on_a_server=not paths)
        yield from _idle_levels(policy, area, areas[:position])
        if paths:
            yield from _matching_nothing(policy, area, files)


def _settings(policy: Policy, area: Pattern) -> set[str]:
    kinds = {f"findings.{kind}" for kind in policy.areas.responses(area)}
    return kinds | {"approvers"} if policy.areas.approvers_in(area) else kinds


def _overruled(policy: Policy, area: Pattern, later: Sequence[Pattern]) -> Iterator[Check]:
    reach = Reach(area, Dialect.ALLOW)
    for setting in sorted(_settings(policy, area)):
        rivals = PatternList((each for each in later if setting in _settings(policy, each)), Dialect.ALLOW)
        if found := reach.is_within(rivals):
            reason = f"the last match decides its {setting}, and {cited(found)} comes after it"
            yield no_effect(area, reason, f"Move it after '{found.text}', or remove that setting.")


def _idle_levels(policy: Policy, area: Pattern, earlier: Sequence[Pattern]) -> Iterator[Check]:
    general = general_levels(policy)
    for kind, response in policy.areas.responses(area).items():
        entry = Pattern(f"{kind}: {response}", policy.areas.level_in(area, kind).source)
        if kind == "tests_unknown":
            yield no_effect(entry, "that finding has no path", "Set it under the policy's own findings.")
        elif response == general[kind].response and not any(
            kind in policy.areas.responses(each) for each in earlier
        ):
            yield no_effect(entry, "that is the level everywhere", "Remove it, or choose another level.")


def _unusable_approvers(policy: Policy, area: Pattern, on_a_server: bool) -> Iterator[Check]:
    approvers = policy.areas.approvers_in(area)
    if not approvers or approvers.names is None:
        return
    if not approvers.names:
        detail = f"{area.source}: Nobody can approve in '{area.text}', since its list of approvers is empty."
        yield warning(
            "approvers", detail, "Name a person there, or leave the key out for the general approvers."
        )
    signers = signer_names(policy.approver_keys)
    if on_a_server and approvers.names and signers.isdisjoint(approvers.names):
        detail = (
            f"{area.source}: Nobody can approve in '{area.text}' on this server, where only signatures count."
        )
        yield warning(
            "approvers", detail, "Add an owner's key to approvers.ssh, and the key's name to the area."
        )
    for name in approvers.names:
        entry = Pattern(name, area.source)
        if name in signers:
            continue
        if "*" in name:
            yield no_effect(entry, "a name is matched whole, with no wildcards", "List each person.")
        elif "@" in name:
            reason = "it is no login, and no key in approvers.ssh has that name"
            yield no_effect(entry, reason, "Add that person's key to approvers.ssh, or write their login.")
        elif why := policy.agent_actor(name) or (name.endswith("[bot]") and "it is a bot"):
            yield no_effect(
                entry,
                f"{why}, and only a person can approve",
                "Remove it, or make it a person's under agents.",
            )


def _matching_nothing(policy: Policy, area: Pattern, files: PathSet) -> Iterator[Check]:
    if not PatternList([area], Dialect.DENY).select(files):
        yield warning(
            "pattern", f"{area.source}: The area '{area.text}' matches no file.", "Correct it, or remove it."
        )
        return
    general = general_levels(policy)
    kinds = policy.areas.responses(area)
    loosens = any(strictness(policy.areas.level_in(area, kind)) < strictness(general[kind]) for kind in kinds)
    if not loosens:
        return
    matched = PatternList([area], Dialect.ALLOW).select(files)
    if not matched:
        reason = "an area that loosens must match exactly as it is written, and it matches no file"
        yield no_effect(area, reason, "Write the whole path in its own letter case, with a / after a folder.")
    elif all(map(policy.is_policy_file, matched)):
        yield no_effect(area, "no area loosens the policy files", "Remove it.")
