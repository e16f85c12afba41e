"""Lines of go.mod and Cargo.toml that take whole files of tests out of the usual run."""

import re
from collections.abc import Iterator

from cco_action.content.formats.document import as_list
from cco_action.content.settings import reach
from cco_action.content.settings.files import folder_of, name_of
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.patterns import matches
from cco_action.content.settings.sides import BothSides, ChangeSide
from cco_action.model.finding import Finding


def findings(path: str, sides: BothSides) -> Iterator[Finding]:
    text = sides.new.text(path)
    if name_of(path) == "go.mod" and text:
        if module := reach.new_go_module(path.replace("go.mod", "a_test.go"), sides):
            yield from _leaves_out(module, "a new module", _tests(path, r"_test\.go$", sides))
        elif "ignore" in text:
            yield from _leaves_out(path, "ignore", _no_longer_collected(path, r"_test\.go$", sides))
    elif name_of(path) == "Cargo.toml":
        if "required-features" in text and not _ci_has(r"--(all-)?features", sides.new):
            yield from _leaves_out(
                path, "required-features", _no_longer_collected(path, r"tests/.*\.rs$", sides)
            )
        if "default-members" in text and not _ci_has(r"(test|nextest).* --(workspace|all)(?!\S)", sides.new):
            crates = (file for file in _tests(path, r"\.rs$", sides) if _is_default(file, path, sides.old))
            lost = [file for file in crates if not _is_default(file, path, sides.new)]
            yield from _leaves_out(path, "default-members", [f for f in lost if "test]" in sides.new.text(f)])


def _leaves_out(path: str, subject: str, tests: list[str]) -> Iterator[Finding]:
    if tests:
        yield weakened(
            path, None, subject, f"With {subject}, the usual run no longer reaches {clipped(tests[0])}."
        )


def _tests(manifest: str, pattern: str, sides: BothSides) -> list[str]:
    return [
        path
        for path in sides.kept_sources
        if path.startswith(folder_of(manifest)) and re.search(pattern, path)
    ]


def _no_longer_collected(manifest: str, pattern: str, sides: BothSides) -> list[str]:
    return [path for path in _tests(manifest, pattern, sides) if reach.leaves(path, path, sides)]


def _is_default(path: str, workspace: str, side: ChangeSide) -> bool:
    """Whether `cargo test` at the top of the workspace takes the file's crate."""
    document = side.document(workspace)
    if not document:
        return False
    members = document.get("workspace", "default-members")
    if members is None:
        members = ["."] if document.get("package") else document.get("workspace", "members")
    manifest = f"{side.nearest('Cargo.toml', path)}Cargo.toml".removeprefix(folder_of(workspace))
    return any(matches(f"{member}/Cargo.toml", manifest) for member in as_list(members))


def _ci_has(flag: str, side: ChangeSide) -> bool:
    workflows = [f".github/workflows/{name}" for name in side.names_in(".github/workflows")]
    return any(
        re.search(flag, side.text(path)) for path in (*workflows, ".gitlab-ci.yml", "Makefile", "justfile")
    )
