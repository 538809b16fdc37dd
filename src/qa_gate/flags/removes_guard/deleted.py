"""A whole guard is deleted, and neither moved, reworded nor retired with what it protected."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from qa_gate.change.comparison import old_lines
from qa_gate.change.pairing import Pair
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.removes_guard.guards import (
    Guard,
    Role,
    calls_a_check,
    checks_called,
    gained_protections,
    gains_a_base,
    guard_of,
    reports_an_error,
)
from qa_gate.flags.removes_guard.protections import Protection, applied_by
from qa_gate.flags.statements import (
    gives_a_default,
    only_asks_if_set,
    other_edits,
    replacements,
)
from qa_gate.flags.tokens import NOT, Tokens, is_string
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_distinct, is_name
from qa_gate.source.statements import Statement

_REWRITTEN = 0.3
"""When a larger share of the protected statements goes too, the code is being rewritten."""
_NEXT_STATEMENTS = 10
"""A guard protects these most of all."""
_BESIDE_A_REFUSAL = 3
"""With more other edits in its function, a check is as a rule reworked and not dropped."""
_LONG_MESSAGE = 22
"""In letters. A string so long tells one refusal from all others."""
_STATUS = regex(rb"(?i)\$?(?:\w*err\w*|e|ok|ret\w*|rc|rv|r|res|result|status|code)")


class DeletedGuards:
    def __init__(self, file: PairedFile, changed: Changed) -> None:
        self._file, self._pairs, self._changed = file, file.pairs, changed
        gone = (each for each in file.pairs.gone if each.line not in file.old.inline_tests)
        self._guards = [guard for guard in map(guard_of, gone) if guard]
        # Guards often stand in a row, and one does not count as what another protects.
        self._guarding = {each for guard in self._guards for each in guard.own}
        self._protected = cache(self._find_protected)

    def flags(self) -> Iterator[Flag]:
        told: set[Statement] = set()
        for guard in self._guards:
            if (
                guard.statement not in told
                and self._stands_out(guard)
                and self._protected_stays(guard)
                and self._subject_stays(guard)
                and not _was_needless(guard)
                and not self._is_replaced(guard)
                and self._file.is_deleted(guard.statement)
                and not self._taken_up_elsewhere(guard)
            ):
                told.update(guard.own)
                yield self._flag(guard)

    def _stands_out(self, guard: Guard) -> bool:
        """The less a guard says of why it is there, the fewer other edits may explain its loss."""
        if guard.role is Role.ADMISSION:
            own = {applied_by(token) for token in guard.statement.tokens} - {None}
            return own.isdisjoint(self._gained) and not gains_a_base(self._file, guard.statement)
        if guard.is_about_access:
            return True
        edits = other_edits(self._file, guard.statement, self._guarding.__contains__)
        outcome = guard.outcome
        if guard.statement.tokens[0] == b"assert":  # it is there for programmers, and not for input
            return not edits and len(self._pairs.written) <= 1
        if not outcome or guard.refuses:
            return edits <= _BESIDE_A_REFUSAL
        is_a_shortcut = not gives_a_default(outcome) or outcome.tokens[0] != b"return"
        if is_a_shortcut and not any(map(reports_an_error, guard.own[1:])):
            return False
        return not edits and len(self._pairs.written) <= _BESIDE_A_REFUSAL

    @cached_property
    def _gained(self) -> set[Protection | None]:
        return gained_protections(self._file, self._changed)

    def _protected_stays(self, guard: Guard) -> bool:
        statement = guard.statement
        block = guard.covers or statement.parent or statement
        scope = guard.covers or (statement.function if statement.function.parent else block)
        owner = scope if scope is not statement else statement.function
        if not self._pairs.partner(owner):
            return False
        rest, lost = self._protected(scope)
        at = bisect_left(rest, statement.span, key=lambda each: each.span)
        closest = rest[at : at + _NEXT_STATEMENTS]
        if guard.role is Role.CLEAN_UP:
            closest = rest[max(0, at - _NEXT_STATEMENTS) : at]
        beside, lost_beside = self._protected(block)
        goes_with_its_block = block not in (scope, statement) and not self._pairs.partner(block)
        if len(lost_beside or lost) == len(beside or rest) or (
            goes_with_its_block
            and (beside or not guard.refuses)
            and guard.role is not Role.CLEAN_UP
        ):
            return False
        return not any(
            len(lost.intersection(part)) > _REWRITTEN * len(part) + (len(part) > 1)
            for part in (rest, closest)
        )

    def _find_protected(self, scope: Statement) -> tuple[list[Statement], set[Statement]]:
        """Its statements that are no guards, and those of them that their function loses."""
        inside = scope.walk() if scope.parent else scope.children
        rest = [each for each in inside if each is not scope and each not in self._guarding]
        rest = [each for each in rest if each.names or (each.tokens and not each.children)]

        def stays(old: Statement) -> bool:
            new = self._pairs.partner(old)
            is_in_place = new and new.function is self._pairs.partner(old.function)
            return bool(new and is_in_place and old.names <= new.names)

        return rest or [scope], {each for each in rest if not stays(each)}

    def _subject_stays(self, guard: Guard) -> bool:
        """A check goes with the call whose result it checks, and a clean-up with what it frees."""
        if not guard.is_about_access and _subject_of(guard) in self._no_longer_made:
            return False
        if guard.role is Role.CLEAN_UP:
            return not self._frees_what_is_gone(guard)
        statement, about = guard.statement, guard.test.names
        if about and all(map(_STATUS.fullmatch, about)):
            # It checks the statement before it, which must stay, or be a check itself.
            call = statement.siblings[max(0, statement.index - 1)]
            heir = self._pairs.partner(call)
            if heir and any(
                each.key == statement.key for each in heir.siblings[heir.index + 1 : heir.index + 2]
            ):
                return False  # of several that look alike, the pairing kept another
            return calls_a_check(call) or bool(heir and heir.key == call.key)
        function = statement.function
        successor = self._pairs.partner(function)
        if successor and about & function.names - successor.names and not guard.is_about_access:
            return False  # it goes with the parameter that it checked
        before = self._others_lost(range(function.lines.start, statement.lines.start))
        written = self._file.written_in(self._file.around(function.lines))
        lost = about & _assigned(before) - _assigned(pair.statement for pair in written)
        if not lost or guard.is_about_access or any(map(calls_a_check, before)):
            return True
        # A value that was fetched only to be compared with another is a part of the check.
        return guard.refuses and len(about) > 1 and not any(map(_STATUS.fullmatch, lost))

    @cached_property
    def _no_longer_made(self) -> set[Tokens]:
        """What a call gave, and is now only another name for something that exists."""
        return {
            target.tokens
            for old, new in replacements(self._file)
            for target in old.find("target")[:1]
            if old.callees and not (new.callees or calls_a_check(old)) and new.names < old.names
            if [target.tokens] == [each.tokens for each in new.find("target")]
        }

    def _frees_what_is_gone(self, guard: Guard) -> bool:
        callees = {name for each in guard.own for name in each.callees}
        freed = [t for each in guard.own for t in each.tokens if is_name(t) and t not in callees]
        if not freed or freed[-1] in self._names_lost:
            return bool(freed)
        # A member is declared, and so retired, in another file.
        files = (f for f in self._changed.product if any(freed[-1] in h.old_text for h in f.hunks))
        gone = (old for file in files for old in file.pairs.gone)
        return len(freed) > 1 and any(freed[-1] in o.names and o.has("declaration") for o in gone)

    @cached_property
    def _names_lost(self) -> set[bytes]:
        """Those that other statements of the file lose."""
        edited = (pair.old.names - pair.statement.names for pair in self._pairs.edited if pair.old)
        gone = (each.names for each in self._pairs.gone if each not in self._guarding)
        return set[bytes]().union(*edited, *gone)

    def _others_lost(self, lines: range) -> list[Statement]:
        """The statements there that are no guards, and are deleted or edited."""
        edited = (pair.old for pair in self._file.written_in(self._file.around(lines)) if pair.old)
        lost = (*self._file.gone_in(lines), *(old for old in edited if old.lines.start in lines))
        return [each for each in lost if each not in self._guarding]

    def _is_replaced(self, guard: Guard) -> bool:
        """Whether something that its function gains looks like its successor."""
        file, statement = self._file, guard.statement
        if not guard.outcome and any(map(self._pairs.partner, guard.own)):
            return True  # a clause whose statements stay
        written = file.written_in(file.around(statement.lines))
        added = [pair.statement for pair in written if not pair.old]
        hunks = file.hunks_over(statement.lines)
        gone = [old for hunk in hunks for old in file.gone_in(old_lines(hunk))]
        gone = [old for old in gone if old not in self._guarding]
        if len(added) > len(gone) and _calls(added) - _calls(gone):
            return True
        if any(
            _count(added, role) > _count(gone, role) for role in ("condition", "exit", "handler")
        ):
            return True
        written = file.written_in(file.around((guard.covers or statement.function).lines))
        copies = (
            pair.statement for pair in self._pairs.moved if pair.statement.key == statement.key
        )
        heir = self._pairs.partner(statement.function)
        return any(_succeeds(pair, guard) for pair in written) or any(
            new.function is heir for new in copies
        )

    def _taken_up_elsewhere(self, guard: Guard) -> bool:
        """Whether the change writes, anywhere, a guard of this role about the same things."""
        written = self._changed.written
        if is_distinct(b"".join(guard.test.tokens)) and written.holds(guard.test.tokens):
            return True
        if guard.outcome and not self._file.is_deleted(guard.outcome) and guard.outcome.names:
            return True
        texts = guard.outcome.tokens if guard.outcome else ()
        if any(
            len(text) >= _LONG_MESSAGE and not is_name(text) and written.using(text)
            for text in texts
        ):
            return True
        if not guard.is_about_access and any(
            name in pair.new_callees
            for name in checks_called(guard.statement)
            for file in written.files_with([name], 1)
            for pair in file.pairs.written
        ):
            return True
        about = {name for name in guard.test.names if not _STATUS.fullmatch(name)}
        return any(
            statement.has("condition") if guard.outcome else _has_role(statement, guard.role)
            for statement in written.sharing(about, 2 * len(about) / 3)
        )

    def _flag(self, guard: Guard) -> Flag:
        sentence, code = f"removes {guard.role.value} {{}}", [guard.heading]
        if guard.outcome and guard.outcome.start > guard.test.span[0]:
            sentence += ", which led to {}"
            code.append(guard.outcome.text)
        strength = Strength.STRONG if guard.is_about_access else Strength.WEAK
        line = self._file.place_of(min(guard.lines))
        return self._file.flag(
            "removes-guard", line, sentence, *code, strength=strength, lost=guard.lines
        )


def _subject_of(guard: Guard) -> Tokens:
    """The `x` of `free(x)` and of `if (!x)`."""
    tokens = tuple(token for token in guard.test.tokens if token not in (*NOT, b"(", b")", b";"))
    return tokens[1:] if guard.role is Role.CLEAN_UP else tokens


def _has_role(statement: Statement, role: Role) -> bool:
    guard = guard_of(statement)
    return bool(guard and guard.role is role) or (role is Role.CHECK and calls_a_check(statement))


def _succeeds(pair: Pair, guard: Guard) -> bool:
    """Whether a statement that is written in a guard's function may do its work."""
    old, new = pair.old, pair.statement
    if (
        guard.role is Role.CLEAN_UP
        and pair.new_callees
        and (not old or guard.test.names & new.names)
    ):
        return True
    if (
        not guard.outcome
        and _has_role(new, guard.role)
        and not (old and _has_role(old, guard.role))
    ):
        return True
    if guard.outcome and any(is_string(t) and t in new.tokens for t in guard.outcome.tokens):
        return not old or bool(pair.new_callees)  # it takes over the refusal's message
    # A new use of what it checked may be the check in another form, or may be what needs it.
    checks = new.has("if", "raise") or calls_a_check(new)
    is_new_use = not old or pair.new_callees or guard.test.names & (new.names - old.names)
    return checks and bool(is_new_use and guard.test.names & new.names)


def _calls(statements: Iterable[Statement]) -> Counter[bytes]:
    return Counter(name for each in statements for name in each.callees)


def _count(statements: Iterable[Statement], role: str) -> int:
    return sum(each.has(role) for each in statements)


def _assigned(statements: Iterable[Statement]) -> set[bytes]:
    return {name for each in statements for target in each.find("target") for name in target.names}


def _was_needless(guard: Guard) -> bool:
    """Whether it stood twice in a row, or was there only for a type checker."""
    statement = guard.statement
    neighbours = statement.siblings[max(0, statement.index - 1) : statement.index + 2]
    is_twice = not statement.children and sum(each.key == statement.key for each in neighbours) > 1
    asks_for_a_type = statement.tokens[:2] == (b"assert", b"isinstance")
    return is_twice or asks_for_a_type or only_asks_if_set(statement)
