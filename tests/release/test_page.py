"""One reader on the release page, in a browser."""

import re

import pytest

from tests.release.story import GUARD, HOSTILE, SHARED
from tests.report.browser import in_new_profile
from tests.samples import function, module, ranked, units

WIDTH = "document.documentElement.scrollWidth"


@pytest.fixture(scope="module")
def ranking(story):
    return ranked(story.repo, *SHARED)


@pytest.fixture(scope="module")
def listed(ranking):
    found = (unit for unit in units(ranking).values() if unit["readers"])
    return sorted(found, key=lambda unit: -unit["expected_defects"])


def shown(page, within=""):
    return page.locator(f"{within} .task:visible summary b").all_inner_texts()


def ticked(page):
    return page.locator(".task:has(> :checked) summary b").all_text_contents()


def test_a_reader_opens_a_place_ticks_it_and_reloads(page, listed):
    place = page.locator("#read .task").first
    assert listed[0]["name"] == "acquire" and not place.locator(".diff").is_visible()
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    assert place.locator(".diff .add .k").first.inner_text() == "def"
    hostile = HOSTILE.partition(" \x1b")[0]
    assert hostile in place.locator(".diff").inner_text()
    assert hostile in place.locator(".about").inner_text()
    assert page.evaluate("document.images.length") == 0 and "secret" not in page.content()
    assert place.locator('a[href="https://github.com/team/app/pull/40"]').count() == 1
    assert place.locator('a[href$="/src/pool.py#L1-L20"]').count() == 1

    page.keyboard.press("x")
    page.reload()
    assert ticked(page) == ["acquire"]
    covered = f"1 of {len(listed) + 1} done, covering {listed[0]['risk_share']:.0%} of the risk"
    assert page.inner_text("#progress output") == covered


@pytest.mark.parametrize("gesture", ["double click", "double tap", "x twice", "x held", "button"])
def test_one_gesture_ticks_one_place(page, listed, gesture):
    page.check("#hide-done")
    place = page.locator("#read .task").nth(1)
    box = place.locator("input")
    if gesture == "double click":
        box.dblclick()
    elif gesture == "double tap":
        # Two single clicks at once, which a busy machine could not promise through the driver.
        box.evaluate("""(box) => {
            box.scrollIntoView({ block: "center" });
            const { x, y } = box.getBoundingClientRect();
            const tap = { bubbles: true, cancelable: true, detail: 1, clientX: x, clientY: y };
            const taps = [new MouseEvent("click", tap), new MouseEvent("click", tap)];
            box.dispatchEvent(taps[0]);
            box.parentNode.nextElementSibling.firstElementChild.dispatchEvent(taps[1]);
        }""")
    elif gesture == "x twice":
        box.focus()
        page.evaluate("""[0, 1].map(() => new KeyboardEvent("keydown", { key: "x", bubbles: true }))
            .forEach((key) => document.activeElement.dispatchEvent(key))""")
    elif gesture == "x held":
        box.focus()
        for action in ("down", "down", "down", "up"):
            getattr(page.keyboard, action)("x")
    else:
        place.locator("summary b").click()
        place.locator(".finish").dblclick()
    assert ticked(page) == [listed[1]["name"]]


def test_narrowing_to_a_change_shows_its_risky_code_and_counts_the_rest(page, ranking):
    row = page.locator("#second-look tr", has_text="add part").first
    name, share = (row.locator(each).first.inner_text() for each in ("a", ".number"))
    (change,) = (c for c in ranking["release"]["changes"] if f"#{c['pull_request']}" == name)
    own = [unit for unit in units(ranking).values() if change["commit"] in unit["written_by"]]
    on_list = sum(bool(unit["readers"]) for unit in own)
    row.get_by_role("button").click()
    assert on_list < len(own) and sorted(shown(page)) == sorted(unit["name"] for unit in own)
    text = page.inner_text(".narrowed:visible")
    assert f"{len(own)} places: {on_list} on the list and {len(own) - on_list} more below" in text
    assert re.findall(r"\d+%", text + page.inner_text("#progress")) == [share]
    page.locator("#unlisted .task:visible summary b").first.click()
    assert page.locator("#unlisted .diff:visible").count() == 1


def test_a_change_too_large_to_show_says_how_much_is_left_out(repo):
    repo.commit("Start", {"a.py": module("a")})
    repo.git("tag", "v1.0.0")
    commit = repo.commit("Add much", {"b.py": module(*(f"f{n}" for n in range(20)))})
    repo.commit("Add little", {"c.py": module("c")})
    html = repo.run("rank", "--format=html").out
    listed, left_out = re.search(r"(\d+) on the list, 8 more below, and (\d+) left", html).groups()
    assert int(listed) + 8 + int(left_out) == 20 and f"--head {commit[:7]}" in html


def test_a_fix_undone_within_the_release_is_shown_at_its_line_of_today(repo):
    plain = module("push", "pop")
    repo.commit("Start", {"queue.py": plain})
    repo.git("tag", "v1.0.0")
    repo.commit("fix: crash", {"queue.py": plain.replace("pop(value):\n", f"pop(value):\n{GUARD}")})
    repo.commit("Simplify", {"queue.py": plain})
    repo.commit("Add more", {"queue.py": function("peek", 20) + plain})
    (flag,) = ranked(repo)["flags"]
    html = repo.run("rank", "--format=html").out.partition('id="read"')[0]
    assert flag["line"] > 40 and f"<p data-line={flag['line']}>" in html
    assert re.search(rf"class=del data-line=\d+ data-head={flag['line']}>.*None", html)
    assert "runs from just before" in html


def test_the_bar_counts_flags_too_and_agrees_with_its_words(page, listed):
    page.evaluate("document.querySelectorAll('#read .task > input').forEach((box) => box.click())")
    assert page.inner_text("#progress output").startswith(f"{len(listed)} of {len(listed) + 1} ")
    assert page.evaluate("document.querySelector('#progress progress').value") == pytest.approx(
        len(listed) / (len(listed) + 1)
    )


def test_a_long_place_keeps_its_box_at_hand(page):
    place = page.locator("#read .task").first
    place.locator("summary b").click()
    place.locator(".diff > p").nth(10).evaluate("(row) => row.scrollIntoView()")
    assert place.locator("summary").bounding_box()["y"] < 0
    box = place.locator("input").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    assert ticked(page) == ["acquire"]


def test_keys_act_on_the_place_that_was_clicked_also_after_choosing_a_person(page, listed):
    place = page.locator("#read .task").nth(5)
    place.locator("summary b").click()
    place.locator(".diff > p").nth(1).click()
    page.keyboard.press("x")
    assert ticked(page) == [listed[5]["name"]]

    page.focus("#person")
    page.select_option("#person", "zoe")
    page.evaluate("scrollTo(0, 0)")
    for key in "jjk":
        page.keyboard.press(key)
    assert page.inner_text(".current summary b") == shown(page)[0]
    assert page.input_value("#person") == "zoe"


def test_filters_and_places_have_addresses(page, listed, release_page):
    page.select_option("#person", "zoe")
    page.check("#hide-done")
    hers = shown(page)
    assert shown(page, "#read") == [unit["name"] for unit in listed if "zoe" in unit["readers"]]
    page.locator("#second-look tr", has_text="#44").get_by_role("button").click()
    page.reload()
    assert shown(page) == ["src/queue.py:2"] and not page.locator("#work h2:visible").all()[1:]
    page.click("#change")
    assert shown(page) == hers
    page.go_back()
    page.wait_for_selector("#change")
    page.go_back()
    page.wait_for_selector("#person")
    assert shown(page) == hers and page.is_checked("#hide-done")

    # A link opens its place, also if the filters of this browser would hide it.
    other = page.locator("#read .task:not(:visible)").first.get_attribute("id")
    page.evaluate("(id) => history.replaceState(null, '', `#${id}`)", other)
    page.reload()
    assert page.is_visible(f'[id="{other}"] .diff') and page.input_value("#person") == "zoe"

    page.fill("#filter", "pool")
    page.reload()
    assert page.locator("#files tbody tr:visible").count() == 1


def test_a_filter_that_leaves_nothing_says_so(page):
    page.locator("#second-look tr", has_text="#44").get_by_role("button").click()
    page.check("#flags input")
    page.check("#hide-done")
    assert "All of these are done" in page.inner_text("#work")
    assert not page.locator("#work h2:visible").count()
    page.fill("#filter", "no such path")
    assert page.is_visible("#no-file")


def test_a_narrow_screen_has_the_bar_and_the_list_before_any_warning(page):
    page.set_viewport_size({"width": 390, "height": 844})
    first = page.locator(".task").first.bounding_box()["y"]
    assert page.is_visible("#progress progress") and page.evaluate(WIDTH) == 390
    assert first < 844 < page.get_by_text("no recent commit is by zoe").bounding_box()["y"]
    page.set_viewport_size({"width": 1000, "height": 500})


def test_every_item_is_printed_and_shown_without_a_script(browser, story, tmp_path):
    path = tmp_path / "all.html"
    story.repo.run("rank", *SHARED, "--budget=90%", "--format=html", "--output", path)
    with in_new_profile(browser, path) as page:
        items = page.locator(":is(#flags, #read) .task").count()
        assert len(shown(page)) < items
        page.select_option("#person", "zoe")
        page.emulate_media(media="print")
        assert len(shown(page)) == items
    with in_new_profile(browser, path, java_script_enabled=False) as page:
        assert len(shown(page)) == items and not page.is_visible("#save")


def test_places_fixes_and_the_page_are_named_for_what_they_are(repo):
    makefile = "all:\n\tcc -O{0} a.c\n" + "\n" * 9 + "install: all\n\tcp a /bin/a{0}\n"
    repo.commit("Start", {"Makefile": makefile.format(1), "a.py": module("a")})
    fix = repo.commit("fix: wrong result", {"a.py": module("a", a=1)})
    head = repo.commit("Tune", {"Makefile": makefile.format(2), "a.py": module("a", a=2)})
    repo.git("remote", "add", "origin", "git@github.com:team/app")
    html = repo.run("rank", "--base=HEAD~1", "--format=html").out
    assert "<b><code>2 separate edits, some in install</code>" in html
    assert f'the fix <code><a href="https://github.com/team/app/commit/{fix}"' in html
    assert f"<title>team/app: {head[:7]} against {fix[:7]}</title>" in html
