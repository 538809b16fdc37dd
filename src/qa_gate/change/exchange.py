"""Which files of a change may exchange code, judged by their changed lines with no parse."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from qa_gate.source.declarations import is_import
from qa_gate.source.languages import Language
from qa_gate.source.lexing import strip_fragments
from qa_gate.source.lexing.words import words_in

_FEWEST_LETTERS = 8
"""A shorter run of words says nothing of where a line came from."""
_MOST_LINKS = 64
"""A line that would link more pairs of files than this is common, and links none."""
_LEAST_SHARED, _SURE = 14, 200
"""In letters: what may be a moved statement, and what is hardly anything but a moved block."""
_LARGEST_BY_CHANCE, _LARGEST = 6, 60
"""In files. Links are taken strongest first, so what these limits cut is the weakest."""

Mark = tuple[int, bytes]
"""Which part of a line it is, and its words."""


class Rewritten(NamedTuple):
    """The text that a file loses and gains. Text that is on both sides makes no difference."""

    language: Language
    old: list[bytes]
    new: list[bytes]


def exchanging(files: Mapping[str, Rewritten]) -> list[list[str]]:
    """The paths in groups, in their own order. A file that exchanges nothing is a group of one."""
    group_of = {path: [path] for path in files}
    for (loser, gainer), letters in _shared_letters(files).most_common():
        one, other = group_of[loser], group_of[gainer]
        most = _LARGEST if letters >= _SURE else _LARGEST_BY_CHANCE
        if letters >= _LEAST_SHARED and one is not other and len(one) + len(other) <= most:
            one += other
            group_of |= dict.fromkeys(other, one)
    groups = defaultdict(list)
    for path, group in group_of.items():
        groups[group[0]].append(path)
    return list(groups.values())


def _shared_letters(files: Mapping[str, Rewritten]) -> Counter[tuple[str, str]]:
    """For each two files, how much that the first loses the second gains."""
    losers, gainers = defaultdict[Mark, list[str]](list), defaultdict[Mark, list[str]](list)
    for path, (language, *sides) in files.items():
        old, new = (_lines(side, language) for side in sides)
        lost, gained = Counter(_marks(old - new)), Counter(_marks(new - old))
        for mark in lost - gained:
            losers[mark].append(path)
        for mark in gained - lost:
            gainers[mark].append(path)
    shared: Counter[tuple[str, str]] = Counter()
    for mark in sorted(losers.keys() & gainers.keys()):
        sources, targets = losers[mark], gainers[mark]
        if len(sources) * len(targets) <= _MOST_LINKS:
            for link in product(sources, targets):
                shared[link] += len(mark[1]) // min(len(sources), len(targets))
    return shared


def _lines(texts: list[bytes], language: Language) -> Counter[bytes]:
    return Counter(map(bytes.strip, b"\n".join(strip_fragments(texts, language)).split(b"\n")))


def _marks(lines: Counter[bytes]) -> Iterator[Mark]:
    """Each half of each line, since one half stays the same when a token is changed."""
    for line, count in lines.items():
        if len(line) < _FEWEST_LETTERS or is_import(line):
            continue
        words = words_in([line])
        halves = [b"".join(words[: len(words) // 2]), b"".join(words[len(words) // 2 :])]
        parts = halves if min(map(len, halves)) >= _FEWEST_LETTERS else [b"".join(words)]
        yield from [mark for mark in enumerate(parts) if len(mark[1]) >= _FEWEST_LETTERS] * count
