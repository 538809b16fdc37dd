"""Find the files of the product, outside a change, that call its functions."""

from collections.abc import Iterator, Sequence

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.left_behind.uses import Subject, Uses
from qa_gate.source.definitions import definitions_at
from qa_gate.source.mentions import Role, family_of, mentions_of


def callers_of(
    functions: Sequence[tuple[str, str, int]], change: AnalysedChange
) -> Iterator[list[str]]:
    """Each function is given by its path, its name and its first line."""
    tree, files = HeadTree(change), {file.path: file for file in change.files}
    subjects = [_subject(files[path], name, line) for path, name, line in functions]
    if words := {word for subject in subjects if subject for word in subject.words}:
        tree.search(words)
    for subject in subjects:
        holders = tree.holders(subject.definition.word) if subject else ()
        others = {path for path in holders if path not in files and not tree.kind(path).harmless}
        yield sorted(others.intersection(_calling(subject, tree))) if subject and others else []


def _subject(file: AnalysedFile, name: str, line: int) -> Subject | None:
    own = name.rpartition(".")[2].encode(errors="replace")
    found = (each for each in definitions_at(file.documents[1], line) if each.name == own)
    return next((Subject(each, file.path, file.language) for each in found), None)


def _calling(subject: Subject, tree: HeadTree) -> list[str]:
    """A long name that no other file defines means this function. Others must be resolved."""
    definition, paths = subject.definition, subject.paths(tree)
    tree.read(paths)
    found = [
        (path, mention)
        for path in paths
        if path != subject.path and (document := tree.document(path))
        if family_of(document.language) == family_of(subject.language)
        for mention in mentions_of(definition.name, document)
    ]
    is_unique = subject.is_distinct and all(each.role is not Role.DEFINES for _, each in found)
    if not is_unique or definition.may_override:
        line = definition.statement.line if definition.statement else 0
        found = [(path, use) for path, _, use in Uses(subject, tree, line).all()]
    return [path for path, mention in found if mention.is_call]
