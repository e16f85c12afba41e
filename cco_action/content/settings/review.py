"""Every way in which a change makes the checks' own settings ask less."""

from collections.abc import Iterator

from cco_action.content.comparison import Comparison
from cco_action.content.reporting import without_repeats
from cco_action.content.settings import configs, exemptions, pairs, phrases
from cco_action.content.settings.commands import scripts, successors
from cco_action.content.settings.files import folder_of, holds_settings, name_of
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.state import States, is_written_by_hand
from cco_action.content.sources import language_of
from cco_action.model.finding import Finding


def findings(comparison: Comparison) -> list[Finding]:
    diff = comparison.diff
    settings = [path for path in diff if holds_settings(path)]
    sources = [path for path in diff.existing() if diff[path].new and is_written_by_hand(path)]
    hooks = [path for path in diff if _may_hold_hooks(path)]
    comparison.expect([*settings, *sources, *hooks])

    states = States(comparison)
    found = [*_in_settings(settings, states), *_in_sources(sources, states)]
    if hooks:
        from cco_action.content.settings import runner_hooks  # it loads a parser

        found += runner_hooks.findings(hooks, states)
    found += _unreadable([*settings, *sources], states)
    return without_repeats(found)


def _may_hold_hooks(path: str) -> bool:
    return (name_of(path) == "conftest.py" or path.endswith("_test.go")) and language_of(path) is not None


def _in_settings(paths: list[str], states: States) -> Iterator[Finding]:
    found, flags = successors.compare(paths, states)
    yield from found
    yield from pairs.findings([*configs.pairs(paths, states), *flags], states)
    for path in paths:
        yield from phrases.findings(path, states)


def _in_sources(paths: list[str], states: States) -> Iterator[Finding]:
    for path in paths:
        if language := language_of(path):
            yield from exemptions.findings(path, language, states)


def _unreadable(paths: list[str], states: States) -> Iterator[Finding]:
    """A file that was unreadable before hides nothing new, and neither does one of a new package."""
    for path in paths:
        if path in states.new.problems and states.old.has_folder(folder_of(path)):
            scripts.read(path, states.old)  # so that its problems are known too
            if path not in states.old.problems:
                message = f"The file cannot be compared: {clipped(states.new.problems[path], 120)}."
                yield weakened(path, None, "the whole file", message)
