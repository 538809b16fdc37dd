"""Read a review comment: how it is marked, what it says, and whether a reply corrects the count."""

import re
from typing import Literal, NamedTuple

from qa_gate.flags.accepting import ACCEPTING_LINE
from qa_gate.inspection.reviews.conversation import bare_name
from qa_gate.patterns import regex
from qa_gate.text import printable, shortened

Mark = Literal["nit", "question", "praise", "older code", "an acceptance"]
Command = Literal["defect", "not a defect", "duplicate", "separate", "fixed", "accepted", "open"]

_MAX_TITLE = 120
MAX_READ = 10_000
"""What is wrong is said at the start. The rest of a long comment is a bot's working."""

# Conventional Comments' labels, and their everyday spellings.
_LABELS: dict[Mark, str] = {
    "nit": r"nit(pick)?s?|polish|quibble|typo|style|optional|thought|note|fyi|no[nt][- ]?blocking",
    "question": r"question|q",
    "praise": r"praise|kudos",
}
_LABELLED = (
    r"(?i)[^\w>]*(?:(?:minor|small|tiny|super)[ -]?)?(?:{})[*_]*(?: ?\([^)\n]*\))?"
    r"(?:[*_ ]*[:\])–—]|[*_]* -+[*_]* |[*_.!]*$)"
)
_BARE_NIT = regex(r"(?i)[^\w>]*nit(pick)?\b")
_BLOCKING = regex(r"(?i)\W*\w+[*_ ]*\([^)\n]*(?<![\w-])(?<!non )blocking")
_OPTIONAL_SUGGESTION = regex(r"(?i)\W*suggestion[*_ ]*\([^)\n]*(non[- ]blocking|if-minor)")
# A bot puts its level in the first line. The same sign means other things to other bots.
_BOT_MARKS: dict[str, dict[str, Mark | None]] = {
    "coderabbitai": {
        r"_.*\b(Critical|Major|Minor) ?_": None,
        r"_.*\b(Nitpick|Trivial|Info|Refactor suggestion)(\b|_)": "nit",
    },
    "gemini-code-assist": {r"!\[low\]": "nit"},
    "chatgpt-codex-connector": {r"\W*(<sub>)*!\[P3 Badge\]": "nit"},
    "greptile-apps": {r"(<a [^<>]*>)?<img [^<>]*\balt=\"P3\"": "nit"},
    "devin-ai-integration": {r"\W*📝\W*Info\b": "nit"},
    "claude": {
        # A team's own prompt can give the colours other levels.
        r"(?i)\W*🟡\W*(medium|moderate|warning|major|important|bug)\b": None,
        r"\W*🟡": "nit",
        r"\W*🟣": "older code",
    },
}
_HIDDEN = regex(r"(?s)<!--.*?(-->|\Z)")
_EMPTY_BLOCK = regex(r"```\w*\s*```")
_NOT_PROSE = regex(
    r"(?sm)<!--.*?(-->|\Z)|<details.*?(</details>|\Z)|```.*?(```|\Z)|!\[[^\[\]\n]*\]\([^)\n]*\)"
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


def mark_of(body: str, bot: str = "") -> Mark | None:
    """Why its writer says that it is no defect of this change, if they do."""
    line = _first_line(beside_acceptances(body))
    if not line and shown(body):
        return "an acceptance"
    for pattern, mark in _BOT_MARKS.get(bare_name(bot), {}).items():
        if re.match(pattern, line):
            return mark
    if _BLOCKING.match(line):
        return None
    if _BARE_NIT.match(line) or _OPTIONAL_SUGGESTION.match(line):
        return "nit"
    return next(
        (m for m, label in _LABELS.items() if re.match(_LABELLED.format(label), line)), None
    )


def shown(body: str) -> str:
    """Its start, without the hidden comments."""
    return _HIDDEN.sub("", body[:MAX_READ]).strip()


def beside_acceptances(body: str) -> str:
    """What is shown, without the lines that accept flags. A reason is no objection."""
    return _EMPTY_BLOCK.sub("", ACCEPTING_LINE.sub("", shown(body))).strip()


def prose(body: str) -> str:
    """Without code blocks, badges, links and folded details."""
    return _NOT_PROSE.sub(" ", body[:MAX_READ].strip())


def title_of(body: str) -> str:
    title = printable(" ".join(_first_line(prose(body)).split()) or "Suggested change")
    return shortened(title, _MAX_TITLE)


def correction_in(reply: str) -> Correction | None:
    line = _first_line(reply[:MAX_READ]).replace("`", "").replace("*", "")
    for command, words in _COMMANDS.items():
        if (found := re.match(_COMMAND.format(words), line)) and not line.endswith("?"):
            return Correction(command, found["rest"].strip())
    return None


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
