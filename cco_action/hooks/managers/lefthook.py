"""lefthook. It replaces any other hook, so cco becomes a job in its config for one work tree."""

import json
import re
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks import script, shared_line
from cco_action.hooks.managers import InstalledHook
from cco_action.hooks.probe import Probe
from cco_action.text import encode

# In the order in which lefthook looks for a config. It reads only the first.
_EXTENSIONS = ("yml", "yaml", "json", "jsonc", "toml")
_STEMS = ("lefthook", ".lefthook", ".config/lefthook")

# The job is a command, because any config that lefthook merges in can move the folders of its scripts.
# lefthook skips a command that has no file to work on, and it does not count every staged change as one.
# So the job's one file is cco's script: it runs on every commit, until that script is gone.
_FILES = f'echo "$(git rev-parse --path-format=relative --git-common-dir)/{shared_line.TARGET}"'
_RUN = "sh {files}"
_LOCAL_CONFIG = f"""\
# Created by `cco install pre-commit`.
pre-commit:
  commands:
    cco:
      files: {_FILES}
      run: {_RUN}
"""
_EXCLUDE_COMMENT = "# cco's lefthook job\n"
_ONLY_CCO = ("--job", "cco", "--no-auto-install", "--no-tty")
_UNKNOWN_FLAG = re.compile("unknown flag|flag provided but not defined")  # lefthook 1 has other flags
_NO_SUCH_JOB = "no job matching"


def displaced_path(usual: Path) -> Path:
    """Where `lefthook install` moves a hook that it finds. Nothing runs it there."""
    return usual.with_suffix(".old")


def is_active(repo: Repo, usual: Path) -> bool:
    return "call_lefthook" in script.read(usual)


def is_expected(repo: Repo) -> bool:
    return bool(_configs(repo, ""))


def join(repo: Repo, usual: Path) -> InstalledHook:
    if _is_named_by_user(repo):
        installed = InstalledHook([], ["lefthook's config already calls cco."])
    else:
        installed = _add_job(repo)
    _require_working_job(repo, usual)
    return installed


def leave(repo: Repo, usual: Path) -> list[Path]:
    config = _local_config(repo)
    if script.read(config) != _LOCAL_CONFIG:
        return []  # it is the user's; a job in it does nothing without cco's script
    config.unlink()
    exclude = Path(repo.path("info/exclude"))
    write_atomic(exclude, encode(script.read(exclude).replace(_exclusion(repo, config), "")))
    return [config]


def probe(repo: Repo, usual: Path) -> Probe | None:
    if not is_active(repo, usual):
        return None
    if _is_named_by_user(repo):
        # The trial stages nothing, and without a staged file lefthook would skip the user's command.
        trial = Probe(usual, repo.work_tree, (*_ONLY_CCO, "--force"))
        output = trial.output()
        has_another_name = _NO_SUCH_JOB in output
        return None if has_another_name or _UNKNOWN_FLAG.search(output) else trial
    if not script.is_ours(shared_line.target(repo)):
        return None
    trial = Probe(usual, repo.work_tree, _ONLY_CCO)
    return None if _UNKNOWN_FLAG.search(trial.output()) else trial


def calls_cco(repo: Repo, usual: Path) -> bool:
    return is_active(repo, usual) and _is_in_config(repo)


def _add_job(repo: Repo) -> InstalledHook:
    """Add cco's job to lefthook's local config. A local config that is there already is never rewritten."""
    config = _local_config(repo)
    written = shared_line.write_target(repo, config)
    if not config.exists():
        _exclude(repo, config)
        write_atomic(config, encode(_LOCAL_CONFIG))
    note = f"lefthook reads {config.name} in this work tree only, so install in each `git worktree` too."
    return InstalledHook([config, written], [note])


def _require_working_job(repo: Repo, usual: Path) -> None:
    """Refuse if the job does not run.

    Only lefthook knows what its merged configs come to, so a trial run decides wherever one is possible.
    """
    trial = probe(repo, usual)
    problem = trial.problem() if trial else None
    if trial and not problem:
        return
    if not _is_in_config(repo):
        config = _local_config(repo)
        raise CcoError(
            "install_failed",
            f"lefthook runs this project's hooks, and cco does not rewrite your {config.name}.",
            "If you do not need that file, remove it and install again. "
            f"Otherwise add this to the commands of pre-commit in {config}: " + _job_on_one_line(config),
        )
    if problem:
        raise CcoError(
            "install_failed",
            f"cco's job is in lefthook's config, but commits here are not checked. {problem}",
            "Run `lefthook run pre-commit` to see why. Remove what stops the job, such as LEFTHOOK=0 or a "
            "`skip`, `only` or `exclude` setting, and install again.",
        )


def _job_on_one_line(config: Path) -> str:
    """The job as one line for this config. JSON's strings are also TOML's, and all of JSON is YAML."""
    if config.suffix == ".toml":
        return f"cco = {{files = {json.dumps(_FILES)}, run = {json.dumps(_RUN)}}}"
    return f'"cco": {json.dumps({"files": _FILES, "run": _RUN})}'


def _is_in_config(repo: Repo) -> bool:
    job_is_listed = re.search(
        rf"^[^#\n]*{shared_line.TARGET}", script.read(_local_config(repo)), re.MULTILINE
    )
    return (bool(job_is_listed) and script.is_ours(shared_line.target(repo))) or _is_named_by_user(repo)


def _is_named_by_user(repo: Repo) -> bool:
    configs_in_use = _configs(repo, "")[:1] + _configs(repo, "-local")[:1]
    return any(script.calls_cco(file, "pre-commit") for file in configs_in_use)


def _configs(repo: Repo, suffix: str) -> list[Path]:
    names = [f"{stem}{suffix}.{extension}" for extension in _EXTENSIONS for stem in _STEMS]
    return [Path(repo.work_tree, name) for name in names if Path(repo.work_tree, name).is_file()]


def _local_config(repo: Repo) -> Path:
    """The local config that is there, or else a name for one after the main config."""
    if local := _configs(repo, "-local"):
        return local[0]
    if main := _configs(repo, ""):
        return main[0].with_name(f"{main[0].stem}-local.yml")
    return Path(repo.work_tree, "lefthook-local.yml")


def _exclusion(repo: Repo, config: Path) -> str:
    return f"\n{_EXCLUDE_COMMENT}/{config.relative_to(repo.work_tree).as_posix()}\n"


def _exclude(repo: Repo, config: Path) -> None:
    exclude = Path(repo.path("info/exclude"))
    text = script.read(exclude)
    if _exclusion(repo, config) not in text:
        write_atomic(exclude, encode(text + _exclusion(repo, config)))
