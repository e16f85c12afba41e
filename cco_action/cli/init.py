"""cco init"""

from argparse import ArgumentParser, Namespace

from cco_action.adopt.init import init
from cco_action.cli.options import word
from cco_action.cli.output import print_answer
from cco_action.git.repo import Repo


def init_options(parser: ArgumentParser) -> None:
    parser.add_argument("--github", action="store_true", help="add the GitHub workflow")
    parser.add_argument(
        "--action-ref",
        metavar="OWNER/REPO@REF",
        type=word,
        help="where the Action is hosted; implies --github",
    )
    parser.add_argument(
        "--tasks",
        action="store_true",
        help="add a starter .agent-os/, with routes for the folders that exist",
    )


def init_command(options: Namespace) -> int:
    with_workflow = options.github or bool(options.action_ref)
    with Repo.open(options.project_root) as repo:
        written = init(repo, with_workflow, options.action_ref, options.tasks)
    lines = []
    for name in written.created:
        verb = "added to" if name == ".gitignore" else "wrote"
        lines.append(f"{verb} {name}")
    lines += [f"kept {name}, which was there" for name in written.kept]
    lines += ["", "Next:"]
    lines += [f"{number}. {step}" for number, step in enumerate(written.next_steps, 1)]
    fields = {"status": "done", "written": written.created, "kept": written.kept, "next": written.next_steps}
    print_answer(options.json, fields, lines)
    return 0
