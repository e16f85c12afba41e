"""A throw-away bare repository, for work that must not see or touch a real one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cco_action.git.process import Git, environment, with_config, without_user_config
from cco_action.git.repo import Repo
from cco_action.text import encode

_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
# What a partial clone needs to fetch a blob that it lacks.
_TRANSPORT = ("remote.", "http.", "credential.", "url.", "protocol.", "ssh.", "core.sshcommand")


@contextmanager
def empty_repository(object_format: str) -> Iterator[Git]:
    """It has no hooks, attributes or templates."""
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:
        for name in ("objects/info", "refs"):
            os.makedirs(Path(folder, name))
        Path(folder, "HEAD").write_text("ref: refs/heads/cco-unborn\n")
        Path(folder, "config").write_text(
            "[core]\nrepositoryformatversion = 1\nbare = true\n"
            f"attributesFile = {os.devnull}\nexcludesFile = {os.devnull}\n"
            f"[extensions]\nobjectFormat = {object_format}\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        yield Git(folder, environment(inherit_repository=False) | {"GIT_DIR": folder})


def borrow_objects(git_dir: str, lender: str) -> None:
    """Let `git_dir` read the objects in the folder `lender`."""
    info = Path(git_dir, "objects/info")
    info.mkdir(parents=True, exist_ok=True)
    (info / "alternates").write_bytes(encode(f"{lender}\n"))


@contextmanager
def borrowing(repo: Repo) -> Iterator[Git]:
    """It reads `repo`'s objects, quarantined ones too, under none of its settings, and writes only to itself."""
    with empty_repository(repo.object_format) as git:
        assert git.folder
        borrow_objects(git.folder, repo.path("objects"))
        if repo.is_shallow:
            Path(git.folder, "shallow").write_bytes(Path(repo.path("shallow")).read_bytes())
        env = without_user_config(git.env)
        if _ALTERNATES in repo.git.env:  # in quarantine, this names the real object store
            env[_ALTERNATES] = repo.git.env[_ALTERNATES]
        is_partial = any(key.endswith(".promisor") for key, _ in repo.settings)
        transport = [pair for pair in repo.settings if is_partial and pair[0].startswith(_TRANSPORT)]
        yield Git(git.folder, with_config(env, transport))
