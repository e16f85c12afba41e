"""How much of the recent work of agents the policy would not judge."""

from collections.abc import Iterator

from cco_action.adopt.audit import recent_changes
from cco_action.adopt.doctor.check import Check, ok, warning
from cco_action.adopt.unknown_marks import unknown_marks
from cco_action.engine.judge.replay import MergedChange
from cco_action.engine.trust import Trust
from cco_action.policy.model import Policy
from cco_action.text import counted

AGENT_WORK = "agent_work"
RECENT = 200  # changes

_UNMARKED = "Work with no mark is judged only by its branch, its actor or agents.everyone_except"


def agent_work_checks(trust: Trust, policy: Policy) -> Iterator[Check]:
    if not trust.commit:
        return
    recent, _ = recent_changes(trust.repo, trust.commit, RECENT)
    for mark in unknown_marks(recent, policy):
        yield warning("unknown_mark", mark.observation, mark.fix)
    # The built-in rules still know an agent that the policy takes off its lists.
    built_in = Policy({})
    by_agents = [each for each in recent if _is_judged(each, policy) or _is_judged(each, built_in)]
    among = f"among the last {counted(len(recent), 'change')}"
    if not by_agents:
        yield ok(AGENT_WORK, f"no agent's work is known {among}. {_UNMARKED}")
        return

    skipped = [each for each in by_agents if not _is_judged(each, policy)]
    share = f"{len(skipped)} of the {len(by_agents)} by agents {among} ({len(skipped) / len(by_agents):.0%})"
    if skipped:
        where = policy.config.source("agents")
        yield ok(
            AGENT_WORK, f"the policy would skip {share}, because of the ! entries under agents ({where})"
        )
    else:
        yield ok(AGENT_WORK, f"the policy would skip {share}. {_UNMARKED}")


def _is_judged(merged: MergedChange, policy: Policy) -> bool:
    return merged.attribute(policy).has_agent_work
