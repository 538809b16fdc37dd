"""Spread work over the cores, when there is enough of it to pay for the processes."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Job = TypeVar("Job")
Result = TypeVar("Result")

CORES = min(8, len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)
"""Those that this process may use, which can be fewer than the machine has."""
_WORTH_PROCESSES = 0.3
"""Seconds of work below which starting processes costs more than it saves."""
_SECONDS_A_MESSAGE = 0.03
"""Short jobs travel together, so that each message to a worker holds about this much work."""
_SECONDS_TO_SEND = 1
_working = threading.Event()


def is_worth_processes(jobs: int, seconds: float) -> bool:
    """Never inside a worker, whose cores are taken already."""
    return seconds >= _WORTH_PROCESSES and min(CORES, jobs) > 1 and not _working.is_set()


def map_on_cores(
    function: Callable[..., Result], jobs: Sequence[Sequence[Any]], seconds: float
) -> Iterator[Result]:
    """Each job is the arguments of one call, and `seconds` is a guess at the time of all of them.

    Results come in the jobs' order. Workers stay only a little ahead, which bounds memory.
    """
    if not is_worth_processes(len(jobs), seconds):
        yield from (function(*job) for job in jobs)
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    size = max(1, min(len(jobs) // (8 * CORES), round(_SECONDS_A_MESSAGE * len(jobs) / seconds)))
    running: deque[Future[list[Result]]] = deque()
    # The options end first, and with them any job that is still running.
    with ExitStack() as ending, worker_options() as options:
        pool = ProcessPoolExecutor(min(CORES, len(jobs)), **options)
        ending.callback(pool.shutdown, cancel_futures=True)
        for start in range(0, len(jobs), size):
            running.append(pool.submit(_call_each, function, jobs[start : start + size]))
            if len(running) > 3 * CORES:
                yield from running.popleft().result()
        while len(running) > 1:
            yield from running.popleft().result()
        last = running.pop().result()
        pool.shutdown()
    yield from last


def map_on_threads(function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """For work that is mostly git's or NumPy's, which lets other threads run."""
    if len(jobs) < 2:
        return list(map(function, jobs))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, jobs))


def _call_each(function: Callable[..., Result], jobs: Sequence[Sequence[Any]]) -> list[Result]:
    _working.set()
    try:
        return [function(*job) for job in jobs]
    finally:
        _working.clear()


@contextmanager
def worker_options() -> Iterator[dict[str, Any]]:
    """With these, a pool's workers leave Ctrl-C to this process, and end when the block does.

    They watch a pipe, since that closes even when this process is killed.
    """
    from multiprocessing import Pipe

    # A new interpreter would import from the current folder, which holds the repository's code.
    usual = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    lifeline, own_end = Pipe(duplex=False)
    try:
        with lifeline, own_end:
            yield {"initializer": _follow, "initargs": (lifeline, own_end)}
    finally:
        os.environ["PYTHONSAFEPATH"] = usual


def _follow(lifeline: "Connection", parents_end: "Connection") -> None:
    def end_with_parent() -> None:
        try:
            lifeline.recv()
        finally:
            # To end halfway through sending a result would leave the parent waiting for the rest.
            _working.wait(_SECONDS_TO_SEND)
            os._exit(1)

    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def rare_collection() -> Iterator[None]:
    """Commands make millions of objects and few cycles. Searching for those is slow."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000, 100, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
