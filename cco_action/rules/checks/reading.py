"""What the rules on content share: their settings, and which two states of the files they compare."""

from collections.abc import Callable, Collection, Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.model.change import Change, Role
from cco_action.model.diff import Diff
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.tree import FileTree, diff_between
from cco_action.policy.model import Policy, Response
from cco_action.policy.patterns import BUILT_IN
from cco_action.rules.case import Case
from cco_action.rules.context import ALL_STAGES, Stage
from cco_action.rules.rule import Rule

# For rules that one planned write, which is often half of an edit, would set off wrongly.
AFTER_THE_WRITE: tuple[Stage, ...] = ("run", "commit", "push", "merge")

_Compare = Callable[[Comparison], list[Finding]]


class Reader(NamedTuple):
    # Its `findings(comparison)` gives each finding's kind, path, line, subject and message.
    # It is imported only for a change that gives it something to read, since parsers are slow to load.
    module: str
    reads_changed: Callable[[str], bool]  # of the files that were there before
    reads_added: Callable[[PathSet], Collection[str]] = lambda paths: ()

    def watches(self, paths: PathSet, policy: Policy) -> list[str]:
        return [*filter(self.reads_changed, paths.paths), *self.reads_added(paths)]


def content_rule(
    reader: Reader,
    *,
    kind: str,
    summary: str,
    advice: str,
    response: Response,
    stages: Sequence[Stage] = ALL_STAGES,
) -> Rule:
    """A rule that reports the reader's findings of one kind. It is enforced from version 2 of the policy on."""

    def check(case: Case) -> Iterator[Finding]:
        return _findings_of(rule, reader, case)

    rule = Rule(
        kind=kind,
        summary=summary,
        advice=advice,
        check=check,
        response=response,
        is_configurable=True,
        in_version_1="absent",
        reads_content=True,
        stages=stages,
        watches=reader.watches,
    )
    return rule


def _findings_of(rule: Rule, reader: Reader, case: Case) -> Iterator[Finding]:
    if reader.module not in case.content_findings:  # several rules share one reader
        case.content_findings[reader.module] = _read(reader, case)
    source = BUILT_IN
    if rule.kind in case.policy.responses:
        source = case.policy.config.source("findings", rule.kind)
    for finding in case.content_findings[reader.module]:
        if finding.kind == rule.kind:
            commit = _last_commit_to(finding.path or "", case.change)
            yield finding._replace(
                rule=f"findings.{rule.kind}", source=source, advice=rule.advice, commit=commit
            )


def _read(reader: Reader, case: Case) -> list[Finding]:
    change, judged = case.whole_change, case.change.result.diff
    if not any(map(reader.reads_changed, judged.existing())) and not reader.reads_added(case.change.paths):
        return []
    compare: _Compare = import_module(reader.module).findings

    if case.context.stage == "run":
        # The base is the run's start, so a test that the user has just written is protected too.
        return compare(_comparison(_files_before(change), change.head, judged))
    if change.step(Role.PENDING):
        return _brought_by_pending_step(change, compare)
    found = compare(Comparison(change.fork, change.head, change.result.diff))
    return [finding for finding in found if finding.path in judged]


def _brought_by_pending_step(change: Change, compare: _Compare) -> list[Finding]:
    """The early entries see half-done work, so they report only what this one commit or write brings."""

    def findings_since_fork(files: FileTree) -> list[Finding]:
        return compare(_comparison(change.fork, files, diff_between(change.fork, files)))

    found = findings_since_fork(change.head)
    if not found:
        return []
    known = {finding.key for finding in findings_since_fork(_files_before(change))}
    return [finding for finding in found if finding.key not in known]


def _files_before(change: Change) -> FileTree:
    """As they were just before the run, the write or the commit."""
    return change.on_disk or change.result.parents[0]


def _comparison(before: FileTree, after: FileTree, diff: Diff) -> Comparison:
    """Without the files whose new content is unknown. The commit hook will see those."""
    known = (path for path, edit in diff.items() if not edit.new or edit.new.is_known)
    return Comparison(before, after, diff.only(known))


def _last_commit_to(path: str, change: Change) -> str | None:
    commits = (step.after.root for step in reversed(change.touching(path)) if not step.final)
    return next(commits, None)
