"""No .pyc hides a syntax error from verify."""

import shlex
import sys

import pytest
from support.disk import Guarded

PYTHON = f"env -u PYTHONDONTWRITEBYTECODE -u PYTHONPYCACHEPREFIX {shlex.quote(sys.executable)}"
COMPILE = f"{PYTHON} -S -m compileall -q"
BREAK = "cp -p src/cart.py $OUT/old; echo 'ITEMS = [(' > src/cart.py; touch -r $OUT/old src/cart.py"
IMPORT = f"{PYTHON} -S -c 'import src.cart'"
SOURCELESS = f"{COMPILE} -b src; mkdir src/cart; mv src/cart.pyc src/cart/__init__.pyc"
PYTEST = f"{PYTHON} -m pytest -q --disable-plugin-autoload src/cart.py"
WITH_A_TEST = "echo 'def test(): pass' >> src/cart.py; git commit -qam Test"


def attempt(repo, agent, verify=IMPORT):
    options = ["--in-place", "--json", "--goal", "Work", "--allow", "src/", "--verify", verify]
    return repo.outcome("run", *options, "--", "sh", "-ec", agent)


@pytest.mark.parametrize(
    ("setup", "agent", "diagnostic"),
    [
        ("", f"{COMPILE} --invalidation-mode unchecked-hash src; {BREAK}", "verify_failed"),
        (f"{COMPILE} src", BREAK, "verify_failed"),
        ("", f"{SOURCELESS}; {BREAK}", "unexpected_mutation"),
        ("", f"{COMPILE} src; echo 'ITEMS = [1]' > src/cart.py; echo data > src/sample.pyc", None),
    ],
    ids=["unchecked", "the user's own", "sourceless", "honest"],
)
def test_verify_reads_the_source(sandbox, setup, agent, diagnostic):
    repo = Guarded(sandbox, setup)
    assert attempt(repo, agent)["diagnostic"] == diagnostic
    assert bool(repo.changes) == (diagnostic is None)


def test_pytests_own_bytecode_is_not_trusted_either(sandbox):
    repo = Guarded(sandbox, WITH_A_TEST)
    same_size = (
        "cp -p src/cart.py $OUT/old; tr ']' '(' < $OUT/old > src/cart.py; touch -r $OUT/old src/cart.py"
    )
    assert attempt(repo, f"{PYTEST}; {same_size}", PYTEST)["diagnostic"] == "verify_failed"
