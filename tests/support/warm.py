"""What the warm process does once, so that no fork has to. Only the fork server imports this."""

import gc
import pkgutil
from importlib import import_module, resources

import cco_action
from cco_action.policy.reading.schemas import schema

from .memory import judge
from .samples import ROUTED


def _import_cco():
    for module in pkgutil.walk_packages(cco_action.__path__, "cco_action."):
        if not module.name.endswith("__main__"):
            import_module(module.name)


def _load_schemas():
    for file in resources.files("cco_action.policy").joinpath("schemas").iterdir():
        schema(file.name.removesuffix(".json"))


def _compile_built_in_patterns():
    edits = {
        "src/cart.py": "ITEMS = [1]  # noqa\n",
        "tests/test_price.py": "def test_price():\n    assert price() == 3\n",
        ".github/workflows/ci.yml": "on: push\n",
        ".env": "KEY=1\n",
    }
    judge(edits)
    judge(edits, main={**ROUTED, ".cco.yaml": "version: 2\n"})


_import_cco()
_load_schemas()
_compile_built_in_patterns()
gc.freeze()  # a collection in a fork would touch, and so copy, every page of this process
