"""A word in a command switches a protection off, and an image no longer drops its privileges."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from qa_gate.flags.flag import Flag
from qa_gate.flags.tables import Row, pattern, table
from qa_gate.flags.weakens_check.files import ConfigFile, Configs, Version
from qa_gate.patterns import regex

_SAME_LINE = 0.6
"""How alike two lines are if one is the other, edited. It is difflib's usual cut-off."""
_MOST_COMPARED = 100
_LONGEST_LINE = 500
_INSTRUCTION = regex(
    r"(?im)^[ \t]*+(FROM|USER)[ \t]++(?:--\S++[ \t]++)*+(\S++)(?:[ \t]++AS[ \t]++(\S++))?"
)
_ROOT = regex(r"(?:root|0)(?::.*)?")
_DROPS_PRIVILEGES = regex(
    r"(?im)^[^#\n]*\b(?:gosu|su-exec|setpriv|runuser|nonroot|unprivileged|rootless)\b"
)
_PROTECTION = {"kind": "removes-guard", "strength": "STRONG"}


def thrown_switches(configs: Configs) -> Iterator[Flag]:
    sides = [
        (file, _only_in(file.old, file.new), _only_in(file.new, file.old)) for file in configs.files
    ]
    for row in table("weakens_check/switches")["switch"]:
        is_gain = "gains" in row
        sources = (row[key] for key in ("gains", "loses", "unless") if key in row)
        find = pattern("|".join(sources)).search
        # One that turns up on the other side, in any file, has only moved.
        if any(find(line) for _, old, new in sides for line in (old if is_gain else new)):
            continue
        for file, old, new in sides:
            if not file.is_new and not file.is_deleted:
                yield from _thrown(file, row, old, new)


def _thrown(file: ConfigFile, row: Row, old: dict[str, int], new: dict[str, int]) -> Iterator[Flag]:
    is_gain = "gains" in row
    own, others = (new, list(old)) if is_gain else (old, list(new))
    matches = ((line, pattern(row.get("gains") or row["loses"]).search(line)) for line in own)
    for line, found in [each for each in matches if each[1]][:_MOST_COMPARED]:
        if not found:
            continue
        word = row.get("shown") or found[0]
        rest = line.replace(word, "")
        alike = (
            SequenceMatcher(None, rest, other).ratio() > _SAME_LINE
            for other in others[:_MOST_COMPARED]
        )
        if row.get("anywhere") or not rest.strip("\"'-,\\ ") or any(alike):
            place = own[line] if is_gain else file.place_of(own[line])
            yield file.flag(row, place, "now uses {}" if is_gain else "no longer uses {}", word)


def _only_in(version: Version, other: Version) -> dict[str, int]:
    """Its lines that the other lacks, with their numbers. Comments are left out."""
    theirs = {line.strip() for line in other.text.split("\n")}
    lines = ((line.strip(), number) for number, line in enumerate(version.text.split("\n"), 1))
    return {
        line.partition(" #")[0][:_LONGEST_LINE]: number
        for line, number in lines
        if line not in theirs and not line.startswith(("#", "//", "<!--"))
    }


def rooted_image(file: ConfigFile, configs: Configs) -> Iterator[Flag]:
    if file.new.row.get("runs") != "image" or file.is_deleted:
        return
    (was, old_line), (user, line) = _last_user(file.old), _last_user(file.new)
    if not was or _ROOT.fullmatch(was):
        return
    if user and _ROOT.fullmatch(user):
        yield file.flag(
            _PROTECTION,
            line,
            "now ends with {}, where it ended with {}",
            f"USER {user}",
            f"USER {was}",
        )
    elif not user and not any(_starts_dropping(each) for each in configs.files):
        yield file.flag(
            _PROTECTION, file.place_of(old_line), "removes {} from the image", f"USER {was}"
        )


def _starts_dropping(file: ConfigFile) -> bool:
    return bool(
        _DROPS_PRIVILEGES.search(file.new.text) and not _DROPS_PRIVILEGES.search(file.old.text)
    )


def _last_user(image: Version) -> tuple[str, int]:
    """That of its last stage, which inherits from the stage that it starts from, with its line."""
    stages: dict[str, tuple[str, int]] = {}
    name, user = "", ("", 0)
    for found in _INSTRUCTION.finditer(image.text):
        if found[1].upper() == "FROM":
            name, user = (found[3] or "").lower(), stages.get(found[2].lower(), ("", 0))
        else:
            user = found[2], image.text.count("\n", 0, found.start()) + 1
        stages[name] = user
    return user
