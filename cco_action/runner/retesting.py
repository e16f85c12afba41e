"""After verify, a run retests the work against its start."""

from collections.abc import Sequence
from typing import NamedTuple

from cco_action.engine.evaluate import judges_results
from cco_action.engine.judge.results import change_to_tree, judge_results
from cco_action.git.repo import Repo
from cco_action.model.finding import Finding
from cco_action.model.results import Results, Suite
from cco_action.policy.model import Policy
from cco_action.retest.commands import SuiteCommand, require_commands


class RetestCommands(NamedTuple):
    """The test commands that a run retests with."""

    commands: Sequence[SuiteCommand] = ()
    is_from_verify: bool = False  # nobody asked for this command to be retested


class RetestFindings(NamedTuple):
    """What retesting the work found, and notes for the user."""

    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()


def tests_of_a_run(repo: Repo, policy: Policy, verify_commands: Sequence[str]) -> RetestCommands:
    """tests.command, or else the first verify command that is a known runner."""
    if not repo.head or not judges_results(policy):
        return RetestCommands()
    files = repo.files(repo.head)
    if policy.tests.commands:
        commands = require_commands(policy.tests.commands, policy.tests.report)
        for command in commands:
            command.require_runner(files)
        return RetestCommands(commands)
    known = [command for command in map(SuiteCommand, verify_commands) if command.runner_on(files)]
    return RetestCommands(known[:1], is_from_verify=True)


def judge(
    repo: Repo, start: str, tree: str, suites: Sequence[Suite], policy: Policy, tests: RetestCommands
) -> RetestFindings:
    results = Results(start, tree, suites, has_setup=bool(policy.runner.setup))
    verdict = judge_results(change_to_tree(repo, start, tree), policy, results)
    findings = verdict.findings
    if tests.is_from_verify and all(map(_has_no_result_at_the_start, suites)):
        findings = [each.as_warning() if each.kind == "tests_unknown" else each for each in findings]
    return RetestFindings(findings, verdict.notes)


def _has_no_result_at_the_start(suite: Suite) -> bool:
    """Whether the suite gave no usable result on the run's start.

    That includes one in which no test passes anywhere although verify did, since the clone then lacks something.
    """
    at_the_start = [run for run in suite.runs if (run.tests, run.code, run.selection) == ("old", "old", None)]
    if any(run.problem or not (run.report.cases or run.report.unloaded) for run in at_the_start):
        return True
    has_a_pass = any(case.outcome == "passed" for run in suite.runs for case in run.report.cases)
    return not has_a_pass and not any(run.problem for run in suite.runs)
