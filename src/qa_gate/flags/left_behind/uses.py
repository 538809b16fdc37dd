"""Which mentions of a name mean one definition of it, as far as syntax can tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.left_behind.question import MOST_FILES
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
        if not self._exists and mentions.may_define_anything(document):
            return True
        return any(each.role in (Role.DEFINES, Role.IMPORTS) for each in own)

    @cached_property
    def _is_unique(self) -> bool:
        """Whether nothing else in the tree, and most likely no library, has this name."""
        if not self._subject.is_distinct or self._definition.may_override:
            return False
        if not self._tree.holders(self._definition.word) <= self._found.keys():
            return False
        return not any(
            each.role is Role.DEFINES
            or (each.role is Role.IMPORTS and not self._imports(path, each))
            for path, (_, own) in self._found.items()
            for each in own
        )

    def _means_it(self, path: str, document: Document, mention: Mention) -> bool:
        subject, owner = self._subject, self._definition.owner
        if mention.role is Role.QUOTES:
            return not owner and self._is_addressed(path, mention)
        if mentions.is_template(document.language):
            return (
                mentions.template_reaches(mention, subject.language, bool(owner))
                and self._is_unique
            )
        if mentions.family_of(document.language) != mentions.family_of(subject.language):
            return False
        if owner:
            return self._means_the_member(path, mention)
        if mention.role is Role.IMPORTS:
            return self._imports(path, mention) and not mention.is_own_choice
        own = self._found[path][1]
        if mention.qualifier is not None:
            return self._is_through_module(path, document, mention.qualifier)
        if any(each.role is Role.DEFINES for each in own):
            return False
        if imports := [each for each in own if each.role is Role.IMPORTS]:
            is_chosen = any(each.is_own_choice for each in imports) and not self._exists
            return not is_chosen and all(self._imports(path, each) for each in imports)
        if mentions.is_modular(subject.language) or self._definition.is_import:
            return path == subject.path and not is_built_in(self._definition.name, document)
        # A stand-in for what a system lacks is deleted without touching any use.
        is_ours = self._exists or subject.edited_uses or not self._definition.may_stand_in
        return bool(is_ours) and self._is_unique

    def _means_the_member(self, path: str, mention: Mention) -> bool:
        owner, qualifier = self._definition.owner, mention.qualifier
        if mention.role is Role.IMPORTS:
            return False
        is_inside = path == self._subject.path and mention.statement is not None
        is_inside = is_inside and bool(mention.statement and owner_of(mention.statement) == owner)
        if is_inside and (qualifier in SELVES or qualifier == owner) and self._exists:
            return True
        if qualifier is None:
            is_own = not mentions.needs_self(self._subject.language)
            return is_own and (is_inside or not self._definition.name.islower()) and self._is_unique
        is_named_after_it = words_of(qualifier) == words_of(owner)
        if ((is_inside and qualifier in SELVES) or is_named_after_it) and self._is_only_member:
            return True
        # A library's type may have a member of this name, so something must point to ours.
        is_likely = (is_inside and qualifier in SELVES) or is_named_after_it
        if is_unchecked(self._subject.language):
            is_likely |= not {*words_of(qualifier)}.isdisjoint(words_of(owner))
            is_likely |= path in self._tree.holders(self._subject.home_word)
            is_likely |= qualifier in self._subject.edited_uses
        return is_likely and self._is_unique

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

    def _imports(self, path: str, mention: Mention) -> bool:
        if not mention.statement:
            return False
        module, is_whole = mentions.imported_module(mention.statement, path)
        return self._is_module(module or mention.address, is_whole)

    def _is_addressed(self, path: str, mention: Mention) -> bool:
        """As in `app.tasks.send_mail` or `app.cli:main`, in settings or in a string."""
        address = mention.address
        if len(address) < 2 and not (address and self._subject.is_distinct):
            return False
        if self._tree.kind(path) is Kind.TEST and b"patch" not in mention.before:
            return False
        joined = mention.before.endswith((b".", b":", b"\\"))
        return joined and (
            self._is_module(address) or self._is_module([*address, self._definition.name.decode()])
        )

    def _is_through_module(self, path: str, document: Document, qualifier: bytes) -> bool:
        """As `tasks.send_mail`, in a file that imports `tasks`."""
        module = self._subject.module
        if qualifier.decode(errors="replace") not in module[-1:]:
            is_package = qualifier.decode(errors="replace") in module[-2:-1]
            return (
                is_package and mentions.imports_folders(self._subject.language) and self._is_unique
            )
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
