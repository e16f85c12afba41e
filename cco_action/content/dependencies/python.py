"""pyproject.toml with its tools' tables, setup.cfg and Pipfile."""

from collections.abc import Iterator

from cco_action.content.dependencies.model import Dependency, Manifest, index_at, source_in, texts
from cco_action.content.dependencies.places import values_at
from cco_action.content.dependencies.requirements import normal_name, requirement
from cco_action.content.formats.document import ParsedFile, as_list, as_table

_REQUIREMENT_LISTS = (
    "build-system requires",
    "project dependencies",
    "project optional-dependencies *",
    "dependency-groups *",
    "tool uv dev-dependencies",
    "tool rye dev-dependencies",
    "tool pdm dev-dependencies *",
    "tool hatch envs * dependencies",
    "tool hatch envs * extra-dependencies",
    "tool flit metadata requires",
    "tool flit metadata requires-extra *",
    "tool tox env_run_base deps",
    "tool tox env * deps",
)
_OVERRIDE_LISTS = ("tool uv override-dependencies", "tool uv constraint-dependencies")
_PACKAGE_TABLES = (
    "tool poetry dependencies *",
    "tool poetry dev-dependencies *",
    "tool poetry group * dependencies *",
    "tool pixi dependencies *",
    "tool pixi pypi-dependencies *",
    "tool pixi feature * dependencies *",
    "tool pixi feature * pypi-dependencies *",
)
_INDEXES = (
    "tool uv index * url",
    "tool uv index-url",
    "tool uv extra-index-url",
    "tool uv find-links",
    "tool poetry source * url",
    "tool pdm source * url",
    "tool rye sources * url",
)
_SETUP_LISTS = (
    "options install_requires",
    "options setup_requires",
    "options tests_require",
    "options.extras_require *",
)
_NOT_PACKAGES_IN_A_PIPFILE = ("source", "requires", "scripts", "pipenv")


def pyproject(document: ParsedFile) -> Manifest:
    sources = list(_in_tables(document, "tool uv sources *"))
    in_tables = list(_in_tables(document, *_PACKAGE_TABLES))
    with_a_source = {each.name for each in (*sources, *in_tables) if each.source}
    dependencies = [
        *(each for each in _in_lists(document, *_REQUIREMENT_LISTS) if each.name not in with_a_source),
        *(each._replace(is_direct=False) for each in _in_lists(document, *_OVERRIDE_LISTS)),
        *sources,
        *in_tables,
        *_indexes(document, *_INDEXES),
    ]
    names = texts([document.get("project", "name"), document.get("tool", "poetry", "name")])
    members = texts(document.get("tool", "uv", "workspace", "members"))
    return Manifest(dependencies, ["python", *map(normal_name, names)], members)


def setup_cfg(document: ParsedFile) -> Manifest:
    dependencies = []
    for key, value in values_at(document, *_SETUP_LISTS):
        lines = [line for line in str(value or "").split("\n") if not line.startswith("file:")]
        dependencies += [found._replace(key=key) for line in lines if (found := requirement(line))]
    return Manifest(dependencies, [normal_name(name) for name in texts(document.get("metadata", "name"))])


def pipfile(document: ParsedFile) -> Manifest:
    packages = [each for each in _in_tables(document, "* *") if each.key[0] not in _NOT_PACKAGES_IN_A_PIPFILE]
    return Manifest([*packages, *_indexes(document, "source * url")])


def _in_lists(document: ParsedFile, *places: str) -> Iterator[Dependency]:
    for key, value in values_at(document, *places):
        for text in texts(value):
            if found := requirement(text):
                yield found._replace(key=key)


def _in_tables(document: ParsedFile, *places: str) -> Iterator[Dependency]:
    """The packages that are the keys of tables. A package's value is a version, a table, or a list of tables
    for several platforms."""
    for key, value in values_at(document, *places):
        if not isinstance(key[-1], str):
            continue
        for choice in as_list(value):
            yield Dependency(normal_name(key[-1]), source_in(as_table(choice)), key)


def _indexes(document: ParsedFile, *places: str) -> list[Dependency]:
    return [index_at(url, key) for key, value in values_at(document, *places) for url in texts(value)]
