"""Find the signs, for and against a fix, that a message gives."""

import re
import string

from qa_gate.history.fix_vocabulary import CUE_OF, FOREIGN_FIX

Evidence = dict[str, str]
"""For each sign, such as `title:failure`, the words that gave it."""

# A body states its problem first, and a long one holds every word sooner or later.
_BODY_READ = 600
_SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_OPENS_PHRASE = frozenset(phrase.split()[0] for phrase in CUE_OF if " " in phrase)
_KNOWN = _OPENS_PHRASE.union(CUE_OF)

# "net: tcp: ", "[core] " and "ABC-123 " stand before the verb.
_AREA = re.compile(r"(?:\[[^]]{1,40}\]\W*|[A-Z][A-Z0-9]+-\d+\W*|[\w/.,()!-]{1,40}: +){1,4}")
_TICKET = re.compile(r"[A-Z]{2}(?<!UTF)(?<!SHA)(?<!ISO)[A-Z0-9]{0,12}-\d+\b")
_EXCEPTION = re.compile(r"\b[A-Z]\w{2,60}(?:Exception|Error)\b")
_ISSUE = r":?\s+(?:issue\s+|bug\s+)?(?:[\w./-]{0,80}#|gh-|https?://\S{1,200}/issues/)(\d+)"
_FIXES_ISSUE = re.compile(rf"fix(?:e[sd])?{_ISSUE}")
_STABLE = re.compile(r"\ncc:.{0,20}stable")
_TRAILER = re.compile(r"\n(?!reported-by)[a-z]+(?:-[a-z]+)+: .*")


def words_of(text: str) -> list[str]:
    return text.lower().replace("n't", " not").replace("’t", "ot").translate(_SEPARATORS).split()


def _cues(words: list[str]) -> dict[str, str]:
    """Each cue in the words, with the first word or phrase that gives it."""
    found: dict[str, str] = {}
    taken = -1
    for position in [position for position, word in enumerate(words) if word in _KNOWN]:
        if position == taken:
            continue
        word = words[position]
        if word in _OPENS_PHRASE and (phrase := " ".join(words[position : position + 2])) in CUE_OF:
            word, taken = phrase, position + 1
        if cue := CUE_OF.get(word):
            found.setdefault(cue, word)
    return found


def evidence_in(title: str, body: str, branch: str = "") -> Evidence:
    """The signs in a title, its body and the name of the merged branch."""
    text = f"{title}\n{body}".lower()
    body_words = words_of(_TRAILER.sub("", text[len(title) :])[:_BODY_READ])
    in_title = _cues(words_of(title))
    if "fix" not in in_title and (foreign := FOREIGN_FIX.search(text, 0, len(title))):
        in_title["fix"] = foreign[0]
    if ("Error" in title or "Exception" in title) and (exception := _EXCEPTION.search(title)):
        in_title["exception"] = exception[0]

    evidence = {f"title:{cue}": word for cue, word in in_title.items()}
    evidence |= {
        f"body:{cue}": word for cue, word in _cues(body_words).items() if cue not in in_title
    }
    area = _AREA.match(title)
    opening = words_of(title[area.end() if area else 0 :])[:2]
    if opening and (cue := CUE_OF.get(" ".join(opening)) or CUE_OF.get(opening[0])) in in_title:
        evidence[f"verb:{cue}"] = in_title[cue]
    if branch and not {"fix", "bug"}.isdisjoint(_cues(words_of(branch.replace("_", " ")))):
        evidence["branch"] = branch
    if "fix" in text and (issue := _FIXES_ISSUE.search(text)):
        evidence["issue"] = f"#{issue[1]}"
    if ticket := _TICKET.search(title):
        evidence["ticket"] = ticket[0]
    if _STABLE.search(text):
        evidence["stable"] = "Cc: stable"
    if len(body_words) > 40:
        evidence["long"] = ""
    return evidence
