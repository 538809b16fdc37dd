"""A whole guard is deleted, and neither moved, reworded nor retired with what it protected."""

import re
from collections.abc import Iterator

from qa_gate.change.comparison import Comparison
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading.changed import Changed, hunks_losing
from qa_gate.flags.reading.guards import CHECKING_CALL, SIGNS, Guard, Role, guard_at
from qa_gate.flags.reading.syntax import BLOCKS, ancestors, first_line, lines_of, scope_of
from qa_gate.flags.reading.words import (
    BRANCH,
    EXIT,
    calls,
    is_distinct,
    names,
    only_narrows,
    says_something,
    subjects,
)
from qa_gate.git.patches import Hunk
from qa_gate.patterns import regex

_REWRITTEN = 0.3
"""When a larger share of the protected lines goes too, the code is being rewritten."""
_NEXT_LINES = 10
"""A guard protects these most of all."""
_ASSIGNED = regex(rb"(\w+(?:, *\w+){0,3}) *:?=(?!=)")
_MESSAGE = regex(rb'"\w{20,}"')
"""A string so long that it tells one refusal from all others."""
_STATUS = regex(rb"(?i)\w*err\w*|e|ok|ret\w*|rc|rv|r|res|result|status|code")


def deleted_guards(file: Comparison, changed: Changed) -> Iterator[Flag]:
    hunks = {hunk for sign in SIGNS for hunk in hunks_losing(file, sign)}
    lines = set(file.deleted_by(hunks))
    if not lines:
        return
    found = [
        guard
        for node in file.old.nodes_over(lines - file.old.inline_tests)
        if (first_line(node) in lines or node.type == "modifiers")
        and (guard := guard_at(node, file.language))
    ]
    # Guards often stand in a row, and one does not count as what another protects.
    guarding = {line for guard in found for line in guard.lines}
    told: set[int] = set()
    for guard in found:
        if (
            told.isdisjoint(guard.lines)
            and _protected_stays(guard, file, guarding)
            and _subject_stays(guard, file, guarding, changed)
            and not _was_needless(guard, file)
            and _is_gone(guard, file, guarding)
            and not _taken_up_elsewhere(guard, file, changed)
        ):
            told.update(guard.lines)
            yield _flag(guard, file)


def _own_hunks(guard: Guard, file: Comparison) -> list[Hunk]:
    return file.hunks_over(range(min(guard.lines), max(guard.lines) + 1))


def _is_gone(guard: Guard, file: Comparison, guarding: set[int]) -> bool:
    """Whether it is deleted, and nothing in its function looks like its successor."""
    if any(says_something(file.old.keys[at]) and at not in file.edit.deleted for at in guard.lines):
        return False

    def written(hunks: list[Hunk]) -> tuple[bytes, bytes]:
        others = [line for line in file.deleted_by(hunks) if line not in guarding]
        return file.new.text(file.added_by(hunks)), file.old.text(others)

    def gains(sign: re.Pattern[bytes] | None) -> bool:
        return bool(sign and len(sign.findall(added)) > len(sign.findall(deleted)))

    added, deleted = written(_own_hunks(guard, file))
    # A lock can share its line with what it protects, which is then written again.
    shared = file.old.text(guard.lines) if guard.role is Role.LOCK else b""
    new_calls = calls(added) - calls(deleted + b"\n" + shared)
    only_edits = deleted and added.count(b"\n") <= deleted.count(b"\n")
    if (new_calls and not only_edits) or gains(BRANCH) or gains(EXIT) or gains(CHECKING_CALL):
        return False
    added, deleted = written(file.hunks_over(lines_of(guard.covers or scope_of(guard.node))))
    if gains(guard.role.sign) or (guard.role is Role.CLEAN_UP and calls(added) - calls(deleted)):
        return False
    # A new use of what it checked may be the check in another form, or may be what needs it.
    uses = names(added) - names(deleted)
    return subjects(guard.test).isdisjoint(uses) or not (
        gains(BRANCH) or CHECKING_CALL.search(added)
    )


def _taken_up_elsewhere(guard: Guard, file: Comparison, changed: Changed) -> bool:
    """Whether the change writes, anywhere, a guard of this role about the same things."""
    if is_distinct(guard.test) and changed.arrivals.count(guard.test):
        return True
    messages = _MESSAGE.findall(file.old.text(guard.lines_of_outcome))
    if any(map(changed.arrivals.count, messages)):
        return True
    sign = guard.role.sign or BRANCH
    about = {name for name in subjects(guard.test) if not _STATUS.fullmatch(name)}
    return any(
        sign.search(line) and 3 * len(about & subjects(line)) >= 2 * len(about)
        for code in changed.arrivals.code
        if any(name in code for name in about)
        for line in code.split(b"\n")
    )


def _protected_stays(guard: Guard, file: Comparison, guarding: set[int]) -> bool:
    old, edit, start = file.old, file.edit, first_line(guard.node)
    scope = lines_of(guard.covers or scope_of(guard.node))
    rest = [line for line in scope if line not in guarding and says_something(old.keys[line])]
    gone = {line for line in rest if line in edit.moved_out or _is_lost(file, line)}
    if guard.role is Role.CLEAN_UP:
        closest = [line for line in rest if line < start][-_NEXT_LINES:]
    else:
        closest = [line for line in rest if line > start][:_NEXT_LINES]
    block = lines_of(guard.covers or guard.node.parent or guard.node)
    beside = [line for line in rest if line in block[1:]]
    owners = (first_line(each) for each in ancestors(guard.node) if each.type not in BLOCKS)
    opening = next(owners, 0)
    goes_with_its_block = opening in gone and opening > scope.start
    if gone.issuperset(beside or rest) or (goes_with_its_block and (beside or not guard.refuses)):
        return False
    return not any(
        len(gone.intersection(lines)) > _REWRITTEN * len(lines) + (len(lines) > 1)
        for lines in (rest, closest)
    )


def _is_lost(file: Comparison, line: int) -> bool:
    """Whether a line of the base is deleted, and not just edited with all that it names kept."""
    if line not in file.edit.deleted:
        return False
    about = subjects(file.old.code[line])
    added = file.added_by(file.hunks_over(range(line, line + 1)))[:_NEXT_LINES]
    return not (about and any(about <= subjects(file.new.code[each]) for each in added))


def _was_needless(guard: Guard, file: Comparison) -> bool:
    """Whether it stood twice in a row, or was there only for a type checker."""
    start, keys = first_line(guard.node), file.old.keys
    if len(guard.lines) == 1 and keys[start] in keys[start - 1 : start + 2 : 2]:
        return True
    after = file.old.text(range(start + 1, lines_of(scope_of(guard.node)).stop))
    return only_narrows(guard.test, after)


def _subject_stays(guard: Guard, file: Comparison, guarding: set[int], changed: Changed) -> bool:
    """A check goes with the call whose result it checks, and a clean-up with what it frees."""
    about = subjects(guard.test)
    if guard.role is Role.CLEAN_UP:
        freed = [name for name in names(guard.test) if name in about - calls(guard.test).keys()]
        others = file.old.text(line for line in file.edit.deleted if line not in guarding)
        if freed and re.search(rb"(?:\.|->)%b\b" % freed[-1], guard.test):
            # A member is declared, and so retired, in another file.
            akin = (
                each for each in changed.product if each.language.syntax is file.language.syntax
            )
            lines = (
                key
                for each in akin
                for key in each.edit.deleted.values()
                if not set(key) & set(b"(.")
            )
            if any(key.rstrip(b";").endswith(freed[-1]) for key in lines):
                return False
        return names(others).keys().isdisjoint(freed[-1:])
    hunks = file.hunks_over(lines_of(scope_of(guard.node)))
    start = first_line(guard.node)
    if about and all(map(_STATUS.fullmatch, about)):
        # It checks the statement before it, which must stay, or be a check itself.
        added = (file.new.code[at] for at in file.added_by(_own_hunks(guard, file)))
        if any(BRANCH.search(line) and about <= subjects(line) for line in added):
            return False
        call = next((at for at in range(start - 1, 0, -1) if file.old.keys[at]), 0)
        return call not in file.edit.deleted or bool(CHECKING_CALL.search(file.old.code[call]))
    before = file.old.text(at for at in file.deleted_by(hunks) if at < start and at not in guarding)
    lost = about & _assigned(before) - _assigned(file.new.text(file.added_by(hunks)))
    if not lost or guard.is_about_access or CHECKING_CALL.search(before):
        return True
    # A value that was fetched only to be compared with another is a part of the check.
    return guard.refuses and len(about) > 1 and not any(map(_STATUS.fullmatch, lost))


def _assigned(code: bytes) -> set[bytes]:
    return subjects(b" ".join(_ASSIGNED.findall(code)))


def _flag(guard: Guard, file: Comparison) -> Flag:
    return Flag(
        "removes-guard",
        file.path,
        file.place_of(min(guard.lines)),
        f"removes {guard.role.noun} {{}}" + ", which led to {}" * bool(guard.outcome),
        tuple(map(excerpt, filter(None, (guard.heading, guard.outcome)))),
        strength=Strength.STRONG if guard.is_about_access else Strength.CLEAR,
        base_lines=frozenset(guard.lines),
    )
