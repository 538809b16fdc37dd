"""The files at head, also those that the change does not touch, to search for its own names.

They are the base's with the change laid over them. So uncommitted work needs no tree of its own,
and the next push finds the search of the base in the cache.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analysed_file import Sources
from qa_gate.git.blobs import Blobs
from qa_gate.git.objects import REGULAR_MODES
from qa_gate.patterns import regex
from qa_gate.source.document import Document
from qa_gate.source.kinds import MAX_SOURCE_BYTES, Kind, PathRules, content_kind, names
from qa_gate.source.languages import Language, language_of_script, language_of_settings

MOST_FILES_SEARCHED = 20_000
"""Of a larger tree, only those nearest to the change."""
_MOST_BYTES_SEARCHED = 128 * 2**20
_MOST_BYTES_READ = 16 * 2**20
_SEARCHED = frozenset(
    (Kind.CODE, Kind.TEST, Kind.EXAMPLE, Kind.CONFIG, Kind.DEPENDENCIES, Kind.UNKNOWN, Kind.DATA)
)
_SEARCHABLE = regex(rb"[\w.-]*\w")
_ONLY_WORDS = re.sub(rb"[^\w.-]", b" ", bytes(range(256)))
_FEW_WORDS = 15
"""To search a text for more takes longer than to make its vocabulary."""
_BINARY_START = 8000
"""As in git, a NUL in so many bytes tells a binary file."""
_ONLY_DEFINE = frozenset((Kind.GENERATED, Kind.VENDORED, Kind.EXCLUDED))
"""Nobody edits these along with a change, but a name may be defined there."""
_DATA_THAT_NAMES_CODE = regex(
    r".*\.(?:json|x[am]*l|props|targets|plist|storyboard|xib|in|gypi?|def|sym|service|desktop|spec"
    r"|pbxproj|filters|pro|haml|slim|pug|jade|vm|ftl|neon|ru|vim|inc)"
)
"""Other data can be large, and a word in it is there by chance."""


def is_searchable(word: bytes) -> bool:
    """Whether it is a name, of code or of a file, that can be looked for as a whole word."""
    return bool(_SEARCHABLE.fullmatch(word))


class HeadTree:
    def __init__(self, change: AnalysedChange) -> None:
        self._change = change
        self._changed = {file.path: file for file in change.files if file.file.blob}
        self._gone = {file.file.old_path for file in change.files} - self._changed.keys()
        self._holders: dict[bytes, set[str]] = {}
        self._old_holders: dict[bytes, set[str]] = {}
        self._documents: dict[str, Document] = {}

    @property
    def _sources(self) -> Sources:
        return self._change.files[0].sources

    @property
    def _sizes(self) -> dict[str, int]:
        return self._sources.contents.sizes

    @property
    def paths_at_base(self) -> Collection[str]:
        return self._base.keys()

    @cached_property
    def _base(self) -> dict[str, str]:
        base = self._sources.base
        entries = self._sources.objects.tree(base) if base else []
        return {path: blob for path, mode, blob in entries if mode in REGULAR_MODES}

    @cached_property
    def paths(self) -> set[str]:
        return (self._base.keys() - self._gone) | self._changed.keys()

    def kind(self, path: str) -> Kind:
        file = self._changed.get(path)
        return file.kind if file else self._sources.rules.kind(path)

    def writers(self, word: bytes) -> set[str]:
        """The changed files that hold a word in more places than before."""
        files = (self._changed[path] for path in self.holders(word) & self._changed.keys())
        return {f.path for f in files if f.old and (f.new or b"").count(word) > f.old.count(word)}

    def has_written(self, path: str, line: bytes) -> bool:
        """Whether the change gives an old file this line."""
        file = self._changed.get(path)
        return bool(file and file.old and line.strip() not in file.old)

    def is_now_ignored(self, path: str) -> bool:
        """Whether the change has git ignore a file, which is then built and no longer kept."""
        lists = (each for each in self._changed.values() if each.path.endswith(".gitignore"))
        name = posixpath.basename(path).encode(errors="replace")
        return any(name in (each.new or b"") for each in lists)

    def language(self, path: str) -> Language:
        return language_of_settings(path) or self._sources.rules.language(path)

    def is_maintained(self, path: str) -> bool:
        """Whether people edit it, so that they can have forgotten to."""
        if self.kind(path) in _ONLY_DEFINE or path not in self._documents:
            return False
        if not self.paths.isdisjoint((f"{path}.ac", f"{path.removesuffix('.in')}.am")):
            return False  # Autotools writes it
        return content_kind(self._documents[path].content) is Kind.CODE

    def search(self, words: Collection[bytes]) -> None:
        """Find which files hold each word, in one pass for all that are not cached."""
        words = set(filter(is_searchable, words))
        is_large = len(self._base) > MOST_FILES_SEARCHED
        searched = self._sources.base, self._rules.fingerprint, is_large and sorted(self._folders)
        jobs = {Stage.ANALYSIS.key("holders", searched, w): w for w in sorted(words)}

        def search_the_base(new: list[bytes]) -> Iterable[list[str]]:
            blobs = self._searched()
            fitting = self._fitting(blobs.values(), MAX_SOURCE_BYTES, _MOST_BYTES_SEARCHED)
            found: dict[bytes, list[str]] = {word: [] for word in new}
            for path, text in self._texts({p: b for p, b in blobs.items() if b in fitting}, new):
                for word in _among(new, text):
                    found[word].append(path)
            return found.values()

        for word, paths in zip(
            sorted(words), self._sources.cache.each(jobs, search_the_base), strict=True
        ):
            self._old_holders[word] = set(paths)
            self._holders[word] = set(paths) - self._gone - self._changed.keys()
        for path, file in self._changed.items():
            content = (file.new or b"") if self._is_searched(path) else b""
            for word in _among(words, _vocabulary(content) if len(words) > _FEW_WORDS else content):
                self._holders[word].add(path)

    def _texts(self, blobs: dict[str, str], words: list[bytes]) -> Iterator[tuple[str, bytes]]:
        """Each file's text or, where that will be searched many times, only its vocabulary."""
        known = self._sources.contents.vocabularies
        unknown = (blob for blob in blobs.values() if blob not in known)
        contents = Blobs(self._sources.objects, unknown, self._sizes)
        for path, blob in blobs.items():
            if (text := known.get(blob)) is None:
                text = contents.read(blob) or b""
                text = b"" if b"\0" in text[:_BINARY_START] else text
                if len(words) > _FEW_WORDS or not self._change.cache:
                    text = known[blob] = _vocabulary(text)
            yield path, text

    def holders(self, word: bytes) -> set[str]:
        """Of a word that has been searched for."""
        return self._holders.get(word, set())

    def holders_at_base(self, word: bytes) -> set[str]:
        return self._old_holders.get(word, set())

    def read(self, paths: Iterable[str]) -> None:
        """Fetch these files at once, for `document`. The first ones, if they are too large."""
        wanted = dict.fromkeys(paths)
        blobs = {path: self._base[path] for path in wanted if path not in self._changed}
        fitting = self._fitting(blobs.values(), MAX_SOURCE_BYTES, _MOST_BYTES_READ)
        contents = self._sources.objects.read(sorted(fitting))
        for path in wanted:
            file = self._changed.get(path)
            if file and file.edit:
                self._documents[path] = file.documents[1]
            elif (content := file.new if file else contents.get(blobs[path])) is not None:
                language = self.language(path)
                if self.kind(path) is Kind.UNKNOWN:
                    language = language_of_script(content) or language
                self._documents[path] = Document(content, language)

    def document(self, path: str) -> Document | None:
        """None if it has not been read."""
        return self._documents.get(path)

    def _fitting(self, blobs: Collection[str], largest: int, room: int) -> set[str]:
        """The first blobs that fit in so many bytes, less any that the clone lacks."""
        fitting, sizes = set(), self._sizes
        sizes |= self._sources.objects.sizes(blob for blob in blobs if blob not in sizes)
        for blob in blobs:
            if (size := sizes.get(blob, largest + 1)) <= min(room, largest):
                room -= size
                fitting.add(blob)
        return fitting

    @cached_property
    def _rules(self) -> PathRules:
        """Without the evidence about this change's files, so that any change can share a search."""
        return self._sources.rules.with_evidence({})

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in (*self._changed, *self._gone) for folder in _folders_of(path)}

    def _searched(self) -> dict[str, str]:
        paths = list(filter(self._is_searched, self._base))
        if len(self._base) > MOST_FILES_SEARCHED:
            paths.sort(key=lambda path: -len(self._folders.intersection(_folders_of(path))))
        else:  # what people maintain comes first, in case the bytes run out
            paths.sort(key=lambda path: self._rules.kind(path) is not Kind.CODE)
        return {path: self._base[path] for path in paths[:MOST_FILES_SEARCHED]}

    def _is_searched(self, path: str) -> bool:
        return _is_searched(path, self._rules.kind(path))


def _vocabulary(text: bytes) -> bytes:
    return b" ".join(set(text.translate(_ONLY_WORDS).split()))


def _among(words: Iterable[bytes], text: bytes) -> list[bytes]:
    """Those that it holds as whole words."""
    return [word for word in words if word in text and _whole(word).search(text)]


@lru_cache(maxsize=1 << 10)
def _whole(word: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"%b\b(?<!\w%b)" % ((re.escape(word),) * 2))


@lru_cache(maxsize=1 << 16)
def _is_searched(path: str, kind: Kind) -> bool:
    if kind not in _SEARCHED and kind not in _ONLY_DEFINE:
        return False
    own = names.kind_by_extension(path)
    if own is Kind.DATA and kind not in (Kind.CODE, Kind.CONFIG, Kind.DEPENDENCIES):
        return not kind.harmless and bool(_DATA_THAT_NAMES_CODE.fullmatch(path))
    return own not in (Kind.DOCS, Kind.BINARY) and not names.is_lock_file(path)


def _folders_of(path: str) -> list[str]:
    folder = posixpath.dirname(path)
    return [folder, *_folders_of(folder)] if folder else []
