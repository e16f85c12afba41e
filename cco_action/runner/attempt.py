"""One attempt: prepare, execute, scope check, verify, scope check again, retest, then keep or roll back."""

from collections.abc import Sequence
from pathlib import Path

from cco_action.engine.evaluate import kinds_about_checks
from cco_action.errors import DISK_FULL, RecoveryNeeded, as_cco_error
from cco_action.execution import logs
from cco_action.execution.processes import ProgramEnd, Supervisor, status_text
from cco_action.execution.setup import SetupFailed
from cco_action.model.finding import Finding
from cco_action.runner import verify
from cco_action.runner.agents.base import AgentRequest
from cco_action.runner.contract import Limits
from cco_action.runner.outcome import Attempt
from cco_action.runner.routing import Tier
from cco_action.runner.workspace.interface import Rejection, WorkArea, Workspace
from cco_action.text import counted, encode

_MAX_REPORT_BYTES = 64 * 1024 * 1024
_MAX_ERROR_LENGTH = 500
_FAILED_AT_START = " It already failed at the run's start, before the agent changed anything."
_PASSED_AT_START = " It passed at the run's start."


class _StageFailed(Exception):
    """The work is not kept, and the later stages do not run."""

    def __init__(self, diagnostic: str, message: str) -> None:
        self.diagnostic = diagnostic
        self.message = message


class GuardedAttempt:
    """Takes one agent's work through the stages, and records how that ended in an `Attempt`."""

    def __init__(self, limits: Limits, tier: Tier, supervisor: Supervisor, folder: Path) -> None:
        self._limits = limits
        self._agent = tier.agent
        self._supervisor = supervisor
        self._progress = supervisor.progress
        self._folder = folder
        self._prompt_file = folder / "prompt.md"
        self._stdout_log = folder / "stdout.log"
        self._stderr_log = folder / "stderr.log"
        self._result = Attempt(tier.executor, tier.model)
        self._checked_content: object = None  # of the work, at the last scope check
        self._scope_notes: Sequence[str] = ()
        self._retest_notes: Sequence[str] = ()

    def run(self, workspace: Workspace, prompt: str, budget_usd: float | None) -> Attempt:
        """Make the attempt.

        A failure after the agent has started is part of the result. One before that is raised.
        """
        started = self._progress.seconds
        area = self._prepare(workspace, prompt)
        try:
            self._execute(area, budget_usd)
            self._check_scope(area, "The agent")
            self._verify(area)
            self._require_outputs()
            self._retest(area)
            self._keep(area)
        except Exception as error:  # work that could not be judged is not kept either
            self._record_failure(error)
            self._roll_back(area)
            self._try_verify_at_the_start(workspace)
        self._result.seconds = round(self._progress.seconds - started, 2)
        return self._result

    def _prepare(self, workspace: Workspace, prompt: str) -> WorkArea:
        workspace.prepare(self._supervisor, self._folder.parent)
        with self._supervisor.undisturbed():  # else Ctrl-C would show as a failure of git
            self._progress.stage(workspace.first_stage)
            self._folder.mkdir(parents=True)
            self._prompt_file.write_bytes(encode(prompt))
            area = workspace.begin(self._folder, self._limits, self._agent.leftovers, self._supervisor.mark)
        self._supervisor.folder = area.root
        self._supervisor.on_start = area.process_started
        return area

    def _execute(self, area: WorkArea, budget_usd: float | None) -> None:
        self._progress.stage("execute", self._result.name)
        ended = self._run_agent(area, budget_usd)
        output = logs.tail(self._stdout_log, _MAX_REPORT_BYTES)
        report = self._agent.report([line for line in output.split("\n") if line.strip()])
        self._result.cost_usd = report.cost_usd
        if ended.status is None:
            timeout = self._limits.policy.runner.timeout_seconds
            setting = "--timeout" if self._limits.contract.timeout_seconds else "runner.timeout_seconds"
            message = f"The executor took more than {setting} ({timeout:g})."
            raise _StageFailed("executor_timeout", message)
        if ended.status != 0:
            reason = report.error or logs.tail(self._stderr_log, _MAX_ERROR_LENGTH).strip()
            raise _StageFailed("executor_failed", _exit_message(ended.status, reason))

    def _run_agent(self, area: WorkArea, budget_usd: float | None) -> ProgramEnd:
        call = AgentRequest(
            self._result.model, area.root, budget_usd, self._limits.contract.verify_commands, area.files
        )
        try:
            return self._supervisor.run(
                self._agent.argv(call),
                timeout=self._limits.policy.runner.timeout_seconds,
                stdout=self._stdout_log,
                stderr=self._stderr_log,
                stdin=self._prompt_file,
                env={"CCO_AGENT": "1", **self._agent.environment(area.files)},
                on_line=self._show_activity,
                # From the user's own files, which lie at the root's path outside the sandbox. A retry's are the agent's.
                access=self._agent.access(area.root, self._result.model),
            )
        finally:
            area.agent_ended()

    def _show_activity(self, log: Path, line: str) -> None:
        if log == self._stderr_log:
            self._progress.activity(line)
            return
        for text in self._agent.activity(line):
            self._progress.activity(text)

    def _check_scope(self, area: WorkArea, writer: str) -> None:
        self._progress.stage("scope check")
        checked = area.check_scope()
        self._result.violations = checked.violations
        self._result.warnings = checked.warnings
        self._result.tests = checked.tests
        self._result.changed_files = checked.changed_files
        self._checked_content = checked.content
        self._scope_notes = checked.notes
        if checked.violations:
            raise _StageFailed("unexpected_mutation", _refusal_message(writer, checked.violations))

    def _verify(self, area: WorkArea) -> None:
        """Run the verify commands. If they change the work, as a formatter does, run them again to test that."""
        if self._verify_changes_the_work(area) and self._verify_changes_the_work(area):
            message = "The verify commands changed the files again when they ran a second time, so none tested the result."
            raise _StageFailed("verify_failed", message)

    def _verify_changes_the_work(self, area: WorkArea) -> bool:
        area.before_verify()
        commands, tested = self._limits.contract.verify_commands, self._checked_content
        if not commands:
            return False
        self._result.verified = verify.run_all(commands, self._limits.policy, self._supervisor, self._folder)
        last = self._result.verified[-1]
        if not last.passed:
            raise _StageFailed("verify_failed", last.summary)
        self._check_scope(area, "A verify command")
        return self._checked_content != tested

    def _retest(self, area: WorkArea) -> None:
        tested = self._checked_content
        retested = area.retest(self._supervisor) if self._limits.tests.commands else None
        if retested is None:
            return
        self._check_scope(area, "A test")
        if self._checked_content != tested:
            raise _StageFailed(
                "unexpected_mutation", "The tests changed the work while they ran on a copy of it."
            )
        is_stopped_by = self._limits.contract.is_stopped_by
        errors = [each for each in retested.findings if is_stopped_by(each)]
        warnings = [each.as_warning() for each in retested.findings if not is_stopped_by(each)]
        self._result.violations = errors
        self._result.warnings = [*self._result.warnings, *warnings]
        self._retest_notes = retested.notes
        if errors:
            message = f"Running the old tests on the work gave {counted(len(errors), 'finding')}."
            raise _StageFailed("unexpected_mutation", " ".join([message, *retested.notes]))

    def _try_verify_at_the_start(self, workspace: Workspace) -> None:
        """Find out whether the verify command that failed also failed before the agent's work."""
        result = self._result
        if result.state != "rolled_back" or not result.verified or result.verified[-1].passed:
            return
        *passed, failed = result.verified
        commands, log = [each.command for each in result.verified], self._folder / "verify-at-start.log"
        folder = self._folder.with_name(self._folder.name.replace("attempt", "start"))
        try:
            with workspace.at_the_start(folder, self._limits, self._supervisor):
                failed_at_start = verify.fails_at_the_start(
                    commands, self._limits.policy, self._supervisor, log
                )
        except RecoveryNeeded as error:
            result.add_rejection(Rejection([], [error.cause], error.next_command))
        except Exception as error:
            result.message += f" It could not be tried on the run's start: {as_cco_error(error).cause}"
        else:
            result.verified = [*passed, failed._replace(failed_at_start=failed_at_start)]
            result.message += _FAILED_AT_START if failed_at_start else _PASSED_AT_START

    def _require_outputs(self) -> None:
        missing = self._limits.contract.missing_outputs()
        if missing:
            raise _StageFailed("verify_failed", f"The task's outputs are missing: {', '.join(missing)}.")

    def _keep(self, area: WorkArea) -> None:
        self._supervisor.stop_if_interrupted()
        self._progress.stage("keep")
        area.keep()
        self._result.message = " ".join(
            [_kept_message(self._result), *self._scope_notes, *self._retest_notes]
        )

    def _record_failure(self, error: Exception) -> None:
        if isinstance(error, _StageFailed):
            self._result.fail(error.diagnostic, error.message)
        elif as_cco_error(error).kind == DISK_FULL:
            self._result.fail(DISK_FULL, str(as_cco_error(error)))
        elif isinstance(error, SetupFailed):
            self._result.fail("verify_failed", f"Setup ran again for the changed files. {error.cause}")
        elif self._supervisor.is_interrupted:
            self._result.fail("interrupted", "The run was interrupted.")
        else:
            self._result.fail("unexpected_mutation", f"cco could not check the work: {as_cco_error(error)}")

    def _roll_back(self, area: WorkArea) -> None:
        with self._supervisor.undisturbed():
            self._progress.stage("roll back", self._result.message)
            self._result.add_rejection(area.reject())


def _refusal_message(writer: str, violations: Sequence[Finding]) -> str:
    about_checks = kinds_about_checks()
    outside_limits = {finding.path for finding in violations if finding.kind not in about_checks}
    weakened = {finding.path for finding in violations if finding.kind in about_checks}
    faults = []
    if outside_limits:
        faults.append(f"changed {counted(len(outside_limits), 'path')} outside the limits")
    if weakened:
        faults.append(f"weakened the checks in {counted(len(weakened), 'file')}")
    return f"{writer} {' and '.join(faults)}."


def _exit_message(status: int, reason: str) -> str:
    if not reason:
        return f"The executor ended with {status_text(status)}."
    return f"The executor ended with {status_text(status)}: {reason[:_MAX_ERROR_LENGTH]}"


def _kept_message(attempt: Attempt) -> str:
    if not attempt.changed_files:
        return "The agent changed nothing."
    files = counted(len(attempt.changed_files), "file")
    if attempt.verified:
        return f"{files} changed within the limits, and verify passed."
    return f"{files} changed within the limits, and there were no verify commands."
