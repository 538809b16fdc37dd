"""A statement stays, but loses the part that guarded: a clause, its refusal or an argument."""

from collections.abc import Iterator

from qa_gate.change.pairing import Pair
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.removes_guard.guards import ACCESS, CLEANS_UP, Guard, guard_of
from qa_gate.flags.statements import does_nothing, is_log
from qa_gate.source.statements import Statement

_OR = (b"||", b"or")
_ROUTES = frozenset(b"get post put patch delete all use route".split())


def trimmed_guards(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    for pair in file.pairs.differing:
        old, new = pair.old, pair.statement
        if not old or old.lines.start in file.old.inline_tests:
            continue
        if old.is_a("if") and (guard := guard_of(old)) and guard.refuses and guard.outcome:
            if file.pairs.partner(guard.outcome):
                yield from _lost_clause(guard, new, file, changed)
            elif old.key == new.key and not pair.has_moved:
                yield from _lost_refusal(guard, guard.outcome, new, file)
        if old.key != new.key:
            yield from _lost_middleware(old, pair, file, changed)
            if pair.gained("lock") < 0 and old.has("function") and not _gains_a_lock(new, file):
                lock = old.find("lock")[0]
                yield _flag(file, lock.line, "removes the lock {}", lock.text)
    yield from _lost_closing(file)


def _lost_refusal(
    guard: Guard, refusal: Statement, check: Statement, file: PairedFile
) -> Iterator[Flag]:
    """The condition is still tested, and at most logged."""
    left = (each for body in check.branches[:1] for each in body)
    is_idle = all(is_log(each) or does_nothing(each) for each in left)
    if is_idle and not any(each.is_a("exit") for each in check.walk()) and file.is_deleted(refusal):
        yield _flag(file, refusal.line, "removes {} from the check {}", refusal.text, guard.heading)


def _lost_clause(
    guard: Guard, new: Statement, file: PairedFile, changed: Changed
) -> Iterator[Flag]:
    """One reason to refuse is gone from `a or b`, and the others stay."""
    before, after = (
        [clause for condition in side.find("condition")[:1] for clause in condition.operands(_OR)]
        for side in (guard.statement, new)
    )
    left = [clause.tokens for clause in after]
    gone = [clause for clause in before if clause.tokens not in left]
    if not guard.outcome or len(gone) != 1 or len(after) != len(before) - 1:
        return
    heir = file.pairs.partner(guard.outcome)
    if not heir or heir.key != guard.outcome.key or changed.written.holds(gone[0].tokens):
        return
    # A clause about something that the file no longer has goes with it.
    others = (*file.pairs.gone, *(pair.old for pair in file.pairs.edited if pair.new is not new))
    if not any(each and gone[0].names & each.names for each in others):
        sentence = "removes {} from the check that leads to {}"
        yield _flag(file, gone[0].line, sentence, gone[0].text, guard.outcome.text)


def _lost_middleware(
    old: Statement, pair: Pair, file: PairedFile, changed: Changed
) -> Iterator[Flag]:
    """A route keeps its handler, and loses the guard that was listed before it."""
    if _ROUTES.isdisjoint(map(bytes.lower, old.callees[:1])) or len(pair.differences) != 1:
        return
    ((lost, gained),) = pair.differences
    name = b"".join(lost).strip(b",").partition(b"(")[0]
    is_argument = not gained and b"," in (lost[:1] + lost[-1:]) and old.has("string")
    if is_argument and ACCESS.search(name) and not changed.written.using(name.rpartition(b".")[2]):
        yield _flag(file, old.line, "removes the guard {} from a route", name)


def _gains_a_lock(function: Statement, file: PairedFile) -> bool:
    return any(pair.statement.has("lock") for pair in file.written_in(function.lines))


def _lost_closing(file: PairedFile) -> Iterator[Flag]:
    """A resource is still opened, but no longer by the statement that would close it."""
    edited = (pair.old for pair in file.pairs.edited if pair.old and pair.gained("closes") < 0)
    for old in (*edited, *(each for each in file.pairs.gone if each.has("closes"))):
        written = [pair.statement for pair in file.written_in(file.around(old.lines))]
        is_opened = any(
            new.has("target") and new.callees and new.names == old.names for new in written
        )
        closes = (
            new.has("closes") or any(map(CLEANS_UP.fullmatch, new.callees)) for new in written
        )
        if is_opened and not any(closes):
            yield _flag(file, old.line, "removes the clean-up {}", old.heading)


def _flag(file: PairedFile, line: int, sentence: str, *code: bytes) -> Flag:
    return file.flag("removes-guard", file.place_of(line), sentence, *code, lost=[line])
