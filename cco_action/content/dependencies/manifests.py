"""The reader for each form of manifest."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from cco_action.content.dependencies import cargo, go, jvm, npm, python, requirements
from cco_action.content.dependencies.files import form_of
from cco_action.content.dependencies.model import Dependency, Manifest
from cco_action.content.formats.document import ParsedFile

_MAX_SEARCHED = 1000  # each search for an entry's own line reads the whole file


class ManifestForm(NamedTuple):
    """How one kind of manifest is read."""

    ecosystem: str  # within which one name means one package
    format: str | None  # a module of content/formats
    read: Callable[[Any], Manifest]  # takes that format's ParsedFile, or the text if there is no format


_FORMS = {
    "pyproject.toml": ManifestForm("python", "toml", python.pyproject),
    "setup.cfg": ManifestForm("python", "ini", python.setup_cfg),
    "pipfile": ManifestForm("python", "toml", python.pipfile),
    "requirements": ManifestForm("python", None, requirements.read),
    "package.json": ManifestForm("npm", "json", npm.read),
    "go.mod": ManifestForm("go", None, go.read),
    "cargo.toml": ManifestForm("cargo", "toml", cargo.read),
    "pom.xml": ManifestForm("jvm", "xml", jvm.pom),
    "gradle": ManifestForm("jvm", None, jvm.gradle),
    "gradle catalog": ManifestForm("jvm", "toml", jvm.catalog),
}


class ParsedManifest(NamedTuple):
    """A manifest with its parsed file, in which the lines of its dependencies are found."""

    manifest: Manifest
    document: ParsedFile | None = None

    def line_of(self, dependency: Dependency) -> int | None:
        if not self.document:
            return dependency.line
        if len(self.manifest.dependencies) > _MAX_SEARCHED:
            return self.document.line(*dependency.key)
        return self.document.line(*dependency.key, holding=dependency.spelling)


def ecosystem_of(path: str) -> str:
    return _FORMS[form_of(path) or ""].ecosystem


def parse(path: str, text: str | None) -> ParsedManifest:
    """Reads a manifest. Raises Unreadable. A file that is not there names nothing."""
    form = _FORMS[form_of(path) or ""]
    if text is None:
        return ParsedManifest(Manifest())
    if not form.format:
        return ParsedManifest(form.read(text))
    document = import_module(f"cco_action.content.formats.{form.format}").read(text)
    return ParsedManifest(form.read(document), document)
