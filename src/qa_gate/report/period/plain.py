"""A period's report for the terminal, or as Markdown for a job's summary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from qa_gate.evaluation.period.summary import Report
from qa_gate.report.formats.layout import Block, Point, Table, lay_out, literal
from qa_gate.report.formats.markdown import link
from qa_gate.report.period import tables
from qa_gate.report.period.findings import Finding, findings

Item = TypeVar("Item")

_FILES, _FOLDERS = 10, 5
_ROWS_IN_TEXT, _ROWS_IN_MARKDOWN = 12, 200
"""A job's summary may hold 1 MiB."""


def render_plain(report: Report, markdown: bool) -> str:
    return lay_out(_Writer(report, markdown).blocks(), markdown)


@dataclass(frozen=True)
class _Writer:
    report: Report
    markdown: bool

    def blocks(self) -> Iterator[Block]:
        report = self.report
        yield f"{'## ' if self.markdown else ''}qa-gate: {tables.span(report.period)}"
        for finding in findings(report, self._quote):
            yield self._finding(finding)
        header, *rows = tables.comparison(report)
        yield Table("The period", header, rows)
        yield tables.about_comparison(report)
        yield from self._policies()
        yield from self._hotspots()
        yield from self._escapes()
        yield from self._flags()

    def _finding(self, finding: Finding) -> Block:
        advice = finding.advice and f"To do: {finding.advice}"
        answer = f"**{finding.answer}**" if self.markdown else finding.answer
        return Point(answer, list(filter(None, (finding.evidence, advice))))

    def _quote(self, text: str) -> str:
        return literal(text, self.markdown)

    def _commit(self, commit: str) -> str:
        links = self.report.links
        return link(commit[:7], links.commit(commit) if links and self.markdown else None)

    def _first(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[: _ROWS_IN_MARKDOWN if self.markdown else _ROWS_IN_TEXT]

    def _rest(self, items: Sequence[Item]) -> Iterator[str]:
        if more := len(items) - len(self._first(items)):
            yield f"And {more:,} more, which `--format html` and `--format json` list."

    def _policies(self) -> Iterator[Block]:
        if not self.report.policies:
            return
        rows = []
        for policy in tables.by_threshold(self.report):
            size = policy.size_limit
            beside = [f"{size.added_lines:,}", *tables.shares(size)] if size else [""] * 4
            rows.append([tables.setting(policy), *tables.shares(policy), *beside])
        shares = ["Changes", "Lines", "Pass"]
        yield Table("Choosing a policy", ["inspect_above", *shares, "Size limit", *shares], rows)
        yield (
            "Changes and Lines are the shares that need an inspection. Pass is the share of later "
            f"defects in those that need none. {tables.about_policies(self.report)}"
        )

    def _hotspots(self) -> Iterator[Block]:
        header = ["Period", "Year", "Expected", "Trend", "Complexity"]
        for kind, most in (("file", _FILES), ("folder", _FOLDERS)):
            rows = []
            for spot in [each for each in self.report.hotspots if each.kind == kind][:most]:
                latest = ", ".join(self._commit(fix.commit) for fix in spot.latest_fixes[:2])
                rows.append(
                    [
                        f"{spot.fixes:,}",
                        f"{spot.fixes_in_a_year:,}",
                        f"{spot.expected_defects:.1f}",
                        spot.trend or "-",
                        f"{spot.complexity:,}" if spot.complexity else "-",
                        self._quote(spot.path) + (f" ({latest})" if latest else ""),
                    ]
                )
            if rows:
                last = f"{kind.title()} (latest fixes)"
                yield Table(f"Hotspots: {kind}s", [*header, last], rows)
        if self.report.hotspots:
            yield f"Period and Year count fixes. {tables.HOTSPOTS}"

    def _escapes(self) -> Iterator[Block]:
        if not (escapes := tables.by_answer(self.report)):
            return
        rows = []
        for each in self._first(escapes):
            place = ", ".join(map(self._quote, filter(None, (each.path, each.name))))
            more = "; ".join(filter(None, (place, *tables.details(each))))
            what = self._quote(each.fix_subject) + (f" ({more})" if more else "")
            cause = self._commit(each.change) if each.change else "-"
            rows.append([self._commit(each.fix), cause, tables.answer(each), what])
        yield Table("Escapes", ["Fix", "From", "qa-gate", "What was fixed"], rows)
        yield from self._rest(escapes)
        legend = tables.legend(self.report)
        counts = (f"{name.capitalize()} ({count:,}): {words}." for name, words, count in legend)
        yield f"{tables.ESCAPES} {' '.join(counts)}"

    def _flags(self) -> Iterator[Block]:
        if not (flags := self.report.flags):
            return
        rows = [
            [
                self._commit(flag.change),
                flag.kind,
                self._quote(f"{flag.path}:{flag.line}")
                + (f" accepted: {self._quote(flag.accepted)}" if flag.accepted else ""),
            ]
            for flag in self._first(flags)
        ]
        yield Table("Flags", ["Change", "Kind", "Where"], rows)
        yield from self._rest(flags)
        yield tables.FLAGS
