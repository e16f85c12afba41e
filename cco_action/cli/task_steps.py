"""The commands that take a task's run from its start to its completion, one step each."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from cco_action.cli.options import word
from cco_action.cli.task_output import answer_in_project
from cco_action.cli.tasks import add_allow_unrouted, add_dry_run, add_task_id
from cco_action.tasks.answer import CommandAnswer
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import Recorder, open_run
from cco_action.tasks.steps import (
    assertions,
    completion,
    dispatch,
    effects,
    evaluation,
    notes,
    planning,
    start,
    verification,
)


def _add_task_and_run(parser: ArgumentParser) -> None:
    add_task_id(parser)
    parser.add_argument(
        "--run-id", metavar="ID", required=True, type=word, help="the run, as run-task printed it"
    )


def _add_note(parser: ArgumentParser) -> None:
    parser.add_argument("--note", required=True, type=word, help="what happened")


def _add_status(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--status", type=str.lower, default="completed", help="how it ended (default: completed)"
    )


def _add_evidence(parser: ArgumentParser) -> None:
    parser.add_argument("--evidence", metavar="TEXT", default="", help="where it shows, such as a path")


def _answer_in_run(options: Namespace, step: Callable[[Recorder], CommandAnswer]) -> int:
    """Take one step in the run that the options name, under the project's lock."""

    def work(project: Project) -> CommandAnswer:
        with open_run(project, options.task_id, options.run_id) as recorder:
            return step(recorder)

    return answer_in_project(options, work)


def run_task_options(parser: ArgumentParser) -> None:
    add_task_id(parser)
    parser.add_argument("--summary", help="what this run is to do")
    add_dry_run(parser)


def run_task_command(options: Namespace) -> int:
    return answer_in_project(
        options, lambda project: start.run_task(project, options.task_id, options.summary, options.dry_run)
    )


def dispatch_task_options(parser: ArgumentParser) -> None:
    add_task_id(parser)
    parser.add_argument("--run-id", metavar="ID", type=word, help="record the dispatch in this run")
    add_allow_unrouted(parser)


def dispatch_task_command(options: Namespace) -> int:
    return answer_in_project(
        options,
        lambda project: dispatch.dispatch_task(
            project, options.task_id, options.run_id, options.allow_unrouted
        ),
    )


def context_pack_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument("--summary", help="your own words, for the file")


def context_pack_command(options: Namespace) -> int:
    return _answer_in_run(options, lambda recorder: planning.context_pack(recorder, options.summary))


def plan_task_options(parser: ArgumentParser) -> None:
    context_pack_options(parser)


def plan_task_command(options: Namespace) -> int:
    return _answer_in_run(options, lambda recorder: planning.plan_task(recorder, options.summary))


def trace_step_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument(
        "--step",
        metavar="STEP",
        required=True,
        type=str.lower,
        choices=notes.STEPS,
        help=", ".join(notes.STEPS),
    )
    _add_note(parser)
    _add_status(parser)
    _add_evidence(parser)


def trace_step_command(options: Namespace) -> int:
    return _answer_in_run(
        options,
        lambda recorder: notes.trace_step(
            recorder, options.step, options.status, options.note, options.evidence
        ),
    )


def phase_task_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument("--phase", required=True, type=str.lower, help="a phase of the phase policy")
    parser.add_argument(
        "--status",
        required=True,
        type=str.lower,
        choices=("completed", "skipped"),
        help="how the phase ended",
    )
    parser.add_argument(
        "--skip-reason",
        metavar="TEXT",
        default="",
        help="why the phase, or a stage that dispatch requires, is skipped",
    )
    _add_note(parser)
    _add_evidence(parser)


def phase_task_command(options: Namespace) -> int:
    return _answer_in_run(
        options,
        lambda recorder: notes.phase_task(
            recorder, options.phase, options.status, options.note, options.evidence, options.skip_reason
        ),
    )


def capability_event_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument(
        "--kind", required=True, type=str.lower, choices=notes.CAPABILITY_KINDS, help="the kind of tool"
    )
    parser.add_argument("--id", required=True, type=word, help="the tool's id")
    parser.add_argument("--purpose", required=True, type=word, help="what it was used for")
    _add_status(parser)
    _add_evidence(parser)


def capability_event_command(options: Namespace) -> int:
    return _answer_in_run(
        options,
        lambda recorder: notes.capability_event(
            recorder, options.kind, options.id, options.purpose, options.status, options.evidence
        ),
    )


def eval_task_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument("--notes", help="your own words, for eval.md")
    parser.add_argument(
        "--base",
        metavar="REF",
        type=word,
        help="the branch to merge into (default: the nearest trusted branch)",
    )


def eval_task_command(options: Namespace) -> int:
    return answer_in_project(
        options,
        lambda project: evaluation.eval_task(
            project, options.task_id, options.run_id, options.notes, options.base
        ),
    )


def verify_context_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)


def verify_context_command(options: Namespace) -> int:
    return _answer_in_run(options, verification.verify_context)


def verify_lifecycle_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)


def verify_lifecycle_command(options: Namespace) -> int:
    return _answer_in_run(options, verification.verify_lifecycle)


def artifact_assert_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument(
        "--kind",
        metavar="KIND",
        required=True,
        type=str.lower,
        choices=assertions.KINDS,
        help=", ".join(assertions.KINDS),
    )
    parser.add_argument("--path", required=True, type=word, help="from the repository's root")
    parser.add_argument("--expect", metavar="TEXT", default="", help="the text, SHA-256 or JSON value")
    parser.add_argument(
        "--before-sha", metavar="SHA256", default="", help="what the file was, for file_changed"
    )
    parser.add_argument("--json-key", metavar="A.B", default="", help="the key, for json_key_equals")
    parser.add_argument(
        "--capability-event-id", metavar="ID", default="", help="the event of this run that had the effect"
    )


def artifact_assert_command(options: Namespace) -> int:
    assertion = assertions.FileAssertion(
        options.kind, options.path, options.expect, options.before_sha, options.json_key
    )
    return _answer_in_run(
        options, lambda recorder: effects.artifact_assert(recorder, assertion, options.capability_event_id)
    )


def verify_effects_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)


def verify_effects_command(options: Namespace) -> int:
    return _answer_in_run(options, effects.verify_effects)


def complete_task_options(parser: ArgumentParser) -> None:
    _add_task_and_run(parser)
    parser.add_argument("--summary", required=True, type=word, help="what was done")
    parser.add_argument(
        "--allow-pending-postflight",
        metavar="REASON",
        type=word,
        help="complete even if the postflight hook fails",
    )


def complete_task_command(options: Namespace) -> int:
    return answer_in_project(
        options,
        lambda project: completion.complete_task(
            project, options.task_id, options.run_id, options.summary, options.allow_pending_postflight
        ),
    )
