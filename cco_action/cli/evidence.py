"""The commands that record or verify a run's evidence."""

from argparse import ArgumentParser, Namespace

from cco_action.cli.options import word
from cco_action.cli.output import show
from cco_action.git.repo import Repo
from cco_action.tasks import assertions, completion, effects, evaluation, guidance, notes, verification
from cco_action.tasks.answer import Answer, checked
from cco_action.tasks.project import Project
from cco_action.tasks.record import Recorder, opened


def arguments(name: str, parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--task-id", metavar="ID", required=True, type=word, help="the task")
    add("--run-id", metavar="ID", required=True, type=word, help="the run, as run-task printed it")
    match name:
        case "context-pack" | "plan-task":
            add("--summary", help="your own words, for the file")
        case "trace-step":
            add(
                "--step",
                metavar="STEP",
                required=True,
                type=str.lower,
                choices=notes.STEPS,
                help=", ".join(notes.STEPS),
            )
        case "phase-task":
            add("--phase", required=True, type=str.lower, help="a phase of the phase policy")
            add(
                "--status",
                required=True,
                type=str.lower,
                choices=("completed", "skipped"),
                help="how the phase ended",
            )
            add(
                "--skip-reason",
                metavar="TEXT",
                default="",
                help="why the phase, or a stage that dispatch requires, is skipped",
            )
        case "capability-event":
            add(
                "--kind",
                required=True,
                type=str.lower,
                choices=notes.CAPABILITY_KINDS,
                help="the kind of tool",
            )
            add("--id", required=True, type=word, help="the tool's id")
            add("--purpose", required=True, type=word, help="what it was used for")
        case "artifact-assert":
            add(
                "--kind",
                metavar="KIND",
                required=True,
                type=str.lower,
                choices=assertions.KINDS,
                help=", ".join(assertions.KINDS),
            )
            add("--path", required=True, type=word, help="from the repository's root")
            add("--expect", metavar="TEXT", default="", help="the text, SHA-256 or JSON value")
            add("--before-sha", metavar="SHA256", default="", help="what the file was, for file_changed")
            add("--json-key", metavar="A.B", default="", help="the key, for json_key_equals")
            add(
                "--capability-event-id",
                metavar="ID",
                default="",
                help="the event of this run that had the effect",
            )
        case "eval-task":
            add("--notes", help="your own words, for eval.md")
            add(
                "--base",
                metavar="REF",
                type=word,
                help="the branch to merge into (default: the nearest trusted branch)",
            )
        case "complete-task":
            add("--summary", required=True, type=word, help="what was done")
            add(
                "--allow-pending-postflight",
                metavar="REASON",
                type=word,
                help="complete even if the postflight hook fails",
            )
    if name in ("trace-step", "phase-task"):
        add("--note", required=True, type=word, help="what happened")
    if name in ("trace-step", "capability-event"):
        add("--status", type=str.lower, default="completed", help="how it ended (default: completed)")
    if name in ("trace-step", "phase-task", "capability-event"):
        add("--evidence", metavar="TEXT", default="", help="where it shows, such as a path")


def run(o: Namespace) -> int:
    with Repo.open(o.project_root) as repo:
        project = Project(repo)
        if o.command == "eval-task":
            answer = evaluation.eval_task(project, o.task_id, o.run_id, o.notes, o.base)
        elif o.command == "complete-task":
            answer = completion.complete_task(
                project, o.task_id, o.run_id, o.summary, o.allow_pending_postflight
            )
        else:
            with opened(project, o.task_id, o.run_id) as recorder:
                answer = _answer(recorder, o)
    return show(o.json, *answer)


def _answer(recorder: Recorder, o: Namespace) -> Answer:
    match o.command:
        case "context-pack":
            return notes.context_pack(recorder, o.summary)
        case "plan-task":
            return notes.plan_task(recorder, o.summary)
        case "trace-step":
            return notes.trace_step(recorder, o.step, o.status, o.note, o.evidence)
        case "phase-task":
            return notes.phase_task(recorder, o.phase, o.status, o.note, o.evidence, o.skip_reason)
        case "capability-event":
            return notes.capability_event(recorder, o.kind, o.id, o.purpose, o.status, o.evidence)
        case "artifact-assert":
            assertion = assertions.Assertion(o.kind, o.path, o.expect, o.before_sha, o.json_key)
            return effects.artifact_assert(recorder, assertion, o.capability_event_id)
        case "verify-effects":
            return effects.verify_effects(recorder)
        case _:
            find = (
                verification.context_failures
                if o.command == "verify-context"
                else verification.lifecycle_failures
            )
            return checked([*recorder.tampering(), *find(recorder)], guidance.next_step(recorder))
