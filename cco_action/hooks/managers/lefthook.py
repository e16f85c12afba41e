"""lefthook. It replaces any other hook, so cco becomes a job in its config for one work tree."""

import contextlib
import re
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks import script, shared_line
from cco_action.hooks.managers import Installed
from cco_action.hooks.probe import Probe
from cco_action.text import encode

_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_EXTENSIONS = ("yml", "yaml", "toml", "json", "jsonc")
# A script, because lefthook skips a command when it counts no staged file.
_JOB = ".lefthook-local/pre-commit/cco"
_LOCAL_CONFIG = (
    "# Created by `cco install pre-commit`.\npre-commit:\n  scripts:\n    cco:\n      runner: sh\n"
)
_EXCLUDE_COMMENT = "# cco's lefthook job\n"
_ONLY_CCO = ("--job", "cco", "--force", "--no-auto-install", "--no-tty")
# An older lefthook has other flags, and a job that the user wrote may have another name.
_CANNOT_SELECT_JOB = re.compile("unknown flag|flag provided but not defined|no job matching")


def displaced_path(usual: Path) -> Path:
    """Where `lefthook install` moves a hook that it finds. Nothing runs it there."""
    return usual.with_suffix(".old")


def generated(file: Path) -> bool:
    return "call_lefthook" in script.read(file)


def is_active(repo: Repo, usual: Path) -> bool:
    return generated(usual)


def is_expected(repo: Repo) -> bool:
    return bool(_configs(repo, ""))


def join(repo: Repo, usual: Path) -> Installed:
    if _is_named_by_user(repo):
        return Installed([], ["lefthook's config already calls cco."])
    config = _local_config(repo)
    if config.exists() and _LOCAL_CONFIG not in script.read(config):
        raise CcoError(
            "install_failed",
            f"lefthook runs this project's hooks, and cco does not rewrite your {config.name}.",
            f"With cco on PATH, add this to the commands of pre-commit in {config}: "
            "cco: {run: cco hook pre-commit}",
        )
    written = shared_line.write_target(repo, config)
    _exclude(repo, config)
    job = Path(repo.work_tree, _JOB)
    write_atomic(job, encode(shared_line.NEW_FILE + shared_line.LINE), 0o755)
    if not config.exists():
        write_atomic(config, encode(_LOCAL_CONFIG))
    note = f"lefthook reads {config.name} in this work tree only, so install in each `git worktree` too."
    return Installed([config, job, written], [note])


def leave(repo: Repo, usual: Path) -> list[Path]:
    config, job = _local_config(repo), Path(repo.work_tree, _JOB)
    if shared_line.LINE not in script.read(job):
        return []
    if script.read(config) not in ("", _LOCAL_CONFIG):
        return []  # the user has added to it; the job stays, and does nothing without cco's script
    config.unlink(missing_ok=True)
    job.unlink()
    with contextlib.suppress(OSError):  # they hold other scripts
        job.parent.rmdir()
        job.parent.parent.rmdir()
    exclude = Path(repo.path("info/exclude"))
    write_atomic(exclude, encode(script.read(exclude).replace(_exclusions(repo, config), "")))
    return [config, job]


def probe(repo: Repo, usual: Path) -> Probe | None:
    if not calls_cco(repo, usual):
        return None
    trial = Probe(usual, repo.work_tree, _ONLY_CCO)
    if _CANNOT_SELECT_JOB.search(trial.output()):
        return None
    return trial


def calls_cco(repo: Repo, usual: Path) -> bool:
    return generated(usual) and (_has_job(repo) or _is_named_by_user(repo))


def _has_job(repo: Repo) -> bool:
    is_listed = _LOCAL_CONFIG in script.read(_local_config(repo))
    return is_listed and shared_line.calls_cco(repo, Path(repo.work_tree, _JOB))


def _is_named_by_user(repo: Repo) -> bool:
    return any(script.calls_cco(file, "pre-commit") for file in _configs(repo, "") + _configs(repo, "-local"))


def _configs(repo: Repo, suffix: str) -> list[Path]:
    names = [f"{stem}{suffix}.{extension}" for stem in _STEMS for extension in _EXTENSIONS]
    return [Path(repo.work_tree, name) for name in names if Path(repo.work_tree, name).is_file()]


def _local_config(repo: Repo) -> Path:
    """The one that is there, or else one named after the main config."""
    if local := _configs(repo, "-local"):
        return local[0]
    if main := _configs(repo, ""):
        return main[0].with_name(f"{main[0].stem}-local.yml")
    return Path(repo.work_tree, "lefthook-local.yml")


def _exclusions(repo: Repo, config: Path) -> str:
    return f"\n{_EXCLUDE_COMMENT}/{config.relative_to(repo.work_tree).as_posix()}\n/{_JOB}\n"


def _exclude(repo: Repo, config: Path) -> None:
    exclude = Path(repo.path("info/exclude"))
    text = script.read(exclude)
    if _exclusions(repo, config) not in text:
        write_atomic(exclude, encode(text + _exclusions(repo, config)))
