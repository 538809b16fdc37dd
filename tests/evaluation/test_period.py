"""`qa-gate report`."""

import csv
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.report.browser import opened
from tests.samples import function, long_history, module, ranked
from tests.support import Repo

CONFIG = ".qa-gate/config.yml"
HOSTILE = "<img src=x onerror=alert(1)> @ana | ::error::"
GUARDED = """def pay(order):
    if order.total < 0:
        raise ValueError("negative total")
    return charge(order, 1)
"""
UNGUARDED = "def pay(order):\n    return charge(order, 1)\n"
PARTS = [f"part_{number}" for number in range(12)]


def report(repo, *options):
    return repo.run("report", "--format=json", *options).json


def words(repo, *options):
    return " ".join(repo.run("report", *options).out.split())


def day(repo, commit):
    return datetime.fromtimestamp(int(repo.git("log", "-1", "--format=%ct", commit)), UTC).date()


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return long_history(Repo.create(tmp_path_factory.mktemp("busy") / "repo"), 130)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A fix of each kind. `repo.causes` has the answer for each, and the change to blame."""
    repo = Repo.create(tmp_path_factory.mktemp("story") / "repo")
    repo.git("remote", "add", "origin", "https://github.com/team/app.git")
    repo.commit("Start", {"pay.py": GUARDED, "ship.py": GUARDED.replace("pay", "ship")})
    old = repo.commit("feat: add an old one", {"old.py": module("old")})
    early = repo.commit("feat: add an early one", {"early.py": module("early")}, days=400)
    repo.commit("feat: add a quick one", {"quick.py": module("quick")})
    repo.commit("fix: wrong result from quick", {"quick.py": module("quick", quick=1)})
    large = repo.commit("feat: add parts", {"src/parts.py": module(*PARTS)}, days=120)
    units = ranked(repo, "--base=HEAD~")["files"][0]["units"]
    listed = next(unit["name"] for unit in units if unit["selected"])
    missed = next(u["name"] for u in units if not (u["selected"] or u["beyond_budget"]))
    flagged = repo.commit("Simplify", {"pay.py": UNGUARDED.replace("1)", "2)")})
    repo.commit("Simplify more", {"ship.py": UNGUARDED.replace("pay", "ship")})
    (flag,) = ranked(repo, "--base=HEAD~")["flags"]
    repo.git("commit", "--amend", "-m", f"Simplify more\n\nQa-Gate-Accept: {flag['id']} {HOSTILE}")
    repairs = {
        "small": (early, {"early.py": module("early", early=1)}),
        "old": (old, {"old.py": module("old", old=1)}),
        "listed": (large, {"src/parts.py": module(*PARTS, **{listed: 1})}),
        "missed": (large, {"src/parts.py": module(*PARTS, **{listed: 1, missed: 1})}),
        "flagged": (flagged, {"pay.py": UNGUARDED.replace("1)", "3)")}),
        "untraced": (None, {"new.py": function("new")}),
    }
    repo.causes = {
        repo.commit(f"fix: crash {answer} {HOSTILE}", files): (answer, cause)
        for answer, (cause, files) in repairs.items()
    }
    repo.git("mv", "src/parts.py", "src/pieces.py")
    repo.commit("Rename")
    repo.large, repo.missed = large, missed
    return repo


def test_each_fix_says_what_qa_gate_made_of_its_cause(story):
    result = report(story)
    found = {each["fix"]: (each["pointed"], each["change"]) for each in result["escapes"]}
    assert found == story.causes
    by_answer = {each["pointed"]: each for each in result["escapes"]}
    assert by_answer["missed"]["name"] == story.missed
    assert by_answer["flagged"]["flag"] == "removes-guard"
    assert (result["pointing"]["defects"], result["pointing"]["pointed_at"]) == (2, 1)
    text = words(story)
    assert "pointed at 1 of 2 defects: too few to judge" in text
    assert "Flags had pointed at 1 of 4 defects in recent code." in text
    assert "No file stands out" in text


def test_the_period_before_counts_only_the_fixes_that_it_had_seen(story):
    now, before = map(report(story).get, ("period", "previous"))
    # `early` was fixed too, but after its period had ended.
    assert (before["changes"], before["fixes"], before["needed_a_fix"]) == (3, 1, 1)
    assert (now["changes"], now["fixes"], now["needed_a_fix"]) == (10, 6, 2)
    assert date.fromisoformat(now["since"]) - date.fromisoformat(before["since"]) == timedelta(90)


def test_flags_are_counted_as_the_config_and_trailers_say(story):
    result = report(story)
    assert [(flag["path"], flag["accepted"]) for flag in result["flags"]] == [
        ("ship.py", HOSTILE),
        ("pay.py", None),
    ]
    assert (result["period"]["flags"], result["period"]["accepted_flags"]) == (2, 1)
    story.write({CONFIG: "flags: {ignore: [pay.py]}"})
    assert [flag["path"] for flag in report(story)["flags"]] == ["ship.py"]
    story.write({CONFIG: None})


def test_a_hotspot_keeps_its_fixes_through_a_rename_and_agrees_with_the_whole_tree(story):
    spots = {each["path"]: each for each in report(story)["hotspots"]}
    assert next(iter(spots)) == "src/pieces.py"
    assert [spots[path]["fixes"] for path in ("src/pieces.py", "src/", "./")] == [2, 2, 4]
    assert spots["quick.py"]["fixes_by_period"] == [0, 0, 1, 0]
    for file in ranked(story, "--all")["files"]:
        spot = spots[file["path"]]
        assert spot["expected_defects"] == pytest.approx(file["expected_defects"], abs=1e-3)
        assert spot["complexity"] == file["effort"]


def test_records_tell_what_inspections_found_and_missed(story):
    own = next(fix for fix, (answer, _) in story.causes.items() if answer == "listed")
    records = {
        ".qa-gate/inspections/parts.yml": f"commit: '{story.large}'\nreviewers: [Zoe, ben]\n"
        f"defects:\n  - {{title: A slip, found_by: [Zoe], fixed_in: '{own}'}}\n",
        ".qa-gate/inspections/lost.yml": "reviewers: [Zoe]\ndefects: []\n",
    }
    story.write(records)
    result, text = report(story), words(story)
    story.write(dict.fromkeys(records))
    seen = {each["pointed"]: each["inspection"] for each in result["escapes"] if each["inspection"]}
    assert seen == {"listed": "found", "missed": "missed"}
    assert "1 inspection found 1 defect in the period. - 1 fix repaired what an" in text
    assert "History lacks the change of 1 record." in text
    assert "Zoe" not in text + str(result)


@pytest.mark.parametrize("form", ["text", "markdown", "json", "html"])
def test_it_names_nobody_and_keeps_text_as_text(story, form):
    out = story.run("report", f"--format={form}").out
    assert "Ana" not in out and "example.com" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())
    if form == "markdown":
        assert "`fix: crash old <img src=x onerror=alert(1)> @ana \\| ::error::`" in out
        assert f"(https://github.com/team/app/commit/{story.large})" in out
    if form == "text":
        assert max(map(len, out.splitlines())) <= 80


def test_the_page_fits_a_phone_and_unfolds_its_rows(busy, story, tmp_path):
    options = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    busy.run("report", "--since=2021-06-01", "--format=html", "--output", tmp_path / "out.html")
    with opened(tmp_path, (tmp_path / "out.html").read_text(), **options) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        rows = page.locator("#escapes tbody tr:visible")
        assert rows.count() == 10
        page.locator("#escapes .all").click()
        assert rows.count() == report(busy, "--since=2021-06-01")["period"]["fixes"] > 10
        page.set_content(story.run("report", "--format=html").out)
        assert HOSTILE in page.inner_text("#escapes") and HOSTILE in page.inner_text("#flags")
        assert page.evaluate("[document.images.length, document.body.scrollWidth]") == [0, 390]


def test_its_counts_are_those_of_git_and_of_fixes(busy):
    since = day(busy, "HEAD~40")
    result = report(busy, f"--since={since}")
    assert result["changes"] == len(busy.git("rev-list", f"--since={since}T00:00Z", "@").split())
    assert [(each["fix"], [each["change"]]) for each in result["escapes"]] == [
        (fix["commit"], fix["introduced_by"])
        for fix in busy.run("fixes", "--format=json").json["fixes"]
        if fix["date"] >= str(since)
    ]
    assert report(busy, f"--since={since}", "--cache-dir=../cold") == result


@pytest.mark.parametrize("budget", ["20%", "100%"])
def test_the_list_earns_nothing_by_being_long(busy, budget):
    busy.write({CONFIG: f"budget: {budget}"})
    pointing, text = (
        report(busy, "--since=2020-01-01")["pointing"],
        words(busy, "--since=2020-01-01"),
    )
    busy.write({CONFIG: None})
    assert (pointing["by_chance"] == pointing["defects"]) == (budget == "100%")
    assert pointing["direction"] == 0
    assert "better than chance" not in text.replace("not clearly better", "")


def test_a_past_percentile_is_the_one_that_the_gate_gave(busy):
    escapes = report(busy, "--since=2020-01-01")["escapes"]
    percentiles = {each["change"]: each["risk_percentile"] for each in escapes}
    assert None in percentiles.values()
    for commit, percentile in list(percentiles.items())[:-1:4]:
        on_the_day = ranked(busy, f"--base={commit}~", f"--head={commit}")
        assert percentile == on_the_day["risk_percentile"]


def test_a_size_limit_is_scored_on_the_backtests_defects(busy, tmp_path):
    busy.commit("Much later", days=400)
    result, export = report(busy), tmp_path / "units.csv"
    busy.run("backtest", "--no-forests", "--export", export)
    busy.git("reset", "--hard", "HEAD~")
    log = busy.git(
        "log", "--format=%H", "--numstat", f"-{result['policy_basis']['changes']}"
    ).split()
    commits = log[::4]
    defects, lines = dict.fromkeys(commits, 0.0), dict.fromkeys(commits, 0)
    for row in csv.DictReader(export.read_text().splitlines()):
        if row["commit"] in defects:
            defects[row["commit"]] += float(row["defects"])
            lines[row["commit"]] += int(row["lines"])
    total = sum(defects.values())
    assert result["policy_basis"]["defects"] == pytest.approx(total)
    today, *others = result["policies"]
    assert (today["inspect_above"], today["changes_share"], today["current"]) == (None, 0, True)
    for policy in others:
        size = policy["size_limit"]
        passing = [commit for commit in commits if lines[commit] <= size["added_lines"]]
        assert size["changes_share"] == pytest.approx(1 - len(passing) / len(commits))
        passed = sum(map(defects.get, passing))
        assert size["passing_defects_share"] == pytest.approx(passed / total)
        assert policy["changes_share"] == pytest.approx(1 - policy["inspect_above"] / 100, abs=0.1)


@pytest.mark.parametrize(
    ("config", "least", "most", "said"),
    [
        ("paths: {critical: [src/]}", 0, 0, "Today the gate asks for no inspection."),
        ("gate: {inspect_above: 50}", 0.4, 0.6, "not clearly better than size"),
        ("gate: {inspect_above: 75}", 0.15, 0.35, "Today's config asks for an inspection of"),
        ("gate: {max_remaining: 1}", 1, 1, "100% of changes"),
        ("gate: {inspect_above: 99}\npaths: {critical: [src/part_1.py]}", 0.05, 0.3, "99 (today)"),
    ],
)
def test_todays_policy_follows_the_gates_rules(busy, config, least, most, said):
    busy.write({CONFIG: config})
    today, text = report(busy)["policies"][0], words(busy)
    busy.write({CONFIG: None})
    assert least <= today["changes_share"] <= most
    assert said in text


def test_a_flag_that_blocks_asks_for_an_inspection(repo):
    long_history(repo, 24)
    repo.commit("feat: pay", {"pay.py": GUARDED})
    repo.commit("Simplify", {"pay.py": UNGUARDED})
    repo.commit("Much later", {CONFIG: "flags: {inspect: [removes-guard]}"}, days=200)
    result = report(repo)
    assert result["policies"][0]["changes_share"] == 1 / result["policy_basis"]["changes"]


@pytest.mark.parametrize(("faulty", "said"), [(0, "Fewer changes need"), (1, "More changes need")])
def test_a_clear_difference_between_periods_is_called_one(repo, faulty, said):
    repo.commit("Start", {"a.py": module("a")})
    for period in (0, 1):
        for number in range(6):
            repo.commit(
                "feat: add", {f"{period}.py": module(f"f{number}")}, days=1 if number else 90
            )
            message = "fix: crash" if period == faulty else "feat: extend"
            repo.commit(message, {f"{period}.py": module(f"f{number}", **{f"f{number}": 1})})
    text = words(repo)
    assert said in text
    assert ("Fixes are rising in 1.py" in text) == bool(faulty)


def test_a_new_repository_is_told_what_cannot_be_said_yet(repo):
    repo.commit("Start", {"README.md": "Hello\n"})
    text = words(repo, "--since=0001-01-01")
    for said in ("no earlier period", "No fix was found", "too little history to choose"):
        assert said in text
    assert "no earlier period" in repo.run("report", "--format=html").out
    assert report(repo)["changes"] == 1


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--since=2999-01-01", "after the latest change"),
        ("--since=yesterday", "%Y-%m-%d"),
        ("--output=no/such.html", "no folder"),
        ("--head=nothing", "nothing"),
    ],
)
def test_bad_input_is_named(story, option, said):
    result = story.run("report", option)
    assert (result.status, said in result.err) == (2, True)
