"""cco action"""

import contextlib
import sys
from argparse import ArgumentParser, Namespace

from cco_action.cli.output import print_json
from cco_action.github import action


def action_options(parser: ArgumentParser) -> None:
    parser.epilog = "The event and the inputs come from the job's environment."


def action_command(options: Namespace) -> int:
    if not options.json:
        return action.run().exit_code
    # The Action prints its report, and stdout must hold the JSON object alone.
    with contextlib.redirect_stdout(sys.stderr):
        verdict = action.run()
    print_json(verdict.as_json())
    return verdict.exit_code
