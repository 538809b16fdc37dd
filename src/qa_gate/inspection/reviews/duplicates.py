"""Group findings that are about the same defect, by their place and their wording."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_gate.inspection.estimators.detection import Array
from qa_gate.text import stems

_ALIKE = 0.3
"""The mean cosine from which two groups merge. Chosen on half of Martian's pull requests."""
_FEWEST_SHARED = 3
"""Fewer words in common, as in "same here", say nothing unless the place is the same."""
_SAME_PLACE_LINES, _SAME_PLACE = 3, 0.15
_FAR_APART_LINES, _FAR_APART = 40, -0.3
"""What the distance in a file adds to the cosine."""

_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d\d+|[^\W\x00-\x7f]+"
_FILLER = frozenset(
    "a also an and are as at be because been being but by can cause causes causing code could do "
    "does e for from function g had has have if in instead into is issue it its lead leading leads "
    "like may method might no not of on only or potential potentially s should since so t than "
    "that the then there these this those to use used uses using value via was when which while "
    "will with without would".split()
)


class Report(NamedTuple):
    """One reviewer's words on one defect."""

    source: object
    """Two reports from one source, such as a reviewer at a commit, are never the same defect."""
    text: str
    path: str | None = None
    line: int | None = None
    code: str | None = None
    """The text of that line, if the reviewer chose it without seeing the others' reports."""


def group_duplicates(reports: Sequence[Report]) -> list[list[int]]:
    """The indexes of each defect's reports. A wrong merge hides a defect, so files stay apart."""
    by_file = defaultdict(list)
    for index, report in enumerate(reports):
        by_file[report.path].append(index)
    return sorted(
        sorted(indexes[member] for member in group)
        for indexes in by_file.values()
        for group in _average_linkage(_likeness([reports[index] for index in indexes]))
    )


def _terms(text: str) -> set[str]:
    """The stems of its words, and each name from the code as a whole."""
    names = re.findall(r"\b(?=\w*(?:[a-z][A-Z]|[^\W_]_[^\W_]))\w+", text)
    return stems(text, _FILLER, _WORD, letters=4) | {f"`{name.lower()}" for name in names}


def _likeness(reports: Sequence[Report]) -> Array:
    terms = [_terms(report.text) for report in reports]
    likeness = np.full((len(reports),) * 2, -np.inf)
    for one, report in enumerate(reports):
        for other, earlier in enumerate(reports[:one]):
            if report.source != earlier.source:
                shared = len(terms[one] & terms[other])
                nearness = _nearness(report, earlier)
                cosine = shared / max(1, len(terms[one]) * len(terms[other])) ** 0.5
                if shared < _FEWEST_SHARED and nearness <= 0:
                    cosine = 0
                likeness[one, other] = likeness[other, one] = cosine + nearness
    return likeness


def _nearness(one: Report, other: Report) -> float:
    if one.line is None or other.line is None:
        return 0
    distance = abs(one.line - other.line)
    # Two who point at one line by themselves mostly mean the same, whatever their words.
    if not distance and one.code is not None and one.code == other.code:
        return _ALIKE
    if distance <= _SAME_PLACE_LINES:
        return _SAME_PLACE
    return _FAR_APART if distance > _FAR_APART_LINES else 0


def _average_linkage(likeness: Array) -> list[list[int]]:
    """SciPy has this, but would add a second to each `check`."""
    groups = [[index] for index in range(len(likeness))]
    while likeness.max() >= _ALIKE:
        one, other = divmod(int(likeness.argmax()), len(likeness))
        weights = len(groups[one]), len(groups[other])
        likeness[one] = likeness[:, one] = np.average(likeness[[one, other]], 0, weights)
        likeness[other] = likeness[:, other] = -np.inf
        groups[one], groups[other] = groups[one] + groups[other], []
    return [group for group in groups if group]
