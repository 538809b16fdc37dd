"""The rules, through `qa-gate check` on a developer's machine."""

import pytest
import yaml

from tests.gate.scenario import (
    CONFIG,
    RECORD,
    commit_record,
    found_once,
    function,
    module,
    open_pull_request,
    record,
    unmet,
)
from tests.support import Repo

COVERAGE = {"gate": {"require_coverage": True}}
OLD = function("old", 1)


def check(repo, *options):
    return repo.run("check", "--format", "json", *options)


def history(count, domain, total, name=None):
    """Completed inspections that each found three defects, one for each reviewer."""
    past = {"counts": [1, 1, 1], "found": 3, "true_total": total, "domain": domain}
    return {
        f".qa-gate/inspections/{name or domain}{n}.yml": yaml.safe_dump(past) for n in range(count)
    }


def rebase(repo):
    repo.git("switch", "--quiet", "main")
    repo.commit("Move on", {"pool.py": "import os\n\n\n" + OLD, "other.py": "x = 1\n"})
    repo.git("switch", "--quiet", "work")
    repo.git("rebase", "--quiet", "main")


def test_advisory_by_default(repo):
    open_pull_request(repo)
    commit_record(repo, record(repo, defects=found_once(9)))
    result = check(repo)
    assert (result.status, result.json["verdict"], result.json["rules"]) == (0, "advisory", [])
    assert "Review again." in repo.run("check").out


def test_a_missing_inspection_fails_each_rule_and_says_what_to_do(repo):
    open_pull_request(repo, {"gate": {"require_coverage": True, "max_remaining": 99}})
    result = check(repo)
    assert (result.status, unmet(result)) == (1, ["inspection", "coverage", "remaining"])
    assert "qa-gate inspection new" in repo.run("check").out


def test_a_draft_is_no_inspection(repo):
    open_pull_request(repo, COVERAGE)
    commit_record(repo, record(repo, reviewers=[]))
    assert "inspection" in unmet(check(repo))


def test_only_changes_from_the_percentile_need_an_inspection(repo):
    for number in range(40):
        repo.commit("Add a part", {f"part{number}.py": function(f"part{number}", 3)})
    open_pull_request(repo, {"gate": {"inspect_above": 80}})
    assert check(repo).json["verdict"] == "failed"
    repo.commit("Do less", {"pool.py": function("old", 1, "total + 1")})
    assert check(repo).json["verdict"] == "passed"


def test_a_change_that_cannot_be_compared_needs_one_but_one_without_code_does_not(repo):
    open_pull_request(repo, {"gate": {"inspect_above": 99}})
    assert "too little history" in check(repo).json["rules"][0]["message"]
    repo.commit("Only write about it", {"pool.py": OLD, "README.md": "A pool."})
    assert check(repo).json["verdict"] == "passed"


def test_committing_the_record_and_rebasing_leave_it_fresh(repo):
    open_pull_request(repo, COVERAGE)
    repo.write({RECORD: yaml.safe_dump(record(repo))})
    assert check(repo).json["verdict"] == "passed"
    repo.commit("Record the inspection")
    rebase(repo)
    assert check(repo).json["verdict"] == "passed"


@pytest.mark.parametrize("then", ["nothing", "rebase", "squash"])
def test_listed_fixes_leave_it_fresh_and_other_edits_do_not(repo, then):
    open_pull_request(repo, COVERAGE)
    reviewed = record(repo)
    first = repo.commit("Mend", {"pool.py": OLD + module("pool", "total + 1")})
    second = repo.commit(
        "Mend", {"pool.py": OLD + module("pool", "total + 2"), "b.py": module("b")}
    )
    reviewed["defects"] = [{"found_by": "ana", "fixed_in": fix[:8]} for fix in (second, first)]
    commit_record(repo, reviewed)
    if then == "rebase":
        rebase(repo)
    elif then == "squash":
        repo.git("reset", "--soft", "main")
        repo.commit("Add a pool")
    assert unmet(check(repo)) == []
    repo.write({"pool.py": (repo.path / "pool.py").read_text().replace("+ 2", "+ 3")})
    assert check(repo).json["inspection"]["coverage"]["stale"] == ["pool.py"]


def test_the_same_lines_moved_elsewhere_are_stale(repo):
    guard = "    check(x)\n"
    early, late = (OLD.replace(line, guard + line) for line in ("    total = 0", "    return"))
    open_pull_request(repo, COVERAGE, files={"pool.py": early})
    commit_record(repo, record(repo))
    repo.git("switch", "--quiet", "main")
    repo.commit("Edit as near as merges cleanly", {"pool.py": OLD.replace("x > 0", "x > 5")})
    repo.git("switch", "--quiet", "work")
    repo.git("rebase", "--quiet", "main")
    assert unmet(check(repo)) == []
    repo.commit("Check too late", {"pool.py": late.replace("x > 0", "x > 5")})
    assert check(repo).json["inspection"]["coverage"]["stale"] == ["pool.py"]


def test_a_path_typed_through_a_link_to_the_clone(repo, tmp_path):
    open_pull_request(repo)
    (tmp_path / "link").symlink_to(repo.path)
    ranking = repo.run("check", tmp_path / "link" / "pool.py", "--format=json").json["ranking"]
    assert [file["path"] for file in ranking["files"]] == ["pool.py"]


def test_an_edit_before_a_listed_fix_is_not_hidden_by_it(repo):
    open_pull_request(repo, COVERAGE)
    reviewed = record(repo)
    repo.commit("Slip in", {"pool.py": OLD + module("pool", "total + 1")})
    fix = repo.commit("Mend", {"pool.py": OLD + module("pool", "total + 2")})
    commit_record(repo, reviewed | {"defects": [{"found_by": "ana", "fixed_in": fix}]})
    assert unmet(check(repo)) == ["coverage"]
    commit_record(repo, record(repo, follows="pr-7"), ".qa-gate/inspections/pr-7-again.yml")
    assert unmet(check(repo)) == []


def test_files_to_read_must_be_listed(repo):
    open_pull_request(repo, COVERAGE)
    commit_record(repo, record(repo) | {"files": []})
    assert check(repo).json["inspection"]["coverage"]["uncovered"] == ["pool.py"]


@pytest.mark.parametrize(("commit", "fresh"), [(None, True), ("HEAD", False), ("abcdef1", False)])
def test_a_record_without_fingerprints_is_compared_by_its_hash(repo, commit, fresh):
    head = open_pull_request(repo, COVERAGE)
    repo.git("branch", "abcdef1")
    commit_record(repo, record(repo) | {"files": ["pool.py"], "commit": commit or head[:7]})
    assert (check(repo).json["verdict"] == "passed") is fresh


def test_the_limit_holds_the_estimate_or_the_upper_bound(repo):
    open_pull_request(repo)
    commit_record(repo, record(repo, defects=found_once(6)))
    repo.write({CONFIG: "gate: {max_remaining: 0}"})  # an edit of it adds to the work's risk
    remaining = check(repo).json["inspection"]["remaining"]
    assert 0 < remaining["estimate"] < remaining["high"]
    for bound, number in (("estimate", remaining["estimate"]), ("upper", remaining["high"])):
        for limit, status in ((number, 0), (number - 1, 1)):
            repo.write({CONFIG: f"gate: {{max_remaining: {limit}, decide_on: {bound}}}"})
            assert check(repo).status == status


def test_a_discarded_estimate_never_passes(repo):
    open_pull_request(repo, {"gate": {"max_remaining": 999}, "inspection": {"headline": "padberg"}})
    commit_record(repo, record(repo, defects=found_once(3)))
    assert unmet(check(repo)) == ["remaining"]


def test_a_record_cannot_make_its_own_estimate_kinder(repo):
    config = {"gate": {"domains": [{"name": "Hard", "paths": ["pool.py"]}]}}
    open_pull_request(repo, config, history(15, "easy", 3) | history(15, "hard", 20))
    honest = record(repo, defects=found_once(3))
    commit_record(repo, honest)
    expected = check(repo).json["inspection"]["remaining"]
    assert expected["estimate"] > 8
    commit_record(repo, honest | {"domain": "easy", "true_total": 3, "changed_lines": 1})
    repo.commit("Rewrite the past", history(15, "hard", 3))
    assert check(repo).json["inspection"]["remaining"] == expected


def test_without_configured_domains_a_record_can_only_make_it_stricter(repo):
    open_pull_request(repo, {}, history(25, "easy", 3) | history(8, "hard", 20))
    estimates = {}
    for domain in (None, "easy", "hard"):
        commit_record(repo, record(repo, defects=found_once(3), domain=domain))
        estimates[domain] = check(repo).json["inspection"]["remaining"]["estimate"]
    assert estimates[None] == estimates["easy"] < estimates["hard"]


def test_a_configured_domain_matches_records_that_are_typed_alike(repo):
    wide = "ＡＰＩ"
    config = {"gate": {"domains": [{"name": wide, "paths": ["pool.py"]}]}}
    open_pull_request(repo, config, history(8, wide, 20))
    commit_record(repo, record(repo, defects=found_once(3)))
    assert check(repo).json["inspection"]["remaining"]["estimate"] > 8


def test_a_merged_record_lends_nothing(repo):
    open_pull_request(repo, COVERAGE, history(1, "old", 3))
    repo.commit("Note an escape", history(1, "old", 4))
    assert check(repo).json["inspection"] is None
    commit_record(repo, record(repo, follows="old0"))
    assert check(repo).json["inspection"]["records"] == [RECORD]


def test_a_broken_record_is_bad_input(repo):
    open_pull_request(repo)
    repo.commit("Record", {RECORD: "reviewers: [ana]\ndefets: []\n"})
    result = repo.run("check", "--format", "markdown")
    assert result.status == 2
    assert f"{RECORD}:2" in result.err
    assert "Cannot be read" in result.out


def test_each_part_of_a_monorepo_has_its_own_record(repo):
    open_pull_request(repo, COVERAGE, files={"api/a.py": module("a")})
    commit_record(repo, record(repo))
    repo.commit("Add the web", {"web/b.py": module("b")})
    assert check(repo, "api").json["verdict"] == "passed"
    assert check(repo, "web").json["inspection"] is None


def test_any_ci_takes_the_policy_from_the_default_branch(repo, monkeypatch):
    open_pull_request(repo, COVERAGE)
    repo.commit("Loosen", {CONFIG: None})
    assert [check(repo).status, check(repo, "--policy-from", "main").status] == [0, 1]
    monkeypatch.setenv("CI", "true")
    assert check(repo).status == 1


@pytest.mark.parametrize("written", ["./lib/a.py", "lib\\a.py"])
def test_paths_as_people_write_them(repo, written):
    head = open_pull_request(repo, COVERAGE, files={"lib/a.py": module("a")})
    commit_record(repo, record(repo) | {"files": written, "commit": head})
    assert Repo(repo.path / "lib").run("check", "a.py").status == 0


def test_the_draft_that_inspection_new_writes_passes_once_filled_in(repo):
    open_pull_request(repo, COVERAGE, files={"caf\udce9.py": module("a")})
    repo.run("inspection", "new", "--pull-request", "7")
    draft = yaml.safe_load((repo.path / RECORD).read_text())
    commit_record(repo, draft | {"reviewers": ["ana"]})
    assert check(repo).json["verdict"] == "passed"


@pytest.mark.parametrize(
    "disguise", ["# Code generated by x. DO NOT EDIT.", "#\0", "#" * 2_200_000], ids=len
)
def test_code_cannot_leave_the_ranking_unreviewed(repo, disguise):
    config = {"gate": {"inspect_above": 99, "require_coverage": True}}
    files = {"pool.py": f"{disguise}\n{module('a')}", "made.py": f"{disguise}\n{module('b')}"}
    open_pull_request(repo, config, {"made.py": disguise}, files)
    assert "needs an inspection: pool.py." in check(repo).json["rules"][0]["message"]
    repo.write({RECORD: yaml.safe_dump(record(repo) | {"files": []})})
    assert unmet(check(repo)) == ["coverage"]
    repo.write({RECORD: yaml.safe_dump(record(repo))})
    assert unmet(check(repo)) == []
