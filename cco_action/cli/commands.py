"""The table of commands, in the groups that `cco --help` and `cco tasks` show.

A command is one row here and two functions in the module that the row names. For `create-task` these are
`create_task_options(parser)`, which declares the options, and `create_task_command(options)`, which
returns the exit code. A module is imported only when one of its commands is used.
"""

from typing import NamedTuple


class Command(NamedTuple):
    """Where a command is defined, and its line in the help."""

    module: str  # in this package
    summary: str


# In the order in which a newcomer needs them. `cco --help` must fit in 24 lines of 80 columns.
_EVERYDAY_GROUPS = {
    "Set up": {
        "audit": Command("audit", "show what the policy would have refused in the past"),
        "init": Command("init", "write a starter policy for this repository"),
        "install": Command("install", "put a hook in place"),
        "doctor": Command("doctor", "check the set-up, and say how to mend it"),
        "uninstall": Command("install", "take a hook away"),
    },
    "Judge a change": {
        "check": Command("check", "judge a branch or the staged changes"),
        "retest": Command("retest", "check a change, and run its old tests on its new code"),
        "approve": Command("approve", "sign an approval of the gated changes on this branch"),
    },
    "Run an agent": {
        "run": Command("run", "run an agent within limits, then keep or undo its work"),
        "runs": Command("runs", "list this repository's runs; show, retry or apply one"),
        "recover": Command("run", "finish the rollback of a run that was killed"),
    },
}
_OTHER_GROUPS = {
    "Tasks": {
        "create-task": Command("tasks", "add a task to tasks.yaml"),
        "create-spec": Command("tasks", "add a spec that runs are held to"),
        "route-task": Command("tasks", "show a task's route"),
        "check-write": Command("tasks", "say whether the policy lets an agent write a path"),
        "check-route-write": Command("tasks", "say whether a task may write a path"),
        "reopen-task": Command("tasks", "open a task that is completed only on this branch"),
        "run-checks": Command("tasks", "run a task's verify commands on this checkout"),
    },
    "A task's run, step by step (cco run --task-id does all of these)": {
        "run-task": Command("task_steps", "start a run"),
        "dispatch-task": Command("task_steps", "list the stages and tools to consider"),
        "context-pack": Command("task_steps", "write the context pack and the spec snapshot"),
        "plan-task": Command("task_steps", "write the plan"),
        "trace-step": Command("task_steps", "record a step"),
        "phase-task": Command("task_steps", "record a phase"),
        "capability-event": Command("task_steps", "record the use of a tool"),
        "eval-task": Command("task_steps", "run the checks and judge the change"),
        "verify-context": Command("task_steps", "verify the context pack, the plan and the spec"),
        "verify-lifecycle": Command("task_steps", "verify the phases and the dispatch"),
        "artifact-assert": Command("task_steps", "check a file, and record that"),
        "verify-effects": Command("task_steps", "check every assertion again"),
        "complete-task": Command("task_steps", "verify everything, and complete the run and the task"),
    },
    "Started by git, agents and GitHub": {
        "hook": Command("hook", "answer a hook"),
        "action": Command("action", "judge the event of a GitHub Actions job"),
    },
}
COMMANDS = {
    name: command for group in (_EVERYDAY_GROUPS | _OTHER_GROUPS).values() for name, command in group.items()
}


def overview() -> str:
    """What `cco --help` prints."""
    return f"""\
usage: cco COMMAND [OPTIONS]
Keep a coding agent's change inside the limits that a maintainer set.

{_listing(_EVERYDAY_GROUPS)}

cco tasks lists the commands for tasks, and those that programs start.
cco COMMAND --help shows a command's options; cco --version shows the version.
Exit status: 0 passed, 1 refused, 2 could not judge or start.
"""


def task_overview() -> str:
    """What `cco tasks` prints."""
    return f"""\
usage: cco COMMAND [OPTIONS]
A task says what an agent may change and which commands must pass.
Tasks are optional. To start using them: cco init --tasks

{_listing(_OTHER_GROUPS)}

cco COMMAND --help shows a command's options.
"""


def _listing(groups: dict[str, dict[str, Command]]) -> str:
    width = max(len(name) for group in groups.values() for name in group)
    paragraphs = []
    for title, group in groups.items():
        rows = [f"  {name:<{width}}  {command.summary}" for name, command in group.items()]
        paragraphs.append("\n".join([f"{title}:", *rows]))
    return "\n\n".join(paragraphs)
