"""What coverage needs to know of a file's text. Nothing else in this folder reads source."""

from collections.abc import Iterable

from qa_gate.source.document import Document
from qa_gate.source.extents import Extent, statement_extents, written_branches
from qa_gate.source.languages import Language


class Lines:
    """One version of a file. Lines count from 1."""

    def __init__(self, content: bytes | None, language: Language) -> None:
        self._document = Document(content or b"", language)
        self.length = self._document.length

    @property
    def of_tests(self) -> set[int]:
        """Those of the tests that a product file holds."""
        return self._document.inline_tests

    def text(self, line: int) -> bytes:
        return self._document.lines[line] if line <= self.length else b""

    def holds_code(self, line: int) -> bool:
        return line <= self.length and bool(self._document.keys[line])

    def may_be_a_hint(self, line: int) -> bool:
        """Whether it has a comment or a directive, either of which can switch measuring off."""
        text = self.text(line).strip()
        has_comment = len(self._document.text([line]).strip()) < len(text)
        return has_comment or text.startswith(b"#")

    def statements(self, lines: Iterable[int]) -> list[Extent] | None:
        """Those that reach these lines, and perhaps more. None if the file cannot be parsed."""
        return statement_extents(self._document, lines)

    def written_branches(self, lines: Iterable[int]) -> int | None:
        """None unless the compiler adds branches of its own to those that these lines show."""
        return written_branches(self._document.text(lines), self._document.language)
