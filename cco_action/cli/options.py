"""Parsing a command's options."""

import argparse
from itertools import takewhile
from typing import NoReturn

from cco_action.errors import UsageError


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are cco's usage errors."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}.", f"See `{self.prog} --help`.")


def parser_for(name: str, summary: str) -> Parser:
    """A parser with the options that every command has."""
    parser = Parser(prog=f"cco {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False)
    parser.add_argument(
        "--project-root", metavar="DIR", help="the repository (default: the one around this folder)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def parse(parser: Parser, words: list[str]) -> argparse.Namespace:
    if parser.get_default("executor_command") is None:
        return parser.parse_args(words)
    # argparse would take the first word of the executor's command for the contract.
    own = list(takewhile(lambda word: word != "--", words))
    if parser.prog == "cco runs":  # an option may stand between the action and the id
        options = parser.parse_intermixed_args(own)
    else:
        options = parser.parse_args(own)
    options.executor_command = words[len(own) + 1 :]
    if "--" in words and not options.executor_command:
        parser.error("no command follows --")
    return options


def word(text: str) -> str:
    """An empty value is usually a variable that was not set, and must not pass for 'not given'."""
    if not text.strip():
        raise argparse.ArgumentTypeError("the value is empty")
    return text


def output_format(options: argparse.Namespace) -> str:
    if options.json and options.format not in (None, "json"):
        raise UsageError("--json and --format name different formats.", "Give only one of them.")
    if options.json:
        return "json"
    return options.format or "text"


def add_repeatable(
    parser: argparse.ArgumentParser, option: str, metavar: str, meaning: str, dest: str | None = None
) -> None:
    help_text = f"{meaning}; may be repeated"
    parser.add_argument(
        option, dest=dest, metavar=metavar, type=word, action="append", default=[], help=help_text
    )
