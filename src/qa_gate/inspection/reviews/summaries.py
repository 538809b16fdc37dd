"""Read a review's summary. Only words that are known to be harmless make it harmless."""

import re
from typing import Literal

from qa_gate.inspection.reviews.conversation import Remark, bare_name
from qa_gate.inspection.reviews.wording import mark_of, prose, shown
from qa_gate.patterns import regex

Tenor = Literal["clean", "read", "aside", "unclear", "objects"]
"""`clean`: the change was read and nothing is wrong. `read`: a bot read it, and its threads say
the rest. `aside`: it says nothing for or against."""

_CHANGE = r"(this|it|(the|this|your|these|all( the)?) (code|changes?|diff|patch|files|pr|mr))"
_FAULTS = r"(comments?|issues?|bugs?|problems?|concerns?|findings?|objections?|feedback|blockers?)"
_KINDS = r"((new|further|other|more|major|blocking|actionable|review|open) )*"
# Each of these three must match a whole clause, in lower case and without punctuation.
_ASSENT = regex(
    r"(overall |otherwise |still )?(lgtm|sgtm|ship it|approved?|ack|\+1|all good|good to (go|merge)"
    rf"|(({_CHANGE}|everything|all) )?looks? (all |very |really )?(good|great|fine|correct|ok)"
    rf"|(i have |i've |i )?(read|reviewed|read through)( {_CHANGE})?"
    rf"|(i have |there are |(i )?found |i see )?(no|0) {_KINDS}{_FAULTS}"
    r"( (were |was )?(found|identified|detected|to provide|to report))?"
    rf"|(i )?(did not|didn't) find any {_KINDS}{_FAULTS}|(found )?nothing to (add|comment on))"
    r"( to me| from me| now| overall| otherwise)*"
)
_COURTESY = regex(
    r"(many )?(thanks|thank you|thx)( a lot| so much| again)?( for (this|the \w+|\w+ing this))?"
    r"|(very |really |so )?(nice|great|good|neat|cool|awesome|excellent|clean|elegant|lovely)"
    r"( (work|job|one|catch|idea|stuff|cleanup|refactor|change|fix))?"
    r"|well done|(i )?(love|like) (it|this)|makes sense|til|hi|hello"
)
_NEITHER = regex(
    r"((i have|i've|i) )?(left |added |just |only |see |with )*"
    r"((a|an|a few|a couple( of)?|some|one|two|few|my|the|\d+) )?((small|minor|tiny|inline) )*"
    r"(comments?|nits?|nitpicks?|questions?|notes?|suggestions?|thoughts?|remarks?|inline)"
    r"( (inline|below|only))?|nothing (blocking|major)|non-?blocking|cc|fyi|ping|ptal"
    r"|(i'll|i will|will) (take a |have a )?(look|review)( at)?( this| it)?"
    r"( later| soon| today| tomorrow| next week| on \w+day)?"
)
_CLAUSE_END = regex(r"[.,;:!()\n–—]| -+ |\b(?:and|but)\b")
_SMILES = regex(
    r"[👍🎉🚀✅🙏👏💯❤🙂😊😄✨🔥👌\ufe0f🏻-🏿]|:(\+1|tada|rocket|shipit|heart|smile):|:-?\)"
)
_DECORATION = regex(r"[*_#]|@[\w-]+")

# An objection in other words is `unclear`, which is no clean review either.
_OBJECTS = regex(
    r"(?im)(\bnot|n't|\bnever|\bcannot)( \w+){0,2} (merged?|ship(ped)?|land(ed)?|approved?)"
    r"( this| it| yet| until| before| as\b| without| now|\s*[.,:;!]|\s*$)"
    r"|\bbefore (merging|(we|you) merge|(this|it) (can be|is) merged)"
    r"|\bchanges (are )?(requested|recommended|needed|required)\b|\brequest(ing)? changes\b"
    r"|\bneeds (more )?(work|changes|rework|a closer look)\b|\bmust be (fixed|addressed)\b"
    r"|\bnot (yet )?(ready|safe)\b|\bhold (off|on|this|the merge)\b|\bon hold\b|\bna[c]?k\b"
    r"|^\W*(blocking|blocker)\b|\bis a blocker\b|^-1\b|👎|:-1:"
)
_BEYOND_ITS_THREADS = regex(r"(Outside diff range comments|Previously missed) \([1-9]")

# How each bot says that it has read the change. `found` counts its threads.
_REPORTS = {
    "copilot-pull-request-reviewer": (
        r"Copilot reviewed (?P<read>[1-9]\d*) out of (?P<of>\d+) changed files"
        r"[\w ]* generated (?P<found>no|\d+)\b",
        r"(?m)^#+ \W*Approval recommended\s*$",
    ),
    "coderabbitai": (r"Actionable comments posted: (?P<found>\d+)",),
    "gemini-code-assist": (r"\bI have no (\w+ )?feedback\b",),
    "cursor": (r"(?i)Bugbot (has )?reviewed your changes and found (?P<found>no|\d+)\b",),
    "greptile-apps": (r"\b[1-9]\d* files? reviewed, (?P<found>no|\d+) comments?",),
    "sourcery-ai": (r"I've reviewed your changes and they look great",),
    "gitlabduo": (r"I finished my review and found nothing to comment on",),
}
# Beside another bot's "no issues", any of these may mean that it did not look.
_DOUBT = regex(
    r"(?i)n't|\b(not|no|0|unable|cannot|fail\w*|errors?|skip\w*|limits?|limited|quota|credits?"
    r"|time[d ]*out|too|only|partial\w*|disabled|paused|expired|cancel\w*|abort\w*|ignored"
    r"|exclu\w*|unsupported|unavailable|again|yet|so far|however|except|should|must|will)\b"
)
_UNREAD = regex(r"(?is)(Files not reviewed|<summary>[^<]*(skipped|ignored)).*?(</details>|\Z)")


def tenor_of(summary: Remark, bot: str = "") -> Tenor:
    if not summary.genuine:
        return "unclear"
    if bot:
        return _bots_tenor(summary.body, bot)
    text = shown(summary.body)
    if _OBJECTS.search(text):
        return "objects"
    unmarked = "\n".join(_first_sentence_off(line) for line in text.splitlines())
    clauses = _clauses(unmarked)
    if not all(map(_is_harmless, clauses)):
        return "unclear"
    return "clean" if any(map(_ASSENT.fullmatch, clauses)) else "aside"


def is_praise(body: str) -> bool:
    """Whether a comment holds nothing but assent and thanks."""
    text = shown(body)
    kind = (_ASSENT.fullmatch(each) or _COURTESY.fullmatch(each) for each in _clauses(text))
    return bool(text) and all(kind)


def files_read(summary: Remark, bot: str) -> frozenset[str] | None:
    """If a bot says that it read only some files: the words among which it names those."""
    counts = _report(summary.body, bot) or {}
    if counts.get("read") == counts.get("of"):
        return None
    return frozenset(re.findall(r"[^\s|`*<>]+", _UNREAD.sub("", summary.body)))


def _bots_tenor(body: str, bot: str) -> Tenor:
    # Lists and tables describe the change, in any words.
    text = re.sub(r"(?m)^\s*([-*] |\|).*", "", prose(body))
    if _OBJECTS.search(text) or _BEYOND_ITS_THREADS.search(body):
        return "objects"
    if (counts := _report(body, bot)) is not None:
        return "clean" if counts.get("found", "no") in ("no", "0") else "read"
    clauses = _clauses(prose(body))
    others = [clause for clause in clauses if not _is_harmless(clause)]
    if any(map(_ASSENT.fullmatch, clauses)) and not any(map(_DOUBT.search, others)):
        return "clean"
    return "unclear" if others else "aside"


def _report(body: str, bot: str) -> dict[str, str] | None:
    for pattern in _REPORTS.get(bare_name(bot), ()):
        if found := re.search(pattern, body):
            return found.groupdict()
    return None


def _first_sentence_off(line: str) -> str:
    """A mark such as `nit:` speaks for the sentence that it starts."""
    return "".join(re.split(r"[.!?](?:\s|$)", line, maxsplit=1)[1:]) if mark_of(line) else line


def _clauses(text: str) -> list[str]:
    plain = _DECORATION.sub("", _SMILES.sub(".", text.lower().replace("’", "'")))
    return [" ".join(clause.split()) for clause in _CLAUSE_END.split(plain) if clause.strip()]


def _is_harmless(clause: str) -> bool:
    return any(pattern.fullmatch(clause) for pattern in (_ASSENT, _COURTESY, _NEITHER))
