"""Whether cco can run the project's tests: here, and on GitHub."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cco_action.adopt import starter
from cco_action.adopt.doctor.check import Check, failure, ok, problems_or_ok, warning
from cco_action.adopt.doctor.languages import is_a_test
from cco_action.adopt.doctor.workflows import publication_problems
from cco_action.adopt.suites import find_suites, read_start
from cco_action.adopt.workflow_file import Workflow, workflows_with_cco
from cco_action.engine.trust import Trust
from cco_action.errors import CcoError
from cco_action.execution.sandbox.bubblewrap import decide
from cco_action.execution.settings import IsolationOptions, settings_for
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.retest.runners.known import runner_for

_LABEL = "retest_workflow"
_FILE = starter.RETEST_WORKFLOW
_RUN_NAME = "${{ github.event.pull_request.number }}"


def command_problems(policy: Policy, root: Path) -> Iterator[Check]:
    """The faults in tests.command, on which `cco retest` would stop."""
    source = policy.config.source("tests", "command")
    for command in policy.tests.commands:
        try:
            runner = runner_for(command, partial(read_start, root), policy.tests.report)
        except CcoError as error:
            yield failure("test_command", f"{source}: {error.cause}", error.fix)
            continue
        if runner is None:
            detail = f"{source}: cco does not know the runner of '{command}', so it gets no results."
            fix = "Have that command write JUnit XML, and set tests.report to those files."
            yield failure("test_command", detail, fix)


def retest_checks(trust: Trust, policy: Policy, paths: Sequence[str]) -> Iterator[Check]:
    """`policy` and `paths` are the work tree's."""
    root = Path(trust.repo.work_tree)
    gates = _gates(root)
    is_awaited = any(gate.waits_for_results for gate in gates)
    if not policy.tests.commands:
        yield from _missing_command(policy, root, paths, is_awaited)
        return
    yield _sandbox_check(trust, policy, is_awaited)
    if gates:
        problems = list(github_problems(root, policy))
        if retest := Workflow.read(root, _FILE):
            problems += publication_problems(trust, retest, _LABEL)
        yield from problems_or_ok(problems, _LABEL, f"{_FILE} runs the tests, and the gate waits for it")


def _missing_command(policy: Policy, root: Path, paths: Sequence[str], is_awaited: bool) -> Iterator[Check]:
    suites = find_suites(paths, partial(read_start, root))
    fix = f"In {names.CONFIG}, {suites.advice}."
    if is_awaited:
        yield warning("test_command", "The gate waits for test results, but no test command is set.", fix)
    elif policy.responses.get("failure_hidden") != "off" and any(map(is_a_test, paths)):
        detail = "No test command is set, so cco reads the tests but cannot run the old ones on new code."
        yield warning(
            "test_command", detail, f"{fix} To do without, add `findings: {{failure_hidden: off}}`."
        )


def _sandbox_check(trust: Trust, policy: Policy, runs_on_github: bool) -> Check:
    label = "sandbox"
    try:
        return ok(label, decide(settings_for(policy, trust.repo, IsolationOptions()).sandbox).reason)
    except CcoError as error:
        if runs_on_github and error.kind == "sandbox_unavailable":
            return ok(label, f"only GitHub runs cco retest; it would stop here. {error.cause}")
        return warning(label, f"cco retest would stop here. {error.cause}", error.fix)


def github_problems(root: Path, policy: Policy) -> Iterator[Check]:
    """What keeps the results of the tests from reaching a gate that the work tree has."""
    retest = Workflow.read(root, _FILE)
    if not retest:
        detail = f"{_FILE} is missing, so no pull request is retested."
        yield warning(_LABEL, detail, f"Run cco init --github, which writes {_FILE}.")
        return
    yield from _workflow_problems(retest, policy)
    for gate in _gates(root):
        yield from _gate_problems(gate, retest)


def _gates(root: Path) -> list[Workflow]:
    """Those that use the Action. One that runs `cco check` takes no results."""
    return [workflow for workflow in workflows_with_cco(root) if workflow.action]


def _workflow_problems(retest: Workflow, policy: Policy) -> Iterator[Check]:
    if retest.events != {"pull_request"}:
        detail = f"{_FILE} runs a pull request's code, and the gate reads only its runs on pull_request."
        yield warning(_LABEL, detail, f"Have {_FILE} run on pull_request, and on no other event.")
    if "".join(retest.setting("run-name").split()) != "".join(_RUN_NAME.split()):
        detail = (
            f"The runs of {_FILE} do not name their pull request, so a late status can replace a newer one."
        )
        yield warning(_LABEL, detail, f"In {_FILE}, set `run-name: {_RUN_NAME}`.")
    if starter.INSTALL_PLACEHOLDER in retest.text:
        fix = f"In {_FILE}, replace {starter.INSTALL_PLACEHOLDER} with the repository and commit where you host cco."
        yield warning(_LABEL, f"{_FILE} still has {starter.INSTALL_PLACEHOLDER}.", fix)
    if policy.config.get("runner", "sandbox") == "required" and "--no-sandbox" in retest.text:
        detail = f"The policy requires the sandbox, so the --no-sandbox in {_FILE} stops cco retest."
        yield warning(
            _LABEL, detail, f"In {_FILE}, install bubblewrap in the set-up, and remove --no-sandbox."
        )


def _gate_problems(gate: Workflow, retest: Workflow) -> Iterator[Check]:
    if not gate.waits_for_results:
        fix = f"In {gate.file}, give cco's step `with: {{retest: true}}`."
        yield warning(_LABEL, f"{gate.file} does not judge the results of the tests.", fix)
    if not gate.may_read("actions"):
        fix = f"In {gate.file}, add `actions: read` to the job's permissions."
        yield warning(_LABEL, f"{gate.file} has no permission to read the results of the tests.", fix)
    if retest.name not in gate.awaited:
        fix = f"In {gate.file}, add '{retest.name}' to the workflows under workflow_run."
        yield warning(
            _LABEL, f"{gate.file} does not run after '{retest.name}', so cco/gate stays pending.", fix
        )
    wanted = starter.install_action(gate.action)
    installed = retest.action
    if installed and installed != wanted and starter.INSTALL_PLACEHOLDER not in (installed, wanted):
        detail = f"{_FILE} installs another cco than {gate.file} uses, so the gate may not read its results."
        yield warning(_LABEL, detail, f"In {_FILE}, use {wanted}.")
