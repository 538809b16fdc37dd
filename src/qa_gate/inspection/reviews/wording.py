"""Read a review comment: how it is marked, what it says, and whether a reply corrects the count."""

import re
from typing import Literal, NamedTuple

from qa_gate.patterns import regex
from qa_gate.text import printable, shortened

Mark = Literal["nit", "question", "praise", "older code"]
Command = Literal["defect", "not a defect", "duplicate", "separate", "fixed", "accepted", "open"]

_MAX_TITLE = 120
_MAX_READ = 10_000
"""What is wrong is said at the start. The rest of a long comment is a bot's working."""

# Conventional Comments' labels, and their everyday spellings.
_LABELS: dict[Mark, str] = {
    "nit": r"nit(pick)?s?|polish|quibble|typo|style|optional|thought|note|fyi",
    "question": r"question|q",
    "praise": r"praise|kudos",
}
_LABELLED = (
    r"(?i)[^\w>]*(?:(?:minor|small|tiny|super)[ -]?)?(?:{})[*_]*(?: ?\([^)\n]*\))?[*_ ]*[:\])]"
)
_BARE_NIT = regex(r"(?i)[^\w>]*nit(pick)?\b")
_BLOCKING = regex(r"(?i)\W*\w+[*_ ]*\([^)\n]*(?<![\w-])(?<!non )blocking")
_OPTIONAL_SUGGESTION = regex(r"(?i)\W*suggestion[*_ ]*\([^)\n]*(non[- ]blocking|if-minor)")
# Bots put a level in the first line. One that does not parse leaves the thread a finding.
_BOT_MARKS: tuple[tuple[str, Mark | None], ...] = (
    # CodeRabbit: a category, a level and an effort, in italics.
    (r"_.*\b(Critical|Major|Minor) ?_", None),
    (r"_.*\b(Nitpick|Trivial|Info|Refactor suggestion)(\b|_)", "nit"),
    # Gemini Code Assist, then Codex: the text of an image.
    (r"!\[low\]", "nit"),
    (r"\W*(<sub>)*!\[P3 Badge\]", "nit"),
    # Claude Code Review
    (r"\W*🟡", "nit"),
    (r"\W*🟣", "older code"),
)
_NOT_PROSE = regex(
    r"(?sm)<!--.*?(-->|\Z)|<details.*?(</details>|\Z)|```.*?(```|\Z)|!\[[^\]\n]*\]\([^)\n]*\)"
    r"|</?(a|br|img|p|picture|source|sub|sup)\b[^<>]*>|https?://\S+"
    r"|\A_[^\n]*_\r?$|\*\*\w+ Severity\*\*|\*\*|\A#+ "
)

# Each must be a reply's first words, and stand by itself, so that no ordinary sentence matches.
_COMMANDS: dict[Command, str] = {
    "not a defect": r"not an? (defect|bug|issue|problem)|false positive|withdrawn|dismiss(ed)?"
    r"|(just|only) a (nit|question)|(nit|question|praise)(?=\W*$)",
    "defect": r"(this is )?(a )?(real )?(defect|bug)(?=\W*$)",
    "separate": r"separate|not a duplicate",
    "duplicate": r"(duplicate of|same as)(?= <?http)",
    "open": r"not fixed|still open|reopen(ed)?",
    "fixed": r"fixed(?=( in [0-9a-f]{7,})?(\W*$|\W+thanks))",
    "accepted": r"accepted(?=:.*\w)",
}
_COMMAND = r"(?i)(?:{})(?:\s*$|\s*[.,:;!–—-]\s*| (?=<?http|in [0-9a-f]{{7}}))(?P<rest>.*)"


class Correction(NamedTuple):
    command: Command
    rest: str
    """The reason, or the address of the other thread."""


def mark_of(body: str, by_bot: bool) -> Mark | None:
    """Why its writer says that it is no defect of this change, if they do."""
    line = _first_line(re.sub(r"(?s)<!--.*?(-->|\Z)", "", body[:_MAX_READ]))
    for pattern, mark in _BOT_MARKS if by_bot else ():
        if re.match(pattern, line):
            return mark
    if _BLOCKING.match(line):
        return None
    if _BARE_NIT.match(line) or _OPTIONAL_SUGGESTION.match(line):
        return "nit"
    return next(
        (m for m, label in _LABELS.items() if re.match(_LABELLED.format(label), line)), None
    )


def prose(body: str) -> str:
    """Without code blocks, badges, links and folded details."""
    return _NOT_PROSE.sub(" ", body[:_MAX_READ].strip())


def title_of(body: str) -> str:
    title = printable(" ".join(_first_line(prose(body)).split()) or "Suggested change")
    return shortened(title, _MAX_TITLE)


def correction_in(reply: str) -> Correction | None:
    line = _first_line(reply[:_MAX_READ]).replace("`", "").replace("*", "")
    for command, words in _COMMANDS.items():
        if (found := re.match(_COMMAND.format(words), line)) and not line.endswith("?"):
            return Correction(command, found["rest"].strip())
    return None


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
