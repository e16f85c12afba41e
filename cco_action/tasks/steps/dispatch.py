"""dispatch-task: list the stages and tools that a task should consider."""

from cco_action.errors import Refused
from cco_action.policy.stages import stages_for
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.commands.routing import unrouted_answer
from cco_action.tasks.project import Project
from cco_action.tasks.record import guidance
from cco_action.tasks.record.recorder import Recorder, open_run


def dispatch_task(project: Project, task_id: str, run_id: str | None, allow_unrouted: bool) -> CommandAnswer:
    task = project.task(task_id)
    try:
        project.route(task.type)
    except Refused as error:
        return unrouted_answer(error, {"task_id": task.id}, allow_unrouted)
    steps = [stage._asdict() for stage in stages_for(project.policy.task_settings, task)]
    fields = {"status": "dispatch_ready", "task_id": task.id, "steps": steps}
    if not run_id:
        return CommandAnswer(fields, project.command("run-task", task.id))

    with open_run(project, task_id, run_id) as recorder:
        record_dispatch(recorder)
    run_fields = {"run_id": run_id, "required_stages": list(recorder.run.pins["stages"])}
    return CommandAnswer(fields | run_fields, guidance.next_step(recorder))


def record_dispatch(recorder: Recorder) -> None:
    required = list(recorder.run.pins["stages"])
    recorder.add_event("dispatch-task", {"status": "dispatch_ready", "required_stages": required})
