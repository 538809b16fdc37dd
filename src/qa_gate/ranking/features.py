"""What the models see. Ranking, the backtest and training all take their features from here."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa_gate.history.describe import PlacedEdit
from qa_gate.history.diffs import CodeFile
from qa_gate.history.history import History
from qa_gate.history.origins import Origins
from qa_gate.history.records import DAY, FILE_BITS, LINE_BITS, Change, Past, Version
from qa_gate.ranking.parsing import ParsedFile
from qa_gate.ranking.units import Spans, Unit
from qa_gate.source.languages import Language

Floats = NDArray[np.float64]
Features = dict[str, float]

_WORD = re.compile("[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_NEVER = 3650.0
_RECENT_DAYS = 180


@dataclass(frozen=True)
class Subject:
    """A file whose units are to be scored."""

    path: str
    old_path: str
    language: Language
    version: Version | None
    """At the base."""
    origins: Origins
    past: Past
    parsed: ParsedFile
    features: list[Features]
    """One for each unit."""

    def efforts(self, by_lines: bool) -> list[int]:
        by_lines = by_lines or not self.language.measured
        return [unit.size if by_lines else unit.complexity for unit in self.parsed.units]


def as_matrix(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> Floats:
    return np.array([[row[name] for name in names] for row in rows], float).reshape(-1, len(names))


def edit_features(change: Change, shape: tuple[int, int, int, int, int], past: Past) -> Features:
    """All that the diff stream knows of one file's edit, with no parsing.

    The gate's risk percentile rests on these, so none comes from a message that could be reworded.
    `shape` is the file's lines, its added and deleted lines of code, decisions and hunks.
    """
    lines, added, deleted, decisions, hunks = shape
    return _past_features(past, lines, change.time) | {
        "file_added": added,
        "file_deleted": deleted,
        "file_decisions": decisions,
        "file_hunks": hunks,
        "new_file": float(not past.changes),
        "change_files": change.files,
        "change_added": change.added,
        "change_deleted": change.deleted,
        "change_commits": change.commits,
        "tests_changed": float(change.tests_changed),
        "experience": change.experience,
    }


def features_of_edit(change: Change, placed: PlacedEdit) -> Features:
    edit = placed.edit
    shape = (placed.lines, len(edit.added), len(edit.deleted), edit.decisions, len(edit.diff.hunks))
    return edit_features(change, shape, placed.past)


def features_of_version(change: Change, made: Version, past: Past) -> Features:
    shape = (made.lines, made.added, made.deleted, made.decisions, made.hunks)
    return edit_features(change, shape, past)


def _past_features(past: Past, lines: int, time: int) -> Features:
    fading = past.fading(time)
    return {
        "file_lines": lines,
        "fix_density": 1000 * past.fixes / (lines + 50),
        "past_changes": past.changes,
        "past_fixes": past.fixes,
        "recent_changes": past.recent_changes * fading,
        "recent_fixes": past.recent_fixes * fading,
        "fix_rate": 10 * (past.fixes + 0.5) / (past.changes + 2),
        "file_age": _days(past.born, time) if past.changes else 0,
        "file_idle": _days(past.last_changed, time) if past.changes else 0,
    }


def _days(earlier: int, later: int) -> float:
    return min(_NEVER, max(0, later - earlier) / DAY)


def change_subjects(
    change: Change, edits: Sequence[PlacedEdit], parsed: Sequence[ParsedFile], history: History
) -> list[Subject]:
    """Those of a change's files that have units. `history` ends before the change."""
    units = [unit for file in parsed for unit in file.units]
    added = sum(unit.facts["added"] for unit in units)
    largest = max((unit.facts["added"] for unit in units), default=0)
    title, subjects = _words(change.title), []
    for placed, file in zip(edits, parsed, strict=True):
        if not file.units:
            continue
        diff, origins = placed.edit.diff, placed.old_origins
        shared = features_of_edit(change, placed) | {
            "file_units": len(file.units),
            "file_in_title": len(title & _words(diff.file.path.rpartition(".")[0][-40:])),
            "change_units": len(units),
            "change_is_fix": float(bool(change.fix_reason)),
            "file_share": 100 * len(placed.edit.added) / max(1, change.added),
        }
        rows = [
            shared
            | _unit_features(unit, diff.language)
            | _line_history(origins, unit.old_spans, change, history)
            | _replaced_history(origins, unit.deleted_spans, change, history)
            | {
                "share_of_change": 100 * unit.facts["added"] / max(1, added),
                "share_of_largest": 100 * unit.facts["added"] / max(1, largest),
                "name_in_title": len(title & _words(unit.name)),
                "fresh_share": 10 * unit.facts["fresh_names"] / (unit.facts["names"] + 1),
                "names_per_line": 10 * unit.facts["names"] / (unit.facts["added"] + 1),
                "share_of_unit": 100 * unit.facts["added"] / unit.size,
            }
            for unit in file.units
        ]
        paths = (diff.file.path, diff.file.old_path)
        subjects.append(
            Subject(*paths, diff.language, placed.parent, origins, placed.past, file, rows)
        )
    return subjects


def _words(text: str) -> set[str]:
    return {word[:6].lower() for word in _WORD.findall(text)}


def tree_subject(code: CodeFile, file: ParsedFile, history: History) -> Subject:
    path, blob, language = code.file.path, code.file.blob, code.language
    head = history.change(history.position)
    version = history.version(path, blob)
    origins = history.origins(version, blob)
    past = history.latest(version.file).past if version else Past()
    shared = _past_features(past, len(origins) - 1, head.time) | {"file_units": len(file.units)}
    rows = [
        shared
        | _unit_features(unit, language)
        | _line_history(origins, unit.old_spans, head, history)
        for unit in file.units
    ]
    return Subject(path, path, language, version, origins, past, file, rows)


def _unit_features(unit: Unit, language: Language) -> Features:
    return unit.facts | {
        "complexity": unit.complexity,
        "size": unit.size,
        "branch_density": 10 * unit.complexity / (unit.size + 1),
        "outside": float(not unit.name),
        "deleted_function": float(unit.deleted),
        "unmeasured": float(not language.measured),
    }


def lines_by_change(origins: Origins, spans: Spans, history: History) -> list[tuple[Change, int]]:
    """The changes that wrote these lines of code, and how many each wrote."""
    positions = Counter(
        origin >> (LINE_BITS + FILE_BITS)
        for start, end in spans
        for origin in origins[start : end + 1]
        if origin > 0
    )
    return [(history.change(position), lines) for position, lines in positions.items()]


def _line_history(origins: Origins, spans: Spans, change: Change, history: History) -> Features:
    """A function's own past, read from the origins of its lines, so that it follows moved code."""
    writers = lines_by_change(origins, spans, history)
    total = sum(lines for _, lines in writers) or 1
    ages = [_days(writer.time, change.time) for writer, _ in writers]
    fading = [0.5 ** (age / _RECENT_DAYS) for age in ages]
    author = change.author.casefold()
    return {
        "unit_changes": len(writers),
        "unit_fixes": sum(bool(writer.fix_reason) for writer, _ in writers),
        "unit_authors": len({writer.author.casefold() for writer, _ in writers}),
        "unit_recent_changes": sum(fading),
        "unit_recent_fixes": sum(
            weight for weight, (writer, _) in zip(fading, writers, strict=True) if writer.fix_reason
        ),
        "unit_recent_lines": sum(
            weight * lines for weight, (_, lines) in zip(fading, writers, strict=True)
        ),
        "unit_idle": min(ages, default=0),
        "unit_age": max(ages, default=0),
        "unit_owned": 100 * sum(n for by, n in writers if by.author.casefold() == author) / total,
    }


def _replaced_history(origins: Origins, spans: Spans, change: Change, history: History) -> Features:
    writers = lines_by_change(origins, spans, history)
    return {
        "replaced_age": min((_days(by.time, change.time) for by, _ in writers), default=0),
        "replaced_fixes": sum(bool(writer.fix_reason) for writer, _ in writers),
    }
