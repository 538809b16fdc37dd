"""Flags and the code to read, as marks in a diff: workflow commands, SARIF and Code Quality."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from qa_gate import __version__
from qa_gate.links import uri
from qa_gate.ranking.result import Ranking
from qa_gate.report.ranking.words import star, unit_name, unit_reasons
from qa_gate.text import json_text, printable

_READ_FIRST = "qa-gate/read-first"
# What GitHub shows of one step, and keeps of one SARIF run.
_MAX_COMMANDS = 10
_MAX_RESULTS = 5_000
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


@dataclass(frozen=True)
class _Mark:
    rule: str
    path: str
    first_line: int
    last_line: int
    message: str
    fingerprint: str
    """Stays the same while the code moves within its file."""

    @property
    def is_flag(self) -> bool:
        return self.rule != _READ_FIRST


def _marks(ranking: Ranking | None) -> list[_Mark]:
    """Flags come first, since each format keeps only so many."""
    namesakes: Counter[str] = Counter()
    marks = []
    for mark in islice(chain(_flags(ranking), _units(ranking)), _MAX_RESULTS) if ranking else ():
        name = f"{mark.path}\0{mark.fingerprint}"
        namesakes[name] += 1
        fingerprint = hashlib.sha256(uri(f"{name}\0{namesakes[name]}").encode()).hexdigest()
        marks.append(replace(mark, message=printable(mark.message), fingerprint=fingerprint))
    return marks


def _flags(ranking: Ranking) -> Iterator[_Mark]:
    for flag in ranking.open_flags:
        line, message = max(1, flag.line), f"{flag.path} {flag.message}. Its id is {flag.id}."
        yield _Mark(f"qa-gate/{flag.kind}", flag.path, line, line, message, flag.message)


def _units(ranking: Ranking) -> Iterator[_Mark]:
    """A small change is read whole and gets none. A deleted function has no line to mark."""
    for unit in () if ranking.small else (unit for unit in ranking.listed if not unit.deleted):
        # A mark shows in the diff only if it is on a changed line.
        first = unit.first_line
        last = next((end for start, end in unit.changed_lines if start <= first <= end), first)
        name = unit_name(unit) if unit.name or unit.declares else "the code outside functions"
        message = f"Read {name}{star(unit, ranking)} first: {unit_reasons(unit)}."
        yield _Mark(_READ_FIRST, unit.path, first, last, message, unit.name)


def workflow_command(name: str, message: str, **properties: object) -> str:
    def escaped(value: object, special: str) -> str:
        text = printable(str(value))
        return "".join(f"%{ord(char):02X}" if char in special else char for char in text)

    listed = ",".join(f"{key}={escaped(value, '%:,')}" for key, value in properties.items())
    return f"::{name} {listed}::{escaped(message, '%')}"


def workflow_commands(ranking: Ranking) -> Iterator[str]:
    for mark in _marks(ranking)[:_MAX_COMMANDS]:
        place = {"file": mark.path, "line": mark.first_line, "endLine": mark.last_line}
        level = "warning" if mark.is_flag else "notice"
        yield workflow_command(level, mark.message, title="qa-gate", **place)


def sarif(ranking: Ranking | None) -> str:
    marks = _marks(ranking)
    rules = map(_sarif_rule, dict.fromkeys((*(mark.rule for mark in marks), _READ_FIRST)))
    driver = {"name": "qa-gate", "version": __version__, "rules": list(rules)}
    run = {"tool": {"driver": driver}, "results": list(map(_sarif_result, marks))}
    return json_text({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _sarif_rule(rule: str) -> dict[str, object]:
    if rule == _READ_FIRST:
        short, full = "Read this first", "Changed code with many expected defects for its effort."
    else:
        short = f"Check this: {rule.partition('/')[2].replace('-', ' ')}"
        full = "Something that the change does, and that a reviewer must not miss."
    return {
        "id": rule,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": "This is a place to start the review, not a finding."},
    }


def _sarif_result(mark: _Mark) -> dict[str, object]:
    # GitHub asks for both columns. A region of whole lines ends where the next line starts.
    region = {"startLine": mark.first_line, "startColumn": 1}
    region |= {"endLine": mark.last_line + 1, "endColumn": 1}
    place = {"artifactLocation": {"uri": uri(mark.path)}, "region": region}
    return {
        "ruleId": mark.rule,
        "level": "warning" if mark.is_flag else "note",
        # SARIF reads brackets as links and braces as placeholders.
        "message": {"text": mark.message.translate(_SARIF_ESCAPES)},
        "locations": [{"physicalLocation": place}],
        # GitHub follows a result from commit to commit by this fingerprint alone.
        "partialFingerprints": {"primaryLocationLineHash": mark.fingerprint},
    }


def code_quality(ranking: Ranking | None) -> str:
    return json_text(
        [
            {
                "check_name": mark.rule,
                "description": mark.message,
                # GitLab hides what the target branch's report has too, so each head gets its own.
                "fingerprint": f"{mark.fingerprint[:32]}-{ranking and ranking.head}",
                "severity": "minor" if mark.is_flag else "info",
                "location": {"path": mark.path, "lines": {"begin": mark.first_line}},
            }
            for mark in _marks(ranking)
        ]
    )


_SARIF_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
