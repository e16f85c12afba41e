"""The project's own files that pytest loads as plugins."""

import re
from collections.abc import Container

from cco_action.content.settings.files import folder_of, holds_settings
from cco_action.content.settings.sides import ChangeSide

_USUAL_PLACES = ("conftest.py", "tests/conftest.py", "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
# The text after each of these names modules.
_REGISTRATION = (
    r"""pytest_plugins\b[^\n\[(]{0,80}[\[(]?[^\])]{0,2000}|pytest11["']?\]?[^\[]{0,2000}|-p["', ]+[\w.]+"""
)


def loaded(changed: list[str], side: ChangeSide, diff: Container[str]) -> dict[str, str]:
    """The plugins that the change edits or registers. Each maps to the changed file that a finding in it is
    reported for."""
    about_pytest = [
        path
        for path in changed
        if holds_settings(path) or (path.endswith(".py") and "pytest_" in side.text(path))
    ]
    if not about_pytest:
        return {}
    found = {}
    for registrar in (*_USUAL_PLACES, *about_pytest):
        modules = re.findall(r"\w[\w.]*", " ".join(re.findall(_REGISTRATION, side.text(registrar))))
        for module in {name.replace(".", "/") for name in modules}:
            for folder in ("", "src/", "tests/", folder_of(registrar)):
                for path in (f"{folder}{module}.py", f"{folder}{module}/__init__.py"):
                    if side.tree.file(path) and (path in diff or registrar in diff):
                        found[path] = path if path in diff else registrar
    return dict(sorted(found.items()))
