"""Files that were meant as policy, in the work tree and on the default branch."""

import os
from collections.abc import Sequence
from pathlib import Path

from cco_action.adopt.doctor.check import Check, warning
from cco_action.engine.trust import Trust
from cco_action.policy.near_misses import near_misses, near_misses_among

_LABEL = "ignored_file"
_FIX = "Do that, and push it to the default branch."


def ignored_in_work_tree(root: Path, paths: Sequence[str]) -> list[Check]:
    def real_path(file: str) -> str:
        return Path(os.path.relpath(os.path.realpath(root / file), root)).as_posix()

    listed = set(paths)  # a disk that ignores case would find .cco.yaml where git has .CCO.yaml
    sentences = near_misses_among(listed, lambda file: real_path(file) in listed, real_path)
    return [warning(_LABEL, each, _FIX) for each in sentences]


def ignored_in_commit(trust: Trust, already_named: list[Check]) -> list[Check]:
    named = {check.detail for check in already_named}
    sentences = [each for each in near_misses(trust.repo.files(trust.commit)) if each not in named]
    return [warning(_LABEL, f"On the default branch, {each}", _FIX) for each in sentences]
