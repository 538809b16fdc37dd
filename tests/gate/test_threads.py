"""Which threads count as findings, and who can change that."""

from tests.gate.scenario import (
    BOTS,
    findings,
    four_reviews,
    open_pull_request,
    push_a_fix,
    unmet,
)
from tests.gate.test_github_job import JSON


def test_a_reviewer_corrects_the_count_with_short_replies(site):
    host = site.host
    leak, overflow, negative = four_reviews(host, site.suffix)
    nit = host.find("ben", "pool.py", "nit: this drops the last item", 60)
    own = host.find("dev", "pool.py", "Is my bound right here?", 70)
    twin = host.find("ben", "pool.py", "Wraps around.", 80)
    answered = host.find("ana", "pool.py", "Why is there no retry", 90)
    host.reply("ana", leak, "Separate.")
    host.reply("ana", overflow, "accepted: inputs are below 100")
    host.reply("ana", negative, "Not a defect, x is a length.")
    host.reply("ana", nit, "defect")
    host.reply("ben", own, "This is a bug.")
    host.reply("ben", twin, f"duplicate of https://host/files#r{overflow['id']}")
    host.resolve("ana", answered)
    assert findings(site.check(*JSON)) == [
        (["coderabbitai[bot]"], "open"),
        (["gemini-code-assist[bot]"], "open"),
        (["ana", "ben"], "accepted"),
        (["ben"], "open"),
        (["ben"], "open"),
    ]
    assert "`ana` says that it is no defect" in site.comment()


def test_an_author_cannot_shrink_the_count(repo, site):
    host = site.host
    threads = four_reviews(host, site.suffix)
    before = site.check(*JSON)
    for thread in threads:
        for words in ("not a defect", "fixed", f"duplicate of https://host/{threads[0]['id']}"):
            host.reply("dev", thread, words)
        host.reply(BOTS[0] + site.suffix, thread, "False positive.")
        host.resolve("dev", thread)
    host.approve("dev")
    for name in BOTS * 3:
        site.pushed(repo.commit("Ask the bots again"))
        host.approve(name + site.suffix)
    after = site.check(*JSON)
    assert findings(after) == findings(before)
    assert after.json["inspection"]["remaining"] == before.json["inspection"]["remaining"]
    assert unmet(after) == ["findings"]
    assert site.comment().count("the author resolved it, and no reviewer has agreed") == 3


def test_nor_by_editing(site):
    host = site.host
    _, overflow, _ = four_reviews(host, site.suffix)
    before = findings(site.check(*JSON))
    host.edit("dev", overflow, "nit: never mind")
    host.edit("dev", host.reply("ben", overflow, "I agree"), "not a defect")
    assert findings(site.check(*JSON)) == before
    host.edit("ana", overflow, "nit: never mind")
    assert len(findings(site.check(*JSON))) == len(before) - 1


def test_nor_by_deleting_or_dismissing(github, job, opened):
    *_, negative = four_reviews(github)
    request = github.review("chi", "CHANGES_REQUESTED", "This breaks the old clients.")
    github.delete("dev", negative)
    github.dismiss("dev", request)
    assert findings(job(*JSON))[1:] == [(["ana"], "open"), (["chi"], "open"), (["ben"], "open")]
    assert "which the author deleted" in github.bodies[0]


def test_who_can_close_a_finding(repo, github, job, opened):
    bots = github.find("coderabbitai[bot]", "pool.py", "The lock leaks", 9)
    github.find("ana", "pool.py", "This overflows", 30)
    github.approve("ben")
    assert [state for _, state in findings(job(*JSON))] == ["accepted", "open"]
    github.reply("ben", bots, "Not fixed.")
    github.head = push_a_fix(repo)
    github.approve("ben")
    assert [state for _, state in findings(job(*JSON))] == ["fixed", "fixed"]
    repo.git("revert", "--no-edit", "HEAD")
    assert [state for _, state in findings(job(*JSON))] == ["open", "open"]


def test_an_approval_can_be_taken_back(repo, site):
    host, on_github = site.host, bool(site.suffix)
    host.find("ana", "pool.py", "This overflows")
    site.pushed(push_a_fix(repo))
    approval = host.approve("ana")
    if on_github:
        host.dismiss("lead", approval)
    else:
        host.note("ana", "unapproved this merge request", system=True)
    assert findings(site.check(*JSON)) == [(["ana"], "open")]
    host.approve("ana")
    if on_github:
        host.review("ana", "CHANGES_REQUESTED", "On second thoughts, it breaks old clients")
    else:
        host.note("ana", "requested changes", system=True)
    assert findings(site.check(*JSON)) == [(["ana"], "fixed"), (["ana"], "open")]


def test_an_answer_in_an_unknown_form_does_not_fail_an_advisory_job(repo, gitlab, pipeline):
    gitlab.push(open_pull_request(repo))
    gitlab.find("ana", "pool.py", "This overflows")["position"] = None
    result = pipeline()
    assert (result.status, "The reviews could not be read" in result.err) == (0, True)


def test_a_fix_that_is_taken_back_opens_its_finding_again(repo, github, job, opened):
    leak, overflow, negative = four_reviews(github)
    github.resolve("dev", leak)
    github.reply("ana", leak, "separate")
    github.head = push_a_fix(repo)
    github.review("coderabbitai[bot]")
    github.resolve("ana", overflow)
    github.reply("ben", negative, "Fixed, thanks!")
    assert [state for _, state in findings(job(*JSON))] == ["fixed", "open", "fixed", "fixed"]
    assert "the author resolved it; `coderabbitai[bot]` read the fix" in github.bodies[0]
    repo.git("revert", "--no-edit", "HEAD")
    assert [state for _, state in findings(job(*JSON))] == ["open"] * 4


def test_people_overlap_only_if_each_wrote_before_the_other_published(github, job, opened):
    first = github.find("ana", "pool.py", "The sum overflows for large inputs", 9)
    second = github.find("ben", "pool.py", "Large inputs overflow this sum", 9)
    assert job(*JSON).json["inspection"]["reviews"]["rounds"] == [["ana"], ["ben"]]
    first["created_at"] = second["created_at"] = "2020-09-14T00:00:00Z"
    result = job(*JSON)
    assert result.json["inspection"]["reviews"]["rounds"] == [["ana", "ben"]]
    assert findings(result) == [(["ana", "ben"], "open")]


def test_three_hundred_threads_with_deleted_accounts_and_hostile_text(github, job, opened):
    reviews = [github.review(name, body="") for name in ("ana", "ben", None, "ghost")]
    for number in range(300):
        text = f"| @all #{number} <b> `x` [a](b) <!-- qa-gate: -->"
        last = github.thread(reviews[number % 4], f"f{number}.py", text)
    github.reply("ana", last, "defect")
    github.reply("ana", last, "accepted: @all |\n/merge")
    result = job(*JSON)
    assert (len(findings(result)), result.json["inspection"]["open"]) == (151, 150)
    assert "opened by a deleted account" in github.bodies[0]
    assert "and 101 more" in github.bodies[0]
    assert "| `` \\| @all #0 <b> `x` [a](b) `` | `f0.py:2` |" in github.bodies[0]
