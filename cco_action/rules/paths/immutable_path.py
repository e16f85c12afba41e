"""The write policy's immutable paths never change, write-once files only appear, and logs only grow."""

from collections import Counter
from collections.abc import Iterator

from cco_action.model.change import Change, Role, Step
from cco_action.model.diff import FOLDER, TreeEntry
from cco_action.model.finding import Finding
from cco_action.model.paths import PathSet
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Pattern, PatternList
from cco_action.rules.case import Case
from cco_action.rules.rule import Rule


def frozen(paths: PathSet, policy: Policy) -> Iterator[str]:
    for patterns in (policy.immutable, policy.write_once, policy.append_only):
        yield from patterns.select(paths)


def check(case: Case) -> Iterator[Finding]:
    change, policy = case.change, case.policy
    yield from RULE.on_any_edit(case, policy.immutable.select(change.paths), "This path is immutable.")

    written_before = _existing(change, policy.write_once)
    yield from RULE.on_any_edit(case, written_before, "This file is write-once, and the base has it.")

    logs = _existing(change, policy.append_only)
    change.expect_versions(logs)
    for path, entry in logs.items():
        steps = [step for step in change.touching(path) if _drops_lines(change, step, path)]
        if steps:
            message = "This file is append-only, and a line is changed, moved or gone."
            yield RULE.path_finding(path, entry, message, steps)


def _existing(change: Change, patterns: PatternList) -> dict[str, Pattern]:
    """The changed paths that match, and that were there before this change."""
    return {path: entry for path, entry in patterns.select(change.paths).items() if _existed(change, path)}


def _existed(change: Change, path: str) -> bool:
    found = change.base.entry_in_any_spelling(path) or change.fork.entry(path)
    if not found or change.already_on_base(path):
        return False
    # A link in a folder's place replaces all the files in it.
    return found.mode != FOLDER or path in change.paths.links


def _drops_lines(change: Change, step: Step, path: str) -> bool:
    """Whether the step loses a line of the base's. The branch may still correct the lines that it added."""
    origin = change.base if step.role is Role.MERGED else change.fork
    original = origin.entry(path)
    old, new = step.diff[path]
    if not original:
        # Either the base gained this file later, or this is another spelling that would overwrite it.
        return not change.base.entry(path)
    if not old:
        return False
    if not new or not new.is_file or not old.is_file:
        return True
    if not new.is_known:
        return False  # it may well add a line, and the commit hook will see the content
    original_lines, new_lines = _lines(change, original), _lines(change, new)
    if _is_subsequence(original_lines, new_lines):
        return False
    # An earlier commit may have lost a line. This step answers only for those that it found.
    return not _is_subsequence(_shared(_lines(change, old), original_lines), new_lines)


def _lines(change: Change, entry: TreeEntry) -> list[bytes]:
    if not entry.is_file:
        return []
    return change.head.objects.blob(entry.oid).splitlines()


def _shared(lines: list[bytes], others: list[bytes]) -> list[bytes]:
    """Those of `lines` that `others` has too, and no more often."""
    left = Counter(others)
    shared = []
    for line in lines:
        if left[line] > 0:
            left[line] -= 1
            shared.append(line)
    return shared


def _is_subsequence(lines: list[bytes], within: list[bytes]) -> bool:
    rest = iter(within)
    return all(line in rest for line in lines)  # each search goes on where the last one stopped


RULE = Rule(
    kind="immutable_path",
    summary="An agent changes a file that is immutable, write-once or append-only.",
    advice="Put the change in a new file, or only add lines to an append-only one.",
    check=check,
    is_configurable=True,
    watches=frozen,
)
