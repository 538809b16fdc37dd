"""What an import of progress files did, so that the lead can check it."""

from collections.abc import Iterator, Sequence

from qa_gate.inspection.importers.progress import ReadersNote, TeamReading
from qa_gate.text import counted, printable, quoted

_LONGEST_NOTE = 120


def render_team_reading(reading: TeamReading) -> str:
    return "\n".join(map(printable, _lines(reading)))


def _lines(reading: TeamReading) -> Iterator[str]:
    yield f"In {reading.release}:"
    for file in reading.files:
        read, noted = counted(len(file.read), "place"), counted(len(file.defects), "defect")
        yield f"- {file.reader} read {read} and noted {noted}."
    for path, reason in reading.left_out.items():
        yield f"Left out {path}: {reason}."
    if reading.unread:
        yield f"Nobody has read {reading.unread:,} of the list, which the record leaves out."
    if saw := [file.reader for file in reading.files if not file.independent]:
        yield f"The overlap is not used, since {', '.join(saw)} read on after seeing others' notes."
    elif all(len(readers) == 1 for readers in reading.readers.values()):
        yield "No place was read twice, so the estimate has no overlap to go by. See --readers 2."
    if joined := [notes for notes in reading.defects if len(notes) > 1]:
        yield "Taken as one defect. If it is two, list each in the record with its own `found_by`:"
        yield from _groups(joined)
    if reading.near_misses:
        yield "Kept apart. If two are the same, keep one in the record, with both in `found_by`:"
        yield from _groups(reading.near_misses)


def _groups(groups: Sequence[Sequence[ReadersNote]]) -> Iterator[str]:
    for notes in groups:
        yield f"- {notes[0].note.path}"
        for reader, note in notes:
            yield f"    line {note.line}, {reader}: {quoted(note.text, _LONGEST_NOTE)}"
