"""Which of a file's changed statements belong to each of its units."""

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.pairing import Pair
from qa_gate.change.unit import lines_in


def pairs_by_unit(change: AnalysedChange, file: AnalysedFile) -> list[list[Pair]]:
    """In the order of its units. What comes from another file counts as added."""
    found: list[list[Pair]] = [[] for _ in file.units]
    if not file.edit:
        return found
    at_base, at_head, outside = dict[int, int](), dict[int, int](), None
    # A function comes before those inside it, which then take their lines from it.
    for number, unit in enumerate(file.units):
        at_base |= dict.fromkeys(lines_in(unit.deleted_spans), number)
        if not unit.name:
            outside = number
        elif not unit.deleted:
            at_head |= dict.fromkeys(range(unit.start_line, unit.end_line + 1), number)
    pairs = change.pairing.file(file.path)
    for pair in (*pairs.written, *pairs.moved, *(Pair(old, None) for old in pairs.gone)):
        statement = pair.statement
        owner = (at_head if pair.new else at_base).get(statement.line)
        if (
            owner is None
            and pair.new
            and not (statement.function.parent or statement.has("function"))
        ):
            owner = outside
        if owner is not None:
            found[owner].append(pair)
    return found
