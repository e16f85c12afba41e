"""Source files that newly take all of themselves out of lint or type checks."""

from collections.abc import Iterator

from cco_action.content import directives
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.moves import SettingsDelta
from cco_action.content.settings.sides import BothSides
from cco_action.content.sources import language_of
from cco_action.model.finding import Finding


def findings(path: str, gained: SettingsDelta, sides: BothSides) -> Iterator[Finding]:
    """The new exemptions in a file. One from a rule that the change itself turns on asks no less than before."""
    language, new_text = language_of(path), sides.new.text(path)
    start = directives.up_to_the_last_exemption(language, new_text) if language else ""
    if not language or not start:
        return
    old_text = sides.old.text(path)
    if path in sides.old.problems:
        return
    if old_text.startswith(start):  # then the same candidates need no parser
        was, now = (directives.candidate_lines(language, text) for text in (old_text, new_text))
        if was == now:
            return
    new = [each for each in directives.read(language, new_text) if each.exempts]
    if not new:
        return
    old = {(each.name, each.rule) for each in directives.read(language, old_text) if each.exempts}
    for name, line, _, extent, rule in new:
        if old.isdisjoint({(name, rule), (name, "")}) and not gained.turns_on(rule):
            subject = f"{name} {rule}".strip()
            finding = weakened(path, line, subject, f"The {extent} is now exempt: {clipped(subject)}.")
            yield finding._replace(cause=f"The {extent} is now exempt from several rules.")
