"""The options that `cco run` and `cco runs retry` share."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from cco_action.cli.execution_options import add_execution_options, execution_options
from cco_action.cli.options import add_repeatable, word
from cco_action.engine.evaluate import kinds_about_checks
from cco_action.errors import UsageError
from cco_action.report.warning import print_warning
from cco_action.runner.place import RunPlace
from cco_action.runner.preflight import ContractSource
from cco_action.runner.routing import ExecutorChoice

_DURATION = re.compile(r"([0-9]{0,9}\.?[0-9]{1,9}) ?([smh]?)")
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600}
_REPEATABLE = (
    ("--allow", "PATTERN", "a path that the agent may change"),
    ("--forbid", "PATTERN", "a path that it must not change"),
    ("--verify", "COMMAND", "a command that must pass, run with no shell"),
    ("--accept", "KIND", "let one kind of weakened check through this run, such as test_removed"),
)


class RunSettings(NamedTuple):
    """What the command line adds to a contract or a task."""

    accepted: frozenset[str]
    timeout_seconds: float | None
    place: RunPlace
    further_goals: Sequence[str] = ()  # these two are for a retry
    earlier_failure: str = ""

    @classmethod
    def of(cls, options: Namespace) -> "RunSettings":
        accepted = frozenset(map(acceptable_kind, options.accept))
        return cls(accepted, options.timeout, RunPlace(options.isolated, execution_options(options)))

    def over(self, source: ContractSource) -> ContractSource:
        return lambda trust: source(trust)._replace(
            accepted=self.accepted,
            timeout_seconds=self.timeout_seconds,
            further_goals=self.further_goals,
            earlier_failure=self.earlier_failure,
        )


def add_run_settings(parser: ArgumentParser) -> None:
    for option, metavar, meaning in _REPEATABLE:
        add_repeatable(parser, option, metavar, meaning)
    parser.add_argument(
        "--timeout",
        metavar="TIME",
        type=_seconds,
        help="the agent's time for each attempt: 90, 90s, 15m or 2h",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--isolated",
        action="store_const",
        const=True,
        help="work in a private clone, and deliver a branch (default)",
    )
    where.add_argument(
        "--in-place",
        dest="isolated",
        action="store_const",
        const=False,
        help="work in this work tree, with no sandbox",
    )
    add_execution_options(parser)
    parser.add_argument(
        "--executor", metavar="NAME", type=word, help="claude, codex, opencode or one from runner.executors"
    )
    parser.add_argument("--model", metavar="NAME", type=word, help="the model to ask the executor for")
    parser.add_argument("--task-class", metavar="NAME", type=word, help="go up the tiers of runner.routing")
    parser.set_defaults(executor_command=[])
    parser.epilog = "A command after -- is the executor; it gets the prompt on stdin."


def typed_paths(options: Namespace, root: Path) -> tuple[list[str], list[str]]:
    """--allow and --forbid, as patterns from the repository's root."""
    allow = [_as_folder(_from_root(text, root), root) for text in options.allow]
    forbid = [_from_root(text, root) for text in options.forbid]
    return allow, forbid


def _from_root(pattern: str, root: Path) -> str:
    """A shell completes a path in full or from the current folder. As a pattern, neither would match it."""
    if pattern.startswith(f"{root}/"):
        return pattern.removeprefix(str(root))
    typed = Path(os.path.realpath(".")) / pattern
    if typed.is_relative_to(root) and os.path.lexists(typed) and not os.path.lexists(root / pattern):
        meant = typed.relative_to(root)
        print_warning(
            f"'{pattern}' is read from the repository's root. For the path in this folder, write {meant}."
        )
    return pattern


def _as_folder(pattern: str, root: Path) -> str:
    """In an allow list, `src` is only a file of that name. Typed for a folder, it means what is in it."""
    folder = os.path.join(root, pattern.removeprefix("!").removeprefix("/"))
    if pattern.endswith("/") or not os.path.isdir(folder) or os.path.islink(folder):
        return pattern
    if pattern == ".":
        return "**"
    return f"{pattern}/"


def _seconds(text: str) -> float:
    duration = _DURATION.fullmatch(text.strip().lower())
    if not duration or float(duration[1]) == 0:
        raise ArgumentTypeError(f"'{text}' is not a time above zero, such as 90, 90s, 15m or 2h")
    return float(duration[1]) * _SECONDS_IN[duration[2]]


def acceptable_kind(kind: str) -> str:
    acceptable = kinds_about_checks()
    if kind in acceptable:
        return kind
    cause = f"--accept does not take '{kind}'."
    similar = get_close_matches(kind[:80].lower(), acceptable, n=1)
    if similar:
        raise UsageError(cause, f"Did you mean `--accept {similar[0]}`?")
    raise UsageError(cause, f"Give one of: {', '.join(acceptable)}.")


def executor_choice(options: Namespace) -> ExecutorChoice:
    ways = [way for way in (options.executor, options.task_class, options.executor_command) if way]
    if len(ways) > 1 or (options.task_class and options.model):
        raise UsageError(
            "The executor is chosen in two ways.",
            "Give one of --executor (with --model), --task-class, and a command after --.",
        )
    return ExecutorChoice(options.executor, options.model, options.task_class, options.executor_command)
