"""Cheap tests on a file's hunks, which spare a parse. They hold no words of their own."""

from qa_gate.change.comparison import Comparison
from qa_gate.git.patches import Hunk
from qa_gate.source.kinds import is_test
from qa_gate.source.languages.spelling import spelling

_SWITCHES = ("skip", "only", "expects", "retry")


def changes_code(file: Comparison) -> bool:
    """Whether it changes more than comments and layout. A comment may also enclose old code."""
    edit = file.file.edit
    return not edit or edit.changes_code or file.old.keys.count(b"") != file.new.keys.count(b"")


def may_weaken_a_test(file: Comparison) -> bool:
    """Most changes to tests only add whole tests, which can weaken nothing without a switch."""
    if not file.file.file.old_blob:
        return bool(spelling(file.language, "only", "skip.hook").search(file.new.content))
    return not all(_only_adds_tests(file, hunk) for hunk in file.hunks)


def _only_adds_tests(file: Comparison, hunk: Hunk) -> bool:
    text = hunk.new_text
    if hunk.old_text.strip() or spelling(file.language, *_SWITCHES).search(text):
        return False
    # Where a name makes a test, a second one of that name may replace the first.
    heading = text.lstrip().partition(b"\n")[0]
    is_unique = b"(" not in heading or file.new.content.count(heading) == 1
    return is_unique and is_test("", text)
