"""A call that fitted a function's old parameters, and does not fit its new ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from qa_gate.change.comparison import new_lines
from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.left_behind.question import MOST_CHANGED_FILES, Place, flag_for
from qa_gate.flags.left_behind.uses import Subject, Uses
from qa_gate.git.patches import Hunk
from qa_gate.patterns import regex
from qa_gate.source.calls import Call, calls_in
from qa_gate.source.definitions import Definition, definitions_at
from qa_gate.source.members import WORD
from qa_gate.source.mentions import Role
from qa_gate.source.signatures import (
    Arguments,
    Signature,
    arguments_of,
    is_constructor,
    is_unchecked,
    signature_of,
)
from qa_gate.source.statements import Statement
from qa_gate.text import counted

_HEADS_A_FUNCTION = regex(rb"\b(?:def|function)\b|=>|\)\s*\{")
_MOST_PARAMETERS = 40

Misfit = tuple[str, tuple[bytes, ...]]
"""What a call does, to follow the function's name, and the code that this quotes."""


@dataclass(frozen=True)
class ChangedSignature:
    subject: Subject
    line: int
    old: Signature
    new: Signature
    changed: Changed

    @property
    def cause(self) -> str:
        return self.subject.path

    def words(self, tree: HeadTree) -> set[bytes]:
        return self.subject.words

    def paths(self, tree: HeadTree) -> list[str]:
        return self.subject.paths(tree)

    def flags(self, tree: HeadTree) -> list[Flag]:
        name, places = self.subject.definition.name, {}
        for path, _, mention in Uses(self.subject, tree, self.line).all():
            if mention.role is not Role.USES or not mention.statement:
                continue
            for call in calls_in(mention.statement):
                is_made = call.name == b"new" and call.receiver[-1:] == (name,)
                if (call.name == name or is_made) and (misfit := self._misfit(path, call)):
                    code = (name, *misfit[1])
                    places[path, call.statement] = Place(path, mention.line, misfit[0], code)
        return flag_for(list(places.values()), Strength.STRONG)

    def _misfit(self, path: str, call: Call) -> Misfit | None:
        language, definition = self.subject.language, self.subject.definition
        before, after = (arguments_of(call, each, language) for each in (self.old, self.new))
        if not before or not after or _fault(before, self.old) or _is_expected(call.statement):
            return None
        if (
            definition.owner
            and call.receiver == (definition.owner,)
            and after.positional[:1] == [(b"self",)]
        ):
            return None
        is_written = self._is_written(path, call.statement)
        return _fault(after, self.new) or (None if is_written else self._shift(after))

    def _shift(self, given: Arguments) -> Misfit | None:
        """An argument that now arrives as another parameter, while its own is still there."""
        olds, news = self.old.positional, self.new.positional
        keeps_order = [each for each in news if each in olds] == [
            each for each in olds if each in news
        ]
        for argument, old, new in zip(given.positional, olds, news, strict=False):
            has_moved = old != new and (new in olds or (old in news and keeps_order))
            is_meant = argument[-1].lstrip(b"$@") == new
            if has_moved and not is_meant and WORD.fullmatch(old) and WORD.fullmatch(new):
                return "calls {} as before, but what it passes for {} now arrives as {}", (old, new)
        return None

    def _is_written(self, path: str, statement: Statement) -> bool:
        files = (file for file in self.changed.change.files if file.path == path)
        written = (new_lines(hunk) for file in files for hunk in file.hunks)
        return any(line in statement.lines for lines in written for line in lines)


def _fault(given: Arguments, signature: Signature) -> Misfit | None:
    count, most = len(given.positional), len(signature.positional)
    for name in given.keywords:
        if name not in signature.keywords and not signature.takes_any_keyword:
            return "calls {} with {}, a parameter that this change removes", (name,)
    if count > most and not signature.takes_more:
        given_now = f"{counted(count, 'argument')} by position"
        return f"calls {{}} with {given_now}, and after this change it takes {most or 'none'}", ()
    for name in signature.required:
        if name not in signature.positional[:count] and name not in given.keywords:
            return "calls {} without {}, which this change makes it require", (name,)
    return None


def _is_expected(statement: Statement) -> bool:
    """A test may make a wrong call on purpose."""
    around = (statement, *statement.ancestors())
    return any(not each.names.isdisjoint((b"TypeError", b"ArgumentError")) for each in around)


def misfit_calls(changed: Changed) -> Iterator[ChangedSignature]:
    files = [file for file in changed.product if is_unchecked(file.language)]
    for file in files[:MOST_CHANGED_FILES]:
        if len(file.file.file.blobs) == 2:
            yield from _in_file(file, changed)


def _in_file(file: PairedFile, changed: Changed) -> Iterator[ChangedSignature]:
    if not any(_may_edit_parameters(file, hunk) for hunk in file.hunks) or not file.is_parsed:
        return
    for old, new, _ in file.pairs.edited:
        if not (old and new and new.has("function", "closure")) or new.has_error:
            continue
        for definition in definitions_at(file.new, new.line):
            if definition.statement is not new or definition.name not in old.tokens:
                continue
            before, after = (
                signature_of(each, file.language, bool(definition.owner)) for each in (old, new)
            )
            if before and after and not _admits_all(after, before):
                line = new.line
                if is_constructor(definition.name) and new.parent:
                    definition, line = Definition(definition.owner, new.parent), new.parent.line
                if WORD.fullmatch(definition.word):
                    subject = Subject(definition, file.path, file.language)
                    yield ChangedSignature(subject, line, before, after, changed)


def _may_edit_parameters(file: PairedFile, hunk: Hunk) -> bool:
    """Whether it deletes a function's first line, or lies in a list of parameters."""
    if _HEADS_A_FUNCTION.search(hunk.old_text):
        return True
    above = file.new.lines[max(1, hunk.new_start - _MOST_PARAMETERS) : hunk.new_start]
    heads = (line for line in reversed(above) if not line.rstrip().endswith(b",") or b"(" in line)
    head = next(heads, b"")
    return head.count(b"(") > head.count(b")")


def _admits_all(new: Signature, old: Signature) -> bool:
    """Whether every call that fitted still does, as when an optional parameter comes last."""
    return (
        new.positional[: len(old.positional)] == old.positional
        and new.keywords >= old.keywords
        and {*new.required} <= {*old.required}
        and new.takes_more >= old.takes_more
        and new.takes_any_keyword >= old.takes_any_keyword
    )
