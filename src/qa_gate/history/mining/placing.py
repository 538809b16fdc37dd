"""Place a diff in its history: whose change it is, whether it is a fix, and each file's past.

Mining and ranking both go through here, so a change looks the same to the model in either.
"""

from dataclasses import dataclass
from typing import Literal

from qa_gate.git.mainline import Step
from qa_gate.history.edits import Digest, Edit, with_entries
from qa_gate.history.fixes.detection import Conventions, DiffShape, fix_reason
from qa_gate.history.fixes.messages import title_of
from qa_gate.history.fixes.titles import DeclaredType
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.history import History
from qa_gate.history.store.origins import Origins
from qa_gate.history.store.records import Change, Version
from qa_gate.source.kinds import Kind, PathRules, content_kind

_HEADER_LINES = 20
_TITLE_LENGTH = 200
_REFORMAT_FILES = 10
_SWEEP_FILES = 50
# A reformat keeps this many lines for each that it changes, and adds little more than it deletes.
_KEPT_FOR_EACH_CHANGED, _MOST_GROWTH = 4, 1.5
# The share of files that are new in an import, and that swap line for line in a mass rename.
_IMPORTED_SHARE, _SWAPPED_SHARE = 0.98, 0.8


@dataclass(slots=True)
class PlacedEdit:
    """An edit, with what history knows of the file that it edits."""

    edit: Edit
    parent: Version | None
    """The version that it edits; None for a new file."""
    old_origins: Origins
    is_code: bool

    @property
    def changes_code(self) -> bool:
        return self.is_code and self.edit.changes_code


@dataclass(frozen=True)
class PlacedChange:
    step: Step
    change: Change
    edits: list[PlacedEdit]


def place_change(step: Step, digest: Digest, history: History, rules: MiningRules) -> PlacedChange:
    edits = [place_edit(edit, history, rules.paths) for edit in digest.edits]
    code = [placed.edit for placed in edits if placed.changes_code]
    shape = DiffShape(
        files=len(code),
        added=sum(len(edit.added) for edit in code),
        deleted=sum(len(edit.deleted) for edit in code),
        new_files=sum(not edit.diff.file.old_blob for edit in code),
        tests_changed=digest.tests_changed,
    )
    conventions = Conventions.unpacked(history.conventions())
    role = _role(step, edits, shape, rules)
    title = title_of(step.commit.message, step.branch_messages)[:_TITLE_LENGTH]
    reason = None
    if _lists(rules.forced_fixes, step):
        reason, role = "listed as a fix in the config", "work"
    elif role == "work" and code and not _lists(rules.forced_out, step):
        if digest.notes:
            (digest,) = with_entries(history.objects, [digest])
        reason = _fix_reason(step, shape, digest.entry, conventions, rules)
    if role == "work":
        conventions = conventions.after(title)
    change = Change(
        position=history.position + 1,
        commit=step.commit.hash,
        on_main_line=step.on_main_line,
        role=role,
        time=step.commit.time,
        author=step.signature,
        experience=history.experience(step.signature),
        helpers="\n".join(step.helpers),
        title=title,
        fix_reason=reason,
        commits=len(step.work),
        files=shape.files,
        added=shape.added,
        deleted=shape.deleted,
        tests_changed=shape.tests_changed,
        conventions=conventions.packed(),
    )
    return PlacedChange(step, change, edits)


def may_be_fix(
    step: Step, entry: DeclaredType | None, conventions: Conventions, rules: MiningRules
) -> bool:
    """Whether any diff would make it one, so that only then the whole of its diff is needed."""
    if _lists(rules.forced_fixes, step):
        return True
    return not step.only_carries and any(
        _fix_reason(step, DiffShape(1, 1, 0, 0, tests_changed), entry, conventions, rules)
        # A changed test speaks for a fix, unless the title is about fixing a test.
        for tests_changed in ((True, False) if _speaks_of_tests(step) else (True,))
    )


def _speaks_of_tests(step: Step) -> bool:
    return any("test" in commit.message.lower() for commit in (step.commit, *step.merged))


def _fix_reason(
    step: Step,
    shape: DiffShape,
    entry: DeclaredType | None,
    conventions: Conventions,
    rules: MiningRules,
) -> str | None:
    return fix_reason(
        step.commit.message,
        branch_messages=step.branch_messages,
        author=step.signature,
        shape=shape,
        entry=entry,
        conventions=conventions,
        patterns=rules.fix_patterns,
    )


def place_edit(edit: Edit, history: History, paths: PathRules) -> PlacedEdit:
    file, hunks = edit.diff.file, edit.diff.hunks
    parent = history.version(file.old_path, file.old_blob) if file.old_blob else None
    is_code = parent.is_code if parent else True
    # Only a file's header tells that it is generated, so the verdict is handed down.
    if hunks and hunks[0].new_start <= _HEADER_LINES and not paths.included(file.path):
        if content_kind(hunks[0].new_text) is not Kind.CODE:
            is_code = False
        elif not is_code and file.blob and content_kind(hunks[0].old_text) is not Kind.CODE:
            is_code = True
    return PlacedEdit(edit, parent, history.origins(parent, file.old_blob), is_code)


def _lists(hashes: tuple[str, ...], step: Step) -> bool:
    return bool(hashes) and any(c.hash.startswith(hashes) for c in (step.commit, *step.merged))


def _role(
    step: Step, edits: list[PlacedEdit], shape: DiffShape, rules: MiningRules
) -> Literal["work", "sweep", "carrier"]:
    if step.only_carries:
        return "carrier"
    if any(commit.hash in rules.sweeps for commit in (step.commit, *step.merged)):
        return "sweep"
    if len(edits) < _REFORMAT_FILES or not step.commit.parents:
        return "work"
    reformatted = sum(len(placed.edit.reformatted) for placed in edits)
    reformat = (
        reformatted >= _KEPT_FOR_EACH_CHANGED * shape.added
        and shape.added <= _MOST_GROWTH * shape.deleted
    )
    if reformat and sum(bool(placed.edit.reformatted) for placed in edits) >= _REFORMAT_FILES:
        return "sweep"
    if shape.files < _SWEEP_FILES:
        return "work"
    imported = shape.new_files >= _IMPORTED_SHARE * shape.files
    one_for_one = sum(len(placed.edit.added) == len(placed.edit.deleted) for placed in edits)
    return "sweep" if imported or one_for_one >= _SWAPPED_SHARE * len(edits) else "work"
