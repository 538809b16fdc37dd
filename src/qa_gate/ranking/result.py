"""What a ranking says. Renderers and the gate read these; nothing here talks to git."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from qa_gate.change.account.mechanical import Mechanical
from qa_gate.change.excerpts import Excerpt
from qa_gate.change.unit import Unit
from qa_gate.errors import lacking_versions
from qa_gate.flags.flag import Flag
from qa_gate.links import Links
from qa_gate.ranking.budget import is_small, reading_cost

_REPEATS = 3
"""From so many flags of one wording, a report shows the first and counts the others."""
_MOST_ROWS, _MOST_ROWS_OF_A_RELEASE = 5, 20
_MOST_CHANGES, _MOST_BEYOND = 10, 8
_LEAST_RISK_FOR_A_ROW = 0.1
"""As a share of the first row's."""
_FEWEST_MECHANICAL_LINES, _LEAST_MECHANICAL_SHARE = 8, 0.02
"""A reader sees at once that fewer lines are the same, and gains nothing by a smaller part."""


@dataclass(frozen=True)
class PastFix:
    commit: str
    date: date
    subject: str


@dataclass(frozen=True, order=True)
class UnitEdit:
    """One thing that a unit does differently."""

    line: int
    """At head, where the code is or was."""
    message: str


class Place(NamedTuple):
    """Tells a unit from the others of its ranking."""

    path: str
    line: int
    name: str
    deleted: bool


def place_of(path: str, unit: "Unit | RankedUnit") -> Place:
    return Place(path, unit.start_line, unit.name, unit.deleted)


@dataclass(frozen=True)
class RankedUnit:
    """One changed function or, with an empty name, a file's changed lines outside functions."""

    path: str
    name: str
    start_line: int
    end_line: int
    """Lines at head; at the base for a deleted function."""
    changed_lines: tuple[tuple[int, int], ...]
    """Inclusive ranges at head. A deletion counts as the line where it happened."""
    deleted: bool
    effort: int
    expected_defects: float
    density: float
    risk_share: float
    selected: bool
    beyond_budget: Literal["main risk", "critical"] | None
    """Why to read this unit although the budget did not select it."""
    reasons: tuple[str, ...]
    drivers: tuple[tuple[str, float], ...] = ()
    """Each group of features, and the factor by which it moved the score from a typical unit's."""
    lines: int = 1
    """The lines of code to read: added and deleted or, in a whole tree, all of them."""
    priority: float = 0
    """What units are ordered by: expected defects over a cost that counts effort and lines."""
    declares: tuple[str, ...] = ()
    """Outside functions: the constants, classes, types or tables that changed."""
    trivial: bool = False
    """Imports, bare declarations or a one-line wrapper: not worth a row of its own."""
    base_line: int | None = None
    """How far the base's file has got at the first changed line, which GitLab's links need."""
    after_imports: int = 0
    """Outside functions: the first added line that is no import."""
    mechanical: bool = False
    """Whether it is only moved, laid out anew, annotated, or changed like several other places."""
    written_by: tuple[str, ...] = ()
    """In a release: the commits of the merged changes behind its lines, the largest share first."""
    cited_fix: str | None = None
    """The commit of the past fix that its reasons may name."""
    readers: tuple[str, ...] = ()
    """Those of the team who are to read it, each on their own."""
    edits: tuple[UnitEdit, ...] = ()
    """In the order of the code. `reasons` has those that tell the most."""
    recent_fixes: int = 0
    """The fixes of the past year whose lines it still has."""

    @property
    def assignee(self) -> str | None:
        return self.readers[0] if self.readers else None

    @property
    def reading_cost(self) -> float:
        return reading_cost(self.effort, self.lines)

    @property
    def place(self) -> Place:
        return place_of(self.path, self)

    @property
    def first_line(self) -> int:
        """Where to start reading, and a line on which a host lets one comment."""
        # A function that takes the place of others has their gap before its start.
        own = (start for start, end in self.changed_lines if self.deleted or end >= self.start_line)
        first = next(own, self.changed_lines[0][0] if self.changed_lines else self.start_line)
        return max(1, first, self.after_imports)


@dataclass(frozen=True)
class RankedFile:
    path: str
    old_path: str | None
    """Where a renamed file was at the base."""
    effort: int
    effort_from: Literal["complexity", "lines"]
    expected_defects: float
    density: float
    risk_share: float
    past_defects: int
    past_fixes: tuple[PastFix, ...]
    """The latest few of them, newest first."""
    experts: tuple[str, ...]
    """Names of people who know the changed code, without the change's own authors."""
    selected: bool
    reasons: tuple[str, ...]
    units: tuple[RankedUnit, ...]
    deleted: bool = False
    lines: int = 1
    priority: float = 0
    expertise: tuple[float, ...] = ()
    """How well each of `experts` knows it. It serves only to compare them."""

    @property
    def riskiest(self) -> RankedUnit:
        """Where to start: a function, unless most of the file's risk is outside them."""
        functions = [unit for unit in self.units if unit.name]
        in_functions = 2 * sum(unit.risk_share for unit in functions) > self.risk_share
        return _riskiest_first(functions if in_functions else list(self.units))[0]


@dataclass(frozen=True)
class SkippedFile:
    path: str
    reason: str
    product: bool = False
    """Whether its change may alter the product, so that the gate counts it."""


@dataclass(frozen=True)
class FixRate:
    """The shares of past changes here to which a fix was traced within a year."""

    similar: float
    """Of those as risky as this one."""
    usual: float


@dataclass(frozen=True)
class MergedChange:
    """One of the changes that make up a release."""

    commit: str
    date: date
    subject: str
    author: str
    pull_request: int | None
    risk_share: float
    """That of its lines which are still in the release."""
    fixed_by: tuple[PastFix, ...]
    """The release's own fixes that were traced to it."""


@dataclass(frozen=True)
class EarlierRelease:
    tag: str
    changes: int
    risk: float


@dataclass(frozen=True)
class Release:
    changes: tuple[MergedChange, ...]
    """The riskiest first."""
    risk: float
    """The sum over its changes, from their diffs alone. It serves only to compare releases."""
    earlier: tuple[EarlierRelease, ...]
    """The latest first. Empty with too few to compare."""

    @cached_property
    def by_commit(self) -> dict[str, MergedChange]:
        return {change.commit: change for change in self.changes}

    @property
    def followed_by_fixes(self) -> list[MergedChange]:
        return [change for change in self.changes if change.fixed_by]

    @property
    def riskier_than(self) -> int:
        return sum(each.risk < self.risk for each in self.earlier)


class Shares(NamedTuple):
    """How much of a change some units are."""

    effort: float
    lines: float
    risk: float


@dataclass(frozen=True)
class Ranking:
    base: str | None
    """The merge base; None when the whole tree was ranked."""
    head: str
    uncommitted: bool
    """Whether work in the work tree was ranked on top of head."""
    range: str
    """The range in words, such as "everything since release v1.2.0"."""
    model: str
    adapted: bool
    """False when there was too little history, and the starting model ranked alone."""
    history_changes: int
    history_fixes: int
    budget: float
    risk_percentile: float | None
    """The percentage of `compared_changes` recent changes that were less risky."""
    compared_changes: int
    changed_lines: int
    files: tuple[RankedFile, ...]
    skipped: tuple[SkippedFile, ...]
    unread: tuple[str, ...] = ()
    """Files of which the clone lacks old versions, so that their past is incomplete."""
    flags: tuple[Flag, ...] = ()
    """The strongest first."""
    notes: tuple[str, ...] = ()
    """What was asked for and could not be checked."""
    unmeasured: tuple[str, ...] = ()
    """Files with changed code that no coverage report measures."""
    fix_rate: FixRate | None = None
    """None where history cannot support the figure, as for a young repository or a release."""
    release: Release | None = None
    team: tuple[str, ...] = ()
    """Those among whom the reading is divided."""
    excerpts: Mapping[Place | Flag, Excerpt] = field(default_factory=dict, repr=False)
    """The code of the flags and of the units to read, if it was asked for."""
    links: Links | None = None
    """To the repository's host, if its remote names one."""
    mechanical: tuple[Mechanical, ...] = ()
    """What is the same as before, the largest part first."""
    diff_lines: int = 0
    """The diff's lines of product code, with those that only move, and without imports."""
    all_mechanical: bool = False
    """Whether the parts in `mechanical`, and imports, are all that it does to product code."""
    repository: str = ""
    """Its name, for a page. It is set with `excerpts`."""

    @property
    def warnings(self) -> list[str]:
        return [*lacking_versions(self.unread), *self.notes]

    @cached_property
    def units(self) -> list[RankedUnit]:
        return [unit for file in self.files for unit in file.units]

    @property
    def experts(self) -> list[str]:
        """Those of all its files, with those who know most of the change first."""
        totals: dict[str, float] = {}
        for file in self.files:
            for name, expertise in zip(file.experts, file.expertise, strict=False):
                totals[name] = totals.get(name, 0) + expertise
        return sorted(totals, key=lambda name: -totals[name])

    @cached_property
    def by_path(self) -> dict[str, RankedFile]:
        return {file.path: file for file in self.files}

    @cached_property
    def riskiest_files(self) -> list[RankedFile]:
        """The order in which a whole tree is shown."""
        return sorted(self.files, key=lambda file: (-file.expected_defects, file.path))

    @cached_property
    def effort(self) -> int:
        return sum(file.effort for file in self.files)

    @property
    def expected_defects(self) -> float:
        return sum(file.expected_defects for file in self.files)

    @property
    def small(self) -> bool:
        """Whether to read it all."""
        return is_small(self.effort, self.changed_lines)

    @property
    def selected(self) -> list[RankedUnit]:
        """Most expected defects first, so that a trivial edit never heads the list."""
        return _riskiest_first([unit for unit in self.units if unit.selected])

    @property
    def beyond_budget(self) -> list[RankedUnit]:
        return _riskiest_first([unit for unit in self.units if unit.beyond_budget])

    @cached_property
    def to_read(self) -> list[RankedUnit]:
        """A small change whole; otherwise the selection and what lies beyond the budget."""
        small = self.small
        return _riskiest_first([u for u in self.units if small or u.selected or u.beyond_budget])

    @property
    def is_change(self) -> bool:
        """A release and a whole tree are too large to read, so they list only their selection."""
        return bool(self.base and not self.release)

    @cached_property
    def read_first(self) -> list[RankedUnit]:
        """The rows of a table. In a change, no place that is left out is riskier."""
        if not self.base:
            return [file.riskiest for file in self.riskiest_files[:_MOST_ROWS]]
        if self.is_change:
            units = _riskiest_first([unit for unit in self.units if not unit.mechanical])
        else:
            units = [unit for unit in self.to_read if not unit.trivial] or self.to_read[:1]
        if self.release:
            return units[:_MOST_ROWS_OF_A_RELEASE]
        least = _LEAST_RISK_FOR_A_ROW * sum(unit.risk_share for unit in units[:1])
        return [unit for unit in units if unit.risk_share >= least][:_MOST_ROWS]

    @cached_property
    def listed(self) -> list[RankedUnit]:
        """What a format with room for all shows: the rows, and the rest that is to be read."""
        if self.team or not self.is_change:
            return self.to_read
        places = {unit.place for unit in (*self.read_first, *self.to_read) if not unit.mechanical}
        return _riskiest_first([unit for unit in self.units if unit.place in places])

    def assigned_to(self, name: str | None) -> list[RankedUnit]:
        return [unit for unit in self.to_read if name in (unit.readers or [None])]

    @property
    def second_look(self) -> list[MergedChange]:
        """A release's changes that hold the most of its risk, and those that raised a flag."""
        changes = self.release.changes if self.release else ()
        flagged = {flag.change for flag in self.flags if flag.kind not in ("critical", "untested")}
        behind = {commit for unit in self.to_read for commit in unit.written_by}
        riskiest = [each for each in changes if each.commit in behind][:_MOST_CHANGES]
        return riskiest + [
            each for each in changes if each.commit in flagged and each not in riskiest
        ]

    @cached_property
    def beyond_the_list(self) -> list[RankedUnit]:
        """The riskiest places of `second_look` that the budget left out, for the page to offer."""
        listed = {unit.place for unit in self.listed}
        left_out = _riskiest_first(
            [u for u in self.units if not (u.mechanical or u.trivial or u.place in listed)]
        )
        offered = {
            unit.place
            for change in self.second_look
            for unit in [u for u in left_out if change.commit in u.written_by][:_MOST_BEYOND]
        }
        return [unit for unit in left_out if unit.place in offered]

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.accepted is None]

    @property
    def accepted_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.accepted is not None]

    @property
    def notably_mechanical(self) -> list[Mechanical]:
        least = max(_FEWEST_MECHANICAL_LINES, _LEAST_MECHANICAL_SHARE * self.diff_lines)
        return [each for each in self.mechanical if self.all_mechanical or each.lines >= least]

    @property
    def flag_groups(self) -> list[list[Flag]]:
        """Flags that say the same kind of thing on the same evidence, the strongest group first."""
        groups = defaultdict(list)
        for flag in self.open_flags:
            groups[flag.kind, flag.sentence, flag.commit].append(flag)
        return [
            part
            for group in groups.values()
            for part in ([group] if len(group) >= _REPEATS else [[flag] for flag in group])
        ]

    def shares(self, units: Sequence[RankedUnit]) -> Shares:
        return Shares(
            sum(unit.effort for unit in units) / (self.effort or 1),
            sum(unit.lines for unit in units) / (self.changed_lines or 1),
            sum(unit.risk_share for unit in units),
        )

    @property
    def selected_effort_share(self) -> float:
        """Above the budget only when no unit fitted in it."""
        return self.shares(self.selected).effort

    @property
    def selected_risk_share(self) -> float:
        return self.shares(self.selected).risk

    def lift_curve(self) -> tuple[list[float], list[float]]:
        """The shares of lines read and of risk covered, at the start and after each unit."""
        units, total = sorted(self.units, key=lambda unit: -unit.priority), self.changed_lines
        lines = [0, *accumulate(unit.lines / total for unit in units)]
        return lines, [0, *accumulate(unit.risk_share for unit in units)]


@dataclass(frozen=True)
class Explanation:
    """One file's place in a ranking, and its past up to the merge base."""

    ranking: Ranking
    path: str
    file: RankedFile | None
    skipped: str | None
    """Why it is not ranked."""
    changes: int
    lines_added: int
    lines_deleted: int
    fixes: tuple[PastFix, ...]

    @property
    def place(self) -> int | None:
        files = self.ranking.files if self.ranking.base else self.ranking.riskiest_files
        return files.index(self.file) + 1 if self.file else None


def _riskiest_first(units: list[RankedUnit]) -> list[RankedUnit]:
    return sorted(units, key=lambda unit: (unit.mechanical, -unit.expected_defects))
