"""A name that the change deletes or renames, and that is still used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from qa_gate.change.comparison import old_lines
from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.left_behind.question import MOST_CHANGED_FILES, Place, flag_for
from qa_gate.flags.left_behind.uses import Subject, Uses
from qa_gate.patterns import regex
from qa_gate.source.definitions import Definition, definitions_at, has_definitions, may_define
from qa_gate.source.lexing import strip_fragments
from qa_gate.source.lexing.words import subjects
from qa_gate.source.mentions import Mention, Role, qualifier_in

_DIRECTIVE = regex(rb"(?m)^[ \t]*#.*")
_MOST_USES, _LONGEST_QUALIFIER = 100, 60


@dataclass(frozen=True)
class DeletedName:
    subject: Subject
    file: PairedFile

    @property
    def cause(self) -> str:
        return self.file.path

    def words(self, tree: HeadTree) -> set[bytes]:
        return self.subject.words

    def paths(self, tree: HeadTree) -> list[str]:
        return self.subject.paths(tree)

    def flags(self, tree: HeadTree) -> list[Flag]:
        uses = {(path, each.line): each for path, _, each in Uses(self.subject, tree).all()}
        if not uses or tree.is_now_ignored(self.subject.path):
            return []
        what, code = self._what_happened()
        places = [
            Place(*at, f"still {_verb(each)} {{}}, {what}", code) for at, each in uses.items()
        ]
        return flag_for(places, Strength.STRONG)

    def _what_happened(self) -> tuple[str, tuple[bytes, ...]]:
        definition, path = self.subject.definition, self.subject.path.encode(errors="replace")
        if definition.is_import:
            return "whose import this change deletes", (definition.name,)
        old, file = definition.statement, self.file
        new = file.pairs.partner(old) if old and file.is_parsed else None
        names = [each.name for each in definitions_at(file.new, new.line)] if new else []
        if len(names) == 1 and names[0] not in file.old.content:
            return "which this change renames to {} in {}", (definition.name, names[0], path)
        return "which this change deletes from {}", (definition.name, path)


def _verb(mention: Mention) -> str:
    if mention.role is Role.USES:
        return "calls" if mention.is_call else "uses"
    return "imports" if mention.role is Role.IMPORTS else "names"


def still_used(changed: Changed) -> Iterator[DeletedName]:
    files = [file for file in changed.product if has_definitions(file.language)]
    deleted = b""
    for file in files[:MOST_CHANGED_FILES]:
        for definition in _lost_by(file):
            texts = (hunk.old_text for each in files for hunk in each.hunks)
            deleted = deleted or _DIRECTIVE.sub(b"", b"".join(texts))
            uses = _qualifiers(definition, deleted)
            yield DeletedName(
                Subject(definition, file.file.file.old_path, file.language, uses), file
            )


def _qualifiers(definition: Definition, deleted: bytes) -> frozenset[bytes | None]:
    """Of its mentions on deleted lines, unless the only one is its definition."""
    found = re.finditer(rb"%b\b(?<!\w%b)" % ((definition.word,) * 2), deleted)
    starts = [match.start() for match in islice(found, _MOST_USES)]
    is_directive = definition.statement and _DIRECTIVE.match(definition.statement.heading)
    if len(starts) <= (0 if is_directive else 1):
        return frozenset()
    return frozenset(qualifier_in(deleted[max(0, at - _LONGEST_QUALIFIER) : at]) for at in starts)


def _is_owner_recast(file: PairedFile, definition: Definition) -> bool:
    """A type that goes is told of with its members, and a new base may supply them."""
    around = definition.statement.ancestors() if definition.statement else ()
    owner = next((each for each in around if each.has("type")), None)
    if not owner:
        return False
    heir = file.pairs.partner(owner) if file.is_parsed else None
    return not heir or bool(heir.names - owner.names - {heir.name})


def _lost_by(file: PairedFile) -> Iterator[Definition]:
    """Those on deleted lines, whose names the file's written lines do not hold."""
    hunks = [hunk for hunk in file.hunks if hunk.old_count]
    if not hunks:
        return
    written = subjects(b"\n".join(strip_fragments([h.new_text for h in file.hunks], file.language)))
    lost = set[bytes]()
    for hunk, code in zip(
        hunks, strip_fragments([h.old_text for h in hunks], file.language), strict=True
    ):
        for line, text in zip(old_lines(hunk), code.split(b"\n"), strict=False):
            names = subjects(text) - written - lost
            if not (names and may_define(text) and file.old.product_keys[line]):
                continue
            for definition in definitions_at(file.old, line):
                if definition.word not in names:
                    continue
                lost.add(definition.word)
                is_moot = not definition.is_type and _is_owner_recast(file, definition)
                if not is_moot and (
                    not definition.is_import or definition.word in file.new.stripped
                ):
                    yield definition
