"""Follow one duty along every path through its function, to see what each exit does about it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import takewhile

from qa_gate.flags.skips_cleanup.duties import Duty, is_release
from qa_gate.flags.statements import is_log
from qa_gate.patterns import regex
from qa_gate.source import flow
from qa_gate.source.calls import ACCESS, Tokens, assigned, bare, calls_in, words_of
from qa_gate.source.statements import Statement

_KEEPS = regex(
    rb"add|append|push|insert|set|put|register|attach|store|send|\w*queue|own|take|link|adopt"
    rb"|wrap|submit|spawn|start|schedule"
)


class Status(Enum):
    ABSENT = auto()
    HELD = auto()
    IN_DOUBT = auto()
    """Under a test of whether the acquisition worked."""
    HANDED_ON = auto()
    RELEASED = auto()


State = frozenset[tuple[Status, Statement | None]]
"""One entry for each way to get here, with the jump that it came by."""
_UNREACHED: State = frozenset()


@dataclass
class Outcomes:
    early: dict[Statement, set[Status]] = field(default_factory=lambda: defaultdict(set))
    last: set[Status] = field(default_factory=set)
    """Where the function ends if it takes no early exit."""
    last_exits: list[Statement] = field(default_factory=list)


def follow(duty: Duty, body: Sequence[Statement], macros: frozenset[bytes]) -> Outcomes:
    outcomes = _Walk(duty, body, macros, is_only_lent=False).outcomes
    if duty.is_value and Status.RELEASED in outcomes.last:
        # It releases it in the end, so what it does on the way there gives nothing away.
        return _Walk(duty, body, macros, is_only_lent=True).outcomes
    return outcomes


def _become(state: State, new: Status, *old: Status) -> State:
    return frozenset((new if status in old else status, by) for status, by in state)


def _through(jump: Statement, state: State) -> State:
    return frozenset((status, by or jump) for status, by in state)


class _Walk:
    def __init__(
        self, duty: Duty, body: Sequence[Statement], macros: frozenset[bytes], is_only_lent: bool
    ) -> None:
        self._duty, self._macros, self._is_only_lent = duty, macros, is_only_lent
        self.outcomes = Outcomes()
        self._waiting: dict[bytes | Statement | None, State] = defaultdict(frozenset)
        """What jumps have sent to a label, to the end of a loop or a switch, or out of `_round`."""
        self._results = {target for target, _ in assigned(duty.acquisition)}
        """The variables that still say whether the acquisition worked."""
        self._is_deferred = False
        self._around = list(duty.acquisition.ancestors())
        loop = next(
            filter(flow.is_loop, takewhile(lambda e: e is not body[0].parent, self._around)), None
        )
        is_inside = loop and all(loop in each.ancestors() for each in duty.releases)
        self._round = loop if is_inside else None
        """The loop in each round of which it is taken and released."""
        self._leave(None, self._block(body, frozenset({(Status.ABSENT, None)})))

    def _leave(self, way_out: Statement | None, state: State) -> None:
        for status, by in state:
            taken = by or way_out
            if taken and not self._is_last(taken):
                self.outcomes.early[taken].add(status)
            else:
                self.outcomes.last.add(status)
                self.outcomes.last_exits += filter(None, [taken])

    def _is_last(self, way_out: Statement) -> bool:
        """Whether no condition stands between the acquisition and it."""
        parent = next(each for each in way_out.ancestors() if not flow.label_of(each))
        return bool(flow.jump_of(way_out)) and parent in self._around

    def _block(self, block: Sequence[Statement], state: State) -> State:
        """The state after these statements, of which any may be a clause of their parent."""
        finals = list(filter(flow.is_finally, block))
        was_deferred = self._is_deferred
        if is_covered := any(map(self._releases, (e for f in finals for e in f.walk()))):
            self._is_deferred = True
            state = _become(state, Status.RELEASED, Status.HELD)
        entry = seen = state
        others = _UNREACHED
        for statement in block:
            if statement in finals:
                state, others = self._block(statement.children, state | others), _UNREACHED
            elif flow.is_alternative(statement):
                start = seen if statement.has("handler") and not statement.has("if") else entry
                others |= self._statement(statement, start)
                if statement is block[0] or flow.is_switch(statement.parent or statement):
                    state = _UNREACHED
            else:
                state = self._statement(statement, state)
                seen |= state
        if is_covered:
            self._is_deferred = was_deferred
        return state | others

    def _statement(self, statement: Statement, state: State) -> State:
        if label := flow.label_of(statement):
            state |= self._waiting.pop(label, _UNREACHED)
        if not state:
            return state
        if flow.runs_elsewhere(statement) or flow.first_token(statement) == b"defer":
            return self._deferring(statement, state)
        is_test = self._tests_acquisition(statement)
        state = self._effect(statement, state)
        inside = _become(state, Status.IN_DOUBT, Status.HELD) if is_test else state
        subject = self._duty.subject
        is_its_own_error = subject and any(c.receiver == subject for c in calls_in(statement))
        if flow.may_return(statement, self._macros) and not is_its_own_error:
            self._leave(statement, inside)
        if jump := flow.jump_of(statement):
            self._jump(statement, jump, state)
            return _UNREACHED
        if not statement.children:
            return state
        after = self._block(statement.children, inside) | self._waiting.pop(statement, _UNREACHED)
        if is_test:
            after = frozenset(
                (Status.HELD if s is Status.IN_DOUBT and not by else s, by) for s, by in after
            )
        if statement is self._round:
            self._leave(None, after)
            return state | self._waiting.pop(None, _UNREACHED)
        is_clause = flow.is_alternative(statement) and not statement.children[0].has("if")
        return after | state if flow.may_be_skipped(statement) and not is_clause else after

    def _deferring(self, statement: Statement, state: State) -> State:
        """Code that runs later releases it for every exit from here on, or may keep it."""
        inside = list(statement.walk())
        if any(map(self._releases, inside)):
            self._is_deferred = True
            return _become(state, Status.RELEASED, Status.HELD, Status.IN_DOUBT)
        if self._duty.is_value and any(self._places(each.tokens) for each in inside):
            state = _become(state, Status.HANDED_ON, Status.HELD)
        state = self._effect(statement, state)
        if flow.jump_of(statement) == b"return":
            self._leave(statement, state)
            return _UNREACHED
        return state

    def _jump(self, statement: Statement, jump: bytes, state: State) -> None:
        if statement.has("raise") and self._is_handled(statement):
            return
        if jump == b"return":
            self._leave(statement, state)
        elif jump == b"goto":
            self._waiting[statement.tokens[-1]] |= _through(statement, state)
        elif jump != b"end":
            around = statement.ancestors()
            ends = (
                e for e in around if flow.is_loop(e) or (jump == b"break" and flow.is_switch(e))
            )
            target = next(ends, None)
            if target and target is self._round and jump == b"break":
                self._waiting[None] |= _through(statement, state)
            elif target and target is self._round:
                self._leave(statement, state)
            elif target:
                self._waiting[target] |= state

    def _is_handled(self, raising: Statement) -> bool:
        """Whether a handler after it, which may catch it, releases the thing."""
        later = (each for outer in raising.ancestors() for each in outer.children)
        handlers = (each for each in later if each.has("handler") and flow.is_alternative(each))
        return any(
            self._releases(each)
            for handler in handlers
            if handler.span[0] > raising.span[0] and handler.parent is not handler.root
            for each in handler.walk()
        )

    def _effect(self, statement: Statement, state: State) -> State:
        duty = self._duty
        if statement is duty.acquisition:
            status = Status.RELEASED if self._is_deferred else Status.HELD
            return frozenset((status, by) for _, by in state)
        if statement.span[0] > duty.acquisition.span[0]:
            targets = {target for target, _ in assigned(statement)}
            self._results -= targets
            is_about_it = (
                duty.is_value and self._is_next(statement) and self._places(statement.tokens)
            )
            if is_about_it and all(len(call.arguments) == 1 for call in calls_in(statement)):
                self._results |= targets  # as in `error = error_of(handle)`
        if self._releases(statement):
            return _become(state, Status.RELEASED, Status.HELD, Status.IN_DOUBT, Status.HANDED_ON)
        if self._hands_on(statement):
            return _become(state, Status.HANDED_ON, Status.HELD)
        return state

    def _releases(self, statement: Statement) -> bool:
        if statement in self._duty.releases:
            return True
        subject = self._duty.subject
        for call in filter(is_release, calls_in(statement)):
            about = [bare(each) for each in (call.receiver, *call.arguments)]
            if subject and subject in about and self._duty.is_value:
                return True
        return False

    def _hands_on(self, statement: Statement) -> bool:
        """Whether someone else may now answer for it."""
        subject, tokens = self._duty.subject, statement.tokens
        calls = list(calls_in(statement))
        if self._is_on_the_way_out(statement) and not is_log(statement):
            # Only this exit runs it, so it may well be the clean-up by another name.
            for call in calls:
                about = [bare(each) for each in (call.receiver, *call.arguments)]
                is_owner = any(each and each == subject[: len(each)] for each in about)
                if (subject and subject in about) or (
                    is_release(call) and (is_owner or not call.arguments or not subject)
                ):
                    return True
        if not self._duty.is_value or not (places := self._places(tokens)):
            return False
        if any(target == subject for target, _ in assigned(statement)):
            return True
        whole = [at for at in places if tokens[at + len(subject) :][:1] not in _PARTS]
        if statement.has("exit", "item") or flow.first_token(statement) in (b"go", b"yield"):
            return bool(whole)
        if self._is_only_lent and statement.parent in self._around:
            return False
        if whole and statement in self._duty.wrappers:
            return True
        for at in whole:
            inside = [call for call in calls if call.start < at < call.stop]
            if any(_KEEPS.fullmatch(word) for call in inside for word in words_of(call.name)):
                return True
            if not inside and not statement.has("condition"):
                return True
        return False

    def _is_on_the_way_out(self, statement: Statement) -> bool:
        parent = statement.parent
        if not parent or parent in self._around:
            return False
        branch = [each for each in parent.children if each.slot == statement.slot]
        return not statement.children and bool(flow.jump_of(branch[-1]))

    def _tests_acquisition(self, statement: Statement) -> bool:
        duty, tokens = self._duty, statement.tokens
        if statement is duty.acquisition:
            return True
        if statement.span[0] < duty.acquisition.span[0]:
            return False
        if not (statement.has("if") or flow.is_switch(statement) or not statement.children):
            return False
        reassigned = {target for target, _ in assigned(statement)}
        tested = (self._results - reassigned) | ({duty.subject} if duty.is_value else set())
        is_next = self._is_next(statement)
        calls = list(calls_in(statement))
        for each in tested:
            for at in _places(each, tokens):
                # Right after it, as `IS_ERR(p)` or `p.ok()` does, a call of nothing else tests it.
                used = [c for c in calls if c.start <= at < c.stop]
                if is_next and all(len(c.arguments) <= (c.start < at) for c in used):
                    return True
                if not used and (
                    each != duty.subject or tokens[at + len(each) :][:1] not in _PARTS
                ):
                    return True
        return False

    def _is_next(self, statement: Statement) -> bool:
        acquisition = self._duty.acquisition
        return statement.parent is acquisition.parent and statement.index == acquisition.index + 1

    def _places(self, tokens: Tokens) -> list[int]:
        return _places(self._duty.subject, tokens)


_PARTS = frozenset((token,) for token in (*ACCESS, b"["))
"""What follows a variable where only a part of it is meant."""


def _places(subject: Tokens, tokens: Tokens) -> list[int]:
    return [
        at
        for at, token in enumerate(tokens)
        if subject and token == subject[0] and tokens[at : at + len(subject)] == subject
        if not at or tokens[at - 1] not in ACCESS
    ]
