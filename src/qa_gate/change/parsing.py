"""Get the units of changes or of a tree, parsing only what the cache has not seen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Self

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.change.cutting import units_of_change, units_of_file
from qa_gate.change.unit import Unit
from qa_gate.git.diffs import CodeFile, FileDiff
from qa_gate.git.objects import Objects
from qa_gate.progress import Progress
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind, PathRules, content_kind
from qa_gate.source.languages import Language
from qa_gate.source.outline.functions import Function, Outline
from qa_gate.workers import map_on_cores

_FILES_AT_ONCE = 4000
_BYTES_A_SECOND = 1.5e6
"""About what parsers read. Cutting a parsed change into units is five times as fast."""

Contents = Mapping[str, bytes]


class ParsedFile(NamedTuple):
    units: list[Unit]
    kind: Kind = Kind.CODE
    """What its content shows it to be."""
    problem: str | None = None
    """Why its functions could not be told apart."""
    functions: int = 0

    def as_data(self) -> list[Any]:
        return [[unit.as_data() for unit in self.units], *self[1:]]

    @classmethod
    def from_data(cls, data: list[Any]) -> Self:
        units, kind, *rest = data
        return cls(list(map(Unit.from_data, units)), Kind(kind), *rest)


@dataclass(frozen=True)
class Parser:
    objects: Objects
    cache: Cache
    rules: PathRules
    progress: Progress

    def changes(self, changes: Sequence[Sequence[FileDiff]]) -> list[list[ParsedFile]]:
        keys = [self._key("change", files) for files in changes]
        jobs = dict(zip(keys, changes, strict=True))
        found = dict(zip(jobs, self.cache.each(jobs, self._parse_changes), strict=True))
        return [list(map(ParsedFile.from_data, found[key])) for key in keys]

    def tree(self, files: Sequence[CodeFile]) -> Iterator[ParsedFile]:
        """Lazily, so that the caller works on one file while the next are parsed."""
        for start in range(0, len(files), _FILES_AT_ONCE):
            batch = files[start : start + _FILES_AT_ONCE]
            jobs = {self._key(code.file.path, [code]): code for code in batch}
            for done, data in enumerate(self.cache.each(jobs, self._parse_files), start + 1):
                self.progress("Measuring complexity", done, len(files))
                yield ParsedFile.from_data(data)

    def _key(self, name: str, files: Sequence[FileDiff | CodeFile]) -> str:
        inputs = [
            (file.old_blob, file.blob, language.name, self.rules.included(file.path))
            for file, language, *_ in files
        ]
        return Stage.ANALYSIS.key(name, inputs)

    def _parse_files(self, files: list[CodeFile]) -> Iterator[list[Any]]:
        contents = self.objects.read(file.blob for file, _ in files)
        jobs = [
            (contents[file.blob], language, self.rules.included(file.path))
            for file, language in files
        ]
        return map_on_cores(_parse_whole, jobs, _seconds(contents.values()))

    def _parse_changes(self, changes: list[Sequence[FileDiff]]) -> Iterator[list[Any]]:
        diffs = [diff for files in changes for diff in files]
        contents = self.objects.read(blob for diff in diffs for blob in diff.file.blobs)
        kinds = {
            file: _kind(contents[file.blobs[0]], self.rules.included(file.path))
            for file, _, _ in diffs
        }
        outlines = self._outlines(
            [each for each in diffs if kinds[each.file] is Kind.CODE], contents
        )

        def outline_in(diff: FileDiff, blob: str) -> Outline:
            # A change must not see a version that was parsed only for another in its batch.
            return outlines[blob, diff.language] if blob in _versions_read(diff) else Outline()

        def sides(diff: FileDiff) -> tuple[FileDiff, Document, Document]:
            old, new = (
                Document(contents.get(blob, b""), diff.language, outline_in(diff, blob))
                for blob in (diff.file.old_blob, diff.file.blob)
            )
            return diff, old, new

        jobs = [
            ([sides(diff) for diff in files if kinds[diff.file] is Kind.CODE],) for files in changes
        ]
        results = map_on_cores(units_of_change, jobs, _seconds(contents.values()) / 5)
        for files, units in zip(changes, map(iter, results), strict=True):
            parsed = []
            for diff in files:
                kind, own, (functions, problem) = kinds[diff.file], [], Outline()
                if kind is Kind.CODE:
                    own, (functions, problem) = next(units), outline_in(diff, diff.file.blob)
                parsed.append(ParsedFile(own, kind, problem, len(functions)).as_data())
            yield parsed

    def _outlines(
        self, diffs: Sequence[FileDiff], contents: Contents
    ) -> Mapping[tuple[str, Language], Outline]:
        """By blob and language."""
        jobs = {}
        for diff in diffs:
            for blob in _versions_read(diff):
                key = Stage.ANALYSIS.key("outline", blob, diff.language.name)
                jobs[key] = (diff.file.path, blob, diff.language)
        # A file's versions go to one worker, which then parses only the parts that differ.
        jobs = dict(sorted(jobs.items(), key=lambda job: job[1][0]))

        def parse(versions: list[tuple[str, str, Language]]) -> Iterator[Outline]:
            by_file = [
                ([(contents[blob], language) for _, blob, language in own],)
                for _, own in groupby(versions, key=lambda version: version[0])
            ]
            seconds = _seconds(own[0][0] for (own,) in by_file)
            for done, found in enumerate(map_on_cores(_outline_each, by_file, seconds), 1):
                self.progress("Measuring complexity", done, len(by_file))
                yield from found

        found = zip(jobs.values(), self.cache.each(jobs, parse), strict=True)
        return {
            job[1:]: Outline(tuple(map(Function._make, functions)), problem)
            for job, (functions, problem) in found
        }


def _versions_read(diff: FileDiff) -> Sequence[str]:
    """The blobs to parse. An old version is needed only if the file lost lines."""
    if any(hunk.old_count for hunk in diff.hunks):
        return diff.file.blobs
    return diff.file.blobs[:1] if diff.hunks else ()


def _seconds(contents: Iterable[bytes]) -> float:
    return sum(map(len, contents)) / _BYTES_A_SECOND


def _kind(content: bytes, included: bool) -> Kind:
    kind = content_kind(content)
    return Kind.CODE if included and kind in (Kind.GENERATED, Kind.MINIFIED) else kind


def _parse_whole(content: bytes, language: Language, included: bool) -> list[Any]:
    if (kind := _kind(content, included)) is not Kind.CODE:
        return ParsedFile([], kind).as_data()
    document = Document(content, language)
    functions, problem = document.outline
    return ParsedFile(units_of_file(document), kind, problem, len(functions)).as_data()


def _outline_each(versions: list[tuple[bytes, Language]]) -> list[Outline]:
    return [Document(*version).outline for version in versions]
