"""Compare a tool's settings before and after, by the rules of `settings.toml`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from qa_gate.flags.tables import Row, fits, pattern, table
from qa_gate.flags.weakens_check.formats import Setting
from qa_gate.flags.weakens_check.shell import words_of
from qa_gate.patterns import regex

_LONGEST = 200
"""Of a key or a value that a rule reads, in characters."""
_NUMBER = regex(r"\d+(?:\.\d+)?(?=%?$)")
_SHORT_OPTION = regex(r"(-[WAkmx])(\w[\w:]{2,})")
_WILDCARD = regex(r"(?:\.\.\.|[*{]).*")
_SENTENCE = regex(r"[A-Za-z:] [a-z]++ ")
_SEPARATOR = regex(r"[,\n](?![^{\n]{0,80}\})|(?<=[\d/]) ")
_EVERYTHING = ("all", "*")


@dataclass(frozen=True, eq=False)
class Loosening:
    rule: Row
    old: tuple[Setting, ...]
    """What it was; for a list, the entries that it loses."""
    new: tuple[Setting, ...]

    @property
    def is_list(self) -> bool:
        return self.rule["way"] in ("excludes", "includes")

    @property
    def setting(self) -> Setting:
        return (self.new or self.old)[0]


class Tool(NamedTuple):
    role: str
    name: str


def known() -> Row:
    return table("weakens_check/settings")


def plain_key(keys: Sequence[str]) -> str:
    """Tools spell one name `fail_under`, `fail-under` and `failUnder`."""
    return ".".join(filter(None, keys)).lower().replace("-", "").replace("_", "")[-_LONGEST:]


def options_in(words: Sequence[str], line: int) -> Iterator[Setting]:
    """A word after an option may be its value. A rule for a switch takes any value for true."""
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        name, equals, value = word.partition("=")
        if name.startswith(("/p:", "-p:")):  # MSBuild's
            yield Setting((f"-{name[3:]}",), value, line)
            continue
        if joined := _SHORT_OPTION.fullmatch(word):
            yield Setting((joined[1],), joined[2], line)
        elif word.startswith("-") and word.strip("-"):
            yield Setting(
                (name,), value if equals else "" if following[:1] == "-" else following, line
            )


def with_options(settings: Iterable[Setting]) -> Iterator[Setting]:
    """Each setting or, for one that holds a command's options, those."""
    lists: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
    for setting in settings:
        if fits(known()["options"], plain_key(setting.keys)):
            words = words_of(setting.value) if setting.value[:1] == "-" else [setting.value]
            lists[setting.keys] += [(word, setting.line) for word in words]
        else:
            yield setting
    for words_and_lines in lists.values():
        for at, (word, line) in enumerate(words_and_lines):
            if word.startswith("-"):
                pair = [each for each, _ in words_and_lines[at : at + 2]]
                yield from list(options_in(pair, line))[:1]


def is_option(setting: Setting) -> bool:
    return len(setting.keys) == 1 and setting.keys[0].startswith("-")


def loosenings(tool: Tool, old: Iterable[Setting], new: Iterable[Setting]) -> Iterator[Loosening]:
    sides: dict[str, tuple[list[Setting], list[Setting]]] = defaultdict(lambda: ([], []))
    for side, settings in enumerate((old, new)):
        for setting in settings:
            sides[plain_key(setting.keys)][side].append(setting)
    for key, (before, after) in sides.items():
        if [each.value for each in before] == [each.value for each in after]:
            continue
        for rule in _rules_for(tool):
            if not pattern(rf"(?:\A|\.)(?:{rule['key']})(?:\.value)?\Z").search(key):
                continue
            if rule.get("options_only") and not is_option((before or after)[0]):
                continue
            if rule["way"] == "free":
                break
            if found := _WAYS[rule["way"]](rule, before, after):
                yield found
                break


@cache
def _rules_for(tool: Tool) -> list[Row]:
    def is_for(rule: Row) -> bool:
        whom = rule.get("for") or known()["checkers"]
        return fits(whom, tool.role) or fits(whom, f"{tool.role}:{tool.name}")

    return list(filter(is_for, known()["rule"]))


def strictness(rule: Row, setting: Setting) -> float | None:
    """Higher is stricter. None if the rule cannot read the value."""
    way, value = rule["way"], setting.value.strip(" \"'")[:_LONGEST]
    if way in ("floor", "ceiling"):
        number = _NUMBER.match(value)
        return float(number[0]) * (1 if way == "floor" else -1) if number else None
    levels = rule.get("values")
    if not levels:
        is_bare = is_option(setting) and not (value and rule.get("takes_values"))
        true = ".*" if is_bare else known()["true"]
        if fits(known()["false"], value):
            return -float(way == "on")
        return -float(way == "off") if fits(true, value) else None
    return next((-float(at) for at, level in enumerate(levels) if fits(level, value)), None)


def _laxest(rule: Row, settings: list[Setting]) -> tuple[float, Setting] | None:
    read = settings[:1] if rule.get("first") else settings
    ranks = [(rank, each) for each in read if (rank := strictness(rule, each)) is not None]
    return min(ranks, default=None)


def _lowered(rule: Row, before: list[Setting], after: list[Setting]) -> Loosening | None:
    old, new, unset = _laxest(rule, before), _laxest(rule, after), rule.get("unset")
    if old and new:
        return Loosening(rule, (old[1],), (new[1],)) if new[0] < old[0] else None
    is_number = rule["way"] in ("floor", "ceiling")
    lowest = 1 - len(rule.get("values", "10"))
    if new and not before and unset in ("strict", "either", "given"):
        is_lax = new[0] < 0 if is_number else new[0] == lowest
        return Loosening(rule, (), (new[1],)) if is_lax else None
    if old and not after and unset in ("lax", "either"):
        was_strict = old[0] > 0 or rule["way"] == "ceiling" if is_number else old[0] > lowest
        return Loosening(rule, (old[1],), ()) if was_strict else None
    return None


def _entries(rule: Row, settings: list[Setting]) -> dict[str, Setting]:
    entries = {}
    for setting in settings:
        for text in (part.strip()[:_LONGEST] for part in _parts(rule, setting.value)):
            is_switch = fits(f"{known()['true']}|{known()['false']}", text)
            if text[:1] not in "$" and not is_switch and fits(rule.get("only", ".*"), text):
                entries[text.removeprefix("./")] = setting._replace(value=text)
    return entries


def _parts(rule: Row, value: str) -> list[str]:
    """A list may be written as one text, with commas or as the branches of a pattern."""
    if "split" in rule:
        return pattern(rule["split"]).split(value)
    if _SENTENCE.search(value) or value.startswith("#"):  # a message, or a pattern for one
        return [value]
    if "|" in value:
        return [part.strip(" \n^$()") for part in value.replace("(?x)", "").split("|")]
    return _SEPARATOR.split(value)


def stem(path: str) -> str:
    """The folder or file that a pattern starts from."""
    start = _WILDCARD.sub("", path.removeprefix("<rootDir>")).replace("\\.", ".").strip("^$!")
    return start.removeprefix("./").strip("/").removesuffix(".")


def covers(wide: str, narrow: str) -> bool:
    """Whether one path, pattern or code of a rule takes in all that another does."""
    if wide.lower() in _EVERYTHING or wide.strip("^$/") == narrow.strip("^$/"):
        return True
    if re.fullmatch(r"[A-Z]+\d*", wide):
        return bool(re.fullmatch(rf"{wide}\d*", narrow))
    if "*" in wide or "{" in wide:
        from fnmatch import fnmatchcase

        loose = re.sub(r"\*\*/?|\{[^}]*\}", "*", wide)
        return fnmatchcase(narrow, loose) or narrow == stem(wide)
    return not stem(wide) or f"{stem(narrow)}/".startswith(f"{stem(wide)}/")


def _beyond(entries: dict[str, Setting], others: dict[str, Setting]) -> tuple[Setting, ...]:
    changed = [text for text in others if text not in entries][:_LONGEST]
    return tuple(
        setting
        for text, setting in entries.items()
        if text not in others
        and not any(covers(other, text) for other in changed)
        and not fits(known()["unchecked"], text)
    )


def _widened(rule: Row, before: list[Setting], after: list[Setting]) -> Loosening | None:
    old, new = _entries(rule, before), _entries(rule, after)
    gained = tuple(each for each in _beyond(new, old) if not each.value.startswith("!"))
    # One entry for another is a rename, unless the new one takes in the old.
    lost = [text for text in old if text not in new][:_LONGEST]
    if len(lost) >= len(gained):
        gained = tuple(each for each in gained if any(covers(each.value, text) for text in lost))
    return Loosening(rule, (), gained) if gained else None


def _narrowed(rule: Row, before: list[Setting], after: list[Setting]) -> Loosening | None:
    old, new = _entries(rule, before), _entries(rule, after)
    if negated := tuple(each for each in _beyond(new, old) if each.value.startswith(("!", "-"))):
        return Loosening(rule, (), negated) if before else None
    if not after and rule.get("unset") != "lax":
        return None
    if not before and "narrow" in rule:
        is_narrow = new and all(fits(rule["narrow"], text) for text in new)
        return Loosening(rule, (), tuple(new.values())) if is_narrow else None
    lost = tuple(each for each in _beyond(old, new) if not each.value.startswith(("!", "-")))
    gained = [text for text in new if text not in old][:_LONGEST]
    if len(gained) >= len(lost):
        pairs = ((each, new[text]) for each in lost for text in gained if covers(each.value, text))
        return next((Loosening(rule, (wide,), (narrow,)) for wide, narrow in pairs), None)
    return Loosening(rule, lost, ()) if lost else None


_WAYS = dict.fromkeys(("levels", "on", "off", "floor", "ceiling"), _lowered) | {
    "excludes": _widened,
    "includes": _narrowed,
}
