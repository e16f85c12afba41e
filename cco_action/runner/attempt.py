"""One pass through the envelope: snapshot, execute, scope check, verify, scope check, keep or roll back."""

import contextlib
import os
import shutil
from pathlib import Path

import psutil

from cco_action.engine.cache import cache_folder
from cco_action.errors import as_cco_error
from cco_action.runner import verify
from cco_action.runner.agents.base import Call
from cco_action.runner.outcome import Attempt
from cco_action.runner.preflight import Plan
from cco_action.runner.processes import Supervisor, status_text
from cco_action.runner.recovery import conclude
from cco_action.runner.routing import Tier
from cco_action.runner.store import Store
from cco_action.runner.workspace.in_place import scope
from cco_action.runner.workspace.in_place.rollback import roll_back
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import counted, encode

_MAX_REPORT_BYTES = 64 * 1024 * 1024


class GuardedAttempt:
    def __init__(self, plan: Plan, tier: Tier, store: Store, supervisor: Supervisor, folder: Path) -> None:
        self._plan = plan
        self._agent = tier.agent
        self._store = store
        self._supervisor = supervisor
        self._progress = supervisor.progress
        self._folder = folder
        self._result = Attempt(tier.executor, tier.model)

    def run(self, prompt: str, budget_usd: float | None) -> Attempt:
        """Raises only if the snapshot fails, when nothing has been touched."""
        started, result = self._progress.seconds, self._result
        with self._supervisor.undisturbed():  # else Ctrl-C would show as a failure of git
            snapshot = self._take_snapshot(prompt)
        try:
            self._work(snapshot, budget_usd)
        except Exception as error:  # work that could not be judged is not kept
            if self._supervisor.is_interrupted:
                result.fail("interrupted", "The run was interrupted.")
            else:
                result.fail("unexpected_mutation", f"cco could not check the work: {as_cco_error(error)}")
        with self._supervisor.undisturbed():
            if result.diagnostic:
                self._roll_back(snapshot)
            else:
                self._store.finish()
                snapshot.discard()
        result.seconds = round(self._progress.seconds - started, 2)
        return result

    def _take_snapshot(self, prompt: str) -> Snapshot:
        plan = self._plan
        self._progress.stage("snapshot")
        contract = plan.limits.contract.file
        try:
            budget = plan.settings.snapshot_budget_mb * 2**20
            snapshot = Snapshot.take(
                self._folder / "snapshot",
                plan.layout,
                plan.excludes,
                plan.settings.scratch,
                budget,
                [contract] if contract else [],
            )
            (self._folder / "prompt.md").write_bytes(encode(prompt))
            self._note(None)
        except BaseException:
            shutil.rmtree(self._folder / "snapshot", ignore_errors=True)
            raise
        self._supervisor.on_start = self._note
        return snapshot

    def _note(self, process: psutil.Process | None) -> None:
        running = [process.pid, process.create_time()] if process else None
        self._store.note(attempt=str(self._folder), mark=self._supervisor.mark, process=running)

    def _work(self, snapshot: Snapshot, budget_usd: float | None) -> None:
        result, contract = self._result, self._plan.limits.contract
        self._execute(budget_usd)
        if result.diagnostic:
            return None
        checked = self._check_scope(snapshot, "The agent")
        if result.diagnostic:
            return None
        if contract.verify_commands:
            result.verified = verify.run_all(
                contract.verify_commands, self._plan.limits.policy, self._supervisor, self._folder
            )
            if not result.verified[-1].passed:
                return result.fail("verify_failed", result.verified[-1].summary)
            checked = self._check_scope(snapshot, "A verify command")
        missing = contract.missing_outputs()
        if missing and not result.diagnostic:
            result.fail("verify_failed", f"The task's outputs are missing: {', '.join(missing)}.")
        self._supervisor.stop_if_interrupted()
        if not result.diagnostic:
            self._keep(snapshot, checked)
        return None

    def _execute(self, budget_usd: float | None) -> None:
        plan, result, agent = self._plan, self._result, self._agent
        self._progress.stage("execute", result.name)
        out, err = self._folder / "stdout.log", self._folder / "stderr.log"

        def show(log: Path, line: str) -> None:
            for text in agent.activity(line) if log == out else [line]:
                self._progress.activity(text)

        argv = agent.argv(
            Call(result.model, plan.layout.work_tree, budget_usd, plan.limits.contract.verify_commands)
        )
        try:
            ended = self._supervisor.run(
                argv,
                plan.settings.timeout_seconds,
                out,
                err,
                self._folder / "prompt.md",
                {"CCO_AGENT": "1", **agent.environment(plan.layout.work_tree)},
                show,
            )
        finally:
            # The hooks must not trust what the agent wrote there.
            shutil.rmtree(cache_folder(plan.layout.top.own), ignore_errors=True)
        report = agent.report(
            [line for line in verify.tail(out, _MAX_REPORT_BYTES).split("\n") if line.strip()]
        )
        result.cost_usd = report.cost_usd
        if ended.status is None:
            result.fail(
                "executor_timeout",
                f"The executor took more than runner.timeout_seconds ({plan.settings.timeout_seconds:g}).",
            )
        elif ended.status:
            said = report.error or verify.tail(err, 500).strip()
            result.fail(
                "executor_failed",
                f"The executor ended with {status_text(ended.status)}{': ' + said[:500] if said else '.'}",
            )

    def _check_scope(self, snapshot: Snapshot, who: str) -> scope.Checked:
        self._progress.stage("scope check")
        checked = scope.check(snapshot, self._plan.limits, self._agent.leftovers.git_files)
        self._result.violations, self._result.changed_files = checked.violations, sorted(checked.changed)
        if checked.violations:
            self._result.fail(
                "unexpected_mutation",
                f"{who} changed {counted(len(checked.violations), 'path')} outside the limits.",
            )
        return checked

    def _keep(self, snapshot: Snapshot, checked: scope.Checked) -> None:
        """The changes stay unstaged, so each index goes back. Untracked files have no copy in git, so they get one."""
        self._progress.stage("keep")
        layout = snapshot.layout
        snapshot.export_old(
            [edit for name, edit in checked.changed.items() if name not in snapshot.committed],
            self._folder / "before",
        )
        indexes = tuple(f"{at.own}/{name}" for at in layout.git_dirs for name in ("index", "sharedindex."))
        for path, old, new in checked.edits:
            if path.startswith(indexes) and old:
                snapshot.copies.restore(path, old, path)
            elif path.startswith(indexes) and path.endswith("/index"):
                os.unlink(path)
            elif new and not old and layout.place(path)[1] in self._agent.leftovers.empty_folders:
                with contextlib.suppress(OSError):
                    os.rmdir(path)
        files = len(checked.changed)
        verified = "verify passed" if self._result.verified else "there were no verify commands"
        self._result.message = (
            f"{counted(files, 'file')} changed within the limits, and {verified}."
            if files
            else "The agent changed nothing."
        )

    def _roll_back(self, snapshot: Snapshot) -> None:
        result = self._result
        self._progress.stage("roll back", result.message)
        restored = roll_back(snapshot, self._folder)
        result.changed_files = restored.changed or result.changed_files
        conclude(result, restored, snapshot, self._store)
