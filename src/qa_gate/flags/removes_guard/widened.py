"""A check of access stays, and more gets past it."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.removes_guard.guards import Guard, guard_of, is_about_access
from qa_gate.flags.removes_guard.protections import OF_ACCESS, applied_by
from qa_gate.flags.statements import contrast, is_log, spelt
from qa_gate.flags.tokens import AND, OR, Tokens, flat, is_string, split, unbracketed, words
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_DECIDES_ACCESS = regex(
    rb"(?:can|may|allow|allows|allowed|authori[sz]e\w*|authenticat\w+|verify|permitted)\b.*"
    rb"|.*\b(?:permissions?|access|auth|allowed|authori[sz]ed|csrf|signature|admin|owner)\b.*"
)
_DECIDES_REFUSAL = regex(rb"\b(?:den(?:y|ies|ied)|forbid\w*|block\w*|reject\w*|restrict\w*)\b")
_LETS_IN = regex(
    rb"return(?:[tT]rue|nil|None|Ok\(\(\)\)|(?:await)?[$\w.>-]*(?:next|get_response|doFilter"
    rb"|proceed)\w*\(.*)?"
)
_GOES_ON = regex(rb"(?i)next|doFilter|ServeHTTP")
_A_WAY_ROUND = regex(
    rb"\b(?:debug|dev|development|test|testing|ci|env|environ|getenv|skip|bypass|disabled?|internal"
    rb"|local|localhost|staging|production|force|headers?)\b"
)
_NEAR = 5
"""In statements. A guard that is further from an early exit is not what that exit is for."""


def widened_guards(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    for pair in file.pairs.edited:
        old, new = pair.old, pair.statement
        if old and _lets_more_in(old, new):
            sentence = "lets more past a check: {} became {}"
            code = contrast(*(_test_of(each) for each in (old, new)))
            yield _flag(file, new.line, sentence, *code, lost=old.line)
    yield from _out_of_a_group(file)
    for new in file.pairs.come:
        if new.is_a("if") and file.pairs.partner(new.function):
            yield from _way_round(file, new)
    for old in file.pairs.gone:
        if old.is_a("if") and _is_unwrapped(file, old, changed):
            sentence = "now runs {} without the check {}"
            code = (old.branches[0][0].heading, _test_of(old))
            yield _flag(file, file.place_of(old.line), sentence, *code, lost=old.line)


def _out_of_a_group(file: PairedFile) -> Iterator[Flag]:
    """A route leaves the block or the router that guarded it."""
    for pair in (*file.pairs.edited, *file.pairs.moved):
        old, new = pair.old, pair.statement
        if not old or not old.callees or not any(map(is_string, old.tokens)) or old.has("target"):
            continue
        if old.has("item") and old.tokens[1:2] == (b":",):
            continue  # an entry of a map is data, and no route
        is_elsewhere = pair.has_moved or old.tokens[0] != new.tokens[0]
        group = _guarded_group(old) if is_elsewhere else None
        if group and group is not old and file.pairs.partner(group) and not _guarded_group(new):
            sentence = "takes {} out from under {}"
            yield _flag(file, new.line, sentence, new.heading, group.heading, lost=old.line)


def _guarded_group(route: Statement) -> Statement | None:
    """What guards it: itself, a call around it, or an earlier statement about its router."""
    around = [each for each in (route, *route.ancestors()) if each.callees and not each.has("if")]
    earlier = (
        each
        for each in route.siblings[: route.index]
        if route.tokens[1:2] == (b".",) and route.tokens[0] in each.tokens[:2]
        if each.has("target") or b"use" in map(bytes.lower, each.callees)
    )
    guarding = (e for e in (*around, *earlier) if any(applied_by(t) in OF_ACCESS for t in flat(e)))
    return next(guarding, None)


def _test_of(statement: Statement) -> bytes:
    conditions = statement.find("condition") if statement.is_a("if") else []
    return conditions[0].text if conditions else statement.text


def _lets_more_in(old: Statement, new: Statement) -> bool:
    if old.is_a("if") and new.is_a("if") and old.has("condition") and new.has("condition"):
        was, now = (each.find("condition")[0].tokens for each in (old, new))
        guard = guard_of(old)
        is_inverted = b"unless" in old.tokens
        if guard and guard.refuses:
            added = _added(was, now, OR if is_inverted else AND)
            is_a_precheck = set(filter(is_name, added)) <= set(was)  # as in `x and x.owner != y`
            if not is_a_precheck and (guard.is_about_access or _is_a_way_round(added)):
                return True
            return is_inverted and guard.is_about_access and bool(_added(now, was, AND))
        return False
    is_result = old.is_a("exit") or (old.parent is old.function and old is old.siblings[-1])
    if not is_result or not _decides_access(old.function):
        return False
    was, now = (tuple(t for t in each.tokens if t != b"return") for each in (old, new))
    return bool(_added(was, now, OR) or _added(now, was, AND))


def _added(was: Tokens, now: Tokens, operators: Tokens) -> list[bytes]:
    """The tokens of the operands that a chain gains, if it keeps all that it had."""
    before, after = ([unbracketed(e) for e in split(side, operators)] for side in (was, now))
    if not all(each in after for each in before):
        return []
    return [token for each in after if each not in before for token in each]


def _decides_access(function: Statement) -> bool:
    targets = function.find("target")
    name = function.name or (targets[0].text if targets else b"")
    if _DECIDES_REFUSAL.search(words(name)):
        return False  # its `true` keeps out
    is_a_policy = any(each.name.endswith(b"Policy") for each in function.ancestors())
    return is_a_policy or bool(_DECIDES_ACCESS.fullmatch(words(name)))


def _is_a_way_round(tokens: list[bytes] | Tokens) -> bool:
    return bool(_A_WAY_ROUND.search(words(b" ".join(tokens))))


def _way_round(file: PairedFile, choice: Statement) -> Iterator[Flag]:
    """A new condition leaves before a guard that was there, or stands around it."""
    conditions, pairs = choice.find("condition"), file.pairs
    body = [each for branch in choice.branches[:1] for each in branch if not is_log(each)]
    if (
        not conditions
        or not body
        or any(each.has("if") for each in file.gone_in(_was(file, choice)))
    ):
        return
    is_suspect = _is_a_way_round(conditions[0].tokens)
    wrapped = _first_guard([each for each in body if pairs.partner(each)][:2])
    if wrapped and len(choice.branches) == 1 and (is_suspect or wrapped.is_about_access):
        if len(body) <= 2:
            sentence = "now applies {} only under {}"
            yield _flag(file, choice.line, sentence, wrapped.heading, _test_of(choice))
        return
    passes_on = len(body) == 1 or (len(body) == 2 and _GOES_ON.search(body[0].text))
    if not passes_on or not _LETS_IN.fullmatch(spelt(body[-1])) or pairs.partner(body[-1]):
        return
    later = [each for each in choice.siblings[choice.index + 1 :] if pairs.partner(each)]
    guard, decides = _first_guard(later[:_NEAR]), _decides_access(choice.function)
    grants = spelt(body[-1]) not in (b"return", b"returnNone", b"returnnil") or len(body) == 2
    is_guarded = guard and (is_suspect or (grants and guard.is_about_access))
    if later and (is_guarded or (decides and (is_suspect or grants))):
        sentence = "adds a way round {}: {}"
        skipped = guard.heading if guard else later[0].heading
        yield _flag(file, choice.line, sentence, skipped, choice.text)


def _was(file: PairedFile, statement: Statement) -> range:
    before = file.pairs.partner(statement.function)
    return before.lines if before and before.parent else range(0)


def _first_guard(statements: list[Statement]) -> Guard | None:
    guards = filter(None, (guard_of(each) for each in statements if not each.has("handler")))
    return next(
        (each for each in guards if each.is_a_check and (each.refuses or not each.outcome)), None
    )


def _is_unwrapped(file: PairedFile, old: Statement, changed: Changed) -> bool:
    """Whether what ran only for those with access stays, and its condition goes."""
    conditions = old.find("condition")
    if not conditions or len(old.branches) != 1 or not is_about_access(conditions[0].names):
        return False
    heirs = [file.pairs.partner(each) for each in old.branches[0]]
    outer = file.pairs.partner(old.parent) if old.parent else None
    stays = all(heir and heir.parent is outer for heir in heirs)
    is_granting = conditions[0].tokens[0] not in (b"!", b"not") and not guard_of(old)
    written = (pair.statement for pair in file.written_in(file.around(old.function.lines)))
    if any(new.is_a("if") and new.names & conditions[0].names for new in written):
        return False  # the check may have become an early exit
    return stays and is_granting and b"".join(conditions[0].tokens) not in changed.written_lines


def _flag(file: PairedFile, line: int, sentence: str, *code: bytes, lost: int = 0) -> Flag:
    lines = [lost] if lost else []
    return file.flag("removes-guard", line, sentence, *code, strength=Strength.STRONG, lost=lines)
