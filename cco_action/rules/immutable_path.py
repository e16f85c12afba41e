"""immutable_path: the write policy's immutable list, write_once and append_only."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cco_action.model.change import Change, Role, Step
from cco_action.model.tree import FOLDER, Entry
from cco_action.rules.context import Case, Hit, every_edit

KIND = "immutable_path"


def check(case: Case) -> Iterator[Hit]:
    change, policy = case.change, case.policy
    yield from every_edit(case, KIND, policy.immutable.select(change.paths), "This path is immutable.")
    for path, pattern in policy.write_once.select(change.paths).items():
        if _on_base(change, path):
            yield Hit(
                KIND, path, pattern, "This file is write-once, and the base has it.", change.touching(path)
            )
    logs = {
        path: rule for path, rule in policy.append_only.select(change.paths).items() if _on_base(change, path)
    }
    change.expect_versions(logs)
    for path, pattern in logs.items():
        steps = [step for step in change.touching(path) if _drops_lines(change, step, path)]
        if steps:
            yield Hit(
                KIND, path, pattern, "This file is append-only, and a line is changed, moved or gone.", steps
            )


def _on_base(change: Change, path: str) -> bool:
    found = change.base.twin(path) or change.fork.entry(path)
    return bool(
        found and (found.mode != FOLDER or path in change.paths.links) and not change.already_on_base(path)
    )


def _drops_lines(change: Change, step: Step, path: str) -> bool:
    """Lines that the branch itself added are not existing lines, so it may still correct them."""

    def lines(entry: Entry | None) -> list[bytes]:
        return change.head.objects.blob(entry.oid).splitlines() if entry and entry.is_file else []

    origin = change.base if step.role is Role.MERGED else change.fork
    existing, old, new = origin.entry(path), step.old(path), step.new(path)
    if not existing:
        return not change.base.entry(path)  # another spelling of the base's file would overwrite it
    if not old:
        return False
    if not new or not new.is_file or not old.is_file:
        return True
    before, after = lines(existing), lines(new)
    return not _in_order(before, after) and not _in_order(_among(lines(old), Counter(before)), after)


def _among(lines: Iterable[bytes], wanted: Counter[bytes]) -> Iterator[bytes]:
    for line in lines:
        if wanted[line] > 0:
            wanted[line] -= 1
            yield line


def _in_order(lines: Iterable[bytes], within: list[bytes]) -> bool:
    rest = iter(within)
    return all(line in rest for line in lines)
