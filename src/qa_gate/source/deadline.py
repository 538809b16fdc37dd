"""When to give up parsing a file."""

import time

# The last resort, far above what real code needs, so that only a parser that hangs meets it.
_CPU_SECONDS = 2.0
_CPU_SECONDS_PER_BYTE = 20e-6
TOO_SLOW = "the parser did not finish"


class UnparsableError(Exception):
    """Its message says why, to follow a file's name."""


def deadline_for(content: bytes) -> float:
    """The `time.thread_time()` at which to give up parsing it."""
    return time.thread_time() + _CPU_SECONDS + _CPU_SECONDS_PER_BYTE * len(content)
