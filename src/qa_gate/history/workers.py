"""Spread work over the cores, when there is enough of it to pay for the processes."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")

CORES = min(8, os.cpu_count() or 1)
_WORTH_PROCESSES = 0.3


def map_on_cores(
    function: Callable[..., Result], jobs: Sequence[Sequence[Any]], seconds: float
) -> Iterator[Result]:
    """Each job is the arguments of one call, and `seconds` is a guess at the time of all of them.

    Results come in the jobs' order. Workers stay only a little ahead, which bounds memory.
    """
    if seconds < _WORTH_PROCESSES or min(CORES, len(jobs)) < 2:
        yield from (function(*job) for job in jobs)
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    size = max(1, min(len(jobs) // (8 * CORES), round(0.03 * len(jobs) / seconds)))
    pool = ProcessPoolExecutor(min(CORES, len(jobs)), initializer=_follow_parent)
    running: deque[Future[list[Result]]] = deque()
    try:
        for start in range(0, len(jobs), size):
            running.append(pool.submit(_call_each, function, jobs[start : start + size]))
            if len(running) > 3 * CORES:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _call_each(function: Callable[..., Result], jobs: Sequence[Sequence[Any]]) -> list[Result]:
    return [function(*job) for job in jobs]


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
