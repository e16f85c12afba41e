"""Entries that name branches, routes or logins, and can have no effect."""

import re
from collections.abc import Iterator

from cco_action.adopt.doctor.check import Check, warning
from cco_action.adopt.doctor.idle_paths import MAX_COMPARED, cited, idle_by_order, no_effect
from cco_action.policy import builtin, names
from cco_action.policy.agents import BY_ADDRESS
from cco_action.policy.branches import short_branch
from cco_action.policy.marks import login_at
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.policy.patterns.compare import Reach

# What git check-ref-format refuses, outside a character class.
_IN_NO_BRANCH_NAME = re.compile(r"[ ~^:](?![^\[]*\])|\.\.|@\{|/\.")


def idle_name_entries(policy: Policy) -> Iterator[Check]:
    for branches in (policy.agent_lists[0].branches, policy.trusted_branches):
        yield from _impossible_branches(branches.patterns)
        yield from idle_by_order(branches)
    yield from _trusted_agent_branches(policy)
    yield from _in_routes(policy)
    yield from _in_actors(policy)
    yield from _in_emails(policy)
    yield from _agents_among_people(policy)


def _impossible_branches(entries: tuple[Pattern, ...]) -> Iterator[Check]:
    for entry in entries:
        if _IN_NO_BRANCH_NAME.search(entry.text):
            fix = "Write a glob such as bot/*, not a regular expression."
            yield no_effect(entry, "git allows no branch of such a name", fix)


def _trusted_agent_branches(policy: Policy) -> Iterator[Check]:
    for entry in policy.trusted_branches.patterns:
        if entry.text.startswith("!"):
            continue
        if found := Reach(entry, Dialect.BRANCH_ALLOW).is_within(policy.agent_lists[0].branches):
            reason = f"{cited(found)} makes it an agent's branch, which is never trusted"
            yield no_effect(entry, reason, f"Remove it, or add '!{entry.text}' to agents.branches.")


def _in_routes(policy: Policy) -> Iterator[Check]:
    earlier: list[Pattern] = []
    for text, route in policy.config.get("routes", default={}).items():
        entry = Pattern(text, policy.config.source("routes", text))
        if text.startswith("!"):
            fix = "Remove it. The first match wins, so put a narrower entry first."
            yield no_effect(entry, "routes takes no !", fix)
            continue
        yield from _impossible_branches((entry,))
        yield from _unreachable_route(entry, earlier[:MAX_COMPARED])
        if not policy.route(route):
            detail = f"{entry.source}: '{text}' names the route '{route}', which is not defined."
            yield warning("route", detail, f"Add that route to {names.ROUTER}, or correct the name.")
        earlier.append(short_branch(entry))


def _unreachable_route(entry: Pattern, earlier: list[Pattern]) -> Iterator[Check]:
    branch = short_branch(entry)
    if found := Reach(branch, Dialect.BRANCH_ALLOW).is_within(PatternList(earlier, Dialect.BRANCH_ALLOW)):
        reason = f"the first match wins, and {cited(found)} comes before it"
        yield no_effect(entry, reason, f"Move it before '{found.text}', or remove it.")
    elif f"{branch.text}/" in builtin.AGENT_BRANCHES:
        yield no_effect(entry, "it matches no branch below that name", f"Write '{entry.text}/'.")


def _in_actors(policy: Policy) -> Iterator[Check]:
    listed = set(builtin.AGENT_ACTORS)
    for entry in policy.config.patterns("agents", "actors"):
        login = _login(entry)
        removes = entry.text.startswith("!")
        if "*" in login:
            yield no_effect(entry, "a login is matched whole, with no wildcards", "List each login.")
        elif removes and login not in listed:
            reason = "no built-in or earlier entry has that login"
            yield no_effect(entry, reason, "Correct the login, or remove it.")
        elif removes == policy.lists_as_agent(login):
            yield no_effect(entry, "a later entry for that login decides", "Keep one of the two.")
        listed.add(login)


def _in_emails(policy: Policy) -> Iterator[Check]:
    listed = set(BY_ADDRESS)
    for entry in policy.config.patterns("agents", "emails"):
        address = entry.text.lower().removeprefix("!")
        removes = entry.text.startswith("!")
        is_known = address in listed or policy.lists_as_agent(login_at(address) or "")
        if removes and not is_known:
            reason = "no built-in or earlier entry has that address"
            yield no_effect(entry, reason, "Correct the address, or remove it.")
        elif removes == policy.agent_lists[0].emails[address]:
            yield no_effect(entry, "a later entry for that address decides", "Keep one of the two.")
        listed.add(address)


def _agents_among_people(policy: Policy) -> Iterator[Check]:
    for entry in policy.config.patterns("agents", "everyone_except"):
        if policy.lists_as_agent(_login(entry)):
            fix = f"Remove it, or add '!{entry.text}' to agents.actors."
            yield no_effect(entry, "that login is an agent actor", fix)
    approvers = policy.config.patterns("approvers", "logins")
    agents = [entry for entry in approvers if policy.agent_actor(_login(entry))]
    if agents == approvers:
        return  # the approvers check reports that nobody is left
    for entry in agents:
        reason = f"{policy.agent_actor(_login(entry))}, and an agent cannot approve"
        yield no_effect(entry, reason, "Remove it, or make the login a person's under agents.")


def _login(entry: Pattern) -> str:
    return entry.text.lower().removeprefix("!").removeprefix("@")
