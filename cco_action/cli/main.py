"""Find the command, run it, and turn whatever goes wrong into exit 2."""

import contextlib
import gc
import io
import os
import sys
from importlib import import_module
from itertools import pairwise

from cco_action import __version__
from cco_action.cli.commands import COMMANDS, overview
from cco_action.errors import CcoError, UsageError, as_cco_error


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:]
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
        gc.freeze()  # else Python's last collection walks every object on the way out
        return status
    except KeyboardInterrupt:
        _report(CcoError("interrupted", "cco was interrupted.", "Run it again."), argv)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("CCO_DEBUG"):
            import traceback

            traceback.print_exc()
        with contextlib.suppress(OSError):
            _report(as_cco_error(error), argv)
        return as_cco_error(error).exit_code
    return 2


def _dispatch(argv: list[str]) -> int:
    if argv in (["hook", "pre-commit"], ["hook", "pre-receive"], ["hook", "pre-write"]):
        # These run on every write, commit and push: no option parser, and no cycle collection in so short a life.
        gc.disable()
        from cco_action.cli.hook import run_hook

        return run_hook(argv[1], None, as_json=False)
    if argv[:1] in (["-h"], ["--help"], ["help"], ["--version"]):
        sys.stdout.write(f"cco {__version__}\n" if argv[0] == "--version" else overview())
        return 0
    from cco_action.cli.options import parser_for

    at = _command_position(argv)
    name = argv[at]
    module = import_module(f"cco_action.cli.{COMMANDS[name].module}")
    parser = parser_for(name, COMMANDS[name].summary)
    module.arguments(name, parser)
    words = argv[:at] + argv[at + 1 :]
    end = words.index("--") if name == "run" and "--" in words else len(words)
    options = parser.parse_args(words[:end])
    options.rest = words[end + 1 :]
    if words[end:] == ["--"]:
        parser.error("no command follows --")
    status: int = module.run(options)
    return status


def _command_position(argv: list[str]) -> int:
    """The options that all commands share may stand before the command."""
    at = 0
    while at < len(argv) and argv[at].partition("=")[0] in ("--json", "--project-root"):
        at += 2 if argv[at] == "--project-root" else 1
    if at >= len(argv):
        sys.stderr.write(overview() + "\n")
        raise UsageError("No command was given.", "Start with `cco check`.")
    if argv[at] not in COMMANDS:
        from difflib import get_close_matches

        close = get_close_matches(argv[at], COMMANDS, n=1)
        raise UsageError(
            f"There is no command '{argv[at]}'.",
            f"Did you mean `cco {close[0]}`?" if close else "See `cco --help`.",
        )
    return at


def _report(error: CcoError, argv: list[str]) -> None:
    from cco_action.cli.output import print_json
    from cco_action.model.verdict import Verdict
    from cco_action.report.style import painter
    from cco_action.report.text import render_error

    own = argv[: argv.index("--")] if "--" in argv else argv
    if "--json" in own or "--format=json" in own or ("--format", "json") in pairwise(own):
        command = next((word for word in own if word in COMMANDS), "check")
        if command in ("check", "hook", "action"):
            print_json(Verdict(error=error).as_json())
        elif command in ("run", "recover"):
            from cco_action.runner.outcome import Outcome

            print_json(Outcome.blocked(error).as_json())
        else:
            print_json(
                {
                    "version": 1,
                    "status": "refused" if error.exit_code == 1 else "error",
                    "error": error.as_json(),
                }
            )
    else:
        sys.stderr.write(render_error(error, painter(sys.stderr)))
