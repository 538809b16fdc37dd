import json
import os
from importlib.resources import files

import jsonschema
import pytest
import yaml

from qa_gate.inspection.records.files import render_record
from qa_gate.inspection.records.record import Record, parse_record
from tests.schemas import record_schema

CLEAN = """\
reviewers: [ana, Ben Ng, no]
defects:
  - title: Lock is not released
    found_by: [ana, no]
  - title: Off by one
    found_by: [Ben Ng]
"""


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("[ana, no]", "[@Ana, ' NO', ana]"),
        CLEAN.replace("[ana, no]", "ana, no").replace("[Ben Ng]", "ben  ng"),
        CLEAN.replace("[Ben Ng]", "@BenNg"),
        CLEAN + "true_total:\nescapes:\ncommit: 12e4567\npull_request: '#4'\nfiles: a.py\n",
    ],
)
def test_a_record_as_people_type_it_gives_the_same_estimate(folder, content):
    folder.write("one.yaml", CLEAN + "pull_request: 4" * ("#4" in str(content)))
    clean = folder.json("estimate", folder.records / "one.yaml")
    folder.write("one.yaml", content)
    assert folder.json("estimate", folder.records / "one.yaml") == clean
    assert clean["counts"] == [1, 1, 1]


@pytest.mark.parametrize(
    "written",
    [
        *("2027-01-13", "2027/1/13", "13.01.2027", "1/13/2027", "13 Jan 2027", "20270113"),
        *("January 13th, 2027", "2027-01-13T09:30:00Z", "13/01/2027 09:30", "13-Jan-2027"),
    ],
)
def test_dates_as_people_write_them(written):
    assert str(parse_record(f"{CLEAN}date: {written}".encode(), "r").date) == "2027-01-13"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("[ana, no]", "[anna]"), "4: `defects.found_by`: 'anna' is not in"),
        (CLEAN.replace("[ana, no]", "[anna]"), "did you mean `ana`?"),
        (CLEAN.replace("[Ben Ng]", "[]"), "6: `defects.found_by`: name who found it"),
        (CLEAN.replace("found_by: [Ben", "foundby: [Ben"), "6: `defects.foundby`: unknown key"),
        (CLEAN.replace("Ng, no", "Ng, no, ANA"), "1: `reviewers`: 'ANA' is blank or twice"),
        (CLEAN.replace("Off by one", "Note: off"), "5: this is not valid YAML"),
        (CLEAN + "true_total: 1", "7: `true_total`: 1 is below the 2 defects"),
        (CLEAN + "date: 01/02/2027", "7: `date`: day and month are ambiguous"),
        (CLEAN + "pull_request: #482", "7: # starts a comment"),
        (CLEAN + "version: 2", "7: `version`: this qa-gate reads version 1"),
        (CLEAN + "found: 2", "7: `found`: a summary replaces `defects`"),
        (CLEAN + "follows: gone", "7: `follows`: there is no record 'gone'"),
        (CLEAN + "follows: bad", "goes in a circle"),
        ("counts: [3, 4]\nfound: 8", "2: `found`: 8 does not fit `counts`"),
        ("counts: [3, 4]", "1: `counts`: add `found`"),
        ("counts: [3, -4]\nfound: 3", "1: `counts`: should be greater than or equal to 0"),
        ("reviewers: [ana]", "`defects` is missing"),
        ("reviewers:\ndefects:", "`reviewers` is empty"),
        ("", "give `reviewers` and `defects`"),
        (f"reviewers: {list(range(101))}\ndefects:", "limit of 100"),
        pytest.param(
            "reviewers: a\ndefects:\n" + "- found_by: a\n" * 2001, "limit of 2,000", id="many"
        ),
    ],
)
def test_a_bad_record_gets_its_file_line_and_cause(folder, content, message):
    folder.write("bad", content)
    result = folder.run("estimate", "bad")
    assert (result.status, result.out) == (2, "")
    assert "bad.yml:" in result.err
    assert message in result.err


def test_a_bad_past_record_is_named_and_a_draft_is_passed_over(folder):
    folder.write("now", CLEAN)
    assert folder.run("new").status == 0
    assert folder.run("estimate", "now").status == 0
    folder.write("old", "counts: [1, 1]\nfuond: 2")
    assert "old.yml:2" in folder.run("estimate", "now").err


def test_a_written_record_reads_back_the_same():
    awkward = ["no", "@a", "0123456", "12e4567", "null", "a: b # c", "x\ny", "é\x1b", "1, 2", "~"]
    record = Record(
        commit="12e4567",
        domain="null",
        reviewers=awkward,
        defects=[{"title": name, "found_by": [name]} for name in awkward],
        notes="two\n\nparagraphs",
        independent=False,
    )
    assert parse_record(render_record(record).encode(), "r") == record


def test_the_schema_is_current_and_accepts_what_the_reader_does(folder):
    schema = json.loads(folder.run("schema").out)
    assert schema == record_schema()
    template = (files("qa_gate.templates") / "inspection.yml").read_text()
    jsonschema.validate(yaml.safe_load(template), schema)
    jsonschema.validate(yaml.safe_load(CLEAN.replace("[Ben Ng]", "ana") + "files: [a]"), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"reviewer": ["ana"]}, schema)


def test_no_record_is_overwritten_unasked(folder):
    folder.write("mine", CLEAN)
    assert "--force" in folder.run("new", "-o", "mine").err
    assert (folder.records / "mine.yml").read_text() == CLEAN
    assert "no other record" in folder.run("new", "--follows", "mien").err
    assert folder.run("new", "-o", "mine", "--force").status == 0
    assert (folder.records / "mine.yml").read_text() != CLEAN


def test_a_full_disk_damages_no_record(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    folder.write("mine", CLEAN)
    monkeypatch.setattr(os, "fsync", full)
    result = folder.run("new", "-o", "mine", "--force")
    assert result.status == 3
    assert "No space left" in result.err
    assert [path.read_text() for path in folder.records.iterdir()] == [CLEAN]


def test_totals_and_limits_cover_all_rounds(folder):
    folder.write("first", "counts: [1500, 900]\nfound: 1999")
    folder.write("second", "follows: first\ncounts: [1]\nfound: 1\ntrue_total: 5")
    assert "second.yml:4: `true_total`: 5 is below the 2000" in folder.run("estimate", "first").err
    folder.write("second", "follows: first\ncounts: [2]\nfound: 2")
    assert "over the limit of 2,000" in folder.run("estimate", "first").err
