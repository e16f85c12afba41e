"""Judge in a clone, where a person may have work that the trusted branches lack."""

from cco_action.engine.collect.index import judge_staged
from cco_action.engine.fixes import with_unpushed
from cco_action.engine.policies import policy_entries
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import HEADS, ORIGIN, Trust, no_default_branch, short_name
from cco_action.git import history
from cco_action.model.verdict import Verdict


def judge_local(trust: Trust, ask: BranchRequest) -> Verdict:
    if not ask.head:
        return _with_unpushed(trust, judge_staged(trust, ask))
    from cco_action.engine.judge.branches import judge_branches  # the commit hook never needs it

    if not trust.commit and ask.agent_reason(trust):
        raise no_default_branch(trust.repo)
    return _with_unpushed(trust, judge_branches(trust, [ask])[0])


def _with_unpushed(trust: Trust, verdict: Verdict) -> Verdict:
    repo = trust.repo
    for ref, tip in trust.tips.items() if verdict.findings and not verdict.skipped else ():
        name = short_name(ref)
        local = repo.refs.get(HEADS + name)
        if ref.startswith(ORIGIN) and local and name != verdict.branch:
            commits = {commit.id for commit in history.new_commits(repo, [local.oid], trust.tips.values())}
            if commits:
                differs = ref == trust.ref and policy_entries(repo.files(local.oid)) != policy_entries(
                    repo.files(tip)
                )
                verdict = with_unpushed(verdict, name, commits, differs)
    return verdict
