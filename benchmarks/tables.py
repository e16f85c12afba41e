"""Markdown tables, and their places in a document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.measure import Timing


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int  # the others hold figures
    misses: Sequence[str] = ()

    def markdown(self) -> str:
        rule = ["---" if n < self.text_columns else "--:" for n in range(len(self.header))]
        return "".join(f"| {' | '.join(row)} |\n" for row in (self.header, rule, *self.rows))


@dataclass(frozen=True)
class Comparison:
    """cco beside a baseline, with a target for their ratio."""

    title: str
    timing: Timing
    target: float
    more: Sequence[str] = ()  # the cells of further columns

    @property
    def is_met(self) -> bool:
        return self.timing.ratio <= self.target


def duration(seconds: float) -> str:
    return f"{seconds:.3f} s"


def ratio(timing: Timing) -> str:
    low, high = timing.ratio_range
    return f"{timing.ratio:.2f} ({low:.2f} to {high:.2f})"


def comparisons(baseline: str, rows: Sequence[Comparison], more: Sequence[str] = ()) -> Table:
    return Table(
        header=["Measure", baseline, "cco", "Ratio (range)", "Target", *more],
        rows=[
            [
                row.title,
                duration(row.timing.baseline_seconds),
                duration(row.timing.seconds),
                ratio(row.timing),
                f"{row.target:g}, {'met' if row.is_met else '**missed**'}",
                *row.more,
            ]
            for row in rows
        ],
        text_columns=1,
        misses=[
            f"{r.title}: {r.timing.ratio:.2f} is over the target of {r.target:g}"
            for r in rows
            if not r.is_met
        ],
    )


def place(document: str, name: str) -> tuple[str, str]:
    """The text before and after the named table."""
    found = re.search(rf"^<!-- table: {re.escape(name)} -->\n(.*?)^<!-- /table -->$", document, re.M | re.S)
    if not found or "<!-- table:" in found[1]:
        raise ValueError(f"no '<!-- table: {name} -->' line with a '<!-- /table -->' line of its own")
    return document[: found.start(1)], document[found.end(1) :]
