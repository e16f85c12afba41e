"""What many areas and an organisation's floor add to the commit hook."""

import json
import tempfile
from pathlib import Path

from benchmarks.measure import Command, Timing, WrongVerdict
from benchmarks.repository import CCO
from benchmarks.tables import Comparison, Table, comparisons
from benchmarks.tools import POLICY
from benchmarks.workloads import BASE_FILES, commit

AREAS, TARGET = 200, 1.1
ON_THE_FLOOR = "infra/main.tf"
FLOOR = {
    "protected": ["infra/", *(f"secrets{n}/" for n in range(20))],
    "human_gated": ["*.lock"],
    "findings": {"test_skipped": "approve"},
    "agents": {"marks": ["Generated with quill"]},
}


def _hook(root: Path, for_a_team: bool) -> Command:
    areas = {
        f"app/pkg{n}/": {"approvers": [f"owner{n}"], "findings": {"test_removed": "refuse"}}
        for n in range(AREAS)
    }
    policy = POLICY[".cco.yaml"] + (f"areas: {json.dumps(areas, indent=2)}\n" if for_a_team else "")
    repository = commit(root, {".cco.yaml": policy}, files=5, base_files=BASE_FILES).repository
    if for_a_team:
        (root / "floor.yaml").write_text(json.dumps(FLOOR))
        repository.git("config", "cco.floor", str(root / "floor.yaml"))
    repository.settle()
    hook = Command([CCO, "hook", "pre-commit"], repository)
    hook.passed()  # fills cco's cache
    return hook


def table(rounds: int) -> Table:
    with tempfile.TemporaryDirectory(prefix="cco-bench-") as root:
        team, plain = _hook(Path(root, "team"), for_a_team=True), _hook(Path(root, "plain"), for_a_team=False)
        # The difference is smaller than the noise of one run, so it takes more rounds.
        timing = Timing.of([(team.passed().seconds, plain.passed().seconds) for _ in range(5 * rounds)])
        team.repository.stage([(ON_THE_FLOOR, "x\n")])
        if not team.refuses(ON_THE_FLOOR):
            raise WrongVerdict("the floor was not in force")
    return comparisons(
        "Without them", [Comparison(f"Commit of 5 files, with {AREAS} areas and a floor", timing, TARGET)]
    )
