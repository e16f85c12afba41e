"""Runs cco's command line in a fork of a process that has imported it.

A new Python spends most of a short command on imports. A fork skips them, and still has its own
environment, folder, signals and streams. A new fork in turn spends half of a short command on copying
pages, so one that a command leaves clean takes the next command too.
"""

import collections
import contextlib
import functools
import gc
import inspect
import multiprocessing
import multiprocessing.connection
import multiprocessing.forkserver
import os
import signal
import sys
import tempfile
import threading
from pathlib import Path
from unittest import mock

from cco_action.cli.main import main

_COMMANDS_PER_FORK = 200  # cco freezes its garbage as it ends

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "support.faulty", "support.warm"])

_idle_forks = collections.defaultdict(list)  # by their `prepare`


def run_cco(args, cwd, env, stdin, timeout, prepare=None):
    """Returns the exit code, and the bytes of stdout and stderr.

    A fork calls `prepare`, which must be picklable, before its first command. Commands with the same plain
    function may share a fork. Any other callable, such as a partial, gets a fork for this command alone.
    """
    fork = _fork_for(prepare)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_bytes(stdin)
        code = fork.run(args, cwd, env, streams, timeout)
        if fork.is_alive():
            _idle_forks[prepare].append(fork)
        return code, streams[1].read_bytes(), streams[2].read_bytes()


def _fork_for(prepare):
    if prepare and not inspect.isfunction(prepare):
        return _Fork(prepare, commands=1)
    try:
        return _idle_forks[prepare].pop()  # in one step, since hooks call from another thread
    except IndexError:
        return _Fork(prepare, _COMMANDS_PER_FORK)


@functools.cache
def _start_warm_process():
    # The fork server does not inherit sys.path. Without this, every fork would import `support` anew.
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
        multiprocessing.forkserver.ensure_running()


class _Fork:
    def __init__(self, prepare, commands):
        _start_warm_process()
        self._pipe, far_end = _FORKS.Pipe()
        self._process = _FORKS.Process(target=_serve, args=(far_end, prepare, commands), daemon=True)
        self._process.start()
        far_end.close()

    def is_alive(self):
        return self._process.is_alive()

    def run(self, args, cwd, env, streams, timeout):
        """A fork that stays sends the exit code. One that ends, or is killed, has it as its own."""
        self._pipe.send((args, cwd, env, streams))
        ready = multiprocessing.connection.wait([self._pipe, self._process.sentinel], timeout)
        if not ready:
            self._process.kill()
            raise TimeoutError(f"cco {args} did not end")
        if self._pipe in ready:
            with contextlib.suppress(EOFError):
                return self._pipe.recv()
        self._process.join()
        return self._process.exitcode


def _serve(pipe, prepare, commands):
    if prepare:
        prepare()
    at_the_start = _resources()
    for commands_left in reversed(range(commands)):
        try:
            call = pipe.recv()
        except EOFError:
            return
        code = _be_cco(*call)
        if not commands_left or _resources() != at_the_start:
            sys.exit(code)
        pipe.send(code)


def _resources():
    """What only the end of a process would clear away. A lock is an open file."""
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
    return set(os.listdir("/dev/fd")), threading.active_count(), handlers, _has_children()


def _has_children():
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def _be_cco(args, cwd, env, streams):
    for number, (path, mode) in enumerate(zip(streams, ("rb", "wb", "wb"), strict=True)):
        with path.open(mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv = ["cco", *args]
    gc.enable()  # a hook turns it off
    try:
        return main()
    except SystemExit as exit:
        return exit.code or 0
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
