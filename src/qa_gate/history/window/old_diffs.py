"""Diff the steps before a window: of most, only what they did to the followed files."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from qa_gate.git.diffs import changed_paths, diff_changes
from qa_gate.git.mainline import Step
from qa_gate.git.objects import Objects
from qa_gate.git.patches import PathChange
from qa_gate.history.edits import Digest, digest_of, with_entries
from qa_gate.history.fixes.detection import Conventions
from qa_gate.history.fixes.entries import declared_types, notes_among
from qa_gate.history.fixes.titles import DeclaredType
from qa_gate.history.mining.miner import has_side
from qa_gate.history.mining.placing import may_be_fix
from qa_gate.history.mining.rules import MiningRules
from qa_gate.workers import CORES, map_on_cores

_SECONDS_A_STEP = 0.0015
_SMALLEST_BATCH, _LARGEST_BATCH = 60, 300


class Request(NamedTuple):
    step: Step
    conventions: bytes
    files: dict[str, PathChange]
    """What it did to each followed file."""


class Answer(NamedTuple):
    may_be_fix: bool
    """Then all of its diff decides, and each file gets the digest of that."""
    digests: dict[str, tuple[Digest, Digest]]
    """For each followed file. The second is from a carrier's other parent."""


def answers_to(
    requests: Sequence[Request], objects: Objects, rules: MiningRules
) -> Iterator[Answer]:
    size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, len(requests) // (4 * CORES)))
    jobs = [(requests[at : at + size], objects, rules) for at in range(0, len(requests), size)]
    return chain.from_iterable(map_on_cores(_answer, jobs, len(requests) * _SECONDS_A_STEP))


def _answer(requests: Sequence[Request], objects: Objects, rules: MiningRules) -> list[Answer]:
    wholes = changed_paths(objects, [_against(each.step, 1) for each in requests])
    doubts = _doubts(requests, wholes, objects, rules)
    carriers = [each for each in requests if has_side(each.step)]
    paths = sorted({file.path for each in carriers for file in each.files.values()})
    from_sides = iter(changed_paths(objects, [_against(each.step, 2) for each in carriers], paths))
    listings: list[list[PathChange]] = [[]]

    def listed(files: list[PathChange]) -> int:
        if not files:
            return 0
        listings.append(files)
        return len(listings) - 1

    numbers = []
    for (step, _, files), changed, doubt in zip(requests, wholes, doubts, strict=True):
        whole = listed(changed) if doubt else 0
        side = next(from_sides) if has_side(step) else []
        numbers.append(
            {
                path: (
                    whole or listed(_unpaired(file)),
                    listed([s for s in side if s.path == file.path]),
                )
                for path, file in files.items()
            }
        )
    digests = with_entries(
        objects, list(map(digest_of, diff_changes(objects, rules.paths, listings)))
    )
    return [
        Answer(
            doubt,
            {path: (digests[first], digests[second]) for path, (first, second) in own.items()},
        )
        for doubt, own in zip(doubts, numbers, strict=True)
    ]


def _doubts(
    requests: Sequence[Request],
    changed: Sequence[list[PathChange]],
    objects: Objects,
    rules: MiningRules,
) -> list[bool]:
    """Whether each may be a fix, by its message or else by its changelog entries."""

    def may_be(request: Request, entry: DeclaredType | None) -> bool:
        return may_be_fix(request.step, entry, Conventions.unpacked(request.conventions), rules)

    by_message = [may_be(each, None) for each in requests]
    notes = [
        [] if doubt or each.step.only_carries else notes_among(paths)
        for each, paths, doubt in zip(requests, changed, by_message, strict=True)
    ]
    entries = declared_types(objects, notes)
    return [
        doubt or bool(entry and may_be(each, entry))
        for each, entry, doubt in zip(requests, entries, by_message, strict=True)
    ]


def _against(step: Step, parents: int) -> list[str]:
    return [step.commit.hash, *step.commit.parents[:parents]]


def _unpaired(file: PathChange) -> list[PathChange]:
    """A rename as git lists it before it is paired."""
    if file.path == file.old_path:
        return [file]
    gone = file._replace(path=file.old_path, mode="", blob="")
    return [gone, file._replace(old_path=file.path, old_mode="", old_blob="")]
