"""cco init"""

from argparse import ArgumentParser, Namespace

from cco_action.adopt.init import init
from cco_action.cli.options import word
from cco_action.cli.output import answer
from cco_action.git.repo import Repo


def arguments(name: str, parser: ArgumentParser) -> None:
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


def run(options: Namespace) -> int:
    with Repo.open(options.project_root) as repo:
        written = init(repo, options.github or bool(options.action_ref), options.action_ref, options.tasks)
    lines = [
        *(f"{'added to' if name == '.gitignore' else 'wrote'} {name}" for name in written.created),
        *(f"kept {name}, which was there" for name in written.kept),
    ]
    lines += ["", "Next:", *(f"{n}. {step}" for n, step in enumerate(written.next_steps, 1))]
    answer(
        options.json,
        {"status": "done", "written": written.created, "kept": written.kept, "next": written.next_steps},
        lines,
    )
    return 0
