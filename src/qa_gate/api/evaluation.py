"""Cross-validate models on tables of metrics."""

from collections.abc import Sequence
from pathlib import Path

from qa_gate.evaluation.crossvalidation import cross_validate
from qa_gate.evaluation.protocol import Protocol
from qa_gate.evaluation.study import Study, summarise
from qa_gate.evaluation.tables import Columns, read_tables
from qa_gate.history.progress import Progress, no_progress

__all__ = ["Columns", "Protocol", "Study", "evaluate"]


def evaluate(
    paths: Sequence[Path],
    columns: Columns,
    protocol: Protocol,
    *,
    jobs: int = -1,
    progress: Progress = no_progress,
) -> Study:
    """Mende and Koschke's method on each table, with `jobs` processes; -1 is one for each core."""
    tables = read_tables(paths, columns)
    # A table that is too small is refused now, not after an hour's work on the others.
    for table in tables:
        protocol.folds_for(table)
    results = [
        result for table in tables for result in cross_validate(table, protocol, jobs, progress)
    ]
    return summarise(protocol, tables, results)
