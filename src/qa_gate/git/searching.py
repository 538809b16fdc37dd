"""Search the text of many files with one git process."""

from collections.abc import Mapping

from qa_gate.git.command import GitError
from qa_gate.git.objects import Objects

_NOTHING_FOUND = 1
"""The exit status of `git grep`."""


def lines_with(objects: Objects, blobs: Mapping[str, str], word: str) -> list[tuple[str, str]]:
    """Each line that holds this text, in any case, with the path that `blobs` gives its file."""
    paths = list(blobs)
    # Under numbers, no path needs quoting, and a file and a folder may share a name.
    tree = objects.write_tree({str(number): blobs[path] for number, path in enumerate(paths)})
    pattern = word.encode(errors="surrogateescape") + b"\n"
    try:
        found = objects.run("grep", "-I", "-i", "-F", "-z", "-f-", tree, stdin=pattern)
    except GitError as error:
        if error.status != _NOTHING_FOUND:
            raise
        return []
    rows = (row.partition("\0") for row in found.decode(errors="replace").split("\n")[:-1])
    return [(paths[int(name.rpartition(":")[2])], line) for name, _, line in rows]
