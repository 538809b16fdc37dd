"""Which mentions of a name mean one definition of it, as far as syntax can tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.left_behind.question import MOST_FILES
from qa_gate.patterns import regex
from qa_gate.source import mentions
from qa_gate.source.calls import words_of
from qa_gate.source.definitions import SELVES, Definition, is_built_in, owner_of
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind
from qa_gate.source.languages import Language
from qa_gate.source.mentions import Mention, Role
from qa_gate.source.signatures import is_unchecked

_DISTINCT_LENGTH = 8
"""A shorter name, or one of a single word, may well be a library's too."""
_SHORTEST_HINT = 3
_EXTENSION = regex(rb"\.[a-z]{1,4}\b")
_NAMES_AN_OWNER = regex(rb"""["'][\w./\\:]*?(\w+)(?:[#@]|::)$""")


@dataclass(frozen=True)
class Subject:
    """A definition of the change's own."""

    definition: Definition
    path: str
    language: Language
    edited_uses: frozenset[bytes | None] = frozenset()
    """The qualifier of each use of this name that the change deletes or rewrites."""

    @cached_property
    def module(self) -> list[str]:
        return mentions.module_of(self.path)

    @property
    def is_distinct(self) -> bool:
        word = self.definition.word
        return len(word) >= _DISTINCT_LENGTH and len(words_of(word)) > 1

    @cached_property
    def home_word(self) -> bytes:
        """What a file that uses it most likely holds too: the name of its type or module."""
        home = self.definition.owner or "".join(self.module[-1:]).encode(errors="replace")
        return home if home.replace(b"_", b"").isalnum() else self.definition.word

    @property
    def words(self) -> set[bytes]:
        return {self.definition.word, self.home_word}

    def paths(self, tree: HeadTree) -> list[str]:
        holders = tree.holders(self.definition.word)
        if self.definition.is_import:
            return [self.path] if self.path in holders else []
        if len(holders) > MOST_FILES:
            holders = holders & {self.path, *tree.holders(self.home_word)}
        own = [self.path] if holders and self.path in tree.paths else []
        return own + sorted(holders - {self.path})[:MOST_FILES]


class Uses:
    def __init__(self, subject: Subject, tree: HeadTree, defined_at: int = 0) -> None:
        """`defined_at` is the line of its definition, if the head still has one."""
        self._subject, self._tree, self._definition = subject, tree, subject.definition
        self._found: dict[str, tuple[Document, list[Mention]]] = {}
        self._exists = bool(defined_at)
        name = self._definition.name.lstrip(b"$@")
        for path in subject.paths(tree):
            if document := tree.document(path):
                own = mentions.mentions_of(name, document)
                is_home = path == subject.path
                self._found[path] = (
                    document,
                    [m for m in own if (m.line != defined_at or not is_home)],
                )

    def all(self) -> Iterator[tuple[str, Document, Mention]]:
        """Those in the product first."""
        if self._is_supplied_at_home:
            return
        paths = sorted(self._found, key=lambda path: (self._tree.kind(path).harmless, path))
        for path in filter(self._tree.is_maintained, paths):
            document, own = self._found[path]
            if self._tree.kind(path) is Kind.TEST and not document.language.grammar:
                continue
            for mention in own:
                if mention.role is not Role.DEFINES and self._means_it(path, document, mention):
                    yield path, document, mention

    @cached_property
    def _is_supplied_at_home(self) -> bool:
        """Whether its own file has another meaning for the name, to use or to pass on."""
        if self._subject.path not in self._found:
            return False
        document, own = self._found[self._subject.path]
        if self._exists and self._definition.owner:  # such as an override, in another type
            return False
        if not self._exists and mentions.may_define_anything(document):
            return True
        return any(each.role in (Role.DEFINES, Role.IMPORTS) for each in own)

    @property
    def _is_unique(self) -> bool:
        """Whether nothing else in the tree, and most likely no library, has this name."""
        return self._subject.is_distinct and self._has_no_namesake

    @cached_property
    def _has_no_namesake(self) -> bool:
        is_all_read = self._tree.holders(self._definition.word) <= self._found.keys()
        if self._definition.may_override or not is_all_read:
            return False
        return not any(
            each.role is Role.DEFINES
            or (each.role is Role.IMPORTS and not self._imports(path, each, through_package=True))
            for path, (_, own) in self._found.items()
            for each in own
        )

    def _means_it(self, path: str, document: Document, mention: Mention) -> bool:
        subject, owner = self._subject, self._definition.owner
        if mention.role is Role.QUOTES:
            return self._is_addressed(path, mention)
        if mentions.is_template(document.language):
            is_plain = subject.is_distinct or self._is_named_after_owner(mention.qualifier)
            reaches = mentions.template_reaches(mention, subject.language, bool(owner))
            return reaches and is_plain and self._has_no_namesake
        if mentions.family_of(document.language) != mentions.family_of(subject.language):
            return False
        if owner:
            return mention.role is Role.USES and self._means_the_member(path, mention)
        if mention.role is Role.USES and mention.qualifier is not None:
            return self._is_through_module(path, document, mention.qualifier)
        return self._means_the_bare_name(path, document)

    def _means_the_bare_name(self, path: str, document: Document) -> bool:
        subject, own = self._subject, self._found[path][1]
        if any(each.role is Role.DEFINES for each in own):
            return False
        if imports := [each for each in own if each.role is Role.IMPORTS]:
            # An import that the change writes leads to where the name has gone.
            lines = (document.lines[each.line] for each in imports)
            is_repointed = any(self._tree.has_written(path, line) for line in lines)
            if (is_repointed or any(each.is_own_choice for each in imports)) and not self._exists:
                return False
            return all(self._imports(path, each, self._is_unique) for each in imports)
        if mentions.is_modular(subject.language) or self._definition.is_import:
            return path == subject.path and not is_built_in(self._definition.name, document)
        # A stand-in for what a system lacks is deleted without touching any use.
        if self._definition.may_stand_in and not self._exists:
            return bool(subject.edited_uses) and self._is_unique
        is_retired = subject.edited_uses and self._definition.has_body and self._has_no_namesake
        is_known = self._exists or is_retired
        return bool(is_known and path == subject.path) or self._is_unique

    def _means_the_member(self, path: str, mention: Mention) -> bool:
        subject, owner, qualifier = self._subject, self._definition.owner, mention.qualifier
        is_inside = path == subject.path and mention.statement is not None
        is_inside = is_inside and bool(mention.statement and owner_of(mention.statement) == owner)
        knows_owner = path in self._tree.holders(subject.home_word)
        if qualifier is None:
            is_in_reach = is_inside or knows_owner or self._definition.name[:1].isupper()
            return not mentions.needs_self(subject.language) and is_in_reach and self._is_unique
        is_own = is_inside and (qualifier in SELVES or qualifier == owner)
        if is_own and (
            self._exists or (qualifier in subject.edited_uses and self._has_no_namesake)
        ):
            return True
        if is_own or self._is_named_after_owner(qualifier):
            return (self._is_only_member and not self._gains_a_base(mention)) or self._is_unique
        if qualifier[:1].isupper() and not qualifier.isupper():  # another type, by its name
            return False
        # A library's type may have a member of this name, so something must point to ours.
        words = [word for word in words_of(qualifier) if len(word) >= _SHORTEST_HINT]
        is_hinted = any(each.startswith(word) for word in words for each in words_of(owner))
        is_likely = is_hinted or knows_owner or qualifier in subject.edited_uses
        return is_likely and is_unchecked(subject.language) and self._is_unique

    def _gains_a_base(self, mention: Mention) -> bool:
        """Whether the member may have moved up into one."""
        owner, inside = self._definition.owner, mention.statement
        if not inside or owner_of(inside) != owner:
            return False
        return Definition(self._definition.name, inside, owner).may_be_inherited

    def _is_named_after_owner(self, qualifier: bytes | None) -> bool:
        """As `line_item` is after `LineItem`."""
        own, owner = (
            b"".join(words_of(each or b"")) for each in (qualifier, self._definition.owner)
        )
        return bool(own) and own == owner

    @cached_property
    def _is_only_member(self) -> bool:
        """Whether its type inherits nothing, and no code that knows the type defines the name."""
        if self._definition.may_be_inherited or not is_unchecked(self._subject.language):
            return False
        knowing = self._tree.holders(self._subject.home_word)
        return not any(
            each.role is Role.DEFINES and (path in knowing or each.qualifier not in (None, *SELVES))
            for path, (_, own) in self._found.items()
            for each in own
        )

    def _imports(self, path: str, mention: Mention, through_package: bool) -> bool:
        """`through_package` admits an import that names only its folder, and not its file."""
        if not mention.statement:
            return False
        parts, is_whole = mentions.imported_module(mention.statement, path)
        if not parts:
            is_own_type = through_package and self._is_own_file(mention.address)
            return self._is_module(mention.address) or is_own_type
        folder = self._subject.module[:-1]
        is_above = parts == (folder if is_whole else folder[-len(parts) :])
        return self._is_module(parts, is_whole) or (through_package and is_above)

    def _is_own_file(self, address: list[str]) -> bool:
        """As in `shop.cart.Basket`, where a type has a file of its name."""
        named = [*address[-1:], self._definition.name.decode(errors="replace")]
        return bool(address) and self._is_module(named)

    def _is_addressed(self, path: str, mention: Mention) -> bool:
        """As in `app.tasks.send_mail` or `hats#index`, in settings or in a string."""
        if self._tree.kind(path) is Kind.TEST and b"patch" not in mention.before:
            return False
        if owner := self._definition.owner:
            if not is_unchecked(self._subject.language):
                return False  # no string reaches its members, so this is a log's or a remark
            named = _NAMES_AN_OWNER.search(mention.before)
            words = words_of(named[1]) if named else []
            return bool(words) and words == words_of(owner)[: len(words)] and self._is_unique
        address = mention.address
        if not mention.before.endswith((b".", b":", b"\\")) or _EXTENSION.match(mention.after):
            return False
        is_plain = len(address) > 1 or self._subject.is_distinct
        return is_plain and (self._is_module(address) or self._is_own_file(address))

    def _is_through_module(self, path: str, document: Document, qualifier: bytes) -> bool:
        """As `tasks.send_mail`, in a file that imports `tasks`."""
        module = self._subject.module
        named_as = [qualifier.decode(errors="replace")]
        if mentions.imports_folders(self._subject.language):
            return named_as == module[-2:-1] and self._is_unique
        if named_as != module[-1:]:
            return False
        if self._subject.path not in self._tree.paths:
            knowing = self._tree.holders(self._subject.home_word)
            if any(mentions.module_of(each) == module[:-1] for each in knowing):
                return False  # its package may now supply the name
        found = list(mentions.mentions_of(qualifier, document))
        if any(each.role is Role.DEFINES for each in found):
            return False
        for each in found:
            if each.role is Role.IMPORTS and each.statement:
                source, is_whole = mentions.imported_module(each.statement, path)
                named = [*(source or each.address), module[-1]]
                if self._is_module(named, is_whole) or self._is_module(source, is_whole):
                    return True
        return False

    def _is_module(self, parts: list[str], is_whole: bool = False) -> bool:
        """Whether an import of these parts can only mean the subject's file."""
        module = self._subject.module
        if not parts or parts != (module if is_whole else module[-len(parts) :]):
            return False
        if mentions.is_package(module[: -len(parts)], self._tree.paths):
            return False  # inside a package, the short name is another library's
        rivals = (p for p in self._tree.paths if parts[-1] in p and p != self._subject.path)
        return not any(
            mentions.module_of(path)[-len(parts) :] == parts
            and self._tree.kind(path) is not Kind.DOCS
            and path in self._tree.holders(self._definition.word)
            and (not is_whole or mentions.module_of(path) == parts)
            for path in rivals
        )
