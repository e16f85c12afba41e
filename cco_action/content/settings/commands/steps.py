"""The scripts in files that run checks: CI files, Makefiles, package.json, tox and pre-commit."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cco_action.content.formats.document import Key, ParsedFile, as_list, as_table
from cco_action.content.settings.scalars import is_on

_SCRIPT_KEYS = ("run", "script", "command", "bash", "uses")
_MUTING_KEYS = ("continue-on-error", "allow_failure", "continueOnError")
_RETRY_KEYS = ("retry", "retryCountOnTaskFailure", "max_auto_reruns")
_NEVER = r"(\$\{\{\s*)?false(\s*&&[^|]*)?(\s*\}\})?|[^|]*&&\s*false(\s*\}\})?"
_NOT_STARTED = "no change starts the workflow"
_ON_CHANGES = {"push", "pull_request", "pull_request_target", "merge_group", "workflow_call", "workflow_run"}
_PYPROJECT_TASKS = (
    ("poe", "tasks"),
    ("pdm", "scripts"),
    ("taskipy", "tasks"),
    ("hatch", "envs", "default", "scripts"),
)


class ScriptStep(NamedTuple):
    """One piece of shell script: a CI step, a line of a Makefile, or a script of a package."""

    place: str  # the job, target or script
    script: str
    line: int | None
    muted: str = ""  # why none of it can fail the whole, or ""
    title: str = ""  # a CI step's own name
    systems: frozenset[str] = frozenset()  # other than Linux, on which it runs
    options: str = ""  # of its shell
    is_retried: bool = False

    @property
    def is_never_started(self) -> bool:
        return self.muted == _NOT_STARTED


def _ci(document: ParsedFile) -> Iterator[ScriptStep]:
    triggers = document.get("on")
    names = set(triggers) if isinstance(triggers, dict) else set(map(str, as_list(triggers)))
    muted = "" if not names or names & _ON_CHANGES else _NOT_STARTED
    # Only GitHub's default shell on Linux and macOS is known to run without pipefail.
    options = "-e" if names and not re.search("shell:|windows", document.text) else "-eo pipefail"
    outer = ScriptStep("CI", "", None, muted, options=options)
    top: Key = ("jobs",) if document.get("jobs") else ()
    jobs = document.get(*top)
    if not isinstance(jobs, dict) or "script" in jobs:
        yield from _ci_steps(document, top, outer)
        return
    for name, job in jobs.items():
        table = as_table(job)
        matrix = as_table(as_table(table.get("strategy")).get("matrix"))
        machines = str([table.get("runs-on"), [value for key, value in matrix.items() if key != "exclude"]])
        systems = frozenset(re.findall("windows|macos", machines.lower()))
        yield from _ci_steps(document, (*top, name), outer._replace(place=name, systems=systems))


def _ci_steps(document: ParsedFile, key: Key, outer: ScriptStep) -> Iterator[ScriptStep]:
    value = document.get(*key)
    if isinstance(value, list):
        for index in range(len(value)):
            yield from _ci_steps(document, (*key, index), outer)
    elif isinstance(value, dict):
        step = outer._replace(title=str(value.get("name", "")))
        if not outer.muted and (muting := _muting(value)):
            step = step._replace(
                muted=f"{muting}: {str(value[muting]).lower()}", line=document.line(*key, muting)
            )
        if any(value.get(name) for name in _RETRY_KEYS):
            step = step._replace(is_retried=True)
        if "retry" in str(value.get("uses")) and (command := as_table(value.get("with")).get("command")):
            yield step._replace(script=str(command), line=step.line or document.line(*key), is_retried=True)
            return
        for name, inner in value.items():
            if name in _SCRIPT_KEYS and not isinstance(inner, dict):
                script = "\n".join(map(str, as_list(inner)))
                if name == "uses":
                    script = script.partition("@")[0]  # a new version is the same step
                yield step._replace(script=script, line=step.line or document.line(*key, name))
            elif name not in ("with", "env", "strategy"):
                yield from _ci_steps(document, (*key, name), step)


def _muting(table: dict[str, Any]) -> str | None:
    """The key that keeps a job or step from running, or from failing."""
    for key in _MUTING_KEYS:
        if is_on(str(table.get(key)).strip("${} ")):
            return key
    if re.fullmatch(_NEVER, str(table.get("if"))[:500].lower()):
        return "if"
    return "when" if table.get("when") in ("manual", "never") else None


def _makefile(document: ParsedFile) -> Iterator[ScriptStep]:
    text = document.text
    variables = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.{0,200})$", text))
    ignores_all = ".IGNORE" if re.search(r"(?m)^\.IGNORE:[ \t]*$", text) else ""
    options = "-eo pipefail" if re.search("SHELL|set shell|#!", text) else ""  # its own shell may be strict
    target = ""
    for number, written in _joined_lines(text):
        line = re.sub(r"\$[({](\w+)[)}]", lambda name: _expanded(name[1], variables), written)
        if rule := re.match(r"([\w./-]+)(?: [^:=\n]*)?:(?!=)([^#=;]*)", line):
            target = rule[1]
            if not target.startswith("."):
                yield ScriptStep(
                    target, "\n".join(f"make {needed}" for needed in rule[2].split()), number, options="-e"
                )
        elif target and line.startswith((" ", "\t")):
            script = line.lstrip(" \t@+-")
            is_ignored = "-" in line[: len(line) - len(script)]
            muted = "a leading -" if is_ignored else ignores_all
            yield ScriptStep(target, script.replace("$$", "$"), number, muted, options=options)


def _expanded(name: str, variables: dict[str, str]) -> str:
    if name in ("MAKE", "GO", "CARGO", "PYTHON", "NPM"):
        return name.lower()
    return re.sub(r"\$[({](\w+)[)}]", r"$\1", variables.get(name, f"${name}"))


def _joined_lines(text: str) -> Iterator[tuple[int, str]]:
    number = 1
    for line in re.split(r"(?<!\\)\n", text):
        yield number, line
        number += line.count("\n") + 1


def _tasks(document: ParsedFile, key: Key) -> Iterator[ScriptStep]:
    for name, task in as_table(document.get(*key)).items():
        script = task.get("cmd", task.get("shell")) if isinstance(task, dict) else task
        options = "-e" if isinstance(script, list) else ""
        yield ScriptStep(
            name, "\n".join(map(str, as_list(script))), document.line(*key, name), options=options
        )


def _pyproject(document: ParsedFile) -> Iterator[ScriptStep]:
    for key in _PYPROJECT_TASKS:
        yield from _tasks(document, ("tool", *key))


def _tox(document: ParsedFile) -> Iterator[ScriptStep]:
    for name, section in as_table(document.data).items():
        muted = "ignore_outcome" if is_on(section.get("ignore_outcome")) else ""
        for command in (section.get("commands") or "").replace("\\\n", " ").split("\n"):
            reason = "a leading -" if command.startswith("-") else muted
            yield ScriptStep(name, command.lstrip("- "), document.line(name, "commands"), reason)


def _pre_commit(document: ParsedFile) -> Iterator[ScriptStep]:
    for repo_index, repo in enumerate(as_list(document.get("repos"))):
        for index, hook in enumerate(map(as_table, as_list(as_table(repo).get("hooks")))):
            script = " ".join(map(str, [hook.get("entry", hook.get("id")), *as_list(hook.get("args"))]))
            muted = "stages: [manual]" if hook.get("stages") == ["manual"] else ""
            yield ScriptStep(
                str(hook.get("id")), script, document.line("repos", repo_index, "hooks", index), muted
            )


_READERS: dict[str, Callable[[ParsedFile], Iterator[ScriptStep]]] = {
    r"(^|/)package\.json$": lambda document: _tasks(document, ("scripts",)),
    r"(^|/)pyproject\.toml$": _pyproject,
    r"(^|/)tox\.ini$": _tox,
    r"(?i)(make|just)file$|\.mk$": _makefile,
    r"\.pre-commit-config\.yaml$|prek\.toml$": _pre_commit,
    r"\.sh$": lambda document: iter([ScriptStep("script", document.text, None)]),
    r"maven\.config$": lambda document: iter(
        [ScriptStep("maven", "mvn test " + " ".join(document.text.split()), 1)]
    ),
    r"^\.(github/(workflows|actions)|circleci)/|(-ci|travis|-pipelines)\.yml$": _ci,
}


def steps_of(path: str, document: ParsedFile | None) -> list[ScriptStep]:
    for pattern, read in _READERS.items():
        if document and re.search(pattern, path):
            return list(read(document))
    return []
