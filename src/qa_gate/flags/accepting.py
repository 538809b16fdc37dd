"""Read `Qa-Gate-Accept: ID REASON`, in a commit's message or in a review."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from qa_gate.change.scope import Scope
from qa_gate.flags.flag import ID_LENGTH, TRAILER, Flag
from qa_gate.git.commits import messages_with
from qa_gate.git.objects import Objects
from qa_gate.patterns import regex
from qa_gate.text import shortened

_PLACEHOLDER = "REASON"
_LONGEST_REASON = 500
_SHORT_HASH = 7
_MOST_NOTES = 3

# A squash indents the messages that it joins, or makes a list of them. A quotation is no trailer.
_KEY = r"qa[-_ ]?gate[-_ ]accept(?:s|ed)?"
ACCEPTING_LINE = regex(rf"(?im)^[-*+`\t \xa0\ufeff]*{_KEY}(?:[*`\t ]*[:=：]|(?=[\t ]+\w*\d))(.*)$")
_ID = regex(rf"(?i)[\s*`'\"<(\[#,]*(?:and )?([0-9a-f]{{{ID_LENGTH}}})\b(?:[*`'\">)\]]+(?!\w))?")
_BEFORE_REASON = regex(r"^[\s:,;.=–—-]+")
_ENDS_REASON = regex(r"\s*($|[\w-]+: |[*#>-]|```|\(cherry picked from)")
_QUOTED = regex(r"""(["'`])([^"'`]*)\1|[^`]*`""")


class Acceptance(NamedTuple):
    id: str
    """Empty if the line names none."""
    reason: str
    """Empty if it gives none, and then it accepts nothing."""
    by: str | None = None
    """The reviewer. A commit's author is whoever its maker says, so a trailer has none."""


def line_to_accept(flag_id: str) -> str:
    return f"{TRAILER}: {flag_id} {_PLACEHOLDER}"


def acceptances_in(text: str, by: str | None = None) -> Iterator[Acceptance]:
    """Anywhere in the text, since squashing leaves trailers in the middle of a message."""
    lines = text.splitlines()
    for number, line in enumerate(lines):
        if not (found := ACCEPTING_LINE.match(line)):
            continue
        ids, rest = [], found[1]
        while named := _ID.match(rest):
            ids.append(named[1].lower())
            rest = rest[named.end() :]
        wrapped = takewhile(_continues_a_reason, lines[number + 1 : number + _LONGEST_REASON])
        reason = _reason(" ".join([rest, *wrapped]))
        yield from (Acceptance(each, reason, by) for each in ids or [""])


def _continues_a_reason(line: str) -> bool:
    return not _ENDS_REASON.match(line) and not ACCEPTING_LINE.match(line)


def _reason(text: str) -> str:
    reason = _BEFORE_REASON.sub("", " ".join(text.split()))
    if quoted := _QUOTED.fullmatch(reason):
        reason = quoted[2] if quoted[1] else reason.removesuffix("`")
    if reason.strip("<>[]") == _PLACEHOLDER or not any(map(str.isalnum, reason)):
        return ""
    return shortened(reason, _LONGEST_REASON)


def accepted(flags: Iterable[Flag], acceptances: Iterable[Acceptance]) -> tuple[Flag, ...]:
    """Of several acceptances of one flag, the last stands."""
    given = {each.id: each for each in acceptances if each.reason}
    return tuple(
        replace(flag, accepted=given[flag.id].reason, accepted_by=given[flag.id].by)
        if flag.id in given
        else flag
        for flag in flags
    )


def with_trailers(flags: Sequence[Flag], scope: Scope) -> tuple[tuple[Flag, ...], list[str]]:
    """The flags as the range's commits accept them, and notes on trailers that accept nothing."""
    if not flags:
        return (), []
    trailers = trailers_between(scope.repository.objects, str(scope.range.base), scope.range.head)
    flags = accepted(flags, (acceptance for _, acceptance in trailers))
    # In a release or a part of a change, a trailer may be for a flag that is not shown.
    is_whole = not scope.range.is_release and all(scope.wanted(f.path) for f in scope.paths)
    return flags, idle_trailers(trailers, flags) if is_whole else []


def trailers_between(objects: Objects, base: str, head: str) -> list[tuple[str, Acceptance]]:
    """Each with its commit, the oldest first."""
    messages = messages_with(objects, "qa.?gate.accept", head, f"^{base}")
    return [(commit, each) for commit, text in messages.items() for each in acceptances_in(text)]


def idle_trailers(trailers: Sequence[tuple[str, Acceptance]], flags: Sequence[Flag]) -> list[str]:
    """Notes on the latest that accept nothing. With no flag left open, they do no harm."""
    by_id = {flag.id: flag for flag in flags}
    if all(flag.accepted for flag in flags):
        return []
    notes = []
    for commit, (flag_id, reason, _) in trailers:
        trailer = f"The {TRAILER} trailer of {commit[:_SHORT_HASH]}"
        if not flag_id:
            notes.append(f"{trailer} does not start with a flag's id of {ID_LENGTH} characters.")
        elif flag_id not in by_id:
            notes.append(
                f"{trailer} names {flag_id}, and no flag has that id. "
                "A flag gets a new id when its edit changes."
            )
        elif not reason and not by_id[flag_id].accepted:
            notes.append(f"{trailer} gives no reason after {flag_id}, so it accepts nothing.")
    return notes[-_MOST_NOTES:]
