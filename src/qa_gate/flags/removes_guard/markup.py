"""A line of a template, or an import, takes the form that does not protect."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_gate.change.analysed import AnalysedFile
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.statements import contrast
from qa_gate.git.patches import Hunk
from qa_gate.patterns import regex
from qa_gate.source.kinds import Kind
from qa_gate.source.lexing.words import words_in


class Form(NamedTuple):
    does: str
    protecting: re.Pattern[bytes]
    plain: re.Pattern[bytes]


_FORMS = (
    Form(
        "turns off escaping",
        regex(rb"\{\{|<%=|\{\w|@\w|th:text|v-text|\$\{"),
        regex(
            rb"\{!!|\| ?(?:safe|raw)\b|<%(?:==|-(?! ?(?:include|if|end)\b))|<%= ?raw\b"
            rb"|\.html_safe\b"
            rb"|\{\{\{|\bv-html\b|\{@html\b|\bth:utext\b|@Html\.Raw\b|\[innerHTML\]"
            rb"|\bautoescape (?:off|false)\b"
        ),
    ),
    Form("turns off escaping", regex(rb'"html/template"'), regex(rb'"text/template"')),
    Form("drops a safe parser", regex(rb"\bdefusedxml\b"), regex(rb"(?:from|import) l?xml\b")),
)
_CSRF_FIELD = regex(rb"csrf_token|@csrf\b|csrf_field|AntiForgeryToken\(|hidden_tag\(")
_TEMPLATE = regex(
    r".*\.(?:html?|erb|ejs|hbs|handlebars|mustache|twig|jinja2?|j2|njk|cshtml|razor|vue|svelte"
    r"|blade\.php)"
)
_LONGEST_HUNK = 5
"""In lines. A longer one is new markup, and no line that changes its form."""


def unprotected_forms(files: Sequence[AnalysedFile]) -> Iterator[Flag]:
    for file in files:
        is_template = bool(_TEMPLATE.fullmatch(file.path)) and not file.kind.harmless
        if len(file.file.blobs) != 2 or not (is_template or file.kind is Kind.CODE):
            continue
        for form in _FORMS if is_template else _FORMS[1:]:
            yield from _changed_form(file, form)
        if is_template:
            yield from _lost_field(file)


def _changed_form(file: AnalysedFile, form: Form) -> Iterator[Flag]:
    old = [line for hunk in _short(file) for line in hunk.old_text.split(b"\n")]
    was = list(filter(form.protecting.search, old))
    if not was or any(map(form.plain.search, old)):
        return
    for hunk in _short(file):
        for number, line in enumerate(hunk.new_text.split(b"\n"), hunk.new_start):
            alike = (each for each in was if _are_alike(each, line))
            if form.plain.search(line) and (before := next(alike, None)):
                sentence, quoted = form.does + ": {} became {}", contrast(before, line)
                yield _flag(file, number, sentence, *quoted)
                return


def _are_alike(old: bytes, new: bytes) -> bool:
    before, after = set(words_in([old])), set(words_in([new]))
    return 2 * len(before & after) >= len(before)


def _lost_field(file: AnalysedFile) -> Iterator[Flag]:
    """The form stays, and loses its token."""
    if not any(_CSRF_FIELD.search(hunk.new_text) for hunk in file.hunks):
        for hunk in file.hunks:
            if hunk.old_count == 1 and not hunk.new_count and _CSRF_FIELD.search(hunk.old_text):
                line = max(1, hunk.new_start - 1)
                yield _flag(file, line, "removes CSRF protection: {}", hunk.old_text)


def _short(file: AnalysedFile) -> list[Hunk]:
    return [hunk for hunk in file.hunks if max(hunk.old_count, hunk.new_count) <= _LONGEST_HUNK]


def _flag(file: AnalysedFile, line: int, sentence: str, *code: bytes) -> Flag:
    quoted = tuple(map(excerpt, code))
    return Flag("removes-guard", file.path, line, sentence, quoted, None, Strength.STRONG)
