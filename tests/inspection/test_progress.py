"""Importing the files that readers save from the release page, which version 1 of it wrote."""

import json
import random
from pathlib import Path

import jsonschema
import pytest
import yaml

from qa_gate import api

SAVED = sorted((Path(__file__).parent / "progress_1").glob("*.json"))
ANA = json.loads(SAVED[0].read_text("utf-8"))


def written(folder, *files):
    paths = [folder.path / f"{number}.json" for number in range(len(files))]
    for path, file in zip(paths, files, strict=True):
        path.write_text(json.dumps(file))
    return paths


def imported(folder, *paths):
    result = folder.run("import", *paths, "--output=now", "--force")
    assert result.status == 0, result.err
    return yaml.safe_load((folder.records / "now.yml").read_text("utf-8")), result.err


def noting(reader, *notes):
    defects = [ANA["defects"][0] | {"line": line, "text": text} for line, text in notes]
    return ANA | {"reader": reader, "defects": defects}


def test_files_of_version_1_give_the_same_record_in_any_order(folder):
    record, _ = imported(folder, *SAVED)
    assert record == imported(folder, *reversed(SAVED))[0]
    assert record["reviewers"] == ["ana", "chi", "zoe"]
    assert [(each["found_by"], each["read_by"]) for each in record["defects"][-1:]] == [
        (["ana", "chi"], ["ana", "chi"])
    ]
    jsonschema.validate(
        json.loads(json.dumps(record, default=str)), json.loads(api.record_schema())
    )
    assert folder.json("estimate", "now")["found"] == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_is_the_same(folder, encoding):
    path = folder.path / "ana.JSON.txt"
    path.write_text(SAVED[0].read_text("utf-8"), encoding, newline="\r\n")
    assert imported(folder, path)[0] == imported(folder, SAVED[0])[0]


def test_the_date_is_the_same_in_every_zone(folder):
    record, _ = imported(folder, *written(folder, ANA | {"saved": "2027-01-05T03:00:00+05:30"}))
    assert str(record["date"]) == "2027-01-04"


def test_the_lead_sees_which_notes_became_one_defect_and_can_correct_it(folder):
    ana = noting("ana", (4, "Off by one"), (8, "The lock is never released"), (15, "Slow"))
    ben = noting("ben", (4, "Use >="), (10, "Lock not released on error"), (19, "Quadratic"))
    record, said = imported(folder, *written(folder, ana, ben))
    joined, apart = said.split("Taken as one defect")[1].split("Kept apart")
    assert [len(each["found_by"]) for each in record["defects"]] == [2, 2, 1, 1]
    assert all(text in joined for text in ("Off by one", "Use >=", "never released", "on error"))
    assert "line 15, ana: `Slow`" in apart and "line 19, ben: `Quadratic`" in apart

    record["defects"].pop()
    record["defects"][-1]["found_by"].append("ben")
    folder.write("now", yaml.safe_dump(record))
    corrected = folder.json("estimate", "now")
    assert (corrected["found"], corrected["counts"]) == (3, [3, 3])


def test_notes_at_no_single_line_are_one_defect_only_by_their_words(folder):
    files = [noting("ana", (1, "No test")), noting("ben", (1, "Too slow"))]
    for file in files:
        file["defects"][0]["code"] = ""
    assert len(imported(folder, *written(folder, *files))[0]["defects"]) == 2


def test_only_the_latest_file_of_each_who_began_counts(folder):
    older = noting("@Ana") | {"saved": "2001-01-01T00:00:00Z"}
    record, said = imported(folder, *written(folder, ANA, older, noting("ben") | {"read": []}))
    assert record["reviewers"] == ["ana"] and len(record["defects"]) == 2
    assert "1.json: @Ana saved" in said and "2.json: ben has read nothing" in said
    assert "No place was read twice" in said


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"release": ANA["release"] | {"base": "1" * 40}}, "0.json is from another release: "),
        ({"release": ANA["release"] | {"head": "1" * 40}}, "0.json is from another release, or"),
        ({"version": 2, "read": "new"}, "0.json: this is version 2 of the progress file"),
        ({"version": "x"}, "`version` must be 1"),
        ({"format": None}, "0.json: this is no progress file"),
        ({"reader": " @"}, "`reader` is not valid"),
        ({"defects": [{}]}, "`defects.0.key` is missing"),
    ],
)
def test_a_file_that_does_not_fit_is_named_and_nothing_is_written(folder, change, cause):
    result = folder.run("import", *written(folder, ANA | change), *SAVED[1:])
    assert result.status == 2 and cause in result.err and not any(folder.records.iterdir())


def test_other_mistakes_are_named(folder):
    (unread,) = written(folder, ANA | {"read": []})
    for cause, *arguments in (
        ("No place is ticked", unread),
        ("are for spreadsheets", SAVED[0], "--sheet=A"),
        ("one spreadsheet at a time", "a.csv", "b.csv"),
        ("not valid JSON", SAVED[0], __file__),
    ):
        assert cause in folder.run("import", *arguments).err


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(folder, seed):
    chance = random.Random(seed)
    for _ in range(40):
        file = json.loads(json.dumps(ANA))
        part = chance.choice([file, file["release"], file["read"][1], file["defects"][0]])
        part[chance.choice(list(part))] = chance.choice(
            [None, 0, -1, 1e5, "", "\0", "null", [], {}]
        )
        try:
            api.save_record(
                api.import_progress(written(folder, file)).record, f"{folder.path}/x", True
            )
        except api.InputError as error:
            assert "save" in str(error)


def shared(folder, parts, defects):
    """Each word is a set of readers; a defect is its finders, a slash, and its place's readers."""
    record = {
        "reviewers": sorted(set("".join(parts.split()))),
        "expected_defects": 2,
        "parts": [{"read_by": list(word), "expected_defects": 1} for word in parts.split()],
        "defects": [
            dict(zip(("found_by", "read_by"), map(list, word.split("/")), strict=True))
            for word in defects.split()
        ],
    }
    folder.write("now", json.dumps(record))
    return folder.json("estimate", "now")


def test_people_who_share_the_reading_out_count_as_the_readers_of_each_place(folder):
    def same(one, other):
        keys = ("remaining", "more_reviewers")
        finds = pytest.approx(other["next_reviewer_finds"], abs=0.001)
        return all(one[key] == other[key] for key in keys) and one["next_reviewer_finds"] == finds

    alone = shared(folder, "a b c", "a/a b/b c/c")
    assert same(alone, folder.estimate("a", "a a a", expected_defects=2))
    in_pairs = shared(folder, "ab bc ac", "ab/ab bc/bc a/ac c/bc")
    assert "| x  -  .  no" in folder.run("estimate", "now").out
    assert same(in_pairs, folder.estimate("ab", "ab ab a b", expected_defects=2))
    assert "the same places" in in_pairs["methods"]["chao"]["reason"]
    assert shared(folder, "ab", "ab/ab a/ab b/ab")["methods"]["chao"]["total"]

    overlapping, apart = (
        shared(folder, "ab c", defects)["next_reviewer_finds"]
        for defects in ("ab/ab ab/ab ab/ab c/c", "a/ab b/ab a/ab c/c")
    )
    assert overlapping < apart and shared(folder, "ab c", "")["decision"] == "review again"


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("defects: []\nparts: [{read_by: bem, expected_defects: 1}]", "did you mean `ben`"),
        ("defects: []\nparts: [{read_by: [], expected_defects: 1}]", "name who read it"),
        ("defects: []\nparts: [{read_by: ben, expected_defects: 0}]", "at least one some"),
        ("defects: [{found_by: ben, read_by: zoe}]", "`defects.read_by`: 'zoe' is not"),
        ("counts: [1]\nfound: 1\nparts: [{read_by: ben, expected_defects: 1}]", "not a summary"),
    ],
)
def test_who_read_what_is_checked(folder, rest, cause):
    folder.write("now", f"reviewers: [ben]\n{rest}")
    assert cause in folder.run("estimate", "now").err
