"""Find the signs, for and against a fix, that a message gives."""

import string
from functools import lru_cache

from qa_gate.history.fixes.titles import is_chore
from qa_gate.history.fixes.vocabulary import CUE_OF, FOREIGN_FIX
from qa_gate.patterns import regex

Signs = dict[str, str]
"""For each sign, such as `title:failure`, the words that gave it."""

# A body states its problem first, and a long one holds every word sooner or later.
_BODY_READ = 400
_SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_OPENS_PHRASE = frozenset(phrase.split()[0] for phrase in CUE_OF if " " in phrase)
_TELLING_VERBS = frozenset(("feature", "change", "upkeep"))

# "net: tcp: ", "[core] " and "ABC-123 " stand before the verb.
_AREA = regex(r"(?:\[[^]]{1,40}\]\W*|[A-Z][A-Z0-9]+-\d+\W*|[\w/.,()!-]{1,40}: +){1,4}")
BUG_NUMBER = regex(r"\[?([Bb]ug(?:zilla)? #?\d+)")
_TICKET = regex(r"[A-Z]{2}(?<!UTF)(?<!SHA)(?<!ISO)[A-Z0-9]{0,12}-\d+\b")
_CLOSES_ISSUE = regex(
    r"(fix(?:e[sd])?|(?:close|resolve)[sd]?):?\s+(?:issue\s+|bug\s+)?"
    r"(?:[\w./-]{0,80}#|gh-|https?://\S{1,200}/issues/)(\d+)"
)
_TRAILER = regex(r"\n(?:[a-z]+(?:-[a-z]+)+: |bug=).*")


def _words(text: str) -> list[str]:
    return text.lower().replace("’", "'").replace("n't", " not").translate(_SEPARATORS).split()


@lru_cache(maxsize=1 << 15)
def _sense(word: str) -> tuple[str, str] | None:
    """A word's cue and the part of it to quote. The cue is empty if it only opens a phrase."""
    if word in CUE_OF or word in _OPENS_PHRASE:
        return CUE_OF.get(word, ""), word
    if word.endswith(("exception", "error")) and "_" not in word:
        return "exception", word
    foreign = FOREIGN_FIX.search(word)
    return ("fix", foreign[0]) if foreign else None


def _cues(words: list[str]) -> dict[str, str]:
    """Each cue in the words, with the first word or phrase that gives it."""
    found: dict[str, str] = {}
    next_free = 0
    for position, sense in enumerate(map(_sense, words)):
        if sense and position >= next_free:
            cue, word = sense
            for end in (position + 2, position + 3) if word in _OPENS_PHRASE else ():
                if (phrase := " ".join(words[position:end])) in CUE_OF:
                    cue, word, next_free = CUE_OF[phrase], phrase, end
            if cue and cue not in found:
                found[cue] = word
    return found


def signs_in(title: str, body: str, branch: str = "") -> Signs:
    """The signs in a title, its body and the name of the merged branch."""
    body = body.lower()
    in_title = _cues(_words(title))
    signs = {"title:" + cue: word for cue, word in in_title.items()}
    if body:
        opening = _TRAILER.sub("", "\n" + body[:_BODY_READ])
        in_body = _cues(_words(opening))
        if "fix" in in_body and is_chore(opening):
            del in_body["fix"]
        signs |= {"body:" + cue: word for cue, word in in_body.items() if cue not in in_title}
    if verbs := _TELLING_VERBS.intersection(in_title):
        area = _AREA.match(title)
        action = title[area.end() if area else 0 :].lower()
        signs |= {"verb:" + cue: "" for cue in verbs if action.startswith(in_title[cue])}
    if branch and _names_a_fix(branch):
        signs["branch"] = branch
    if bug := BUG_NUMBER.match(title):
        signs["bug number"] = bug[1]
    if ticket := _TICKET.search(title):
        signs["ticket"] = ticket[0]
    return signs | _references(f"{title.lower()}\n{body}")


def _names_a_fix(branch: str) -> bool:
    words = _words(branch.replace("_", " "))
    return "fix" in _cues(words) and not is_chore(" ".join(words), tests_changed=True)


def _references(text: str) -> Signs:
    """Issues closed and reporters thanked, which mostly stand at a message's end."""
    signs: Signs = {}
    if "#" in text or "/issues/" in text or "gh-" in text:
        for verb, number in _CLOSES_ISSUE.findall(text):
            signs.setdefault("fixes" if verb.startswith("fix") else "closes", f"#{number}")
    if "\nreported-by:" in text:
        signs["reporter"] = ""
    return signs
