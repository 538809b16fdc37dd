"""Spread parsing over the cores, when there is enough of it to pay for the processes."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")

CORES = os.cpu_count() or 1
_WORTH_PROCESSES = 300_000


def map_on_cores(
    function: Callable[..., Result], jobs: Sequence[Sequence[Any]], source_bytes: int
) -> Iterator[Result]:
    """Each job is the arguments of one call. Results come in the jobs' order."""
    if source_bytes < _WORTH_PROCESSES or min(CORES, len(jobs)) < 2:
        yield from (function(*job) for job in jobs)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(CORES, len(jobs), 16), initializer=_follow_parent)
    try:
        chunk = max(1, len(jobs) // (32 * CORES))
        yield from pool.map(function, *zip(*jobs, strict=True), chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
