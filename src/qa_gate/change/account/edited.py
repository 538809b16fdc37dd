"""Say what an edited statement does differently, as before and after."""

from collections.abc import Iterator, Sequence

from qa_gate.change.account.quoting import (
    heading,
    is_balanced,
    listed_after,
    quote,
    spelling,
    target,
    value,
)
from qa_gate.change.account.records import Said, Swap, Weight
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Phrase, Statement
from qa_gate.text import QUOTED_LETTERS, contrast, quoted

Run = tuple[int, int, int, int]
"""Where some tokens start and stop, before and after."""

_MOST_RUNS = 4
"""A statement that differs in more places is written anew."""
_CLOSE = 3
"""Runs with no more tokens between them are told as one."""
_FEWEST_TOKENS = 4
"""On both sides together. A lone operator or number says nothing without what is around it."""
_AT_A_GLANCE = 32
"""In letters. Two longer quotes are too much to compare, so less of them is shown."""
_SHORT_TEST = 45
"""In letters. A part of a condition makes sense only with what is around it."""
_CONNECTIVES = frozenset(b"&& || and or".split())
_OPERATOR_LETTERS = b"+-*/%<>=!&|^~?"
_SUBTLE_WORDS = _CONNECTIVES | frozenset(b"not true false True False TRUE FALSE".split())


def swaps_of(old: Statement, new: Statement, runs: Sequence[Run]) -> list[Swap]:
    if not runs:
        sides = contrast(spelling(old.whole), spelling(new.whole))
        return [Swap(*sides, "{} is now grouped as {}".format(*sides), "other", Weight.SUBTLE)]
    stretches = _stretches(old, new, runs)
    sayings = {each: _Edit(old, new, each, stretches).said() for each in stretches}
    return [
        Swap(_joined(lost), _joined(gained), *said, (_spelt(lost), _spelt(gained)))
        for stretch, said in sayings.items()
        for a, b, c, d in runs
        if stretch[0] <= a and b <= stretch[1] and stretch[2] <= c and d <= stretch[3]
        for lost, gained in _by_name(Phrase(old, a, b), Phrase(new, c, d))
    ]


def _stretches(old: Statement, new: Statement, runs: Sequence[Run]) -> list[Run]:
    """The runs, joined where they stand close or where one opens a bracket that the next closes."""
    joined = [runs[0]]
    for run in runs[1:]:
        a, b, c, d = joined[-1]
        is_open = not (is_balanced(old.tokens[a:b]) and is_balanced(new.tokens[c:d]))
        if is_open or run[0] - b <= _CLOSE or len(runs) > _MOST_RUNS:
            joined[-1] = a, run[1], c, run[3]
        else:
            joined.append(run)
    return joined


def _by_name(old: Phrase, new: Phrase) -> list[tuple[Phrase, Phrase]]:
    """Two names that are replaced side by side are two swaps."""
    if len(old.tokens) != len(new.tokens) or not all(map(is_name, old.tokens + new.tokens)):
        return [(old, new)]
    return [(_token(old, step), _token(new, step)) for step in range(len(old.tokens))]


def _token(phrase: Phrase, step: int) -> Phrase:
    return Phrase(phrase.statement, phrase.start + step, phrase.start + step + 1)


def _joined(run: Phrase) -> str:
    """Which of two commas goes with a new argument is a matter of chance."""
    return b" ".join(run.tokens).strip(b", ").decode(errors="replace")


def _spelt(run: Phrase) -> str:
    """Empty in a line that no grammar reads, whose tokens are the lexer's and not as written."""
    is_known = run.tokens and run.statement.content.phrases
    return spelling(run).strip(b", ").decode(errors="replace") if is_known else ""


class _Edit:
    def __init__(self, old: Statement, new: Statement, run: Run, runs: Sequence[Run]) -> None:
        self._old, self._new, self._runs = old, new, runs
        self._lost, self._gained = Phrase(old, *run[:2]), Phrase(new, *run[2:])
        self._around = [*self._nodes_around(), (old.whole, new.whole)]
        """The nodes that hold the run on both sides, the smallest first."""

    def said(self) -> Said:
        if not self._new.content.phrases:  # a line of a language with no grammar
            message = "{} became {}".format(*contrast(self._old.text, self._new.text))
            return Said(message, "other", Weight.USUAL)
        said = (
            self._of_heading()
            or self._of_condition()
            or self._of_callee()
            or self._of_arguments()
            or self._of_value()
            or Said(self._became(), "other", Weight.USUAL)
        )
        before, after = (b" ".join(b" ".join(s.tokens).split()) for s in (self._lost, self._gained))
        if before == after:  # a quote would hide it
            return Said(f"changes the spaces in {quote(self._gained)}", "value", Weight.USUAL)
        is_type = len(_without_hints(self._new.whole)) <= 1
        if not is_type and _without_hints(self._lost) == _without_hints(self._gained):
            return said._replace(weight=Weight.NONE)
        if self._is_wording():
            said = said._replace(weight=Weight.PLAIN)
        if all(map(_is_subtle, self._lost.tokens + self._gained.tokens)):
            return said._replace(weight=Weight.SUBTLE)
        return said

    def _is_wording(self) -> bool:
        """Whether one text of several words takes the place of another."""
        sides = self._lost, self._gained
        return all(side in side.statement.find("string") and b" " in side.text for side in sides)

    def _nodes_around(self) -> Iterator[tuple[Phrase, Phrase]]:
        _, start, stop = self._lost
        holding = (s for s in self._old.content.phrases if s[0] <= start and stop <= s[1])
        for first, last in sorted(holding, key=lambda span: span[1] - span[0]):
            span = self._at_head(first, is_end=False), self._at_head(last, is_end=True)
            if span in self._new.content.phrases:
                yield Phrase(self._old, first, last), Phrase(self._new, *span)

    def _at_head(self, at: int, is_end: bool) -> int:
        """Where a border between tokens of the base is. One at a run takes that run in."""
        shift = 0
        for a, b, c, d in self._runs:
            if a <= at <= b:
                is_inside = a < at < b or a == b
                return d if (is_end if is_inside else at == b) else c
            if at > b:
                shift = d - b
        return at + shift

    def _sides(self, within: Phrase | None = None) -> tuple[str, str]:
        """Quotes of the least that shows the edit."""
        inside = [pair for pair in self._around if not within or _holds(within, pair[1])]
        inside = inside or self._around[-1:]
        # A list in brackets needs the name before it.
        telling = (
            (old, new)
            for old, new in inside
            if len(old.tokens + new.tokens) >= _FEWEST_TOKENS or _letters(new) > _AT_A_GLANCE
            if not (
                old.tokens[0] in b"([" and old.start and is_name(self._old.tokens[old.start - 1])
            )
        )
        return contrast(*map(spelling, next(telling, inside[-1])))

    def _became(self, where: str = "", within: Phrase | None = None) -> str:
        lost, gained = self._lost, self._gained
        is_long = max(map(_letters, self._around[0])) > _AT_A_GLANCE
        if (
            is_long
            and not (lost.tokens and gained.tokens)
            and _stands_alone(lost.tokens + gained.tokens)
        ):
            where = where or heading(self._new if lost.tokens else self._old)
            if gained.tokens:
                return f"adds {quoted(_spelt(gained))} to {where}"
            return f"drops {quoted(_spelt(lost))} from {where}"
        return "{} became {}".format(*self._sides(within)) + (f" in {where}" if where else "")

    def _of_condition(self) -> Said | None:
        condition = next((c for c in self._new.find("condition") if _holds(c, self._gained)), None)
        was = next((c for c in self._old.find("condition") if _holds(c, self._lost)), None)
        if not condition or not was:
            return None
        lost, gained = self._lost.tokens, self._gained.tokens
        run = lost or gained
        if not (lost and gained) and _CONNECTIVES & {run[0], run[-1]} and is_balanced(run):
            message = f"adds {quote(self._gained)} to the condition {quote(was)}"
            if lost:
                message = f"drops {quote(self._lost)} from the condition {quote(was)}"
            return Said(message, "condition", Weight.SUBTLE if lost else Weight.HIGH)
        tests = {condition, *condition.operands(_CONNECTIVES)}
        short = [
            (old, new)
            for old, new in self._around
            if new in tests and max(_letters(old), _letters(new)) <= _SHORT_TEST
        ]
        if short:
            message = f"now tests {quote(short[-1][1])}, not {quote(short[-1][0])}"
        else:
            inner = self._of_callee() or self._of_arguments()
            message = (
                f"{inner.message if inner else self._became(within=condition)}, in a condition"
            )
        return Said(message, "condition", Weight.HIGH)

    def _of_callee(self) -> Said | None:
        old, new = (
            [callee for callee in side.statement.find("callee") if callee[1:] == side[1:]]
            for side in (self._lost, self._gained)
        )
        if not (old and new):
            return None
        is_error = self._new.is_a("raise") and new[0] == self._new.find("callee")[0]
        verb = "raises" if is_error and self._old.is_a("raise") else "calls"
        return Said(f"now {verb} {quote(new[0])}, not {quote(old[0])}", "callee", Weight.HIGH)

    def _list(self, role: str) -> tuple[Phrase, list[Phrase], list[Phrase]] | None:
        """The innermost name whose brackets hold the run, with what they lose and gain."""
        for sides in self._around:
            names = [
                name
                for side in sides
                for name in side.statement.find(role)
                if name.stop == side.start
            ]
            if len(names) == 2:
                old, new = map(listed_after, names)
                if old is not None and new is not None:
                    return names[1], _without(old, new), _without(new, old)
        return None

    def _of_arguments(self) -> Said | None:
        if not (found := self._list("callee")):
            return None
        callee, lost, gained = quote(found[0]), _listed(found[1]), _listed(found[2])
        if not lost and not gained:
            message = f"passes the arguments of {callee} in another order"
            return Said(message, "argument", Weight.SUBTLE)
        if not gained:
            return Said(f"no longer passes {quoted(lost)} to {callee}", "argument", Weight.HIGH)
        if not lost:
            return Said(f"now also passes {quoted(gained)} to {callee}", "argument", Weight.USUAL)
        if max(len(lost), len(gained)) > _AT_A_GLANCE:
            return Said(self._became(f"the call of {callee}"), "argument", Weight.HIGH)
        message = f"now passes {quoted(gained)} to {callee}, not {quoted(lost)}"
        return Said(message, "argument", Weight.HIGH)

    def _of_heading(self) -> Said | None:
        if not self._new.name:
            return None
        if self._new.has("declaration") and not self._new.children:
            message = self._became(f"the declaration of {quoted(self._new.name)}")
            return Said(message, "parameter", Weight.PLAIN)
        if self._lost.tokens == (self._old.name,) and self._gained.tokens == (self._new.name,):
            return Said(f"was named {quoted(self._old.name)}", "other", Weight.PLAIN)
        if not (found := self._list("name")):
            return Said(self._became("its heading"), "other", Weight.PLAIN)
        lost, gained = _listed(found[1]), _listed(found[2])
        if lost and gained:
            weight = Weight.HIGH if b"=" in lost + gained else Weight.USUAL
            return Said(
                "now takes {1}, not {0}".format(*contrast(lost, gained)), "parameter", weight
            )
        if lost or gained:
            message = f"{'no longer takes' if lost else 'now also takes'} {quoted(lost or gained)}"
            return Said(message, "parameter", Weight.PLAIN)
        return Said("takes its parameters in another order", "parameter", Weight.SUBTLE)

    def _of_value(self) -> Said | None:
        old, new = self._old, self._new
        if old.is_a("exit") or new.is_a("exit"):
            if max(_letters(old.whole), _letters(new.whole)) > QUOTED_LETTERS:
                return Said(self._became(), "exit", Weight.HIGH)
            return Said(f"{heading(old)} became {heading(new)}", "exit", Weight.HIGH)
        name, before, after = target(new), value(old), value(new)
        if not (name and name == target(old) and before and after and _holds(after, self._gained)):
            return None
        if not (_is_node(before) and _is_node(after)):  # as in `int a = 0, b`
            return None
        if max(_letters(before), _letters(after)) > _AT_A_GLANCE:
            return Said(self._became(f"the value of {quoted(name)}", after), "value", Weight.HIGH)
        message = f"now sets {quoted(name)} to {quote(after)}, not {quote(before)}"
        return Said(message, "value", Weight.HIGH)


def _is_node(phrase: Phrase) -> bool:
    return (phrase.start, phrase.stop) in phrase.statement.content.phrases


def _stands_alone(run: Sequence[bytes]) -> bool:
    return is_balanced(run) and run[-1] not in (b".", b"->", b"::", b"(") and run[0] not in b")]"


def _is_subtle(token: bytes) -> bool:
    return not token.strip(_OPERATOR_LETTERS) or token in _SUBTLE_WORDS or token[:1].isdigit()


def _without_hints(run: Phrase) -> list[bytes]:
    hints = {at for hint in run.statement.find("hint") for at in range(hint.start, hint.stop)}
    return [token for at, token in enumerate(run.tokens, run.start) if at not in hints]


def _holds(outer: Phrase, inner: Phrase) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _letters(phrase: Phrase) -> int:
    return len(spelling(phrase))


def _without(phrases: list[Phrase], others: list[Phrase]) -> list[Phrase]:
    left, kept = [each.tokens for each in others], []
    for phrase in phrases:
        if phrase.tokens in left:
            left.remove(phrase.tokens)
        else:
            kept.append(phrase)
    return kept


def _listed(phrases: list[Phrase]) -> bytes:
    return b", ".join(map(spelling, phrases))
