"""A call stays, and its failure is no longer raised or looked at."""

from collections.abc import Iterator

from qa_gate.change.comparison import old_lines
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.statements import contrast, replacements, spelt
from qa_gate.flags.tokens import flat, surplus, words
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_RAISES = regex(
    rb"(?:raise|error) for status|ensure success\w*(?: \w+)*|check (?:call|returncode)"
    rb"|.*\b(?:or (?:fail|throw|else throw)|throw on \w+|raise on \w+|raise (?:exception|errors?))"
    rb"|errmode exception|http errors"
)
"""Names that turn a failure into an error."""
_EXIT = regex(rb"(?i)(?:\w+(?:\.|::))*exit(?:Code=|Process\(|\()?(\d+)\)?")
_SAVES = (b"save!", b"create!", b"update!", b"destroy!")


def unchecked_failures(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    yield from _discarded(file, changed)
    for old, new in replacements(file):
        if _stops_raising(old, new, changed):
            sentence, code = (
                "no longer reports a failure: {} became {}",
                contrast(old.text, new.text),
            )
            yield file.flag("disables-code", new.line, sentence, *code, lost=old.lines)
    for old in file.pairs.gone:
        name = next((each for each in old.callees[-1:] if _RAISES.fullmatch(words(each))), b"")
        is_needed = name and not old.has("target", "exit") and _call_stays(file, old)
        if is_needed and name not in changed.written_lines and not _gains_a_check(file, old):
            sentence, line = "no longer reports a failure: removes {}", file.place_of(old.line)
            yield file.flag("disables-code", line, sentence, old.text, lost=old.lines)


def _stops_raising(old: Statement, new: Statement, changed: Changed) -> bool:
    was, now = flat(old), flat(new)
    lost, gained = surplus(was, now), surplus(now, was)
    exits = [_EXIT.fullmatch(spelt(each)) for each in (old, new)]
    if exits[0] and exits[1]:
        return exits[0][1] != b"0" == exits[1][1]
    if new.has("condition", "function") or _is_looked_at(new):
        return False
    if len(lost) == 1 and lost[0] in _SAVES and gained == [lost[0][:-1]]:
        return not new.has("exit") and all(each.has("item") for each in new.children)
    if b"check" in was and (lost, gained) in (([b"True"], [b"False"]), ([b"check", b"True"], [])):
        return was[was.index(b"check") + 2 :][:1] == (b"True",)
    names = [token for token in lost if _RAISES.fullmatch(words(token))]
    if names and len(gained) <= 2 and not any(_RAISES.fullmatch(words(t)) for t in gained):
        return names[0] not in changed.written_lines
    is_turned_off = [t.lower() for t in (*lost, *gained)] == [b"true", b"false"]
    if is_turned_off and any(_RAISES.fullmatch(words(token)) for token in was):
        return True
    heeded = {each.tokens for each in old.find("heeded")} - {e.tokens for e in new.find("heeded")}
    defaulted = {e.tokens for e in new.find("defaulted")} - {
        e.tokens for e in old.find("defaulted")
    }
    if b"?" in was and any(call[: len(each)] == each for each in defaulted for call in heeded):
        return True
    is_awaited = lost == [b"await"] and not gained and was[0] == b"await"
    return is_awaited and not new.has("statement") and _is_tried(new)


def _is_looked_at(statement: Statement) -> bool:
    """Whether the next statement tests the result that this one keeps."""
    kept = {name for each in statement.find("target") for name in each.names}
    following = statement.siblings[statement.index + 1 : statement.index + 2]
    return any(each.has("condition") and kept & each.names for each in following)


def _is_tried(statement: Statement) -> bool:
    return any(each.has("handler") for each in statement.siblings)


def _call_stays(file: PairedFile, check: Statement) -> bool:
    earlier = check.siblings[: check.index]
    return any(file.pairs.partner(each) for each in earlier[-2:] if each.names & check.names)


def _gains_a_check(file: PairedFile, old: Statement) -> bool:
    written = file.written_in(file.around(old.function.lines))
    return any(
        pair.gained("condition") > 0
        or (
            pair.new_callees
            and not pair.old
            and pair.statement.names & old.names
            and not pair.statement.has("target", "exit")
        )
        for pair in written
    )


def _discarded(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    """A call whose error was kept or passed on, and which now goes to `_` or nowhere."""
    for pair in file.pairs.written:
        new = pair.statement
        for call in new.find("discarded"):
            place = file.at_base(new.line)
            hunks = file.hunks_over(range(place, place))
            near = [old for hunk in hunks for old in file.gone_in(old_lines(hunk))]
            before = [*filter(None, [pair.old]), *near]
            heeded = any(
                each.tokens == call.tokens for old in before for each in old.find("heeded")
            )
            # What was returned is an error if `nil` is now returned in its place.
            following = new.siblings[new.index + 1 : new.index + 2]
            heeded = heeded or (
                any(spelt(each) == b"returnnil" for each in following)
                and any(e.tokens == call.tokens for old in before for e in old.find("passed.on"))
            )
            if heeded and not _is_declared_anew(new.callees, changed):
                lost = (line for old in before for line in old.lines)
                yield file.flag(
                    "disables-code", new.line, "now ignores the error of {}", new.heading, lost=lost
                )


def _is_declared_anew(callees: list[bytes], changed: Changed) -> bool:
    """Then the function may have no error to give."""
    return any(
        each.has("function")
        for name in callees
        for each in changed.written.using(name)
        if each.name == name
    )
