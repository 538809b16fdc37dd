"""Pool the rounds of review on one change into one inspection."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from qa_gate.errors import InputError, suggest
from qa_gate.inspection.records.record import (
    MAX_FINDINGS,
    MAX_REVIEWERS,
    Defect,
    Record,
    Sample,
    is_bot,
    person,
)


class PoolingError(InputError):
    """A key that is right in its own record, but does not fit the other rounds."""

    def __init__(self, path: str, key: str, cause: str) -> None:
        super().__init__(f"{path}: `{key}`: {cause}")
        self.path, self.key, self.cause = path, key, cause


class Round(NamedTuple):
    """What the estimators need of one round. Defects known from earlier rounds are left out."""

    reviewers: int
    returning: int
    """How many of the reviewers took part in an earlier round."""
    found: int
    counts: tuple[int, ...]
    frequencies: tuple[int, ...] | None
    """The defects found by exactly 1, 2, ... reviewers; None in a summary."""
    independent: bool
    share_read: float = 1
    depths: tuple[tuple[int, float], ...] = ()
    """Unless all read everything: numbers of readers, each with the share that so many read."""
    sightings: tuple[tuple[int, int], ...] = ()
    """With `depths`, for each defect: how many read its place, and how many of them found it."""


class Finding(NamedTuple):
    defect: Defect
    finders: frozenset[str]
    fixed: bool

    @property
    def readers(self) -> frozenset[str]:
        """Where the reading was shared out, those who could have found it."""
        return self.finders.union(map(person, self.defect.read_by))


@dataclass(frozen=True)
class Inspection:
    """All rounds on one change, earliest first."""

    names: tuple[str, ...]
    records: tuple[Record, ...]
    rounds: tuple[Round, ...]
    reviewers: Mapping[str, str]
    """Each person, with their name as it was first written."""
    counts: tuple[int, ...]
    findings: tuple[Finding, ...] | None
    """None if a round gives only a summary."""
    found: int
    escapes: int
    true_total: int | None
    domain: str | None
    technique: str | None
    changed_lines: int | None
    expected_defects: float | None = None
    is_pull_request: bool = False

    @property
    def name(self) -> str:
        return self.names[-1]

    @property
    def sample(self) -> Sample | None:
        """The part of a release that it speaks for. Rounds may overlap, so it is the largest."""
        samples = (record.sample for record in self.records if record.sample)
        return max(samples, key=lambda sample: sample.share_of_risk, default=None)

    @property
    def team_size(self) -> int:
        return len(self.counts)

    @property
    def bots(self) -> int:
        return sum(map(is_bot, self.reviewers))

    @property
    def independent(self) -> bool:
        return all(each.independent for each in self.rounds)

    @property
    def is_shared_out(self) -> bool:
        return any(each.depths for each in self.rounds)

    @property
    def unfixed(self) -> int | None:
        return None if self.findings is None else len(self.open_defects)

    @property
    def open_defects(self) -> list[Defect]:
        """Those that are neither fixed nor accepted."""
        return [
            each.defect for each in self.findings or () if not (each.fixed or each.defect.accepted)
        ]

    @property
    def frequencies(self) -> tuple[int, ...] | None:
        """The defects found by exactly 1, 2, ... people over all rounds."""
        if self.findings is None:
            return None
        sizes = Counter(len(each.finders) for each in self.findings)
        return tuple(sizes[size] for size in range(1, self.team_size + 1))

    def was_to_read(self, paths: Collection[str]) -> bool:
        """A release review cannot have missed what lies in files that it was not to read."""
        read = {file.path for record in self.records for file in record.files}
        return not (self.sample and read) or not read.isdisjoint(paths)

    def without_claims(
        self, changed_lines: int | None, expected_defects: float | None, domain: str | None = None
    ) -> "Inspection":
        """Drop all by which a record could choose its own history or prior; the caller says."""
        return replace(
            self,
            true_total=None,
            domain=domain,
            technique=None,
            changed_lines=changed_lines,
            expected_defects=expected_defects,
        )


def record_name(path: str) -> str:
    """What `follows` calls the record in this file."""
    return re.sub(r"(?i)\.ya?ml$", "", re.split(r"[/\\]", path)[-1])


def pool_rounds(records: Mapping[str, Record]) -> list[Inspection]:
    """Join the records, given by path, that `follows` links. Drafts are left out."""
    paths = {record_name(path): path for path in records}
    chains: dict[str, list[tuple[int, str]]] = {}
    for path, record in records.items():
        if not record.is_draft:
            first, depth = _first_round(path, records, paths)
            chains.setdefault(first, []).append((depth, path))
    return [pool({path: records[path] for _, path in sorted(chain)}) for chain in chains.values()]


def _first_round(
    path: str, records: Mapping[str, Record], paths: Mapping[str, str]
) -> tuple[str, int]:
    seen = {path}
    while (follows := records[path].follows) is not None:
        earlier = paths.get(record_name(follows))
        if earlier is None:
            mend = suggest(follows, [name for name in paths if paths[name] != path])
            mend = mend if mend.endswith("?") else "name a record in the same folder"
            raise PoolingError(path, "follows", f"there is no record {follows!r}; {mend}")
        if earlier in seen:
            raise PoolingError(
                path, "follows", "it goes in a circle; remove it from the first round"
            )
        seen.add(path := earlier)
    return path, len(seen)


def pool(records: Mapping[str, Record]) -> Inspection:
    """Pool these rounds, in the order given.

    A defect listed again in a later round, with the same title and file, counts once.
    """
    reviewers: dict[str, str] = {}
    summarised: Counter[str] = Counter()
    findings: list[Finding] = []
    rounds = []
    for record in records.values():
        names = record.reviewers or [f"reviewer {n + 1}" for n in range(len(record.counts))]
        team = [person(name) for name in names]
        returning = sum(member in reviewers for member in team)
        for member, name in zip(team, names, strict=True):
            reviewers.setdefault(member, name.strip())
        if record.counts:
            summarised.update(dict(zip(team, record.counts, strict=True)))
            found, counts, frequencies, new = record.found_count, record.counts, None, []
        else:
            new = _add_findings(findings, record)
            sizes = [len(each.finders) for each in new]
            found, counts = len(new), tuple(sum(m in each.finders for each in new) for m in team)
            frequencies = tuple(sizes.count(size + 1) for size in range(len(team)))
        depths = _depths(record)
        rounds.append(
            Round(
                len(team),
                returning,
                found,
                counts,
                frequencies,
                record.independent,
                record.share_read,
                depths,
                tuple((len(each.readers), len(each.finders)) for each in new if depths),
            )
        )

    listed = tuple(records.values())
    found = sum(each.found for each in rounds)
    summarised.update(member for each in findings for member in each.finders)
    if found > MAX_FINDINGS or len(reviewers) > MAX_REVIEWERS:
        limit = f"{MAX_FINDINGS:,} findings or {MAX_REVIEWERS} reviewers"
        raise PoolingError([*records][-1], "follows", f"the rounds are over the limit of {limit}")
    escapes = sum(len(record.escapes) for record in listed)
    risks = [each.expected_defects for each in listed if each.expected_defects is not None]
    return Inspection(
        names=tuple(records),
        records=listed,
        rounds=tuple(rounds),
        reviewers=reviewers,
        counts=tuple(summarised[member] for member in reviewers),
        findings=None if any(record.counts for record in listed) else tuple(findings),
        found=found,
        escapes=escapes,
        true_total=_true_total(records, found),
        domain=next((plain_label(r.domain) for r in reversed(listed) if r.domain), None),
        technique=next((plain_label(r.technique) for r in reversed(listed) if r.technique), None),
        changed_lines=max((record.changed_lines or 0 for record in listed), default=0) or None,
        expected_defects=max(risks, default=None),
        is_pull_request=any(record.pull_request for record in listed),
    )


def _depths(record: Record) -> tuple[tuple[int, float], ...]:
    risks: dict[int, float] = defaultdict(float)
    for part in record.parts:
        if part.expected_defects:
            risks[len(set(map(person, part.read_by)))] += part.expected_defects
    if risks.keys() == {len(record.reviewers)}:
        return ()
    return tuple((readers, risk / sum(risks.values())) for readers, risk in sorted(risks.items()))


def _true_total(records: Mapping[str, Record], found: int) -> int | None:
    stated = [(r.true_total, path) for path, r in records.items() if r.true_total is not None]
    total, path = max(stated, default=(None, ""))
    if total is not None and total < found:
        cause = f"{total} is below the {found} defects found; count those of all rounds"
        raise PoolingError(path, "true_total", cause)
    return total


def _add_findings(findings: list[Finding], record: Record) -> list[Finding]:
    """Add a round's defects to those known, and return the new ones."""
    known = {
        (plain_label(each.defect.title), each.defect.file): n for n, each in enumerate(findings)
    }
    new = []
    for defect in record.defects:
        finders = frozenset(map(person, defect.found_by))
        fixed = defect.fixed or bool(defect.fixed_in)
        index = (
            known.get((plain_label(defect.title), defect.file)) if known and defect.title else None
        )
        if index is None:
            findings.append(Finding(defect, finders, fixed))
            new.append(findings[-1])
        else:
            findings[index] = Finding(defect, finders | findings[index].finders, fixed)
    return new


def plain_label(text: str) -> str:
    """A domain, technique or title without the differences that typing makes."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
