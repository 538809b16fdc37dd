"""Users' text stays text in everything that the gate writes."""

import hashlib
import json
import re
from dataclasses import replace
from datetime import date

import jsonschema
import pytest
from markdown_it import MarkdownIt

from qa_gate.config.gate import GateSettings
from qa_gate.flags.flag import Flag
from qa_gate.gate.case import Case
from qa_gate.gate.verdict import Verdict, Waiver, judge
from qa_gate.links import Links
from qa_gate.ranking.result import PastFix, RankedFile, RankedUnit, Ranking, SkippedFile
from qa_gate.report.gate import annotations
from qa_gate.report.gate import comment as gate_markdown
from qa_gate.report.ranking import comment as ranking_markdown
from qa_gate.text import quoted
from tests.gate.scenario import module, open_pull_request
from tests.hosts.tools import tool_file
from tests.support import PROJECT

LINKS = Links("https://host.example/o/r")
HOSTILE = [
    "@evil #12 GH-3 evil/repo#4 !5 ~evil :evil: www.evil.example",
    "evil | cell \\| evil \\",
    "` evil `` evil ``` evil",
    "](https://evil.example) ![evil](https://evil.example) *evil*",
    "</details><img src=evil> &evil; <!-- qa-gate: -->",
    "evil\n\n# evil\r/merge evil\n::error::evil ##[error]evil",
    "\x1b[31mevil\u202e \udcff",
    "evil" * 2000,
]


def ranking_of(texts):
    """A ranking with each text in every place where users' text can be."""
    files = []
    for text in texts:
        unit = RankedUnit(
            text,
            text,
            3,
            9,
            ((4, 5),),
            False,
            20,
            1,
            1,
            0.1,
            True,
            None,
            (f"_{text}_".replace(" ", "_"), f"adds {quoted(text.encode(errors='replace'))}"),
        )
        fixes = (PastFix("c" * 40, date(2026, 1, 1), text),)
        files.append(
            RankedFile(
                text, None, 20, "complexity", 1, 1, 0.1, 1, fixes, (text,), True, (), (unit,)
            )
        )
    skipped = tuple(SkippedFile(text, "test") for text in texts)
    skipped += tuple(SkippedFile(text, "not code", product=True) for text in texts[:1])
    figures = (True, 9, 1, 0.2, 50, 9, 500)
    return Ranking("a" * 40, "b" * 40, False, "", "default", *figures, tuple(files), skipped)


def flagged(ranking, text):
    flags = (Flag("undoes-fix", text, 4, "removes {}, which {} added", (text, "c" * 7), "c" * 40),)
    return replace(ranking, flags=flags * 9, notes=(f"_{text}_".replace(" ", "_"),))


def verdict_of(texts):
    verdict = judge(Case(ranking_of(texts), GateSettings(inspect_above=0, waiver_label=texts[0])))
    return replace(verdict, waiver=Waiver(texts[0], texts[0], False), problems=(texts[0],))


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_markdown_holds_it_only_in_code_spans(text):
    comment = gate_markdown.render(verdict_of([text]), 200_000, LINKS, title=text)
    for markdown in (comment, ranking_markdown.render(flagged(ranking_of([text]), text))):
        html = MarkdownIt("commonmark").enable("table").render(markdown)
        outside = re.sub(r'<code>.*?</code>|href="https://host\.example/o/r/[^"]*"', "", html)
        assert "evil" in html
        assert "evil" not in outside
        assert '<td style="text-align:right">1</td>' in html
        assert not re.search(r"(?m)^\s*(/|::)|##\[|<!--|[\x1b\r\u202e]", markdown)


@pytest.mark.parametrize("length", [10, 4000])
def test_3000_files_fit_in_a_comment(length):
    ranking = ranking_of([f"{number}{'é' * length}.py" for number in range(3000)])
    comment = gate_markdown.render(Verdict(Case(ranking, GateSettings())), 65_000, LINKS)
    assert len(comment.encode()) <= 65_000
    assert "All 3000 files, ranked" in comment
    assert comment.count("<details>") == comment.count("</details>")


def test_a_template_that_never_fits_is_cut_between_lines():
    comment = gate_markdown.render(verdict_of(["a"]), 1000, template="{{ head }} text\n" * 999)
    assert len(comment.encode()) <= 1000
    assert comment.endswith(" text\n\n…cut to fit.\n")


def test_a_template_can_replace_one_block():
    template = '{% extends "comment.md.j2" %}{% block details %}Ask the team.{% endblock %}'
    comment = gate_markdown.render(verdict_of(["a"]), 9999, template=template)
    assert ("Riskiest first" in comment, "<details>" in comment) == (True, False)


def test_a_deleted_function_links_to_the_base_and_has_no_mark():
    ranking = ranking_of(["new.py"])
    (file,) = ranking.files
    file = replace(file, old_path="old.py", units=(replace(file.units[0], deleted=True),))
    ranking = replace(ranking, files=(file,))
    comment = gate_markdown.render(Verdict(Case(ranking, GateSettings())), 9999, LINKS)
    assert f"/blob/{'a' * 40}/old.py#L3-L9" in comment
    assert list(annotations.workflow_commands(ranking)) == []


@pytest.mark.parametrize(
    ("links", "address"),
    [
        (LINKS, "/pull/7/files#diff-SHA256R4)"),
        (
            Links("https://lab.example/o/r/-", ""),
            "/-/merge_requests/7/diffs?file_path=main.go#SHA1_3_4)",
        ),
    ],
)
def test_a_row_links_to_its_first_changed_line_in_the_diff(links, address):
    (file,) = (ranking := ranking_of(["main.go"])).files
    ranking = replace(ranking, files=(replace(file, units=(replace(file.units[0], base_line=3),)),))
    comment = gate_markdown.render(
        Verdict(Case(ranking, GateSettings())), 9999, links.for_pull_request(7)
    )
    digests = {"SHA256": hashlib.sha256(b"main.go"), "SHA1": hashlib.sha1(b"main.go")}
    assert re.sub(r"SHA\d+", lambda name: digests[name[0]].hexdigest(), address) in comment


def test_a_template_written_for_the_first_release_still_renders():
    template = (PROJECT / "tests/gate/comment-0.1.0.md.j2").read_text()
    comment = gate_markdown.render(verdict_of(["a.py"]), 9999, LINKS, template=template)
    assert re.search(r"Read first \| Effort.*`a.py`.*Past fixes.*not ranked", comment, re.DOTALL)


def test_workflow_commands_are_one_line_each_and_at_most_ten():
    commands = list(
        annotations.workflow_commands(ranking_of([*HOSTILE, "a,line=1::b%0A", "c", "d"]))
    )
    assert len(commands) == 10
    for command in commands:
        assert re.fullmatch(r"::notice title=qa-gate,file=[^:,\n]+,line=4,endLine=5::.*", command)
        assert not re.search(r"##\[|%0A|\r", command)


def test_sarif_fits_its_schema():
    schema = json.loads(tool_file("sarif-2.1.0-rtm.5.json").read_bytes())
    log = json.loads(annotations.sarif(ranking_of(HOSTILE)))
    for each in (log, json.loads(annotations.sarif(None))):
        jsonschema.validate(each, schema)
    places = [result["locations"][0]["physicalLocation"] for result in log["runs"][0]["results"]]
    assert len(places) == len(HOSTILE)
    assert all(re.fullmatch(r"[\w.~/%-]+", place["artifactLocation"]["uri"]) for place in places)


def test_code_quality_keeps_namesakes_apart():
    items = json.loads(annotations.code_quality(ranking_of(["a.py", "a.py"])))
    assert len({item["fingerprint"] for item in items}) == 2
    assert items[0]["location"] == {"path": "a.py", "lines": {"begin": 4}}


@pytest.mark.parametrize("form", ["text", "markdown", "json", "sarif", "code-quality"])
def test_the_runner_obeys_only_our_own_commands(repo, job, form):
    path = "::error::x\n::warning::y ##[error]z.py"
    repo.commit("Start", {path: module("a")})
    repo.commit("Fix a crash ##[error]subject", {path: module("a", "0")})
    open_pull_request(repo, files={path: module("a", "0") + module("b")})
    result = job("--format", form)
    assert "error" in result.out
    heard = re.sub(r"(?s)\A::stop-commands::(\w{32})\n.*\n::\1::\n", "", result.out) + result.err
    assert "##[" not in heard
    assert set(re.findall(r"(?m)^\s*::([\w-]+)", heard)) == {"notice"}
