"""Join a deleted statement to the new one that does its job, however little they share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from qa_gate.change.account.quoting import target
from qa_gate.change.account.whole import Partner
from qa_gate.change.pairing import Pair
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement


def with_replacements(pairs: Sequence[Pair], partner: Partner) -> list[Pair]:
    return _joined(_joined(pairs, partner, _job), partner, _shape)


def _joined(
    pairs: Sequence[Pair], partner: Partner, by: Callable[[Statement], Hashable]
) -> list[Pair]:
    """The two must be the only ones in their block that are alike in that way."""
    jobs: dict[Hashable, tuple[list[Statement], ...]] = defaultdict(lambda: ([], []))
    for old, new, _ in pairs:
        statement = None if old and new else old or new
        if statement and statement.parent and not statement.children and (job := by(statement)):
            block = statement.parent if new else partner(statement.parent)
            if block and partner(block):
                jobs[block, job][bool(new)].append(statement)
    joined = [Pair(old[0], new[0]) for old, new in jobs.values() if len(old) == 1 == len(new)]
    taken = {side for pair in joined for side in pair[:2]}
    return [pair for pair in pairs if pair.statement not in taken] + joined


def _shape(statement: Statement) -> Hashable:
    """An assignment of one name to another, which a rename may leave nothing of."""
    shape = tuple(b"" if is_name(token) else token for token in statement.tokens)
    return shape if target(statement) and not statement.callees else None


def _job(statement: Statement) -> Hashable:
    if statement.is_a("exit"):
        return "exit"
    return target(statement) or tuple(statement.callees[:1])
