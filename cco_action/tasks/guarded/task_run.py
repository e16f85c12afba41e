"""What `cco run --task-id` does before the agent starts, and after its work is kept."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from cco_action.engine.neighbours import push_command
from cco_action.engine.trust import Trust
from cco_action.errors import as_cco_error
from cco_action.execution.processes import Supervisor
from cco_action.execution.setup import SANDBOX_OPTIONS
from cco_action.policy import names
from cco_action.runner.contract import Contract
from cco_action.runner.outcome import RunOutcome
from cco_action.runner.preflight import trusted_policy
from cco_action.runner.workspace.interface import CommitRequest
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.commands.reopening import reopen_task
from cco_action.tasks.guarded import commit
from cco_action.tasks.guarded.contract import task_contract
from cco_action.tasks.guarded.evidence import record_steps_before_eval
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import Recorder
from cco_action.tasks.steps.completion import OR_LEAVE_IT_PENDING, complete_task
from cco_action.tasks.steps.effects import check_effects, record_effects
from cco_action.tasks.steps.evaluation import record_eval, why_nothing_is_done
from cco_action.tasks.steps.start import StartableTask, begin_run
from cco_action.tasks.work import BranchWork, current_work

_MAX_ERRORS_SHOWN = 5


class TaskRun:
    """A task's part in a run. The runner calls `contract` first, and `when_kept` if it keeps the work.

    Both go by the policy and the refs that the runner read before the agent started.
    """

    _project: Project
    _startable: StartableTask

    def __init__(
        self,
        task_id: str,
        should_commit: bool,
        work_tree: Path,
        warn: Callable[[str], None],
        may_reopen: bool,
    ) -> None:
        """`may_reopen`: a further instruction goes on from an earlier run, which may have completed the task."""
        self._may_reopen = may_reopen
        self._is_reopened = False
        self._work_tree = work_tree
        self._commit_request: CommitRequest | None = None
        self._warn = warn
        self._task_id = task_id
        self._should_commit = should_commit

    def contract(self, trust: Trust) -> Contract:
        policy = trusted_policy(trust)
        self._project = Project(trust.repo, trust, home=self._work_tree)
        with self._as_if_open():
            contract, self._startable = task_contract(self._project, policy, self._task_id)
        if self._should_commit or self._project.is_private_clone:
            commit.require_no_other_task(trust, self._startable.task)
        for warning in self._startable.warnings:
            self._warn(warning)
        return contract

    @contextlib.contextmanager
    def _as_if_open(self) -> Iterator[None]:
        """Reopen a completed task for the length of the block.

        The task is really reopened only for work that is kept: an edit before that would count as the agent's.
        """
        project = self._project
        task = project.policy.tasks.get(self._task_id)
        self._is_reopened = self._may_reopen and task is not None and task.status == "completed"
        if not self._is_reopened:
            yield
            return
        as_completed = project.files.read(names.TASKS) or b""
        self._reopen()
        try:
            yield
        finally:
            with project.files.locked():
                project.files.write({names.TASKS: as_completed})

    def _reopen(self) -> None:
        reopen_task(self._project, self._task_id)
        self._project.forget_policy()

    def when_kept(self, outcome: RunOutcome, supervisor: Supervisor) -> CommitRequest | None:
        """Complete the task, and add the result to `outcome`. The work stays, whatever happens here."""
        task = self._startable.task
        supervisor.progress.stage("complete", task.id)
        outcome.extra |= {"task_id": task.id, "run_id": None}
        self._project.forget_policy()
        if self._project.is_private_clone:
            self._project.clone_supervisor = supervisor
        try:
            with self._project.repo:
                if self._is_reopened:
                    self._reopen()
                self._complete_if_done(outcome)
        except Exception as error:
            _fail(outcome, str(as_cco_error(error)), outcome.next_command)
        return self._commit_request

    def _complete_if_done(self, outcome: RunOutcome) -> None:
        """Complete the task if there is work. Evidence of a run that did nothing would only hinder the next one."""
        work = current_work(self._project)
        reason = why_nothing_is_done(self._project, self._startable.pins, work)
        if reason:
            _fail(outcome, reason, None)
            outcome.message = f"The task is not completed. nothing_done: {reason}"
        else:
            self._complete(work, outcome)

    def _complete(self, work: BranchWork, outcome: RunOutcome) -> None:
        project, task = self._project, self._startable.task
        with project.files.locked():
            recorder = begin_run(project, self._startable)
            outcome.extra["run_id"] = recorder.run.id
            record_steps_before_eval(recorder, outcome.attempts)
            evaluation = record_eval(recorder, work, outcome.last.verified)
            if not evaluation.ok:
                _fail(outcome, _errors(evaluation), recorder.command("eval-task"))
                return
            record_effects(recorder, check_effects(recorder, work))

        completion = complete_task(project, task.id, recorder.run.id, task.title, work=work)
        if not completion.ok:
            reason = _errors(completion)
            if project.is_private_clone:  # there is no run to complete by hand afterwards
                reason = reason.replace(OR_LEAVE_IT_PENDING, f". {SANDBOX_OPTIONS}")
            _fail(outcome, reason, recorder.command("complete-task", "--summary", task.title))
            return
        if project.is_private_clone:
            self._commit_request = commit.request(recorder)
            last_sentence = "Its evidence is in the same commit."
        elif self._should_commit:
            self._commit(recorder, work, outcome)
            last_sentence = f"It is committed on {outcome.branch}."
        else:
            last_sentence = f"Commit the work and the evidence with the trailer 'Task-Id: {task.id}'."
        outcome.message += f" The task {task.id} is completed. {last_sentence}"

    def _commit(self, recorder: Recorder, work: BranchWork, outcome: RunOutcome) -> None:
        task = self._startable.task
        outcome.branch = commit.switch_to_agent_branch(self._project, task)
        commit.stage(recorder, work)
        # This is shown only if the commit fails, as when one of the user's hooks refuses it.
        outcome.next_command = commit.commit_command(task)
        outcome.commit = commit.commit_staged(self._project, task)
        outcome.next_command = None
        outcome.push_command = push_command(self._project.repo, outcome.branch)


def _errors(answer: CommandAnswer) -> str:
    errors = answer.fields["errors"][:_MAX_ERRORS_SHOWN]
    return " ".join(f"{each['label']}: {each['detail']} Fix: {each['fix']}" for each in errors)


def _fail(outcome: RunOutcome, reason: str, next_command: str | None) -> None:
    outcome.state = "blocked"
    outcome.diagnostic = "completion_failed"
    outcome.exit_code = 1
    fate = "saved" if outcome.isolated else "kept"
    outcome.message = f"The work is {fate}, but cco could not finish. {reason}"
    outcome.next_command = next_command
