"""The commands about tasks and specs that need no run."""

from argparse import ArgumentParser, Namespace

from cco_action.cli.options import word
from cco_action.cli.task_output import answer_in_project
from cco_action.policy.tasks import STATUSES
from cco_action.tasks.commands import authoring, checks, reopening, routing, writes

# Each repeatable option of create-task, with its key in tasks.yaml and its help.
_TASK_LISTS = (
    ("--output", "outputs", "a file, folder or glob that must exist when it is done"),
    ("--acceptance", "acceptance", "what must be true when it is done"),
    ("--verify-command", "verify_commands", "a command that must pass"),
    ("--allowed-file", "allowed_files", "a pattern of the only paths that it may change"),
    ("--forbidden-file", "forbidden_files", "a pattern of paths that it must not change"),
)


def add_task_id(parser: ArgumentParser) -> None:
    parser.add_argument("--task-id", metavar="ID", required=True, type=word, help="the task")


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="write nothing")


def add_allow_unrouted(parser: ArgumentParser) -> None:
    parser.add_argument("--allow-unrouted", action="store_true", help="exit 0 even with no route")


def _add_path(parser: ArgumentParser) -> None:
    parser.add_argument("--path", required=True, type=word, help="absolute, or from the repository's root")


def create_task_options(parser: ArgumentParser) -> None:
    parser.add_argument("--title", required=True, type=word, help="one line")
    parser.add_argument("--type", required=True, type=word, help="the task's route")
    for option, key, text in _TASK_LISTS:
        parser.add_argument(
            option,
            dest=key,
            metavar="TEXT",
            action="extend",
            nargs="+",
            default=[],
            type=word,
            help=f"{text}; repeatable",
        )
    parser.add_argument("--status", type=str.lower, choices=STATUSES, default="ready", help="default: ready")
    parser.add_argument("--complexity", default="medium", help="default: medium")
    parser.add_argument("--risk", default="normal", help="default: normal")
    add_dry_run(parser)


def create_task_command(options: Namespace) -> int:
    keys = ["title", "type", "status", "complexity", "risk"]
    keys += [key for _, key, _ in _TASK_LISTS]
    fields = {key: getattr(options, key) for key in keys}
    return answer_in_project(options, lambda project: authoring.create_task(project, fields, options.dry_run))


def create_spec_options(parser: ArgumentParser) -> None:
    parser.add_argument("--title", required=True, type=word, help="one line")
    parser.add_argument("--intent", default="", help="what the spec is for")
    for option, text in (("--acceptance", "what must be true"), ("--non-goal", "what is left out")):
        parser.add_argument(
            option, metavar="TEXT", action="extend", nargs="+", default=[], help=f"{text}; repeatable"
        )
    parser.add_argument("--no-activate", action="store_true", help="keep the active spec as it is")
    add_dry_run(parser)


def create_spec_command(options: Namespace) -> int:
    spec = authoring.Spec(options.title, options.intent, options.acceptance, options.non_goal)
    activate = not options.no_activate
    return answer_in_project(
        options, lambda project: authoring.create_spec(project, spec, activate, options.dry_run)
    )


def route_task_options(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("--task-id", metavar="ID", type=word, help="the task")
    either.add_argument("--task-type", metavar="TYPE", type=word, help="or just a type")
    add_allow_unrouted(parser)


def route_task_command(options: Namespace) -> int:
    return answer_in_project(
        options,
        lambda project: routing.route_task(
            project, options.task_id, options.task_type, options.allow_unrouted
        ),
    )


def check_write_options(parser: ArgumentParser) -> None:
    _add_path(parser)
    parser.add_argument("--strict", action="store_true", help="refuse an unclassified path too")


def check_write_command(options: Namespace) -> int:
    return answer_in_project(
        options, lambda project: writes.check_write(project, options.path, options.strict)
    )


def check_route_write_options(parser: ArgumentParser) -> None:
    add_task_id(parser)
    _add_path(parser)


def check_route_write_command(options: Namespace) -> int:
    return answer_in_project(
        options, lambda project: writes.check_route_write(project, options.task_id, options.path)
    )


def reopen_task_options(parser: ArgumentParser) -> None:
    add_task_id(parser)


def reopen_task_command(options: Namespace) -> int:
    return answer_in_project(options, lambda project: reopening.reopen_task(project, options.task_id))


def run_checks_options(parser: ArgumentParser) -> None:
    parser.add_argument("--task-id", metavar="ID", help="the task (default: the one that the branch names)")


def run_checks_command(options: Namespace) -> int:
    return answer_in_project(options, lambda project: checks.run_checks(project, options.task_id or None))
