"""Runs cco's command line in a fork of a process that has imported it.

A new Python spends most of a short command on imports. A fork skips them, and still has its own
environment, folder, signals and streams.
"""

import functools
import gc
import multiprocessing
import multiprocessing.forkserver
import os
import pkgutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import cco_action
from cco_action.cli.main import main

_MODULES = [each.name for each in pkgutil.walk_packages(cco_action.__path__, "cco_action.")]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", __name__, *(name for name in _MODULES if "__main__" not in name)])


@functools.cache
def _start_warm_process():
    # The fork server does not inherit sys.path. Without this, every fork would import `support` anew.
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
        multiprocessing.forkserver.ensure_running()


def run_cco(args, cwd, env, stdin, timeout):
    """Returns the exit code, and the bytes of stdout and stderr."""
    _start_warm_process()
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_bytes(stdin)
        process = _FORKS.Process(target=_become_cco, args=(args, cwd, env, streams))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise TimeoutError(f"cco {args} did not end")
        return process.exitcode, streams[1].read_bytes(), streams[2].read_bytes()


def _become_cco(args, cwd, env, streams):
    gc.freeze()  # a collection would touch, and so copy, every page of the warm process
    for number, (path, mode) in enumerate(zip(streams, ("rb", "wb", "wb"), strict=True)):
        with path.open(mode) as file:
            os.dup2(os.dup(file.fileno()), number)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv = ["cco", *args]
    sys.exit(main())
