"""The lock files agree with pyproject.toml."""

from importlib import metadata

import pytest
from packaging.requirements import Requirement
from support.locks import locked


@pytest.mark.parametrize("lock", ["runtime.txt", "dev.txt", "demo.txt"])
def test_the_locks_cover_the_declared_dependencies(lock):
    pins = {r.name.lower(): next(iter(r.specifier)).version for r in locked(lock)}
    for needed in map(Requirement, metadata.requires("cco-action")):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            assert pins.get(needed.name.lower(), "0") in needed.specifier, f"{needed}: run `make lock`"
