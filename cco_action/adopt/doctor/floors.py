"""The floors in force, and the repository's settings that they override."""

from collections.abc import Iterator

from cco_action.adopt.doctor.check import Check, ok, warning
from cco_action.adopt.doctor.idle_names import idle_name_entries
from cco_action.adopt.doctor.idle_paths import MAX_COMPARED, cited, idle_by_order, no_effect
from cco_action.engine.evaluate import general_levels
from cco_action.policy import names
from cco_action.policy.agent_lists import AgentLists
from cco_action.policy.denial import Denial
from cco_action.policy.floor import KIND_BY_LIST, FloorPolicy, floor_policies
from cco_action.policy.levels import Level, strictness
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.patterns.compare import Reach

_REMOVE_OR_ASK = (
    "Remove it if it was meant to lift the floor's rules. Only whoever keeps the floor can change those."
)


def floor_checks(policy: Policy) -> Iterator[Check]:
    for floor in floor_policies(policy):
        yield ok("floor", f"{floor.floor.file} is in force")
        yield from _idle_in_the_floor(floor)
        yield from _overridden_levels(policy, floor)
        yield from _overridden_paths(policy, floor)
        yield from _overridden_agents(policy, floor)
        if floor.kinds:
            yield from _overridden_settings(policy, floor)


def _overridden(source: str, setting: str, what_holds: str) -> Check:
    return warning("floor", f"{source}: The floor overrides {setting}: {what_holds}.", _REMOVE_OR_ASK)


def _idle_in_the_floor(floor: FloorPolicy) -> Iterator[Check]:
    yield from idle_name_entries(Policy({names.CONFIG: floor.floor}))
    for key in KIND_BY_LIST:
        yield from idle_by_order(PatternList(floor.floor.patterns(key), Dialect.DENY))
    for kind, response in floor.floor_responses.items():
        if response == "off":
            entry = Pattern(f"{kind}: off", floor.floor.source("findings", kind))
            yield no_effect(
                entry, "a floor only tightens", "Remove it, and set it in each repository that wants it."
            )


def _overridden_levels(policy: Policy, floor: FloorPolicy) -> Iterator[Check]:
    general, at_least = general_levels(policy), general_levels(FloorPolicy(Policy({}), floor.floor))
    written: list[tuple[str, Level]] = [(kind, general[kind]) for kind in policy.responses]
    for area in policy.areas.patterns:
        written += [(kind, policy.areas.level_in(area, kind)) for kind in policy.areas.responses(area)]
    for kind, level in written:
        least = at_least[kind]
        if strictness(level) >= strictness(least):
            continue
        setting = f"'{kind}: {level.response}'"
        if kind in floor.floor_responses:
            yield _overridden(level.source, setting, f"it is {least.response} by {least.source}")
        elif _meets_its_paths(level, floor.lists_for(kind)):
            yield _overridden(
                level.source, setting, f"it is {least.response} for the paths of {floor.floor.file}"
            )


def _meets_its_paths(level: Level, lists: Denial) -> bool:
    entries = [
        entry for each in lists.lists for entry in each.patterns[:MAX_COMPARED] if entry.text[0] != "!"
    ]
    reach = Reach(Pattern(level.area or "**"), Dialect.ALLOW)
    return any(reach.overlaps(Reach(entry, Dialect.DENY)) for entry in entries)


def _overridden_paths(policy: Policy, floor: FloorPolicy) -> Iterator[Check]:
    for key in KIND_BY_LIST:
        entries = [each for each in floor.floor.patterns(key)[:MAX_COMPARED] if not each.text.startswith("!")]
        for lifting in policy.config.patterns(key)[:MAX_COMPARED]:
            if not lifting.text.startswith("!"):
                continue
            reach = Reach(lifting, Dialect.DENY, is_file=True)
            for entry in (each for each in entries if reach.overlaps(Reach(each, Dialect.ALLOW))):
                yield _overridden(lifting.source, f"'{lifting.text}'", f"{cited(entry)} still holds")
                break


def _overridden_settings(policy: Policy, floor: FloorPolicy) -> Iterator[Check]:
    config, rules = policy.config, f"the rules of {floor.floor.file}"
    if policy.warn_only:
        yield _overridden(config.source("mode"), "'mode: warn'", f"{rules} still block")
    if not policy.judges_commits and any(map(floor.floor.get, KIND_BY_LIST)):
        yield _overridden(config.source("history"), "'history: net'", f"{rules} judge each commit")
    for entry in policy.trusted_branches.patterns[:1]:
        what_holds = f"{rules} also judge the marked commits that come from those branches"
        yield _overridden(entry.source, "trusted_branches", what_holds)


def _overridden_agents(policy: Policy, floor: FloorPolicy) -> Iterator[Check]:
    """Branches, logins and addresses that the repository takes for a person's, and the floor for an agent's."""
    lists, what_holds = (
        AgentLists(floor.floor, with_built_ins=bool(floor.kinds)),
        f"{floor.floor.file} counts it as an agent",
    )
    own = policy.agent_lists[0]
    logins = [
        *policy.config.patterns("agents", "everyone_except"),
        *policy.config.patterns("approvers", "logins"),
    ]
    for entry in logins:
        login = entry.text.removeprefix("@")
        if (lists.has_login(login) or lists.leaves_out(login)) and not own.has_login(login):
            yield _overridden(entry.source, f"'{entry.text}'", what_holds)
    for entry in (*own.exemptions, *policy.trusted_branches.patterns):
        name = entry.text.removeprefix("!")
        is_a_branch = Reach(Pattern(name), Dialect.BRANCH_ALLOW).is_within(lists.branches)
        if is_a_branch or lists.has_login(name) or lists.has_address(name.lower(), None):
            yield _overridden(entry.source, f"'{entry.text}'", what_holds)
