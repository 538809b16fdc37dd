"""The people behind a history's signatures, as they were known at one change."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.git.signatures import Mailmap, split_signature
from qa_gate.history.people.aliases import Alias, possible_links, same_person

Signed = dict[str, list[int]]
"""The positions of each signature's changes, in order."""


class Roster:
    """All the signatures of a history. They are read when first needed."""

    def __init__(self, read: Callable[[], Signed], mailmap: Mailmap) -> None:
        self._read, self.mailmap = read, mailmap
        self._kept: tuple[Cache, str] | None = None
        self._aliases: dict[str, Alias] = {}
        self._linked: dict[str, tuple[list[str], list[int]]] = {}
        self._own: dict[tuple[str, int], list[str]] = {}

    def keep_in(self, cache: Cache, mailmap: str) -> None:
        """`mailmap` is the blob of that file."""
        self._kept = cache, mailmap

    @cached_property
    def signed(self) -> Signed:
        return self._read()

    def signatures_of(self, signature: str, position: int) -> list[str]:
        """Those that its person had used by then. Later changes tell nothing, so none leaks."""
        if signature not in self._linked:
            self._link(signature)
        linked, first_uses = self._linked[signature]
        known = bisect_right(first_uses, position)
        if linked == [signature]:
            return linked[:known]
        if (signature, known) not in self._own:
            own = same_person(self.alias(signature), map(self.alias, linked[:known]))
            self._own[signature, known] = [s for s in linked[:known] if self.alias(s) in own]
        return self._own[signature, known]

    def changes_by(self, signature: str, position: int) -> int:
        """How many its person had made by then."""
        own = self.signatures_of(signature, position)
        return sum([bisect_right(self.signed[each], position) for each in own])

    def alias(self, signature: str) -> Alias:
        if signature not in self._aliases:
            self._aliases[signature] = Alias.of(self.proper(signature))
        return self._aliases[signature]

    def proper(self, signature: str) -> str:
        known = self._known.get(signature)
        return known[0] if known else self.mailmap.apply([signature])[signature]

    def _links(self, signature: str) -> list[str]:
        known = self._known.get(signature)
        return known[1:] if known else possible_links(self.proper(signature))

    @cached_property
    def _known(self) -> dict[str, list[str]]:
        """The proper form of each signature, and then its links. A push finds them in the cache."""

        def read() -> dict[str, list[str]]:
            forms = self.mailmap.apply(self.signed)
            return {each: [proper, *possible_links(proper)] for each, proper in forms.items()}

        if not self._kept:
            return read()
        cache, mailmap = self._kept
        return dict(cache.memoised(Stage.MINING.key("links", list(self.signed), mailmap), read))

    def _link(self, signature: str) -> None:
        """Find all that a chain of names and addresses leads to, in the order of first use."""
        users, found = self._users, set[str]()
        pending, tried = self._links(signature), set()
        while pending:
            if (link := pending.pop()) not in tried:
                tried.add(link)
                found.update(users.get(link, ()))
                pending += [each for user in users.get(link, ()) for each in self._links(user)]
        linked = sorted(found, key=lambda each: (self.signed[each][0], each))
        entry = linked, [self.signed[each][0] for each in linked]
        # One that history lacks may join two chains, so its result serves no other.
        sharing = linked if signature in found else [signature]
        self._linked.update(dict.fromkeys(sharing, entry))

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        users = defaultdict(list)
        for signature, (_, *links) in self._known.items():
            for link in links:
                users[link].append(signature)
        return users


@dataclass(frozen=True)
class People:
    roster: Roster
    position: int

    def name_of(self, signature: str) -> str:
        """The same for each signature of one person."""
        own = self.roster.signatures_of(signature, self.position) or [signature]
        chosen = own[0] if len(own) == 1 else max(own, key=self._preference)
        return split_signature(self.roster.proper(chosen))[0]

    def names_of(self, signatures: Iterable[str]) -> dict[str, str]:
        wanted = dict.fromkeys(signatures)
        # One call of git for all that history lacks.
        self.roster.mailmap.apply(each for each in wanted if each not in self.roster.signed)
        return {each: self.name_of(each) for each in wanted}

    def is_person(self, signature: str) -> bool:
        alias = self.roster.alias(signature)
        return bool(alias.name) and not alias.is_machine

    def everyone(self) -> dict[str, set[tuple[str, str]]]:
        """Each person's names and addresses, as they signed and as `.mailmap` corrects them."""
        people: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for signature, name in self.names_of(filter(self._changes, self.roster.signed)).items():
            people[name].update(map(split_signature, (signature, self.roster.proper(signature))))
        return people

    def including(self, signatures: Iterable[str]) -> "People":
        """As if a change with each of these had followed, the newest last."""
        signed = {each: at[: self._changes(each)] for each, at in self.roster.signed.items()}
        position = self.position
        for position, signature in enumerate(signatures, self.position + 1):
            signed.setdefault(signature, []).append(position)
        known = {signature: positions for signature, positions in signed.items() if positions}
        return People(Roster(lambda: known, self.roster.mailmap), position)

    def _changes(self, signature: str) -> int:
        return bisect_right(self.roster.signed[signature], self.position)

    def _preference(self, signature: str) -> tuple[bool, bool, int, int]:
        """The name that `.mailmap` gives, or else the full name that was used last."""
        proper, changes = self.roster.proper(signature), self._changes(signature)
        return (
            split_signature(proper)[0] != split_signature(signature)[0],
            self.roster.alias(signature).is_full_name,
            self.roster.signed[signature][changes - 1],
            changes,
        )
