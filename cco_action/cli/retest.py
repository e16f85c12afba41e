"""`cco retest`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cco_action.cli.check import (
    add_verdict_options,
    branch_request,
    print_verdict,
    require_a_commit_for_results,
)
from cco_action.cli.execution_options import add_execution_options, execution_options
from cco_action.cli.options import add_repeatable, word
from cco_action.engine.judge.local import judge_local
from cco_action.engine.saved_results import write_results
from cco_action.engine.trust import find_trust
from cco_action.errors import UsageError
from cco_action.execution.settings import settings_for
from cco_action.files import write_atomic
from cco_action.git import worktree
from cco_action.git.repo import Repo
from cco_action.model.results import Results
from cco_action.model.verdict import Verdict
from cco_action.retest.branch import BranchRetest
from cco_action.retest.commands import require_commands
from cco_action.runner.store import RunStore
from cco_action.runner.workspace.clone.saving import save_and_clear_abandoned


def retest_options(parser: ArgumentParser) -> None:
    add_repeatable(parser, "--command", "COMMAND", "in place of tests.command", dest="test_commands")
    add_repeatable(parser, "--report", "PATTERN", "in place of tests.report")
    parser.add_argument("--agents-only", action="store_true", help="skip a change that holds no agent's work")
    parser.add_argument(
        "--save", metavar="FILE", type=word, help="write the results, for cco check --results"
    )
    add_execution_options(parser)
    add_verdict_options(parser)


def retest_command(options: Namespace) -> int:
    return print_verdict(options, lambda repo: _judge(repo, options))


def _judge(repo: Repo, options: Namespace) -> Verdict:
    if options.save:
        _require_a_place_to_save(options)
    trust = find_trust(repo, options.policy_ref)
    request = branch_request(repo, options)
    if not options.agents_only and not request.authorship(trust).is_agent:
        request = request._replace(actor=request.actor._replace(declared="cco retest judges anyone's change"))
    policy = trust.require_policy()
    commands = require_commands(
        options.test_commands or policy.tests.commands, options.report or policy.tests.report
    )
    settings = settings_for(policy, repo, execution_options(options))
    store = RunStore(Path(repo.work_tree))
    store.make_folder()
    save_and_clear_abandoned(store)

    retest = BranchRetest(repo, policy, commands, settings, store.folder)
    verdict = judge_local(
        trust, request._replace(find_results=lambda change: retest.results_of(change, options.staged))
    )
    if options.save:
        write_atomic(Path(options.save), write_results(retest.results or Results(verdict.base, verdict.head)))
    if retest.results and not retest.results.suites:
        verdict = verdict.with_note("No test was run, since the change edits no code, no test and no data.")
    if retest.results and request.head == repo.head and set(worktree.status(repo).values()) - {"??"}:
        verdict = verdict.with_note("Uncommitted edits were not retested: commit them, or give --staged.")
    return verdict


def _require_a_place_to_save(options: Namespace) -> None:
    """Before the tests run, which may take long."""
    require_a_commit_for_results(options)
    file = Path(options.save)
    if file.is_dir() or not file.parent.is_dir():
        raise UsageError(f"--save cannot write {file}.", "Name a file in a folder that exists.")
