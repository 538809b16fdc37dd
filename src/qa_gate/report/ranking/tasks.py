"""The reading as a Markdown task list, for a tracking issue."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import MergedChange, RankedUnit, Ranking
from qa_gate.report.formats.markdown import code, link, prose
from qa_gate.report.ranking import release_words, words
from qa_gate.text import counted, percent

_MOST_BYTES = 65_000
"""GitHub takes 65,536 characters in an issue. GitLab takes more."""
_MOST_CHANGES = 20
_NAMES_IN_A_TASK = 6


def render(ranking: Ranking) -> str:
    """Each task says less until all fit. Only then are the least risky left out."""
    for detail in (_Detail.FULL, _Detail.LINKED, _Detail.BY_FILE, _Detail.BARE):
        if len((text := _Tasks(ranking, detail).text()).encode()) <= _MOST_BYTES:
            return text

    def too_long(most: int) -> bool:
        return len(_Tasks(ranking, _Detail.BARE, most).text().encode()) > _MOST_BYTES

    counts = range(len(ranking.to_read) + len(ranking.flags))
    return _Tasks(ranking, _Detail.BARE, max(0, bisect_left(counts, True, key=too_long) - 1)).text()


class _Detail(IntEnum):
    BARE = 0
    """A task for each file, with no links."""
    BY_FILE = 1
    LINKED = 2
    """A task for each place, without its reasons."""
    FULL = 3


@dataclass(frozen=True)
class _Tasks:
    ranking: Ranking
    detail: _Detail
    most: int | None = None
    """Tasks in each list."""

    def text(self) -> str:
        return "\n\n".join(filter(None, self._paragraphs())) + "\n"

    def _paragraphs(self) -> Iterator[str]:
        ranking = self.ranking
        headline, payoff = words.whole_task(ranking), words.payoff(ranking, ranking.to_read)
        yield f"**qa-gate: {headline}.** {payoff}".rstrip()
        ends = "..".join(code(commit[:7]) for commit in (ranking.base, ranking.head) if commit)
        yield f"Ranked {code(ranking.range)} ({ends}). {release_words.overview(ranking)}".rstrip()
        yield release_words.read_apart(ranking)
        for name in ranking.team or (None,):
            flags = [self._flag(flag) for flag in ranking.open_flags if flag.assignee == name]
            places = list(self._places(ranking.assigned_to(name)))
            if name:
                yield f"### {code(name)}: {release_words.share_of(name, ranking)}"
                yield self._list([*flags, *places])
            else:
                yield ("### Check" if flags else "")
                yield self._list(flags)
                yield ("### Read" if places else "")
                yield self._list(places)
        if accepted := ranking.accepted_flags[: self.most]:
            yield "### Accepted"
            yield "\n".join(
                f"- {self._flag(each)}. {code(words.acceptance(each))}" for each in accepted
            )
        if changes := ranking.second_look:
            yield "### Changes worth a second look"
            yield "\n".join(map(self._change, changes[:_MOST_CHANGES]))
            yield _more(len(changes) - _MOST_CHANGES)
        if unranked := sum(file.product for file in ranking.skipped):
            yield (
                f"{counted(unranked, 'other file')} may change the product, and could not be "
                "ranked. `qa-gate rank --format html` lists them."
            )
        yield from (f"**Note:** {prose(note)}" for note in ranking.notes)
        yield release_words.set_aside(ranking)
        yield "<sub>This is an order for reading: the rest can hold defects too.</sub>"

    def _list(self, tasks: Sequence[str]) -> str:
        shown = "\n".join(f"- [ ] {task}" for task in tasks[: self.most])
        return (
            f"{shown}\n\n{_more(len(tasks[self.most :]) if self.most is not None else 0)}".strip()
        )

    def _linked(self, text: str, url: str | None) -> str:
        return link(code(text), url if self.detail > _Detail.BARE else None)

    def _flag(self, flag: Flag) -> str:
        place = self._linked(f"{flag.path}:{flag.line}", words.flag_url(flag, self.ranking))
        return f"{place} {flag.text(code)}{self._source(flag)}"

    def _places(self, units: Sequence[RankedUnit]) -> Iterator[str]:
        if self.detail >= _Detail.LINKED:
            yield from map(self._place, units)
            return
        by_file = defaultdict(list)
        for unit in units:
            by_file[unit.path].append(unit)
        for path, own in by_file.items():
            names = ", ".join(code(words.unit_name(unit)) for unit in own[:_NAMES_IN_A_TASK])
            more = f" and {len(own) - _NAMES_IN_A_TASK} more" if len(own) > _NAMES_IN_A_TASK else ""
            yield f"{self._linked(path, words.unit_url(own[0], self.ranking))}: {names}{more}"

    def _place(self, unit: RankedUnit) -> str:
        place = self._linked(
            f"{unit.path}:{words.unit_line(unit)}", words.unit_url(unit, self.ranking)
        )
        task = f"{place} {code(release_words.place_name(unit))}, {counted(unit.lines, 'line')}"
        if self.detail < _Detail.FULL:
            return task
        return f"{task}: {prose('; '.join(unit.reasons[:2]))}{self._source(unit)}"

    def _source(self, item: RankedUnit | Flag) -> str:
        changes = release_words.changes_behind(item, self.ranking)
        return f" (from {self._name(changes[0])})" if changes else ""

    def _name(self, change: MergedChange) -> str:
        links = self.ranking.links
        return self._linked(
            release_words.change_name(change, links), release_words.change_url(change, links)
        )

    def _change(self, change: MergedChange) -> str:
        facts = (
            f"{percent(change.risk_share)} of the risk",
            release_words.why_look_again(change, self.ranking),
            release_words.already_fixed(change),
        )
        subject = code(release_words.subject(change) or " ")
        author = code(change.author or " ")
        return f"- {self._name(change)} {subject} by {author}: {'; '.join(filter(None, facts))}"


def _more(number: int) -> str:
    return (
        f"…and {number:,} more. `qa-gate rank --format html` lists them all." if number > 0 else ""
    )
