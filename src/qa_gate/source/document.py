"""One version of a file: its lines, its functions and its statements. All is read on demand."""

import codecs
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from qa_gate.source import recovery
from qa_gate.source.deadline import UnparsableError
from qa_gate.source.languages import Language
from qa_gate.source.lexing import WHITESPACE, code_keys, strip_comments
from qa_gate.source.lexing.rust_tests import test_spans
from qa_gate.source.outline import outline_of
from qa_gate.source.outline.functions import Function, Outline, owners

if TYPE_CHECKING:
    from qa_gate.source.statements import Statement
    from qa_gate.source.tree import Tree


class Document:
    """Lines count from 1."""

    def __init__(
        self,
        content: bytes,
        language: Language,
        outline: Outline | None = None,
        is_test: bool = False,
        is_exact: bool = False,
    ) -> None:
        """`outline` is one that the cache has kept. An exact one also records its layout."""
        self.content, self.language, self._outline = content, language, outline
        self._is_exact = is_exact
        self._may_hold_tests = is_test or language.holds_tests

    @cached_property
    def lines(self) -> list[bytes]:
        return [b"", *self.content.split(b"\n")]

    @property
    def length(self) -> int:
        """In lines."""
        return len(self.lines) - 1 - (not self.lines[-1])

    @cached_property
    def stripped(self) -> bytes:
        """Without comments, and with each string made one word."""
        return strip_comments(self.content, self.language)

    @cached_property
    def code(self) -> list[bytes]:
        """The lines of `stripped`."""
        return [b"", *self.stripped.split(b"\n")]

    @cached_property
    def keys(self) -> list[bytes]:
        """Lines of code without whitespace."""
        return [b"", *self.stripped.translate(None, WHITESPACE).split(b"\n")]

    @cached_property
    def blocks(self) -> list[bytes]:
        """Keys that also tell a statement's block, where indentation decides it."""
        return [b"", *code_keys(self.stripped, self.language)]

    @cached_property
    def inline_tests(self) -> set[int]:
        """The lines of the tests that a product file holds."""
        spans = test_spans(self.stripped) if self.language.holds_tests else []
        return {line for first, last in spans for line in range(first, last + 1)}

    @cached_property
    def product_keys(self) -> list[bytes]:
        """Keys, but none for a test."""
        if not (tests := self.inline_tests):
            return self.keys
        return [b"" if line in tests else key for line, key in enumerate(self.keys)]

    def text(self, lines: Iterable[int]) -> bytes:
        """The code of these lines."""
        return b"\n".join([self.code[line] for line in lines if line < len(self.code)])

    @cached_property
    def outline(self) -> Outline:
        return self._outline or outline_of(*self._program, lambda: self._parse(for_outline=True))

    @property
    def functions(self) -> tuple[Function, ...]:
        return self.outline.functions

    @cached_property
    def owners(self) -> list[int]:
        """For each line, the index of its innermost function, or -1."""
        return owners(self.functions, len(self.code))

    def own_lines(self, index: int) -> list[int]:
        function, keys = self.functions[index], self.product_keys
        span = range(function.start_line, min(function.end_line + 1, len(keys)))
        return [line for line in span if keys[line] and self.owners[line] == index]

    def by_owner(self, lines: Iterable[int]) -> dict[int, list[int]]:
        groups = defaultdict(list)
        for line in sorted(lines):
            groups[self.owners[line]].append(line)
        return groups

    @cached_property
    def root(self) -> "Statement":
        """The whole file, whose children are its statements: lines, if no grammar reads it."""
        from qa_gate.source.statements import root_of

        return root_of(self, self.tree, self.is_parsed_as_written)

    def free(self) -> None:
        """Nobody may use its statements afterwards."""
        if root := vars(self).pop("root", None):
            root.free()

    @cached_property
    def tree(self) -> "Tree | None":
        """None if there is no grammar, or if time ran out."""
        with suppress(UnparsableError):
            if self._program[1].grammar:
                return self._parse(for_outline=False)
        return None

    @property
    def is_parsed_as_written(self) -> bool:
        """Whether its tree holds all of its text, and not a part or a respelling."""
        return bool(self.tree and self.tree.text == self.content.removeprefix(codecs.BOM_UTF8))

    @cached_property
    def _program(self) -> recovery.Reading:
        return recovery.program_in(self.content.removeprefix(codecs.BOM_UTF8), self.language)

    def _parse(self, for_outline: bool) -> "Tree":
        """The first reading without an error, or else the one that loses the fewest lines."""
        from qa_gate.source.tree import Tree

        trees = []
        for text, language in recovery.readings(*self._program, for_outline):
            trees.append(Tree(text, language, self._may_hold_tests, self._is_exact))
            if not trees[-1].root.has_error:
                break
        if len(trees) == 1:
            return trees[0]
        # Kotlin as it is written may be misread without an error, so having none is no merit.
        is_strict = self.language.name != "Kotlin"
        return min(
            trees, key=lambda tree: (len(tree.lost_lines()), is_strict and tree.root.has_error)
        )
