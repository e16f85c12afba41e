"""Which release of a tool the project uses, since defaults change between releases."""

import re

from cco_action.content.settings.sides import ChangeSide, folders_above

_LOCKED = r'name = "%s"\nversion = "'
_PINNED = r"""(?<![\w-])%s\s*(?:==|~=|=\s*["'][\^~]?)\s*"""
# What stands before the version in each file. A lock file comes first, since it is exact.
_PLACES = {
    "package-lock.json": r'"node_modules/%s": \{\s*"version": "',
    "pnpm-lock.yaml": r"\n  /?%s@",
    "yarn.lock": r'\n"?%s@.*\n  version:? "?',
    "package.json": r'"%s":\s*"[\^~=]?',
    "uv.lock": _LOCKED,
    "poetry.lock": _LOCKED,
    "pdm.lock": _LOCKED,
    "pyproject.toml": _PINNED,
    "requirements-dev.txt": _PINNED,
    "requirements.txt": _PINNED,
    ".pre-commit-config.yaml": r"""/%s-pre-commit\s+(?:#.*\s+)?rev: ["']?v?""",
}


def is_at_least(package: str, release: tuple[int, int], path: str, side: ChangeSide) -> bool | None:
    """Whether the project has this release of a package or a later one, by the files beside and above the path.
    None if they do not tell."""
    for folder in folders_above(path):
        for name, before in _PLACES.items():
            found = re.search(
                before % package + r"(\d{1,9})\.?(\d{0,9})(?![\d.]* *\|)", side.text(folder + name)
            )
            if found:
                return (int(found[1]), int(found[2] or 0)) >= release
        for name in ("pyproject.toml", "package.json", "requirements-dev.txt", "requirements.txt"):
            lowest = re.search(
                rf'(?<![\w-]){package}(?:":\s*"|\s*)>=\s*(\d{{1,9}})\.?(\d{{0,9}})', side.text(folder + name)
            )
            if lowest and (int(lowest[1]), int(lowest[2] or 0)) >= release:
                return True
    return None
