"""A file that the change deletes or moves, and that code, a template or a setting still names."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag
from qa_gate.flags.left_behind.question import MOST_FILES, Place, flag_for
from qa_gate.source import mentions
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind
from qa_gate.source.members import WORD

_NEVER_NEEDED = (
    Kind.DOCS,
    Kind.RECORD,
    Kind.GENERATED,
    Kind.VENDORED,
    Kind.MINIFIED,
    Kind.EXCLUDED,
)


@dataclass(frozen=True)
class DeletedFile:
    file: AnalysedFile
    word: bytes

    @property
    def words(self) -> set[bytes]:
        return {self.word}

    @property
    def _path(self) -> str:
        return self.file.file.old_path

    def paths(self, tree: HeadTree) -> list[str]:
        holders = tree.holders(self.word)
        if len(holders) > MOST_FILES or self._path in tree.paths:
            return []
        if any(path.endswith(".gitignore") and tree.is_changed(path) for path in holders):
            return []  # it is built from now on
        return sorted(path for path in holders if not path.endswith(("ignore", "attributes")))

    def flags(self, tree: HeadTree) -> list[Flag]:
        places = []
        for path in filter(tree.is_maintained, self.paths(tree)):
            document = tree.document(path)
            assert document
            lines = list(self._imported(tree, path, document))
            if tree.kind(path) is not Kind.TEST:
                lines += self._named(tree, path, document)
            places += [Place(path, line, *self._sentence()) for line in sorted(set(lines))]
        return flag_for(places)

    def _sentence(self) -> tuple[str, tuple[bytes, ...]]:
        old, new = (each.encode(errors="replace") for each in (self._path, self.file.path))
        if self.file.file.blob:
            return "still names {}, which this change moves to {}", (old, new)
        return "still names {}, which this change deletes", (old,)

    def _named(self, tree: HeadTree, path: str, document: Document) -> Iterator[int]:
        """By the end of its path, where no file that is left fits that, nor one that makes it."""
        name = posixpath.basename(self._path)
        pattern = re.compile(
            rb"(?<![\w.@:/-])([\w./-]*%b)(?![\w/-]|\.\w)" % re.escape(name.encode(errors="replace"))
        )
        for line, code in enumerate(document.code):
            if self.word not in code or not (match := pattern.search(document.lines[line])):
                continue
            is_code = document.language.grammar and match[1] in code and b"include" not in code
            written = re.sub(r"^(?:\.*/)+", "", match[1].decode(errors="replace"))
            if is_code or "." not in name or not f"/{self._path}".endswith(f"/{written}"):
                continue
            stem = "/" + written.rpartition(".")[0] + "."
            if not any(stem in f"/{each}" for each in tree.paths):
                yield line

    def _imported(self, tree: HeadTree, path: str, document: Document) -> Iterator[int]:
        if mentions.family_of(document.language) != mentions.family_of(self.file.language):
            return
        module = mentions.module_of(self._path)
        for line, code in enumerate(document.code):
            if self.word not in code or not document.tree:
                continue
            statement = document.root.at(line)
            if not mentions.is_import(statement):
                continue
            parts, is_whole = mentions.imported_module(statement, path)
            if parts == module or (
                not is_whole and len(parts) > 1 and parts == module[-len(parts) :]
            ):
                ends = "/" + "/".join(parts)
                if not any(f"{ends}." in f"/{p}" or f"{ends}/" in f"/{p}" for p in tree.paths):
                    yield line


def still_named(changed: Changed) -> Iterator[DeletedFile]:
    for file in changed.change.files:
        sides = file.file
        if sides.old_blob and (not sides.blob or sides.old_path != sides.path):
            stem = posixpath.basename(sides.old_path).rpartition(".")[0]
            words = [
                each
                for each in re.split(rb"\W", stem.encode(errors="replace"))
                if WORD.fullmatch(each)
            ]
            if words and file.kind not in _NEVER_NEEDED:
                yield DeletedFile(file, max(words, key=len))
