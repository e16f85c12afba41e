"""cco run, cco recover"""

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from difflib import get_close_matches

from cco_action.cli.options import word
from cco_action.cli.output import print_json
from cco_action.cli.warning import print_warning
from cco_action.errors import UsageError, as_cco_error
from cco_action.report.style import painter
from cco_action.runner import summary
from cco_action.runner.contract import ACCEPTABLE_KINDS, read_contract
from cco_action.runner.outcome import Outcome
from cco_action.runner.preflight import ContractSource
from cco_action.runner.processes import require_supported_system
from cco_action.runner.recovery import recover
from cco_action.runner.routing import Choice
from cco_action.runner.run import guarded_run
from cco_action.runner.store import Store


def run_options(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "contract", nargs="?", metavar="CONTRACT", help="a YAML file with a goal and allowed_files"
    )
    what.add_argument(
        "--task-id", metavar="ID", type=word, help="take this task as the contract, and complete it"
    )
    parser.add_argument(
        "--commit", action="store_true", help="with --task-id: commit the work and its evidence"
    )
    parser.add_argument(
        "--executor", metavar="NAME", type=word, help="claude, codex, opencode or one from runner.executors"
    )
    parser.add_argument("--model", metavar="NAME", type=word, help="the model to ask the executor for")
    parser.add_argument("--task-class", metavar="NAME", type=word, help="go up the tiers of runner.routing")
    parser.add_argument(
        "--accept",
        metavar="KIND",
        action="append",
        default=[],
        help="let one kind of weakened check through this run, such as test_removed; may be repeated",
    )
    parser.set_defaults(executor_command=[])
    parser.epilog = "A command after -- is the executor; it gets the prompt on stdin."


def run_command(options: Namespace) -> int:
    return _print_outcome(options, lambda store: _run(store, options))


def recover_options(parser: ArgumentParser) -> None:
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--force", action="store_true", help="roll back even though HEAD has moved")
    how.add_argument(
        "--abandon", action="store_true", help="leave the work tree as it is, and forget the run"
    )


def recover_command(options: Namespace) -> int:
    return _print_outcome(options, lambda store: recover(store, options.force, options.abandon))


def _print_outcome(options: Namespace, work: Callable[[Store], Outcome]) -> int:
    """Do the work, and print how it ended. An error is an outcome too."""
    gc.set_threshold(500_000)  # else the collector walks each inventory over and over while it grows
    try:
        require_supported_system()
        outcome = work(Store.around(options.project_root))
    except Exception as error:
        outcome = Outcome.blocked(as_cco_error(error))
    if options.json:
        print_json(outcome.as_json())
    else:
        stream = sys.stderr if outcome.exit_code == 2 else sys.stdout
        stream.write(summary.render(outcome, painter(stream)))
    return outcome.exit_code


def _run(store: Store, options: Namespace) -> Outcome:
    choice = _executor_choice(options)
    accepted = frozenset(map(_acceptable_kind, options.accept))
    if options.task_id:
        from cco_action.tasks.guarded.task_run import TaskRun

        task = TaskRun(options.task_id, options.commit, print_warning)
        return guarded_run(store, _accepting(accepted, task.contract), choice, task.when_kept)
    if options.commit:
        raise UsageError(
            "--commit needs --task-id.",
            "Leave it out: a contract's changes stay in the work tree for you to commit.",
        )
    return guarded_run(store, _accepting(accepted, lambda trust: read_contract(options.contract)), choice)


def _accepting(kinds: frozenset[str], source: ContractSource) -> ContractSource:
    return lambda trust: source(trust)._replace(accepted=kinds)


def _acceptable_kind(kind: str) -> str:
    if kind in ACCEPTABLE_KINDS:
        return kind
    cause = f"--accept does not take '{kind}'."
    similar = get_close_matches(kind[:80].lower(), ACCEPTABLE_KINDS, n=1)
    if similar:
        raise UsageError(cause, f"Did you mean `--accept {similar[0]}`?")
    raise UsageError(cause, f"Give one of: {', '.join(ACCEPTABLE_KINDS)}.")


def _executor_choice(options: Namespace) -> Choice:
    ways = [way for way in (options.executor, options.task_class, options.executor_command) if way]
    if len(ways) > 1 or (options.task_class and options.model):
        raise UsageError(
            "The executor is chosen in two ways.",
            "Give one of --executor (with --model), --task-class, and a command after --.",
        )
    return Choice(options.executor, options.model, options.task_class, options.executor_command)
