"""A comment or an annotation silences a checker, on a whole file or on code that did not change.

An exception to one named rule is everyday work. It is flagged if that rule is about safety, or if
the change does nothing else.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from qa_gate.change.comparison import Comparison, new_lines, old_lines
from qa_gate.change.unit import indentation
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.tables import decoded, fits, pattern, table
from qa_gate.flags.weakens_check.expected import Surroundings, is_cosmetic, words_in
from qa_gate.patterns import regex
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind

_SCOPES = ("strict", "file", "onwards", "line")
_LONGEST_LINE = 500
_LONGEST_BLOCK = 500
_REACH = 10
"""How many lines of comments and annotations may lie between a suppression and its code."""
_REASON = regex(r"\s(?:--|-|//|#(?! *(?:no|type|py)))\s.*|\*/.*")
_HAS_CODES = regex(r"[\[(=]|\d|\w/\w|(?:line|disable) \w|nolint:")
_MARK = regex(r"(?:disable|todo|noqa|nolint|ignore|Suppress|allow|expect)[\w-]*")
_RULE = regex(r"[\w@][\w@:/.-]*")
_NO_CODE = regex(rb"|\{\}|@[\w.:]+(?:\([^()]*\))?|#.*|\[.*\]")
"""A line without its comments and spaces, if it holds at most an annotation."""
_NAME = regex(r"[A-Za-z][\w@:/.-]*")


def suppressions(file: Comparison, around: Surroundings) -> Iterator[Flag]:
    known = table("weakens_check/suppressions")
    sign = pattern(known["sign"]).search
    hunks = [each for each in file.hunks if sign(decoded(each.old_text + each.new_text))]
    if not hunks:
        return
    old = [mark for hunk in hunks for mark in _marks(file.old, old_lines(hunk))]
    new = [(hunk, mark) for hunk in hunks for mark in _marks(file.new, new_lines(hunk))]
    spare = Counter(_codes(text) for _, _, text in old)
    spare.subtract(_codes(text) for _, (_, _, text) in new)
    for scope, line, text in old:
        is_lost = spare[_codes(text)] > 0 and not any(mark[0] == scope for _, mark in new)
        if scope == "strict" and is_lost and not _rules(text) & around.in_configs.gained:
            yield _flag(file, file.place_of(line), "removes {}", text)
    for hunk, (scope, line, text) in new:
        if scope == "strict" or spare[_codes(text)] >= 0:
            continue
        if not _is_sweeping(text) and not (around.only_silences and _is_unusual(file, text)):
            continue
        if _rules(text) & around.in_configs.lost:
            continue  # the config had left this rule out
        # One that only takes the place of another is the same, spelled for another tool.
        if any(_is_sweeping(other) for _, at, other in old if at in old_lines(hunk)):
            continue
        if scope != "line" and indentation(file.new.lines[line]):  # it may end with its block
            scope = "line"
        if scope == "file" or (scope == "onwards" and _never_ends(file.new, line)):
            is_whole = scope == "file" or not any(file.new.keys[:line])
            extent = "all" if is_whole else "the rest"
            yield _flag(file, line, f"silences a check for {extent} of the file, with {{}}", text)
        elif _covers_old_code(file, line) and not _hides_nothing(file, line, text):
            flag = _flag(file, line, "adds {} to code that is otherwise unchanged", text)
            yield replace(flag, strength=Strength.WEAK)


def _marks(document: Document, lines: range) -> Iterator[tuple[str, int, str]]:
    """Each suppression in these lines, with its scope and its line."""
    known = table("weakens_check/suppressions")
    for line in lines:
        text = decoded(b"".join(document.lines[line : line + 1])[:_LONGEST_LINE]).strip()
        for scope in _SCOPES if pattern(known["sign"]).search(text) else ():
            found = pattern(known[scope]).search(text)
            if found and not _is_text(document, line, found):
                yield scope, line, found[0].removesuffix("}")
                break


def _is_text(document: Document, line: int, found: re.Match[str]) -> bool:
    """Whether it stands in a string, which the lexer keeps as a word, and not in a comment."""
    code = decoded(document.code[line]).strip() if line < len(document.code) else ""
    if not code and found.start():  # an example inside another comment
        return True
    letters = "".join(_NAME.findall(found[0])[:1])[:4]
    is_kept = letters in code and letters not in found.string[: found.start()]
    return is_kept and not code.startswith(found[0][:2])


def _codes(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(_REASON.sub("", text)))


def _rules(text: str) -> set[str]:
    return words_in(_REASON.sub("", text))


def _is_sweeping(text: str) -> bool:
    """Whether it silences every rule, or one about safety."""
    mark = _REASON.sub("", text)
    is_grave = pattern(table("weakens_check/suppressions")["grave"]).search(mark)
    return bool(is_grave or not _HAS_CODES.search(mark))


def _is_unusual(file: Comparison, text: str) -> bool:
    """Whether a named rule is about more than layout, in product code that had no exception yet."""
    rules = _RULE.findall(_REASON.sub("", "".join(_MARK.split(text, 1)[1:])))
    if file.file.kind is Kind.TEST or all(map(is_cosmetic, rules)):
        return False
    return all(scope == "strict" for scope, _, _ in _marks(file.old, range(len(file.old.lines))))


def _hides_nothing(file: Comparison, line: int, text: str) -> bool:
    known = table("weakens_check/suppressions")
    if file.file.kind is Kind.TEST:
        return True
    covered = file.new.code[line : line + 2] if pattern(known["of_coverage"]).search(text) else ()
    return any(fits(known["never_run"], decoded(code)) for code in covered)


def _never_ends(document: Document, line: int) -> bool:
    rest = decoded(b"\n".join(document.lines[line + 1 :]))
    return not pattern(table("weakens_check/suppressions")["ends"]).search(rest)


def _covers_old_code(file: Comparison, line: int) -> bool:
    """Whether the change leaves as it was the line that it covers, and what is indented below."""
    keys, lines = file.new.keys, file.new.lines
    is_alone = bool(_NO_CODE.fullmatch(keys[line]))
    code = (n for n in range(line + is_alone, len(keys)) if keys[n])
    first = last = next(code, 0)
    if not first or first > line + _REACH:
        return False
    for later in islice(code, _LONGEST_BLOCK):
        if indentation(lines[later]) <= indentation(lines[first]) and keys[later] != b"{":
            break
        last = later
    for hunk in file.hunks:
        written = range(max(first, hunk.new_start), min(last + 1, new_lines(hunk).stop))
        if written:
            before = set(file.old.keys[hunk.old_start : old_lines(hunk).stop])
            if any(keys[n] not in before for n in written if keys[n]):
                return False
    return True


def _flag(file: Comparison, line: int, sentence: str, text: str) -> Flag:
    quoted, tool = (excerpt(text.encode()),), "".join(_NAME.findall(text)[:1]).encode()
    return Flag("weakens-check", file.path, line, sentence, quoted, None, Strength.CLEAR, mark=tool)
