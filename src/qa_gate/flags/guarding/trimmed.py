"""A statement stays, but loses the part that guarded: a clause, its refusal or an argument."""

from collections.abc import Iterator

from qa_gate.change.comparison import Comparison
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.changed import Changed, hunks_losing
from qa_gate.flags.reading.guards import ACCESS, Guard, guard_at
from qa_gate.flags.reading.syntax import code_of, first_line, lines_of, source
from qa_gate.flags.reading.words import EXIT, LOG, squeezed, subjects
from qa_gate.patterns import regex

_OR = regex(rb"\|\||\bor\b")
_ARGUMENT = regex(rb"(?<=[(,\[])[\w.]+(?:\([^()]*\))?,")
_CLOSES = regex(rb"\b(?:with|using|try)\b")
_OPENINGS = (
    regex(rb"with\s+(?P<value>.+)\s+as\s+(?P<name>\w+):"),
    regex(rb"(?:using|try)\b\s*\((?P<name>[^=]+)=(?P<value>.+)\)\s*\{?"),
    regex(rb"using\s+(?P<name>[^=(]+)=(?P<value>.+);"),
)
_CLOSING_CALL = regex(rb"(?i)close|dispose")
_ROUTE = regex(rb'(?i)\.(?:get|post|put|patch|delete|all|use|route)\("')


def trimmed_guards(file: Comparison, changed: Changed) -> Iterator[Flag]:
    hunks = {hunk for sign in (_OR, EXIT) for hunk in hunks_losing(file, sign)}
    lines = file.deleted_by(hunks)
    for node in file.old.nodes_over(line for line in lines if line not in file.old.inline_tests):
        guard = guard_at(node, file.language) if node.type in syntax.IFS else None
        if guard and guard.refuses:
            yield from _lost_refusal(guard, file)
            yield from _lost_clause(guard, file, changed)
    yield from _lost_middleware(file, changed)
    yield from _lost_closing(file)


def _lost_refusal(guard: Guard, file: Comparison) -> Iterator[Flag]:
    """The condition is still tested, and at most logged."""
    start, refusal = first_line(guard.node), max(guard.lines_of_outcome, default=0)
    # With the line before it gone too, git has matched its `if` with an unrelated one.
    if refusal not in file.edit.deleted or file.edit.deleted.keys() & {start - 1, start}:
        return
    added = file.added_by(file.hunks_over(lines_of(guard.node)))
    place = file.at_head(start)
    stands = file.new.keys[place : place + 1] == [file.old.keys[start]]
    if stands and all(
        LOG.match(key) or key == b"pass" for key in map(file.new.keys.__getitem__, added)
    ):
        yield _flag(file, refusal, "removes {} from the check {}", guard.outcome, guard.heading)


def _lost_clause(guard: Guard, file: Comparison, changed: Changed) -> Iterator[Flag]:
    """One reason to refuse is gone from `a or b`, and the others stay."""
    condition = guard.node.child_by_field_name("condition")
    if not condition or file.edit.deleted.keys() & guard.lines_of_outcome:
        return
    clauses = syntax.operands(condition, (b"||", b"or"))
    lines = lines_of(condition)
    hunks = file.hunks_over(lines)
    if len(clauses) < 2 or subjects(file.new.text(file.added_by(hunks))) - subjects(guard.test):
        return
    now = range(file.at_head(lines.start), file.at_head(lines.stop))
    written = squeezed(file.new.text(now))
    codes = {each: code_of(each, file.language) for each in clauses}
    gone = [each for each in clauses if squeezed(codes[each]) not in written]
    if len(gone) != 1 or changed.arrivals.count(codes[gone[0]]):
        return
    # A clause about something that the file no longer has goes with it.
    about = subjects(codes[gone[0]])
    if about.isdisjoint(subjects(file.old.text(at for at in file.edit.deleted if at not in lines))):
        sentence = "removes {} from the check that leads to {}"
        yield _flag(file, first_line(gone[0]), sentence, source(gone[0]), guard.outcome)


def _lost_middleware(file: Comparison, changed: Changed) -> Iterator[Flag]:
    """A route keeps its handler, and loses the guard that was listed before it."""
    for hunk in hunks_losing(file, ACCESS):
        now = {file.edit.added.get(line) for line in file.added_by([hunk])}
        for line in file.deleted_by([hunk]):
            key = file.edit.deleted[line]
            for argument in _ARGUMENT.finditer(key) if _ROUTE.search(key) else ():
                name = argument[0].partition(b"(")[0].rstrip(b",")
                stays = key[: argument.start()] + key[argument.end() :] in now
                if stays and ACCESS.search(name) and not changed.arrivals.count(name):
                    yield _flag(file, line, "removes the guard {} from a route", name)


def _lost_closing(file: Comparison) -> Iterator[Flag]:
    """A resource is still opened, but no longer by the statement that would close it."""
    for hunk in hunks_losing(file, _CLOSES):
        now = {squeezed(file.new.keys[line]) for line in file.added_by([hunk])}
        for line in file.deleted_by([hunk]):
            opened = (form.fullmatch(file.old.code[line].strip()) for form in _OPENINGS)
            plain = {squeezed(each["name"] + b"=" + each["value"]) for each in opened if each}
            if now & plain and not _CLOSING_CALL.search(b"".join(h.new_text for h in file.hunks)):
                yield _flag(file, line, "removes the clean-up {}", file.old.lines[line])


def _flag(file: Comparison, line: int, sentence: str, *code: bytes) -> Flag:
    return Flag(
        "removes-guard",
        file.path,
        file.place_of(line),
        sentence,
        tuple(map(excerpt, code)),
        strength=Strength.CLEAR,
        base_lines=frozenset([line]),
    )
