"""cco run --task-id: a guarded run with the task as its contract, recorded from what the runner saw."""

from functools import partial
from itertools import count
from typing import Any

from cco_action.engine.staged import pending_change
from cco_action.engine.trust import HEADS, Trust
from cco_action.errors import CcoError, as_cco_error
from cco_action.evidence import layout, pins
from cco_action.gate.binding import bind_task, named_tasks
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
from cco_action.lifecycle import effects, notes, outputs, start
from cco_action.lifecycle.answer import Answer
from cco_action.lifecycle.assertions import Assertion
from cco_action.lifecycle.completion import complete_task
from cco_action.lifecycle.evaluation import evaluate
from cco_action.lifecycle.project import Project
from cco_action.lifecycle.record import Recorder
from cco_action.lifecycle.verification import unmet_stages
from cco_action.policy import names
from cco_action.policy.tasks import OPEN_STATUSES, Route, Task
from cco_action.runner.contract import Contract
from cco_action.runner.outcome import Outcome
from cco_action.runner.preflight import trusted_policy
from cco_action.runner.processes import Supervisor

_SEEN = {
    "route": "The runner took the task's route as the limits.",
    "dispatch": "The runner started the executor.",
    "execute": "The executor ended, and its change stayed within the limits.",
    "report": "The runner recorded this evidence.",
}


class TaskRun:
    """Its two methods are the runner's contract source and its step after a kept run."""

    _task: Task
    _route: Route
    _pins: dict[str, Any]

    def __init__(self, work_tree: str, task_id: str, commit: bool) -> None:
        self._work_tree = work_tree
        self._task_id = task_id
        self._commit = commit

    def contract(self, trust: Trust) -> Contract:
        policy = trusted_policy(trust)
        task = policy.tasks.get(self._task_id)
        if not task:
            fix = "Check the id. If the task is only on a local branch, push it to the default branch first."
            raise CcoError("contract_invalid", f"The default branch has no task {self._task_id}.", fix)
        scope, findings = bind_task(policy, task)
        for finding in findings:
            raise CcoError(finding.kind, finding.message, finding.advice)
        project = Project(trust.repo)
        behind = CcoError(
            "task_not_ready",
            f"The task {task.id}, its eval profile or the spec is not here as on the default branch.",
            "Bring this branch up to date with the default branch.",
        )
        if not project.policy.tasks.get(task.id):
            raise behind
        self._task, self._route = start.startable(project, task.id)
        self._pins = start.pinned(project, self._task, self._route)
        trusted = pins.task_pins(policy, task) | {
            "spec": pins.spec_pin(policy, trust.repo.snapshot(trust.commit).read)
        }
        if any(self._pins[key] != value for key, value in trusted.items()):
            raise behind
        if self._commit:
            _require_no_other_task(trust, task)
        declared = task.listed("outputs")
        parts = {"It is done when": task.listed("acceptance"), "These must exist afterwards": declared}
        goal = [
            f"Task {task.id}: {task.title}",
            *task.listed("description"),
            *pins.spec_texts(policy, project.files.read),
        ]
        goal += [
            "\n".join([f"{title}:", *(f"- {item}" for item in items)])
            for title, items in parts.items()
            if items
        ]
        return Contract(
            "\n\n".join(goal),
            scope,
            pins.verify_commands(self._pins),
            missing_outputs=partial(outputs.missing, project.root, declared),
        )

    def when_kept(self, outcome: Outcome, supervisor: Supervisor) -> None:
        """The work stays, whatever happens here."""
        supervisor.progress.stage("complete", self._task.id)
        outcome.extra |= {"task_id": self._task.id, "run_id": None, "commit": None, "branch": None}
        try:
            with Repo.open(self._work_tree) as repo:
                self._finish(Project(repo), outcome)
        except Exception as error:
            _fail(outcome, str(as_cco_error(error)), outcome.next_command)

    def _finish(self, project: Project, outcome: Outcome) -> None:
        task = self._task
        with project.files.locked():
            recorder = start.begin(project, task, self._route, self._pins, None)
            outcome.extra["run_id"] = recorder.run.id
            answer = _record(recorder, outcome)
        if answer.ok:
            answer = complete_task(project, task.id, recorder.run.id, task.title)
        if not answer.ok:
            said = " ".join(
                f"{each['label']}: {each['detail']} Fix: {each['fix']}"
                for each in answer.fields["errors"][:5]
            )
            return _fail(
                outcome,
                said,
                recorder.command("complete-task", "--summary", task.title)
                if recorder.run.events("verify-effects")
                else recorder.command("eval-task"),
            )
        outcome.message += f" The task {task.id} is completed."
        if self._commit:
            outcome.next_command = "git commit"
            branch, commit = _commit(project, task, recorder, outcome)
            outcome.extra |= {"branch": branch, "commit": commit}
            outcome.message += f" It is committed on {branch}."
            outcome.next_command = None
        return None


def _fail(outcome: Outcome, why: str, next_command: str | None) -> None:
    outcome.state, outcome.diagnostic, outcome.exit_code = "blocked", "completion_failed", 1
    outcome.message, outcome.next_command = f"The work is kept, but cco could not finish. {why}", next_command


def _require_no_other_task(trust: Trust, task: Task) -> None:
    """The gate would refuse a branch that names two."""
    names_here = named_tasks(
        pending_change(trust, {}), trust.policy, trust.repo.branch if _is_on_agent_branch(trust) else None
    )
    for other in filter(None, map(trust.policy.tasks.get, names_here)):
        if other.id != task.id and other.status in OPEN_STATUSES:
            raise CcoError(
                "contract_invalid",
                f"This branch is for the task {other.id}.",
                "Switch to the default branch, and run again there.",
            )


def _is_on_agent_branch(trust: Trust) -> bool:
    return bool(trust.repo.branch and trust.policy.agent_branches.match(trust.repo.branch))


def _record(recorder: Recorder, outcome: Outcome) -> Answer:
    notes.record_dispatch(recorder)
    notes.context_pack(recorder, None)
    notes.plan_task(
        recorder,
        "Give the task and its limits to the executor, then check the scope and run the verify commands.",
    )
    for attempt in outcome.attempts:
        status = "failed" if attempt.diagnostic else "completed"
        notes.capability_event(
            recorder,
            "subagent",
            attempt.executor,
            "Do the task",
            status,
            " ".join(filter(None, (attempt.model, attempt.diagnostic))),
        )
    unmet = ", ".join(unmet_stages(recorder, ""))
    for phase in recorder.run.pins["phases"]:
        if phase in _SEEN:
            reason = f"{unmet}: cco run used a single executor" if unmet and phase == "dispatch" else ""
            notes.phase_task(recorder, phase, "completed", _SEEN[phase], skip_reason=reason)
        else:
            notes.phase_task(
                recorder,
                phase,
                "skipped",
                "Not observed.",
                skip_reason=f"cco run has no {phase} stage, and saw none",
            )
    for output in recorder.run.pins["task"].get("outputs", ()):
        effects.artifact_assert(
            recorder, Assertion("file_exists", outputs.with_content(recorder.project.root, output)[0])
        )
    answer = evaluate(recorder, outcome.last.verified)
    if answer.ok:
        effects.record_effects(recorder, effects.examine(recorder))
    return answer


def _commit(project: Project, task: Task, recorder: Recorder, outcome: Outcome) -> tuple[str, str]:
    repo, git = project.repo, Porcelain(str(project.root))
    branch = repo.branch or ""
    if not _is_on_agent_branch(project.trust):
        stem = f"agent/{start.safe_name(task)}"
        branch = next(
            name
            for name in (f"{stem}-{n}" if n > 1 else stem for n in count(1))
            if HEADS + name not in repo.refs
        )
        git.create_branch(branch)
    # Every branch would write these two, and so conflict with every other.
    git.exclude(repo.path("info/exclude"), list(layout.LATEST))
    git.stage(
        [
            *recorder.run.events("eval-task")[-1]["evaluated"],
            names.TASKS,
            *(path for path in layout.LATEST if repo.snapshot(repo.head).entry(path)),
        ]
    )
    git.stage(
        [
            f"{recorder.folder}/{name}"
            for name in layout.WRITTEN
            if (project.root / recorder.folder / name).exists()
        ]
    )
    return branch, git.commit(f"{task.id}: {' '.join(task.title.split())}", {"Task-Id": task.id})
