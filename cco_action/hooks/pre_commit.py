"""The pre-commit entry."""

from cco_action.engine.actor import current_actor, current_branch
from cco_action.engine.judge.local import judge_local
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import find_trust
from cco_action.git.repo import Repo
from cco_action.model.verdict import Verdict


def judge(root: str | None) -> list[Verdict]:
    with Repo.open(root) as repo:
        return [judge_local(find_trust(repo), BranchRequest(current_branch(repo), current_actor(), "commit"))]
