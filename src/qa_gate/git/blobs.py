"""Read many blobs one at a time, with few git processes and little memory."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate

from qa_gate.git.objects import Objects
from qa_gate.source.kinds import MAX_SOURCE_BYTES

_BYTES_AT_ONCE, _BATCHES_HELD = 8 * 2**20, 4


class Blobs:
    """Nothing is read until one is asked for. Those that follow it are then read with it."""

    def __init__(
        self, objects: Objects, blobs: Iterable[str], sizes: Mapping[str, int] | None = None
    ) -> None:
        """`sizes` has those of all the blobs, if the caller knows them."""
        self._objects = objects
        self._blobs = list(blobs)
        if sizes is not None:
            self.sizes = {blob: sizes[blob] for blob in self._blobs}
        # Product code and its tests are read by turns.
        self._held: deque[dict[str, bytes]] = deque(maxlen=_BATCHES_HELD)

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Of those that the clone has."""
        return self._objects.sizes(self._blobs)

    @cached_property
    def _batches(self) -> dict[str, list[str]]:
        """For each readable blob, all that are read with it."""
        readable = {blob: size for blob, size in self.sizes.items() if size <= MAX_SOURCE_BYTES}
        batches: dict[int, list[str]] = defaultdict(list)
        for blob, total in zip(readable, accumulate(readable.values()), strict=True):
            batches[total // _BYTES_AT_ONCE].append(blob)
        return {blob: batch for batch in batches.values() for blob in batch}

    def read(self, blob: str) -> bytes | None:
        """None if it is too large, or not in the clone."""
        if blob in self._batches and not any(blob in batch for batch in self._held):
            self._held.append(self._objects.read(self._batches[blob]))
        return next((batch[blob] for batch in self._held if blob in batch), None)
