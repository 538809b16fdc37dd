"""What a function takes and gives up again, learned from the function itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from qa_gate.flags.statements import is_log
from qa_gate.patterns import regex
from qa_gate.source import flow
from qa_gate.source.calls import Call, Tokens, assigned, bare, calls_in, words_of
from qa_gate.source.statements import Statement

# One exit is too few to learn from, so there the name must say that the call gives something up.
_ENDS_A_VALUE = (
    rb"\w{0,3}free\w{0,8}|\w?close\w{0,6}|release|destroy|dispose|unref|x?decref|cleanup|deinit"
    rb"|fini|munmap|cancel|rollback|stop|disconnect|shutdown|recycle"
)
_ENDS_A_STATE = rb"end|leave|exit|pop|finish|done|restore|resume|enable|commit|put"
_TAKEN_BY_UN = rb"un(?:lock|register|map|block|pin|subscribe|mount|load|hold|bind|use|watch)"
_FREES = regex(_ENDS_A_VALUE)
_RELEASES = regex(b"|".join((_ENDS_A_VALUE, _ENDS_A_STATE, _TAKEN_BY_UN)))
_TAKES = regex(
    rb"\w{0,4}lock|acquire|open|start|begin|enter|push|init|initialize|setup|ref|incref|hold|get"
    rb"|connect|save|pause|suspend|disable|retain|borrow|create|\w?alloc"
)
_FINDS = regex(
    rb"container|entry|elem|first|last|next|head|top|front|find|lookup|peek|cast|current"
)
_ASKS = regex(rb"is|has|can|should|closed|closer|closest|freeze")
_TELLS = regex(rb"write|print\w*|log|error|warn\w*|report|fail|message|notify|emit|set")
"""What several exits do before they leave, to tell of it and not to tidy up."""
_OPPOSITES = {(b"true", b"false"), (b"++", b"--"), (b"+=", b"-=")}
_SIGN = regex(
    rb"(?i)free|close|release|destroy|dispose|ref\b|clean|deinit|fini|cancel|rollback|stop|"
    rb"disconnect|shutdown|recycle|delete|un[a-z]{3}|end|leave|exit|pop|done|restore|resume|"
    rb"enable|commit|put|false|--|-="
)
_CALL_LINE = regex(rb"(?m)^[ \t]*([\w$@.:>-]+\(.*)$")
_EXITS_TO_LEARN_FROM = 2
_MOST_DUTIES = 40


@dataclass
class Duty:
    acquisition: Statement
    acquired: bytes
    release: bytes
    """Both as they are written."""
    subject: Tokens
    """The variable or field that they are about, if any."""
    is_value: bool = False
    """Whether it is a thing that can be handed on, unlike a lock that is held."""
    may_be_kept: bool = False
    """Whether a function may well keep it on success, and release it only on failure."""
    releases: set[Statement] = field(default_factory=set)
    wrappers: set[Statement] = field(default_factory=set)
    """What makes another thing of it, which is then released in its place."""


def may_have_duties(text: bytes) -> bool:
    """A cheap test of a function's text."""
    return bool(_SIGN.search(text)) or any(
        n > 1 for n in Counter(_CALL_LINE.findall(text)).values()
    )


def is_release(call: Call) -> bool:
    words = words_of(call.name)
    return any(map(_RELEASES.fullmatch, words)) and not any(map(_ASKS.fullmatch, words))


def duties_of(body: Sequence[Statement]) -> list[Duty]:
    everything = [each for top in body for each in top.walk()]
    own = list(_own(body))
    habits = _before_exits(body, own)
    calls = {each: list(calls_in(each)) for each in everything}
    duties: dict[tuple[Statement, Tokens], Duty] = {}
    for release in everything:
        earlier = [each for each in own if each.span[0] < release.span[0]]
        for duty in _ended_by(release, earlier, calls, release.tokens in habits):
            duty = duties.setdefault((duty.acquisition, duty.subject), duty)
            duty.releases.add(release)
        if len(duties) > _MOST_DUTIES:
            break
    for duty in duties.values():
        last = max(each.span[0] for each in duty.releases)
        duty.wrappers = {
            other.acquisition
            for other in duties.values()
            if other.is_value and other.subject != duty.subject
            if all(each.span[0] > last for each in other.releases)
        }
    return [duty for duty in duties.values() if not duty.acquisition.has("closes", "cleanup")]


def _own(block: Sequence[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        if not flow.runs_elsewhere(statement):
            yield from _own(statement.children)


def _before_exits(body: Sequence[Statement], own: list[Statement]) -> set[Tokens]:
    """The calls that stand last before several exits. Whatever their names, they tidy up."""
    ends = [each for each in own if flow.jump_of(each) == b"return" and each.index]
    last = [each.siblings[each.index - 1] for each in ends]
    if not flow.jump_of(body[-1]):
        last.append(body[-1])
    counts = Counter(each.tokens for each in last if not each.children and not is_log(each))
    return {tokens for tokens, count in counts.items() if count >= _EXITS_TO_LEARN_FROM}


def _ended_by(
    release: Statement, earlier: list[Statement], calls: dict[Statement, list[Call]], is_habit: bool
) -> Iterator[Duty]:
    if release.has("cleanup") and flow.first_token(release) == b"delete":
        yield from _values(bare(release.tokens[-1:]), quote(release), earlier, calls)
    if not release.children:
        yield from _switched_back(release, earlier)
    if release.has("loop"):  # its `end(items)` is a bound
        return
    for call in calls[release]:
        is_whole = call.stop - call.start >= len(release.tokens) - 1 and not release.has("exit")
        is_learned = is_habit and is_whole and not any(map(_TELLS.fullmatch, words_of(call.name)))
        # In `span.start() + span.end()`, it is only a value.
        is_done = (call.start <= 1 and call.stop >= len(release.tokens) - 1) or call.arguments
        if not (is_learned or is_release(call)) or (call.name == b"end" and not is_done):
            continue
        takers = [each for statement in earlier for each in calls[statement]]
        takers = [each for each in takers if _pairs_with(each, call, is_learned)]
        for taker in takers:
            subject = next(filter(None, _subjects(call)), ())
            yield Duty(taker.statement, taker.text, call.text, subject, may_be_kept=True)
        if takers and not call.arguments:  # it is held from `lock.acquire()`, not once it is made
            continue
        is_named = any(map(_FREES.fullmatch, words_of(call.name)))
        # With more arguments it does some work, as `editRelease(client, repo, id, fields)` does.
        if len(call.arguments) <= (2 if is_named else 1) and (is_named or is_learned):
            for subject in filter(None, _subjects(call)[:1]):
                yield from _values(subject, call.text, earlier, calls)


def _subjects(call: Call) -> list[Tokens]:
    """What a release may be about, the likeliest first."""
    arguments = [bare(each) for each in reversed(call.arguments)]
    return arguments or [bare(call.receiver) or ((call.name,) if not call.receiver else ())]


def _values(
    subject: Tokens, release: bytes, earlier: list[Statement], calls: dict[Statement, list[Call]]
) -> Iterator[Duty]:
    """The statements that give a variable what a call returns, or let a call fill it."""
    for statement in earlier:
        values = [start for target, start in assigned(statement) if target == subject]
        for call in calls[statement]:
            is_result = any(_is_value_at(call, start) for start in values)
            is_filled = (b"&", *subject) in call.arguments and not is_result
            is_heeded = not is_filled or _takes(call) or statement.has("if", "target")
            if (
                (is_result or is_filled)
                and is_heeded
                and not is_release(call)
                and not _only_finds(call)
            ):
                # A field has an owner, who may release it after a failure. And a call that
                # neither opens nor creates may fill a variable only with an error's text.
                may_be_kept = len(subject) == 1 and (is_result or _takes(call))
                yield Duty(statement, call.text, release, subject, True, may_be_kept)
                break
        else:
            if any(statement.tokens[start : start + 1] == (b"new",) for start in values):
                yield Duty(statement, quote(statement), release, subject, True, len(subject) == 1)


def _is_value_at(call: Call, start: int) -> bool:
    """Whether only a cast or a word such as `await` stands between the `=` and the call."""
    between = call.statement.tokens[start : call.start]
    return call.start >= start and (
        len(between) <= 1 or between[:: len(between) - 1] == (b"(", b")")
    )


def _only_finds(call: Call) -> bool:
    """What it returns has an owner already, or holds nothing yet."""
    words = words_of(call.name)
    return any(map(_FINDS.fullmatch, words)) or call.name.endswith(b"_INIT") or words == [b"make"]


def _takes(call: Call) -> bool:
    return any(map(_TAKES.fullmatch, words_of(call.name)))


def _pairs_with(taker: Call, release: Call, is_learned: bool) -> bool:
    """Whether they are about the same things, and their names differ in one word."""
    if taker.receiver != release.receiver or taker.name == release.name:
        return False
    if any(each not in taker.arguments for each in release.arguments):
        return False
    before, after = words_of(taker.name), words_of(release.name)
    taken = [word for word in before if word not in after]
    given = [word for word in after if word not in before]
    if len(given) != 1 or not 1 <= len(taken) <= 2:
        return False
    if given[0] in (b"un" + taken[0], b"de" + taken[0]):
        return True
    if any(map(_TAKES.fullmatch, taken)) and _RELEASES.fullmatch(given[0]):
        return (given[0] == b"put") == (b"get" in taken)
    is_one_family = len(after) > 1 and taker.arguments == release.arguments
    return is_learned and is_one_family and not taker.statement.has("target", "if", "loop")


def _switched_back(release: Statement, earlier: list[Statement]) -> Iterator[Duty]:
    """As `self.busy = False` after `self.busy = True`. A local dies with its function."""
    lowered = [token.lower() for token in release.tokens]
    if not any(off in lowered for _, off in _OPPOSITES) or release.has("exit"):
        return
    is_field = any(a in (b".", b"->") or b.startswith(b"@") for a, b in pairwise([b"", *lowered]))
    if not (is_field or release.callees):
        return
    for statement in earlier:
        if len(statement.tokens) != len(lowered) or statement.children:
            continue
        pairs = zip(map(bytes.lower, statement.tokens), lowered, strict=True)
        differing = [(on, off) for on, off in pairs if on != off]
        is_opposite = len(differing) == 1 and differing[0] in _OPPOSITES
        if is_opposite and statement.parent in set(release.ancestors()):
            yield Duty(statement, quote(statement), quote(release), ())


def quote(statement: Statement) -> bytes:
    return statement.heading.rstrip(b"; \r")
