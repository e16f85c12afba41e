"""cco run, cco recover"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from cco_action.cli.options import word
from cco_action.cli.output import print_json
from cco_action.cli.run_settings import RunSettings, add_run_settings, executor_choice, typed_paths
from cco_action.errors import UsageError, as_cco_error
from cco_action.execution.processes import require_supported_system
from cco_action.report.style import painter
from cco_action.report.warning import print_warning
from cco_action.runner import summary
from cco_action.runner.contract import Contract, read_contract, typed_contract
from cco_action.runner.outcome import RunOutcome
from cco_action.runner.preflight import ContractSource
from cco_action.runner.routing import ExecutorChoice
from cco_action.runner.run import guarded_run
from cco_action.runner.store import RunStore


def run_options(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "contract", nargs="?", metavar="CONTRACT", help="a YAML file with a goal and allowed_files"
    )
    what.add_argument(
        "--task-id", metavar="ID", type=word, help="take this task as the contract, and complete it"
    )
    what.add_argument("--goal", metavar="TEXT", type=word, help="what the agent is to do; needs --allow")
    parser.add_argument(
        "--commit", action="store_true", help="with --task-id: commit the work and its evidence"
    )
    add_run_settings(parser)


def run_command(options: Namespace) -> int:
    return print_outcome(options, lambda store: _run(store, options))


def recover_options(parser: ArgumentParser) -> None:
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--force", action="store_true", help="roll back even though HEAD has moved")
    how.add_argument(
        "--abandon", action="store_true", help="leave the work tree as it is, and forget the run"
    )


def recover_command(options: Namespace) -> int:
    from cco_action.runner.recovery import recover  # an isolated run never needs the code for runs in place

    return print_outcome(options, lambda store: recover(store, options.force, options.abandon))


def print_outcome(options: Namespace, work: Callable[[RunStore], RunOutcome]) -> int:
    """Do the work, and print how it ended. An error is an outcome too."""
    try:
        require_supported_system()
        outcome = work(RunStore.around(options.project_root))
    except Exception as error:
        outcome = RunOutcome.blocked(as_cco_error(error))
    if options.json:
        print_json(outcome.as_json())
    else:
        stream = sys.stderr if outcome.exit_code == 2 else sys.stdout
        stream.write(summary.render(outcome, painter(stream)))
    return outcome.exit_code


def _run(store: RunStore, options: Namespace) -> RunOutcome:
    choice = executor_choice(options)
    settings = RunSettings.of(options)
    if not options.goal and (options.allow or options.forbid or options.verify):
        raise UsageError(
            "--allow, --forbid and --verify go with --goal.",
            "Leave them out: a contract or a task has its own paths and verify commands.",
        )
    if options.task_id:
        return run_task(store, options.task_id, options.commit, choice, settings)
    if options.commit:
        raise UsageError(
            "--commit needs --task-id.",
            "Leave it out: an isolated run commits on a branch of its own, and one in place leaves that to you.",
        )
    return run_contract(store, lambda trust: _contract(options, store), choice, settings)


def _contract(options: Namespace, store: RunStore) -> Contract:
    if options.goal:
        return typed_contract(options.goal, *typed_paths(options, store.work_tree), options.verify)
    return read_contract(options.contract)


def run_contract(
    store: RunStore, source: ContractSource, choice: ExecutorChoice, settings: RunSettings
) -> RunOutcome:
    return guarded_run(store, settings.over(source), choice, settings.place)


def run_task(
    store: RunStore, task_id: str, commit: bool, choice: ExecutorChoice, settings: RunSettings
) -> RunOutcome:
    from cco_action.tasks.guarded.task_run import TaskRun

    task = TaskRun(task_id, commit, store.work_tree, print_warning, may_reopen=bool(settings.further_goals))
    source = settings.over(lambda trust: task.contract(trust)._replace(commits_task=commit))
    return guarded_run(store, source, choice, settings.place, task.when_kept)
