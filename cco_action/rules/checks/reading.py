"""What the rules on content share: which two states of the files they compare at each stage."""

from collections.abc import Callable, Collection, Iterator
from importlib import import_module
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.model.change import Change, Role
from cco_action.model.diff import Diff
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.model.tree import FileTree, diff_between
from cco_action.policy.model import Policy
from cco_action.policy.patterns import BUILT_IN
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


class Reader(NamedTuple):
    # Its `findings(comparison)` gives each finding's kind, path, line, subject and message.
    # It is imported only for a change that gives it something to read, since parsers are slow to load.
    module: str
    reads_changed: Callable[[str], bool]  # of the files that were there before
    reads_added: Callable[[PathSet], Collection[str]] = lambda paths: ()

    def watches(self, paths: PathSet, policy: Policy) -> list[str]:
        return [*filter(self.reads_changed, paths.paths), *self.reads_added(paths)]


def findings_of(rule: Rule, reader: Reader, case: Case) -> Iterator[Finding]:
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
    compare: Callable[[Comparison], list[Finding]] = import_module(reader.module).findings

    if case.context.stage == "run":
        # The base is the run's start, so a test that the user has just written is protected too.
        return compare(_comparison(change.on_disk or change.result.parents[0], change.head, judged))
    if not change.step(Role.PENDING):
        found = compare(Comparison(change.fork, change.head, change.result.diff))
        return [finding for finding in found if finding.path in judged]

    # The early entries see half-done work, so they report only what this one commit or write brings.
    after = _comparison(change.fork, change.head, diff_between(change.fork, change.head))
    found = compare(after)
    if not found:
        return []
    earlier = change.on_disk or change.result.parents[0]
    known = {
        finding.key
        for finding in compare(_comparison(change.fork, earlier, diff_between(change.fork, earlier)))
    }
    return [finding for finding in found if finding.key not in known]


def _comparison(before: FileTree, after: FileTree, diff: Diff) -> Comparison:
    """Without the files whose new content is unknown. The commit hook will see those."""
    known = (path for path, edit in diff.items() if not edit.new or edit.new.is_known)
    return Comparison(before, after, diff.only(known))


def _last_commit_to(path: str, change: Change) -> str | None:
    commits = (step.after.root for step in reversed(change.touching(path)) if not step.final)
    return next(commits, None)
