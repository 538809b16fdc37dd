"""Join a deleted statement to the new one that does its job, however little they share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from qa_gate.change.account.quoting import target
from qa_gate.change.account.whole import Partner
from qa_gate.change.pairing import Pair
from qa_gate.source.statements import Statement


def with_replacements(pairs: Sequence[Pair], partner: Partner) -> list[Pair]:
    """The two must be the only ones in their block to set that name, leave or call that way."""
    jobs: dict[Hashable, tuple[list[Statement], ...]] = defaultdict(lambda: ([], []))
    for old, new, _ in pairs:
        statement = None if old and new else old or new
        if statement and statement.parent and not statement.children and (job := _job(statement)):
            block = statement.parent if new else partner(statement.parent)
            if block and partner(block):
                jobs[block, job][bool(new)].append(statement)
    joined = [Pair(old[0], new[0]) for old, new in jobs.values() if len(old) == 1 == len(new)]
    taken = {side for pair in joined for side in pair[:2]}
    return [pair for pair in pairs if pair.statement not in taken] + joined


def _job(statement: Statement) -> Hashable:
    if statement.is_a("exit"):
        return "exit"
    return target(statement) or tuple(statement.callees[:1])
