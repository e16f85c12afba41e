"""Share a scan between two processes.

Scans are most of a run's own time in a large tree. On two cores, one process takes about 1.6 times as long
as two. Threads do not help: they spend the time handing the interpreter to each other.
"""

import marshal
import os
from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn, TypeVar

_Share = TypeVar("_Share")
_Output = TypeVar("_Output")


def in_two_processes(work: Callable[[_Share], _Output], first: _Share, second: _Share) -> list[_Output]:
    """Do `second` in a fork, or here if that fails. A result must be made of built-in types."""
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader, open(write_end, "wb") as writer:
        try:
            child = os.fork()
        except OSError:
            return [work(first), work(second)]
        if child == 0:
            _work_as_child(work, second, reader, writer)
        writer.close()
        try:
            first_result = work(first)
            answer = reader.read()
        finally:
            reader.close()
            _, status = os.waitpid(child, 0)
    if status != 0:
        return [first_result, work(second)]
    return [first_result, marshal.loads(answer)]


def _work_as_child(
    work: Callable[[_Share], Any], job: _Share, reader: BinaryIO, writer: BinaryIO
) -> NoReturn:
    """Do the fork's share and exit. It must never return or raise, or two processes would go on with the run."""
    status = 1
    try:
        reader.close()
        writer.write(marshal.dumps(work(job)))
        writer.close()
        status = 0
    finally:
        os._exit(status)
