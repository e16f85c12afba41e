"""What a reader should know of a retest beside its findings: what did not run, or ran in another way."""

from collections.abc import Iterator

from cco_action.content.comparison import Comparison
from cco_action.content.retest import wording
from cco_action.content.retest.doctests import edits_examples_in_the_code
from cco_action.content.retest.stories import Stories
from cco_action.model.results import Suite
from cco_action.text import counted, listed


def notes_on(suite: Suite, stories: Stories, comparison: Comparison) -> Iterator[str]:
    if suite.new_helpers_because:
        yield f"The old test files ran with the change's helpers and settings. {suite.new_helpers_because}"
    yield from _old_files_that_did_not_run(stories)
    yield from _failing_new_tests(stories)
    yield from _edited_doctests(stories, comparison)


def _old_files_that_did_not_run(stories: Stories) -> Iterator[str]:
    """A note on the old files that no longer load, where no finding tells of that."""
    told = {story.old.path for story in stories.all}
    paths = [
        path for path in stories.old_on_new.unloaded if path in stories.old_on_old.paths and path not in told
    ]
    if paths:
        yield (
            f"The old {listed(paths, shown=3)} cannot load on the new code, so the change's own tests stood in. "
            f"{stories.old_on_new.unloaded[paths[0]]}"
        )


def _failing_new_tests(stories: Stories) -> Iterator[str]:
    """A note, and no finding: a test may be written before its fix, and the project's own build shows that it fails."""
    own = stories.new_on_new
    failing = [
        f"`{wording.subject_of(test)}`"
        for test, rows in own.rows.items()
        if stories.is_added(test) and any(row.outcome == "failed" for row in rows)
    ]
    if failing:
        yield f"The change adds {counted(len(failing), 'failing test')}: {listed(failing, shown=3)}."
    diff = stories.changed.diff
    if unloaded := [path for path in own.unloaded if path in diff and not diff[path].old]:
        yield f"The change adds tests that cannot be loaded: {listed(unloaded, shown=3)}."


def _edited_doctests(stories: Stories, comparison: Comparison) -> Iterator[str]:
    were_run = (stories.old_on_new.paths | stories.old_on_old.paths).intersection(stories.changed.sources)
    if edited := sorted(path for path in were_run if edits_examples_in_the_code(comparison, path)):
        yield (
            f"The change edits or removes doctests in {listed(edited, shown=3)}. "
            "They are part of the code, so their old versions were not run on the new code."
        )
