"""Tell a comment that is prose for people from one that something may read.

No tool is known by name. What a program reads has to be found by its form, so it starts with a
mark or a key, and not as a sentence does.
"""

import re
from collections import Counter

from qa_gate.patterns import regex

_OPENER = regex(
    rb"(?:<!--|\{\#|\{\{!-*|<\#|\(\*|\{-|(?://[/!]|\#:)(?=\s|$)|/\*\*?|//|--|=begin|[\#;%'!*]+(?![!\w])|[\#;%*])"
)
_CLOSER = regex(rb"(?<!\s)\s*(?:-->|\*/|\#\}|-*\}\}|\#>|\*\)|-\}|=end)\s*\Z")
_RULE = regex(rb"\W*")
_LABEL = regex(
    rb"(?i)(?:todo|fixme|xxx|hack|note|nb|see|refs?|examples?|warning|source|from|default|returns?"
    rb"|e\.g|i\.e|bug|issue|fix(?:es)?|spdx|https?|copyright|licen[cs]e)\b"
)
_DOC_TAG = regex(
    rb"(?i)[@\\](?:t?param|returns?|throws?|exception|raises?|see|since|author|version|brief|note"
    rb"|todo|example|description|deprecated|link|code|file|type|typedef|template|var|property"
    rb"|default|retval|inheritdoc|yields?|option|private|public|summary|remarks|copyright"
    rb"|experimental)\b|(?-i:</?(?:summary|param|returns|remarks|exception|para|see|p|ul|ol|li|pre)\b)"
    rb"|<inheritdoc|:\w+(?: [\w.]+)?:(?: |`)"
)
_MARK = regex(
    rb"""[-+$!=@:\[<%{|~^&/\\?][\w:\[%{<@=!$/?] | [=$%] | -\*-  # a sign where a word would start
    | [\w.-]+(?::(?!:)|\ ?=)[^\s=] | [a-z][\w.-]*\ ?[:=]\ \S+(?:\ \S+){0,2}$  # a key and a value
    | [a-z]+(?:-[a-z]+)+(?:$|:|\ \S+$|\ .*[-/]) | [a-z]+[A-Z]\w*: | \w+\ [\w.-]+[:=]\S
    | (?i:no(?!t|w\b|r|ne\b|de|n-|un|is|op\b)[a-z]{2,}\d?\b|falls?\ ?thr\w+\W*$)
    | \S+\ (?:ignore|disable|enable|skip|off|on)\b(?:\ \S+){0,2}$  # a word that switches
    | (?:global|export|line)\ \S+(?:,|$)
    | (?i:.*coding[:=]|(?:provides?|(?:required|default)-st\w+):|requires\ -|rollback\b.*;)
    """,
    re.VERBOSE,
)
_ANYWHERE = regex(
    # Templates fill in what stands in a comment. The rest end it early, or make it run on.
    rb"__PURE__|\A(?:\#!|/\*[!+]|//\#|<!--.*(?:\{[{%]|<[%?]|\$\{))|\\u+000[aAdD]|\\u+002[aAfF]"
    rb"|\\\r?\Z|\r(?!\n|\Z)|\xe2\x80[\xa8\xa9]",
    re.DOTALL,
)
_SENTENCE_WORDS = 4
_GRAMMAR_RULE = regex(rb"\w+\s+(?::|::=|=|->)\s+\S")
_READS_ITSELF = regex(
    rb"__doc__|\bgetdoc\b|MAKEFILE_LIST|\b(?:sed|grep|awk|head)\b.*\$\{?0"
    rb"|\b(?:open|read\w*)\(\s*(?:__(?i:file)__|__filename)"
    # These hold a script's dependencies, and C code for Go.
    rb"|^\# /// \w|^[ \t]*(?:import\s*\(?\s*)?\"C\"",
    re.MULTILINE,
)
_PREFIX = regex(rb"(?m)^[ \t]*(?:\#|//|--) ?([A-Z]{3,}) ")
_MIGRATION = regex(
    r"(?i)(?:migrat|changelog|(?<![^/])[VUR]?\d[^/]*$).*\.p?sql$|(?<![^/])V?\d[^/]*\.sql$"
)


class Comments:
    """Those of one version of a file."""

    def __init__(self, path: str, content: bytes) -> None:
        # A migration is cut at its comments, or known by a checksum that takes them in.
        self._are_all_read = bool(_MIGRATION.search(path) or _READS_ITSELF.search(content))
        # A word in capitals that starts several is how a tool finds its own.
        counts = Counter(_PREFIX.findall(content))
        self._prefixes = tuple(w + b" " for w, n in counts.items() if n > 1 and not _LABEL.match(w))

    def is_prose(self, comment: bytes) -> bool:
        comment = comment.strip()
        if self._are_all_read or _ANYWHERE.search(comment):
            return False
        first, *rest = _CLOSER.sub(b"", comment).split(b"\n")
        opener = _OPENER.match(first)
        text = first[opener.end() if opener else 0 :]
        # Further down in a long comment, only a tag could be found.
        tags = (line.lstrip(b" \t*") for line in rest if line.lstrip(b" \t*").startswith(b"@"))
        if not all(map(_DOC_TAG.match, tags)):
            return False
        return self._starts_as_prose(
            text if text.strip() or not rest else b" " + rest[0].lstrip(b" \t*")
        )

    def is_prose_docstring(self, docstring: bytes) -> bool:
        text = docstring.lstrip(b"rRuU").strip(b"'\"").strip()
        return not self._are_all_read and not _GRAMMAR_RULE.match(text)

    def _starts_as_prose(self, text: bytes) -> bool:
        words = text.strip()
        if _RULE.fullmatch(words) or _LABEL.match(words) or _DOC_TAG.match(words):
            return True
        is_joined_to_its_mark = not text[:1].isspace()
        is_sentence = sum(word.isalpha() for word in words.split()) >= _SENTENCE_WORDS
        if is_joined_to_its_mark and not (is_sentence and words[:1].isalpha()):
            return False
        return not (words.startswith(self._prefixes) or _MARK.match(words))
