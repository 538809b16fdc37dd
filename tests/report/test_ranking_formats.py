import csv
import io
import json
import re
from dataclasses import replace
from datetime import date

import pytest
from rich.cells import cell_len

from qa_gate import api
from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import FixRate, PastFix, RankedFile, RankedUnit, Ranking, SkippedFile
from qa_gate.report.ranking import data as ranking_data
from qa_gate.report.ranking import page as ranking_html
from qa_gate.report.ranking import terminal as ranking_terminal
from tests.report.browser import in_dark_browser

HOSTILE = '=<img src=x onerror=alert(1)>"[red]\x1b[2J\n\udcff</script>'
FLAGS = (
    Flag("removes-guard", "b.py", 9, "removes {}", ("if closed:",)),
    *(Flag("weakens-test", "a.py", n, "now skips {}", (f"test_{n}",)) for n in range(1, 5)),
)


def file(path, name, effort, risk, selected=False, beyond_budget=None, effort_from="complexity"):
    reasons = (f"{effort} new lines", "adds `if a`")
    figures = {
        "effort": effort,
        "expected_defects": risk,
        "density": risk / effort,
        "lines": 3 * effort,
    }
    shared = {"path": path, "risk_share": risk, "selected": selected, "reasons": reasons, **figures}
    lines = {"start_line": 88, "end_line": 141, "changed_lines": ((90, 90), (99, 104))}
    unit = RankedUnit(name=name, deleted=False, beyond_budget=beyond_budget, **lines, **shared)
    past = {"past_defects": 3, "past_fixes": (PastFix("c" * 40, date(2026, 5, 1), name),)}
    return RankedFile(
        old_path=None, effort_from=effort_from, experts=(name,), units=(unit,), **past, **shared
    )


def ranking(*files, **changes):
    files = files or (
        file("src/pool.py", "Pool.acquire", 9, 0.3, selected=True),
        file("src/net/retry.py", "backoff", 10, 0.2, selected=True),
        file("src/net/parse.py", "parse", 70, 0.45, beyond_budget="main risk"),
        file("deploy.sh", "", 11, 0.05, effort_from="lines"),
    )
    skipped = (SkippedFile("a_test.go", "test"), SkippedFile("b_test.go", "test"))
    scope = ("a" * 40, "b" * 40, False, "everything since release v1.2.0")
    whole = Ranking(
        *scope,
        "default",
        True,
        900,
        120,
        0.2,
        87.0,
        200,
        300,
        files,
        skipped,
        fix_rate=FixRate(0.34, 0.14),
    )
    return replace(whole, **changes)


def prose(result):
    return " ".join(ranking_terminal.render(result).split())


def test_the_terminal_says_what_to_read_and_why():
    text = prose(ranking())
    in_order = [
        "Ranked everything since release v1.2.0 (aaaaaaa..bbbbbbb).",
        "Read it all.",
        "About 1 in 3 changes like this one later needed a fix here; the usual is 1 in 7.",
        "parse 210 45% src/net/parse.py:88-141 70 new lines; adds `if a`",
        "Pool.acquire ★ 27 30% src/pool.py:88-141 9 new lines; adds `if a` backoff ★",
        "★ fits a 20% budget: 19% of the lines to read and about 50% of the risk.",
        "a_test.go, b_test.go (test)",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), text)
    assert "safe" not in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (ranking(file("a.c", "", 2, 1.0), changed_lines=7), "Small: read it all."),
        (ranking(file("a.c", "", 2, 1.0), changed_lines=7), "It has 7 changed"),
        (ranking(file("a.c", "", 2, 1.0), changed_lines=7), "a.c:90, 99-104"),
        (ranking(file("a.c", "f", 40, 1.0, True)), "Read it all."),
        (
            ranking(file("a.c", "f", 40, 0.95, True), file("b.c", "g", 1, 0.05, True)),
            "Start with this function.",
        ),
        (
            ranking(fix_rate=FixRate(0.14, 0.15)),
            "About 1 in 7 changes like this one later needed a fix here, as",
        ),
        (ranking(fix_rate=FixRate(0.68, 0.04)), "here; the usual is 1 in 20."),
        (ranking(flags=FLAGS), "2 things to check."),
        (ranking(flags=FLAGS), "a.py:1 now skips `test_1`, and 3 more like it."),
        (ranking(flags=FLAGS, files=()), "b.py:9 removes `if closed:`."),
        (ranking(file("a.c", "f", 40, 1.0, False, "critical")), "critical path; 40 new lines"),
        (ranking(adapted=False), "The starting model ranked alone"),
        (ranking(files=()), "No code to rank."),
        (ranking(files=(), skipped=()), "Nothing changed."),
        (
            ranking(*[file(f"{n}.c", "f", 1, 0.01, True) for n in range(100)], base=None),
            "The budget of 20% holds 100 functions.",
        ),
        (
            ranking(*[file(f"{n}.c", "f", 1, 0.01, n < 20) for n in range(100)]),
            "★ fits a 20% budget: with 15 smaller places, 20% of the lines to read and about 20%",
        ),
        (
            ranking(file("a.c", "f", 99, 0.97), file("b.c", "g", 1, 0.03, True)),
            "A 20% budget holds none of these, only 1 smaller place: 1% of the lines to read",
        ),
    ],
)
def test_special_cases_are_put_in_words(result, words):
    assert words in prose(result)
    assert ranking_html.render(result).count("<h1>") == 1


def test_a_low_rate_of_later_fixes_is_not_stated_beside_a_flag():
    assert "1 in 3 changes" in prose(ranking(flags=FLAGS))
    assert "changes like this" not in prose(ranking(flags=FLAGS, fix_rate=FixRate(0.02, 0.14)))


@pytest.mark.parametrize("width", [40, 80, 120])
def test_long_and_wide_text_is_wrapped_and_not_lost(width):
    path, name = "ソース/" * 20 + "x" * 100 + ".py", "Long" * 19
    result = ranking(file(path, name, 20, 0.5, True), file("b.py", HOSTILE, 20, 0.5, True))
    text = ranking_terminal.render(result, width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert path in "".join(text.split()) and name in "".join(text.split())
    assert "\x1b" not in text and text.encode()
    colored = ranking_terminal.render(result, width, color=True)
    assert colored != text == re.sub(r"\x1b\[\d+m", "", colored)


def test_json_has_the_promised_fields():
    data = json.loads(api.render_ranking(ranking(), "json"))
    assert data.keys() >= {"base", "head", "model", "budget"} and data["schema"] == 1
    first = data["files"][0]
    assert first.keys() >= {"path", "effort", "expected_defects", "density", "past_defects"}
    assert first["selected"] and first["reasons"] and first["past_fixes"][0]["date"] == "2026-05-01"
    assert first["units"][0].keys() >= {"name", "start_line", "end_line", "effort", "selected"}
    assert data["skipped"][0] == {"path": "a_test.go", "reason": "test", "product": False}


def test_csv_lists_every_path_and_holds_no_formula():
    text = ranking_data.as_csv(ranking(file(HOSTILE, "@f", 20, 1.0, True)))
    unit, *skipped = csv.DictReader(io.StringIO(text))
    assert unit["path"].startswith("'=") and unit["name"] == "'@f"
    assert (unit["effort"], unit["selected"], unit["past_defects"]) == ("20", "true", "3")
    assert [row["skipped"] for row in skipped] == ["test", "test"]


def test_the_page_is_self_contained_and_repeatable():
    page = ranking_html.render(ranking())
    assert page == ranking_html.render(ranking())
    assert "<svg" in page and not re.search(r'https?:|src=|href="(?!#|data:)', page)


def test_a_large_page_sorts_filters_and_turns_dark(tmp_path):
    files = [file(f"src/d{n % 7}/f{n}.c", "f", n + 1, 1 / 5000, n < 99) for n in range(4999)]
    page = ranking_html.render(ranking(*files, file(f"x/{HOSTILE}", HOSTILE, 1, 1 / 5000, True)))
    script = """
        const $ = (selector) => document.querySelector(selector);
        const shown = () => [...document.querySelectorAll("#files tbody tr")]
            .filter((row) => row.checkVisibility())
            .map((row) => row.cells[1].dataset.sort);
        const seen = { first: shown(), images: document.images.length };
        $("#files th:nth-child(3) button").click();
        seen.sorted = shown()[0];
        $("#files .more").click();
        seen.more = shown().length;
        $('.map [data-folder="src/d3/"]').click();
        seen.folders = [...new Set(shown().map((path) => path.split("/")[1]))];
        $("#filter").value = "F4321";
        $("#filter").dispatchEvent(new Event("input"));
        seen.filtered = shown();
        seen.text = getComputedStyle(document.body).color;
        seen.chart = getComputedStyle($(".chart text")).fill;
        return seen;
    """
    seen = in_dark_browser(tmp_path, page, script)
    assert seen["first"] == [file.path for file in files[:50]]
    assert (seen["images"], seen["sorted"], seen["more"]) == (0, files[-1].path, 200)
    assert (seen["folders"], seen["filtered"]) == (["d3"], ["src/d2/f4321.c"])
    assert seen["chart"] == seen["text"] == "rgb(228, 233, 239)"
