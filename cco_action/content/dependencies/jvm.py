"""Maven's pom.xml, Gradle's build scripts and its version catalogs."""

import re
from collections.abc import Iterator
from typing import Any

from cco_action.content.dependencies.model import REGISTRY, Dependency, Manifest, index_at, local, texts
from cco_action.content.dependencies.places import every_table, values_at
from cco_action.content.formats.document import Key, ParsedFile, as_table

_OWN_GROUPS = ("${project.groupId}", "${project.parent.groupId}")
_MAVEN_PLUGINS = "org.apache.maven.plugins"  # the group of a plugin that names none

# Strings are matched too, so that the // of an address does not start a comment.
_STRING_OR_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_CONFIGURATION = (
    r"\b(?:\w{0,40}(?:[iI]mplementation|Api|[cC]ompile|[rR]untime|Only|[aA]nnotationProcessor|[pP]latform)"
    r"|api|classpath|kapt\w{0,40}|ksp\w{0,40}|mavenBom)[\s(]{1,80}"
)
_GRADLE_PACKAGES = (
    _CONFIGURATION + r"""["']([\w.-]+):([\w.-]+)""",
    _CONFIGURATION + r"""group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)""",
    r"""\bid[ (]{1,9}["']([\w.-]+)["'][ )]{1,9}version\b""",  # a plugin with no version is Gradle's or the project's
)
_GRADLE_REPOSITORY = (
    r"""\bmaven\s*(?:\(|\{[^{}]{0,200}?\b(?:url|setUrl))[^"'{}\n]{0,20}["'](\w+://[^"'\s]+)"""
)


def pom(document: ParsedFile) -> Manifest:
    dependencies = []
    for key, table in every_table(document.data):
        tags = [part for part in key if isinstance(part, str)]
        if tags[-1:] in (["dependency"], ["plugin"], ["extension"]) and "artifactId" in table:
            dependencies.append(_artifact(key, table))
        elif tags[-2:-1] in (["repositories"], ["pluginRepositories"]):
            dependencies += [index_at(url, (*key, "url")) for url in texts(table.get("url"))]
    group = document.get("project", "groupId") or document.get("project", "parent", "groupId")
    is_one_of_several = document.get("project", "parent") or document.get("project", "modules")
    groups = [*_OWN_GROUPS, *texts(group)] if is_one_of_several else _OWN_GROUPS
    return Manifest(dependencies, [f"{each}:*" for each in groups])


def _artifact(key: Key, table: dict[str, Any]) -> Dependency:
    name = f"{table.get('groupId', _MAVEN_PLUGINS)}:{table['artifactId']}"
    source = local(str(table["systemPath"])) if "systemPath" in table else REGISTRY
    return Dependency(name, source, (*key, "artifactId"))


def gradle(text: str) -> Manifest:
    code = _STRING_OR_COMMENT.sub(_without_comment, text)
    dependencies = [
        Dependency(":".join(found.groups()), line=line)
        for pattern in _GRADLE_PACKAGES
        for found, line in _matches(pattern, code)
    ]
    dependencies += [index_at(found[1], line=line) for found, line in _matches(_GRADLE_REPOSITORY, code)]
    return Manifest(dependencies)


def _without_comment(found: re.Match[str]) -> str:
    if found[0].startswith("/"):
        return "\n" * found[0].count("\n")
    return found[0]


def _matches(pattern: str, code: str) -> Iterator[tuple[re.Match[str], int]]:
    line, position = 1, 0
    for found in re.finditer(pattern, code):
        line += code.count("\n", position, found.end())
        position = found.end()
        yield found, line


def catalog(document: ParsedFile) -> Manifest:
    dependencies = []
    for key, value in values_at(document, "libraries *"):
        table = as_table(value)
        module = table.get("module", value)
        if "group" in table:
            module = f"{table['group']}:{table.get('name')}"
        dependencies += [Dependency(":".join(text.split(":")[:2]), key=key) for text in texts(module)]
    for key, value in values_at(document, "plugins *"):
        plugin = as_table(value).get("id", value)
        dependencies += [Dependency(text.partition(":")[0], key=key) for text in texts(plugin)]
    return Manifest(dependencies)
