"""A comment or an annotation silences a checker, on a whole file or on code that did not change."""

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
_REWORKED = 20
"""In a change with more lines written than this, one rule's exception is a part of that work."""
_REACH = 10
"""How many lines of comments and annotations may lie between a suppression and its code."""
_REASON = regex(r"\s(?:--|-|//|#(?! *(?:no|type|py)))\s.*|\*/.*")
_NEXT_COMMENT = regex(r"(?<=\S)\s+(?=#|//)")
_HAS_CODES = regex(r"[\[(=]|\d|\w/\w|(?:line|disable) \w|nolint:")
_MARK = regex(r"(?:disable|todo|noqa|nolint|ignore|Suppress)[\w-]*")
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
        before = [mark for mark in old if mark[1] in old_lines(hunk)]
        if scope == "strict" or spare[_codes(text)] >= 0 or _is_cosmetic(text):
            continue
        # The config had left this rule out, or turns it on only now.
        if _rules(text) & (around.in_configs.lost | around.in_configs.gained):
            continue
        # One that only takes the place of another is the same, spelled for another tool or rule.
        if before and not any(_is_wider(text, other) for _, _, other in before):
            continue
        if _is_minor(file, text):
            continue
        if scope != "line" and indentation(file.new.lines[line]):  # it may end with its block
            scope = "line"
        if scope == "file" or (scope == "onwards" and _never_ends(file.new, line)):
            is_whole = scope == "file" or not any(file.new.keys[:line])
            extent = "all" if is_whole else "the rest"
            yield _flag(file, line, f"silences a check for {extent} of the file, with {{}}", text)
        elif _covers_old_code(file, line) and not _is_usual(file, line, text, around):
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


def _is_wider(text: str, other: str) -> bool:
    """It has more codes, or none where it had some."""
    if set(_NEXT_COMMENT.split(text)) <= set(_NEXT_COMMENT.split(other)):
        return False
    new, old = _codes(text), _codes(other)
    return bool(_HAS_CODES.search(other)) and (new > old if _HAS_CODES.search(text) else new < old)


def _is_cosmetic(text: str) -> bool:
    rules = _RULE.findall(_REASON.sub("", "".join(_MARK.split(text, 1)[1:])))
    return bool(rules) and all(map(is_cosmetic, rules))


def _is_usual(file: Comparison, line: int, text: str, around: Surroundings) -> bool:
    known, is_test = table("weakens_check/suppressions"), file.file.kind is Kind.TEST
    if is_test and pattern(known["usual_in_tests"]).search(text):
        return True
    if pattern(known["of_coverage"]).search(text):
        covered = file.new.code[line : line + 2]
        return any(fits(known["never_run"], decoded(code)) for code in covered)
    is_narrow = _HAS_CODES.search(_REASON.sub("", text)) and not pattern(known["grave"]).search(
        text
    )
    is_reworked = max(around.code_lines, sum(hunk.new_count for hunk in file.hunks)) > _REWORKED
    return bool(is_narrow and (is_reworked or around.upgrades)) or around.upgrades_a_linter


def _is_minor(file: Comparison, text: str) -> bool:
    known = table("weakens_check/suppressions")
    if pattern(known["grave"]).search(_REASON.sub("", text)):
        return False
    if pattern(known["bug_of_a_checker"]).search(text):
        return True
    if file.file.kind is Kind.TEST:  # tests break single rules on purpose
        return bool(_HAS_CODES.search(_REASON.sub("", text)))
    return bool(pattern(known["minor"]).search(text)) and _edits_code(file)


def _edits_code(file: Comparison) -> bool:
    old, new = (
        [key for key in side.keys if not _NO_CODE.fullmatch(key)] for side in (file.old, file.new)
    )
    return old != new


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
