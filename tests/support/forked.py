"""Runs one cco command in a new fork of a process that has imported cco.

A new Python spends most of a short command on imports. A fork skips them, and still has its own
environment, folder, signals and streams. It ends with its command, so no command sees what another left.
"""

import functools
import multiprocessing
import multiprocessing.forkserver
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from cco_action.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "support.faulty", "support.warm"])


def run_cco(args, cwd, env, stdin, timeout, prepare=None):
    """Returns the exit code, and the bytes of stdout and stderr. The fork first calls `prepare`, a picklable."""
    _start_warm_process()
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_bytes(stdin)
        fork = _FORKS.Process(target=_be_cco, args=(args, cwd, env, streams, prepare), daemon=True)
        fork.start()
        fork.join(timeout)
        if fork.is_alive():
            fork.kill()
            raise TimeoutError(f"cco {args} did not end")
        return fork.exitcode, streams[1].read_bytes(), streams[2].read_bytes()


@functools.cache
def _start_warm_process():
    # The fork server does not inherit sys.path. Without this, every fork would import `support` anew.
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
        multiprocessing.forkserver.ensure_running()


def _be_cco(args, cwd, env, streams, prepare):
    for number, (path, mode) in enumerate(zip(streams, ("rb", "wb", "wb"), strict=True)):
        with path.open(mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    multiprocessing.current_process().daemon = False  # a daemon may not start the workers of an audit
    sys.argv = ["cco", *args]
    if prepare:
        prepare()
    sys.exit(main())
