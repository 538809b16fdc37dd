"""Read the entries of a changelog, with the types that their headings or labels give them."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from qa_gate.patterns import regex

_TYPES = {
    word: name
    for name, words in {
        "fix": "fix fixes fixed bugfix bugfixes bug bugs hotfix security regression regressions",
        "feat": "feat feature features added add additions new enhancement enhancements "
        "improvement improvements improved",
        "chore": "chore chores misc miscellaneous trivial internal maintenance refactor "
        "refactoring doc docs documentation test tests testing build ci packaging contrib vendor "
        "deps dependencies removal removals removed deprecation deprecations deprecated "
        "performance perf",
        "other": "change changed breaking other known",
    }.items()
    for word in words.split()
}
_FILLERS = frozenset(("and", "changes", "issues", "minor", "major", "notable", "updates"))
_LONGEST_HEADING = 4
"""In words. A longer one is a sentence, which may hold any word."""

_MARKED_HEADING = regex(r"(#{1,6}|={1,6}) *([^#=].*)")
_UNDERLINE = regex(r"([-=~^+*#'\"`.])\1{2,}")
_BULLET = regex(r"\s*(?:[-*+•o]|\d+\.)\s+(.*)")
_LABEL = regex(r"[*_\[]*([A-Za-z][A-Za-z ]{1,20}?)(?:\([^)]*\))?[*_!]*[:\]]")
_NO_ENTRY = regex(r"(?i)\[[^]]+\]: *\S+$|\.\. |<!--|```|\W*(?:none|nothing\b.{0,12}|n/a|tbd)?\W*$")
_VERSION = regex(r"\d\.\d|(?i:unreleased)")
_RELEASE_HEADING = regex(rb"(?m)^(?![-*+ \t])[^\n]{0,30}?\d+\.\d+[^\n]{0,100}\n")
# Of what precedes a change only the headings matter, so these are not read one by one.
_LONG_ENTRIES = regex(rb"(?:\n[-*+] .{40,}(?:\n +[^-*+ \n].*)*)+")
# Levels below Markdown's six.
_UNDERLINED, _BARE, _LISTED = 7, 8, 9

_LOOK_BACK, _LONGEST_SECTION = 16_000, 64_000
"""In bytes: how far above an entry its heading may be, and how much after it is compared."""
_BLOCK = 4096


class Entry(NamedTuple):
    type: str
    label: str
    """The words that give it that type."""


@lru_cache(maxsize=1 << 10)
def type_named(text: str) -> str | None:
    """`fix`, `feat`, `chore` or `other`, if the words name a type."""
    words = re.findall(r"[a-z]+", text.lower())
    types = {_TYPES[word] for word in words if word in _TYPES}
    if not types or len(words) > _LONGEST_HEADING or ("new" in words[1:] and len(types) == 1):
        return None  # "What's new" is about everything.
    if "chore" in types and "and" not in words:
        return "chore"  # "Documentation fixes"
    return types.pop() if len(types) == 1 else "other"


def added_entries(old: bytes, new: bytes) -> Counter[Entry]:
    """What a new version has more of. To reword or to move an entry is to add none.

    Only the text around the first difference is read, up to the next release's heading.
    """
    first = old.rfind(b"\n", 0, _common_start(old, new)) + 1
    start = old.rfind(b"\n", 0, max(0, first - _LOOK_BACK)) + 1
    if new.endswith(memoryview(old)[first:]):
        # With the next line, since that tells whether the one above it is a heading.
        old_end = old.find(b"\n", first) + 1 or len(old)
        new_end = old_end + len(new) - len(old)
    else:
        old_end, new_end = _next_shared_heading(old, new, first)
    if max(old_end, new_end) - first > _LONGEST_SECTION:
        return Counter()
    above = _LONG_ENTRIES.sub(b"\n- Some entries", old[start:first])
    before, after = entries_in(above + old[first:old_end]), entries_in(above + new[first:new_end])
    return Counter() if before - after else after - before


def _common_start(old: bytes, new: bytes) -> int:
    at, step, limit = 0, _BLOCK, min(len(old), len(new))
    while step:
        if at + step <= limit and old[at : at + step] == new[at : at + step]:
            at += step
        else:
            step //= 2
    return at


def _next_shared_heading(old: bytes, new: bytes, start: int) -> tuple[int, int]:
    for heading in _RELEASE_HEADING.finditer(old, start, start + _LONGEST_SECTION):
        if (place := new.find(b"\n" + heading[0], start, start + _LONGEST_SECTION)) >= 0:
            return heading.start(), place + 1
    return len(old), len(new)


def entries_in(text: bytes) -> Counter[Entry]:
    entries: Counter[Entry] = Counter()
    headings: list[tuple[int, Entry | None]] = []
    lines = text.decode("utf-8-sig", "replace").splitlines()
    for line, below in pairwise([*lines, ""]):
        if heading := _heading(line, below):
            level, words = heading
            # A subheading such as "Parser" keeps the type above it. A release's heading ends it.
            headings = [each for each in headings if each[0] < level and not _VERSION.search(words)]
            headings.append((level, _typed(words)))
        elif entry := _entry(line):
            if line[:1].strip():
                headings = [each for each in headings if each[0] < _LISTED]
            typed = (each for _, each in reversed(headings) if each)
            entries[entry if entry.label else next(typed, entry)] += 1
    return entries


@lru_cache(maxsize=1 << 12)
def _heading(line: str, below: str) -> tuple[int, str] | None:
    if not line[:1].strip():
        return None
    if marked := _MARKED_HEADING.fullmatch(line):
        return len(marked[1]), marked[2]
    if _UNDERLINE.fullmatch(below.strip()):
        return _UNDERLINED, line
    if _BULLET.match(line):
        heads_list = below[:1].isspace() and _BULLET.match(below) and _is_only_type(line)
        return (_LISTED, line) if heads_list else None
    return (_BARE, line) if _is_bare_heading(line) else None


def _is_bare_heading(line: str) -> bool:
    """Such as `Bug fixes`, `**Syntaxes**`, `Themes:` or `Version 1.2 (2025-06-12)`."""
    if _NO_ENTRY.match(line) or len(line.split()) > _LONGEST_HEADING:
        return False
    is_marked = line.rstrip().endswith((":", "**", "__"))
    return is_marked or _is_only_type(line) or bool(_VERSION.search(line))


def _is_only_type(line: str) -> bool:
    words = re.findall(r"[^\W_]+", line.lower())
    return bool(type_named(line)) and all(word in _TYPES or word in _FILLERS for word in words)


@lru_cache(maxsize=1 << 12)
def _entry(line: str) -> Entry | None:
    """With no label, unless the line gives its own type, as `- [BUGFIX]` or `- **fixed:**` do."""
    bullet = _BULLET.match(line)
    text = bullet[1] if bullet else line
    if not bullet and not line[:1].strip():
        return None
    if text != "|" and _NO_ENTRY.match(text):
        return None
    label = _LABEL.match(text)
    is_type = label and all(word in _TYPES for word in label[1].lower().split())
    return (label and is_type and _typed(label[1])) or Entry("other", "")


@lru_cache(maxsize=1 << 10)
def _typed(words: str) -> Entry | None:
    name = None if _VERSION.search(words) else type_named(words)
    return Entry(name, " ".join(re.findall(r"[A-Za-z]+", words))) if name else None
