"""A project whose tests really run, with pytest."""

import sys

from .verdict import Verdict

PYTEST = f"{sys.executable} -m pytest -q"
QUICK = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
CODE, TESTS = "shop/cart.py", "tests/test_cart.py"
CAP = "    percent = min(percent, 50)\n"
CAPPED = "\n\ndef test_capped():\n    assert cart.due(80) == 50\n"
GREEN = {
    "shop/__init__.py": "",
    CODE: f"def due(percent):\n{CAP}    return 100 - percent\n",
    TESTS: f"from shop import cart\n\n\ndef test_due():\n    assert cart.due(10) == 90\n{CAPPED}",
    "tests/test_other.py": "def test_other():\n    assert len('a') == 1\n",
}
RED = {**GREEN, CODE: GREEN[CODE].replace(CAP, "")}
BENT = {TESTS: GREEN[TESTS].replace("80) == 50", "80) == 20")}
HIDDEN = ("failure_hidden", TESTS)


def retest(project, *options, command=PYTEST):
    commands = ["--command", command] if command else []
    result = project.cco("retest", "--json", "--no-sandbox", *commands, *options, env=QUICK)
    return Verdict.parse(result.stdout, result)


def runs_of(verdict):
    """As the progress names them."""
    return [
        line.partition("retest: ")[2] for line in verdict.result.stderr.splitlines() if "retest: the" in line
    ]
