"""Who the people of a team are in history."""

import re
from collections.abc import Iterable, Mapping, Sequence

from qa_gate.errors import InputError
from qa_gate.history.people.aliases import plain

_MOST_PEOPLE = 100


def team_of(names: Sequence[str], readers: int = 1) -> tuple[str, ...]:
    """Names as people type them: with commas, spaces, a leading @, or one of them twice."""
    parts = [part.strip() for name in names for part in re.split("[,;，、\n]", name)]
    team = {_plain(name): name for name in reversed(parts) if _plain(name)}
    if names and not team:
        raise InputError("--assign needs names, such as: --assign ana,ben,chi")
    if len(team) > _MOST_PEOPLE:
        raise InputError(f"--assign takes at most {_MOST_PEOPLE} people, not {len(team):,}.")
    if not 1 <= readers <= max(1, len(team)):
        raise InputError(
            f"--readers {readers} needs at least as many people, such as: --assign ana,ben,chi"
        )
    return tuple(sorted(team.values(), key=parts.index))


def authors_named(name: str, everyone: Mapping[str, Iterable[tuple[str, str]]]) -> list[str]:
    """The people whose name, address or account this is, or one word of whose name.

    `daniel@` may be any Daniel's address, so alone it does not rule out the others.
    """
    wanted = _plain(name)
    return sorted(
        person
        for person, signatures in everyone.items()
        if any(wanted in map(_plain, _ways_to_name(*each)) for each in signatures)
    )


def _ways_to_name(name: str, address: str) -> list[str]:
    return [name, *name.split(), address, _account(address)]


def _account(address: str) -> str:
    """Hosts put an account's number before its name: `123+ana@users.noreply.github.com`."""
    return re.sub(r"^\d+[+-]", "", address.partition("@")[0])


def _plain(name: str) -> str:
    return "".join(plain(name).split()).removeprefix("@")
