"""The name of a run's branch, and the message of its commit."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping

from cco_action.policy.agents import AGENTS

BRANCH_FOLDER = "agent"
_MAX_WORDS = 5
_MAX_NAME_LENGTH = 48
_MAX_SUBJECT_LENGTH = 72
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def branch_for(goal: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", goal).lower())
    name = "-".join(words[:_MAX_WORDS])[:_MAX_NAME_LENGTH].rstrip("-")
    return f"{BRANCH_FOLDER}/{name or 'run'}"


def message_for(goal: str, agent_name: str, trailers: Mapping[str, str]) -> str:
    """The commit message for a goal.

    The goal's first line is the subject. A longer goal follows, indented so that no line of it is a trailer.
    """
    goal = _CONTROL_CHARACTERS.sub("", goal).strip()
    first_line = " ".join(goal.partition("\n")[0].split())
    subject = first_line
    if len(subject) > _MAX_SUBJECT_LENGTH:
        subject = subject[: _MAX_SUBJECT_LENGTH - 3].rsplit(" ", 1)[0] + "..."
    paragraphs = [subject]
    if subject != first_line or "\n" in goal:
        paragraphs.append(textwrap.indent(goal, "    "))
    lines = [f"{key}: {value}" for key, value in {**trailers, **_credit(agent_name)}.items()]
    if lines:
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs) + "\n"


def _credit(agent_name: str) -> dict[str, str]:
    for agent in AGENTS:
        if agent.name != agent_name:
            continue
        if agent.addresses:
            return {"Co-authored-by": f"{agent.name.capitalize()} <{agent.addresses[0]}>"}
        return {"Assisted-by": agent.name}
    return {}
