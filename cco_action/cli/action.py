"""cco action"""

import contextlib
import sys
from argparse import ArgumentParser, Namespace

from cco_action.cli.output import print_json
from cco_action.github import action


def arguments(name: str, parser: ArgumentParser) -> None:
    parser.epilog = "The event and the inputs come from the job's environment."


def run(options: Namespace) -> int:
    with contextlib.redirect_stdout(sys.stderr if options.json else sys.stdout):
        verdict = action.run()
    if options.json:
        print_json(verdict.as_json())
    return verdict.exit_code
