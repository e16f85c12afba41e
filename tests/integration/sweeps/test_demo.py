"""`make demo` is the first thing that a newcomer runs."""

import sys
from pathlib import Path

DEMO = Path(__file__).parents[3] / "demo/demo.py"


def test_the_demo_leads_with_the_bent_test(sandbox):
    output = sandbox.run(sys.executable, DEMO).ok().stdout
    assert output.index("failure_hidden") < output.index("cco: passed") < output.index("protected_path")
