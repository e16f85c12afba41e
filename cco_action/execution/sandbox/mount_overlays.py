"""A program that mounts overlays for a bubblewrap before 0.11, which has no options for them, and then becomes it.

    python mount_overlays.py OVERLAYS_AS_JSON bwrap ...

Linux allows this to any user from 5.11 on. It runs with no site-packages, so it imports nothing of cco.
"""

import ctypes
import json
import os
import signal
import sys

# Overlay number n is mounted at STAGE/n, for bubblewrap to bind. Every Linux has this folder, and the sandbox
# gets a /dev of its own, so no program sees an overlay there with its hidden parts uncovered.
STAGE = "/dev/pts"
_CLONE_NEWNS = 0x00020000
_CLONE_NEWUSER = 0x10000000
_libc = ctypes.CDLL(None, use_errno=True)


def _check(status: int, action: str) -> None:
    if status != 0:
        sys.exit(f"cannot {action}: {os.strerror(ctypes.get_errno())}")


def _enter_own_namespaces() -> None:
    """Enter a new user and mount namespace. The user stays the same, but may mount until the next program starts."""
    user, group = os.geteuid(), os.getegid()
    _check(_libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS), "make a user namespace")
    settings = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in settings.items():
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)


def _mount(kind: str, target: str, options: str) -> None:
    status = _libc.mount(kind.encode(), target.encode(), kind.encode(), ctypes.c_ulong(0), options.encode())
    _check(status, f"mount {kind}")


def _plain_name(folder: str) -> str:
    """A name for a folder with no comma or colon, which would split the mount's options."""
    return f"/proc/self/fd/{os.open(folder, os.O_RDONLY | os.O_DIRECTORY)}"


def _mount_overlay(target: str, layers: list[str], changes: str | None, work: str | None) -> None:
    changes = changes or f"{target}-changes"
    work = work or f"{target}-work"
    for folder in (target, changes, work):
        os.makedirs(folder, exist_ok=True)
    top_first = ":".join(map(_plain_name, reversed(layers)))
    options = f"lowerdir={top_first},upperdir={_plain_name(changes)},workdir={_plain_name(work)},userxattr"
    _mount("overlay", target, options)


def _main(overlays: str, *command: str) -> None:
    _enter_own_namespaces()
    _mount("tmpfs", STAGE, "mode=0700")
    for number, overlay in enumerate(json.loads(overlays)):
        _mount_overlay(f"{STAGE}/{number}", *overlay)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    _main(*sys.argv[1:])
