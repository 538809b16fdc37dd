"""The one place that differs, in code that looks the same."""

from collections.abc import Iterator

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Weight
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.hidden_edit.hidden import FEW_EDITS, Hidden, is_text, slips, told
from qa_gate.flags.hidden_edit.sweeps import departures

_MOST_FLAGS = 3
"""Where more differs, the code does not look the same, and the rows tell of it."""
_FEWEST_LINES = 10
"""Nothing hides in a smaller diff."""
_MOSTLY = 0.75
_CLOSE = 6
"""In lines."""


def hidden_edits(changed: Changed) -> Iterator[Flag]:
    """The least conspicuous comes first, and is the strongest."""
    account = changed.change.account
    if account.lines < _FEWEST_LINES:
        return
    surprises = (Hidden(each, each.surprise) for each in account.real if each.surprise)
    found: dict[tuple[str, int], Hidden] = {}
    among_same = (*departures(account), *_in_moves(account))
    quiet = (each for each in among_same if not _is_crowded(each.difference, account))
    for each in (*surprises, *quiet, *_alone(account)):
        if each.difference.path not in account.unread:
            found.setdefault(each.difference[:2], each)
    in_order = sorted(found.values(), key=lambda each: each.conspicuity(account))
    for place, hidden in enumerate(in_order[:_MOST_FLAGS]):
        parts = hidden.message.split("`")
        sentence, quotes = "{}".join(parts[::2]), tuple(parts[1::2])
        strength = Strength.WEAK if place else Strength.CLEAR
        yield Flag("hidden-edit", *hidden.difference[:2], sentence, quotes, None, strength)


def _is_crowded(difference: Difference, account: Account) -> bool:
    """Code with many edits close together does not look the same, and is read anyway."""
    if difference.cover > FEW_EDITS:  # most lines around it are as before, even so
        return False
    near = (
        each
        for each in account.real
        if each.path == difference.path and abs(each.line - difference.line) <= _CLOSE
    )
    return sum(each is not difference for each in near) > FEW_EDITS


def _in_moves(account: Account) -> Iterator[Hidden]:
    """A larger edit catches the eye, or is what the move is for. The rows tell of those."""
    for each in (each for each in account.real if each.disguise):
        swaps = slips(each, account)
        hidden = Hidden(each, f"{each.disguise}, but {told(swaps)}", *Hidden.sides(swaps))
        # In place, nothing forces a second edit.
        is_all = each.is_moved_far or len(account.own_swaps(each)) == 1
        if hidden.is_a_slip and is_all and each.cover > 0:
            yield hidden


def _alone(account: Account) -> Iterator[Hidden]:
    """The only edit to behaviour in a change that is otherwise mechanical."""
    if len(account.real) != 1 or account.unread:
        return
    (each,) = account.real
    swaps = [s for s in account.own_swaps(each) if s.weight >= Weight.HIGH and not s.is_forced]
    is_buried = account.mechanical_lines >= max(_FEWEST_LINES, _MOSTLY * account.lines)
    is_wrapper = each.verb == "added" and each.swaps[0].aspect == "block"
    old, new = Hidden.sides(swaps)
    is_wording = each.is_paired and is_text(old) and is_text(new)
    if swaps and is_buried and not (each.is_routine or is_wrapper or is_wording):
        yield Hidden(
            each, f"is the only edit to code that is not mechanical: {told(swaps)}", old, new
        )
