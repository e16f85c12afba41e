"""Runs cco in a fork that must obey file modes, and that can suffer one fault."""

import ctypes
import errno
import os
import signal
import sys
from functools import partial
from pathlib import Path

_CHANGES_TO_THE_DISK = {"os.rename", "os.mkdir", "os.link", "os.symlink", "os.chmod", "os.utime"}
_CAPABILITIES_OVER_FILE_MODES = (1, 2)  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
_CAPABILITY_VERSION = 0x20080522
_PR_CAPBSET_DROP = 24


class Fault:
    """Strikes at the Nth change to the disk after "module.function" is first called; if N is 0, at that call.

    `kind` is a signal's name, or ENOSPC for a disk that is full from then on. It leaves the file $OUT/struck.
    """

    def __init__(self, kind, function, countdown):
        self.kind = kind
        self.module, self.function = function.split(".")
        self.countdown = countdown
        self.is_armed = False

    def install(self):
        sys.settrace(self._watch_calls)

    def _watch_calls(self, frame, event, _):
        code = frame.f_code
        if code.co_name == self.function and Path(code.co_filename).stem == self.module:
            sys.settrace(None)
            sys.addaudithook(self._watch_changes)
            self.is_armed = True
            if self.countdown == 0 and self.kind != "ENOSPC":
                self._strike()

    def _watch_changes(self, event, args):
        if not self.is_armed:
            return
        opens_to_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if not opens_to_write and event not in _CHANGES_TO_THE_DISK:
            return
        if str(args[0]).startswith((os.environ["TMPDIR"], os.devnull)):
            return
        self.countdown -= 1
        if self.countdown <= 0:
            self._strike()

    def _strike(self):
        self.is_armed = False  # the next line is a change too
        Path(os.environ["OUT"], "struck").touch()
        if self.kind == "ENOSPC":
            self.is_armed = True
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.kill(os.getpid(), getattr(signal, self.kind))


def run_as_a_user(repo, args, fault=None):
    if fault:
        return repo.cco(*args, prepare=partial(_become_an_unlucky_user, fault))
    return repo.cco(*args, prepare=_become_a_user)


def with_fault(repo, fault, stage, arguments):
    """Run cco in a Guarded repository. The fault must strike."""
    result = run_as_a_user(repo, arguments, Fault(fault, *stage))
    (repo.outside / "struck").unlink()
    return result


def _become_a_user():
    if os.geteuid() == 0 and sys.platform == "linux":
        _obey_file_modes()


def _become_an_unlucky_user(fault):
    _become_a_user()
    fault.install()


def _obey_file_modes():
    """Root ignores file modes until it gives up two capabilities, for itself and for what it starts."""
    libc = ctypes.CDLL(None)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()  # the first three are the low words: effective, permitted, inheritable
    assert libc.capget(header, sets) == 0
    for capability in _CAPABILITIES_OVER_FILE_MODES:
        assert libc.prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0) == 0
        for word in range(3):
            sets[word] &= ~(1 << capability)
    assert libc.capset(header, sets) == 0
