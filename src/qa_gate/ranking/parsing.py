"""Get the units of changes or of a tree, parsing only what the cache has not seen."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from qa_gate.history.cache import Cache, key_of
from qa_gate.history.diffs import CodeFile, FileDiff
from qa_gate.history.objects import Objects
from qa_gate.history.progress import Progress, no_progress
from qa_gate.history.workers import map_on_cores
from qa_gate.ranking.units import Unit, units_of_change, units_of_file
from qa_gate.source.code import Source
from qa_gate.source.functions import Function, Outline, outline
from qa_gate.source.kinds import Kind, PathRules, content_kind
from qa_gate.source.languages import Language

_FILES_AT_ONCE = 4000


class ParsedFile(NamedTuple):
    units: list[Unit]
    skipped: str | None = None
    """What its content shows it to be, if that is not code."""
    problem: str | None = None
    """Why its functions could not be told apart."""


@dataclass(frozen=True)
class Parser:
    objects: Objects
    cache: Cache
    rules: PathRules
    progress: Progress

    def quietly(self) -> "Parser":
        return replace(self, progress=no_progress)

    def changes(self, changes: Sequence[Sequence[FileDiff]]) -> list[list[ParsedFile]]:
        keys = [self._key("change", files) for files in changes]
        known = self.cache.recall(keys)
        new = {key: files for key, files in zip(keys, changes, strict=True) if key not in known}
        diffs = [diff for files in new.values() for diff in files]
        contents = self.objects.read(
            blob for diff in diffs for blob in (diff.file.old_blob, diff.file.blob) if blob
        )
        kinds = {diff.file: self._skipped(diff, contents) for diff in diffs}
        outlines = self._outlines([diff for diff in diffs if not kinds[diff.file]], contents)

        def source(blob: str, diff: FileDiff) -> Source:
            found = outlines.get((blob, diff.language.name))
            return Source(contents.get(blob, b""), found.functions if found else ())

        jobs = [
            [
                (diff, source(diff.file.old_blob, diff), source(diff.file.blob, diff))
                for diff in files
                if not kinds[diff.file]
            ]
            for files in new.values()
        ]
        results = map_on_cores(units_of_change, list(zip(jobs)), _seconds(contents.values()) / 5)
        fresh = {}
        for (key, files), result in zip(new.items(), map(iter, results), strict=True):
            parsed = []
            for file, language, _ in files:
                found = outlines.get((file.blob, language.name))
                units = [] if kinds[file] else next(result)
                parsed.append(ParsedFile(units, kinds[file], found.problem if found else None))
            fresh[key] = json.dumps(parsed).encode()
        self.cache.remember(fresh)
        known |= fresh
        return [[_parsed_file(*file) for file in json.loads(known[key])] for key in keys]

    def tree(self, files: Sequence[CodeFile]) -> Iterator[ParsedFile]:
        """Lazily, so that the caller works on one file while the next are parsed."""
        for start in range(0, len(files), _FILES_AT_ONCE):
            batch = files[start : start + _FILES_AT_ONCE]
            keys = [self._key("file", [file]) for file in batch]
            known = self.cache.recall(keys)
            new = [file for key, file in zip(keys, batch, strict=True) if key not in known]
            contents = self.objects.read(file.blob for file, _ in new)
            jobs = [
                (contents[file.blob], language, self.rules.included(file.path))
                for file, language in new
            ]
            results = map_on_cores(_parse_whole, jobs, _seconds(contents.values()))
            fresh = {}
            for done, key in enumerate(keys, start + 1):
                if key not in known:
                    fresh[key] = next(results)
                    self.progress("Measuring complexity", done, len(files))
                yield _parsed_file(*json.loads(known.get(key) or fresh[key]))
            self.cache.remember(fresh)

    def _key(self, scope: str, files: Sequence[FileDiff | CodeFile]) -> str:
        inputs = [
            (file.old_blob, file.blob, language.name, self.rules.included(file.path))
            for file, language, *_ in files
        ]
        return key_of(scope, inputs)

    def _skipped(self, diff: FileDiff, contents: dict[str, bytes]) -> str | None:
        file = diff.file
        return _not_code(contents[file.blob or file.old_blob], self.rules.included(file.path))

    def _outlines(
        self, diffs: Sequence[FileDiff], contents: dict[str, bytes]
    ) -> dict[tuple[str, str], Outline]:
        """The old version is parsed only to learn which functions lost lines."""
        wanted = {}
        for diff in diffs:
            if diff.file.blob and diff.hunks:
                wanted[diff.file.blob, diff.language.name] = diff
                if any(hunk.old_count for hunk in diff.hunks):
                    wanted[diff.file.old_blob, diff.language.name] = diff
        keys = {source: key_of("outline", source) for source in wanted}
        known = self.cache.recall(keys.values())
        # A file's versions go to one worker, which then parses only the parts that differ.
        new = defaultdict(list)
        for source, diff in wanted.items():
            if keys[source] not in known:
                new[diff.file.path, diff.language].append(source)
        jobs = [([contents[blob] for blob, _ in new[file]], file[1]) for file in new]
        results = map_on_cores(_outline_versions, jobs, _seconds(job[0][0] for job in jobs))
        fresh: dict[str, bytes] = {}
        for done, (sources, packed) in enumerate(zip(new.values(), results, strict=True), 1):
            fresh.update(zip(map(keys.__getitem__, sources), packed, strict=True))
            self.progress("Measuring complexity", done, len(new))
        self.cache.remember(fresh)
        known |= fresh
        return {source: _outline(*json.loads(known[keys[source]])) for source in wanted}


def _seconds(contents: Iterable[bytes]) -> float:
    """Parsers read one to three megabytes a second."""
    return sum(map(len, contents)) / 1.5e6


def _not_code(content: bytes, included: bool) -> str | None:
    kind = content_kind(content)
    wanted_anyway = included and kind in (Kind.GENERATED, Kind.MINIFIED)
    return None if kind is Kind.CODE or wanted_anyway else str(kind)


def _parse_whole(content: bytes, language: Language, included: bool) -> bytes:
    if reason := _not_code(content, included):
        return json.dumps(ParsedFile([], reason)).encode()
    found = outline(content, language)
    units = units_of_file(Source(content, found.functions), language)
    return json.dumps(ParsedFile(units, None, found.problem)).encode()


def _parsed_file(units: list[list[object]], skipped: str | None, problem: str | None) -> ParsedFile:
    return ParsedFile(list(map(Unit._make, units)), skipped, problem)


def _outline_versions(versions: list[bytes], language: Language) -> list[bytes]:
    outlines = (outline(content, language) for content in versions)
    return [
        json.dumps([[list(vars(f).values()) for f in found.functions], found.problem]).encode()
        for found in outlines
    ]


def _outline(functions: list[tuple[str, int, int, int, int]], problem: str | None) -> Outline:
    return Outline(tuple(Function(*function) for function in functions), problem)
