"""A file of tests is renamed so that no runner finds it, or a snapshot changes alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from qa_gate.change.analysed import AnalysedFile
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.statements import contrast
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.source.kinds import Kind, is_test
from qa_gate.source.kinds.collection import is_snapshot, stops_being_collected
from qa_gate.text import counted

_NEW_LAYOUT = 3
"""A change that renames more files of tests, and edits a config, gives them a new layout."""


def uncollected(files: Sequence[AnalysedFile]) -> Iterator[Flag]:
    renamed = [
        file
        for file in files
        if len(file.file.blobs) == 2
        and stops_being_collected(file.file.old_path, file.path)
        and is_test(file.file.old_path, file.old or b"")
    ]
    configures = any(file.kind in (Kind.CONFIG, Kind.DEPENDENCIES) for file in files)
    if len(renamed) > _NEW_LAYOUT and configures:
        return
    for file in renamed:
        sentence = "was {}, and the usual runner does not collect it under its new path"
        yield Flag(
            "weakens-test", file.path, 1, sentence, (file.file.old_path,), None, Strength.STRONG
        )


def changed_snapshots(files: Sequence[AnalysedFile], excuses: Excuses) -> Iterator[Flag]:
    snapshots = [file for file in files if is_snapshot(file.path)]
    edited = [file for file in snapshots if len(file.file.blobs) == 2]
    others = (file for file in files if file.kind is Kind.TEST and file not in snapshots)
    if not edited or any(others) or excuses.product_changes:
        return
    if any(excuses.explain(hunk.old_text, hunk.new_text) for hunk in edited[0].hunks):
        return
    flags = [flag for file in edited if (flag := _first_difference(file))]
    if len(flags) > 1:
        more = f"; also in {counted(len(flags) - 1, 'other file')}"
        flags[0] = replace(flags[0], sentence=flags[0].sentence + more)
    yield from flags[:1]


def _first_difference(file: AnalysedFile) -> Flag | None:
    for hunk in file.hunks:
        # The first line names the tool, and an entry that is only added checks more.
        is_header = hunk.old_start == 1 and b"napshot v" in hunk.old_text
        if (
            hunk.old_text.strip()
            and hunk.old_text.split() != hunk.new_text.split()
            and not is_header
        ):
            sentence = "changes a snapshot, and no product code: {} "
            sentence += "became {}" if hunk.new_text.strip() else "is gone"
            quoted = tuple(map(excerpt, filter(None, contrast(hunk.old_text, hunk.new_text))))
            line = max(1, hunk.new_start - (not hunk.new_count))
            return Flag("weakens-test", file.path, line, sentence, quoted, None, Strength.CLEAR)
    return None
