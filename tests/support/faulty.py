"""Runs cco with one fault: `python faulty.py FAULT FUNCTION N ARGUMENT...`.

The fault strikes at the Nth change to the disk after FUNCTION is first called; if N is 0, at that call.
FAULT is a signal's name, or ENOSPC for a disk that is full from then on.
"""

import errno
import os
import signal
import sys
from importlib.metadata import entry_points
from pathlib import Path

CHANGES = {"os.rename", "os.mkdir", "os.link", "os.symlink", "os.chmod", "os.utime"}


class Fault:
    def __init__(self, kind, function, countdown):
        self.kind, self.function, self.countdown = kind, function, int(countdown)
        self.is_armed = False

    def watch_calls(self, frame, event, _):
        if (
            event == "call"
            and f"{Path(frame.f_code.co_filename).stem}.{frame.f_code.co_name}" == self.function
        ):
            sys.setprofile(None)
            self.is_armed = True
            if self.countdown == 0 and self.kind != "ENOSPC":
                self.strike()

    def watch_changes(self, event, args):
        is_change = event in CHANGES or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        if self.is_armed and is_change and not str(args[0]).startswith((os.environ["TMPDIR"], os.devnull)):
            self.countdown -= 1
            if self.countdown <= 0:
                self.strike()

    def strike(self):
        self.is_armed = False
        Path(os.environ["OUT"], "struck").touch()
        if self.kind == "ENOSPC":
            self.is_armed = True
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.kill(os.getpid(), getattr(signal, self.kind))


if __name__ == "__main__":
    fault = Fault(*sys.argv[1:4])
    del sys.argv[1:4]
    (command,) = entry_points(group="console_scripts", name="cco")
    main = command.load()
    sys.addaudithook(fault.watch_changes)
    sys.setprofile(fault.watch_calls)
    sys.exit(main())
