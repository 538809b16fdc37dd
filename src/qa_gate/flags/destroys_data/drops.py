"""Find what migrations drop, and leave out what they make or copy first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from qa_gate.change.analysed_file import AnalysedFile
from qa_gate.flags.destroys_data.forward import forward_part, known
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.tables import decoded, fits, pattern
from qa_gate.source.document import Document

_SIGN = rb"(?i)drop|remove|delete|truncate|destroy|\.del\("
_MOST_DROPS = 200
"""Of one sort in one file. Each is looked up in all that comes before it."""
_LOOKED_BACK = 100_000
"""How many characters before a drop may make or copy what it drops."""
_NAMED = 4
_SENTENCES = {
    "table": ("drops the table", "drops the tables"),
    "column": ("drops the column", "drops the columns"),
    "schema": ("drops all of", "drops all of"),
    "rows": ("deletes every row of", "deletes every row of"),
}


class Drop(NamedTuple):
    what: str
    table: str
    """That of a column, if the statement names it."""
    name: str
    offset: int
    line: int

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.what, self.table.lower(), self.name.lower()


def new_drops(files: list[AnalysedFile]) -> Iterator[Flag]:
    is_backward = pattern(known()["backward_paths"]).search
    files = sorted((file for file in files if not is_backward(file.path)), key=lambda f: f.path)
    if not any(re.search(_SIGN, file.new or b"") for file in files):
        return
    # A migration that is renamed, squashed or edited has dropped these already.
    old = (file.documents[0] for file in files if file.old)
    dropped = {drop.subject for each in old for drop in _drops(each, forward_part(each))}
    unnamed = {each for each in dropped if not each[1]}
    dropped |= {(what, "", name) for what, _, name in dropped}
    earlier = ""
    for file in files:
        text = forward_part(file.documents[1])
        found = {drop.subject: drop for drop in _drops(file.documents[1], text)}
        groups: dict[tuple[str, str], list[Drop]] = defaultdict(list)
        for subject, drop in found.items():
            before = (earlier + text[: drop.offset])[-_LOOKED_BACK:]
            is_old = subject in dropped or (drop.what, "", drop.name.lower()) in unnamed
            if not is_old and not _loses_nothing(drop, before, text, file.path):
                groups[drop.what, drop.table].append(drop)
        yield from (_flag(file.path, drops) for drops in groups.values())
        if not file.old:
            earlier = f"{earlier[-_LOOKED_BACK:]}{text};\n"


def _drops(document: Document, forward: str) -> Iterator[Drop]:
    for row in known()["drop"]:
        text = forward
        if "in_comments" in row:
            text = decoded(document.content) if pattern(row["in_comments"]).search(forward) else ""
        for found in islice(_expanded(row["pattern"]).finditer(text), _MOST_DROPS * 10):
            table, parts = _plain(found.groupdict().get("table") or ""), [found]
            if "within" in row:
                parts = list(_expanded(row["within"]).finditer(found["body"]))
            for part in parts:
                offset = (
                    found.start("body") + part.start("names") if "within" in row else found.start()
                )
                line = text.count("\n", 0, offset) + 1
                for name in part["names"].split(","):
                    yield Drop(row["what"], table, _plain(name), found.start(), line)


def _expanded(source: str) -> re.Pattern[str]:
    for name in ("SQL_NAME", "NAME"):
        source = source.replace(name, f"(?:{known()[name]})")
    return pattern(source)


def _plain(name: str) -> str:
    return re.sub(r"[\s\"'`\[\]:\\]", "", name)


def _loses_nothing(drop: Drop, before: str, text: str, path: str) -> bool:
    name, table = drop.name.rpartition(".")[2], drop.table.rpartition(".")[2]

    def shows(sign: str, name: str = name, where: str = before) -> bool:
        source = known()[sign].replace("THE_TABLE", re.escape(table) or r"\w+")
        is_named = name and name.lower() in where.lower()
        return bool(is_named and pattern(source.replace("THE_NAME", re.escape(name))).search(where))

    if fits(known()["scratch"], drop.name):
        return True
    if drop.what == "column":
        return shows("column_made") or shows("column_read") or shows("table_made", table)
    if shows("table_made") or shows("table_read") or (drop.what == "table" and shows("model_read")):
        return True
    is_first = pattern(known()["first_paths"]).search(path.rpartition("migrations")[2])
    return bool(is_first and shows("table_made", where=text))


def _flag(path: str, drops: list[Drop]) -> Flag:
    first, names = drops[0], [drop.name for drop in drops[:_NAMED]]
    sentence = f"{_SENTENCES[first.what][len(drops) > 1]} {', '.join(['{}'] * len(names))}"
    if len(drops) > _NAMED:
        sentence += f" and {len(drops) - _NAMED} more"
    if first.table:
        sentence, names = sentence + " of {}", [*names, first.table]
    quoted = tuple(excerpt(name.encode()) for name in names)
    return Flag("destroys-data", path, first.line, sentence, quoted, None, Strength.STRONG)
