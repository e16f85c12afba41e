"""The line by which a hook that may be committed calls cco.

It names no path of this machine. It runs a script in the git directory, so in a clone where nobody
installed cco it does nothing.
"""

import os
import re
import stat
from pathlib import Path

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.git.repo import Repo
from cco_action.hooks import script
from cco_action.hooks.probe import Probe
from cco_action.text import encode

TARGET = "hooks/cco-pre-commit"
_LINE = (
    f'cco_hook="$(git rev-parse --git-common-dir)/{TARGET}"; [ ! -f "$cco_hook" ] || sh "$cco_hook" || exit\n'
)
_NEW_FILE = "#!/bin/sh\n# Created by `cco install pre-commit`.\n"
# What must stay on top: the #! line, and the line by which husky 5 to 8 start the script anew.
_HEAD = re.compile(r"(#!.*\n)?((\s*#.*\n|\s*\n)*\. .*/husky\.sh.*\n)?")
_OTHER_LANGUAGE = re.compile(r"#!(?!.*\b(ba|da|k|z)?sh\b)|[^\0]*\0|\ufeff")


def target(repo: Repo) -> Path:
    return Path(repo.common_dir, TARGET)


def is_committable(repo: Repo, path: Path) -> bool:
    """Whether `path`, with its links followed, is in the work tree and not in the git directory."""
    if repo.is_bare or path.resolve().is_relative_to(Path(repo.common_dir).resolve()):
        return False
    return path.resolve().is_relative_to(Path(repo.work_tree).resolve())


def declined(cause: str, file: Path, hook: str = "pre-commit") -> CcoError:
    return CcoError(
        "install_failed", cause, f"With cco on PATH, add this line to {file}: cco hook {hook} || exit"
    )


def write_target(repo: Repo, caller: Path) -> Path:
    if is_committable(repo, target(repo)):
        raise declined(
            f"{target(repo).parent} leads into the work tree, where cco's script could be committed.", caller
        )
    return script.write(target(repo), "pre-commit")


def add(repo: Repo, file: Path) -> list[Path]:
    """Add the line to a hook. It goes first, because an `exit` or `exec` further down would skip it."""
    text, mode = _NEW_FILE, 0o755
    if os.path.lexists(file):
        text = script.read(file)
        if file.is_symlink() or _OTHER_LANGUAGE.match(text):
            raise declined(f"{file} is not a plain shell script, so cco leaves it alone.", file)
        mode = stat.S_IMODE(file.stat().st_mode)
    written = write_target(repo, file)
    if _LINE not in text:
        head, rest = _split(text)
        write_atomic(file, encode(head + _LINE + rest), mode)
    return [file, written]


def remove(repo: Repo, file: Path) -> list[Path]:
    """Take the line out of a hook, unless it is committed, since other clones may rely on it."""
    text = script.read(file)
    if _LINE not in text or file.is_symlink() or _is_committed(repo, file):
        return []
    rest = text.replace(_LINE, "")
    if rest == _NEW_FILE:
        file.unlink()
    else:
        write_atomic(file, encode(rest), stat.S_IMODE(file.stat().st_mode))
    return [file]


def probe(repo: Repo, usual: Path, file: Path) -> Probe | None:
    _, rest = _split(script.read(file))
    if rest.startswith(_LINE) and script.is_ours(target(repo)):
        return Probe(usual, repo.work_tree)
    return None


def calls_cco(repo: Repo, file: Path) -> bool:
    has_line = f"\n{_LINE}" in f"\n{script.read(file)}"
    return (has_line and script.is_ours(target(repo))) or script.calls_cco(file, "pre-commit")


def _split(text: str) -> tuple[str, str]:
    head = _HEAD.match(text)
    assert head  # every part of the pattern is optional
    return head[0], text[head.end() :]


def _is_committed(repo: Repo, file: Path) -> bool:
    name = file.resolve().relative_to(Path(repo.work_tree).resolve()).as_posix()
    return _LINE in repo.git.text("cat-file", "blob", f"HEAD:{name}", ok=(0, 128)) + "\n"
