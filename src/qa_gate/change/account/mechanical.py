"""One sentence for each mechanical part of a change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from qa_gate.change.account.records import Difference, Sameness
from qa_gate.change.account.sweeps import Sweep, Sweeps
from qa_gate.text import counted, quoted

Kind = Literal["rename", "move", "extraction", "layout", "annotations", "repeated"]

_NAMED, _MOST_EXCEPTIONS = 3, 6
_LINES_FOR_AN_EDIT = 5
"""Code with more edits for its length is written anew, wherever it came from."""


@dataclass(frozen=True)
class Mechanical:
    kind: Kind
    message: str
    """A sentence without its full stop. Users' text stands between backticks."""
    lines: int
    """The diff's lines of code that it accounts for, added and deleted."""


def mechanical_parts(
    differences: Sequence[Difference], samenesses: Sequence[Sameness], sweeps: Sweeps
) -> list[Mechanical]:
    """The largest first."""
    inside: dict[int, list[Difference]] = defaultdict(list)
    for difference in differences:
        inside[difference.sameness].append(difference)
    parts = [*_moves(samenesses, inside), *_swept(sweeps)]
    if hints := [each for each in differences if each.verb == "hint"]:
        lines = sum(each.lines for each in hints)
        parts.append(Mechanical("annotations", _of_hints(hints), lines))
    return sorted((each for each in parts if each.lines), key=lambda each: -each.lines)


def _of_hints(hints: Sequence[Difference]) -> str:
    if edited := sum(each.is_paired for each in hints):
        statements = counted(edited, "statement differs", "statements differ")
        return f"At least {statements} only in type hints"
    return "Some declarations that only a type checker reads come or go"


def _moves(
    samenesses: Sequence[Sameness], inside: dict[int, list[Difference]]
) -> Iterator[Mechanical]:
    together: dict[tuple[object, ...], list[tuple[Sameness, list[Difference]]]] = defaultdict(list)
    for number, each in enumerate(samenesses):
        scaffold = [one for one in inside[number] if one.verb == "scaffold"]
        edits = [one for one in inside[number] if one.verb != "scaffold"]
        whole = each._replace(lines=each.lines + sum(one.lines for one in scaffold))
        if whole.lines and _is_clean(each, sum(one.statements for one in edits)):
            key = (each.kind, each.origin, each.destination, bool(edits))
            together[_grouping(*key)].append((whole, edits))
    for group in together.values():
        lines = sum(each.lines for each, _ in group)
        edits = [one for _, own in group for one in own]
        kind, message = _sentence([each for each, _ in group], lines, edits)
        yield Mechanical(kind, message, lines)


def _is_clean(same: Sameness, edits: int) -> bool:
    """Only what has a name and an end can be told with its exceptions."""
    if same.kind == "move":
        return same.lines >= _LINES_FOR_AN_EDIT * edits
    # Code is indented anew for a block that comes or goes, and that changes what it does.
    return not edits and same.kind != "indentation"


def _grouping(kind: str, origin: str, destination: str, is_edited: bool) -> tuple[object, ...]:
    """What moves must share to be told in one sentence."""
    if kind == "layout":
        return (kind,)
    if kind == "extraction":
        return kind, origin, is_edited
    if kind == "transfer":
        return kind, origin, destination
    return kind, origin, destination, is_edited


def _sentence(
    group: Sequence[Sameness], lines: int, edits: Sequence[Difference]
) -> tuple[Kind, str]:
    first = group[0]
    origin, destination = quoted(first.origin), quoted(first.destination)
    how = _exceptions(edits)
    if first.kind == "layout":
        count = counted(lines, "added or deleted line differs", "added and deleted lines differ")
        return "layout", f"At least {count} only in layout or comments"
    if first.kind == "move":
        where = f"from {origin} to {destination}" if first.origin else "within the file"
        return "move", f"{_names([each.name for each in group])} moved {where}, {how}"
    if first.kind == "extraction":
        names = _names([each.destination for each in group])
        return "extraction", f"Code of {origin} is extracted into {names}, {how}"
    if first.kind == "inlining":
        return "extraction", f"Code of {origin} is inlined into {destination}, {how}"
    return "move", f"Some code moved from {origin} to {destination}, unchanged"


def _exceptions(edits: Sequence[Difference]) -> str:
    if not edits:
        return "unchanged"
    *others, last = lines = [f"{line}" for line in sorted({each.line for each in edits})]
    if len(lines) > _MOST_EXCEPTIONS:
        return f"with edits between lines {lines[0]} and {last}"
    where = f"lines {', '.join(others)} and {last}" if others else f"line {last}"
    return f"with edits only at {where}"


def _names(names: Sequence[str]) -> str:
    quotes = list(map(quoted, dict.fromkeys(names)))
    if len(quotes) > _NAMED:
        return f"{', '.join(quotes[: _NAMED - 1])} and {len(quotes) - _NAMED + 1:,} more"
    return " and ".join(filter(None, (", ".join(quotes[:-1]), quotes[-1])))


def _swept(sweeps: Sweeps) -> Iterator[Mechanical]:
    """Swaps that always stand together are one edit. Each line counts for one sentence."""
    together: dict[object, list[Sweep]] = defaultdict(list)
    for swap, sweep in sweeps.by_swap.items():
        together[swap if sweep.is_rename else sweep.places].append(sweep)
    told: set[Difference] = set()
    for group in sorted(together.values(), key=lambda own: -len(own[0].places)):
        first = group[0]
        fresh = [
            p for p in first.places if p not in told and p.verb != "hint" and sweeps.explains(p)
        ]
        told.update(fresh)
        lines, count = sum(each.lines for each in fresh), len(first.places)
        is_renamed = first.is_rename and _is_given_up(first)
        # The same edit may be hidden among others, or be made twice in a statement.
        where = f"at least {counted(count, 'place')}"
        own = {each[:2] for each in group}
        if mixed := sum(any(swap[:2] not in own for swap in each.swaps) for each in first.places):
            where += ", some with other edits too"
        message = f"{quoted(first.old)} is renamed {quoted(first.new)} in {where}"
        if not is_renamed and fresh and 2 * mixed > count:  # by itself, the swap means nothing
            example = " and ".join(dict.fromkeys(swap.message for swap in fresh[0].swaps))
            message = f"Several edits recur together; for example, {example}"
        elif not is_renamed:
            message = _repetition(group, where)
        yield Mechanical("rename" if is_renamed else "repeated", message, lines)


def _is_given_up(rename: Sweep) -> bool:
    """Whether the old name is gone for good. It may now name something else."""
    swaps = (swap for each in rename.places for swap in each.swaps if swap[:2] == rename[:2])
    return any(rename.old.lstrip("$") in swap.fresh for swap in swaps)


def _is_whole(tokens: str) -> bool:
    brackets = "".join(token for token in tokens.split() if token in ("(", ")", "[", "]"))
    is_balanced = 2 * (brackets.count("(") + brackets.count("[")) == len(brackets)
    return is_balanced and brackets[:1] not in (")", "]")


def _repetition(group: Sequence[Sweep], count: str) -> str:
    sweep = group[0]
    plainest = sorted(sweep.places, key=lambda each: len(each.swaps))
    swaps = [swap for each in plainest for swap in each.swaps if swap[:2] == sweep[:2]]
    old, new = swaps[0].spelt
    # Pieces of an edit make no sense by themselves.
    if group[1:] or not (old or new) or not all(map(_is_whole, (sweep.old, sweep.new))):
        return f"One edit recurs in {count}; for example, {swaps[0].message}"
    if old and new:
        return f"{quoted(old)} becomes {quoted(new)} in {count}"
    is_listed = all(swap.aspect == "argument" for swap in swaps)
    is_argument = is_listed and (old or new).isidentifier()
    noun = f"The argument {quoted(old or new)}" if is_argument else quoted(old or new)
    message = f"{noun} is {'added' if new else 'dropped'} in {count}"
    is_word = any(map(str.isalnum, old + new))
    return message if is_word else f"{message}; for example, {swaps[0].message}"
