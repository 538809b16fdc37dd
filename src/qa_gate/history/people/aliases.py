"""Tell which signatures are one person's.

They are if a name or an address joins them, unless several people use that name or address.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import NamedTuple, Self

from qa_gate.git.signatures import split_signature
from qa_gate.history.people.machines import is_machine
from qa_gate.patterns import regex

_MOST_NAMES = 4
"""An address with more names is a placeholder."""
_SHORTEST_TELLING_WORD = 3
"""Initials and particles such as "de" are in too many names to relate two of them."""
_NOBODYS_ADDRESS = regex(
    r"(?:no-?reply|do-?not-?reply|none|nobody|unknown|root|admin|user|you|your\W?e?mail|e?mail|git"
    r"|dev|devs|developers?|devnull|team|info|contact|support|opensource|oss|build|ci|test)@"
    r"|[^@]*$"
)
_WORD = regex(r"[^\W_]+")
_HOSTS_ADDRESS = regex(r"(?:\d+[+-])?(.+)@users\.noreply\..+")


class Alias(NamedTuple):
    """A signature, without the differences that mean nothing."""

    words: tuple[str, ...]
    address: str
    is_machine: bool

    @classmethod
    def of(cls, signature: str) -> Self:
        return cls(*_parts(signature), is_machine(signature))

    @property
    def name(self) -> str:
        return "".join(self.words)

    @property
    def is_full_name(self) -> bool:
        return len(self.words) > 1

    @property
    def links(self) -> list[str]:
        """What it may share with another: its name, its address, and its account on a host."""
        if self.is_machine:
            return [f"machine {self.name}"]
        hosted = _HOSTS_ADDRESS.fullmatch(self.address)
        account = re.sub(r"[\W_]", "", hosted[1]) if hosted else ""
        return [link for link in (self.name, self.address and f"<{self.address}", account) if link]


def possible_links(signature: str) -> list[str]:
    """Its links if it is a person's. Finding out costs more than all the rest."""
    return Alias(*_parts(signature), is_machine=False).links


def _parts(signature: str) -> tuple[tuple[str, ...], str]:
    name, address = split_signature(signature)
    family, _, given = name.partition(",")
    words = _WORD.findall(plain(f"{given} {family}")) or name.split()
    address = address.casefold()
    if hosted := _HOSTS_ADDRESS.fullmatch(address):
        address = address[hosted.start(1) :]
    # Only spaces make a full name: `ana-dev` is a handle.
    return tuple(words) if " " in name else ("".join(words),), address


def plain(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(each for each in letters if not unicodedata.combining(each))


def same_person(alias: Alias, others: Iterable[Alias]) -> set[Alias]:
    """Those that belong to the person behind `alias`, itself included."""
    users: dict[str, set[Alias]] = defaultdict(set)
    for each in (alias, *others):
        for link in each.links:
            users[link].add(each)
    found, pending, tried = {alias}, list(alias.links), set()
    while pending:
        link = pending.pop()
        if link not in tried and not _is_shared(link, users):
            pending += [each for new in users[link] - found for each in new.links]
            found |= users[link]
        tried.add(link)
    return found


def _is_shared(link: str, users: dict[str, set[Alias]]) -> bool:
    if link.startswith("<"):
        return _is_shared_address(link[1:], users)
    if any(each.is_full_name and each.name == link for each in users[link]):
        return False
    # A single word, such as `root` or `alex`, is shared if it leads to unrelated full names.
    beside = {other for each in users[link] for other in users.get(f"<{each.address}", ())}
    return bool(_strangers({each for each in beside if each.is_full_name}))


def _is_shared_address(address: str, users: dict[str, set[Alias]]) -> bool:
    aliases = users[f"<{address}"]
    if len({each.name for each in aliases}) > _MOST_NAMES:
        return True
    if _NOBODYS_ADDRESS.match(address):
        return bool(_strangers(aliases))

    def is_only_here(alias: Alias) -> bool:
        return all(each.address == address for each in users[alias.name])

    # An unrelated full name is the owner's other one, unless it has an address of its own too.
    return not all(
        (_spells(address, one) and is_only_here(other))
        or (_spells(address, other) and is_only_here(one))
        for one, other in _strangers({each for each in aliases if each.is_full_name})
    )


def _strangers(aliases: Collection[Alias]) -> list[tuple[Alias, Alias]]:
    """The pairs whose names have nothing in common."""
    return [
        (one, other)
        for one, other in combinations(aliases, 2)
        if one.name != other.name and not _spells(one.name, other) and not _spells(other.name, one)
    ]


def _spells(text: str, alias: Alias) -> bool:
    return any(len(word) >= _SHORTEST_TELLING_WORD and word in text for word in alias.words)
