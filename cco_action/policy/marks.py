"""The marks that agents leave on a commit, and in the shell that makes one.

Addresses and variables are matched whole: a person may be called Claude, or work at an agent's vendor.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from cco_action.model.commit import Commit
from cco_action.policy import agents
from cco_action.policy.agents import AGENTS, UNNAMED
from cco_action.policy.model import Policy

_NO_REPLY_ADDRESS = r"(?:\d+\+)?(?P<login>[^@]+)@users\.noreply\.[^@]+"
_CREDIT_KEYS = ("co-authored-by", "assisted-by", "made-with", "generated-by")
_OWN_KEYS = {key.lower(): agent.name for agent in AGENTS for key in agent.trailers}
_OWN_LINKS = {link: agent.name for agent in AGENTS for link in agent.links}
_MODEL_AFTER_NAME = r" \((?P<agent>[a-z]+)-[a-z-]{0,20}\d[\w.-]{0,40}\)$"  # as in "Ana (claude-sonnet-4)"
_MAX_QUOTED = 100
# What may follow an agent's name in a credit. Any other word is taken for a person's surname.
_PRODUCT_WORDS = (
    "code|cli|ai|agent|chat|coding|opus|sonnet|haiku|pro|flash|gpt|composer|via|using|with|on|and"
)
_NOT_SET = ("", "0", "false")


class Mark(NamedTuple):
    agent: str  # its short name, or UNNAMED
    seen: str  # what gave it away, as in "has the author noreply@anthropic.com"


def marks_on(commit: Commit, policy: Policy) -> list[Mark]:
    """One for each agent that the commit's author or message names."""
    found: dict[str, Mark] = {}
    author = mark_of_author(commit.author_name, commit.author_email, policy)
    if author:
        found[author.agent] = author
    for mark in _marks_in_message(commit.message, policy):
        found.setdefault(mark.agent, mark)
    return list(found.values())


def mark_of_author(name: str, address: str, policy: Policy) -> Mark | None:
    agent = _agent_at(address, policy)
    if agent is not None:
        return Mark(agent, f"has the author {address[:_MAX_QUOTED]}")
    if name.endswith(")"):
        for each in AGENTS:
            if each.author_suffix and name.endswith(each.author_suffix):
                return Mark(each.name, f"has {each.author_suffix} after its author's name")
        model = re.search(_MODEL_AFTER_NAME, name)
        if model and model["agent"] in agents.NAMES:
            return Mark(model["agent"], f"has{model[0]} after its author's name")
    return None


def mark_of_shell(environment: Mapping[str, str]) -> Mark | None:
    def is_set(variable: str) -> bool:
        return environment.get(variable, "").strip().lower() not in _NOT_SET

    for agent in AGENTS:
        for variable in filter(is_set, agent.variables):
            return Mark(agent.name, f"is made from an agent's shell ({variable} is set)")
    if is_set("AI_AGENT"):  # a shared convention, with values such as claude-code_2.1.0_cli
        words = re.split(r"[^a-z]+", environment["AI_AGENT"].lower())
        name = next((word for word in words if word in agents.NAMES), UNNAMED)
        return Mark(name, "is made from an agent's shell (AI_AGENT is set)")
    return None


def login_at(address: str) -> str | None:
    """The login in a forge's no-reply address."""
    if "@users.noreply." not in address.lower():
        return None
    found = re.fullmatch(_NO_REPLY_ADDRESS, address, re.IGNORECASE)
    return found["login"] if found else None


def _agent_at(address: str, policy: Policy) -> str | None:
    address = address.lower()
    login = login_at(address)
    name = agents.BY_ADDRESS.get(address) or agents.BY_LOGIN.get(login or "") or UNNAMED
    is_agents = policy.agent_emails.get(address)
    if is_agents is None:
        is_agents = policy.lists_as_agent(login) if login else address in agents.BY_ADDRESS
    return name if is_agents else None


def _marks_in_message(message: str, policy: Policy) -> Iterator[Mark]:
    if ":" not in message and "enerated" not in message:
        return
    # A squash repeats the same trailer for each of its commits.
    for line, key, value in dict.fromkeys(_credit_lines().findall(message)):
        agent = _credited(key.lower(), value.strip(), policy)
        if agent is not None:
            yield Mark(agent, f"says '{line.strip()[:_MAX_QUOTED]}'")


@cache
def _credit_lines() -> re.Pattern[str]:
    """A squash indents trailers or puts them in a list, and "Generated with" often follows an emoji."""
    keys = "|".join([*_CREDIT_KEYS, *_OWN_KEYS])
    links = "|".join(map(re.escape, _OWN_LINKS))
    return re.compile(
        rf"^[^\w\n>\"'`]{{0,16}}(((?:{keys})(?= ?:)|{links}|generated (?:with|by) ):? ?:?([^\n]{{1,300}}))",
        re.IGNORECASE | re.MULTILINE,
    )


def _credited(key: str, value: str, policy: Policy) -> str | None:
    if key in _OWN_KEYS:
        return _OWN_KEYS[key]
    if key in _OWN_LINKS:
        return _OWN_LINKS[key]
    address = re.search(r"(?<![^\s<>(),])[^\s<>(),]+@[^\s<>(),]+", value)
    if address and key in _CREDIT_KEYS:
        return _agent_at(address[0], policy)
    named = _agent_names().match(value)
    if named:
        return _names()[named["name"].lower()]
    is_tool_and_model = re.match(r"[\w.-]+:[\w.-]+|(LLM|AI)\b", value)
    if key == "assisted-by" and is_tool_and_model:
        return UNNAMED
    return None


@cache
def _names() -> dict[str, str]:
    return {credit: agent.name for agent in AGENTS for credit in (agent.name, *agent.credits)}


@cache
def _agent_names() -> re.Pattern[str]:
    names = "|".join(map(re.escape, _names()))
    ends_the_name = rf"\s*$|\s*[^\w\s]|\s+v?\d|\s+(?:{_PRODUCT_WORDS})\b"
    return re.compile(rf"\[?(?P<name>{names})(?:{ends_the_name})", re.IGNORECASE)
