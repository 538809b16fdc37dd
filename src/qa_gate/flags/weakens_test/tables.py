"""A case leaves the table that a test runs through, or expects something else."""

from collections import Counter
from collections.abc import Iterator

from qa_gate.change.unit import indentation
from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.statements import contrast
from qa_gate.flags.tokens import Tokens, flat, is_literal, is_string, surplus, words
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.tests import checker_around, is_test, test_around
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement
from qa_gate.text import counted

_NAMED_AS_A_TABLE = regex(
    rb"\b(?:cases|tests|testcases|table|scenarios|examples|provider?|vectors|test data)\b"
)
_RUNS_THROUGH = rb"(?:\b(?:for|foreach|range|each|parametrize)\b|[sS]ource|[pP]rovider|MemberData)"
_MAY_RUN = regex(_RUNS_THROUGH + rb"|\.(?:each|forEach)")
_MAKES_A_LIST = regex(rb"of|vec|asList|\w+Of|List|dict")
_EXPECTED = regex(rb"(?i)\W*(?:expect|want|out|result)")
_STARTS_NO_ROW = regex(rb"\s*(?:# |//|[)\]}]|$)")
_WORD = regex(rb"[^\s|,\"'`\[\]()]+")


def lost_cases(file: PairedFile, excuses: Excuses) -> Iterator[Flag]:
    for pair in file.pairs.differing:
        old, new = pair.old, pair.statement
        if not old or not old.parent:
            continue
        if old.has("suite", "type") and not old.has("cases"):
            continue
        rows = [each for each in old.children if _is_a_row(each)]
        heirs = [each for each in new.children if _is_a_row(each)]
        is_unrolled = not heirs and any(each.is_a("annotation") for each in rows)
        if len(heirs) < len(rows) and not is_unrolled and _holds_cases(old):
            gone = [row for row in rows if file.is_deleted(row)]
            if gone and not (excuses.explain_a_loss(file) or excuses.cases_go_elsewhere(gone)):
                yield _removal(file, old, len(rows) - len(heirs), gone[0].text, gone[0].line)
        elif old.key != new.key and _is_a_table(old) and not excuses.explain_a_loss(file):
            yield from _shortened(file, old, new, excuses)
    yield from _changed_expectations(file, excuses)


def _is_a_row(statement: Statement) -> bool:
    if statement.is_a("annotation"):
        return statement.has("cases") and len(statement.lines) == 1
    is_yielded = statement.tokens[:1] == (b"yield",) and any(map(is_literal, flat(statement)))
    return statement.has("item") or is_yielded


def _holds_cases(statement: Statement) -> bool:
    has_marked_rows = any(each.has("cases") for each in statement.annotations)
    return has_marked_rows or _is_a_table(statement)


def _is_a_table(statement: Statement) -> bool:
    """Whether a test runs once for each of its entries."""
    if statement.has("cases"):
        return True
    if statement.has("item", "assertion", "import"):
        return False
    if statement.has("loop"):
        return any(each.has("assertion", "test") for each in statement.walk())
    holder = statement if statement.has("target", "function") else statement.function
    if statement.has("exit") or holder.has("function"):
        is_given = statement.has("exit", "function") or statement is holder.children[-1]
        name = holder.name if is_given and not is_test(holder) else b""
    else:
        name = next((each.tokens[-1] for each in statement.find("target") if each.tokens), b"")
    if _NAMED_AS_A_TABLE.search(words(name)):
        return True
    if statement.has("target") and statement.function.parent and not test_around(statement):
        return False
    # The list that a call is given is no table, unless that call only makes the list.
    is_a_value = statement.has("exit", "function") or all(
        map(_MAKES_A_LIST.fullmatch, statement.callees[:1])
    )
    return bool(name) and (is_a_value or not statement.has("target")) and _is_run(name, statement)


def _is_run(name: bytes, table: Statement) -> bool:
    """Whether a loop or a mark names it."""
    scope = table.function if table.has("target") else table.root
    word = name.replace(b"$", b"").replace(b"?", b"")
    lines = [line for line in scope.text.split(b"\n") if word in line]
    own = rb"(?<![\w.])%b\b" % word
    uses = regex(
        rb"%b[^\n=]{0,80}(?::= range )?%b|%b\.(?:each|forEach)" % (_RUNS_THROUGH, own, own)
    )
    suspects = filter(_MAY_RUN.search, lines)  # they spare most names a pattern of their own
    return name.strip(b"$@_").replace(b"_", b"").isalnum() and any(uses.search(s) for s in suspects)


def _shortened(
    file: PairedFile, old: Statement, new: Statement, excuses: Excuses
) -> Iterator[Flag]:
    """The entries of some tables are tokens, or lines of one string."""
    before, after = _cells(flat(old)), _cells(flat(new))
    lost = surplus(before, after)
    texts = (token for token in surplus(old.tokens, new.tokens) if is_string(token))
    is_in_text = any(text.startswith(b"%") or b"\n" in text for text in texts)
    is_shorter = is_in_text or flat(new).count(b",") < flat(old).count(b",")
    is_shorter = is_shorter and any(map(is_literal, surplus(flat(old), flat(new))))
    if not lost or not is_shorter or surplus(after, before) or _loses_a_column(file, old, new):
        return
    if excuses.are_retired(lost) or excuses.are_written(lost, apart_from=new):
        return
    kept = Counter(line.strip(b" \t\r,);]") for line in new.text.split(b"\n"))
    lines = [line for line in old.text.split(b"\n") if not kept[line.strip(b" \t\r,);]")]]
    lines = [line for line in lines if not _STARTS_NO_ROW.match(line)]
    if len(old.lines) > len(new.lines) and lines:
        yield _removal(file, old, _rows_lost(old, new), lines[0].rstrip(b",\r"), old.line)
    else:
        sentence = "runs {} on fewer cases: {} became {}"
        code = (_name(old), *contrast(old.heading, new.heading))
        yield file.flag("weakens-test", new.line, sentence, *code, lost=[old.line])


def _rows_lost(old: Statement, new: Statement) -> int:
    """A row may take several lines, so only those count that start one at the least depth."""

    def starts(table: Statement) -> list[int]:
        lines = table.text.split(b"\n")
        return [indentation(line) for line in lines if not _STARTS_NO_ROW.match(line)]

    lost = Counter(starts(old)) - Counter(starts(new))
    return lost[min(lost)] if lost else 1


def _loses_a_column(file: PairedFile, old: Statement, new: Statement) -> bool:
    """Then the test loses a parameter too."""
    test = old.parent if old.is_a("annotation") else None
    heir = file.pairs.partner(test) if test else None
    return bool(test and heir and len(heir.tokens) < len(test.tokens)) or old.name != new.name


def _cells(tokens: Tokens) -> list[bytes]:
    return [c for token in tokens for c in (_WORD.findall(token) if is_string(token) else [token])]


def _removal(file: PairedFile, table: Statement, count: int, row: bytes, line: int) -> Flag:
    sentence = f"removes {counted(count, 'case')} from {{}}"
    sentence += ": {}" if count == 1 else ", such as {}"
    place = file.place_of(line)
    return file.flag("weakens-test", place, sentence, _name(table), row, lost=[line])


def _name(table: Statement) -> bytes:
    checker, targets = checker_around(table), table.find("target")
    return checker.name if checker else targets[0].text if targets else table.heading


def _changed_expectations(file: PairedFile, excuses: Excuses) -> Iterator[Flag]:
    """All that the file's edits change is the value that rows expect."""
    edited = [(pair.old, pair.statement) for pair in file.pairs.edited if pair.old]
    if not edited or file.pairs.gone or not all(_expects_otherwise(*pair) for pair in edited):
        return
    old, new = edited[0]
    if not excuses.explain(old.text, new.text) and not excuses.support_changes:
        sentence = "changes what a case of {} expects, and no product code: {} became {}"
        code = (_name(old), *contrast(old.text, new.text))
        yield file.flag("weakens-test", new.line, sentence, *code, strength=Strength.CLEAR)


def _expects_otherwise(old: Statement, new: Statement) -> bool:
    tables = [each for each in (old, *old.ancestors()) if each.parent and _is_a_table(each)]
    if not tables or not (old.has("item") or old is tables[0]) or old.has("title"):
        return False
    if len(old.tokens) != len(new.tokens):
        return False
    places = [at for at, token in enumerate(old.tokens) if token != new.tokens[at]]
    if not places or not all(is_literal(side.tokens[at]) for at in places for side in (old, new)):
        return False
    if old.has("item") and old.has("target") and len(old.tokens) > 1:
        return bool(_EXPECTED.match(old.tokens[0]))
    if len(old.tokens) == 1:
        return old.index == len(old.siblings) - 1 > 0 and old.parent is not tables[0]
    return len(old.tokens) > 2 and all(_ends_its_row(old.tokens, at) for at in places)


def _ends_its_row(tokens: Tokens, at: int) -> bool:
    is_before_an_option = tokens[at + 1 : at + 2] == (b",",) and tokens[at + 3 : at + 4] == (b"=",)
    is_last = is_before_an_option or tokens[at + 1 : at + 2] in ((), (b")",), (b"]",), (b"}",))
    return is_last and (
        b"," in tokens[max(0, at - 2) : at] or bool(_EXPECTED.match(tokens[at - 2]))
    )
