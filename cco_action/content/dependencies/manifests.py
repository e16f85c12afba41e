"""The reader for each form of manifest."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from cco_action.content.dependencies import cargo, go, jvm, npm, python, requirements
from cco_action.content.dependencies.files import form_of
from cco_action.content.dependencies.model import Dependency, Manifest
from cco_action.content.formats.document import Document

_MAX_SEARCHED = 1000  # each search for an entry's own line reads the whole file


class Form(NamedTuple):
    ecosystem: str  # within which one name means one package
    format: str | None  # a module of content/formats
    read: Callable[[Any], Manifest]  # takes that format's Document, or the text if there is no format


_FORMS = {
    "pyproject.toml": Form("python", "toml", python.pyproject),
    "setup.cfg": Form("python", "ini", python.setup_cfg),
    "pipfile": Form("python", "toml", python.pipfile),
    "requirements": Form("python", None, requirements.read),
    "package.json": Form("npm", "json", npm.read),
    "go.mod": Form("go", None, go.read),
    "cargo.toml": Form("cargo", "toml", cargo.read),
    "pom.xml": Form("jvm", "xml", jvm.pom),
    "gradle": Form("jvm", None, jvm.gradle),
    "gradle catalog": Form("jvm", "toml", jvm.catalog),
}


class Parsed(NamedTuple):
    manifest: Manifest
    document: Document | None = None

    def line_of(self, dependency: Dependency) -> int | None:
        if not self.document:
            return dependency.line
        if len(self.manifest.dependencies) > _MAX_SEARCHED:
            return self.document.line(*dependency.key)
        return self.document.line(*dependency.key, holding=dependency.spelling)


def ecosystem_of(path: str) -> str:
    return _FORMS[form_of(path) or ""].ecosystem


def parse(path: str, text: str | None) -> Parsed:
    """Raises Unreadable. A file that is not there names nothing."""
    form = _FORMS[form_of(path) or ""]
    if text is None:
        return Parsed(Manifest())
    if not form.format:
        return Parsed(form.read(text))
    document = import_module(f"cco_action.content.formats.{form.format}").read(text)
    return Parsed(form.read(document), document)
