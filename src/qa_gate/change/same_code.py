"""Whether two versions of a file hold the same code. The gate rests on it, so doubt means no."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.change.pairing import FilePairing, Pairing
from qa_gate.source.comments import Comments
from qa_gate.source.document import Document
from qa_gate.source.exact_lines import exact_lines
from qa_gate.source.languages import PLAIN_TEXT, Language, language_of, language_of_settings
from qa_gate.source.statements import Statement


class _Versions(NamedTuple):
    documents: tuple[Document, Document]


def same_code(path: str, old: bytes, new: bytes, language: Language | None = None) -> bool:
    """Whether they differ only in prose, layout, tests and the order of plain functions."""
    language = language_of_settings(path) or language or language_of(path) or PLAIN_TEXT
    before, after = (Document(content, language, is_exact=True) for content in (old, new))
    comments = {before: Comments(path, old), after: Comments(path, new)}
    if before.is_parsed_as_written and after.is_parsed_as_written:
        file = Pairing({path: _Versions((before, after))}).file(path)
        sides = [(pair.old, pair.statement) for pair in file.differing if pair.old]
        if not any(_is_misread(side) for pair in sides for side in pair):
            return all(
                _own(one, comments[before]) == _own(other, comments[after])
                and _keeps_its_children(one, other, file)
                for one, other in sides
                if not (_is_test_code(one) and _is_test_code(other))
            )
    lines = [exact_lines(side.content, language, own.is_prose) for side, own in comments.items()]
    return lines[0] == lines[1]


def _is_misread(statement: Statement) -> bool:
    """An error in a statement that keeps its text does no harm."""
    inner = any(child.has_error for child in statement.children)
    return statement.content.is_misread or (statement.has_error and not inner)


def _own(statement: Statement, comments: Comments) -> list[object]:
    """Its nodes and tokens, and each comment that may be read, with what it stands before."""
    read = [each for each in statement.content.comments if not _is_prose(each, comments)]
    following = [*statement.children, None]
    places = ((each, following[each.index]) for each in read)
    marks = [(each.text.strip(), each.slot, after and after.key) for each, after in places]
    return [statement.content.exact, marks]


def _is_prose(comment: Statement, comments: Comments) -> bool:
    if not comment.has("docstring"):
        return comments.is_prose(comment.text) and not comment.has("inspected")
    # A docstring stands inside what it describes, and any other comment before it.
    if comment.has("string"):
        described, is_prose = comment.parent, comments.is_prose_docstring(comment.text)
    else:
        described = next(iter(comment.siblings[comment.index :]), None)
        is_prose = comments.is_prose(comment.text)
    return is_prose and not (described and described.is_inspected)


def _keeps_its_children(old: Statement, new: Statement, file: FilePairing) -> bool:
    before, after = (
        [each for each in side.children if not _is_test_code(each)] for side in (old, new)
    )
    heirs = [file.partner(each) for each in before]
    if set(heirs) != set(after):
        return False
    if any(heir and heir.slot != each.slot for each, heir in zip(before, heirs, strict=True)):
        return False
    return heirs == after or all(_may_swap(*pair) for pair in _swapped(heirs, after))


def _swapped(
    heirs: list[Statement | None], after: list[Statement]
) -> Iterator[tuple[Statement, Statement]]:
    """Each two that are no longer in their old order."""
    order = {heir: at for at, heir in enumerate(heirs)}
    passed: list[Statement] = []
    for one in after:
        at = bisect_left(passed, order[one], key=order.__getitem__)
        yield from ((one, other) for other in passed[at:])
        passed.insert(at, one)


def _may_swap(one: Statement, other: Statement) -> bool:
    """A function may pass another, or a statement that calls nothing and has no name of its."""
    if _is_plain_function(one) and _is_plain_function(other):
        return one.name != other.name
    function, statement = (one, other) if _is_plain_function(one) else (other, one)
    is_inert = statement.has("target") and not statement.callees and not statement.children
    is_at_top = function.parent is function.root
    return (
        _is_plain_function(function)
        and is_at_top
        and is_inert
        and not statement.names & function.names
    )


def _is_plain_function(statement: Statement) -> bool:
    """A decorator registers it in the order in which it stands, and so does an object's key."""
    is_listed = statement.has("item")
    return (
        statement.has("function")
        and bool(statement.name)
        and not (statement.annotations or is_listed)
    )


def _is_test_code(statement: Statement) -> bool:
    around = (statement, *statement.ancestors())
    return any(mark.has("test.code") for each in around if each.parent for mark in each.annotations)
