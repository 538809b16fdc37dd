"""A ranking as Markdown: the pull request comment, less the gate.

A template sees only strings that are safe to print, so none can let users' text loose.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from qa_gate.files import shipped_template
from qa_gate.flags.flag import Flag
from qa_gate.links import Links
from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.report.formats.markdown import code, link, prose
from qa_gate.report.ranking import words
from qa_gate.text import percent

TEMPLATE = "comment.md.j2"
_GATE = "comment-gate.md.j2"
_EXPERTS = 3
_NAMES_IN_A_ROW = 10


def render(ranking: Ranking) -> str:
    return fill(ranking_view(ranking) | {"gate": None, "title": "", "ranked": code(ranking.range)})


def fill(view: Mapping[str, Any], template: str | None = None) -> str:
    return _template(template).render(view).strip() + "\n"


@cache
def _template(source: str | None) -> Template:
    ours = shipped_template(TEMPLATE)
    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader({TEMPLATE: ours, _GATE: shipped_template(_GATE)}),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string(ours if source is None else source)


def ranking_view(
    ranking: Ranking, links: Links | None = None, rows: int | None = None, experts: bool = True
) -> dict[str, Any]:
    """What the template may use. No list is longer than `rows`, but for bare names."""
    files = ranking.by_path
    first = ranking.read_first
    paths = list(dict.fromkeys(unit.path for unit in first))
    places, groups = _Places(ranking, links), ranking.flag_groups
    shown = groups[: words.FLAGS_SHOWN]
    other_flags = [
        flag for flag in ranking.open_flags if all(flag is not group[0] for group in shown)
    ]
    selected = [unit for unit in first if unit.selected]

    def listed(units: list[RankedUnit]) -> list[dict[str, Any]]:
        reasons = words.row_reasons(units[:rows])
        return [
            places.unit(unit, files[unit.path], why)
            for unit, why in zip(units, reasons, strict=False)
        ]

    def named(product: bool) -> list[dict[str, Any]]:
        most = rows and rows * _NAMES_IN_A_ROW
        return [
            {"reason": prose(reason), "paths": list(map(code, names[:most])), "count": len(names)}
            for reason, names in words.unranked(ranking, product).items()
        ]

    return {
        "headline": words.headline(ranking),
        "summary": words.summary(ranking),
        "fix_rate": words.fix_rate(ranking),
        "payoff": words.payoff(ranking),
        "whole_selection": words.whole_selection(ranking),
        "small": ranking.small,
        "head": _commit(ranking.head, links),
        "brief": words.is_brief(ranking),
        "mechanical_share": words.mechanical_share(ranking),
        "mechanical": list(map(prose, words.mechanical(ranking))),
        "flags": [places.flag(group[0]) + words.like_it(group) + _id(group[0]) for group in shown],
        "other_flags": [f"{places.flag(flag)}.{_id(flag)}" for flag in other_flags[:rows]],
        "accepted_flags": [
            f"{places.flag(flag)}. {_acceptance(flag)}" for flag in ranking.accepted_flags[:rows]
        ],
        "accepted_flag_count": len(ranking.accepted_flags),
        "how_to_accept": prose(words.how_to_accept(ranking)),
        "other_flag_count": len(other_flags),
        "read_first": listed([] if words.is_brief(ranking) else first),
        "rows": listed(first),
        "selected": listed(selected),
        "selected_count": len(selected),
        "beyond_budget": listed(ranking.beyond_budget),
        "beyond_budget_count": len(ranking.beyond_budget),
        "experts": [code(name) for name in ranking.experts[:_EXPERTS] if experts],
        "past_fixes": [_fixes(files[path], links) for path in paths if files[path].past_fixes],
        "files": list(
            map(places.file, sorted(ranking.files, key=lambda file: -file.risk_share)[:rows])
        ),
        "file_count": len(ranking.files),
        "unranked": named(product=True),
        "harmless": named(product=False),
        "skipped": [
            {"path": code(file.path), "reason": prose(file.reason)}
            for file in ranking.skipped[:rows]
        ],
        "skipped_count": len(ranking.skipped),
        "notes": list(map(prose, ranking.notes)),
        "model_note": words.model_note(ranking),
    }


def _id(flag: Flag) -> str:
    return f" <sub>id {code(flag.id)}</sub>" if flag.id else ""


def _acceptance(flag: Flag) -> str:
    who = f"by {code(flag.accepted_by)}" if flag.accepted_by else "in a commit"
    return f"Accepted {who}: {code(flag.accepted or ' ')}"


class _Places:
    """Links lead into the pull request's diff, where one can comment, or else to the file."""

    def __init__(self, ranking: Ranking, links: Links | None) -> None:
        self._ranking, self._links = ranking, links
        self._deleted = {file.path for file in ranking.files if file.deleted}

    def _line(self, path: str, line: int, base_line: int | None = None) -> str | None:
        links, ranking = self._links, self._ranking
        if links is None:
            return None
        if path in self._deleted:
            return links.in_diff(path, None, line) or links.lines(
                ranking.base or "", path, line, line
            )
        in_diff = base_line is not None and links.in_diff(path, line, base_line)
        return in_diff or links.lines(ranking.head, path, line, line)

    def flag(self, flag: Flag) -> str:
        place = link(
            code(f"{flag.path}:{flag.line}"), self._line(flag.path, flag.line, flag.base_line)
        )
        return f"{place} {self._with_commit_links(flag.text(code), flag.commit or '')}"

    def unit(self, unit: RankedUnit, file: RankedFile, why: str) -> dict[str, Any]:
        links, url = self._links, self._line(unit.path, unit.first_line, unit.base_line)
        if links and unit.deleted:
            old = (
                self._ranking.base or "",
                file.old_path or unit.path,
                unit.start_line,
                unit.end_line,
            )
            url = links.in_diff(unit.path, None, unit.start_line) or links.lines(*old)
        name = words.unit_name(unit)
        return {
            "path": code(unit.path),
            "place": link(code(f"{unit.path}:{words.unit_line(unit)}"), url),
            "name": name if name == words.OUTSIDE_FUNCTIONS else code(name),
            "lines": link(words.unit_lines(unit), url),
            "star": words.star(unit, self._ranking),
            "line_count": unit.lines,
            "effort": unit.effort,
            "risk": percent(unit.risk_share),
            "why": self._with_commit_links(prose(why), unit.cited_fix or ""),
        }

    def file(self, file: RankedFile) -> dict[str, Any]:
        links, commit = self._links, self._ranking.base if file.deleted else self._ranking.head
        url = (links.in_diff(file.path) or links.file(commit or "", file.path)) if links else None
        return {
            "path": link(code(file.path), url),
            "line_count": file.lines,
            "effort": f"{file.effort}{'' if file.effort_from == 'complexity' else ' (from lines)'}",
            "risk": percent(file.risk_share),
            "past_defects": file.past_defects,
        }

    def _with_commit_links(self, markdown: str, commit: str) -> str:
        """Only where the hash is a code span of its own, and not inside one that quotes users."""
        spans = re.compile(r"(`+)(?:(?!\1).)*?\1")
        ours = commit and code(commit[:7])
        return spans.sub(lambda s: _commit(commit, self._links) if s[0] == ours else s[0], markdown)


def _fixes(file: RankedFile, links: Links | None) -> dict[str, Any]:
    fixes = [
        {
            "commit": _commit(fix.commit, links),
            "date": fix.date,
            "subject": code(fix.subject or " "),
        }
        for fix in file.past_fixes
    ]
    return {"path": code(file.path), "fixes": fixes}


def _commit(commit: str, links: Links | None) -> str:
    return link(code(commit[:7]), links.commit(commit) if links else None)
