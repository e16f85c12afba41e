"""cco runs, with show, retry and apply"""

from argparse import ArgumentParser, Namespace

from cco_action.cli.execution_options import execution_options
from cco_action.cli.options import word
from cco_action.cli.output import print_answer
from cco_action.cli.run import print_outcome, run_contract, run_task
from cco_action.cli.run_settings import RunSettings, add_run_settings, executor_choice, typed_paths
from cco_action.errors import UsageError
from cco_action.runner import diffstat, summary
from cco_action.runner.outcome import RunOutcome
from cco_action.runner.runs import catalog, failure, retry, views
from cco_action.runner.runs.apply import apply, require_kept
from cco_action.runner.runs.catalog import StoredRun
from cco_action.runner.store import RunStore
from cco_action.runner.workspace.clone.saving import save_and_clear_abandoned
from cco_action.text import listed


def runs_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("show", "retry", "apply"),
        help="show one run, go on from its work, or take that into the work tree",
    )
    parser.add_argument("id", nargs="?", metavar="ID", type=word, help="the run (default: the latest)")
    parser.add_argument("--goal", metavar="TEXT", type=word, help="with retry: a further instruction")
    add_run_settings(parser)
    parser.epilog = "The options of `cco run`, and a command after --, are for retry."


def runs_command(options: Namespace) -> int:
    if options.action == "retry":
        return print_outcome(options, lambda store: _retry(store, options))
    _refuse_retry_options(options)
    store = RunStore.around(options.project_root)
    save_and_clear_abandoned(store)
    if options.action == "apply":
        run = catalog.find_work(store, options.id)
        if not options.id:
            require_kept(run)
        _apply(store, run, options.json)
    elif options.action == "show":
        run = catalog.find(store, options.id)
        print_answer(options.json, views.details_as_json(run), views.details(run))
    else:
        runs = catalog.all_runs(store)
        print_answer(options.json, {"runs": [views.row_as_json(run) for run in runs]}, views.table(runs))
    return 0


def _refuse_retry_options(options: Namespace) -> None:
    values = (options.allow, options.forbid, options.verify, options.accept, options.timeout, options.goal)
    if (
        any(values)
        or any(execution_options(options))
        or any(executor_choice(options))
        or options.isolated is not None
    ):
        raise UsageError("The options of a run go only with `cco runs retry`.", "Leave them out.")


def _apply(store: RunStore, run: StoredRun, as_json: bool) -> None:
    stats, left_out = apply(store, run)
    if stats:
        lines = [f"cco: The work of {run.id} is in the work tree, unstaged."]
        lines += summary.shortened(diffstat.rows(stats, ()))
        lines.append(f"  {diffstat.total(stats)}")
    else:
        lines = [f"cco: The work tree already has the work of {run.id}."]
    if left_out:
        lines.append(f"Ignored files are not part of a run's work, and were left out: {listed(left_out)}.")
    if stats and run.state != "ready":
        lines.append("This work did not pass the run's checks. Review it with git status and git diff.")
    changed = [stat.path for stat in stats]
    print_answer(
        as_json, {"status": "ok", "id": run.id, "changed_files": changed, "left_out": left_out}, lines
    )


def _retry(store: RunStore, options: Namespace) -> RunOutcome:
    save_and_clear_abandoned(store)
    run, typed = catalog.find_work(store, options.id), RunSettings.of(options)
    with retry.place(run, typed.place, has_a_further_goal=bool(options.goal)) as place:
        settings = RunSettings(
            accepted=typed.accepted.union(run.asked.get("accepted", ())),
            timeout_seconds=typed.timeout_seconds or run.asked.get("timeout_seconds"),
            place=place,
            further_goals=[*run.asked.get("further_goals", ()), *filter(None, [options.goal])],
            earlier_failure="" if run.was_kept else failure.for_the_agent(run),
        )
        return _run_again(store, run, options, settings)


def _run_again(store: RunStore, run: StoredRun, options: Namespace, settings: RunSettings) -> RunOutcome:
    choice = retry.choice(run, executor_choice(options))
    recorded = run.record.contract if run.record else run.outcome
    if not recorded.get("task_id"):
        contract = retry.contract(run, *typed_paths(options, store.work_tree), options.verify)
        return run_contract(store, lambda trust: contract, choice, settings)
    if options.allow or options.forbid or options.verify:
        raise UsageError("A task has its own paths and verify commands.", "Retry it without these options.")
    return run_task(store, recorded["task_id"], recorded.get("commits_task", False), choice, settings)
