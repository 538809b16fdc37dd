"""A team reads a release in its browsers, and the lead makes its record."""

import json

import pytest
import yaml

from tests.release.story import HOSTILE, SHARED
from tests.report.browser import in_new_profile
from tests.samples import function, module, ranked, units
from tests.support import run

PHONE = {"viewport": {"width": 390, "height": 844}, "color_scheme": "dark"}
MARKUP = HOSTILE.partition(" \x1b")[0] + ": ü\n- ##[error] # {"


def note(place, line, text):
    place.locator("details").evaluate("(details) => details.open = true")
    place.locator(f'.diff > [data-line="{line}"]').click(position={"x": 15, "y": 5})
    place.page.keyboard.insert_text(text)


def save(page, folder):
    with page.expect_download() as download:
        page.click("#save")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def load(page, *paths):
    page.evaluate("document.querySelector('#loaded').replaceChildren()")
    page.set_input_files("#chosen-files", paths)
    page.wait_for_selector("#loaded li")
    return page.locator("#loaded li").all_inner_texts()


@pytest.fixture(scope="module")
def listed(story):
    found = units(ranked(story.repo, *SHARED))
    return {path_and_name: unit for path_and_name, unit in found.items() if unit["readers"]}


@pytest.fixture(scope="module")
def files(browser, release_page, listed, tmp_path_factory):
    """Both readers of `acquire` note its line 4. Each notes one more, and leaves one unread."""
    folder, saved = tmp_path_factory.mktemp("sent"), {}
    for number, name in enumerate(("ana", "chi", "zoe")):
        with in_new_profile(browser, release_page, **(PHONE if number else {})) as page:
            page.get_by_role("button", name=name, exact=True).click()
            places = page.locator("#read .task:visible")
            if name in listed["src/pool.py", "acquire"]["readers"]:
                note(places.first, 4, ("Off by one", "Must be >=", "Wrong bound")[number])
            alone = places.filter(has_not=page.locator(".person + .person"))
            note(alone.first, alone.first.get_attribute("data-line"), f"{name}: {MARKUP}")
            page.reload()
            boxes = page.locator(".task:visible > input")
            boxes.evaluate_all("(boxes) => boxes.slice(0, -1).forEach((box) => box.click())")
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            saved[name] = save(page, folder)
    return saved


def test_a_fourth_sees_the_teams_progress(browser, release_page, files):
    saved = {name: json.loads(path.read_text()) for name, path in files.items()}
    with in_new_profile(browser, release_page, **PHONE) as page:
        load(page, *files.values())
        page.reload()
        rows = [
            row.locator("td").all_inner_texts() for row in page.locator("#people tbody tr").all()
        ]
        assert [row[:3] for row in rows] == [
            [name, f"{len(file['read'])} of {len(file['read']) + 1}", str(len(file["defects"]))]
            for name, file in saved.items()
        ]
        items = saved["ana"]["release"]["listed"]
        assert page.inner_text("#team-total").startswith(f"{items - 3} of {items} done")
        page.check("#hide-done")
        assert page.locator(".task:visible").count() == 3

        # Those who have yet to read must not come upon what the others found.
        assert "zoe: <" not in page.text_content("main")
        page.click("#others-notes button")
        assert f"zoe: {MARKUP}" in page.inner_text("#noted")
        assert page.locator("#noted li").count() == 5 and page.evaluate("!document.images.length")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(228, 233, 239)"


def test_the_imported_record_gives_an_estimate(story, files, listed, tmp_path):
    result = run("inspection", "import", *files.values(), cwd=tmp_path)
    record = yaml.safe_load((tmp_path / result.out.strip()).read_text())
    pair = listed["src/pool.py", "acquire"]["readers"]
    assert record["commit"] == story.repo.git("rev-parse", "HEAD")
    assert record["reviewers"] == list(files) and "Nobody has read 3 " in result.err
    (both,) = (defect for defect in record["defects"] if len(defect["found_by"]) > 1)
    assert (both["file"], both["line"], both["found_by"]) == ("src/pool.py", 4, pair)
    assert all(note["text"] in result.err for note in both["noted"]) and "##[" not in result.err
    alone = [defect["noted"][0]["text"] for defect in record["defects"] if defect is not both]
    assert sorted(alone) == [f"{name}: {MARKUP}" for name in files]
    read = {
        place.split()[-1]: part["read_by"] for part in record["parts"] for place in part["places"]
    }
    wanted = [unit for unit in listed.values() if unit["name"] in read]
    assert len(wanted) == len(listed) - 3 and all(read[u["name"]] == u["readers"] for u in wanted)
    assert record["changed_lines"] == sum(unit["lines"] for unit in wanted)

    estimate = run("inspection", "estimate", result.out.strip(), "--format=json", cwd=tmp_path).json
    remaining, risk = estimate["remaining"], sum(unit["risk_share"] for unit in wanted)
    assert estimate["found"] == 4 and remaining["low"] <= remaining["estimate"] < remaining["high"]
    assert estimate["sample"]["share_of_risk"] == pytest.approx(risk, abs=0.001)


def test_the_page_refuses_a_file_and_says_why(page, files, tmp_path):
    good = json.loads(files["ana"].read_text())
    causes = {
        "from another release, team/app 0000000": good
        | {"release": good["release"] | {"base": "0" * 40}},
        "version 2, and this page reads version 1": {"format": good["format"], "version": 2},
        "no progress file": {"schema": 1},
        "damaged": good | {"defects": [None]},
        "a later file of @ANA": good | {"reader": "@ANA", "saved": "2001-01-01T00:00:00Z"},
        "not JSON": None,
    }
    paths = [tmp_path / f"{number}.json" for number in range(len(causes))]
    for path, content in zip(paths, causes.values(), strict=True):
        path.write_text(json.dumps(content) if content else "{")
    _, *said = load(page, files["ana"], *paths)
    assert all(
        cause in text and "not loaded" in text for cause, text in zip(causes, said, strict=True)
    )
    assert page.inner_text("#people").count("no file yet") == 2


def test_a_reader_goes_on_elsewhere_and_is_honest_about_what_they_saw(page, files, tmp_path):
    before = json.loads(files["ana"].read_text())
    page.click("#save")
    assert "say who you are" in page.inner_text("#status")
    load(page, *files.values())
    page.get_by_role("button", name="This is me").first.click()
    again = json.loads(save(page, tmp_path).read_text())
    assert again | {"saved": before["saved"]} == before and again["independent"]

    page.click("#others-notes button")
    page.locator("#noted li", has_text="zoe: <").locator("a").click()
    page.keyboard.press("n")
    page.keyboard.insert_text("Indeed")
    swayed = save(page, tmp_path)
    result = run("inspection", "import", swayed, files["zoe"], cwd=tmp_path)
    assert "since ana read on after seeing" in result.err
    assert yaml.safe_load((tmp_path / result.out.strip()).read_text())["independent"] is False


def test_no_note_is_lost_when_the_page_is_made_again(browser, repo, tmp_path):
    path = tmp_path / "release.html"

    def release(before, second):
        repo.commit("More", {"b.py": before + module("first") + second})
        repo.run("rank", "--budget=100%", "--format=html", "--output", path)

    repo.commit("Start", {"a.py": module("a")})
    repo.git("tag", "v1.0.0")
    repo.commit("Add", {"c.py": module("c")})
    release("", function("second", 2))
    with in_new_profile(browser, path) as page:
        page.fill("#reader", "Zoë Ø")
        first, second = (page.locator(f'[data-name="{name}"]') for name in ("first", "second"))
        for place, line, text in ((first, 1, "Mistake"), (first, 2, "Moves"), (second, 9, "Gone")):
            note(place, line, text)
        first.get_by_role("button", name="Delete").first.click()
        first.locator("select").select_option(index=3)
        for place in (first, second):
            place.locator("input").press("Space")
        early = save(page, tmp_path)
        assert early.name.endswith("-zoëø.json")

        release("# Why\n" * 30, function("second", 3))
        page.reload()
        assert "Its place has changed" in page.inner_text("#noted")
        notes = json.loads(save(page, tmp_path).read_text())["defects"]
        assert [(each["line"], each["text"]) for each in notes] == [(9, "Gone"), (33, "Moves")]
        (said,) = load(page, early)
        assert "another state of this release" in said and "Left out: 1 tick " in said
