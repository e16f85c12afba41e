"""Which files hold the settings of checks, by their paths alone. The hooks import this, so it imports no parser."""

from cco_action.model.paths import PathSet

_NAMES = {
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    ".coveragerc",
    "conftest.py",
    "package.json",
}


def may_weaken_when_changed(path: str) -> bool:
    return path.rpartition("/")[2] in _NAMES


def may_weaken_when_added(paths: PathSet) -> list[str]:
    return paths.holding(_NAMES)
