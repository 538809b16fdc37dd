"""A list of files, as in a build, that names all of a new file's neighbours but not the file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from qa_gate.change.head_tree import HeadTree, is_searchable
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.left_behind.question import MOST_FILES, Place, flag_for
from qa_gate.source.kinds import Kind
from qa_gate.source.members import is_an_exception
from qa_gate.source.mentions import family_of

_FEWEST_NEIGHBOURS = 3
_NAMES_SEARCHED = 2


@dataclass(frozen=True)
class NewFiles:
    """Those of one folder and one extension."""

    paths_added: list[str]

    def _neighbours(self, tree: HeadTree) -> list[bytes]:
        """The longest names first."""
        family = _family(self.paths_added[0])
        paths = (path for path in tree.paths_at_base if path.startswith(family[0]))
        names = [_name(path) for path in paths if _family(path) == family and path in tree.paths]
        if len(names) < _FEWEST_NEIGHBOURS or not all(map(is_searchable, names)):
            return []
        return sorted(names, key=lambda name: (-len(name), name))

    @property
    def cause(self) -> str:
        return self.paths_added[0]

    def words(self, tree: HeadTree) -> set[bytes]:
        return set(self._neighbours(tree)[:_NAMES_SEARCHED])

    def paths(self, tree: HeadTree) -> list[str]:
        if not (words := self.words(tree)):
            return []
        holders = set.intersection(*map(tree.holders, words))
        return sorted(path for path in holders if not tree.kind(path).harmless)[:MOST_FILES]

    def flags(self, tree: HeadTree) -> Iterator[Flag]:
        neighbours, places = self._neighbours(tree), []
        for path in filter(tree.is_maintained, self.paths(tree)):
            document = tree.document(path)
            # Code includes the files that it needs, and no others.
            own = family_of(tree.language(self.paths_added[0]))
            if not document or (document.language.grammar and family_of(document.language) == own):
                continue
            listed = set(re.findall(rb"[\w.-]+", document.content))
            missing = [each for each in self.paths_added if _name(each) not in listed]
            if missing and listed.issuperset(neighbours):
                line = next(at for at, text in enumerate(document.lines) if neighbours[0] in text)
                like_it = f"the {len(neighbours)} files like it in its folder"
                sentence = f"lacks the new {{}}, though it names {like_it}"
                if line < len(document.keys) and not is_an_exception(document, line):
                    places.append(
                        Place(path, line, sentence, (missing[0].encode(errors="replace"),))
                    )
        yield from flag_for(places, Strength.WEAK)


def _family(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _name(path: str) -> bytes:
    return posixpath.basename(path).encode(errors="replace")


def unlisted_files(changed: Changed) -> Iterator[NewFiles]:
    families = defaultdict(list)
    for file in changed.change.files:
        is_new = file.file.blob and not file.file.old_blob
        if (
            is_new
            and file.kind in (Kind.CODE, Kind.TEST)
            and _family(file.path)[1]
            and "fixtures" not in file.path
        ):
            families[_family(file.path)].append(file.path)
    return map(NewFiles, families.values())
