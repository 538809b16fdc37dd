"""Make a release's record from its readers' progress files: who read what, and who found what."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from qa_gate.errors import InputError
from qa_gate.inspection.importers.progress_file import (
    Noted,
    ProgressFile,
    Release,
    Tick,
    read_progress,
)
from qa_gate.inspection.records.record import MAX_FINDINGS, Defect, Note, Record, person
from qa_gate.inspection.reviews.duplicates import Report, group_duplicates
from qa_gate.text import shortened

_LONGEST_TITLE = 200


class ReadersNote(NamedTuple):
    reader: str
    note: Noted


@dataclass(frozen=True)
class TeamReading:
    files: Sequence[ProgressFile]
    """The latest of each reader who has begun."""
    left_out: Mapping[Path, str]
    """The other files, each with the reason."""

    @property
    def release(self) -> Release:
        return self.files[0].release

    @property
    def name(self) -> str:
        return f"release-{self.release.head[:7]}"

    @cached_property
    def read(self) -> list[Tick]:
        """What anyone read, the riskiest first."""
        ticks = {tick.key: tick for file in self.files for tick in file.read}
        return sorted(ticks.values(), key=lambda t: (-t.expected_defects, t.path, t.line))

    @cached_property
    def readers(self) -> dict[str, list[str]]:
        """Of each key."""
        readers = defaultdict(list)
        for file in self.files:
            for key in {tick.key for tick in file.read}:
                readers[key].append(file.reader)
        return dict(readers)

    @property
    def unread(self) -> int:
        listed = max(file.release.listed for file in self.files)
        return max(0, listed - sum(tick.kind != "unlisted" for tick in self.read))

    @cached_property
    def defects(self) -> list[list[ReadersNote]]:
        """The notes that are taken for each defect, in the order of the code."""
        notes = [ReadersNote(file.reader, note) for file in self.files for note in file.defects]
        if len(notes) > MAX_FINDINGS:
            raise InputError(f"The files hold over {MAX_FINDINGS:,} notes. Import fewer at once.")
        notes.sort(key=lambda each: (each.note.path, each.note.line))
        reports = [Report(by, n.text, n.path, n.line, n.code or None) for by, n in notes]
        return [[notes[index] for index in group] for group in group_duplicates(reports)]

    @property
    def near_misses(self) -> list[list[ReadersNote]]:
        """For each place where a reader's note may yet be the same as another's, those notes."""
        in_place = defaultdict(list)
        for notes in self.defects:
            if len(notes) < len(self._readers_of(notes)) or len(notes) == 1:
                in_place[notes[0].note.key].append(notes[0])
        return [own for own in in_place.values() if len({each.reader for each in own}) > 1]

    @cached_property
    def record(self) -> Record:
        """Its size and risk are those of what was read, since it can speak of nothing else."""
        lines = sum(tick.lines for tick in self.read)
        risk = sum(tick.expected_defects for tick in self.read)
        if not lines or not risk:
            raise InputError(
                "No place is ticked in these files. Tick what you have read, and save again."
            )
        release, sample = self.release, None
        if lines < release.lines:
            sample = {
                "share_of_lines": lines / release.lines,
                "share_of_risk": risk / max(risk, release.expected_defects),
            }
        return Record(reviewers=(), defects=()).with_values(
            commit=release.head,
            base=release.base,
            files=list(dict.fromkeys(tick.path for tick in self.read)),
            changed_lines=lines,
            expected_defects=round(risk, 3),
            sample=sample,
            date=max(file.saved for file in self.files).astimezone(UTC).date(),
            independent=all(file.independent for file in self.files),
            reviewers=[file.reader for file in self.files],
            parts=self._parts(),
            defects=list(map(self._defect, self.defects)),
        )

    def _parts(self) -> list[dict[str, object]]:
        by_readers = defaultdict(list)
        for tick in self.read:
            by_readers[tuple(self.readers[tick.key])].append(tick)
        return [
            {
                "read_by": readers,
                "expected_defects": round(sum(tick.expected_defects for tick in ticks), 5),
                "places": [f"{tick.path}:{tick.line} {tick.name}" for tick in ticks],
            }
            for readers, ticks in sorted(by_readers.items())
        ]

    def _readers_of(self, notes: Sequence[ReadersNote]) -> tuple[str, ...]:
        names = {name for by, note in notes for name in (by, *self.readers.get(note.key, ()))}
        return tuple(sorted(names, key=person))

    def _defect(self, notes: Sequence[ReadersNote]) -> Defect:
        first = notes[0].note
        title = shortened(" ".join(first.text.split()), _LONGEST_TITLE)
        words = tuple(Note(by=by, line=note.line, text=note.text) for by, note in notes)
        return Defect(
            title=title,
            file=first.path,
            line=first.line,
            found_by=tuple(sorted((each.reader for each in notes), key=person)),
            read_by=self._readers_of(notes),
            noted=words if len(notes) > 1 or title != first.text.strip() else (),
        )


def import_progress(paths: Sequence[Path]) -> TeamReading:
    files = {path: read_progress(path) for path in paths}
    _require_one_release(files)
    latest = {
        person(files[path].reader): path for path in sorted(files, key=lambda p: files[p].saved)
    }
    left_out = {}
    for path, file in files.items():
        if (later := latest[person(file.reader)]) != path:
            left_out[path] = f"{file.reader} saved {later} later"
        elif not (file.read or file.defects):
            left_out[path] = f"{file.reader} has read nothing yet"
    return TeamReading([files[p] for _, p in sorted(latest.items()) if p not in left_out], left_out)


def _require_one_release(files: Mapping[Path, ProgressFile]) -> None:
    """The file that is named is the one that differs from most."""
    ranges = {path: (file.release.base, file.release.head) for path, file in files.items()}
    votes = Counter(ranges.values())
    usual = max(ranges, key=lambda path: votes[ranges[path]])
    for path, (base, head) in ranges.items():
        both = f"it is of {files[path].release}, and {usual} is of {files[usual].release}"
        if base != ranges[usual][0]:
            raise InputError(f"{path} is from another release: {both}. Leave one out.")
        if head != ranges[usual][1]:
            raise InputError(
                f"{path} is from another release, or another state of this one: {both}. "
                "Leave one out, or have its reader open the newer page and save again."
            )
