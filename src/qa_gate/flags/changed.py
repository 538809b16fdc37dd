"""The files of a change that flags read, each with the pairing of its statements."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.comparison import Comparison
from qa_gate.change.groups import Group
from qa_gate.change.pairing import FilePairing, Pair, Pairing
from qa_gate.config.flags import FlagKind
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.source.kinds import Kind
from qa_gate.source.lexing import strip_fragments
from qa_gate.source.lexing.words import squeezed, words_in
from qa_gate.source.statements import Statement

Item = TypeVar("Item")


class PairedFile(Comparison):
    def __init__(self, file: AnalysedFile, pairing: Pairing) -> None:
        super().__init__(file)
        self.pairing = pairing

    @property
    def pairs(self) -> FilePairing:
        return self.pairing.file(self.path)

    @property
    def is_parsed(self) -> bool:
        """Without both trees, the statements of one side would all seem to be gone."""
        return self.old.tree is not None and self.new.tree is not None

    def is_deleted(self, old: Statement) -> bool:
        """Whether it is in no file at head."""
        return self.pairing.partner(old) is None

    def written_in(self, lines: range) -> list[Pair]:
        """What is new or edited in these lines of the head."""
        return _starting_in(lines, self.pairs.written, lambda pair: pair.statement.lines.start)

    def using(self, token: bytes) -> list[Statement]:
        """The new and edited statements that have this token."""
        return self._written_by_token.get(token, [])

    def like(self, tokens: Iterable[bytes]) -> list[Statement]:
        """The new and edited statements that have the rarest of these tokens."""
        return min(map(self.using, tokens), key=len, default=[])

    @cached_property
    def _written_by_token(self) -> dict[bytes, list[Statement]]:
        found = defaultdict(list)
        for pair in self.pairs.written:
            for token in set(pair.statement.tokens):
                found[token].append(pair.statement)
        return found

    def gone_in(self, lines: range) -> list[Statement]:
        """What the file loses in these lines of the base."""
        return _starting_in(lines, self.pairs.gone, lambda old: old.lines.start)

    def flag(
        self,
        kind: FlagKind,
        line: int,
        sentence: str,
        *code: bytes,
        strength: Strength = Strength.CLEAR,
        lost: Iterable[int] = (),
    ) -> Flag:
        """`line` is at head, and `lost` are the lines of the base that it tells of."""
        quoted = tuple(map(excerpt, code))
        return Flag(
            kind, self.path, line, sentence, quoted, None, strength, base_lines=frozenset(lost)
        )


class Changed:
    cleared: Collection[str] = ()
    """The paths that are known to raise no flag of the kind that is being looked for."""

    def __init__(self, change: AnalysedChange) -> None:
        self.change, self.title = change, change.record.title
        self.product, self.tests = (
            [PairedFile(file, part.pairing) for file in part.files]
            for part in (change.product, change.tests)
        )

    def edited(self, is_suspect: Callable[[Comparison], bool]) -> list[PairedFile]:
        """The suspect files of product code that have statements both before and after."""
        both = (each for each in self.product if len(each.file.file.blobs) == 2)
        return [
            each
            for each in both
            if each.path not in self.cleared and is_suspect(each) and each.is_parsed
        ]

    @cached_property
    def written(self) -> "Written":
        """What the change writes in product code."""
        return Written(self.product)

    @cached_property
    def written_lines(self) -> bytes:
        """The code that the hunks of the product write, without its layout."""
        hunks = (([hunk.new_text for hunk in each.hunks], each.language) for each in self.product)
        return b"\n".join(squeezed(code) for own in hunks for code in strip_fragments(*own))


class ChangedGroup(Changed):
    """One group as if it were the whole change. It has no `change`, and so no history."""

    def __init__(self, group: Group) -> None:
        files = [PairedFile(file, group.pairing) for file in group.files]
        self.product = [each for each in files if each.file.kind is Kind.CODE]
        self.tests = [each for each in files if each.file.kind is Kind.TEST]


class Written:
    """Statements that are new or edited, to find what takes up the work of deleted ones.

    A file is parsed only if its hunks write the words that are looked for.
    """

    def __init__(self, files: Sequence[PairedFile]) -> None:
        self._files = files
        self._files_by_word: dict[bytes, set[int]] = defaultdict(set)
        self._words: list[bytes] = []
        for number, file in enumerate(files):
            words = words_in(hunk.new_text for hunk in file.hunks)
            self._words.append(_joined(words))
            for word in set(words):
                self._files_by_word[word].add(number)

    def files_with(self, tokens: Collection[bytes], least: float) -> list[PairedFile]:
        """Those whose hunks write at least so many of these tokens."""
        counts = Counter(number for token in tokens for number in self._writing([token]))
        return [self._files[number] for number in sorted(counts) if counts[number] >= least]

    def using(self, token: bytes) -> "_Uses":
        return _Uses(token, self.files_with([token], 1))

    def has(self, tokens: Collection[bytes], least: float, apart_from: Statement | None) -> bool:
        """Whether so many of these tokens are written. The likeliest files are parsed first."""
        unsure = {token: numbers for token in tokens if (numbers := self._writing([token]))}
        for number, _ in Counter(chain(*unsure.values())).most_common():
            if not 0 < least <= len(unsure):
                break
            for token in [token for token, numbers in unsure.items() if number in numbers]:
                unsure[token].remove(number)
                is_there = any(each is not apart_from for each in self._files[number].using(token))
                if is_there:
                    least -= 1
                if is_there or not unsure[token]:
                    del unsure[token]
        return least <= 0

    def sharing(self, names: Collection[bytes], least: float) -> Iterator[Statement]:
        """Those that have at least so many of these names."""
        for file in self.files_with(names, least):
            counts = Counter(each for name in names for each in file.using(name))
            yield from (each for each, count in counts.items() if count >= least)

    def holds(self, tokens: Sequence[bytes]) -> bool:
        """Whether one of them has this run of tokens."""
        run, files = _joined(tokens), (self._files[at] for at in sorted(self._writing(tokens)))
        return any(run in _joined(each.tokens) for file in files for each in file.like(tokens))

    def repeats(self, old: Statement, own: PairedFile) -> bool:
        """Whether it is written again. In another file than its own, its words in a row tell."""
        if any(each.key == old.key for each in own.like(old.tokens)):
            return True
        run = _joined(words_in(old.tokens))
        others = (at for at in self._writing(old.tokens) if self._files[at] is not own)
        return any(run in self._words[at] for at in others)

    def _writing(self, tokens: Iterable[bytes]) -> set[int]:
        """The numbers of the files whose hunks write every word of these tokens."""
        files = sorted((self._files_by_word[word] for word in words_in(tokens)), key=len)
        return set.intersection(*files) if files else set()


class _Uses:
    """The written statements that have a token. No file is parsed after the first that answers."""

    def __init__(self, token: bytes, files: Sequence[PairedFile]) -> None:
        self._token, self._files = token, files

    def __iter__(self) -> Iterator[Statement]:
        return (each for file in self._files for each in file.using(self._token))

    def __bool__(self) -> bool:
        return any(self)


def _starting_in(lines: range, items: list[Item], line_of: Callable[[Item], int]) -> list[Item]:
    start = bisect_left(items, lines.start, key=line_of)
    return items[start : bisect_left(items, lines.stop, key=line_of)]


def _joined(tokens: Sequence[bytes]) -> bytes:
    return b"\0".join([b"", *tokens, b""])
