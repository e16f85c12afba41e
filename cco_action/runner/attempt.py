"""One attempt: prepare, execute, scope check, verify, scope check again, then keep or roll back."""

from collections.abc import Sequence
from pathlib import Path

from cco_action.errors import as_cco_error
from cco_action.model.finding import Finding
from cco_action.runner import logs, verify
from cco_action.runner.agents.base import Call
from cco_action.runner.contract import ACCEPTABLE_KINDS, Limits
from cco_action.runner.outcome import Attempt
from cco_action.runner.processes import Ended, Supervisor, status_text
from cco_action.runner.routing import Tier
from cco_action.runner.workspace.clone.setup import SetupFailed
from cco_action.runner.workspace.interface import WorkArea, Workspace
from cco_action.text import counted, encode

_MAX_REPORT_BYTES = 64 * 1024 * 1024
_MAX_ERROR_LENGTH = 500


class _StageFailed(Exception):
    """The work is not kept, and the later stages do not run."""

    def __init__(self, diagnostic: str, message: str) -> None:
        self.diagnostic = diagnostic
        self.message = message


class GuardedAttempt:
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

    def run(self, workspace: Workspace, prompt: str, budget_usd: float | None) -> Attempt:
        """A failure after the agent has started is part of the result. One before that is raised."""
        started = self._progress.seconds
        area = self._prepare(workspace, prompt)
        try:
            self._execute(area, budget_usd)
            self._check_scope(area, "The agent")
            area.before_verify()
            self._verify(area)
            self._require_outputs()
            self._keep(area)
        except Exception as error:  # work that could not be judged is not kept either
            self._record_failure(error)
            self._roll_back(area)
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

    def _run_agent(self, area: WorkArea, budget_usd: float | None) -> Ended:
        call = Call(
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
        self._result.changed_files = checked.changed_files
        if checked.violations:
            raise _StageFailed("unexpected_mutation", _refusal_message(writer, checked.violations))

    def _verify(self, area: WorkArea) -> None:
        commands = self._limits.contract.verify_commands
        if not commands:
            return
        self._result.verified = verify.run_all(commands, self._limits.policy, self._supervisor, self._folder)
        last = self._result.verified[-1]
        if not last.passed:
            raise _StageFailed("verify_failed", last.summary)
        self._check_scope(area, "A verify command")

    def _require_outputs(self) -> None:
        missing = self._limits.contract.missing_outputs()
        if missing:
            raise _StageFailed("verify_failed", f"The task's outputs are missing: {', '.join(missing)}.")

    def _keep(self, area: WorkArea) -> None:
        self._supervisor.stop_if_interrupted()
        self._progress.stage("keep")
        area.keep()
        self._result.message = _kept_message(self._result)

    def _record_failure(self, error: Exception) -> None:
        if isinstance(error, _StageFailed):
            self._result.fail(error.diagnostic, error.message)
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
    strayed = {finding.path for finding in violations if finding.kind not in ACCEPTABLE_KINDS}
    weakened = {finding.path for finding in violations if finding.kind in ACCEPTABLE_KINDS}
    faults = []
    if strayed:
        faults.append(f"changed {counted(len(strayed), 'path')} outside the limits")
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
