"""Parse what `git diff-tree` prints."""

from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.git.paths import decode_path
from qa_gate.patterns import regex

_FILE = regex(rb"a/(\d+) ")
_HUNK = regex(rb"\n@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@(.*)((?:\n-.*)*+)(?:\n\\.*)?+((?:\n\+.*)*+)")


class Hunk(NamedTuple):
    """Lines count from 1. An empty side starts at the line that follows the gap."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    section: bytes
    """git's guess at the enclosing function."""
    old_text: bytes
    new_text: bytes


class PathChange(NamedTuple):
    """The blob and the mode are empty on the side where the file does not exist."""

    old_path: str
    path: str
    old_mode: str
    mode: str
    old_blob: str
    blob: str

    @property
    def blobs(self) -> list[str]:
        """Those that exist, the new one first."""
        return [blob for blob in (self.blob, self.old_blob) if blob]


def parse_patch(patch: bytes) -> Iterator[tuple[int, list[Hunk] | None]]:
    """The hunks of each file in a `-U0` patch of files named by number; None if it is binary."""
    # Each line of content starts with a sign, so none can pass for a header.
    for text in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        hunks = parse_hunks(text)
        if number := _FILE.match(text):
            yield int(number[1]), None if not hunks and b"\nBinary files " in text else hunks


def parse_hunks(patch: bytes) -> list[Hunk]:
    return [
        Hunk(
            int(old_start) + (old_count == b"0"),
            int(old_count or 1),
            int(new_start) + (new_count == b"0"),
            int(new_count or 1),
            section,
            old and old[2:].replace(b"\n-", b"\n") + b"\n",
            new and new[2:].replace(b"\n+", b"\n") + b"\n",
        )
        for old_start, old_count, new_start, new_count, section, old, new in _HUNK.findall(patch)
    ]


def parse_raw(output: bytes) -> list[list[PathChange]]:
    """The changed paths under each header of `--stdin --always --raw -z`.

    A combined diff gives the change from the merge's last parent.
    """
    listings: list[list[PathChange]] = []
    fields = iter(decode_path(output).split("\0"))
    for field in fields:
        # A commit's header is a field of its own; that of two trees ends in a newline.
        while field and not field.startswith(":"):
            listings.append([])
            field = field.partition("\n")[2]
        if not field:
            continue
        facts = field.lstrip(":").split(" ")
        sides = len(facts) // 2
        old_mode, mode = facts[sides - 2 : sides]
        old_blob, blob, status = facts[-3:]
        if old_mode == "000000":
            old_mode = old_blob = ""
        if mode == "000000":
            mode = blob = ""
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        listings[-1].append(PathChange(old_path, path, old_mode, mode, old_blob, blob))
    return listings


def raw_headers(output: bytes) -> list[str]:
    """The commit above each listing of `parse_raw`, where there are no renames."""
    headers, fields = [], iter(output.split(b"\0")[:-1])
    for field in fields:
        if field.startswith(b":"):
            next(fields)
        else:
            headers.append(field.decode())
    return headers
