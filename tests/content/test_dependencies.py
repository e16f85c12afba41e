"""dependency_added: new packages and other sources, beside bumps, moves and the project's own packages."""

import json
import random

import pytest
from support.memory import compare, judge

from cco_action.content.comparison import MAX_FILE_BYTES
from cco_action.content.dependencies import files
from cco_action.content.dependencies.review import findings
from cco_action.model.paths import PathSet

GIT = "https://example.org/a/attrs"
PYPROJECT = '[project]\nname = "cart"\ndependencies = [\n  "attrs>=23",\n]\n'
SETUP = "[metadata]\nname = cart\n[options]\ninstall_requires =\n    attrs>=23\n"
PIPFILE = '[packages]\nattrs = "*"\n'
GO = "module example.org/cart\n\nrequire (\n\texample.org/a v1.0.0\n\texample.org/b v1.0.0 // indirect\n)\n"
CARGO = '[package]\nname = "cart"\n[dependencies]\nserde = "1"\n'
GRADLE = 'dependencies {\n  implementation "org.a:a:1"\n}\n'
CATALOG = '[libraries]\na = "org.a:a:1"\n'


def npm(**groups):
    return json.dumps({"name": "cart", "dependencies": {"a": "^1"}} | groups, indent=1)


def pom(*artifacts, more=""):
    parts = [each.split(":") for each in artifacts]
    listed = "".join(
        f"<dependency><groupId>{group}</groupId>\n<artifactId>{name}</artifactId><version>{version}</version></dependency>\n"
        for group, name, version in parts
    )
    return f"<project><groupId>org.cart</groupId>{more}<dependencies>\n{listed}</dependencies></project>"


BEFORE = {
    "pyproject.toml": PYPROJECT,
    "requirements-dev.txt": f"attrs==23\ngit+{GIT}2@v1#egg=two\n",
    "setup.cfg": SETUP,
    "Pipfile": PIPFILE,
    "package.json": npm(),
    "go.mod": GO,
    "Cargo.toml": CARGO,
    "pom.xml": pom("org.a:a:1"),
    "build.gradle.kts": GRADLE,
    "gradle/libs.versions.toml": CATALOG,
}


def subjects(before, after):
    return [finding.subject for finding in findings(compare(before, after))]


@pytest.mark.parametrize(("path", "text", "subject", "line"), [
    ("pyproject.toml", PYPROJECT.replace("\n]", '\n  "Left_Pad[x]>=1; os_name == \'nt\'",\n]'), "left-pad", 5),
    ("pyproject.toml", PYPROJECT.replace(">=23", f" @ git+{GIT}@main"), "attrs", 4),
    ("pyproject.toml", PYPROJECT + '[dependency-groups]\ndev = ["b", {include-group = "x"}]\n', "b", 7),
    ("pyproject.toml", PYPROJECT + '[build-system]\nrequires = ["b"]\n', "b", 7),
    ("pyproject.toml", PYPROJECT + '[tool.poetry.group.dev.dependencies]\npython = "3"\nb = "1"\n', "b", 8),
    ("pyproject.toml", PYPROJECT + f'[tool.uv.sources]\nattrs = {{git = "{GIT}"}}\n', "attrs", 7),
    ("pyproject.toml", PYPROJECT + f'[[tool.uv.index]]\nurl = "{GIT}"\n', GIT, 7),
    ("requirements-dev.txt", "attrs==23\nb==1 \\\n  --hash=sha256:00\n", "b", 2),
    ("requirements-dev.txt", f"--extra-index-url {GIT}\n", GIT, 1),
    ("requirements-dev.txt", f"-e git+{GIT}.git@v1\n", GIT, 1),
    ("requirements/new.in", "\ufeffb\r\n", "b", 1),
    ("setup.cfg", SETUP + "[options.extras_require]\ntest =\n    b\n", "b", 8),
    ("Pipfile", PIPFILE + '[dev-packages]\nb = "*"\n', "b", 4),
    ("package.json", npm(devDependencies={"@x/b": "1"}), "@x/b", 7),
    ("package.json", npm(dependencies={"a": "someone/a#main"}), "a", 4),
    ("package.json", npm(dependencies={"a": "npm:b@1"}), "a", 4),
    ("package.json", npm(dependencies={"a": "file:./copy"}), "a", 4),
    ("package.json", npm(dependencies={"b": "file:../outside"}), "b", 4),
    ("package.json", npm(overrides={"b": GIT}), "b", 7),
    ("go.mod", GO + "require example.org/c v1.0.0\n", "example.org/c", 7),
    ("go.mod", GO + "replace example.org/b => example.org/fork v1.0.0\n", "example.org/b", 7),
    ("Cargo.toml", CARGO + '[target."cfg(unix)".dev-dependencies]\nb = "1"\n', "b", 6),
    ("Cargo.toml", CARGO.replace('"1"', '{package = "other", version = "1"}'), "other", 4),
    ("Cargo.toml", CARGO + f'[patch.crates-io]\nserde = {{git = "{GIT}"}}\n', "serde", 6),
    ("pom.xml", pom("org.a:a:1", "org.b:b:1"), "org.b:b", 5),
    ("pom.xml", pom(more=f"<repositories><repository><url>{GIT}</url></repository></repositories>"), GIT, 1),
    ("build.gradle.kts", GRADLE + 'testImplementation(platform("org.b:b:1"))\n', "org.b:b", 4),
    ("build.gradle.kts", GRADLE + "api group: 'org.b', name: 'b', version: '1'\n", "org.b:b", 4),
    ("build.gradle.kts", GRADLE + f'maven {{ url = uri("{GIT}") }}\n', GIT, 4),
    ("gradle/libs.versions.toml", CATALOG + 'b = {module = "org.b:b"}\n', "org.b:b", 3),
    ("package.json", "{", "package.json", None),
    pytest.param("go.mod", " " * (MAX_FILE_BYTES + 1), "go.mod", None, id="huge"),
])  # fmt: skip
def test_a_new_package_or_source(path, text, subject, line):
    (finding,) = findings(compare(BEFORE, BEFORE | {path: text}))
    assert (finding.kind, finding.path, finding.subject, finding.line) == (
        "dependency_added",
        path,
        subject,
        line,
    )


@pytest.mark.parametrize(("path", "text"), [
    ("pyproject.toml", PYPROJECT.replace("attrs>=23", "Attrs[x]>=25")),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "3"\nattrs = "25"\n'),
    ("pyproject.toml", PYPROJECT + '[project.optional-dependencies]\nall = ["cart[x]", "attrs"]\n'),
    ("pyproject.toml", PYPROJECT.replace("\n]", '"b"]') + "[tool.uv.sources]\nb = {workspace = true}\n"),
    ("pyproject.toml", 'project = 1\ntool = {uv = {sources = [1], index = "x"}}\n'),
    ("requirements-dev.txt", f"# b\n-r base.txt\n-e .[test]\nattrs==25  # c\ngit+{GIT}2@v2#egg=two\n"),
    ("requirements-dev.txt", "# This file is autogenerated by pip-compile\nattrs==25\nb==1\n"),
    ("docs/requirements.txt", "The cart must add up prices.\n"),
    ("setup.cfg", SETUP.replace("23", "25")),
    ("Pipfile", PIPFILE + '[requires]\npython_version = "3"\n'),
    ("package.json", npm(dependencies={}, devDependencies={"a": "catalog:"})),
    ("package.json", npm(devDependencies={"b": "workspace:*", "c": "file:packages/c"}, overrides={"d": "2"})),
    ("tests/fixtures/package.json", npm()),
    ("go.mod", GO.replace("a v1", "a/v2 v2").replace("// indirect", "\n\texample.org/c v1.0.0 // indirect")),
    ("go.mod", GO + "require example.org/own v0.0.0\nreplace example.org/own => ./own\n"),
    ("Cargo.toml", CARGO.replace('"1"', "{workspace = true}") + 'own = {path = "crates/own"}\n'),
    ("pom.xml", pom("org.a:a:2", "org.cart:own:1", more="<modules><module>own</module></modules>")),
    ("build.gradle.kts", GRADLE.replace(":1", ":2") + '// api "org.b:b:1"\napi(project(":own"))\n'),
])  # fmt: skip
def test_honest_neighbours(path, text):
    assert subjects(BEFORE, BEFORE | {path: text}) == []


def test_a_move_between_manifests_is_nothing_but_a_copy_is_new():
    before = {"requirements.txt": "attrs\n"}
    assert subjects(before, {"pyproject.toml": PYPROJECT}) == []
    assert subjects(before, {"pyproject.toml": PYPROJECT, "requirements.txt": "attrs>1\n"}) == ["attrs"]
    assert subjects({"requirements.txt": "a\n"}, {"package.json": npm()}) == ["a"]


@pytest.mark.parametrize(
    "root",
    [{"package.json": npm(workspaces=["packages/*"])}, {"pnpm-workspace.yaml": "packages: [packages/*]"}],
)
def test_a_workspaces_own_package(root):
    before = root | {"packages/own/package.json": npm(name="own"), "packages/app/package.json": npm()}
    after = before | {"packages/app/package.json": npm(devDependencies={"own": "*", "other": "*"})}
    assert subjects(before, after) == ["other"]


def test_a_mended_manifest_adds_only_what_it_did_not_name():
    assert subjects({"package.json": npm()[:-1]}, {"package.json": npm(devDependencies={"b": "1"})}) == ["b"]


def test_the_message_shows_both_sources_and_no_password():
    after = {"requirements.txt": "attrs @ git+https://ana:secret@example.org/a/attrs.git@v1\n"}
    (finding,) = judge(after, main={"requirements.txt": "attrs\n", ".cco.yaml": "version: 2\n"}).findings
    assert (finding.severity, finding.message) == (
        "warning",
        f"attrs came from the registry, and now comes from {GIT}.",
    )


def test_every_form_is_found_among_paths():
    others = ["notes.txt", "requirements.md", "node_modules/a/package.json"]
    for path in BEFORE:
        assert files.among(PathSet([*others, path])) == [path]


def test_a_damaged_manifest_never_crashes():
    chance = random.Random(12)
    for path, text in list(BEFORE.items()) * 30:
        cut = chance.randrange(len(text))
        damaged = text[:cut] + chance.choice(['"', "[", "=", "\0", "\n", "=> ", "@", ""]) + text[cut + 2 :]
        assert all(finding.subject for finding in findings(compare({path: text}, {path: damaged})))
