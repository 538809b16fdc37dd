"""An edit that a reader may pass over, and how likely that is."""

from collections.abc import Sequence
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Swap
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name

FEW_EDITS = 2
_LITERALS = ("true", "false", "null", "nil", "none")
_TOKEN = regex(r"""\w*"(?:\\.|[^"\\])*"(?= |$)|'.*?'(?= |$)|\S+""")

Tokens = tuple[str, ...]


def tokens(joined: str) -> Tokens:
    return tuple(_TOKEN.findall(joined))


def is_text(words: Tokens) -> bool:
    return any(word[-1] in "\"'`" for word in words)


def is_literal(token: str) -> bool:
    return token[0].isdigit() or token.lower() in _LITERALS or is_text((token,))


def _is_value(token: str) -> bool:
    return is_literal(token) or is_name(token.encode())


class Hidden(NamedTuple):
    difference: Difference
    message: str
    old: Tokens = ()
    new: Tokens = ()
    """What differs, beyond what the change does by rule."""

    @staticmethod
    def sides(swaps: Sequence[Swap]) -> tuple[Tokens, Tokens]:
        return tokens(" ".join(s.old for s in swaps)), tokens(" ".join(s.new for s in swaps))

    @property
    def is_one_token(self) -> bool:
        """Whether a value takes the place of a value, or an operator that of another."""
        return len(self.old) == 1 == len(self.new) and _is_value(*self.old) == _is_value(*self.new)

    @property
    def is_a_slip(self) -> bool:
        """A name that holds the other, as `ptype` does `type`, is another word for the same."""
        if not self.is_one_token or is_text(self.old + self.new):
            return False
        shorter, longer = sorted((self.old[0].lower(), self.new[0].lower()), key=len)
        if shorter == longer or (shorter, longer) in (("1", "true"), ("0", "false")):
            return False
        is_respelt = is_name(longer.encode()) and shorter.strip("_") in longer
        return not is_respelt or any(map(str.isdigit, longer))

    def conspicuity(self, account: Account) -> tuple[object, ...]:
        """An edit is meant if the change does more with its names, and seen if it is long."""
        lost, gained = (
            max([1, *(sign * account.names[word.lstrip("$@:")] for word in side)])
            for side, sign in ((self.old, -1), (self.new, 1))
        )
        is_plain = not self.is_one_token, is_text(self.old + self.new)
        return *is_plain, min(lost, gained), lost, -self.difference.cover


def slips(difference: Difference, account: Account) -> list[Swap]:
    """Its only edit, if the rest of the change does not call for that."""
    own = [swap for swap in account.own_swaps(difference) if not swap.is_forced]
    is_alone = difference.verb == "edited" and len(own) == 1
    return (
        own
        if is_alone and own[0].weight and not own[0].renames and is_uncalled_for(own[0], account)
        else []
    )


def is_uncalled_for(swap: Swap, account: Account) -> bool:
    """Whether it is made once, and neither takes up a new name nor gives up one that goes."""
    is_once = len(account.sweeps.places.get(swap[:2], ())) == 1
    return is_once and all(abs(account.names[name]) <= 1 for name in swap.fresh)


def told(swaps: Sequence[Swap]) -> str:
    return " and ".join(list(dict.fromkeys(swap.message for swap in swaps))[:FEW_EDITS])
