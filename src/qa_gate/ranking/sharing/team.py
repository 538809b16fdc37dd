"""Who the people of a team are in history."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from qa_gate.errors import InputError

_MOST_PEOPLE = 100
_MOST_NAMES = 4


def team_of(names: Sequence[str]) -> tuple[str, ...]:
    """Names as people type them: with commas, spaces, a leading @, or one of them twice."""
    parts = [part.strip() for name in names for part in re.split("[,;，、\n]", name)]
    team = {_plain(name): name for name in reversed(parts) if _plain(name)}
    if names and not team:
        raise InputError("--assign needs names, such as: --assign ana,ben,chi")
    if len(team) > _MOST_PEOPLE:
        raise InputError(f"--assign takes at most {_MOST_PEOPLE} people, not {len(team):,}.")
    return tuple(sorted(team.values(), key=parts.index))


def authors_named(name: str, addresses: Mapping[str, Iterable[str]]) -> list[str]:
    """The authors whose name, address or account this is, or one word of whose name."""
    wanted = _plain(name)
    exact = [
        author
        for author, own in addresses.items()
        if wanted in map(_plain, (author, *own, *map(_account, own)))
    ]
    by_word = [author for author in addresses if wanted in map(_plain, author.split())]
    # `daniel@` may be any Daniel's address, so alone it does not rule out the others.
    return sorted(_with_other_names({*exact, *by_word}, addresses))


def _with_other_names(authors: set[str], addresses: Mapping[str, Iterable[str]]) -> set[str]:
    """People change how they sign. An address of many names is a placeholder, and joins none."""
    users = defaultdict(set)
    for author, own in addresses.items():
        for address in own:
            users[address.casefold()].add(author)
    shared = (each for each in users.values() if len(each) <= _MOST_NAMES and each & authors)
    return authors.union(*shared)


def _account(address: str) -> str:
    """Hosts put an account's number before its name: `123+ana@users.noreply.github.com`."""
    return re.sub(r"^\d+[+-]", "", address.partition("@")[0])


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold().strip().removeprefix("@")
    return "".join(each for each in letters if not (each.isspace() or unicodedata.combining(each)))
