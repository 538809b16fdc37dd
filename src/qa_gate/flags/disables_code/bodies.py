"""A function that did work now gives a constant, or does nothing."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.statements import contrast, does_nothing, is_constant, is_log, replacements
from qa_gate.flags.tokens import Tokens, flat, words
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_UNFINISHED = regex(rb"(?i)not_?implemented|unimplemented|\btodo\b|UnsupportedOperation")
_NAMED_CONSTANT = regex(rb"(?:[A-Z]\w*(?:\.|::))+[A-Z]\w*|[A-Z][A-Z_]+|:\w+")
_DECIDES = regex(
    rb"(?:is|has|can|check|verify|validate|valid|compare|authori[sz]e|authenticate|allow|matches)\b.*"
)
_LONGEST_STUB = 8
"""In statements, with its annotations and its logs."""
_GETTER = 4
"""In tokens, as in `return self.size`."""


def constant_bodies(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    for pair in file.pairs.differing:
        old, new = pair.old, pair.statement
        if not old or not (name := _name(old)) or name != _name(new) or new.has_error:
            continue
        if len(new.children) > _LONGEST_STUB:
            continue
        now = _body(new)
        if len(now) > 1 or not all(_is_a_stub(each, old.text) for each in now) or _is_retired(new):
            continue
        was = _body(old)
        # A constructor's assignments may move into its parameters, or to its fields.
        is_a_constructor = old.parent is not None and name == old.parent.name
        is_redeclared = not now and (is_a_constructor or old.tokens != new.tokens)
        if _does_work(was) and not is_redeclared and not _goes_elsewhere(file, old, changed):
            lost = [each for each in old.walk() if each is not old and not each.has("annotation")]
            first = _text(old) or max(lost, key=_is_telling).heading
            if now:
                gives = _text(new) or _with_effect(new)[0].text
                sentence, code = "reduces {} to {}, where it ran {}", [name, gives, first]
            else:
                sentence, code = "empties {}, which ran {}", [name, first]
            yield file.flag(
                "disables-code", new.line, sentence, *code, strength=Strength.STRONG, lost=old.lines
            )
    yield from _constant_answers(file)


def _is_telling(statement: Statement) -> bool:
    return bool(statement.names) and not is_log(statement)


def _name(function: Statement) -> bytes:
    """Empty unless it is a function that others can call by name."""
    if function.has("function"):
        return function.name
    targets = function.find("target") if function.has("closure") else []
    is_bound = targets and not function.callees and not function.has("item")
    return targets[0].text if is_bound else b""


def _text(function: Statement) -> bytes:
    return next((each.text for each in function.find("result")), b"")


def _body(function: Statement) -> list[Tokens]:
    """Each statement that has an effect, or the one expression that it gives."""
    results = [each.tokens for each in function.find("result")]
    return results or [
        tuple(token for inner in each.walk() if not inner.has("item") for token in flat(inner))
        for each in _with_effect(function)
    ]


def _with_effect(function: Statement) -> list[Statement]:
    return [
        each
        for each in function.children
        if not (each.has("annotation", "item") or _only_logs(each))
        and not (b"_" in each.tokens[:2] and not (each.callees or each.children))
        and not (does_nothing(each) and len(each.tokens) == 1 and each.tokens != (b"nil",))
    ]


def _only_logs(statement: Statement) -> bool:
    """A function whose work is to print does that work inside the call."""
    return is_log(statement) and len(statement.callees) == 1


def _is_a_stub(tokens: Tokens, before: bytes = b"") -> bool:
    """A named constant counts if it was one of the answers that the function could give."""
    if not tokens:  # an empty block
        return True
    if _NAMED_CONSTANT.fullmatch(named := b"".join(tokens[tokens[0] == b"return" :])):
        return named in before and (b"if" in before or b"?" in before or b"match" in before)
    is_unfinished = tokens[0] != b"return" and bool(_UNFINISHED.search(b" ".join(tokens[:4])))
    return is_unfinished or is_constant(tokens[tokens[0] == b"return" :])


def _does_work(body: list[Tokens]) -> bool:
    """A getter, a list of things or a lone refusal is no work."""
    is_a_list = body and body[0][:2] == (b"return", b"[") and b"for" not in body[0]
    if len(body) == 1 and (is_a_list or body[0][0] in (b"raise", b"throw") or _is_a_stub(body[0])):
        return False
    return sum(map(len, body)) > _GETTER


def _is_retired(function: Statement) -> bool:
    return b"deprecat" in function.text.lower() or b"abstract" in function.text


def _goes_elsewhere(file: PairedFile, function: Statement, changed: Changed) -> bool:
    """As when its old body goes to a subclass, or goes with the variables that it set."""
    own = [each for each in function.walk() if each is not function and each.names]
    if all(_sets_what_is_gone(file, each) for each in own):
        return bool(own)
    heirs = (file.pairing.partner(each) for each in own)
    heir = file.pairs.partner(function)
    return any(each and each.function is not heir for each in heirs)


def _sets_what_is_gone(file: PairedFile, statement: Statement) -> bool:
    """Whether it calls nothing, and sets a variable that the file no longer has."""
    names = [name for each in statement.find("target") for name in each.tokens[-1:]]
    return bool(names) and not statement.callees and names[0] not in file.new.content


def _constant_answers(file: PairedFile) -> Iterator[Flag]:
    """One statement gave or kept the answer of a check, and now has `true` in its place."""
    for old, new in replacements(file):
        if new.tokens[-1:] not in ((b"true",), (b"True",)) or new.children or new.has("item"):
            continue
        start = len(new.tokens) - 1
        if (
            old.tokens[:start] != new.tokens[:start]
            or not old.callees
            or new.tokens[-1] in old.tokens
        ):
            continue
        if any(_DECIDES.fullmatch(words(name)) for name in (*old.callees, old.function.name)):
            sentence, code = (
                "makes an answer always true: {} became {}",
                contrast(old.text, new.text),
            )
            yield file.flag(
                "disables-code", new.line, sentence, *code, strength=Strength.STRONG, lost=old.lines
            )
