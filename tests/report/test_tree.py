"""The whole tree: its order, the terminal, Markdown and the page."""

import re
from dataclasses import replace

import pytest

from qa_gate import api
from qa_gate.text import fine_percent
from tests.report.browser import opened
from tests.samples import function, long_history, module, ranked, units
from tests.support import DAY, Repo

HOSTILE = "lib/<img src=x onerror=alert(1)>|@ana.py"


def table(name, **values):
    return "".join(f"{name}_{number} = {values.get(f'n{number}', 0)}\n" for number in range(90))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = long_history(Repo.create(tmp_path_factory.mktemp("tree") / "shop"), 80)
    script = "".join(f"if ready({number}):\n    run({number})\n" for number in range(20))
    files = {
        "limits.py": table("LIMIT"),
        "rates.py": table("RATE"),
        "pages/src/cart.html": "".join(f"<p>{{{{ item{n} }}}}</p>\n" for n in range(300)),
        "CMakeLists.txt": "".join(f"if(A{n})\n  set(B{n} 1)\nendif()\n" for n in range(100)),
        "README.md": "A shop.\n",
        "deploy.sh": "".join(f"run step{number}\n" for number in range(30)),
        "nightly.py": script + function("helper"),
        "src/deep/tiny.py": module("tiny"),
        HOSTILE: module("hostile"),
        **{f"lib/small_{number}.py": module(f"small_{number}") for number in range(6)},
    }
    repo.commit("Add the rest", files)
    repo.commit("fix: wrong limit", {"limits.py": table("LIMIT", n1=1)}, days=1)
    repo.commit("fix: wrong rate", {"rates.py": table("RATE", n1=1)}, days=1)
    repo.commit("fix: another wrong rate", {"rates.py": table("RATE", n1=1, n9=1)}, days=1)
    return repo


@pytest.fixture(scope="module")
def tree(project):
    return api.rank(api.Project.open(project.path), whole_tree=True)


def test_declarations_sink_unless_their_own_past_says_otherwise(tree):
    by_priority = sorted(tree.units, key=lambda unit: unit.priority)
    sunk = {"limits.py", "pages/src/cart.html", "CMakeLists.txt"}
    assert {unit.path for unit in by_priority[:3]} == sunk
    assert {unit.path for unit in tree.units if "ranked low" in unit.reasons[-1]} == sunk
    assert sunk.isdisjoint(unit.path for unit in tree.to_read)
    files = tree.by_path
    assert files["rates.py"].risk_share > 10 * files["limits.py"].risk_share


def test_a_file_starts_at_a_function_unless_its_risk_is_outside_them(tree):
    assert tree.by_path["nightly.py"].riskiest.name == ""
    file = tree.by_path["src/part_0.py"]
    first = max(file.units, key=lambda unit: unit.expected_defects)
    constants = replace(first, name="", expected_defects=1.1 * first.expected_defects)
    assert replace(file, units=(constants, *file.units)).riskiest == first


def test_the_backtest_judges_the_same_scores(project):
    later = Repo(project.path, project.time + 400 * DAY).git(
        "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Later"
    )
    replayed = api.backtest(api.Project.open(project.path), 1, later, True, forests=False).trials
    assert {(u.path, u.name): (u.priority, u.expected_defects) for u in replayed[-1].units} == {
        place: (unit["priority"], unit["expected_defects"])
        for place, unit in units(ranked(project, "--all")).items()
    }


def test_the_terminal_leads_with_the_riskiest_files_on_one_screen(project, tree):
    text = project.run("rank", "--all").out
    lines = text.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert "rates.py:1" in (alone := project.run("rank", "--all", "rates.py").out)
    assert "the whole file: 90 lines, 2 fixes in the past year" in alone
    assert lines[0] == "The next defects are likeliest in these 5 files."
    files = sorted(tree.files, key=lambda file: -file.risk_share)[:5]
    assert re.findall(r"(?m)^(\S+):(\d+) +(\d+) +([\d.]+)%\n  (\w+):", text) == [
        (
            file.path,
            str(file.riskiest.start_line),
            str(file.past_defects),
            f"{100 * file.risk_share:.1f}",
            file.riskiest.name,
        )
        for file in files
    ]
    explained = project.run("explain", "--all", files[0].path, "--format=json").json
    assert (explained["rank"], explained["file"]["path"]) == (1, files[0].path)


def test_markdown_has_the_same_order_and_keeps_paths_as_text(tree):
    rows = re.findall(r"(?m)^\| `(.*?)` \| (\d+) \|", api.render_ranking(tree, "markdown"))
    assert rows == [(file.path, str(file.past_defects)) for file in tree.riskiest_files[:10]]
    alone = api.render_ranking(replace(tree, files=(tree.by_path[HOSTILE],)), "markdown")
    assert "<img" in alone and "<img" not in re.sub("`.*?`", "", alone)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "diff", "brief"])
def test_shares_can_be_told_apart_and_a_date_stands_alone(tree, form):
    text = api.render_ranking(tree, form)
    assert not re.search("(<|&lt;)1%|days? earlier", text)
    assert form == "text" or re.search(r"last changed on \W?\d{4}-", text)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_tree_without_code(tree, form):
    assert "o code to rank" in api.render_ranking(replace(tree, files=(), excerpts={}), form)


def test_fine_shares():
    shares = (1, 0.9991, 0.138, 0.00996, 0.0094, 0.00012, 1e-7, 0)
    assert " ".join(map(fine_percent, shares)) == "100% >99% 13.8% 1.0% 0.94% 0.012% <0.001% 0%"


def test_the_page(project, tmp_path):
    tree = api.rank(api.Project.open(project.path), whole_tree=True, assign=["ana", "ben"])
    html = api.render_ranking(tree, "html")
    with opened(tmp_path, html, viewport={"width": 1200, "height": 800}) as page:
        path = page.get_by_label("Filter by path")

        def listed():
            return page.locator(".file").evaluate_all("all => all.map(file => file.dataset.path)")

        first = [file.path for file in tree.riskiest_files[:10]]
        assert listed() == first and page.locator(".map").bounding_box()["y"] < 400
        for folder, typed in (("src/", "/src/*"), ("lib/", "/lib/"), ("./", "/*")):
            page.locator(f'.map [data-folder="{folder}"]').dispatch_event("click")
            by_tile = listed()
            assert path.input_value() == typed
            assert {name.rpartition("/")[0] for name in by_tile} == {folder.strip("./")}
            path.fill("")
            path.fill(typed)
            assert listed() == by_tile
        page.go_back()
        page.wait_for_function("document.querySelector('.file').dataset.path.startsWith('lib/')")
        assert path.input_value() == "/lib/" and HOSTILE in listed()
        page.reload()
        assert path.input_value() == "/lib/" and len(listed()) == 7
        path.fill("nothing")
        assert page.get_by_text("No file matches.").is_visible()
        path.fill("")
        page.get_by_label("Order").select_option("path")
        page.get_by_text("Show more").click()
        assert listed() == sorted(tree.by_path)
        page.get_by_label("Order").select_option("")

        page.get_by_label("Whose places").select_option(label="ben")
        his = {unit.path for unit in tree.assigned_to("ben")}
        assert listed() == [file.path for file in tree.riskiest_files if file.path in his][:10]
        assert f"0 of {len(tree.assigned_to('ben'))} done" in page.inner_text("#ticked")
        page.get_by_label("Whose places").select_option("")

        def ticks():
            return page.locator("#files :checked").count()

        page.locator(".file > summary").first.click()
        assert f"def {tree.riskiest_files[0].riskiest.name}(" in page.inner_text(".diff")
        page.locator(".places input").first.check()
        page.reload()
        assert ticks() == 1
        another = api.render_ranking(replace(tree, repository="another/shop"), "html")
        (tmp_path / "page.html").write_text(another)
        page.reload()
        assert ticks() == 0
        page.set_viewport_size({"width": 390, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_text("See the map").click()
        assert page.locator(".map").bounding_box()["y"] < 400
