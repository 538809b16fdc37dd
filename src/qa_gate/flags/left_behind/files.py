"""A file that the change deletes or moves, and that code, a template or a setting still names."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag
from qa_gate.flags.left_behind.question import MOST_FILES, Place, flag_for
from qa_gate.source import mentions
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind
from qa_gate.source.members import is_an_exception

_ONLY_SORT_FILES = ("ignore", "attributes", "CODEOWNERS")
"""A stale entry in such a file does no harm."""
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

    @property
    def _path(self) -> str:
        return self.file.file.old_path

    @property
    def _name(self) -> bytes:
        return posixpath.basename(self._path).encode(errors="replace")

    @property
    def _module(self) -> list[bytes]:
        """The last two parts of the name by which code imports it."""
        parts = mentions.module_of(self._path)[-2:] if self.file.language.grammar else []
        return [part.encode(errors="replace") for part in parts]

    @property
    def cause(self) -> str:
        return self.file.path

    def words(self, tree: HeadTree) -> set[bytes]:
        return {self._name, *self._module}

    def paths(self, tree: HeadTree) -> list[str]:
        naming = tree.holders(self._name)
        if self._path in tree.paths or len(naming) > MOST_FILES or tree.is_now_ignored(self._path):
            return []
        importing = tree.holders(self._module[-1]) if self._module else set()
        if len(importing) > MOST_FILES:
            folder = posixpath.dirname(self._path)
            near = {path for path in importing if posixpath.dirname(path) == folder}
            importing = near | (importing & tree.holders(self._module[0]))
        naming = naming - tree.writers(self._name)  # such a file now gets it elsewhere
        paths = sorted(naming) + sorted(importing - naming)[:MOST_FILES]
        return [path for path in paths if not path.endswith(_ONLY_SORT_FILES)]

    def flags(self, tree: HeadTree) -> list[Flag]:
        places = []
        for path in filter(tree.is_maintained, self.paths(tree)):
            document = tree.document(path)
            assert document
            lines = list(self._imported(tree, path, document))
            if tree.kind(path) is not Kind.TEST and not self._is_of_another_module(tree, path):
                lines += self._named(tree, path, document)
            places += [Place(path, line, *self._sentence()) for line in sorted(set(lines))]
        return flag_for(places)

    def _is_of_another_module(self, tree: HeadTree, path: str) -> bool:
        """As one `pom.xml` is, where the deleted file lay under another. Its paths are its own."""
        if self._path.startswith(posixpath.dirname(path)):
            return False
        folders, name = PurePosixPath(self._path).parents[:-1], posixpath.basename(path)
        return any(f"{folder}/{name}" in tree.paths_at_base for folder in folders)

    def _sentence(self) -> tuple[str, tuple[bytes, ...]]:
        old, new = (each.encode(errors="replace") for each in (self._path, self.file.path))
        if self.file.file.blob:
            return "still names {}, which this change moves to {}", (old, new)
        return "still names {}, which this change deletes", (old,)

    def _named(self, tree: HeadTree, path: str, document: Document) -> Iterator[int]:
        """By the end of its path, where no file that is left fits that, nor one that makes it."""
        pattern = re.compile(
            rb"(?<![\w.@:/-])((?:[\w./-]*/)?%b)(?![\w/-]|\.\w)" % re.escape(self._name)
        )
        stem = max(re.findall(rb"\w+", self._name.rpartition(b".")[0]), key=len, default=b"")
        for line, code in enumerate(document.code if self._name in document.content else ()):
            if not (stem and stem in code and (match := pattern.search(document.lines[line]))):
                continue
            is_code = document.language.grammar and match[1] in code and b"include" not in code
            written = re.sub(r"^(?:\.*/)+", "", match[1].decode(errors="replace"))
            is_prose = mentions.is_template(document.language) and not _is_quoted(match)
            if is_code or is_prose or is_an_exception(document, line):
                continue
            if not f"/{self._path}".endswith(f"/{written}"):
                continue
            namesake = "/" + written.rpartition(".")[0] + "."
            if not any(namesake in f"/{each}" for each in tree.paths):
                yield line

    def _imported(self, tree: HeadTree, path: str, document: Document) -> Iterator[int]:
        if mentions.family_of(document.language) != mentions.family_of(self.file.language):
            return
        module = mentions.module_of(self._path)
        last = re.split(rb"\W", b"".join(self._module[-1:]))[0]
        for line, code in enumerate(document.code if last else ()):
            if last not in code or not document.tree:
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


def _is_quoted(match: re.Match[bytes]) -> bool:
    return match.string[: match.start()].endswith((b'"', b"'", b"}"))


def still_named(changed: Changed) -> Iterator[DeletedFile]:
    for file in changed.change.files:
        sides = file.file
        is_gone = sides.old_blob and (not sides.blob or sides.old_path != sides.path)
        if is_gone and file.kind not in _NEVER_NEEDED:
            yield DeletedFile(file)
