import json
import re
import subprocess
import sys

import pytest

TYPICAL = "a b c ab ac abc a"


def remaining(result):
    return result["remaining"]["estimate"]


def add_history(folder, total, finders=TYPICAL, name="past", runs=10, **more):
    for number in range(runs):
        folder.record(f"{name}{number}", "abc", finders, true_total=total, **more)


def test_the_first_day_has_an_interval_and_says_why_padberg_has_none(folder):
    result = folder.estimate("abc", TYPICAL)
    assert (result["schema"], result["found"], result["decision"]) == (1, 7, "review again")
    assert result["remaining"]["low"] <= remaining(result) < result["remaining"]["high"]
    assert 0 < result["next_reviewer_finds"] < remaining(result)
    assert result["methods"]["padberg"]["total"] is None
    assert "past inspections" in result["methods"]["padberg"]["reason"]


@pytest.mark.parametrize(
    ("reviewers", "finders"),
    [("a", "a a"), ("a", ""), ("abc", ""), ("ab", "a b"), ("ab", "ab ab"), ("abc", "a b ab")],
)
def test_degenerate_inspections_give_no_false_certainty(folder, reviewers, finders):
    result = folder.estimate(reviewers, finders)
    json.dumps(result, allow_nan=False)
    assert result["remaining"]["high"] >= 1
    assert result["chance_of_any"] > 0.2
    assert all(each["total"] is not None or each["reason"] for each in result["methods"].values())
    for output in ("text", "markdown"):
        assert "Padberg" in folder.run("estimate", "now", "--format", output).out


@pytest.mark.parametrize("reviewers", ["ab", "abc", "abcdef"])
@pytest.mark.parametrize("found", [1, 3, 12])
def test_full_overlap_never_passes_by_itself(folder, reviewers, found):
    assert folder.estimate(reviewers, f"{reviewers} " * found)["decision"] == "review again"


def test_the_prior_follows_the_size_of_the_change(folder):
    small, large = (folder.estimate("ab", "a", changed_lines=lines) for lines in (10, 5000))
    assert (remaining(small), small["decision"]) == (0, "pass")
    assert large["decision"] == "review again"


def test_risk_outweighs_size_and_a_pull_request_is_no_document(folder):
    sweep = folder.estimate("a", "", changed_lines=2000, expected_defects=0.05)
    rewrite = folder.estimate("a", "", changed_lines=100, expected_defects=0.9)
    assert (sweep["decision"], rewrite["decision"]) == ("pass", "review again")
    team = "abcdef"[: 1 + rewrite["more_reviewers"]]
    assert folder.estimate(team, "", expected_defects=0.9)["decision"] == "pass"
    assert remaining(folder.estimate("a", "a a", pull_request=7)) < remaining(
        folder.estimate("a", "a a")
    )


def test_history_teaches_how_many_defects_a_risk_stands_for(folder):
    cold = remaining(folder.estimate("a", "a", expected_defects=0.1))
    add_history(folder, 12, expected_defects=0.1)
    assert remaining(folder.estimate("a", "a", expected_defects=0.1)) > cold + 2


def test_bots_and_partial_readers_leave_more_than_people_who_read_it_all(folder):
    def chance(reviewers, **more):
        record = {"reviewers": reviewers, "defects": [{"found_by": reviewers[:2]}], **more}
        folder.write("now", json.dumps(record | {"pull_request": 7}))
        return folder.json("estimate", "now")["chance_of_any"]

    people = chance(["a", "b", "c"])
    assert chance(["a[bot]", "b[bot]", "c[bot]"]) > people < chance(["a", "b", "c"], share_read=0.5)


def test_someone_who_found_nothing_is_no_sign_of_hard_defects(folder):
    idle = folder.estimate("abcd", "ab a b ab " * 4)
    assert remaining(idle) < remaining(folder.estimate("abcd", "ab c d cd ab a b ac " * 2))


def test_only_complete_and_comparable_history_teaches(folder):
    cold = remaining(folder.estimate("abc", TYPICAL, domain="web"))
    add_history(folder, None, name="open", domain="web")
    add_history(folder, 25, name="other", domain="kernel")
    assert remaining(folder.estimate("abc", TYPICAL, domain="web")) == cold
    add_history(folder, 7, domain=" Web")
    assert remaining(folder.estimate("abc", TYPICAL, domain="web")) < cold
    assert remaining(folder.estimate("abc", TYPICAL, domain="kernel")) > cold
    assert folder.estimate("abc", TYPICAL)["past_inspections"] == 20
    folder.configure("{split_by: [team_size]}")
    assert folder.estimate("ab", "a b")["past_inspections"] == 0


def test_a_record_never_learns_from_its_own_total(folder):
    assert (
        folder.estimate("abc", TYPICAL, true_total=90)["methods"]
        == (folder.estimate("abc", TYPICAL)["methods"])
    )
    folder.record("now", "abc", TYPICAL, true_total=90)
    (folder.path / "now.yml").write_bytes((folder.records / "now.yml").read_bytes())
    assert folder.json("estimate", "now.yml")["past_inspections"] == 0


def test_overlap_is_no_evidence_when_reviewers_saw_each_other(folder):
    add_history(folder, 9)
    apart = folder.estimate("abc", "a b c a b", independent=False)
    together = folder.estimate("abc", "abc abc abc ab abc", independent=False)
    assert apart["remaining"] == together["remaining"]
    assert [name for name, each in apart["methods"].items() if each["total"]] == ["bayes"]


def test_rounds_pool_and_a_fresh_reviewer_counts_for_more(folder):
    text = "reviewers: [a, b]\ndefects:\n" + "".join(
        f"- {{title: t{n}, found_by: {'ab'[n % 2]}}}\n" for n in range(8)
    )
    folder.write("first", text)
    alone = folder.json("estimate", "first")
    again, fresh = (folder.estimate(team, "", follows="first.yml") for team in ("ab", "cd"))
    assert remaining(fresh) < remaining(again) < remaining(alone)
    relisted = "[{title: T0, found_by: c, fixed_in: abc}, {title: new, found_by: c}]"
    folder.write("now", f"follows: first\nreviewers: c\ndefects: {relisted}")
    pooled = folder.json("estimate", "now")
    assert (pooled["found"], pooled["unfixed"]) == (9, 8)
    assert folder.json("estimate", "first") == pooled


def test_a_summary_gives_about_what_its_matrix_gives(folder):
    whole = folder.estimate("abc", f"{TYPICAL} {TYPICAL}")
    folder.write("summary", f"counts: {whole['counts']}\nfound: {whole['found']}")
    summary = folder.json("estimate", "summary")
    assert abs(remaining(summary) - remaining(whole)) <= 1
    assert summary["methods"]["mt"] == whole["methods"]["mt"]
    assert summary["unfixed"] is None


def test_padberg_as_the_headline(folder):
    folder.configure("{headline: padberg, max_remaining: 100}")
    discarded = folder.estimate("abc", TYPICAL)
    assert (remaining(discarded), discarded["decision"]) == (None, "review again")
    add_history(folder, 10, runs=2)
    kept = folder.estimate("abc", TYPICAL)
    assert kept["methods"]["padberg"]["confidence"] == "medium"
    assert kept["methods"]["padberg"]["ranges"] == [[9, 11]]
    assert (remaining(kept), kept["decision"]) == (2, "pass")
    add_history(folder, 7, "abc " * 7, name="unlike", runs=19)
    assert "2 of 21" in folder.estimate("abc", TYPICAL)["methods"]["padberg"]["reason"]


def test_padbergs_interval_with_no_upper_end(folder):
    folder.configure("{headline: padberg, max_remaining: 100, decide_on: upper}")
    add_history(folder, 200, runs=3)
    result = folder.estimate("abc", TYPICAL)
    assert result["methods"]["padberg"]["ranges"] == [[50, None]]
    assert (result["remaining"]["high"], result["decision"]) == (None, "review again")
    assert "50 or more" in folder.run("estimate", "now", "--plot", "p.svg").out


def test_the_page_says_which_method_decides_and_draws_no_empty_plot(folder):
    def page():
        return folder.run("estimate", "now", "--format=html").out.split("<details>")

    folder.record("now", "abc", TYPICAL)
    shown, folded = page()
    assert "The Bayesian model decides." in shown and "Padberg" not in shown
    assert (shown.count("<svg"), folded.count("<svg")) == (1, 0)
    text = folder.run("estimate", "now", "--plot=p.svg").out
    assert re.findall(r"(?m)^\| (\w+).* decides", text) == ["Bayesian"]
    assert "Padberg" not in (folder.path / "p.svg").read_text()
    folder.configure("{headline: padberg}")
    add_history(folder, 10, runs=3)
    shown, folded = page()
    assert "s method decides." in shown and "s likelihood" in shown
    assert "What the Bayesian model expects" in folded


def test_validate_tunes_the_discarding_and_needs_enough_records(folder):
    assert "at least 2" in folder.run("validate").err
    add_history(folder, 14, runs=3)
    assert "Too few to tell" in folder.run("validate").out
    add_history(folder, 14, name="more", runs=3)
    assert folder.json("validate")["thresholds"] is None
    folder.configure("{padberg: {min_support: 9}}")
    assert folder.json("validate")["thresholds"]["min_support"] <= 5


def test_users_text_stays_text(folder):
    title, name = "<img src=x> | `@ana` #1 \x1b[31m\n::error::x $\\frac$", "<b>$\\x$"
    defects = [{"title": title, "found_by": [name]}]
    folder.write("now", json.dumps({"reviewers": [name, "ben"], "defects": defects}))
    text, markdown, page = (
        folder.run("estimate", "now", "--format", output, *plot).out
        for output, *plot in (["text", "--plot", "p.png"], ["markdown"], ["html"])
    )
    assert "\x1b" not in text + markdown + page
    assert "\n::" not in text
    assert "`` <img src=x> \\| `@ana` #1" in markdown
    assert "&lt;img" in page
    assert "<b>" not in page
    assert page.count("<svg") == 1
    assert (folder.path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_an_estimate_imports_no_heavy_library(folder):
    folder.record("now", "abc", TYPICAL)
    command = [sys.executable, "-X", "importtime", "-m", "qa_gate", "inspection", "estimate", "now"]
    done = subprocess.run(command, cwd=folder.path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "pandas", "matplotlib", "sklearn", "openpyxl", "httpx", "git"}
