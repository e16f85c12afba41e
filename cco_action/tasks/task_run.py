"""cco run --task-id: a guarded run with the task as its contract, recorded from what the runner saw."""

import shlex
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from cco_action.engine.judge.tasks import judge_task, tasks_named_by_head
from cco_action.engine.trust import HEADS, Trust
from cco_action.errors import CcoError, as_cco_error
from cco_action.evidence import layout, pins
from cco_action.git.porcelain import Porcelain
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.policy.tasks import Route, Task
from cco_action.runner.contract import Contract
from cco_action.runner.outcome import Outcome
from cco_action.runner.preflight import trusted_policy
from cco_action.runner.processes import Supervisor
from cco_action.tasks import effects, notes, outputs, start
from cco_action.tasks.answer import Answer
from cco_action.tasks.assertions import Assertion
from cco_action.tasks.completion import complete_task
from cco_action.tasks.evaluation import current_work, evaluate
from cco_action.tasks.project import Project
from cco_action.tasks.record import Recorder
from cco_action.tasks.verification import unmet_stages

_PLAN = "Give the task and its limits to the executor, then check the scope and run the verify commands."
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
        scope, findings = judge_task(policy, task)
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
            "spec": pins.spec_pin(policy, trust.repo.files(trust.commit).read)
        }
        if any(self._pins[key] != value for key, value in trusted.items()):
            raise behind
        if self._commit:
            _require_no_other_task(trust, task)
        return Contract(
            _goal(task, pins.spec_texts(policy, project.files.read)),
            scope,
            pins.verify_commands(self._pins),
            missing_outputs=partial(outputs.missing, project.root, task.listed("outputs")),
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
        if not answer.ok:
            return _fail(outcome, _errors(answer), recorder.command("eval-task"))
        # Listed now: what the postflight hook may write was not evaluated.
        work = _uncommitted(project) if self._commit else []
        answer = complete_task(project, task.id, recorder.run.id, task.title)
        if not answer.ok:
            return _fail(outcome, _errors(answer), recorder.command("complete-task", "--summary", task.title))
        if self._commit:
            _commit(project, task, [*work, *_recorded(project, recorder)], outcome)
            then = f"It is committed on {outcome.extra['branch']}."
        else:
            then = f"Commit the work and the evidence with the trailer 'Task-Id: {task.id}'."
        outcome.message += f" The task {task.id} is completed. {then}"
        return None


def _goal(task: Task, spec: list[str]) -> str:
    parts = [f"Task {task.id}: {task.title}", *task.listed("description"), *spec]
    for title, key in (("It is done when:", "acceptance"), ("These must exist afterwards:", "outputs")):
        if items := task.listed(key):
            parts.append("\n- ".join([title, *items]))
    return "\n\n".join(filter(None, parts))


def _errors(answer: Answer) -> str:
    return " ".join("{label}: {detail} Fix: {fix}".format(**each) for each in answer.fields["errors"][:5])


def _fail(outcome: Outcome, why: str, next_command: str | None) -> None:
    outcome.state, outcome.diagnostic, outcome.exit_code = "blocked", "completion_failed", 1
    outcome.message, outcome.next_command = f"The work is kept, but cco could not finish. {why}", next_command


def _require_no_other_task(trust: Trust, task: Task) -> None:
    """The gate would refuse a branch that names two."""
    branch = trust.repo.branch if _is_on_agent_branch(trust) else None
    for name in tasks_named_by_head(trust, branch):
        other = trust.policy.tasks.get(name)
        if not other or (other.id != task.id and other.status != "completed"):
            fix = "Switch to the default branch, and run again there."
            raise CcoError("contract_invalid", f"This branch is for the task {name}.", fix)


def _is_on_agent_branch(trust: Trust) -> bool:
    return bool(trust.repo.branch and trust.policy.agent_branches.match(trust.repo.branch))


def _record(recorder: Recorder, outcome: Outcome) -> Answer:
    notes.record_dispatch(recorder)
    notes.context_pack(recorder, None)
    notes.plan_task(recorder, _PLAN)
    for attempt in outcome.attempts:
        status = "failed" if attempt.diagnostic else "completed"
        detail = " ".join(filter(None, (attempt.model, attempt.diagnostic)))
        notes.capability_event(recorder, "subagent", attempt.executor, "Do the task", status, detail)
    unmet = ", ".join(unmet_stages(recorder, ""))
    for phase in recorder.run.pins["phases"]:
        if phase in _SEEN:
            reason = f"{unmet}: cco run used a single executor" if unmet and phase == "dispatch" else ""
            notes.phase_task(recorder, phase, "completed", _SEEN[phase], skip_reason=reason)
        else:
            reason = f"cco run has no {phase} stage, and saw none"
            notes.phase_task(recorder, phase, "skipped", "Not observed.", skip_reason=reason)
    for output in recorder.run.pins["task"].get("outputs", ()):
        for name in outputs.with_content(recorder.project.root, output)[:1]:
            effects.artifact_assert(recorder, Assertion("file_exists", name))
    answer = evaluate(recorder, outcome.last.verified)
    if answer.ok:
        effects.record_effects(recorder, effects.examine(recorder))
    return answer


def _uncommitted(project: Project) -> list[str]:
    """Git drops what was below a folder that is now a file or a link, and refuses to be told of it."""
    work = current_work(project, "HEAD")
    present = set(filter(work.files.version, work.changed))
    return [path for path in work.changed if present.isdisjoint(map(str, PurePosixPath(path).parents))]


def _recorded(project: Project, recorder: Recorder) -> list[str]:
    evidence = (f"{recorder.folder}/{name}" for name in layout.WRITTEN)
    tracked_copies = filter(project.repo.files(project.repo.head).entry, layout.LATEST)
    return [names.TASKS, *tracked_copies, *(path for path in evidence if (project.root / path).exists())]


def _commit(project: Project, task: Task, paths: list[str], outcome: Outcome) -> None:
    repo, git = project.repo, Porcelain(str(project.root))
    branch = repo.branch
    if not _is_on_agent_branch(project.trust):
        stem = f"agent/{start.safe_name(task)}"
        candidates = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        branch = next(name for name in candidates if HEADS + name not in repo.refs)
        git.create_branch(branch)
    outcome.extra["branch"] = branch
    git.ignore(Path(repo.path("info/exclude")), list(layout.LATEST), "cco: branches would conflict in these")
    git.stage(paths)
    subject = f"{task.id}: {' '.join(task.title.split())}"
    # It is shown only if the commit fails, as when one of the user's hooks refuses it.
    outcome.next_command = shlex.join(["git", "commit", "-m", subject, "-m", f"Task-Id: {task.id}"])
    outcome.extra["commit"] = git.commit(subject, {"Task-Id": task.id})
    outcome.next_command = None
