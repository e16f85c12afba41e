"""The pre-commit entry."""

from cco_action.engine import who
from cco_action.engine.decide import Ask
from cco_action.engine.local import judge_local
from cco_action.engine.trust import find_trust
from cco_action.gate.verdict import Verdict
from cco_action.git.repo import Repo


def judge(root: str | None) -> list[Verdict]:
    with Repo.open(root) as repo:
        return [
            judge_local(find_trust(repo), Ask(who.current_branch(repo), who.from_environment(), "commit"))
        ]
