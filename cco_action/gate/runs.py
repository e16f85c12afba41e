"""The runs that a change touches."""

from cco_action.evidence import layout
from cco_action.gate.change import Change


def run_paths(change: Change) -> list[str]:
    paths = change.paths
    return [path for path in paths.holding(paths.names & {".agent-os"}) if layout.in_runs(path)]
