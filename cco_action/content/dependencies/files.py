"""Which files are manifests, by their paths alone. The hooks import this, so it imports no parser."""

import re

from cco_action.model.paths import PathSet

_NAMES = {
    "pyproject.toml", "setup.cfg", "pipfile", "package.json", "go.mod", "cargo.toml", "pom.xml",
}  # fmt: skip
_ENDINGS = (".txt", ".in", ".gradle", ".gradle.kts", ".versions.toml")
_FORMS = {
    "requirements": r"(^|[/_.-])requirements([_.-][^/]*|/[^/]*)?\.(txt|in)$",
    "gradle": r"\.gradle(\.kts)?$",
    "gradle catalog": r"\.versions\.toml$",
}
_WORDS = ("requirements", ".gradle", ".versions.toml")  # a path of any of these forms has one
# A manifest here is data for tests, or another project's.
_NOT_THE_PROJECTS_OWN = {"node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__"}


def form_of(path: str) -> str | None:
    """A manifest's usual name, or a key of _FORMS. None for any other file."""
    path = path.lower()
    name = path.rpartition("/")[2]
    if (name not in _NAMES and not name.endswith(_ENDINGS)) or is_foreign(path):
        return None
    if name in _NAMES:
        return name
    return next((form for form, pattern in _FORMS.items() if re.search(pattern, path)), None)


def is_foreign(path: str) -> bool:
    return not _NOT_THE_PROJECTS_OWN.isdisjoint(path.split("/"))


def is_manifest(path: str) -> bool:
    return form_of(path) is not None


def among(paths: PathSet) -> list[str]:
    # Searching all the paths as one text is far quicker than asking about each.
    if _NAMES.isdisjoint(paths.names) and not any(word in paths.text for word in _WORDS):
        return []
    return [path for path in paths.paths if is_manifest(path)]
