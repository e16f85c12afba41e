"""What the rules on test results share: whether the results are usable, and one review of them."""

from collections.abc import Iterator

from cco_action.content.retest.review import RetestReview, review
from cco_action.content.retest.sides import could_matter
from cco_action.model.change import Change
from cco_action.model.finding import Finding
from cco_action.model.results import NoResults, Results
from cco_action.model.tree import diff_between
from cco_action.policy.model import Response
from cco_action.rules.case import Case
from cco_action.rules.checks.reading import comparison_of
from cco_action.rules.rule import Rule


def results_rule(*, kind: str, summary: str, advice: str, response: Response) -> Rule:
    def check(case: Case) -> Iterator[Finding]:
        for finding in review_of(case).findings:
            if finding.kind == kind:
                yield finding._replace(
                    rule=f"findings.{kind}",
                    advice=finding.advice or advice,
                    is_about_results=True,
                )

    return Rule(kind, summary, advice, check, response, is_configurable=True, reads_content=True)


def review_of(case: Case) -> RetestReview:
    """The whole change is retested, also where only some of its commits are an agent's."""
    if case.results_review:
        return case.results_review
    change, results = case.whole_change, case.context.results
    assert results is not None
    if isinstance(results, Results):
        results = _if_for(change, results)
    comparison = comparison_of(change.fork, change.head, change.result.diff, case.policy)
    if isinstance(results, Results) and not results.suites and could_matter(comparison, case.policy):
        results = NoResults(
            "The results hold no run, although the change needs one.", "Run cco retest again."
        )
    if isinstance(results, NoResults):
        case.results_review = RetestReview(
            [Finding("tests_unknown", message=results.reason, advice=results.advice)], None
        )
    elif not results.suites:
        case.results_review = RetestReview([], None)
    else:
        case.results_review = review(results, comparison, case.policy)
    return case.results_review


def _if_for(change: Change, results: Results) -> Results | NoResults:
    advice = "Run cco retest again on this commit, with the same base."
    if results.fork != change.fork.root:
        return NoResults(f"The results are for another merge base, {_short(results.fork)}.", advice)
    if results.head != change.head.root and not _has_the_same_files(change, results.head):
        return NoResults(f"The results are for another commit, {_short(results.head)}.", advice)
    return results


def _has_the_same_files(change: Change, commit: str | None) -> bool:
    """An approval is an empty commit on top of what was tested."""
    if not commit or commit not in (each.id for each in change.commits):
        return False
    return not diff_between(change.head.at(commit), change.head)


def _short(commit: str | None) -> str:
    return (commit or "none")[:10]
