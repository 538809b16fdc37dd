"""A test is skipped, retried, expected to fail, or made the only one to run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.statements import contrast, lost_statements
from qa_gate.flags.tokens import OR, flat, is_literal, words
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.tests import is_test, test_around
from qa_gate.patterns import regex
from qa_gate.source.statements import Phrase, Statement

# By the role of the mark. One that has two of them has the first.
_EFFECTS = {
    "only": ("marks {} to run alone, which leaves other tests out", Strength.STRONG),
    "expects.failure": ("now expects {} to fail", Strength.STRONG),
    "expects.panic": ("now expects {} to end in an error", Strength.CLEAR),
    "skip.sometimes": ("now skips {} in some cases: {}", Strength.WEAK),
    "skip": ("now skips {}", Strength.STRONG),
    "retry": ("now runs {} again if it fails: {}", Strength.WEAK),
}
_UNDER_A_CONDITION = {
    "skip": _EFFECTS["skip.sometimes"],
    "expects.failure": ("now expects {} to fail in some cases: {}", Strength.WEAK),
}
_XFAIL_IF = regex(rb"""\.xfail\(\s*+(?:condition\s*=\s*+)?+(?!\w+\s*=[^=]|True\b|f?["')])""")
_DODGES = regex(
    rb"\b(?:ci|github actions|linux|short|true|flak\w+|intermittent\w*|fail\w*|broken|todo|fixme)\b"
)
"""In a condition that holds where CI usually runs, or in a reason that tells of a failure."""
_SET_UP = regex(rb"(?i)set_?up|before|TestMain")


def switched_off(file: PairedFile, excuses: Excuses) -> Iterator[Flag]:
    whole_file, told = file.path.encode(errors="replace"), set()
    yield from _file_left_out(file, whole_file)
    yield from _skipped_more_often(file, whole_file)
    for pair in file.pairs.written:
        mark = pair.statement
        if pair.gained("skip.hook") > 0:
            sentence = "now skips or passes tests in a hook of the runner: {}"
            yield file.flag(
                "weakens-test", mark.line, sentence, mark.text, strength=Strength.STRONG
            )
        effect = next((e for e in _EFFECTS if len(_marks(mark, e)) > len(_marks(pair.old, e))), "")
        if not effect or _is_in_helper(mark):
            continue
        test = test_around(mark, or_suite=True) or file.new.root
        before = file.pairs.partner(test) if file.old.content else None
        is_conditional = effect == "skip.sometimes" or bool(_condition(mark, effect, test))
        if test in told or not (
            _is_new(file, before, effect, is_conditional) if before else effect == "only"
        ):
            continue
        if before and not (is_test(before) or before.has("suite") or _is_for_the_file(mark)):
            continue
        if is_conditional and not _dodges_a_failure(mark, _condition(mark, effect, test)):
            continue
        if _is_on_a_new_case(file, mark, pair.old):
            continue
        if effect == "expects.panic" and excuses.product_is_reworked:
            continue
        told.add(test)
        yield _flag(file, mark, effect, test, (before or test).name or whole_file)


def _dodges_a_failure(mark: Statement, condition: Statement | None) -> bool:
    """Other conditions say what a test needs, such as a library, a version or a system."""
    tokens = (*flat(mark), *(condition.tokens if condition else ()))
    return any(_DODGES.search(words(token)) for token in tokens)


def _marks(statement: Statement | None, effect: str) -> list[Phrase]:
    """An option counts only among the arguments of a test or a suite."""
    if not statement:
        return []
    is_an_option = statement.parent and statement.parent.has("test", "suite")
    return statement.find(effect) + (statement.find(f"{effect}.option") if is_an_option else [])


def _file_left_out(file: PairedFile, name: bytes) -> Iterator[Flag]:
    if len(file.file.file.blobs) != 2:
        return
    for role, effect in (("skip.file", "skip"), ("skip.file.sometimes", "skip.sometimes")):
        old, new = (
            [each for each in side.root.content.comments if each.has(role)]
            for side in (file.old, file.new)
        )
        if new and not old:
            yield _flag(file, new[0], effect, file.new.root, name)
    for old_run in lost_statements(file):
        heir = file.pairs.partner(old_run.function) if old_run.has("runner") else None
        if heir and not any(each.has("runner") for each in heir.walk()):
            sentence, line = "no longer runs the tests: removes {}", file.place_of(old_run.line)
            yield file.flag("weakens-test", line, sentence, old_run.text, strength=Strength.STRONG)


def _skipped_more_often(file: PairedFile, whole_file: bytes) -> Iterator[Flag]:
    """A skip that was there loses its condition, or gains another reason."""
    for pair in (*file.pairs.moved, *file.pairs.edited):
        old, new = pair.old, pair.statement
        test = test_around(new, or_suite=True) or new.root
        if not old or not old.parent:
            continue
        was_conditional = old.parent.has("if", "handler") and not file.pairs.partner(old.parent)
        if new.has("skip") and was_conditional and new.parent is test:
            sentence, code = "now always skips {}, and not only under {}", [old.parent.heading]
        elif old.has("skip.sometimes") and new.has("skip.sometimes") and _is_wider(old, new):
            sentence, code = "skips {} in more cases: {} became {}", [*contrast(old.text, new.text)]
        else:
            continue
        yield file.flag("weakens-test", new.line, sentence, test.name or whole_file, *code)


def _is_wider(old: Statement, new: Statement) -> bool:
    gained = Counter(new.tokens) - Counter(old.tokens)
    is_inverted = any(b"unless" in name.lower() or b"assume" in name for name in new.callees)
    return not is_inverted and any(token in (*OR, b"True", b"true") for token in gained)


def _is_for_the_file(mark: Statement) -> bool:
    outer = [each for each in mark.ancestors() if each.parent]
    return not mark.is_a("annotation") and all(
        each.has("if", "list") or _is_set_up(each) for each in outer
    )


def _is_on_a_new_case(file: PairedFile, mark: Statement, old: Statement | None) -> bool:
    table = mark.parent if mark.has("item") and not old else None
    before = file.pairs.partner(table) if table and table.has("cases") else None
    if not table or not before:
        return False
    rows = [each for each in before.children if each.has("item")]
    gone = (set(filter(is_literal, flat(row))) for row in rows if not file.pairs.partner(row))
    was_a_row = any(values <= set(flat(mark)) for values in gone)
    return bool(rows) and len(table.children) > len(rows) and not was_a_row


def _is_new(file: PairedFile, test: Statement, effect: str, is_conditional: bool) -> bool:
    """Whether the test loses no mark that the new one would only reword."""
    edited = (pair.old for pair in file.written_in(file.around(test.lines)) if pair.old)
    lost = [
        old
        for old in (*file.gone_in(test.lines), *edited)
        if (test_around(old, True) or old.root) is test or not test.parent or test.has("suite")
    ]
    found = {role for role in _EFFECTS for old in lost if _marks(old, role)}
    if effect == "expects.panic" and any(old.has("assertion") for old in lost):
        return False
    return not found or (effect in ("skip", "only") and effect not in found and not is_conditional)


def _is_set_up(function: Statement) -> bool:
    names = (function.name, *function.callees[:1])
    is_automatic = any(b"autouse" in each.text for each in function.annotations)
    return is_automatic or any(map(_SET_UP.match, names))


def _is_in_helper(mark: Statement) -> bool:
    """Whether it is in a function that, unlike a test or a set-up, need not run."""
    function = mark.function
    if test_around(mark) or not function.has("function"):
        return False
    return not is_test(function) and not _is_set_up(function)


def _flag(file: PairedFile, mark: Statement, effect: str, test: Statement, name: bytes) -> Flag:
    phrase = next(iter(_marks(mark, effect)), mark.whole)
    condition = _condition(mark, effect, test)
    sentence, strength = _UNDER_A_CONDITION[effect] if condition else _EFFECTS[effect]
    if mark.has("cases") or (mark.parent and mark.parent.is_a("annotation")):
        sentence = sentence.replace("{}", "a case of {}", 1) if not mark.has("title") else sentence
    code = (name, _shown(condition or mark))[: sentence.count("{}")]
    flag = file.flag("weakens-test", phrase.line, sentence, *code, strength=strength)
    return replace(flag, mark=b"".join(phrase.tokens).partition(b")")[0])


def _condition(mark: Statement, effect: str, test: Statement) -> Statement | None:
    """What makes a skip or an expected failure hold only in some cases."""
    if effect not in _UNDER_A_CONDITION:
        return None
    if effect == "expects.failure" and b"mark.xfail" in mark.text and _XFAIL_IF.search(mark.text):
        return mark
    inside = (each for each in mark.ancestors() if each.span[0] > test.span[0] or not test.parent)
    return next((each for each in inside if each.has("if", "handler")), None)


def _shown(mark: Statement) -> bytes:
    return mark.text if mark.is_a("annotation") else mark.heading
