"""Judge the test results of work that is in no commit, such as a run's."""

from cco_action.engine.evaluate import evaluate_results
from cco_action.git import history
from cco_action.git.repo import Repo
from cco_action.model.change import Change
from cco_action.model.results import Results
from cco_action.model.verdict import Verdict
from cco_action.policy.model import Policy
from cco_action.rules.context import Authorship, Context, Scope


def change_to_tree(repo: Repo, start: str, tree: str) -> Change:
    (diff,) = history.stream_diffs(repo, [(repo.tree_of(start), tree)])
    return Change.between(repo.files(start), repo.files(tree), diff)


def judge_results(change: Change, policy: Policy, results: Results) -> Verdict:
    context = Context(policy, "run", Authorship("an agent ran"), scope=Scope(), strict=True, results=results)
    return evaluate_results(change, context)
