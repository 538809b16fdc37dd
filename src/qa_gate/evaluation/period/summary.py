"""Put a period's report together."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from qa_gate.change.analyser import open_analyser
from qa_gate.errors import InputError
from qa_gate.evaluation.period.days import Days
from qa_gate.evaluation.period.escapes import Escape, Pointing, blame, escapes_of, judged, pointing
from qa_gate.evaluation.period.hotspots import Hotspot, hotspots_of
from qa_gate.evaluation.period.policies import Basis, Policy, Trials, old_enough, suggested
from qa_gate.evaluation.period.tallies import Tally, merged_in, tally, trend
from qa_gate.flags.past import PastFlag, past_flags
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.history.store.records import Change, day_of
from qa_gate.inspection.escapes.search import find_escapes
from qa_gate.links import Links
from qa_gate.ranking.models.adaptation import past_percentiles
from qa_gate.ranking.models.labels import LARGEST_CHANGE
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.pipeline import rank

_USUAL_DAYS = 90


@dataclass(frozen=True)
class Report:
    head: str
    period: Tally
    previous: Tally | None
    """As many days before it. None if history began after them."""
    history_since: date
    trend: int | None
    """1 if clearly more of the changes needed a fix than before, -1 if fewer, and otherwise 0.

    None unless history covers both periods, and both changed code.
    """
    flags: tuple[PastFlag, ...]
    escapes: tuple[Escape, ...]
    """One for each fix, newest first."""
    pointing: Pointing
    hotspots: tuple[Hotspot, ...]
    policies: tuple[Policy, ...]
    policy_basis: Basis | None
    suggested: Policy | None
    records: int
    """The inspections on record, of any time."""
    unplaced_records: int
    """Those whose change is not in history."""
    repository: str
    links: Links | None


@surviving_cache_faults
def report(project: Project, since: date | None = None, head: str | None = None) -> Report:
    """From a day, or for 90 days, up to the day of head. So it is the same on any later day."""
    config, tip = project.config, project.repository.resolve(head or "HEAD")
    with project.history(tip) as history:
        changes = history.changes()
    days = _days(since, day_of(changes[-1].time))
    began = day_of(min(each.time for each in changes))
    compared = [days, days.earlier()] if began < days.since else [days]
    periods = {each: merged_in(each, changes) for each in compared}
    # These open history themselves. The paper's forests expect no number of defects.
    records = find_escapes(project, tip)
    plain = replace(config, model="default", effort="complexity")
    tree = rank(replace(project, config=plain), head=tip, whole_tree=True, code=False)
    with open_analyser(project, tip) as analyser:
        history = analyser.history
        blamed = blame([each for each in periods[days] if each.fix_reason], history)
        causes, tried = set(judged(blamed, history).values()), old_enough(changes)
        read = causes.union(*(filter(_may_be_flagged, own) for own in periods.values()))
        flags = past_flags(analyser, list(read), config.flags)
        positions = {each.position for each in (*causes, *tried)}
        percentiles = past_percentiles(positions, history, starting_model().edits, project.cache)
        now, *before = (tally(*each, history, flags, records) for each in periods.items())
        escapes = tuple(escapes_of(blamed, analyser, config, flags, percentiles, records))
        hotspots = hotspots_of(tree.files, days, changes, history)
        tried = [each for each in tried if each.position in percentiles]
        trials = Trials(tried, percentiles, analyser, config) if tried else None
    policies = trials.policies() if trials else []
    return Report(
        head=tip,
        period=now,
        previous=before[0] if before else None,
        history_since=began,
        trend=trend(now, before[0]) if before and began <= before[0].since else None,
        flags=tuple(flag for each in periods[days][::-1] for flag in flags.get(each.position, ())),
        escapes=escapes,
        pointing=pointing(escapes),
        hotspots=tuple(hotspots),
        policies=tuple(policies),
        policy_basis=trials.basis if trials else None,
        suggested=suggested(policies),
        records=len(records),
        unplaced_records=sum(not each.changes for each in records),
        repository=project.name,
        links=project.links(),
    )


def _days(since: date | None, until: date) -> Days:
    if since and since > until:
        raise InputError(
            f"--since {since} is after the latest change, of {until}. Give an earlier day."
        )
    return Days(since or until - timedelta(_USUAL_DAYS - 1), until)


def _may_be_flagged(change: Change) -> bool:
    """Unlike a ranking, flags also read a change that edits only tests or settings."""
    return change.role == "work" and change.files <= LARGEST_CHANGE and change.position > 1
