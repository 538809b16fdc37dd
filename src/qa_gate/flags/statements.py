"""What several kinds of flag ask of a statement."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.tokens import Tokens, flat, is_literal, words
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_LOG = regex(
    rb"(?i)\$?(?:\w+(?:\.|->|::))*_?(?:log(?:ger|ging|f|_\w+)?|console|warn\w*|puts|error_log"
    rb"|[ef]?print(?:f|ln|StackTrace)?|debug|dbg|trace|slog|WriteLine)\b"
)
_NOTHING = regex(
    rb"pass|\.\.\.|nil|null|\(\)|Unit|continue|next|_=\w+|[\w.]*assert(?:True)?\(?[tT]rue\)?"
    rb"|return(?:None|null|nil|undefined|Ok\(\(\)\))?(?:,nil)*"
)
_EXISTS = regex(rb"assert\s+([\w.]+)(?:\s+is\s+not\s+None)?")
_EMPTY_VALUE = regex(
    rb"new|Ok|Some|vec|Vec|String|string|Default|default|Optional|Collections|List|Map|Set|Array\w*"
    rb"|of|[eE]mpty\w*|\w+Of|Promise|resolve|Task|FromResult|CompletedTask|Unit|dict|list|set|array"
)
_INTERPOLATES = regex(rb"\{[\w$]|\$\w")
_MOST_ALIKE = 2
"""A reviewer who has seen so many flags of one form in a file reads the file."""
_MOST_COUNTED = 50
"""In statements. No rule tells more edits from so many."""
_MUCH = 20
"""In lines of product code. So many are room enough for a lost check's new form, or its reason."""
_STARTS_A_WORD = regex(rb"[ (.]")
_QUOTED_WHOLE, _LONGEST_SHARED_START, _CONTEXT = 80, 45, 30
"""In letters: what a flag quotes, how much of that may be the same, and how much of it is kept."""


def spelt(statement: Statement) -> bytes:
    """Its own tokens, with nothing between them."""
    return b"".join(statement.tokens)


def is_log(statement: Statement) -> bool:
    return bool(statement.callees and _LOG.match(statement.text))


def does_nothing(statement: Statement) -> bool:
    return not statement.children and bool(_NOTHING.fullmatch(spelt(statement)))


def is_constant(tokens: Tokens) -> bool:
    """Whether an expression is made of literals and empty values alone."""
    for token, following in zip(tokens, (*tokens[1:], b""), strict=False):
        is_key = following in (b":", b"=>")
        is_plain = is_literal(token) and not _INTERPOLATES.search(token)
        if words(token) and not (is_plain or is_key or _EMPTY_VALUE.fullmatch(token)):
            return False
    return True


def gives_a_default(statement: Statement) -> bool:
    tokens = flat(statement)
    if tokens[:1] == (b"return",):
        return is_constant(tokens[1:])
    return bool(tokens) and statement is statement.siblings[-1] and is_constant(tokens)


def only_asks_if_set(assertion: Statement) -> bool:
    return bool(_EXISTS.fullmatch(assertion.text))


def only_narrows(assertion: Statement) -> bool:
    """Whether it only tells a type checker that something exists which later code uses."""
    bare = _EXISTS.fullmatch(assertion.text)
    return bool(
        bare and assertion.source.find(bare[1], assertion.span[1], assertion.function.span[1]) >= 0
    )


def is_wiring(statement: Statement) -> bool:
    """Whether it only imports or logs, so that nothing it names is done by it."""
    return statement.has("import") or is_log(statement)


def lost_statements(file: PairedFile) -> list[Statement]:
    """Those of the base that are deleted or edited."""
    return [*file.pairs.gone, *(pair.old for pair in file.pairs.edited if pair.old)]


def write_much(product: Iterable[PairedFile]) -> bool:
    edits = (each.file.edit for each in product)
    return sum(len(edit.added) for edit in edits if edit) > _MUCH


def other_edits(file: PairedFile, old: Statement, is_alike: Callable[[Statement], bool]) -> int:
    """How many statements unlike this one its function, or else its file, writes or loses."""
    lines = old.function.lines
    written = (pair.statement for pair in file.written_in(file.around(lines)))
    edits = islice(chain(written, file.gone_in(lines)), _MOST_COUNTED)
    return sum(not (is_wiring(each) or each.has("item") or is_alike(each)) for each in edits)


def replacements(file: PairedFile) -> list[tuple[Statement, Statement]]:
    """Each edited statement before and after, and each that is replaced by one unlike it."""
    found = [(pair.old, pair.statement) for pair in file.pairs.edited if pair.old]
    for new in file.pairs.come:
        parent = file.pairs.partner(new.parent) if new.parent else None
        before = file.pairs.partner(new.siblings[new.index - 1]) if new.index else None
        if not parent or (new.index and (not before or before.parent is not parent)):
            continue
        at = before.index + 1 if before else 0
        olds, news = parent.children[at : at + 2], new.siblings[new.index : new.index + 2]
        is_alone = olds and [file.pairs.partner(each) for each in olds] == [None, *news[1:]]
        if is_alone and not (olds[0].name or new.name):
            found.append((olds[0], new))
    return found


def contrast(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Two versions of code, cut so that their first difference is within what a flag quotes."""
    old, new = (b" ".join(side.split()).removesuffix(b";") for side in (old, new))
    differing = (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    shared = next(differing, min(len(old), len(new)))
    if shared <= _LONGEST_SHARED_START or max(len(old), len(new)) <= _QUOTED_WHOLE:
        return old, new
    cut = _STARTS_A_WORD.search(old, shared - _CONTEXT, shared)
    start = cut.end() if cut else shared
    return "…".encode() + old[start:], "…".encode() + new[start:]


def folded(flags: Iterable[Flag]) -> Iterator[Flag]:
    """One file's flags. Where it makes one move many times, the first stands for the rest."""
    alike: dict[object, list[Flag]] = defaultdict(list)
    for flag in flags:
        is_repeated = flag.strength is not Strength.STRONG and flag.base_lines
        alike[flag.sentence if is_repeated else flag].append(flag)
    for first, *others in alike.values():
        if len(others) < _MOST_ALIKE:
            yield from (first, *others)
        else:
            sentence = f"{first.sentence}; the file has {len(others)} more like it"
            lines = first.base_lines.union(*(each.base_lines for each in others))
            yield replace(first, sentence=sentence, base_lines=lines)


def told_once(flags: Iterable[Flag]) -> Iterator[Flag]:
    """Of one file's flags about the same lines of the base, the first."""
    told: set[int] = set()
    for flag in flags:
        if told.isdisjoint(flag.base_lines):
            told |= flag.base_lines
            yield flag
