"""Whether bubblewrap works here, and its command line."""

import json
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
_HOW_TO_GET_ONE = (
    "Install bubblewrap (`sudo apt install bubblewrap`), and allow user namespaces. On Ubuntu 24.04 and later, "
    "AppArmor's switch for those is `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
)
_NOT_ON_THIS_SYSTEM = "Use Linux with bubblewrap, as in a virtual machine: there is no sandbox on macOS."
_HOW_TO_OPT_OUT = (
    "Or pass --no-sandbox, or run `git config --global cco.sandbox off` once: "
    "the commands then run with your own rights."
)


class Overlay(NamedTuple):
    """The folders of one overlay mount."""

    layers: Sequence[str]  # the last is on top
    changes: str | None  # where writes go; None throws them away
    work: str | None  # the kernel's own folder, beside `changes`

    def options(self) -> list[str]:
        words = [word for layer in self.layers for word in ("--overlay-src", layer)]
        if self.changes and self.work:
            return [*words, "--overlay", self.changes, self.work]
        return [*words, "--tmp-overlay"]


class Mount(NamedTuple):
    """What bubblewrap is to put at one path."""

    target: Path
    options: Sequence[str | Path]  # bubblewrap's words before the target
    overlay: Overlay | None = None


_SYSTEM = (
    Mount(Path("/"), ["--ro-bind", "/"]),
    Mount(Path("/dev"), ["--dev"]),
    Mount(Path("/proc"), ["--proc"]),
)


def read_only(source: Path, target: Path) -> Mount:
    return Mount(target, ["--ro-bind-try", source])


def writable(source: Path, target: Path) -> Mount:
    return Mount(target, ["--bind", source])


def device(path: Path) -> Mount:
    return Mount(path, ["--dev-bind", path])


def empty_folder(target: Path) -> Mount:
    return Mount(target, ["--tmpfs"])


def private_folder(target: Path) -> Mount:
    """An empty folder that only its owner may enter."""
    return Mount(target, ["--perms", "0700", "--tmpfs"])


def link(text: str, target: Path) -> Mount:
    return Mount(target, ["--symlink", text])


def overlay(layers: Sequence[Path], target: Path, changes: Path | None = None) -> Mount:
    """Shows the layers, the last on top. What is written goes to the folder `changes`, or else is thrown away."""
    names = [str(layer) for layer in layers]
    if changes is None:
        stack = Overlay(names, None, None)
    else:
        work = changes.with_name(f"{changes.name}-work")
        for folder in (changes, work):
            folder.mkdir(parents=True, exist_ok=True)
        stack = Overlay(names, str(changes), str(work))
    return Mount(target, stack.options(), stack)


class Bubblewrap(NamedTuple):
    """This machine's bubblewrap, and what it can do."""

    program: str
    mounts_overlays: bool = True  # by itself, as it does from version 0.11

    def wrap(
        self, argv: Sequence[str], mounts: Iterable[Mount], folder: Path, network: bool = False
    ) -> list[str]:
        """The command line that runs `argv` in the sandbox. Of two mounts at one place, the later counts."""
        outermost_first = sorted([*_SYSTEM, *mounts], key=lambda mount: len(mount.target.parts))
        words: list[str] = []
        if not self.mounts_overlays and any(mount.overlay for mount in outermost_first):
            words, outermost_first = _mount_overlays_beforehand(outermost_first)
        words += [self.program, *_NAMESPACES]
        if not network:
            words.append("--unshare-net")
        if os.geteuid() == 0:
            words += _ROOT_LIMITS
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
        complaint = " ".join(decode(done.stderr).split()).removeprefix("bwrap: ").rstrip(".")
        return complaint or f"it ended with status {done.returncode}"

    def can_overlay(self, folders: Sequence[Path], changes: Path | None = None) -> bool:
        """Try whether the kernel and the file systems allow overlays here. The trial writes below `changes`."""
        mounts = []
        for number, folder in enumerate(folders):
            mounts.append(overlay([folder], folder, changes / str(number) if changes else None))
        return self.failure(mounts) is None


def _mount_overlays_beforehand(mounts: Sequence[Mount]) -> tuple[list[str], list[Mount]]:
    """The words that go before bubblewrap's, and the mounts with a plain one in place of each overlay."""
    from cco_action.execution.sandbox import mount_overlays  # ctypes is slow to import

    overlays: list[Overlay] = []
    plain = []
    for mount in mounts:
        if mount.overlay:
            plain.append(writable(Path(mount_overlays.STAGE, str(len(overlays))), mount.target))
            overlays.append(mount.overlay)
        else:
            plain.append(mount)
    return [sys.executable, "-I", "-S", mount_overlays.__file__, json.dumps(overlays)], plain


class SandboxDecision(NamedTuple):
    """Whether a run has a sandbox, and why."""

    bubblewrap: Bubblewrap | None
    reason: str  # why there is a sandbox or none, without a full stop


def decide(setting: str, may_opt_out: bool = True) -> SandboxDecision:
    """Whether to use a sandbox, given runner.sandbox. Raises CcoError if that requires one and there is none."""
    if setting == "off":
        return SandboxDecision(None, "runner.sandbox is off")
    decision = _look_for_bubblewrap()
    if setting == "required" and not decision.bubblewrap:
        fix = _HOW_TO_GET_ONE if sys.platform == "linux" else _NOT_ON_THIS_SYSTEM
        if may_opt_out:
            fix += f" {_HOW_TO_OPT_OUT}"
        raise CcoError("sandbox_unavailable", f"This run needs the sandbox, but {decision.reason}.", fix)
    return decision


def _look_for_bubblewrap() -> SandboxDecision:
    if sys.platform != "linux":
        return SandboxDecision(None, "bubblewrap runs only on Linux")
    program = shutil.which("bwrap")
    if not program:
        return SandboxDecision(None, "bubblewrap (bwrap) is not on PATH")
    bubblewrap = Bubblewrap(os.path.abspath(program))
    any_folder = Path(__file__).resolve().parent
    if not bubblewrap.can_overlay([any_folder]):
        bubblewrap = bubblewrap._replace(mounts_overlays=False)
        if failure := bubblewrap.failure():
            return SandboxDecision(None, f"bubblewrap does not work here ({failure})")
    return SandboxDecision(bubblewrap, "bubblewrap works here")
