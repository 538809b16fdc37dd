"""Search the text of many files with one git process."""

import re
from collections.abc import Mapping, Sequence

from qa_gate.git.command import GitError
from qa_gate.git.objects import Objects

_NOTHING_FOUND = 1
"""The exit status of `git grep`."""


def lines_with(objects: Objects, blobs: Mapping[str, str], word: str) -> list[tuple[str, str]]:
    """Each line that holds this text, in any case, with the path that `blobs` gives its file."""
    return _grep(objects, blobs, [word], "-i")


def files_with(
    objects: Objects, blobs: Mapping[str, str], words: Sequence[str]
) -> dict[str, list[str]]:
    """For each of these whole words, the paths of the files that hold it."""
    found: dict[str, dict[str, None]] = {word: {} for word in words}
    # git prints `list.c` once, also where `list` is searched for.
    within = {outer: [word for word in words if _holds(outer, word)] for outer in words}
    for path, printed in _grep(objects, blobs, words, "-w", "-o"):
        for word in within.get(printed, ()):
            found[word][path] = None
    return {word: list(paths) for word, paths in found.items()}


def _holds(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def _grep(
    objects: Objects, blobs: Mapping[str, str], words: Sequence[str], *options: str
) -> list[tuple[str, str]]:
    paths = list(blobs)
    # Under numbers, no path needs quoting, and a file and a folder may share a name.
    tree = objects.write_tree({str(number): blobs[path] for number, path in enumerate(paths)})
    patterns = b"".join(map(_encoded, words))
    try:
        found = objects.run("grep", "-I", *options, "-F", "-z", "-f-", tree, stdin=patterns)
    except GitError as error:
        if error.status != _NOTHING_FOUND:
            raise
        return []
    rows = (row.partition("\0") for row in found.decode(errors="replace").split("\n")[:-1])
    return [(paths[int(name.rpartition(":")[2])], line) for name, _, line in rows]


def _encoded(word: str) -> bytes:
    return word.encode(errors="surrogateescape") + b"\n"
