"""Every way in which a change makes the checks' own settings ask less."""

from collections.abc import Iterator

from cco_action.content.comparison import Comparison
from cco_action.content.reporting import without_repeats
from cco_action.content.settings import exemptions, phrases, plugins
from cco_action.content.settings.files import folder_of, holds_settings
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.moves import SettingsDelta
from cco_action.content.settings.sides import BothSides, ChangeSide, is_written_by_hand
from cco_action.content.sources import language_of
from cco_action.model.finding import Finding


def findings(comparison: Comparison) -> list[Finding]:
    diff = comparison.diff
    settings = [path for path in diff if holds_settings(path)]
    sources = [path for path in diff.existing() if diff[path].new and is_written_by_hand(path)]
    hooks = [path for path in diff if path.endswith(("conftest.py", "_test.go")) and language_of(path)]
    comparison.expect([*settings, *sources, *hooks])

    sides = BothSides(comparison)
    found, gained = _in_settings(settings, sides) if settings else ([], SettingsDelta(()))
    for path in sources:
        found += exemptions.findings(path, gained, sides)
        found += phrases.findings(path, sides)
    found += _in_hooks(hooks, [*settings, *sources], sides)
    found += _unreadable([*settings, *sources], sides)
    return without_repeats(found)


def _in_settings(paths: list[str], sides: BothSides) -> tuple[list[Finding], SettingsDelta]:
    """The findings, and what the change adds to the settings."""
    # These load a parser, which a change to the source alone does not need.
    from cco_action.content.settings import configs, packages, pairs
    from cco_action.content.settings.commands import successors

    found, flags = successors.compare(paths, sides)
    compared = [*configs.pairs(paths, sides), *flags]
    gained = SettingsDelta((pair.new, pair.old) for pair in compared)
    found += pairs.findings(compared, gained, sides)
    for path in paths:
        found += packages.findings(path, sides)
        found += phrases.findings(path, sides)
    return found, gained


def _in_hooks(paths: list[str], changed: list[str], sides: BothSides) -> Iterator[Finding]:
    def hook_files(side: ChangeSide) -> dict[str, str]:
        own = (path for path in paths if path.endswith(".py") or "TestMain" in side.text(path))
        return {path: path for path in own} | plugins.loaded(changed, side, sides.diff)

    if new_files := hook_files(sides.new):
        from cco_action.content.settings import runner_hooks  # it loads a parser

        yield from runner_hooks.findings(list(hook_files(sides.old)), new_files, sides)


def _unreadable(paths: list[str], sides: BothSides) -> Iterator[Finding]:
    """Findings for the files that the change makes unreadable, other than those of a new package."""
    for path in paths:
        if path in sides.new.problems and sides.old.has_folder(folder_of(path)):
            sides.old.document(path)  # so that its problems are known too
            if path not in sides.old.problems:
                message = f"The file cannot be compared: {clipped(sides.new.problems[path], 120)}."
                yield weakened(path, None, "the whole file", message)
