"""Find the command, run it, and turn whatever goes wrong into exit 2."""

import contextlib
import gc
import io
import os
import sys
from importlib import import_module
from itertools import pairwise, takewhile

from cco_action import __version__
from cco_action.cli.commands import COMMANDS, overview, task_overview
from cco_action.errors import CcoError, UsageError, as_cco_error

_PLAIN_HOOK_CALLS = (["hook", "pre-commit"], ["hook", "pre-receive"], ["hook", "pre-write"])
_TASKS = "tasks"  # a page of help, so it has no row in COMMANDS


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # else the collector walks what cco reads over and over while it grows
    argv = sys.argv[1:]
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
        if argv in _PLAIN_HOOK_CALLS:
            sys.stderr.flush()
            os._exit(status)  # a hook has closed all that it opened, and need not take its modules apart
        gc.freeze()  # else Python's last collection walks every object on the way out
        return status
    except KeyboardInterrupt:
        _print_error(CcoError("interrupted", "cco was interrupted.", "Run it again."), argv)
    except BrokenPipeError:
        # Else Python's own flush at exit fails again, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("CCO_DEBUG"):
            import traceback

            traceback.print_exc()
        with contextlib.suppress(OSError):
            _print_error(as_cco_error(error), argv)
        return as_cco_error(error).exit_code
    return 2


def _dispatch(argv: list[str]) -> int:
    if argv in _PLAIN_HOOK_CALLS:
        # These run on every write, commit and push, and end soon: they skip argparse and garbage collection.
        gc.disable()
        from cco_action.cli.hook import run_hook

        return run_hook(argv[1], None, as_json=False)
    if argv[:1] == ["--version"]:
        sys.stdout.write(f"cco {__version__}\n")
        return 0
    if argv[:1] in (["-h"], ["--help"], ["help"]):
        sys.stdout.write(overview())
        return 0
    position = _command_position(argv)
    if argv[position] == _TASKS:
        return _list_task_commands(argv[position + 1 :])
    return _run_command(argv[position], argv[:position] + argv[position + 1 :])


def _list_task_commands(words: list[str]) -> int:
    if words and not words[0].startswith("-"):
        # A script must not take the list, and its exit 0, for a step that passed.
        raise UsageError(
            "`cco tasks` only lists commands.", "Give a command directly after cco, as in `cco create-task`."
        )
    sys.stdout.write(task_overview())
    return 0


def _run_command(name: str, words: list[str]) -> int:
    from cco_action.cli.options import parse, parser_for
    from cco_action.cli.subfolder import check_folder

    command = COMMANDS[name]
    module = import_module(f"cco_action.cli.{command.module}")
    stem = name.replace("-", "_")
    add_options = getattr(module, f"{stem}_options")
    run = getattr(module, f"{stem}_command")

    parser = parser_for(name, command.summary)
    add_options(parser)
    options = parse(parser, words)
    check_folder(name, options.project_root)
    status: int = run(options)
    return status


def _command_position(argv: list[str]) -> int:
    """The options that all commands share may stand before the command."""
    position = 0
    while position < len(argv):
        word = argv[position]
        if word == "--project-root":
            position += 2
        elif word.partition("=")[0] in ("--json", "--project-root"):
            position += 1
        elif word in COMMANDS or word == _TASKS:
            return position
        else:
            raise _unknown_command(word)
    sys.stderr.write(overview() + "\n")
    raise UsageError("No command was given.", "Start with `cco audit`.")


def _unknown_command(word: str) -> UsageError:
    from difflib import get_close_matches

    cause = f"There is no command '{word}'."
    similar = get_close_matches(word, [*COMMANDS, _TASKS], n=1)
    if similar:
        return UsageError(cause, f"Did you mean `cco {similar[0]}`?")
    return UsageError(cause, "See `cco --help`.")


def _print_error(error: CcoError, argv: list[str]) -> None:
    """It reads argv itself, since the error may be that the options could not be parsed."""
    from cco_action.report.style import painter
    from cco_action.report.text import render_error

    words = list(takewhile(lambda word: word != "--", argv))
    wants_json = "--json" in words or "--format=json" in words or ("--format", "json") in pairwise(words)
    if wants_json:
        command = next((word for word in words if word in COMMANDS), "check")
        _print_error_as_json(error, command, words)
    else:
        sys.stderr.write(render_error(error, painter(sys.stderr)))


def _print_error_as_json(error: CcoError, command: str, words: list[str]) -> None:
    """The object has the keys of the command's usual answer."""
    from cco_action.cli.output import print_json
    from cco_action.model.verdict import Verdict

    if command in ("check", "retest", "hook", "action"):
        print_json(Verdict(error=error).as_json())
    elif command in ("run", "recover") or (command == "runs" and "retry" in words):
        from cco_action.runner.outcome import RunOutcome

        print_json(RunOutcome.blocked(error).as_json())
    else:
        status = "refused" if error.exit_code == 1 else "error"
        print_json({"version": 1, "status": status, "error": error.as_json()})
