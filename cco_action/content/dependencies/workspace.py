"""Tell the project's own packages from those of others."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.dependencies import manifests
from cco_action.content.dependencies.files import is_foreign, is_manifest
from cco_action.content.dependencies.model import Manifest, is_local, texts
from cco_action.content.formats.document import Unreadable
from cco_action.model.diff import FOLDER

_ARCHIVES = (".tgz", ".gz", ".zip", ".whl", ".jar")
_PNPM_WORKSPACE = "pnpm-workspace.yaml"


def is_own_folder(manifest_path: str, source: str) -> bool:
    if not is_local(source) or source.endswith(_ARCHIVES):
        return False
    target = posixpath.normpath(posixpath.join(posixpath.dirname(manifest_path), source))
    return target.partition("/")[0] not in ("", "..") and not is_foreign(target)


class Workspaces:
    """The packages of each workspace, as the change leaves them. Each is looked up once."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._names: dict[str, set[str]] = {}

    def has(self, manifest_path: str, name: str) -> bool:
        """Whether the manifest, one in a folder above it, or a member of those defines this package."""
        folder, file = posixpath.split(manifest_path)
        while True:
            names = self._names_at(folder, file)
            prefixes = tuple(each.removesuffix("*") for each in names if each.endswith((":*", "/*")))
            if name in names or name.startswith(prefixes):
                return True
            if not folder:
                return False
            folder = posixpath.dirname(folder)

    def _names_at(self, folder: str, file: str) -> set[str]:
        path = posixpath.join(folder, file)
        if path not in self._names:
            manifest = self._read(path)
            names = set(manifest.own_names)
            for glob in [*manifest.members, *self._pnpm_members(folder, file)]:
                for member in self._folders(posixpath.normpath(posixpath.join(folder, glob))):
                    names.update(self._read(posixpath.join(member, file)).own_names)
            self._names[path] = names
        return self._names[path]

    def _read(self, path: str) -> Manifest:
        """The manifest after the change. One that cannot be read vouches for no package."""
        if not is_manifest(path):
            return Manifest()
        try:
            return manifests.parse(path, self._comparison.new_text(path)).manifest
        except (Unreadable, TooLarge):
            return Manifest()

    def _pnpm_members(self, folder: str, file: str) -> list[str]:
        path = posixpath.join(folder, _PNPM_WORKSPACE)
        if file != "package.json" or not self._comparison.after.entry(path):
            return []
        from cco_action.content.formats import yaml  # slow to load

        try:
            return texts(yaml.read(self._comparison.new_text(path) or "").get("packages"))
        except (Unreadable, TooLarge):
            return []

    def _folders(self, glob: str) -> list[str]:
        found = [""]
        for pattern in glob.split("/"):
            found = [below for folder in found for below in self._subfolders(folder, pattern)]
        return found

    def _subfolders(self, folder: str, pattern: str) -> Iterator[str]:
        """The subfolders that match, also those that only the change has, which git may not have stored yet."""
        after = self._comparison.after
        entry = after.entry(folder)
        stored = entry.oid if entry and entry.mode == FOLDER else None
        tree = stored if folder else after.root
        names = set(after.objects.tree(tree)) if tree else set()
        prefix = posixpath.join(folder, "")
        changed = (path for path in self._comparison.diff if path.startswith(prefix))
        names.update(path.removeprefix(prefix).partition("/")[0] for path in changed)
        return (prefix + name for name in names if fnmatchcase(name, pattern))
