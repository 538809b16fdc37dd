"""Tell a comment that a tool acts on from one that is written for people."""

import re
from collections.abc import Callable

from qa_gate.patterns import regex
from qa_gate.source.languages import Language

# How the line starts, for tools whose markers could pass for prose.
_TOOLS = rb"""noqa | nosec | nolint | pragma | shellcheck | eslint | istanbul | [cv]8\ ignore
    | nosonar | global\ \w+(?:,|$) | export\ \w+$ | line\ \S+:\d | sys\ \w+\( | sbatch | pbs\ -
    | requires\ - | liquibase | changeset\ \S+:\S | rollback\b.*; | precondition-\w
    | name:\ \w+\ :\w | using\ \w+\ \S+$ | (?:provides?|(?:required|default)-st\w+):
    | falls?[ -]?thr(?:ough|u)\W*$ | \w+-(?:ignore|disable|enable|off|on)(?:-\w+)*(?::|\ \S+$|$)
    | (?:syntax|escape|check)\ ?= | webpack[a-z]+:"""
# Tools that we have never heard of mostly write `+word`, `word:word` or a short `word: value`.
_SHAPES = rb"""[+$!]\w | \[(?:if|endif)\b | <(?:reference|amd-) | -\*- | .*coding[:=]\ ?[-\w.]+$
    | (?!https?:)[a-z][\w.-]*(?::(?!:)|=)[\w"'[] | [a-z][\w.-]*:\ \S+(?:\ \S+){0,2}$"""
_LABELS = rb"""(?:todo|fixme|xxx|hack|note|nb|see|refs?|examples?|warning|source|from|default
    |returns?|e\.g|i\.e|bug|issue|fix(?:es)?|spdx)\b"""
_DOC_TAGS = rb"""(?:param|returns?|throws?|exception|raises?|see|since|author|version|brief|note
    |todo|example|description|deprecated|link|code|file|type|typedef|template|var|property|default
    |retval|inheritdoc|yields?|option|private|public|summary|remarks|copyright|experimental)\b"""
_MARKS = rb"^[ \t]*+(?:<!--|[-\#;%*/>]*+)[ \t]*+"
_ONE_LINE = regex(
    rb"%b(?!%b)(?:(?i:%b)|%b)" % (_MARKS, b"(?i:%b)" % _LABELS, _TOOLS, _SHAPES), re.VERBOSE
)
_ANYWHERE = regex(
    rb"""%b@(?!(?i:%b))\w+(?:[-(\\]|\ *\**/?$|\ \S+\ *\**/?$) | %b@[A-Z]  # annotations
    | %beslint | __PURE__ | \A(?:\#!\ ?/|/\*[!+]|//\#|\#include|<!--\#|!\$)
    # These end the comment early for the compiler, or make it run on.
    | \\u+000[aAdD] | \\u+002[aAfF] | \\\r?\Z | \r(?!$) | \xe2\x80[\xa8\xa9]"""
    % (_MARKS, _DOC_TAGS, _MARKS, _MARKS),
    re.VERBOSE | re.MULTILINE,
)
# Comments that hold code or settings of their own: cgo's preamble, and a script's dependencies.
_EMBEDDED = {
    "Go": regex(rb'(?ms)^package\s.*^[ \t]*(?:import\s*\(?\s*)?"C"'),
    "Python": regex(rb"(?ms)^# /// \w.*?^# ///"),
}


def acted_on(content: bytes, language: Language) -> Callable[[int, int], bool]:
    """Tells whether a tool acts on the comment between two offsets of this file."""
    pattern = _EMBEDDED.get(language.name)
    embedded = pattern.search(content) if pattern else None

    def is_directive(start: int, end: int) -> bool:
        comment = content[start:end].strip()
        if embedded and embedded.start() <= start < embedded.end():
            return True
        short = b"\n" not in comment and _ONE_LINE.match(comment.removesuffix(b"*/").rstrip())
        return bool(short or _ANYWHERE.search(comment))

    return is_directive
