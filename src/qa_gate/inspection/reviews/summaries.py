"""Read a review's summary. Only words that are known to be harmless make it harmless."""

import re
from typing import Literal

from qa_gate.inspection.reviews.conversation import Remark, bare_name
from qa_gate.inspection.reviews.wording import MAX_READ, beside_acceptances, mark_of, prose, shown
from qa_gate.patterns import regex

Tenor = Literal["clean", "read", "aside", "unclear", "objects"]
"""`clean`: the change was read and nothing is wrong. `read`: a bot read it, and its threads say
the rest. `aside`: it says nothing for or against."""

_CHANGE = r"(this|it|(the|this|your|these|all( the)?) (code|changes?|diff|files|pr|pull request))"
_FAULTS = r"(comments?|issues?|bugs?|problems?|concerns?|findings?|objections?|feedback|blockers?)"
_KINDS = r"((new|further|other|more|major|blocking|actionable|potential|review|open) )*"
# Each of these three must match a whole clause, in lower case and without punctuation.
_ASSENT = regex(
    r"(but )?(overall |otherwise )?(lgtm|sgtm|ship it|approved?|ack|\+1|all good|good to (go|merge)"
    rf"|(({_CHANGE}|code|changes|everything|all) )?looks? "
    r"(all |very |really )?(good|great|fine|correct|ok)"
    rf"|(i have |i've |i )?(read|reviewed|read through) {_CHANGE}"
    rf"|(i have |there are |(i )?found |i see )?(no|0) {_KINDS}{_FAULTS}"
    r"( (were |was )?(found|identified|detected|to provide|to report))?"
    r"( (across|in) [1-9]\d* files?)?"
    rf"|(i )?(did not|didn't) find any {_KINDS}{_FAULTS}|(found )?nothing to (add|comment on))"
    r"( to me| from me| now| overall| otherwise)*"
)
_COURTESY = regex(
    r"(many )?(thanks|thank you|thx)( a lot| so much| again)?"
    r"( for (this|the \w+|\w+ing this( up)?))?"
    r"|(very |really |so )?(nice|great|good|neat|cool|awesome|excellent|clean|elegant|lovely)"
    r"( (work|job|one|catch|idea|stuff|cleanup|refactor|change|fix))?"
    r"|tested( it)?( locally)?|(it )?works( for me| well)?|well done"
    r"|(i )?(love|like) (it|this)|makes sense|til|hi|hello"
)
_NEITHER = regex(
    r"(but )?((i have|i've|i) )?(left |added |just |only |see |with )*"
    r"((a|an|a few|a couple( of)?|some|one|two|few|my|the|\d+) )?((small|minor|tiny|inline) )*"
    r"(comments?|nits?|nitpicks?|questions?|notes?|suggestions?|thoughts?|remarks?|inline)"
    r"( (inline|below|only))?|nothing (blocking|major)|non-?blocking|reviewed|cc|fyi|ping|ptal"
    r"|(i'll|i will|will) (take a |have a )?(look|review)( at)?( this| it)?"
    r"( later| soon| today| tomorrow| next week| on \w+day)?"
)
_CLAUSE_END = regex(r"[.,;:!()\n–—]| -+ |\band\b|(?=\bbut\b)")
_SMILES = regex(
    r"[👍🎉🚀✅🙏👏💯❤🙂😊😄✨🔥👌\ufe0f🏻-🏿]|:(\+1|tada|rocket|shipit|heart|smile):|:-?\)"
)
_DECORATION = regex(r"[*_#]|@[\w-]+")

# An objection in other words is `unclear`, which is no clean review either.
_OBJECTS = regex(
    r"(?im)(\bnot|n['’]t|\bnever|\bcannot)( \w+){0,2} (merged?|ship(ped)?|land(ed)?|approved?)"
    r"( this| it| yet| until| before| as\b| without| now|\s*[.,:;!]|\s*$)"
    r"|\bbefore (merging|(we|you) merge|(this|it) (can be|is) merged)"
    r"|\bchanges (are )?(requested|recommended|needed|required)\b|\brequest(ing)? changes\b"
    r"|\bneeds (more )?(work|changes|rework|a closer look)\b|\bmust be (fixed|addressed)\b"
    r"|\bnot (yet )?(ready|safe)\b|\bhold (off|on|this|the merge)\b|\bon hold\b|\bna[c]?k\b"
    r"|^[^\w\n]*(blocking|blocker)\b|\bis a blocker\b|^-1\b|👎|:-1:"
)
_BEYOND_ITS_THREADS = regex(r"(Outside diff range comments|Previously missed) \([1-9]")

# How each bot says that it has read the change. `found` counts its threads.
_REPORTS = {
    "copilot-pull-request-reviewer": (
        r"Copilot reviewed (?P<read>[1-9]\d*) out of (?P<of>\d+) changed files?"
        r"[\w ]* generated (?P<found>no|\d+)\b",
        r"(?m)^#+ [^\w\n]*Approval recommended\s*$",
    ),
    "chatgpt-codex-connector": (r"Here are (?P<found>some) automated review suggestions",),
    "coderabbitai": (r"Actionable comments posted: (?P<found>\d+)",),
    "gemini-code-assist": (r"\bI have no (\w+ )?feedback\b",),
    "cursor": (r"(?i)Bugbot (has )?reviewed your changes and found (?P<found>no|\d+)\b",),
    "greptile-apps": (r"\b[1-9]\d* files? reviewed, (?P<found>no|\d+) comments?",),
    "claude": (r"\ANo issues found\. Checked for bugs\b",),
    "devin-ai-integration": (r"Devin Review: No Issues Found",),
    "sourcery-ai": (r"I've reviewed your changes and they look great",),
    "gitlabduo": (r"I finished my review and found nothing to comment on",),
}
_DID_NOT_READ = regex(
    r"(?i)\b(unable|not able|n't able|failed) to (\w+ ){0,2}review\b|\breview (skipped|failed)\b"
)
# Beside its "no issues", any bot may have a heading, and tell what it read. Nothing else.
_ACCOUNT = regex(
    r"([\w-]+ )?(code )?review( summary| complete)?|summary"
    r"|(i |i have |i've |\w+ review )?(reviewed|checked|analy[sz]ed|examined) "
    rf"({_CHANGE}|the (\w+ ){{1,2}}(logic|code|changes?)|[1-9]\d* (changed )?files?)"
    r"|(this|the) (pr|pull request|merge request|change) (adds|introduces|updates|fixes|removes) .+"
)
# In a summary, these marks often lead in to an objection.
_LEAD_IN = regex(r"(?i)\W*(note|fyi|thought|question|q)\b")
_UNREAD = regex(r"(?s)(Files not reviewed|Files ignored due to).*?(</details>|\Z)")


def tenor_of(summary: Remark, bot: str = "") -> Tenor:
    if not summary.genuine:
        return "unclear"
    if bot:
        return _bots_tenor(summary.body, bot)
    text = beside_acceptances(summary.body)
    if _OBJECTS.search(text):
        return "objects"
    if len(summary.body) > MAX_READ:
        return "unclear"
    unmarked = "\n".join(_first_sentence_off(line) for line in text.splitlines())
    clauses = _clauses(unmarked)
    if not all(map(_is_harmless, clauses)):
        return "unclear"
    return "clean" if any(map(_ASSENT.fullmatch, clauses)) else "aside"


def is_praise(body: str) -> bool:
    """Whether a comment holds nothing but assent and thanks."""
    text = shown(body)
    kind = (_ASSENT.fullmatch(each) or _COURTESY.fullmatch(each) for each in _clauses(text))
    return bool(text) and len(body) <= MAX_READ and all(kind)


def files_read(summary: Remark, bot: str) -> frozenset[str] | None:
    """If a bot says that it read only some files: the words among which it names those."""
    counts = _report(summary.body, bot) or {}
    if counts.get("read") == counts.get("of") and not _UNREAD.search(summary.body):
        return None
    return frozenset(re.findall(r"[^\s|`*<>]+", _UNREAD.sub("", summary.body)))


def _bots_tenor(body: str, bot: str) -> Tenor:
    # Lists and tables describe the change, in any words.
    text = re.sub(r"(?m)^ *([-*] |\|).*", "", prose(body))
    if _OBJECTS.search(text) or _BEYOND_ITS_THREADS.search(body):
        return "objects"
    if _DID_NOT_READ.search(text):
        return "unclear"
    if (counts := _report(body, bot)) is not None:
        return "clean" if counts.get("found", "no") in ("no", "0") else "read"
    clauses = _clauses(prose(body))
    if not all(_is_harmless(each) or _ACCOUNT.fullmatch(each) for each in clauses):
        return "unclear"
    return "clean" if any(map(_ASSENT.fullmatch, clauses)) else "aside"


def _report(body: str, bot: str) -> dict[str, str] | None:
    for pattern in _REPORTS.get(bare_name(bot), ()):
        if found := re.search(pattern, body):
            return found.groupdict()
    return None


def _first_sentence_off(line: str) -> str:
    """A mark such as `nit:` speaks for the sentence that it starts."""
    if not mark_of(line) or _LEAD_IN.match(line):
        return line
    return "".join(re.split(r"[.!?](?:\s|$)", line, maxsplit=1)[1:])


def _clauses(text: str) -> list[str]:
    plain = _DECORATION.sub("", _SMILES.sub(".", text.lower().replace("’", "'")))
    return [" ".join(clause.split()) for clause in _CLAUSE_END.split(plain) if clause.strip()]


def _is_harmless(clause: str) -> bool:
    return any(pattern.fullmatch(clause) for pattern in (_ASSENT, _COURTESY, _NEITHER))
