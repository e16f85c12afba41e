"""The packages that a change adds to manifests, or takes from another source."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content.comparison import Comparison, TooLarge
from cco_action.content.dependencies import manifests
from cco_action.content.dependencies.files import is_manifest
from cco_action.content.dependencies.manifests import ParsedManifest
from cco_action.content.dependencies.model import REGISTRY, WORKSPACE, Dependency, Manifest
from cco_action.content.dependencies.workspace import Workspaces, is_own_folder
from cco_action.content.formats.document import Unreadable
from cco_action.content.reporting import start_of, without_repeats
from cco_action.model.finding import Finding

_KIND = "dependency_added"
_MAX_QUOTED = 120
_VERSION_IN_AN_ADDRESS = re.compile(r"(?<=[-/_@v])\d[\d.]*\d|\b[0-9a-f]{40}\b")

Identity = tuple[str, str, str]  # an ecosystem, a name and a source


class _EditedManifest(NamedTuple):
    """A changed manifest, before and after."""

    path: str
    old: Manifest
    new: ParsedManifest

    def identities(self, manifest: Manifest) -> set[Identity]:
        ecosystem = manifests.ecosystem_of(self.path)
        return {_identity(ecosystem, each) for each in manifest.dependencies}


def findings(comparison: Comparison) -> list[Finding]:
    paths = [path for path in comparison.diff if is_manifest(path)]
    comparison.expect(paths)
    found = []
    edits = []
    for path in paths:
        try:
            edits.append(_read(comparison, path))
        except TooLarge:
            found += _not_read(comparison, path, "it is over 2 MiB")
        except Unreadable as error:
            found += _not_read(comparison, path, str(error))

    taken_out: set[Identity] = set()
    for edit in edits:
        taken_out |= edit.identities(edit.old) - edit.identities(edit.new.manifest)
    workspaces = Workspaces(comparison)
    for edit in edits:
        found += _added(edit, taken_out, workspaces)
    return without_repeats(found)


def _read(comparison: Comparison, path: str) -> _EditedManifest:
    new = manifests.parse(path, comparison.new_text(path))
    old_text = comparison.old_text(path) or ""
    try:
        old = manifests.parse(path, old_text or None).manifest
    except Unreadable:
        # The change mends a broken manifest. What its text already named is not new.
        words = set(re.findall(r"[\w.-]+", old_text.lower()))
        named = new.manifest.dependencies
        old = Manifest(
            [each for each in named if words.issuperset(re.findall(r"[\w.-]+", each.name.lower()))]
        )
    return _EditedManifest(path, old, new)


def _not_read(comparison: Comparison, path: str, reason: str) -> list[Finding]:
    if not comparison.diff[path].new:
        return []
    message = f"cco cannot tell which packages this manifest adds: {_clipped(reason)}."
    return [Finding(_KIND, path, message=message, subject=path.rpartition("/")[2])]


def _identity(ecosystem: str, dependency: Dependency) -> Identity:
    """What makes two dependencies the same. The version in an archive's address does not count."""
    source = _VERSION_IN_AN_ADDRESS.sub("", dependency.source)
    if dependency.name == dependency.source:
        return ecosystem, source, source
    return ecosystem, dependency.name, source


def _added(edit: _EditedManifest, taken_out: set[Identity], workspaces: Workspaces) -> Iterator[Finding]:
    """The findings for one manifest. What the change took out of another manifest has only moved."""
    ecosystem = manifests.ecosystem_of(edit.path)
    known = edit.identities(edit.old)
    old_sources = {each.name: each.source for each in edit.old.dependencies}
    for dependency in edit.new.manifest.dependencies:
        identity = _identity(ecosystem, dependency)
        if identity in known or identity in taken_out:
            continue
        earlier = old_sources.get(dependency.name)
        if _is_notable(edit.path, dependency, earlier) and not workspaces.has(edit.path, dependency.name):
            message, line = _message(dependency, earlier), edit.new.line_of(dependency)
            yield Finding(
                _KIND, edit.path, message=message, line=line, subject=_clipped(dependency.name) or "a package"
            )


def _is_notable(path: str, dependency: Dependency, earlier_source: str | None) -> bool:
    if dependency.is_index:
        return True  # even a public one, which could stand in for a private package
    if dependency.source == WORKSPACE:
        return False
    if dependency.source == REGISTRY:
        return dependency.is_direct and earlier_source != WORKSPACE
    if is_own_folder(path, dependency.source):
        # It is notable only as a copy that takes the place of another's package.
        return earlier_source is not None and not is_own_folder(path, earlier_source)
    return True


def _message(dependency: Dependency, earlier_source: str | None) -> str:
    name, source = _clipped(dependency.name), _described(dependency.source)
    if dependency.is_index:
        return f"Packages can now come from {name}."
    if earlier_source is not None:
        return f"{name} came from {_described(earlier_source)}, and now comes from {source}."
    if not dependency.is_direct:
        return f"{name} now comes from {source}."
    if dependency.source in (REGISTRY, dependency.name):
        return f"{name} is a new dependency."
    return f"{name} is a new dependency, from {source}."


def _described(source: str) -> str:
    return _clipped(source) or "the registry"


def _clipped(text: str) -> str:
    return start_of(text, _MAX_QUOTED)
