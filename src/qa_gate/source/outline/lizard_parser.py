"""Functions in the languages that no grammar reads better, measured by lizard."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from lizard_core import file_analyzer
from lizard_core.file_info_builder import FileInfoBuilder
from lizard_languages import get_reader_for

from qa_gate.patterns import regex
from qa_gate.source.deadline import TOO_SLOW, UnparsableError, deadline_for
from qa_gate.source.languages import Language, syntax
from qa_gate.source.lexing import count_decisions, strip_comments
from qa_gate.source.outline import braces, lizard_names
from qa_gate.source.outline.functions import Function

# Comments at which lizard would stop, or leave a function out.
_INSTRUCTIONS = regex(r"GENERATED CODE|#lizard forgive")
# Python ends lines at these, and git does not.
_LINE_BREAKS = regex("[\r\f\v\x1c-\x1e\x85\u2028\u2029]")
# Lizard's time can grow with the square of the marks on a line.
_MOST_MARKS = 5_000


@dataclass(frozen=True)
class _Deadline:
    """All compare as equal, since a deadline is no part of a cached result's key."""

    cpu_time: float = field(compare=False)


def _reader(language: Language) -> Any:
    file_name = "file." + language.extensions.split()[0]
    return get_reader_for(file_name)(FileInfoBuilder(file_name))


def lizard_functions(content: bytes, language: Language) -> list[Function]:
    stripped = _text(strip_comments(content, language))
    code = ["", *stripped.split("\n")]
    for number, line in enumerate(code):
        if len(line) > _MOST_MARKS and len(re.sub(r"[\w\s,.-]+", "", line)) > _MOST_MARKS:
            raise UnparsableError(f"line {number} is too long to parse")
    deadline = _Deadline(deadline_for(content))
    if language.syntax is not syntax.C:
        found = list(_parse(_INSTRUCTIONS.sub("", _text(content)), language, deadline))
        return lizard_names.complete(found, code, language)
    text = braces.one_branch(stripped)
    blanked = [
        (number, count_decisions(code[number].encode(), language))
        for number, line in enumerate(text.split("\n") if text != stripped else (), 1)
        if not line and code[number]
    ]
    found = [
        Function(f.name, before + f.start_line, before + f.end_line, f.complexity, f.parameters)
        for before, part in braces.balanced_parts(text)
        for f in _parse_part(part, language, deadline)
    ]
    return lizard_names.complete(lizard_names.credit(found, blanked, len(code)), code, language)


def _text(content: bytes) -> str:
    return _LINE_BREAKS.sub(" ", content.replace(b"\r\n", b"\n").decode("utf-8-sig", "replace"))


@lru_cache(maxsize=10_000)
def _parse_part(part: str, language: Language, deadline: _Deadline) -> Sequence[Function]:
    """Two versions of a file share most of their parts, so each is parsed once."""
    return tuple(_parse(braces.thinned(part, language), language, deadline))


def _parse(text: str, language: Language, deadline: _Deadline) -> Iterator[Function]:
    reader = _reader(language)
    context = reader.context
    try:
        tokens = file_analyzer.preprocessing(_until(deadline, reader.generate_tokens(text)), reader)
        if language.syntax is not syntax.C:
            tokens = file_analyzer.comment_counter(tokens, reader)
        tokens = file_analyzer.condition_counter(file_analyzer.line_counter(tokens, reader), reader)
        for _ in _until(deadline, reader(tokens, reader)):
            pass
    except TimeoutError as error:
        raise UnparsableError(TOO_SLOW) from error
    except Exception as error:  # on odd input, lizard's readers raise errors of every kind
        raise UnparsableError("the parser failed on it") from error
    last_line = text.count("\n") + (not text.endswith("\n"))
    for found in context.fileinfo.function_list:
        start = max(1, min(found.start_line, last_line))
        end = max(start, min(found.end_line, last_line))
        if found.name != "*global*":
            yield Function(
                found.name.replace("::", "."),
                start,
                end,
                max(1, found.cyclomatic_complexity),
                found.parameter_count,
            )


def _until(deadline: _Deadline, tokens: Iterable[str]) -> Iterator[str]:
    # The wall clock is far cheaper to read, and never behind.
    earliest = time.monotonic() + deadline.cpu_time - time.thread_time()
    for token in tokens:
        if time.monotonic() > earliest and time.thread_time() > deadline.cpu_time:
            raise TimeoutError
        yield token
