"""Find the tests that Rust keeps inside product files."""

import re

from qa_gate.patterns import regex

_RUST_TEST = regex(
    rb"#(?P<whole_file>!)?\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:test|bench|rstest)\b)"
)


_RUST_MARKS = regex(rb"[][(){};,]")


def test_spans(stripped: bytes) -> list[tuple[int, int]]:
    """First and last lines of the tests that Rust keeps inside product files."""
    spans: list[tuple[int, int]] = []
    position, line = 0, 1
    while match := _RUST_TEST.search(stripped, position):
        start = line + stripped.count(b"\n", position, match.start())
        whole_file = match["whole_file"]
        position = len(stripped.rstrip()) if whole_file else _item_end(stripped, match.start())
        line = start + stripped.count(b"\n", match.start(), position)
        spans.append((start, line))
    return spans


def _item_end(stripped: bytes, start: int) -> int:
    depth = 0
    for mark in _RUST_MARKS.finditer(stripped, start):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        if depth < 0:
            return len(stripped[: mark.start()].rstrip())
        # A comma ends a field or a match arm, but may also stand among an item's generics.
        ends_field = mark[0] == b"," and not re.search(
            rb"\b(?:fn|impl|struct|enum|type)\b",
            stripped[start : start + 500][: mark.end() - start],
        )
        if depth == 0 and (mark[0] in b"};" or ends_field):
            return mark.end()
    return len(stripped.rstrip())
