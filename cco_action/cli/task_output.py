"""Printing a task command's answer: `key: value` lines, or the same as JSON."""

import json
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from cco_action.cli.output import print_answer
from cco_action.git.repo import Repo
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project


def answer_in_project(options: Namespace, work: Callable[[Project], CommandAnswer]) -> int:
    """Open the project, do the work and print its answer. Returns the exit code."""
    with Repo.open(options.project_root) as repo:
        answer = work(Project(repo))
    fields = dict(answer.fields)
    if answer.marker:
        fields["marker"] = answer.marker
    fields["next"] = answer.next
    print_answer(options.json, fields, answer_lines(answer))
    return int(not answer.ok)


def answer_lines(answer: CommandAnswer) -> list[str]:
    lines = []
    if answer.marker:
        lines.append(answer.marker)
    for key, value in answer.fields.items():
        lines += _field_lines(key, value)
    if answer.next:
        lines.append(f"next: {answer.next}")
    return lines


def _field_lines(key: str, value: Any) -> list[str]:
    """Empty values and whole records appear only in JSON."""
    if value is None or value == [] or isinstance(value, dict):
        return []
    if isinstance(value, list):
        return [f"{key}:", *(f"  - {_item_text(item)}" for item in value)]
    if isinstance(value, bool):
        return [f"{key}: {json.dumps(value)}"]
    return [f"{key}: {value}"]


def _item_text(item: Any) -> str:
    if not isinstance(item, dict):
        return str(item)
    if item.keys() == {"label", "detail", "fix"}:
        return f"{item['label']}: {item['detail']} Fix: {item['fix']}"
    parts = []
    for key, value in item.items():
        if not isinstance(value, list):
            parts.append(f"{key}: {value}")
        elif value:
            parts.append(f"{key}: {', '.join(map(str, value))}")
    return "; ".join(parts)
