"""What a change should have touched, outside its diff."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag
from qa_gate.flags.left_behind.files import still_named
from qa_gate.flags.left_behind.names import still_used
from qa_gate.flags.left_behind.new_files import unlisted_files
from qa_gate.flags.left_behind.question import Question
from qa_gate.flags.left_behind.siblings import missing_members
from qa_gate.flags.left_behind.signatures import misfit_calls

_ASKERS = (still_named, still_used, misfit_calls, missing_members, unlisted_files)
_MOST_WORDS = 40
"""For each kind of question. Each word is compared with every file."""


def left_behind(changed: Changed) -> Iterator[Flag]:
    """All questions share one search and one read, and a change that has none starts neither."""
    tree = HeadTree(changed.change)
    questions = [question for ask in _ASKERS for question in _first(ask(changed), tree)]
    if not (words := {word for question in questions for word in question.words(tree)}):
        return
    tree.search(words)
    tree.read(path for question in questions for path in question.paths(tree))
    told = set()
    for question in questions:
        for flag in question.flags(tree):
            if (flag.path, flag.line) not in told:
                told.add((flag.path, flag.line))
                yield replace(flag, cause=question.cause)


def _first(questions: Iterable[Question], tree: HeadTree) -> Iterator[Question]:
    words = set[bytes]()
    for question in questions:
        words |= question.words(tree)
        if len(words) > _MOST_WORDS:
            return
        yield question
