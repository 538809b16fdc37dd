"""The sentences about a release and a team. They are plain text: escape them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from qa_gate.flags.flag import Flag
from qa_gate.links import Links
from qa_gate.ranking.result import MergedChange, RankedUnit, Ranking
from qa_gate.report.ranking.words import unit_name
from qa_gate.text import counted, percent

_APART = 3
"""In lines. Edits that are closer read as one."""


def title(ranking: Ranking) -> str:
    """`HEAD` says nothing to someone who opens the page later, so commits stand in for it."""
    span = re.sub(r"^HEAD(?![\w/.-])\S*", ranking.head[:7], ranking.range)
    span = re.sub(r"(?<= )HEAD(?![\w/.-])\S*$", (ranking.base or "")[:7], span)
    if not ranking.release:
        return span
    return f"release check of {counted(len(ranking.release.changes), 'change')}, {span}"


def place_name(unit: RankedUnit) -> str:
    """A file's edits outside functions are one place, and what they declare names only some."""
    gaps = sum(start - end > _APART for (_, end), (start, _) in pairwise(unit.changed_lines))
    if unit.name or not gaps:
        return unit_name(unit)
    named = f"some in {unit_name(unit)}" if unit.declares else unit_name(unit)
    return f"{gaps + 1:,} separate edits, {named}"


def overview(ranking: Ranking) -> str:
    release = ranking.release
    if not release:
        return ""
    people = counted(len({change.author for change in release.changes}), "person", "people")
    size = f"This release has {counted(len(release.changes), 'change')} by {people}"
    if not release.earlier:
        return f"{size}."
    less, compared = release.riskier_than, len(release.earlier)
    some = "all" if less == compared else str(less or "none")
    sizes = sorted(each.changes for each in release.earlier)
    return (
        f"{size}. Taken together they are riskier than {some} of the last {compared} releases, "
        f"which had from {sizes[0]:,} to {sizes[-1]:,} changes."
    )


def set_aside(ranking: Ranking) -> str:
    mechanical = [unit for unit in ranking.units if unit.mechanical]
    if not mechanical or not ranking.release:
        return ""
    places = counted(len(mechanical), "place was", "places were")
    lines = percent(ranking.shares(mechanical).lines)
    how = "only moved, annotated or changed by a sweep"
    return f"{places} {how} ({lines} of the lines), and ranked last."


def change_name(change: MergedChange, links: Links | None) -> str:
    if change.pull_request is None:
        return change.commit[:7]
    return links.pull_name(change.pull_request) if links else f"#{change.pull_request}"


def change_url(change: MergedChange, links: Links | None) -> str | None:
    if links and change.pull_request is not None:
        return links.pull(change.pull_request)
    return links.commit(change.commit) if links else None


def subject(change: MergedChange) -> str:
    """Without the number, which stands beside it."""
    return change.subject.removesuffix(f" (#{change.pull_request})")


def changes_behind(item: RankedUnit | Flag, ranking: Ranking) -> list[MergedChange]:
    commits = item.written_by if isinstance(item, RankedUnit) else filter(None, [item.change])
    return [ranking.release.by_commit[commit] for commit in commits] if ranking.release else []


def flag_words(flag: Flag) -> str:
    """A backtick in users' text must not end its quotation."""
    return flag.text(lambda text: "`{}`".format(text.replace("`", "'")))


def readers_of(item: RankedUnit | Flag) -> tuple[str, ...]:
    return item.readers if isinstance(item, RankedUnit) else tuple(filter(None, [item.assignee]))


def people(item: RankedUnit | Flag, ranking: Ranking) -> Iterator[str]:
    """The merged change that is most behind it, and who is to read it."""
    if changes := changes_behind(item, ranking):
        more = f" and {counted(len(changes) - 1, 'other change')}" if len(changes) > 1 else ""
        yield f"from {change_name(changes[0], ranking.links)} by {changes[0].author}{more}"
    if readers := readers_of(item):
        yield f"for {' and '.join(readers)}"


def read_apart(ranking: Ranking) -> str:
    shared = [unit for unit in ranking.to_read if unit.readers[1:]]
    if not shared:
        return ""
    places = f"{len(shared):,} riskiest places have" if shared[1:] else "riskiest place has"
    return (
        f"The {places} {len(shared[0].readers)} readers. Read alone: "
        "what you find in common tells how many defects are left."
    )


def why_look_again(change: MergedChange, ranking: Ranking) -> str:
    """Besides its share of the risk."""
    places = sum(change.commit in unit.written_by for unit in ranking.to_read)
    flags = sum(flag.change == change.commit for flag in ranking.flags)
    parts = ([counted(flags, "flag")] if flags else []) + (
        [f"{counted(places, 'place')} to read"] if places else []
    )
    return ", ".join(parts)


def places_of(change: MergedChange, ranking: Ranking) -> str:
    """What the page shows of one change, and what it leaves out."""
    listed, beyond, written = (
        sum(change.commit in unit.written_by for unit in units)
        for units in (ranking.listed, ranking.beyond_the_list, ranking.units)
    )
    parts = [f"{listed:,} on the list", *([f"{beyond:,} more below"] if beyond else [])]
    text = f"It holds {percent(change.risk_share)} of the release's risk"
    if not written:
        return f"{text}."
    text += f", and wrote lines of {counted(written, 'place')}"
    if not (rest := written - listed - beyond):
        return f"{text}: {' and '.join(parts)}."
    commit = change.commit[:7]
    return (
        f"{text}: {', '.join(parts)}, and {rest:,} left out here. "
        f"`qa-gate rank --base {commit}~ --head {commit}` ranks that commit alone."
    )


def already_fixed(change: MergedChange) -> str:
    return (
        f"already followed by {counted(len(change.fixed_by), 'fix', 'fixes')}"
        if change.fixed_by
        else ""
    )


def share_of(name: str, ranking: Ranking) -> str:
    units = ranking.assigned_to(name)
    flags = sum(flag.assignee == name for flag in ranking.flags)
    if not units and not flags:
        return "nothing to read"
    parts = ([counted(flags, "flag")] if flags else []) + [counted(len(units), "place")]
    lines = counted(sum(unit.lines for unit in units), "line")
    cost = sum(unit.reading_cost for unit in units)
    whole = sum(unit.reading_cost * len(unit.readers) for unit in ranking.to_read)
    return f"{', '.join(parts)}, {lines} ({percent(cost / (whole or 1))} of the reading)"
