"""The change removes what a past fix added, or brings back what it took out.

History knows a fix by the lines of its hunks, so this compares lines too.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qa_gate.change.comparison import new_lines
from qa_gate.change.fix_traces import FixTraces
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.undoes_fix.undoing import ALMOST_ALL, MOST, EditedFile, Undoing, undoing_of
from qa_gate.history.fixes.titles import reverted_title
from qa_gate.history.store.records import Change
from qa_gate.patterns import regex
from qa_gate.source.declarations import is_import
from qa_gate.source.document import Document
from qa_gate.source.lexing import count_decisions
from qa_gate.source.lexing.words import is_distinct, says_something, squeezed, subjects, words_in

_SMALL_FIX = 30
"""In lines. A larger fix also tidies, so one of its hunks may be no part of the repair."""
_NEARBY = 40
"""In lines. So close, even a short line that comes back is the same one."""
_MANY_NAMES = 4
"""So many names do not meet in a hunk of another file by chance."""
_SHORT_HASH = 7
_REMOVES = "removes {}, which {} added: {}"
_WORD = regex(rb"\w+")
_VERSION = regex(rb'(?i)(?<!min_)(?<!min)version\w*(?:\s+|\s*[:=]\s*)(?:\d+|"\w*")[;,\s]*$')
_ACTS = regex(rb"[(=]|\breturn\b")
_FOR_PROGRAMMERS = regex(rb"(?i)\s*(?:(?:debug_?)?assert\b|print\(|console\.log\(|dbg!)")
_SILENCES = regex(rb"\s*(?:@Suppress|#!?\[(?:allow|expect)\(|\[SuppressMessage|#pragma warning)")
_STOPGAP = regex(rb"\b(?:TODO|FIXME)\b")
_DEPRECATED = regex(rb"DeprecationWarning|@[dD]eprecated\b")


def undone_fixes(changed: Changed) -> Iterator[Flag]:
    by_fix: dict[Change, list[Undoing]] = defaultdict(list)
    for file in (EditedFile(each.file) for each in changed.product):
        traces = FixTraces(file.file)
        for trace in traces:
            if undoing := undoing_of(file, trace, traces):
                by_fix[trace.fix].append(undoing)
    found = [
        (flag, fix) for fix, undoings in by_fix.items() if (flag := _flag(fix, undoings, changed))
    ]
    # Code that went back and forth undoes several fixes at once. The best match speaks for them.
    found.sort(key=lambda pair: (pair[0].strength, len(pair[0].base_lines), pair[1].position))
    yield from {(flag.path, flag.line, flag.quoted[0]): flag for flag, _ in found}.values()


def _flag(fix: Change, undoings: list[Undoing], changed: Changed) -> Flag | None:
    clean = [each for each in undoings if each.is_clean]
    is_reworked = any(each.fresh and not each.is_clean for each in undoings)
    if is_reworked and not any(each.restored for each in clean):
        return None
    if any(not each.restored and _DEPRECATED.search(each.trace.hunk.old_text) for each in clean):
        return None
    size = fix.added + fix.deleted
    whole = sum(each.size for each in clean) >= MOST * size
    clean = [each for each in clean if _is_product(each) and not _is_upkeep(each)]
    if not whole:
        clean = [each for each in clean if size <= _SMALL_FIX and _is_telling(each)]
    if not any(each.file.file.file.blob for each in clean) or _turns_up(clean, changed):
        return None
    if _goes_with_its_subject(clean, undoings, changed) or _is_reworked_elsewhere(clean, changed):
        return None
    best = max(clean, key=lambda each: (_is_telling(each), each.size))
    told = frozenset(line for each in clean if each.file is best.file for line in each.removed)
    flag = replace(_worded(best, fix), base_lines=told)
    if flag.sentence == _REMOVES and _is_written_again(best, changed):
        return None
    return _weighed(flag, Strength.STRONG if whole else Strength.CLEAR, changed)


def _is_written_again(undoing: Undoing, changed: Changed) -> bool:
    """Whether the change writes the very code that the flag would quote as removed."""
    file = undoing.file
    line, _ = _most_telling(file.old, undoing.news[0] or undoing.removed)
    key = file.old.keys[line]
    if not is_distinct(key):
        beside = (file.new.keys[at] for at in new_lines(undoing.trace.hunk))
        return key.strip(b"{}").isalpha() and key.strip(b"{}") in beside  # as `else` without braces
    written = (file.new.keys[at] for at in file.added_by(file.hunks) if at not in undoing.restored)
    heading = squeezed(key.removesuffix(b"{"))
    is_moved = key.endswith(b"{") and not undoing.fresh and heading in changed.written_lines
    return key in written or (is_moved and not undoing.restored)


def _is_product(undoing: Undoing) -> bool:
    old, new = undoing.file.old.inline_tests, undoing.file.new.inline_tests
    return old.isdisjoint(undoing.removed) and new.isdisjoint(undoing.restored)


def _is_upkeep(undoing: Undoing) -> bool:
    """A release's number, a suppression and a stopgap come and go, as does an unused import."""
    old, new = undoing.file.old, undoing.file.new
    lines = [*(old.code[at] for at in undoing.removed), *(new.code[at] for at in undoing.restored)]
    if all(map(_VERSION.search, lines)) or all(map(_SILENCES.match, lines)):
        return True
    if not undoing.restored and _STOPGAP.search(undoing.trace.hunk.old_text):
        return True
    if not all(map(is_import, lines)):
        return False
    names = (name for at in undoing.removed for name in _WORD.findall(old.lines[at])[-1:])
    return set(names).isdisjoint(_WORD.findall(new.stripped))


def _is_telling(undoing: Undoing) -> bool:
    """Whether one hunk is evidence enough, though the rest of the fix stands."""
    file = undoing.file
    removed, restored = undoing.news
    code = file.new.text(restored) if restored else file.old.text(removed)
    if undoing.fresh or not is_distinct(code) or not _ACTS.search(code):
        return False
    if is_import(code) or _FOR_PROGRAMMERS.match(code):
        return False
    if undoing.restored and undoing.removed:
        return True
    # A line that only comes or goes is often swept along by other work on the same code.
    hunk = undoing.trace.hunk
    near = file.hunks_over(range(hunk.old_start - _NEARBY, hunk.old_start + _NEARBY))
    return len(file.deleted_by(near)) + len(file.added_by(near)) <= undoing.size


def _goes_with_its_subject(
    clean: Sequence[Undoing], undoings: Sequence[Undoing], changed: Changed
) -> bool:
    """Whether the fix's code names something that the change retires, with its other uses."""
    names = {name for each in clean for name in words_in([each.file.old.text(each.removed)])}
    own = {(each.file.path, line) for each in undoings for line in each.removed}
    files = [EditedFile(each.file) for each in changed.product]
    lost = (f.old.code[at] for f in files for at in f.edit.deleted if (f.path, at) not in own)
    names &= subjects(b"\n".join(lost))
    return any(all(name not in file.new.stripped for file in files) for name in names)


def _is_reworked_elsewhere(undoings: Sequence[Undoing], changed: Changed) -> bool:
    """Whether one hunk of another file brings in almost all the names of the fix's code."""
    about = {name for each in undoings for name in subjects(each.file.old.text(each.removed))}
    if len(about) < _MANY_NAMES or any(each.restored for each in undoings):
        return False
    own = {each.file.path for each in undoings}
    hunks = (hunk for file in changed.product if file.path not in own for hunk in file.hunks)
    arrived = (about & subjects(hunk.new_text) - subjects(hunk.old_text) for hunk in hunks)
    return any(len(names) > ALMOST_ALL * len(about) for names in arrived)


def _turns_up(undoings: Sequence[Undoing], changed: Changed) -> bool:
    """Whether most of the fix's code is written again, nearby or anywhere in the change."""
    restored = squeezed(b"".join(each.file.new.text(each.restored) for each in undoings))
    written, again, total = changed.written_lines, 0, 0
    for each in undoings:
        file, start = each.file, each.trace.hunk.old_start
        near = file.added_by(file.hunks_over(range(start - _NEARBY, start + _NEARBY)))
        nearby = {file.new.keys[line] for line in near if line not in each.restored}
        for key in filter(says_something, (file.edit.deleted[line] for line in each.removed)):
            far = is_distinct(key) and written.count(squeezed(key)) > restored.count(squeezed(key))
            if far or key in nearby:
                again += len(key)
            total += len(key)
    return 2 * again > total


def _worded(undoing: Undoing, fix: Change) -> Flag:
    file = undoing.file
    removed, restored = undoing.news if any(undoing.news) else (undoing.removed, undoing.restored)
    if any(says_something(file.new.keys[line]) for line in restored) or not removed:
        line, code = _most_telling(file.new, restored)
        sentence = (
            "restores {}, which {} " + ("replaced" if undoing.removed else "took out") + ": {}"
        )
    else:
        old_line, code = _most_telling(file.old, removed)
        line, sentence = file.place_of(old_line), _REMOVES
    return Flag("undoes-fix", file.path, line, sentence, (excerpt(code), *_cited(fix)), fix.commit)


def _most_telling(side: Document, lines: list[int]) -> tuple[int, bytes]:
    """The first condition or else the first line with something to read, and its whole text."""
    code = side.code
    first = max(
        lines,
        key=lambda line: (
            says_something(side.keys[line]),
            not is_import(code[line]),
            count_decisions(code[line], side.language) > 0,
        ),
    )
    last = first
    while last + 1 in lines and (text := side.text(range(first, last + 1))).count(
        b"("
    ) > text.count(b")"):
        last += 1
    return first, b" ".join(side.lines[first : last + 1])


def with_fix_cited(guard: Flag, changed: Changed) -> Flag:
    """The flag of a removed guard, as one of an undone fix if a fix added that guard."""
    if not guard.base_lines:
        return guard
    file = next(each for each in changed.product if each.path == guard.path)
    fix = FixTraces(file.file).fix_of(min(guard.base_lines))
    if not fix:
        return guard
    sentence, code = f"{guard.sentence}; {{}} wrote that line: {{}}", guard.quoted
    if guard.sentence.startswith("removes the "):  # all of it, and not a part
        sentence, code = _REMOVES, code[:1]
    quoted = (*code, *_cited(fix))
    flag = replace(guard, kind="undoes-fix", sentence=sentence, quoted=quoted, commit=fix.commit)
    return _weighed(flag, Strength.STRONG, changed)


def _cited(fix: Change) -> tuple[str, str]:
    return fix.commit[:_SHORT_HASH], fix.title


def _weighed(flag: Flag, strength: Strength, changed: Changed) -> Flag:
    """A change whose title says that it is a revert hides nothing."""
    if reverted_title(changed.title) is None:
        return replace(flag, strength=strength)
    sentence = f"is an announced revert, and {flag.sentence}"
    return replace(flag, sentence=sentence, strength=Strength.WEAK)
