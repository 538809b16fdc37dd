"""A list or function that holds all of a new member's siblings, but not the member."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.comparison import new_lines
from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.left_behind.question import MOST_CHANGED_FILES, MOST_FILES
from qa_gate.patterns import regex
from qa_gate.source import members
from qa_gate.source.document import Document
from qa_gate.source.lexing.words import is_name
from qa_gate.source.members import WORD, Form, Group
from qa_gate.source.outline.functions import Function

_FEWEST_SIBLINGS = 3
_FEWEST_OF_A_PART = 4
"""Where the siblings are only some of their list, fewer may stand together by chance."""
_MANY_LISTS = 3
_MIRRORED = 0.7
"""The share of their members that two lists must have in common to be meant alike."""
_SETS_A_FIELD = regex(rb"\s*(?:self\.|this\.|\$this->|@)\w+\s*[:=]")
_TAKES_EVERY_FIELD = regex(
    r"(?i)(?:\b|_)(?:(?:deep)?copy|clone|dup|eq|equals?|hash(?:code)?|(?:to|as)_?(?:dict|json|h|map)"
    r"|serialize)(?:\b|_)[^.]*$"
)
_MOST_NAMED = 3
_NEIGHBOURS = 4
"""The nearest siblings, which any list that is flagged must hold."""
_WORDS_SEARCHED = 2
"""Of the neighbours, the longest names. A file that holds those is read for the rest."""
_MOST_FLAGS = 3
_MOST_NEW_LINES = 60
"""In a hunk. A longer one writes new lists, and adds no member to an old one."""
_MIRRORS = (Form.NAMES, Form.CASES, Form.COPIES, Form.TABLE)
"""Such a list is seldom meant to leave one out, unlike values where the rest have defaults."""


class Joining(NamedTuple):
    """One list that a new name joins."""

    path: str
    siblings: list[bytes]
    """The nearest first."""
    form: Form
    block: range
    is_definition: bool
    """Whether it says what the members are, unlike a list in a function that works with them."""


class Holder(NamedTuple):
    path: str
    group: Group
    title: bytes
    is_function: bool


@dataclass(frozen=True)
class NewMembers:
    names: tuple[bytes, ...]
    siblings: tuple[bytes, ...]
    """Those that stand in every list which the new names join."""
    joined: list[Joining]

    @property
    def _searched(self) -> list[bytes]:
        return sorted(self.siblings[:_NEIGHBOURS], key=len)[-_WORDS_SEARCHED:]

    @property
    def cause(self) -> str:
        return self.joined[0].path

    def words(self, tree: HeadTree) -> set[bytes]:
        return {*self._searched, self.names[0]}

    def paths(self, tree: HeadTree) -> list[str]:
        if any(tree.language(path).measured for path in tree.holders_at_base(self.names[0])):
            return []  # an old name that joins one more list need not be in all
        holders = set.intersection(*map(tree.holders, self._searched))
        paths = sorted(path for path in holders if not tree.kind(path).harmless)
        return paths if len(paths) <= MOST_FILES else []

    def flags(self, tree: HeadTree) -> Iterator[Flag]:
        found: list[Holder] = []
        for path in filter(tree.is_maintained, self.paths(tree)):
            document = tree.document(path)
            if document and all(name in document.content for name in self.siblings[:_NEIGHBOURS]):
                found += self._lacking(path, document)
        found.sort(
            key=lambda each: (
                each.group.form is not Form.COPIES,
                not each.is_function,
                len(each.group.names),
            )
        )
        yield from map(self._flag, found[:_MOST_FLAGS])

    def _flag(self, holder: Holder) -> Flag:
        names = self.names[:_MOST_NAMED]
        listed = ["{}"] * len(names)
        if more := len(self.names) - len(names):
            listed.append(f"{more} more")
        new = " and ".join(filter(None, (", ".join(listed[:-1]), listed[-1])))
        others = len(self._held_by(holder.group)) - 1
        them = "them" if len(self.names) > 1 else "it"
        sentence = (
            f"{{}} lacks the new {new}, though it has {{}} and {others} more "
            f"that stand beside {them} in {{}}"
        )
        source = min(self.joined, key=lambda each: not each.is_definition).path
        code = (holder.title, *names, self.siblings[0], source.encode(errors="replace"))
        line = holder.group.names[self.siblings[0]]
        quoted = tuple(map(excerpt, code))
        return Flag("left-behind", holder.path, line, sentence, quoted, strength=Strength.WEAK)

    def _lacking(self, path: str, document: Document) -> Iterator[Holder]:
        seen = set()
        for group in (*self._lists(path, document), *self._functions(document)):
            around = _functions_around(document, group.lines)
            lines = _lines_of(around[0]) if around else members.block_around(document, group.lines)
            text = b"\n".join(document.lines[lines.start : lines.stop]).lower()
            if lines not in seen and not any(name.lower() in text for name in self.names):
                seen.add(lines)
                heading = document.lines[lines.start].strip().rstrip(b"=:[({ \\")
                yield Holder(
                    path, group, around[-1].name.encode() if around else heading, bool(around)
                )

    def _lists(self, path: str, document: Document) -> Iterator[Group]:
        is_repeated = len(self.joined) > 1 and document.language.measured
        groups = list(members.groups_holding(document, self.siblings[:_NEIGHBOURS]))
        outside = [each for each in groups if not _functions_around(document, each.lines)]
        # A file with its own type of like members fills that type, and not the changed one.
        has_own_type = bool(outside) and all(each.path != path for each in self.joined)
        for group in groups:
            if has_own_type and group.form is Form.COPIES:
                continue
            held = len(self._held_by(group))
            # A copy leaves out a few fields, such as an id, and is still meant to be whole.
            is_nearly_whole = group.form is Form.COPIES and held >= _MIRRORED * len(self.siblings)
            if held < len(self.siblings) and not is_nearly_whole:
                continue
            if group.form not in _MIRRORS:
                continue
            is_mirror = held >= _MIRRORED * len(group.names)
            if (is_repeated or is_mirror) and not self._is_a_variant(path, document, group):
                yield group

    def _held_by(self, group: Group) -> list[bytes]:
        return [name for name in self.siblings if name in group.names]

    def _is_a_variant(self, path: str, document: Document, group: Group) -> bool:
        """Whether it is another entry of a table in which the change chose one to add them to."""
        own = members.block_around(document, group.lines)
        table = members.block_around(document, own)
        return group.form is Form.NAMES and any(
            each.path == path and each.form is Form.NAMES and each.block.start in table
            for each in self.joined
            if table != own and not _functions_around(document, own)
        )

    def _functions(self, document: Document) -> Iterator[Group]:
        """Those that copy, compare or write out each of the fields, in whatever way."""
        if document.language.measured and any(each.is_definition for each in self.joined):
            for function in document.functions:
                if _TAKES_EVERY_FIELD.search(function.name):
                    groups = members.fields_read(document, _lines_of(function))
                    yield from (each for each in groups if each.names.keys() >= {*self.siblings})


def _lines_of(function: Function) -> range:
    return range(function.start_line, function.end_line + 1)


def _functions_around(document: Document, lines: range) -> list[Function]:
    """The outermost first."""
    functions = document.functions if document.language.measured else ()
    return [f for f in functions if f.start_line <= lines.start and lines[-1] <= f.end_line]


def missing_members(changed: Changed) -> Iterator[NewMembers]:
    lists: dict[bytes, list[Joining]] = defaultdict(list)
    for file in changed.product[:MOST_CHANGED_FILES]:
        if len(file.file.file.blobs) == 2 and file.language.measured:
            for name, joining in _joinings(file.file):
                lists[name].append(joining)
    alike: dict[frozenset[bytes], list[bytes]] = defaultdict(list)
    for name, joined in lists.items():
        if _belong_together(name, shared := _shared(joined), joined):
            alike[frozenset(shared)].append(name)
    for names in alike.values():
        joined = lists[names[0]]
        yield NewMembers(tuple(names), _shared(joined), joined)


def _belong_together(name: bytes, siblings: tuple[bytes, ...], joined: list[Joining]) -> bool:
    if len(siblings) < _FEWEST_SIBLINGS:
        return False
    families = {each.partition(b"_")[0] for each in siblings}
    if len(families) == 1 and name.isupper() and name.partition(b"_")[0] not in families:
        return False
    definitions = [each for each in joined if each.is_definition]
    if not definitions:  # then a long list of bare names, or many lists, must show it
        is_bare = all(each.form is Form.NAMES for each in joined)
        return (is_bare and len(siblings) > _FEWEST_OF_A_PART) or len(joined) >= _MANY_LISTS
    is_whole = any(len(each.siblings) == len(siblings) for each in definitions)
    return is_whole or len(siblings) >= _FEWEST_OF_A_PART


def _shared(joined: list[Joining]) -> tuple[bytes, ...]:
    everywhere = set(joined[0].siblings).intersection(*(each.siblings for each in joined))
    return tuple(name for name in joined[0].siblings if name in everywhere)


def _joinings(file: AnalysedFile) -> Iterator[tuple[bytes, Joining]]:
    """Each name that is new to the file and joins a list."""
    # Where a word goes, a new one may only be another name for an old member.
    hunks = [
        hunk
        for hunk in file.hunks
        if 0 < hunk.new_count <= _MOST_NEW_LINES
        and set(WORD.findall(hunk.old_text)) <= set(WORD.findall(hunk.new_text))
    ]
    if not hunks:
        return
    old, new = file.documents
    known = set(WORD.findall(old.content))
    for hunk in hunks:
        seen = set()
        for line in new_lines(hunk):
            words = (each for each in WORD.findall(new.lines[line]) if each not in known)
            name = next(filter(is_name, words), None)
            if not name or name in seen or line >= len(new.keys) or not new.product_keys[line]:
                continue
            if not (group := members.group_around(new, line, name)):
                continue
            seen.add(name)
            siblings = [each for each in group.names if each in known and WORD.fullmatch(each)]
            if len(siblings) < _FEWEST_SIBLINGS:
                continue
            is_local = bool(_functions_around(new, group.lines))
            if group.form is Form.CHOSEN or (is_local and group.form is Form.VARIABLES):
                continue
            siblings.sort(key=lambda each: (abs(group.names[each] - line), group.names[each]))
            is_definition = not is_local or bool(_SETS_A_FIELD.match(new.lines[line]))
            block = members.block_around(new, group.lines)
            yield name, Joining(file.path, siblings, group.form, block, is_definition)
