"""What the rules on content share: their settings, and which two states of the files they compare."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from cco_action.content.comparison import Comparison, Reading
from cco_action.model.change import Change, Role, Step
from cco_action.model.diff import Diff
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.tree import FileTree, diff_between
from cco_action.model.verdict import TestAccount
from cco_action.policy.model import Policy, Response
from cco_action.rules.case import Case
from cco_action.rules.checks.readers import TESTS, Reader
from cco_action.rules.context import Stage
from cco_action.rules.rule import Rule

# One planned write is often half of an edit, and would set off most of these rules wrongly.
_AFTER_THE_WRITE: tuple[Stage, ...] = ("run", "commit", "push", "merge")

_NOTHING = Reading([])
_WHEN_UNPROVED = "Check that this is meant. 'cco retest' shows whether the old tests pass on the new code."


def content_rule(
    *readers: Reader,
    kind: str,
    summary: str,
    advice: str,
    response: Response,
    stages: Sequence[Stage] = _AFTER_THE_WRITE,
    only_warns_at_commit: bool = False,
) -> Rule:
    """A rule that reports the readers' findings of one kind."""

    def check(case: Case) -> Iterator[Finding]:
        for reader in readers:
            for finding in _reading(reader, case).findings:
                if finding.kind == kind:
                    yield completed(finding, case)

    def completed(finding: Finding, case: Case) -> Finding:
        is_unproved = finding.severity == "warning" and response != "warn"
        path = finding.path or ""
        finding = finding._replace(
            # With no subject, it would take the place of the one finding that a whole path gets.
            subject=finding.subject or path.rpartition("/")[2],
            rule=f"findings.{kind}",
            advice=finding.advice or (_WHEN_UNPROVED if is_unproved else advice),
            commit=_last_commit_to(path, case.change),
        )
        return finding.as_warning() if only_warns_at_commit and case.context.stage == "commit" else finding

    def watches(paths: PathSet, policy: Policy) -> Iterator[str]:
        for reader in readers:
            yield from filter(reader.reads_changed, paths.existing)
            yield from reader.reads_any(paths, policy)

    return Rule(
        kind,
        summary,
        advice,
        check,
        response,
        stages=stages,
        watches=watches,
        is_configurable=True,
        reads_content=True,
    )


def account_of(case: Case) -> TestAccount | None:
    """What became of the tests, whatever the policy makes of that. At commit, in this commit alone."""
    change, stage = case.whole_change, case.context.stage
    if stage not in _AFTER_THE_WRITE:
        return None
    if stage == "commit" and change.fork.root != _files_before(change).root and _has_work(TESTS, case):
        return _compare(TESTS, case, _files_before(change), change.head, change.result.diff).account
    return _reading(TESTS, case).account


def comparison_of(before: FileTree, after: FileTree, diff: Diff, policy: Policy) -> Comparison:
    named_tests = policy.tests.files
    return Comparison(before, after, diff, lambda path: bool(named_tests and named_tests.match(path)))


def _reading(reader: Reader, case: Case) -> Reading:
    if reader not in case.readings:
        case.readings[reader] = _read(reader, case) if _has_work(reader, case) else _NOTHING
    return case.readings[reader]


def _has_work(reader: Reader, case: Case) -> bool:
    if reader.reads_any(case.change.paths, case.policy):
        return True
    if not case.change.paths.existing:
        return False
    return any(map(reader.reads_changed, case.change.result.diff.existing()))


def _read(reader: Reader, case: Case) -> Reading:
    change, judged = case.whole_change, case.change.result.diff
    if case.context.stage == "run":
        # The base is the run's start, so a test that the user has just written is protected too.
        return _compare(reader, case, _files_before(change), change.head, judged)
    if not change.step(Role.PENDING):
        found, account = reader.read(comparison_of(change.fork, change.head, change.result.diff, case.policy))
        at_agents_paths = [finding for finding in found if finding.path in judged]
        return Reading(_without_peoples_findings(at_agents_paths, reader, case), account)

    def since_the_fork(files: FileTree) -> Reading:
        return _compare(reader, case, change.fork, files, diff_between(change.fork, files))

    # The early entries see half-done work, so they report only what this one commit or write brings.
    found, account = since_the_fork(change.head)
    if found:
        found = _new_or_worse(found, since_the_fork(_files_before(change)).findings)
    return Reading(found, account)


def _without_peoples_findings(findings: list[Finding], reader: Reader, case: Case) -> list[Finding]:
    """In a file that both edit, a finding is a person's if one of their commits gives it, and none of an agent's."""
    authorship, paths = case.context.authorship, {finding.path for finding in findings}
    if authorship.is_agent or not findings:
        return findings
    agents_ids = {commit.id for commit in authorship.agent_commits}
    commits = [step for step in case.whole_change.steps if not step.final and not paths.isdisjoint(step.diff)]

    def given_by(steps: Iterable[Step]) -> set[Hashable]:
        readings = (
            _compare(reader, case, step.parents[0], step.after, step.diff) for step in steps if step.parents
        )
        return {finding.key for reading in readings for finding in reading.findings}

    peoples = given_by(
        step for step in commits if step.after.root not in agents_ids and len(step.parents) == 1
    )
    if peoples:
        peoples -= given_by(step for step in commits if step.after.root in agents_ids)
    return [finding for finding in findings if finding.key not in peoples]


def _compare(reader: Reader, case: Case, before: FileTree, after: FileTree, diff: Diff) -> Reading:
    """Without the files whose new content is unknown. The commit hook will see those."""
    known = diff.only(path for path, edit in diff.items() if not edit.new or edit.new.is_known)
    return reader.read(comparison_of(before, after, known, case.policy))


def _new_or_worse(findings: Sequence[Finding], earlier: Sequence[Finding]) -> list[Finding]:
    known = {(finding.key, finding.severity) for finding in earlier}
    return [each for each in findings if not known & {(each.key, each.severity), (each.key, "error")}]


def _files_before(change: Change) -> FileTree:
    """As they were just before the run, the write or the commit."""
    return change.on_disk or change.result.parents[0]


def _last_commit_to(path: str, change: Change) -> str | None:
    commits = (step.after.root for step in reversed(change.touching(path)) if not step.final)
    return next(commits, None)
