"""A test stays, but its assertions are removed, loosened or no longer reached."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.statements import contrast, is_wiring, only_asks_if_set, only_narrows
from qa_gate.flags.tokens import is_literal, is_string, surplus, words
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.loosening import Loosening, loosening, tolerance_grows
from qa_gate.flags.weakens_test.matchers import Demand, is_for_saying_less, matcher
from qa_gate.flags.weakens_test.tests import (
    EXPECTED,
    Assertion,
    assertions,
    checker_around,
    is_test,
)
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement
from qa_gate.text import counted

_MOST_COMPARED = 50
"""A test that rewrites more assertions is a new test, and matching them takes quadratic time."""
_REWRITTEN = 4
"""With more other statements written, and the product changed, a test is about something new."""
_FEW_EDITS = 2
"""With more other edits in its test, an assertion goes with the steps that it checked."""
_WARNINGS_FAIL = regex(rb"""(?:simplefilter|filterwarnings)\(\s*["']error""")


def weakened_assertions(file: PairedFile, excuses: Excuses) -> Iterator[Flag]:
    for pair in file.pairs.differing:
        old, new = pair.old, pair.statement
        if old and old.name and checker_around(old) is old and checker_around(new) is new:
            if is_test(old) == is_test(new) and not new.has("skip"):
                yield from _Rewrite(file, old, new, excuses).flags()
        elif old and tolerance_grows(old, new):
            sentence, code = "widens a tolerance: {} became {}", contrast(old.text, new.text)
            yield file.flag("weakens-test", new.line, sentence, *code, lost=old.lines)


class _Rewrite:
    """One test, or one helper that asserts, before and after."""

    def __init__(self, file: PairedFile, old: Statement, new: Statement, excuses: Excuses) -> None:
        self._file, self._old, self._new, self._excuses = file, old, new, excuses
        # Reading a suite's own assertions would open every test in it.
        is_read = is_test(old) or not old.has("type") or old.has("function")
        self._before = [each for each in assertions(old) if each.can_fail] if is_read else []
        self._after = assertions(new) if self._before else []
        self._lost = _without(self._before, self._after)
        self._made = _without(self._after, self._before)

    def flags(self) -> Iterator[Flag]:
        """At most one of each sort, since a reviewer then reads the test."""
        if self._before and not self._is_another_test():
            flag = next(self._loosened(), None)
            # A helper's assertions come and go with its callers' needs.
            if not flag and (is_test(self._old) or not self._other_edits):
                flag = self._removed()
            if not flag and is_test(self._old):
                flag = self._unreached()
            yield from filter(None, [flag])

    def _is_another_test(self) -> bool:
        """With another name and another set-up, it only looks like the old one."""
        is_renamed = self._old.name != self._new.name
        return is_renamed and any(each.callees for each in self._other_edits)

    @cached_property
    def _successors(self) -> dict[Assertion, Assertion]:
        """The new assertion that takes the place of each lost one, where one does."""
        if len(self._lost) + len(self._made) > _MOST_COMPARED:
            return {}
        scored = sorted(
            (-self._likeness(old, new), at, place)
            for at, old in enumerate(self._lost)
            for place, new in enumerate(self._made)
        )
        found: dict[Assertion, Assertion] = {}
        for score, at, place in scored:
            old, new = self._lost[at], self._made[place]
            is_trivial = not new.can_fail or new.claim.demand is Demand.EXISTS
            if old not in found and new not in found.values() and (score or is_trivial):
                found[old] = new
        return found

    def _likeness(self, old: Assertion, new: Assertion) -> float:
        is_paired = self._file.pairs.partner(old.statement) is new.statement
        one, other = set(old.claim.tokens) | old.names, set(new.claim.tokens) | new.names
        shared = len(one & other) / len(one | other) if old.names & new.names else 0
        return shared + is_paired / 4

    @cached_property
    def _other_edits(self) -> list[Statement]:
        """What it writes or loses that is no assertion, and no value that one expects."""
        file, own = self._file, {each.statement for each in (*self._before, *self._after)}
        written = (pair.statement for pair in file.written_in(self._new.lines))
        return [
            each
            for each in (*written, *file.gone_in(self._old.lines))
            if not (each in (self._old, self._new) or is_wiring(each))
            and not any(outer in own or _is_expected(outer) for outer in (each, *each.ancestors()))
        ]

    def _loosened(self) -> Iterator[Flag]:
        for old, new in sorted(self._successors.items(), key=lambda pair: pair[0].check.span):
            if (how := loosening(old, new)) and not self._is_excused(how, old, new):
                was, now = old.text, new.text
                if old.tokens == new.tokens:
                    was, now = _differing_operands(old, new)
                strength = Strength.STRONG if how is Loosening.CANNOT_FAIL else Strength.CLEAR
                sentence, code = how.value + ": {} became {}", contrast(was, now)
                yield self._flag(new.statement.line, sentence, code, strength, old)

    def _is_excused(self, how: Loosening, old: Assertion, new: Assertion) -> bool:
        excuses = self._excuses
        if how is not Loosening.CANNOT_FAIL and excuses.is_reworked(self._file):
            return True
        if how is Loosening.EXPECTATION:
            if len(self._lost) != len(self._made):
                return True
            inputs_change = self._other_edits or excuses.set_up_changes(self._file)
            is_turned_round = any(each.key == old.key for each in self._after)
            texts = (b" ".join(chain(*each.operands)) for each in (old, new))
            return bool(inputs_change) or is_turned_round or excuses.explain(*texts)
        spare = [each for each in self._made if each not in self._successors.values()]
        if any(_is_as_strict(each, old) for each in spare):
            return True
        if how in (Loosening.CANNOT_FAIL, Loosening.NOT_AWAITED):
            return False
        if old.claim.kind == "true" and old.names & set(words(new.claim.name).split()):
            return True  # `assertTrue(mock.called)` is `mock.assert_called()`
        fresh, strings = _fresh_names(old, new), b"".join(t for t in old.tokens if is_string(t))
        if new.claim.kind == "type" and any(name in strings for name in new.names - old.names):
            return True  # the name of a type was compared as text
        if len(fresh) > 1 or (fresh and (new.claim.kind == "true" or excuses.product_changes)):
            return True  # it asks about something else
        expects_anew = (t for t in new.claim.tokens if is_string(t) and t[1:-1] not in strings)
        is_new = any(expects_anew) or set(old.operands).isdisjoint(new.operands)
        if how is Loosening.MATCHER and is_new and excuses.product_changes:
            return True  # it follows a new behaviour
        was, now = ([t for e in side for t in _literals(e)] for side in (self._lost, self._made))
        if len(self._lost) != len(self._made) and not surplus(was, now):
            return True  # split into several, or joined into one
        if spare and not surplus(_literals(old), now):
            return True
        is_rewritten = len(self._other_edits) > _REWRITTEN and excuses.product_changes
        dropped = surplus(old.tokens, new.tokens)
        return is_rewritten or excuses.are_retired(dropped) or self._gains_a_helper()

    def _removed(self) -> Flag | None:
        """Only where nothing takes their place. A test that asserts anew is rewritten."""
        if any(each.can_fail for each in self._made) or len(self._other_edits) > _FEW_EDITS:
            return None
        left = {each.key for each in self._after if each.can_fail}
        gone = [
            old
            for old in self._lost
            if old not in self._successors
            and old.key not in left
            and not (left and only_narrows(old.statement))
            and (is_test(self._old) or not only_asks_if_set(old.statement))
        ]
        # A test that still asserts something follows the product. One that does not is gutted.
        if not gone or (left and self._excuses.product_changes) or self._are_taken_over(gone):
            return None
        count = counted(len(gone), "assertion") if left else "every assertion"
        sentence = f"removes {count} from {{}}" + (": {}" if len(gone) == 1 else ", such as {}")
        line = self._file.place_of(gone[0].statement.lines.start)
        strength = Strength.WEAK if left else Strength.STRONG
        return self._flag(line, sentence, [gone[0].text], strength, *gone)

    def _are_taken_over(self, gone: list[Assertion]) -> bool:
        """Whether something new does their work, or they go with what they checked."""
        file, excuses = self._file, self._excuses
        if excuses.is_reworked(file) or self._gains_a_helper():
            return True
        added = [each for each in self._other_edits if each.root is self._new.root]
        if any(each.has("condition", "handler") for each in added):
            return True  # it may check by hand
        statements = [each.statement for each in gone]
        lost = [*statements, *file.gone_in(self._old.lines)]
        return excuses.turn_up(file, statements) or excuses.subject_is_gone(lost)

    def _gains_a_helper(self) -> bool:
        """Whether it has a new call that is no assertion, and may be of a helper that asserts."""
        file, own = self._file, {each.statement for each in self._after}
        written = file.written_in(self._new.lines)
        lost = (*file.gone_in(self._old.lines), *(pair.old for pair in written if pair.old))
        added = (p.statement for p in written if p.statement not in own)
        calls = Counter(name for each in added if _may_assert(each) for name in each.callees[:1])
        return bool(calls - Counter(name for each in lost for name in each.callees))

    def _unreached(self) -> Flag | None:
        """An assertion that always ran now stands in, or after, something new that may skip it."""
        known = {each.tokens for each in self._before}
        stayed = [each for each in self._after if each.tokens in known]
        checks = {each.statement for each in self._after}
        for pair in self._file.written_in(self._new.lines) if stayed else ():
            new = pair.statement
            if pair.old or new in checks or checker_around(new.parent or new) is not self._new:
                continue
            if new.is_a("if") and not new.has("statement") and not self._loses_a_condition():
                inside = [e for e in stayed if new in e.statement.ancestors()]
                is_one_way = sum(not checks.isdisjoint(_all_in(b)) for b in new.branches) == 1
                if inside and is_one_way and len(self._other_edits) <= _REWRITTEN:
                    sentence = "in {}, now checks {} only under {}"
                    return self._flag(new.line, sentence, [inside[0].text, new.heading])
                later = [each for each in stayed if each.statement.span > new.span]
                if later and _only_leaves(new):
                    sentence = "in {}, adds {}, which leaves before {}"
                    return self._flag(new.line, sentence, [new.text, later[0].text])
        return self._never_called(stayed)

    def _loses_a_condition(self) -> bool:
        lost = self._file.gone_in(self._old.lines)
        return any(each.has("if", "skip", "skip.sometimes") for each in lost)

    def _never_called(self, stayed: list[Assertion]) -> Flag | None:
        for each in stayed:
            outer = each.statement.function
            names = [outer.name] if outer.name else [t.text for t in outer.find("target")[:1]]
            is_new = outer is not self._new and not self._file.pairs.partner(outer)
            is_plain = not outer.callees and not outer.annotations
            if is_new and is_plain and names and self._new.text.count(names[0]) == 1:
                sentence = "in {}, moves {} into {}, which nothing calls"
                return self._flag(outer.line, sentence, [each.text, names[0]], Strength.STRONG)
        return None

    def _flag(
        self,
        line: int,
        sentence: str,
        code: "list[bytes] | tuple[bytes, ...]",
        strength: Strength = Strength.CLEAR,
        *lost: Assertion,
    ) -> Flag:
        lines = [each.statement.line for each in lost]
        name = self._old.name
        return self._file.flag(
            "weakens-test", line, sentence, name, *code, strength=strength, lost=lines
        )


def _without(these: list[Assertion], others: list[Assertion]) -> list[Assertion]:
    spare: dict[object, int] = defaultdict(int, Counter(each.key for each in others))
    left = []
    for each in these:
        spare[each.key] -= 1
        if spare[each.key] < 0:
            left.append(each)
    return left


def _differing_operands(old: Assertion, new: Assertion) -> tuple[bytes, bytes]:
    """The definitions that differ, where the assertion itself reads the same."""
    for name, was, now in zip(old.claim.operands, old.operands, new.operands, strict=True):
        if was != now:
            start = b"".join(name) + b" = "
            return start + b"".join(was), start + b"".join(now)
    return old.text, new.text


def _is_expected(statement: Statement) -> bool:
    return any(EXPECTED.search(each.text) for each in statement.find("target")[:1])


def _literals(assertion: Assertion) -> list[bytes]:
    """Its names, if it has none."""
    tokens = assertion.claim.tokens
    return [token for token in tokens if is_literal(token)] or list(tokens)


def _fresh_names(old: Assertion, new: Assertion) -> list[bytes]:
    """What the new one is about and the old one was not, apart from ways to say less."""
    return [
        name
        for name in set(filter(is_name, new.claim.tokens)) - old.names - set(old.tokens)
        if not (name[:1].isupper() or matcher(name).kind or is_for_saying_less(name))
    ]


def _is_as_strict(new: Assertion, old: Assertion) -> bool:
    """Beside the assertion that takes the old one's place, a check of a part is enough."""
    is_strict = (new.claim.demand or Demand.EQUAL) >= min(
        old.claim.demand or Demand.EQUAL, Demand.PART
    )
    return new.can_fail and is_strict and bool(new.names & old.names)


def _may_assert(statement: Statement) -> bool:
    is_a_formality = any(
        b"suppress" in name or b"NotToPerform" in name for name in statement.callees
    )
    if _WARNINGS_FAIL.search(statement.text):
        return True
    is_logged = is_wiring(statement) or statement.callees[:1] in ([b"Log"], [b"Logf"])
    is_a_use = statement.has("target", "mock", "silencer") or b"=" in statement.tokens[:3]
    return not (is_a_formality or is_logged or is_a_use)


def _all_in(branch: list[Statement]) -> Iterator[Statement]:
    return (inner for each in branch for inner in each.walk())


def _only_leaves(choice: Statement) -> bool:
    """Whether its branch ends the test, or one round of it, and reports nothing."""
    body = [each for branch in choice.branches[:1] for each in branch]
    is_quiet = not any(each.has("assertion", "raise", "skip") for each in _all_in(body))
    is_plain = bool(body) and body[-1].is_a("jump") and not body[-1].names
    is_plain = is_plain and body[-1].tokens[0] != b"break"
    return is_plain and is_quiet and is_test(choice.function)
