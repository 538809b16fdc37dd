"""How much a change does to configuration, dependency lists and text."""

from collections.abc import Iterable

from qa_gate.change.analysed import AnalysedFile
from qa_gate.history.store.records import EditSize
from qa_gate.patterns import regex
from qa_gate.source.kinds.names import is_lock_file

_VERSION_OR_HASH = regex(rb"[-+~^=<>]*\b(?:v?\d+(?:\.\w+)+[-+.\w]*|v\d+|[0-9a-f]{32,})")


def settings_size(files: Iterable[AnalysedFile]) -> EditSize:
    """Its distinct lines, but for those that only take a new version. A tool writes lock files."""
    sides: tuple[set[bytes], set[bytes]] = set(), set()
    for hunk in (hunk for file in files if not is_lock_file(file.path) for hunk in file.hunks):
        for lines, text in zip(sides, (hunk.old_text, hunk.new_text), strict=True):
            lines.update(map(bytes.strip, _VERSION_OR_HASH.sub(b"", text).split(b"\n")))
    added, deleted = len(sides[1] - sides[0] - {b""}), len(sides[0] - sides[1] - {b""})
    return EditSize(added, deleted, 0, min(1, added + deleted))
