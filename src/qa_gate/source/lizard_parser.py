"""Functions in every other language, measured by lizard."""

import re
from typing import Any

from lizard_core.file_analyzer import (
    comment_counter,
    condition_counter,
    line_counter,
    preprocessing,
)
from lizard_core.file_info_builder import FileInfoBuilder
from lizard_languages import get_reader_for

from qa_gate.source.functions import Function
from qa_gate.source.languages import Language
from qa_gate.source.lexer import strip_comments


class UnparsableError(Exception):
    pass


def lizard_functions(content: bytes, language: Language) -> list[Function]:
    text = strip_comments(content, language).decode(errors="replace")
    text = re.sub(r"[\r\f\v]", "", text)
    return [
        Function(
            found.name.replace("::", "."),
            found.start_line,
            max(found.start_line, found.end_line),
            max(1, found.cyclomatic_complexity),
            found.parameter_count,
        )
        for found in _run_lizard(text, language)
    ]


def _run_lizard(text: str, language: Language) -> list[Any]:
    file_name = "file." + language.extensions.split()[0]
    context = FileInfoBuilder(file_name)
    reader = get_reader_for(file_name)(context)
    try:
        tokens = reader.generate_tokens(text)
        for processor in (preprocessing, comment_counter, line_counter, condition_counter):
            tokens = processor(tokens, reader)
        for _ in reader(tokens, reader):
            pass
    except Exception as error:
        raise UnparsableError("the parser failed on it") from error
    return list(context.fileinfo.function_list)
