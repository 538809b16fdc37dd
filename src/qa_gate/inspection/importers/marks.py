"""What people write in the cells of a matrix."""

import re

from qa_gate.patterns import regex

_WRITTEN_YES = {
    "digit": r"[1１]([.,]0+)?(e[+-]?0+)?",
    "word": r"y|yes|found|ja|oui",
    "truth": r"true|wahr|vrai",
    "tick": r"x|[✓✔✅☑×+]\ufe0f?",
}
_WRITTEN_NO = {
    "digit": r"[0０]([.,]0+)?(e[+-]?0+)?",
    "word": r"n|no|missed|nein|non",
    "truth": r"false|falsch|faux",
    "": r"[-–—☐]",
}
YES = regex("|".join(_WRITTEN_YES.values()), re.IGNORECASE)
NO = regex("|".join(_WRITTEN_NO.values()), re.IGNORECASE)

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}|\d\d?/\d\d?|\d\d?(st|nd|rd|th|\.)?[ -]{_MONTH}"
    rf"|{_MONTH} \d\d?(st|nd|rd|th)?)([-, T]+\d.*)?"
)
_DONE = r"done|fixed|resolved|closed|repaired|corrected|addressed|completed?|merged|ok"
_FIXED = regex(rf"(?i)({_DONE})[.!]?|(({_DONE}|yes)[ ,:]+(on )?)?{_DATE}")
_NOT_FIXED = regex(r"(?i)open|to ?do|pending|in progress|not( yet| fixed| done)+|un(fix|resolv)ed")
_COMMIT = regex(r"(?i)(?=.*[a-f])[0-9a-f]{7,64}")


def is_mark(text: str) -> bool:
    return bool(YES.fullmatch(text) or NO.fullmatch(text))


def styles(text: str) -> set[str]:
    """How a mark is written: as a digit, a word, a truth value or a tick. A dash fits them all."""
    patterns = (*_WRITTEN_YES.items(), *_WRITTEN_NO.items())
    return {style for style, each in patterns if style and re.fullmatch(each, text, re.IGNORECASE)}


def repair(text: str) -> dict[str, str | bool] | None:
    """What a cell under `fixed` says, in a defect's keys. None if that is not clear."""
    if YES.fullmatch(text) or _FIXED.fullmatch(text):
        return {"fixed": True}
    if not text or NO.fullmatch(text) or _NOT_FIXED.fullmatch(text):
        return {}
    return {"fixed_in": text} if _COMMIT.fullmatch(text) else None
