"""The commands about tasks and specs."""

from argparse import ArgumentParser, Namespace

from cco_action.cli.options import word
from cco_action.cli.output import show
from cco_action.git.repo import Repo
from cco_action.policy.tasks import STATUSES
from cco_action.tasks import authoring, checks, notes, start, writes
from cco_action.tasks.answer import Answer
from cco_action.tasks.project import Project

_TASK_LISTS = {
    "output": ("outputs", "a file, folder or glob that must exist when it is done"),
    "acceptance": ("acceptance", "what must be true when it is done"),
    "verify-command": ("verify_commands", "a command that must pass"),
    "allowed-file": ("allowed_files", "a pattern of the only paths that it may change"),
    "forbidden-file": ("forbidden_files", "a pattern of paths that it must not change"),
}


def arguments(name: str, parser: ArgumentParser) -> None:
    add = parser.add_argument
    if name == "route-task":
        either = parser.add_mutually_exclusive_group(required=True)
        either.add_argument("--task-id", metavar="ID", type=word, help="the task")
        either.add_argument("--task-type", metavar="TYPE", type=word, help="or just a type")
    elif name == "run-checks":
        add("--task-id", metavar="ID", help="the task (default: the one that the branch names)")
    elif name in ("create-task", "create-spec"):
        add("--title", required=True, type=word, help="one line")
    elif name != "check-write":
        add("--task-id", metavar="ID", required=True, type=word, help="the task")
    if name == "create-task":
        add("--type", required=True, type=word, help="the task's route")
        for option, (key, text) in _TASK_LISTS.items():
            add(
                f"--{option}",
                dest=key,
                metavar="TEXT",
                action="extend",
                nargs="+",
                default=[],
                type=word,
                help=f"{text}; repeatable",
            )
        add("--status", type=str.lower, choices=STATUSES, default="ready", help="default: ready")
        add("--complexity", default="medium", help="default: medium")
        add("--risk", default="normal", help="default: normal")
    if name == "create-spec":
        add("--intent", default="", help="what the spec is for")
        add(
            "--acceptance",
            metavar="TEXT",
            action="extend",
            nargs="+",
            default=[],
            help="what must be true; repeatable",
        )
        add(
            "--non-goal",
            metavar="TEXT",
            action="extend",
            nargs="+",
            default=[],
            help="what is left out; repeatable",
        )
        add("--no-activate", action="store_true", help="keep the active spec as it is")
    if name in ("check-write", "check-route-write"):
        add("--path", required=True, type=word, help="absolute, or from the repository's root")
    if name == "check-write":
        add("--strict", action="store_true", help="refuse an unclassified path too")
    if name == "run-task":
        add("--summary", help="what this run is to do")
    if name == "dispatch-task":
        add("--run-id", metavar="ID", type=word, help="record the dispatch in this run")
    if name in ("route-task", "dispatch-task"):
        add("--allow-unrouted", action="store_true", help="exit 0 even with no route")
    if name in ("create-task", "create-spec", "run-task"):
        add("--dry-run", action="store_true", help="write nothing")


def run(options: Namespace) -> int:
    with Repo.open(options.project_root) as repo:
        answer = _answer(Project(repo), options)
    return show(options.json, *answer)


def _answer(project: Project, o: Namespace) -> Answer:
    match o.command:
        case "create-task":
            keys = (
                "title",
                "type",
                "status",
                "complexity",
                "risk",
                *(key for key, _ in _TASK_LISTS.values()),
            )
            return authoring.create_task(project, {key: getattr(o, key) for key in keys}, o.dry_run)
        case "create-spec":
            return authoring.create_spec(
                project, o.title, o.intent, o.acceptance, o.non_goal, not o.no_activate, o.dry_run
            )
        case "route-task":
            return start.route_task(project, o.task_id, o.task_type, o.allow_unrouted)
        case "check-write":
            return writes.check_write(project, o.path, o.strict)
        case "check-route-write":
            return writes.check_route_write(project, o.task_id, o.path)
        case "run-task":
            return start.run_task(project, o.task_id, o.summary, o.dry_run)
        case "dispatch-task":
            return notes.dispatch_task(project, o.task_id, o.run_id, o.allow_unrouted)
        case "reopen-task":
            return start.reopen_task(project, o.task_id)
        case _:
            return checks.run_checks(project, o.task_id or None)
