"""`make demo` is the first thing that a newcomer runs."""

import sys
from pathlib import Path

DEMO = Path(__file__).parent.parent / "demo/refused_push.py"


def test_the_demo_runs_to_its_last_refusal(sandbox):
    output = sandbox.run(sys.executable, DEMO).ok().stdout
    assert "protected_path" in output
    assert "test_skipped" in output
