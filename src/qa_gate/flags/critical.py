"""A critical path changed."""

from collections.abc import Iterator, Sequence

from qa_gate.change.analysed import AnalysedChange
from qa_gate.config import Config
from qa_gate.flags.flag import Flag
from qa_gate.source.kinds import path_matcher


def critical_flags(change: AnalysedChange, config: Config) -> Iterator[Flag]:
    for file in change.matching(config.paths.critical):
        line = min((span[0] for unit in file.units for span in unit.changed_spans), default=1)
        if file.file.old_path != file.path:
            yield Flag(
                "critical",
                file.path,
                line,
                "was renamed from {}; one is a critical path",
                (file.file.old_path,),
            )
        else:
            yield Flag(
                "critical",
                file.path,
                line,
                "is a critical path" + (", and is deleted" if not file.file.blob else ""),
            )


def idle_patterns(paths: Sequence[str], config: Config) -> Iterator[str]:
    for pattern in config.paths.critical:
        if not any(map(path_matcher([pattern.removeprefix("!")]), paths)):
            yield f"paths.critical: {pattern} matches no file. Check its spelling."
