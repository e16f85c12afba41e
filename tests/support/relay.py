"""Lets a hook, which git starts, run cco in a fork of the warm process too.

The hook is the one that `cco install` writes. Only its Python is replaced, by a script that hands the
call to the test process over a socket in a private folder.
"""

import atexit
import functools
import marshal
import os
import shlex
import socketserver
import sys
import tempfile
import threading
from pathlib import Path

from .forked import run_cco
from .sandbox import TIMEOUT_SECONDS

# It is called as `python -I -m cco_action ...`. It imports only what costs nothing to import.
_STAND_IN_PYTHON = """\
import _socket, marshal, posix, sys

args = sys.argv[4:]
stdin = sys.stdin.buffer.read() if "pre-receive" in args else b""
server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[0] + ".socket")
server.sendall(marshal.dumps((args, posix.getcwd(), posix.environ, stdin)))
server.shutdown(_socket.SHUT_WR)
with open(server.fileno(), "rb", closefd=False) as answer:
    code, stdout, stderr = marshal.loads(answer.read())
sys.stdout.buffer.write(stdout)
sys.stderr.buffer.write(stderr)
sys.exit(code)
"""


class _Call(socketserver.StreamRequestHandler):
    def handle(self):
        args, cwd, env, stdin = marshal.loads(self.rfile.read())
        variables = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        self.wfile.write(marshal.dumps(run_cco(args, cwd, variables, stdin, TIMEOUT_SECONDS)))


@functools.cache
def _stand_in_python():
    folder = tempfile.TemporaryDirectory(prefix="cco-relay-")
    atexit.register(folder.cleanup)
    python = Path(folder.name, "python")
    Path(f"{python}.py").write_text(_STAND_IN_PYTHON)
    # A `#!` line cannot name a Python whose path is long or has a space.
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -S "$0.py" "$@"\n')
    python.chmod(0o755)
    server = socketserver.UnixStreamServer(f"{python}.py.socket", _Call)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": None}, daemon=True).start()
    return str(python)


def _pose_as(python):
    sys.executable = python


def through_the_relay():
    """A `prepare` for `cco install`, after which its hook starts no cco of its own."""
    return functools.partial(_pose_as, _stand_in_python())
