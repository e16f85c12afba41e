"""Judges merged changes on several processors, since reading their tests keeps one busy."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor

from cco_action.engine.judge.replay import ReplayJob, judge_jobs
from cco_action.git.process import Git
from cco_action.model.finding import Finding
from cco_action.policy.document import Document
from cco_action.policy.model import Link, Policy

# Neighbours in the history go to one worker, whose readers then know the files that they share.
_JOBS_IN_A_CHUNK = 8

_worker_policy = Policy({})


def judge_in_pool(
    git: Git, policy: Policy, jobs: Sequence[ReplayJob], workers: int
) -> Generator[list[Finding], None, None]:
    """The findings of each job, in their order."""
    chunks = [jobs[start : start + _JOBS_IN_A_CHUNK] for start in range(0, len(jobs), _JOBS_IN_A_CHUNK)]
    pool = ProcessPoolExecutor(
        workers,
        initializer=_start_worker,
        initargs=(policy.documents, policy.links, policy.floors, gc.get_threshold()[0]),
    )
    try:
        for findings in pool.map(_judge_chunk, [git] * len(chunks), chunks):
            yield from findings
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(
    documents: Mapping[str, Document], links: Sequence[Link], floors: Sequence[Document], gc_threshold: int
) -> None:
    global _worker_policy
    _worker_policy = Policy(documents, links, floors)
    gc.set_threshold(gc_threshold)  # a worker that is not forked starts with the default
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    """The pool's workers would wait for ever for a parent that was killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _judge_chunk(git: Git, jobs: Sequence[ReplayJob]) -> list[list[Finding]]:
    return list(judge_jobs(git, _worker_policy, jobs))
