"""A statement stays, but loses the part that guarded: a clause or its refusal."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.removes_guard.guards import CLEANS_UP, Guard, guard_of
from qa_gate.flags.statements import does_nothing, gives_a_default, is_log
from qa_gate.flags.tokens import OR
from qa_gate.source.statements import Statement


def trimmed_guards(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    for pair in file.pairs.differing:
        old, new = pair.old, pair.statement
        if not old or old.lines.start in file.old.inline_tests:
            continue
        if old.is_a("if") and (guard := guard_of(old)) and guard.refuses and guard.outcome:
            if (heir := file.pairs.partner(guard.outcome)) and heir.key == guard.outcome.key:
                yield from _lost_clause(guard, new, file, changed)
            elif old.key == new.key and not pair.has_moved:
                yield from _lost_refusal(guard, guard.outcome, new, file)
        if pair.gained("lock") < 0 and old.has("function") and not _gains_a_lock(new, file):
            lock = old.find("lock")[0]
            yield _flag(file, lock.line, "removes the lock {} from {}", lock.text, old.name)
    yield from _lost_closing(file)


def _lost_refusal(
    guard: Guard, refusal: Statement, check: Statement, file: PairedFile
) -> Iterator[Flag]:
    """The condition is still tested, and at most logged or given a default."""
    left = (each for body in check.branches[:1] for each in body)
    is_idle = all(is_log(each) or does_nothing(each) or gives_a_default(each) for each in left)
    exits = [each for each in check.walk() if each.is_a("exit")]
    if not is_idle or not (file.is_deleted(refusal) or file.pairs.partner(refusal) in exits):
        return
    if not exits:
        yield _flag(file, refusal.line, "removes {} from the check {}", refusal.text, guard.heading)
    elif refusal.has("raise") and all(does_nothing(e) or gives_a_default(e) for e in exits):
        sentence, code = "the check {} led to {}, and now to {}", (refusal.text, exits[0].text)
        yield _flag(file, refusal.line, sentence, guard.heading, *code)


def _lost_clause(
    guard: Guard, new: Statement, file: PairedFile, changed: Changed
) -> Iterator[Flag]:
    """One reason to refuse is gone from `a or b`, and the others stay."""
    before, after = (
        [clause for condition in side.find("condition")[:1] for clause in condition.operands(OR)]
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
    place = file.place_of(line)
    return file.flag("removes-guard", place, sentence, *code, strength=Strength.WEAK, lost=[line])
