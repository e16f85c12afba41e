"""The table of commands, in the groups that `cco --help` shows."""

from typing import NamedTuple


class Command(NamedTuple):
    module: str  # in this package; it has `arguments(name, parser)` and `run(options)`
    summary: str


GROUPS = {
    "Everyday": {
        "check": Command("check", "judge a branch or the staged changes"),
        "approve": Command("approve", "sign an approval of the gated changes on this branch"),
        "run": Command("run", "run an agent within limits, then keep its work or roll it back"),
        "recover": Command("run", "finish the rollback of a run that was killed"),
        "install": Command("install", "put a hook in place"),
        "uninstall": Command("install", "take a hook away"),
    },
    "Started by git and GitHub": {
        "hook": Command("hook", "answer a hook"),
        "action": Command("action", "judge the event of a GitHub Actions job"),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def overview() -> str:
    lines = [
        "usage: cco COMMAND [OPTIONS]",
        "",
        "Keep a coding agent's change inside the limits that a maintainer set.",
    ]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<19}{command.summary}" for name, command in group.items())]
    lines += ["", "cco COMMAND --help shows a command's options; cco --version shows the version."]
    return "\n".join([*lines, "Exit status: 0 passed, 1 refused, 2 could not judge or start.", ""])
