"""Whether the project's runner looks for tests in a file."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from cco_action.content.comparison import Comparison
from cco_action.content.dependencies import go
from cco_action.content.formats.document import ComputedValue, as_list, as_table
from cco_action.content.inventory.languages import record_of
from cco_action.content.settings import configs, values
from cco_action.content.settings.commands import scripts
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import Direction, SettingName, Settings
from cco_action.content.settings.patterns import matches
from cco_action.content.settings.scalars import is_on
from cco_action.content.settings.sides import BothSides, ChangeSide, folders_above
from cco_action.content.settings.tools import TOOLS
from cco_action.content.sources import language_of

_TEST_OR_SPEC = "**/*.{test,spec}.*"
# What each runner collects until a setting names other files.
_DEFAULTS = {
    "pytest": ["**/{test_*,*_test}.py"],
    "jest": ["**/__tests__", _TEST_OR_SPEC, "**/{test,spec}.*"],
    "vitest": [_TEST_OR_SPEC],
    "playwright": [_TEST_OR_SPEC],
    "mocha": ["test"],
    "node --test": ["**/test", "**/{test,test-*,*[._-]test}.*"],
    "rspec": ["spec/**/*_spec.rb"],
    "maven": ["**/{Test*,*Test,*Tests,*TestCase}.java"],
}
_FAILSAFE = "**/{IT*,*IT,*ITCase}.java"
_NOT_SEARCHED_BY_PYTEST = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv"]
_JAVASCRIPT_RUNNERS = ("jest", "vitest", "playwright", "mocha", "node --test")
# Where the runner cannot be told: what any of the usual ones collects.
_USUAL = {
    "python": r"^(?!(.*/)?\.)(.*/)?(test[^/]*|[^/]*_test)\.py$",
    "javascript": r"[._-](test|spec|eval|cy)s?\.\w+$|(^|/)(__tests__|test)/|(^|/)(test(-[^/]*)?|spec)\.\w+$",
    "java": r"((Tests?|TestCase|IT|ITCase|Spec)|\b(Test|IT)[^/]*)\.java$",
    "ruby": r"_(test|spec)\.rb$|(^|/)test_[^/]*$",
}
_FILE_KEYS = r"python_files|testMatch|testRegex|include|(--)?(spec|pattern)|.*(surefire|failsafe).*\.include"
_FOLDER_KEYS = r"testpaths|roots|testDir|(--)?dir"
_EXCLUDED_TAGS = {
    ".rspec": r"(?m)(?:--tag|-t)[ =]~(\w+)$",
    "pom.xml": r"<excludedGroups>([\w ,-]*)<",
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), r"(?m)^[^/\n]*\bexcludeTags\b(.*)"),
}
_TEST_FRAMEWORKS = r"(?i)Test\.Sdk|xunit|nunit|mstest|IsTestProject>true"


class _ConfiguredRunner(NamedTuple):
    """A test runner, with the folder that it starts in and its settings there."""

    name: str
    folder: str
    settings: Settings


def leaves_the_runners_reach(comparison: Comparison, old_path: str, new_path: str) -> bool:
    """Whether the project's runner collected tests at the old path, and will not at the new one."""
    return leaves(old_path, new_path, BothSides(comparison))


def leaves(old_path: str, new_path: str, sides: BothSides) -> bool:
    for is_collected in (_by_the_projects_runner, _by_a_usual_runner):
        if is_collected(old_path, sides.old):
            is_still = is_collected(new_path, sides.new)
            if is_still is None:  # it went where another runner, or an unknown one, is in charge
                is_still = _by_a_usual_runner(new_path, sides.new)
            return not is_still or new_go_module(new_path, sides) is not None
    return False


def tags_left_out(comparison: Comparison, path: str) -> set[str]:
    """The tags that keep a test in this file out of the usual run, both before the change and after it."""
    sides = BothSides(comparison)
    return _tags_left_out(path, sides.old) & _tags_left_out(path, sides.new)


def _tags_left_out(path: str, side: ChangeSide) -> set[str]:
    if _family(path) == "python":
        runner = _configured("pytest", path, side)
        expression = runner.settings.get(SettingName("-m")) if runner else None
        is_plain = expression and not re.search(r"\bor\b|\(", str(expression.value))
        return set(re.findall(r"\bnot +(\w+)", str(expression.value))) if expression and is_plain else set()
    tags: set[str] = set()
    for name, pattern in _EXCLUDED_TAGS.items():
        if (folder := side.nearest(name, path)) is not None:
            tags.update(re.findall(r"[\w-]+", " ".join(re.findall(pattern, side.text(folder + name)))))
    return tags


def new_go_module(path: str, sides: BothSides) -> str | None:
    """The go.mod that newly cuts the file off from `go test ./...` above it, unless the change also has it run."""
    module = sides.new.nearest("go.mod", path) if path.endswith(".go") else None
    if not module or sides.old.tree.file(f"{module}go.mod") or sides.new.nearest("go.mod", module) is None:
        return None
    commands = (scripts.text_of(file, sides.new) for file in sides.diff)
    is_run = any(module.rstrip("/") in text or "go.mod" in text for text in commands)
    return None if is_run else f"{module}go.mod"


def _by_a_usual_runner(path: str, side: ChangeSide) -> bool:
    pattern = _USUAL.get(_family(path))
    return bool(pattern and re.search(pattern, path) and "src/main/" not in path)


def _by_the_projects_runner(path: str, side: ChangeSide) -> bool | None:
    """Whether the project's runner collects the file. None if the runner cannot be told."""
    is_collected = _BY_LANGUAGE.get(_family(path))
    return is_collected(path, side) if is_collected else False


def _family(path: str) -> str:
    return record_of(path).name if language_of(path) else ""


def _configured(name: str, path: str, side: ChangeSide) -> _ConfiguredRunner | None:
    config = configs.nearest(TOOLS[name], path, side)
    return _ConfiguredRunner(name, folder_of(config.path), config.settings) if config else None


def _patterns(runner: _ConfiguredRunner, keys: str) -> list[str]:
    found = (s.value for name, s in runner.settings.items() if re.fullmatch(keys, name.key))
    return [pattern for patterns in found for pattern in patterns]


def _collects(runner: _ConfiguredRunner, path: str, defaults: list[str] | None = None) -> bool:
    path = path.removeprefix(runner.folder)

    def has(patterns: list[str]) -> bool:
        # What is computed may match anything, and a pattern for a name may match in any folder.
        return any(
            isinstance(p, ComputedValue) or matches(p, path) or matches(f"**/{p}", path) for p in patterns
        )

    folders = _patterns(runner, _FOLDER_KEYS)
    if folders and not has(folders):
        return False
    for name, setting in runner.settings.items():
        is_exclusion = setting.option.direction is Direction.EXCLUDES and not name.project
        if is_exclusion and not re.search("(?i)coverage|jacoco|checkstyle|pmd", name.key):
            literal = [pattern for pattern in setting.value if not isinstance(pattern, ComputedValue)]
            if has(literal):
                return False
    if files := _patterns(runner, _FILE_KEYS):
        has_projects = bool(_patterns(runner, "projects|workspace"))  # some may keep the default
        return has(files) or (has_projects and has(_DEFAULTS[runner.name]))
    return any(matches(pattern, path) for pattern in defaults or _DEFAULTS[runner.name])


def _python(path: str, side: ChangeSide) -> bool | None:
    runner = _configured("pytest", path, side)
    if not runner:
        is_mentioned = any(configs.is_mentioned("pytest", folder, side) for folder in folders_above(path))
        has_plain_tests = re.search(r"(?m)^(async )?def test", side.text(path))  # unittest has none
        if not (is_mentioned or has_plain_tests or side.nearest("conftest.py", path) is not None):
            return None
        runner = _ConfiguredRunner("pytest", "", {})
    # The search starts inside the folders that `testpaths` names, whatever they are called.
    named = {name for folder in _patterns(runner, "testpaths") for name in folder.split("/")}
    folders = set(path.removeprefix(runner.folder).split("/")[:-1]) - named
    not_searched = [] if SettingName("norecursedirs") in runner.settings else _NOT_SEARCHED_BY_PYTEST
    return _collects(runner, path) and not any(fnmatchcase(f, glob) for f in folders for glob in not_searched)


def _javascript(path: str, side: ChangeSide) -> bool | None:
    runners = list(_javascript_runners(path, side))
    return any(_collects_javascript(runner, path) for runner in runners) if runners else None


def _javascript_runners(path: str, side: ChangeSide) -> Iterator[_ConfiguredRunner]:
    """The runners that may collect the file: one for each script that starts one, or else one that is only
    installed or set up."""
    manifests = [folder + "package.json" for folder in folders_above(path)]
    runs = [run for manifest in manifests for run in scripts.read(manifest, side)[1]]
    for name in _JAVASCRIPT_RUNNERS:
        configured = _configured(name, path, side)
        for folder in folders_above(path):
            others = configs.variant_configs(TOOLS[name], folder, side)
            yield from (_ConfiguredRunner(name, folder, config.settings) for config in others)
        calls = [run for run in runs if run.tool == name]
        for run in calls:
            runner = configured or _ConfiguredRunner(name, folder_of(run.path), {})
            flags = values.of_command(TOOLS[name], run.words, run.path, None)
            yield runner._replace(settings=runner.settings | flags)
        installed = [each for each in manifests if re.search(f'"@?{name}(/test)?":', side.text(each))]
        if not calls and installed:
            yield configured or _ConfiguredRunner(name, folder_of(installed[0]), {})
        elif not calls and configured and not any(run.tool in _JAVASCRIPT_RUNNERS for run in runs):
            yield configured


def _collects_javascript(runner: _ConfiguredRunner, path: str) -> bool:
    if runner.name not in ("mocha", "node --test"):
        return _collects(runner, path)
    # These two take the files to run as arguments. A word that is not a path matches nothing.
    named = _patterns(runner, "paths|(--)?spec")
    if runner.name == "node --test":
        return _collects(runner, path, named if any("/" in word or "." in word for word in named) else None)
    is_recursive = any(is_on(s.value) for name, s in runner.settings.items() if "recursive" in name.key)
    depth = "**/*.*" if is_recursive else "*.*"
    specs = [word for word in named if "/" in word or "*" in word] or ["test", *named]
    files = [spec if re.search(r"\.[\w{(@+?*][^/]*$", spec) else f"{spec}/{depth}" for spec in specs]
    others = {name: setting for name, setting in runner.settings.items() if "spec" not in name.key}
    return _collects(runner._replace(settings=others), path, files)


def _go(path: str, side: ChangeSide) -> bool:
    module = side.nearest("go.mod", path) or ""
    inside = path.removeprefix(module)
    ignored = [
        words[1] for _, words, _ in go.directives(side.text(f"{module}go.mod")) if words[0] == "ignore"
    ]
    if any(matches(folder if folder.startswith("./") else f"**/{folder}", inside) for folder in ignored):
        return False
    return path.endswith("_test.go") and not re.search(r"(^|/)[._]", inside)


def _rust(path: str, side: ChangeSide) -> bool:
    """Whether Cargo builds the file. It finds the top file of each target, and any other needs a `mod` line."""
    crate = side.nearest("Cargo.toml", path) or ""
    manifest = side.document(f"{crate}Cargo.toml")
    if re.search(r"(^|/)(tests|src/bin)/[^/]+(/main)?\.rs$|(^|/)(lib|main)\.rs$", path):
        is_top = name_of(path) != "mod.rs" and not re.search(r"src/(?!bin/)(.*/)?tests/", path)
        if is_top:
            return not _needs_features(path.removeprefix(crate), manifest.data if manifest else None)
    module = path.removesuffix("/mod.rs").removesuffix(".rs")
    declaration = rf"\bmod\s+(r#)?{re.escape(name_of(module))}\s*;|{re.escape(name_of(path))}\"|automod"
    folders = list(folders_above(module))[:2]  # beside it, or in the file that is named after its folder
    files = [folder + name for folder in folders for name in side.names_in(folder) if name.endswith(".rs")]
    return any(re.search(declaration, side.text(file)) for file in [f"{crate}Cargo.toml", *files])


def _needs_features(path: str, manifest: object) -> bool:
    """Whether Cargo.toml builds this test only with a feature that is off by default."""
    cargo = as_table(manifest)
    default_features = as_list(as_table(cargo.get("features")).get("default"))
    for target in map(as_table, as_list(cargo.get("test"))):
        name = target.get("name")
        if path in (target.get("path"), f"tests/{name}.rs", f"tests/{name}/main.rs"):
            return any(each not in default_features for each in as_list(target.get("required-features")))
    return False


def _java(path: str, side: ChangeSide) -> bool | None:
    if "src/main/" in path:
        return False
    poms = [folder for folder in folders_above(path) if side.tree.file(f"{folder}pom.xml")]
    if not poms:  # Gradle takes a class of any name
        builds = (side.nearest(name, path) for name in ("build.gradle", "build.gradle.kts"))
        return True if any(folder is not None for folder in builds) else None
    settings: Settings = {}
    for folder in reversed(poms):
        config = configs.nearest(TOOLS["maven"], f"{folder}pom.xml", side)
        settings |= config.settings if config else {}
    plugins = {"surefire": _DEFAULTS["maven"]}
    if any("failsafe" in side.text(f"{folder}pom.xml") for folder in poms):
        plugins["failsafe"] = [_FAILSAFE]
    for plugin, defaults in plugins.items():
        own = {name: setting for name, setting in settings.items() if plugin in name.key}
        if _collects(_ConfiguredRunner("maven", poms[0], own), path, defaults):
            return True
    return False


def _ruby(path: str, side: ChangeSide) -> bool | None:
    rspec = _configured("rspec", path, side)
    is_minitest = re.search(r"(^|/)test/(.*_test\.rb|(.*/)?test_[^/]*)$", path)
    return _collects(rspec, path) if rspec and not is_minitest else None


def _c_sharp(path: str, side: ChangeSide) -> bool:
    """Whether the file is in a test project, which compiles every file below it."""
    for folder in folders_above(path):
        if projects := [name for name in side.names_in(folder) if name.endswith(".csproj")]:
            return any(
                "Test" in name or re.search(_TEST_FRAMEWORKS, side.text(folder + name)) for name in projects
            )
    return False


_BY_LANGUAGE: dict[str, Callable[[str, ChangeSide], bool | None]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _java,
    "ruby": _ruby,
    "c_sharp": _c_sharp,
}
