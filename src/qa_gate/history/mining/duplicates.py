"""Recognise a fix that history already holds, as a cherry-pick or a backport."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from qa_gate.history.mining.placing import PlacedChange
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.mining.tracing import trace
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change, position_of
from qa_gate.patterns import regex

_PICKED = regex(r"(?:cherry[- ]picked from|backport of)(?: commit)? ([0-9a-f]{40})", re.I)


class Counted(NamedTuple):
    """A change, and the defect that it adds to history if no earlier copy of it did."""

    change: Change
    """No longer a fix, if it is a copy of one."""
    weights: dict[int, float]
    """Each origin's share of its defect."""
    marks: list[int]
    """Hashes of its patch and its commits, by which a later copy of it is recognised."""


def counted_once(placed_change: PlacedChange, history: History, rules: MiningRules) -> Counted:
    if not placed_change.change.fix_reason:
        return Counted(placed_change.change, {}, [])
    weights = trace(placed_change, history, rules.references)
    own, of_original = _marks(placed_change, weights)
    if history.has_fix_marked(of_original):
        return Counted(placed_change.change._replace(fix_reason=None), {}, own)
    return Counted(placed_change.change, weights, own)


def _marks(fix: PlacedChange, origins: Iterable[int]) -> tuple[list[int], list[int]]:
    """Its own marks, and those that its original would bear."""
    edits = [placed for placed in fix.edits if placed.changes_code]
    files = [placed.parent and placed.parent.file for placed in edits]
    changed = [(placed.edit.deleted, placed.edit.added) for placed in edits]
    # The same patch against another origin mends a defect that came back.
    patch = _mark(
        files,
        [hunk.section for placed in edits for hunk in placed.edit.diff.hunks],
        [zlib.crc32(b"\n".join(lines.values())) for edit in changed for lines in edit],
        sorted({position_of(origin) for origin in origins}),
    )
    own, copied = [patch], [patch]
    work = fix.step.work
    own += [_mark(commit.hash) for commit in (fix.step.commit, *work)]
    if len(work) == 1:
        commit = work[0]
        picked = [_mark(name) for name in _PICKED.findall(commit.message)]
        authored = _mark(commit.author, commit.author_time, commit.subject, files)
        own += [*picked, authored]
        copied += [*picked, _mark(commit.hash)]
        # Scripts make unrelated commits within a second; a copy is committed after it was written.
        if commit.time != commit.author_time:
            copied.append(authored)
    return own, copied


def _mark(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=7).digest())
