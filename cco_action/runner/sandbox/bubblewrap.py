"""Whether bubblewrap works here, and its command line."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.text import decode

_TRIAL_SECONDS = 20
# With a process namespace of its own, all that a program started ends when it does, or when cco does.
_NAMESPACES = ("--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent")
# Root would otherwise keep the right to mount everything writable again. It needs CAP_SETFCAP
# only to start a sandbox inside this one, as Codex does.
_ROOT_LIMITS = ("--cap-drop", "ALL", "--cap-add", "CAP_SETFCAP")
_READ_ONLY_SYSTEM = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")


class Mount(NamedTuple):
    target: Path
    options: Sequence[str | Path]  # bubblewrap's words before the target


def read_only(source: Path, target: Path) -> Mount:
    return Mount(target, ["--ro-bind-try", source])


def writable(source: Path, target: Path) -> Mount:
    return Mount(target, ["--bind", source])


def overlay(layers: Sequence[Path], target: Path, changes: Path | None = None) -> Mount:
    """Shows the layers, the last on top. What is written goes to the folder `changes`, or else is thrown away."""
    options: list[str | Path] = []
    for layer in layers:
        options += ["--overlay-src", layer]
    if changes is None:
        return Mount(target, [*options, "--tmp-overlay"])
    work = changes.with_name(f"{changes.name}-work")  # the kernel's own
    for folder in (changes, work):
        folder.mkdir(parents=True, exist_ok=True)
    return Mount(target, [*options, "--overlay", changes, work])


class Bubblewrap(NamedTuple):
    program: str

    def wrap(self, argv: Sequence[str], mounts: Iterable[Mount], folder: Path) -> list[str]:
        """Of two mounts at one place, the later counts."""
        words = [self.program, *_NAMESPACES, *_READ_ONLY_SYSTEM]
        if os.geteuid() == 0:
            words += _ROOT_LIMITS
        outermost_first = sorted(mounts, key=lambda mount: len(mount.target.parts))
        for mount in outermost_first:
            words += [*map(str, mount.options), str(mount.target)]
        return [*words, "--chdir", str(folder), "--", *argv]

    def failure(self, mounts: Iterable[Mount] = ()) -> str | None:
        """Why nothing can be started with these mounts, or None if it can."""
        argv = self.wrap(["/bin/sh", "-c", ":"], mounts, Path("/"))
        try:
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TRIAL_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        if done.returncode == 0:
            return None
        said = " ".join(decode(done.stderr).split()).removeprefix("bwrap: ").rstrip(".")
        return said or f"it ended with status {done.returncode}"

    def can_overlay(self, folders: Sequence[Path], changes: Path | None = None) -> bool:
        """That depends on bubblewrap's version, the kernel and the file systems, so it is tried."""
        return self.failure(overlay([folder], folder, changes) for folder in folders) is None


class Decision(NamedTuple):
    bubblewrap: Bubblewrap | None
    reason: str  # why there is a sandbox or none, without a full stop


def decide(setting: str) -> Decision:
    """`setting` is runner.sandbox. Raises CcoError if that requires a sandbox and there is none."""
    if setting == "off":
        return Decision(None, "runner.sandbox is off")
    decision = _look_for_bubblewrap()
    if setting == "required" and not decision.bubblewrap:
        raise CcoError(
            "sandbox_unavailable",
            f"runner.sandbox is required, but {decision.reason}.",
            "Use Linux with bubblewrap installed and user namespaces allowed, or set runner.sandbox to auto.",
        )
    return decision


def _look_for_bubblewrap() -> Decision:
    if sys.platform != "linux":
        return Decision(None, "bubblewrap runs only on Linux")
    program = shutil.which("bwrap")
    if not program:
        return Decision(None, "bubblewrap (bwrap) is not on PATH")
    bubblewrap = Bubblewrap(os.path.abspath(program))
    failure = bubblewrap.failure()
    if failure:
        return Decision(None, f"bubblewrap does not work here ({failure})")
    return Decision(bubblewrap, "bubblewrap works here")
