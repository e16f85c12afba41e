"""The options of every command that runs the project's code in a private clone."""

from argparse import ArgumentParser, Namespace

from cco_action.cli.options import add_repeatable
from cco_action.execution.settings import IsolationOptions, existing_path

_REPEATABLE = (
    ("--setup", "COMMAND", "a command that prepares the clone, in place of runner.setup"),
    ("--readable", "PATH", "a path that the sandbox is to show"),
    ("--env", "NAME", "a variable that the sandbox is to pass on"),
)


def add_execution_options(parser: ArgumentParser) -> None:
    parser.add_argument("--no-sandbox", action="store_true", help="run with your own rights and environment")
    parser.add_argument("--network", action="store_true", help="give the tests the network in the sandbox")
    for option, metavar, meaning in _REPEATABLE:
        add_repeatable(parser, option, metavar, meaning)


def execution_options(options: Namespace) -> IsolationOptions:
    readable = [existing_path(text) for text in options.readable]
    return IsolationOptions(options.no_sandbox, options.setup, readable, options.env, options.network)
