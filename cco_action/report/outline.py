"""What the renderers for people have in common: the headline and the groups."""

from collections import Counter
from collections.abc import Hashable, Sequence

from cco_action.content.reporting import one_line
from cco_action.engine.fixes import MAX_PATHS_IN_ONE_FIX
from cco_action.model.finding import Finding
from cco_action.model.verdict import NamedTest, RetestAccount, TestAccount, Verdict
from cco_action.policy.patterns import BUILT_IN
from cco_action.text import counted, listed

_WORDS = {
    "pass": "passed",
    "fail": "refused",
    "warn": "passed with warnings",
    "skipped": "skipped",
    "error": "could not judge",
}
_NAMES_SHOWN = 3
_LONGEST_NAME = 80


def outcome(verdict: Verdict) -> str:
    """What stands before the branch's name in a headline."""
    return "waiting for the tests of" if verdict.is_waiting else _WORDS[verdict.outcome]


def details(verdict: Verdict) -> str:
    """What follows the branch's name in a headline, as in " (task T1): 2 findings"."""
    approved = "approved in part by" if verdict.exit_code else "approved by"
    labelled = {"task": verdict.task, "route": verdict.route, approved: verdict.approved_by}
    facts = ", ".join(f"{label} {value}" for label, value in labelled.items() if value)
    text = f" ({facts})" if facts else ""
    if verdict.findings:
        return f"{text}: {counted(len(verdict.findings), 'finding')}"
    if verdict.skipped:
        return f"{text}: {verdict.reason}"
    return text


def comparison(verdict: Verdict) -> str:
    """Why the change was judged, and against what. A base that is out of date can cause findings."""
    text = f"Judged because {verdict.reason}"
    if not verdict.base or verdict.stage in ("write", "commit"):
        return f"{text}."
    if not verdict.base_ref:
        return f"{text}, against the commit {verdict.base[:10]}."
    text += f", against {verdict.base_ref} at {verdict.base[:10]}."
    if verdict.base_ref.startswith("origin/"):
        text += " If that is stale, run: git fetch origin; git remote set-head origin --auto"
    return text


def tests(account: TestAccount, names_unread: bool = True) -> str:
    """As in "Tests: 7 added, 3 changed, 22 removed (20 with their code). 2 files could not be read."."""
    text = f"Tests: {account.added:,} added, {account.changed:,} changed, {account.removed:,} removed"
    reasons = Counter(test.reason for test in account.explained)
    explanations = []
    if count := reasons["code_removed"]:
        explanations.append(f"{count:,} with {'its' if count == 1 else 'their'} code")
    if count := reasons["checked_elsewhere"]:
        explanations.append(f"{count:,} checked elsewhere")
    if explanations:
        text += f" ({', '.join(explanations)})"
    if account.unread:
        text += f". {counted(len(account.unread), 'file')} could not be read"
        if names_unread:
            text += f": {listed(account.unread, _NAMES_SHOWN)}"
    return f"{text}."


def retest(account: RetestAccount) -> str:
    sentences = [
        f"Retest: {counted(account.ran, 'old test')} ran on the new code; {account.passed:,} passed."
    ]
    if account.failed_before:
        sentences.append(f"{account.failed_before:,} failed before the change too.")
    if account.fixed:
        sentences.append(f"Fixed: {_subjects(account.fixed)}.")
    if account.fail_without_change:
        sentences.append(
            f"New or edited, and failing without the change: {_subjects(account.fail_without_change)}."
        )
    else:
        sentences.append("No new or edited test shows that the change was needed.")
    if account.flaky:
        sentences.append(f"Flaky: {_subjects(account.flaky)}.")
    return " ".join(sentences)


def _subjects(tests: Sequence[NamedTest]) -> str:
    return listed([test.subject for test in tests], _NAMES_SHOWN)


def one_for_each_cause(findings: Sequence[Finding]) -> list[Finding]:
    """Findings that share a cause in one file become one, whose message is that cause."""
    by_cause: dict[Hashable, list[Finding]] = {}
    for position, finding in enumerate(findings):
        key = (finding.kind, finding.severity, finding.path, finding.cause) if finding.cause else position
        by_cause.setdefault(key, []).append(finding)
    return [_as_one(shared) for shared in by_cause.values()]


def _as_one(findings: Sequence[Finding]) -> Finding:
    first = findings[0]
    if len(findings) == 1:
        return first
    subjects = [one_line(finding.subject or "", _LONGEST_NAME) for finding in findings]
    detail = f"{counted(len(findings), 'finding')}: {listed(subjects, _NAMES_SHOWN)}"
    return first._replace(message=first.cause, detail=detail, subject=None)


def groups(verdict: Verdict) -> list[Sequence[Finding]]:
    """Findings that differ only in their place and commit."""
    found: dict[tuple[str, ...], list[Finding]] = {}
    for finding in one_for_each_cause(verdict.findings):
        key = (finding.kind, finding.severity, finding.message, finding.advice)
        found.setdefault(key, []).append(finding)
    return list(found.values())


def origin(finding: Finding) -> str:
    """Where a finding comes from, as in "line 3, commit 0123456789, rule deploy/, .cco.yaml:2"."""
    parts = []
    if finding.subject:
        parts.append(finding.subject)
    if finding.line:
        parts.append(f"line {finding.line}")
    if finding.commit:
        parts.append(f"commit {finding.commit[:10]}")
    if not finding.is_about_results or finding.source != BUILT_IN:  # the kind is all of that rule
        parts += [f"rule {finding.rule}", finding.source]
    return ", ".join(parts)


def undo(verdict: Verdict) -> tuple[str, str]:
    """The prose and the command that take the refused paths out. `verdict.undo` has the command in backticks."""
    prose, _, command = verdict.undo.partition("`")
    if sum(bool(finding.undo) for finding in verdict.findings) > MAX_PATHS_IN_ONE_FIX:
        prose = f"This covers the first {MAX_PATHS_IN_ONE_FIX} paths; check again for the rest. {prose}"
    return prose.strip(), command.removesuffix("`")
