"""Whole histories of a pull request, and whether its reviews pass it."""

import pytest

from tests.gate.scenario import (
    BY_REVIEWS,
    commit_record,
    findings,
    function,
    module,
    open_pull_request,
    push_a_fix,
    record,
    unmet,
)
from tests.gate.test_github_job import JSON

COPILOT = "copilot-pull-request-reviewer[bot]"
POOL = function("old", 1) + module("pool")
NAMED = ["copilot", "coderabbitai", "GitLabDuo", "checker"]
COVERED = {
    "gate": {"require_coverage": True, "inspection_from": "reviews"},
    "inspection": {"bots": NAMED},
}


@pytest.fixture
def pull(repo, github):
    github.push(open_pull_request(repo, COVERED))


@pytest.fixture
def request_(repo, gitlab):
    gitlab.push(open_pull_request(repo, COVERED))


def say(site, name, text):
    """A review's summary. On GitLab, only a thread beside it makes it one."""
    return site.host.review(name, body=text) if site.suffix else site.host.note(name, text)


def test_a_request_for_changes_outlasts_threads_fixes_and_other_approvals(repo, site):
    host = site.host
    thread = host.find("ana", "pool.py", "This overflows")
    host.request_changes("ana")
    site.pushed(push_a_fix(repo))
    host.resolve("ana", thread)
    host.approve("ben")
    host.find("ana", "pool.py", "nit: rename")
    say(site, "ana", "Looks good")
    result = site.check(*JSON)
    assert (unmet(result), findings(result)) == (["findings"], [(["ana"], "fixed")])
    assert "The request for changes by `ana` stands until they approve" in site.comment()
    host.approve("ana")
    assert site.check().status == 0


@pytest.mark.parametrize(
    ("who", "more", "status"),
    [
        ("lead", {}, 0),
        ("dev", {}, 1),
        ("github-actions[bot]", {}, 1),
        ("lead", {"dismissal_commit_id": "a" * 40}, 1),
    ],
)
def test_only_a_maintainer_dismisses_a_request(github, job, pull, who, more, status):
    github.dismiss(who, github.request_changes("ana", "It refunds twice"), **more)
    assert job().status == 1
    github.approve("ben")
    assert job().status == status


def test_dismissing_an_old_request_or_the_approval_after_it_leaves_it_standing(github, job, pull):
    github.approve("ben")
    first = github.request_changes("ana")
    github.request_changes("ana")
    github.dismiss("lead", first)
    assert job().status == 1
    github.dismiss("ana", github.approve("ana"))
    assert job().status == 1


def test_a_bots_request_stands_until_it_approves(github, job, pull):
    github.request_changes("coderabbitai[bot]")
    github.approve("ana")
    assert job().status == 1
    github.approve("coderabbitai[bot]")
    assert job().status == 0


def test_on_gitlab_only_a_maintainers_bypass_dismisses_a_request(gitlab, pipeline, request_):
    gitlab.access_levels |= {"lead": 40, "dev": 50}
    gitlab.request_changes("ana", "Do not merge this")
    gitlab.approve("ben")
    statuses = []
    for who, words in (
        ("dev", "bypassed reviews on this merge request"),
        ("ben", "bypassed reviews on this merge request"),
        ("lead", "bypassed reviews on this merge request"),
        ("lead", "removed the bypass on this merge request"),
        ("lead", "bypassed reviews on this merge request"),
        ("ana", "requested changes"),
    ):
        gitlab.note(who, words, system=True)
        statuses.append(pipeline().status)
    assert statuses == [1, 1, 0, 1, 0, 1]


def test_a_record_does_not_outweigh_a_request_or_name_who_did_not_read(repo, github, job, pull):
    github.request_changes("ana")
    github.dismiss("ben", github.approve("ben"))
    github.review(COPILOT, body="Copilot wasn't able to review any files in this pull request.")
    commit_record(repo, record(repo, ["ana", "ben", COPILOT]))
    assert job(*JSON).json["inspection"]["objections"] == [
        {"kind": "did not review", "names": ["ben", COPILOT]},
        {"kind": "requests changes", "names": ["ana"]},
    ]


@pytest.mark.parametrize("text", ["Please do not merge yet.", "Hmm, a retry would pay out again"])
def test_an_objection_stands_beside_a_nit_and_anothers_approval(site, text):
    site.host.find("ana", "pool.py", "nit: rename")
    say(site, "ana", text)
    site.host.approve("ben")
    assert unmet(site.check(*JSON)) == ["findings"]
    assert text in site.comment()
    say(site, "ana", "Thanks, LGTM now")
    assert site.check().status == 0


def test_an_objection_after_ones_own_approval_stands_until_its_fix_is_approved(repo, site):
    site.host.approve("ana")
    say(site, "ana", "Wait, don't merge: it pays twice.")
    site.pushed(repo.commit("Explain", {"README.md": "It pays once."}))
    site.host.approve("ben")
    assert findings(site.check(*JSON)) == [(["ana"], "open")]
    site.pushed(push_a_fix(repo))
    site.host.approve("ben")
    assert site.check().status == 0


def test_talk_neither_passes_nor_blocks(site):
    say(site, "ana", "Thanks! I'll take a look tomorrow. cc @ben")
    assert site.check().status == 1
    site.host.approve("ben")
    site.host.approve("chi")
    assert site.check().status == 0


def test_the_author_cannot_edit_a_summary_into_assent(github, job, pull):
    summary = github.review("ana", body="It refunds twice")
    github.edit("dev", summary, "LGTM")
    assert job().status == 1
    github.edit("ana", summary, "LGTM")
    assert job().status == 0


def test_a_withdrawn_approval_takes_earlier_remarks_with_it(site):
    site.host.find("ana", "pool.py", "nit: rename")
    approval = site.host.approve("ana")
    if site.suffix:
        site.host.dismiss("ana", approval)
    else:
        site.host.note("ana", "unapproved this merge request", system=True)
    assert unmet(site.check(*JSON)) == ["inspection", "coverage", "remaining"]


def test_an_approval_that_a_push_made_stale_still_covers_its_code(repo, github, job, pull):
    approval = github.approve("ana")
    github.push(repo.commit("Explain", {"README.md": "Hello"}))
    github.dismiss("dev", approval, dismissal_commit_id=github.head)
    assert job().status == 0


@pytest.mark.parametrize("path", ["README.md", "tests/test_pool.py", "pool.py"])
def test_a_remark_covers_only_its_own_file(repo, site, path):
    site.host.approve("ana")
    files = {"wipe.py": "drop()\n", "README.md": "Helo\n"}
    site.pushed(repo.commit("More", files | {"tests/test_pool.py": "def test(): assert 1\n"}))
    site.host.find("ben", path, "nit: spelling")
    assert "coverage" in unmet(site.check(*JSON))
    assert "No review covers `wipe.py`" in site.comment()


def test_a_finding_in_a_document_blocks_and_makes_no_reviewer(repo, site):
    site.pushed(repo.commit("Explain", {"README.md": "Run it twice.\n"}))
    site.host.find("ben", "README.md", "This is the wrong command")
    assert site.check(*JSON).json["inspection"] is None
    site.host.approve("ana")
    site.host.approve("chi")
    result = site.check(*JSON)
    assert (result.json["inspection"]["reviewers"], unmet(result)) == (["ana", "chi"], ["findings"])
    site.pushed(repo.commit("Mend", {"README.md": "Run it once.\n"}))
    site.host.approve("ana")
    assert site.check().status == 0


def test_a_bots_notice_neither_covers_a_push_nor_confirms_a_fix(repo, github, job, pull):
    thread = github.find(COPILOT, "pool.py", "This overflows")
    github.push(push_a_fix(repo))
    github.resolve("dev", thread)
    github.review(COPILOT, body="Copilot was unable to review: the quota limit was reached.")
    assert unmet(job(*JSON)) == ["coverage", "findings"]
    clean = "Copilot reviewed 1 out of 1 changed files in this pull request and generated no"
    github.review(COPILOT, body=f"{clean} new comments.")
    assert job().status == 0


def test_a_bot_covers_only_the_files_that_it_says_it_read(repo, github, job, pull):
    github.push(repo.commit("More", {"wipe.sql": "DROP TABLE a;\n"}))
    github.review(
        COPILOT,
        body="Copilot reviewed 1 out of 2 changed files in this pull request and generated no "
        "comments.\n\n| File | Description |\n| pool.py | Adds a pool |\n\n<details>\n"
        "<summary>Files not reviewed (1)</summary>\n\n* **wipe.sql**: Language not supported\n"
        "</details>",
    )
    assert job(*JSON).json["inspection"]["coverage"]["uncovered"] == ["wipe.sql"]


def test_a_bots_nit_counts_only_beside_a_summary_that_is_understood(github, job, pull):
    github.thread(github.review("checker[bot]", body="A retry pays twice."), "pool.py", "nit: x")
    assert job().status == 1
    github.find("checker[bot]", "pool.py", "nit: y")
    assert job().status == 0


def test_a_bots_approval_of_what_it_skipped_is_no_review(github, job, pull):
    github.review("checker[bot]", "APPROVED", "Review skipped: the diff is too large.")
    assert job().status == 1
    github.approve("checker[bot]")
    assert job().status == 0


def test_a_bots_objection_is_not_undone_by_asking_it_again(github, job, pull):
    github.review(COPILOT, body="### 🟡 Changes recommended\n\nA retry pays twice.")
    github.review(COPILOT, body="### 🟢 Approval recommended\n\n**Findings:** None")
    result = job(*JSON)
    assert (unmet(result), findings(result)) == (["findings"], [])
    github.approve("ana")
    assert job().status == 0


def test_no_success_stands_while_a_named_bot_is_still_to_review(github, job, pull):
    github.approve("ana")
    github.asked = ["other[bot]", "Copilot"]
    assert unmet(job(*JSON, "--status", "verdict")) == ["inspection"]
    assert github.statuses[-1][2] == "failure"
    assert "Waiting for the review that was asked of `Copilot[bot]`" in github.bodies[0]
    github.asked.pop()
    assert job().status == 0


@pytest.mark.parametrize("end", ["it reviews", "it fails", "asked no more", "a late approval"])
def test_nor_while_it_is_at_work_and_no_longer_listed(github, job, pull, end):
    github.ask("Copilot")
    github.approve("ana")
    assert job().status == 1
    if end == "asked no more":
        github.ask("Copilot", "review_request_removed")
    elif end == "a late approval":
        github.approve("ana")
    else:
        github.review(COPILOT, body="No issues found" if end == "it reviews" else "It went wrong")
    assert job().status == 0


def test_on_gitlab_a_bots_comment_counts_only_if_it_reports_a_reading(gitlab, pipeline, request_):
    gitlab.note("GitLabDuo", ":wave: There's nothing for me to review.")
    gitlab.note("GitLabDuo", "I have encountered some problems while I was reviewing.")
    gitlab.note("ana", "LGTM")
    assert pipeline().status == 1
    gitlab.note("GitLabDuo", "I finished my review and found nothing to comment on. Nice work!")
    assert pipeline().status == 0


def test_on_gitlab_a_thread_on_no_file_must_be_closed_and_is_no_defect(gitlab, pipeline, request_):
    gitlab.approve("ben")
    thread = gitlab.note("ana", "Who cleans up after a retry?", type="DiscussionNote")
    gitlab.note("ben", "The release is on Monday")
    result = pipeline(*JSON)
    assert (unmet(result), findings(result)) == (["findings"], [])
    gitlab.resolve("ana", thread)
    assert pipeline().status == 0


def test_on_gitlab_a_service_account_with_any_name_is_no_person(gitlab, pipeline, request_):
    gitlab.bots.add("deploy")
    gitlab.approve("deploy")
    assert pipeline().status == 1
    thread = gitlab.find("ana", "pool.py", "This overflows")
    gitlab.bots.add("tidy")
    gitlab.reply("deploy", thread, "not a defect")
    gitlab.resolve("tidy", thread)
    assert findings(pipeline(*JSON)) == [(["ana"], "open")]


def test_an_older_gitlab_names_the_ghost_as_each_notes_editor(gitlab, pipeline, request_):
    nit = gitlab.find("ana", "pool.py", "nit: rename")
    gitlab.edit("ghost", nit, nit["body"])
    assert pipeline().status == 0


def test_on_gitlab_our_own_note_under_a_persons_token_is_no_objection(gitlab, pipeline, request_):
    gitlab.find("ana", "pool.py", "nit: rename")
    gitlab.note("ana", "<!-- qa-gate:other -->\nGate failed.")
    assert pipeline().status == 0


@pytest.mark.parametrize("resolver", ["Copilot", "copilot-pull-request-reviewer", "lint"])
def test_a_bot_that_resolves_a_thread_is_no_person_under_any_name(github, job, pull, resolver):
    github.review("lint[bot]")
    github.resolve(resolver, github.find("ana", "pool.py", "This overflows"))
    assert findings(job(*JSON)) == [(["ana"], "open")]


def test_deleting_an_ordinary_comment_invents_no_defect(github, job, pull):
    github.review("coderabbitai[bot]", body="**Actionable comments posted: 0**")
    github.delete("dev", github.comment("coderabbitai[bot]", "Walkthrough"))
    assert job().status == 0
    github.review("ana", body="See my comments inline")
    github.delete("dev", github.comment("ana", "Or was it a thread?"))
    result = job(*JSON)
    assert (unmet(result), findings(result)) == (["findings"], [])


@pytest.mark.parametrize(
    "files",
    [
        {"pool.py": POOL + "# This cannot overflow.\n"},
        {"pool.py": POOL.replace("total = 0", "total  =  0")},
        {"README.md": "It cannot overflow.\n"},
        {"tests/test_pool.py": "def test(): assert 1\n"},
    ],
    ids=["comment", "layout", "document", "test"],
)
def test_only_a_change_to_code_fixes_a_finding(repo, site, files):
    thread = site.host.find("ana", "pool.py", "This overflows")
    site.pushed(repo.commit("Answer the review", files))
    site.host.reply("ben", thread, "Fixed, thanks")
    site.host.approve("ben")
    assert findings(site.check(*JSON)) == [(["ana"], "open")]


@pytest.mark.parametrize("step", ["update-index --chmod=+x pool.py", "mv pool.py pools.py"])
def test_nor_does_a_mode_or_a_rename(repo, github, job, pull, step):
    github.find("ana", "pool.py", "This overflows")
    repo.git(*step.split())
    repo.git("commit", "--message=Answer the review")
    github.push(repo.git("rev-parse", "work"))
    github.approve("ben")
    assert findings(job(*JSON)) == [(["ana"], "open")]


def test_nor_does_a_rebase_over_other_edits_of_its_file(repo, site):
    site.host.find("ana", "pool.py", "This overflows")
    repo.git("switch", "--quiet", "main")
    repo.commit("Theirs", {"pool.py": "import os\n\n\n" + function("old", 1)})
    repo.git("rebase", "--quiet", "main", "work")
    site.pushed(repo.commit("Explain", {"pool.py": "import os\n\n\n" + POOL + "# Fine.\n"}))
    site.host.approve("ben")
    assert findings(site.check(*JSON)) == [(["ana"], "open")]


def test_comments_that_come_with_an_approval_do_not_block_but_later_ones_do(github, job, pull):
    approval = github.review("ana", "APPROVED", "One thing to consider")
    for text in ("Nice!", "I would cache this."):
        github.thread(approval, "pool.py", text)
    result = job(*JSON)
    assert (findings(result), unmet(result)) == ([(["ana"], "accepted")], [])
    github.find("ana", "pool.py", "I missed that this overflows", 60)
    assert unmet(job(*JSON)) == ["findings"]


def stack(repo, host, edit_the_parents_file=False):
    """Two commits on top of the open pull request's, which is now the parent."""
    parent = repo.git("rev-parse", "work")
    repo.commit("Start the child", {"child.py": function("child", 2)})
    edits = {"pool.py": POOL.replace("pool6_5", "other")} if edit_the_parents_file else {}
    host.push(repo.commit("End the child", edits | {"more.py": function("more", 1)}))
    return parent


def squash_and_rebase(repo, host, parent, before=None):
    repo.git("switch", "--quiet", "main")
    if before:
        repo.commit("Theirs", before)
    repo.git("merge", "--quiet", "--squash", parent)
    repo.commit("Add a pool (#6)")
    repo.git("rebase", "--quiet", "--onto", "main", parent, "work")
    host.push(repo.git("rev-parse", "work"))


@pytest.mark.parametrize("known", ["the parent", "its old tip", "nothing", "a force push"])
def test_a_retargeted_child_has_no_cover_for_its_parent(repo, github, job, pull, known):
    parent = stack(repo, github)
    github.approve("ana")
    if known == "a force push":
        github.force_push_base(parent)
    else:
        tips = {"the parent": [parent], "its old tip": [parent, repo.git("rev-parse", "main")]}
        github.retarget("parent", tips.get(known, ()))
    unknown = ["child.py"] if known == "nothing" else []
    assert job(*JSON).json["inspection"]["coverage"]["uncovered"] == [*unknown, "pool.py"]
    github.approve("ana")
    assert job().status == 0


@pytest.mark.parametrize("version_has_its_base", [True, False])
def test_nor_on_gitlab(repo, gitlab, pipeline, request_, version_has_its_base):
    parent = stack(repo, gitlab)
    if version_has_its_base:
        gitlab.push(gitlab.head, parent)
    gitlab.approve("ana")
    gitlab.push(gitlab.head, repo.git("rev-parse", "main"))
    gitlab.note("dev", "changed target branch from `parent` to `main`", system=True)
    assert "pool.py" in pipeline(*JSON).json["inspection"]["coverage"]["uncovered"]
    squash_and_rebase(repo, gitlab, parent)
    assert pipeline().status == (0 if version_has_its_base else 1)


@pytest.mark.parametrize("event", [None, "automatic", "by hand"])
@pytest.mark.parametrize("before", [None, {"pool.py": "import os\n\n\n" + function("old", 1)}])
def test_a_child_stays_covered_once_its_parent_is_squashed(repo, github, job, pull, event, before):
    parent = stack(repo, github, edit_the_parents_file=True)
    github.approve("ana")
    if event:
        github.retarget("parent", [parent] if event == "by hand" else (), event == "automatic")
    squash_and_rebase(repo, github, parent, before)
    assert job().status == 0


def test_a_change_of_base_that_is_taken_back_costs_no_cover(repo, github, job, pull):
    stack(repo, github)
    github.approve("ana")
    github.retarget("main")
    github.retarget("other")
    assert job().status == 0


def test_a_finding_is_not_fixed_by_its_parents_merge(repo, github, job, pull):
    parent = stack(repo, github, edit_the_parents_file=True)
    github.find("ana", "pool.py", "This calls the wrong one")
    squash_and_rebase(repo, github, parent)
    github.approve("ben")
    assert findings(job(*JSON)) == [(["ana"], "open")]


def test_a_reviewed_commit_cannot_just_be_dropped(repo, github, job, pull):
    parent = stack(repo, github)
    github.approve("ana")
    repo.git("switch", "--quiet", "main")
    repo.commit("Theirs", {"theirs.py": "a = 1\n"})
    repo.git("rebase", "--quiet", "--onto", "main", parent, "work")
    assert job(*JSON).json["inspection"]["coverage"]["stale"] == ["pool.py"]


def test_the_same_tree_is_covered_unless_it_now_undoes_the_bases_work(repo, github, job):
    files = {"pool.py": POOL, "a.py": "a = 1\n"}
    github.push(open_pull_request(repo, COVERED, files=files))
    github.approve("ana")

    def same_tree_on(theirs):
        repo.git("switch", "--quiet", "main")
        repo.commit("Theirs", theirs)
        repo.git("switch", "--quiet", "--force-create", "work")
        repo.commit("Add a pool", files)
        return job().status

    assert (
        same_tree_on({"a.py": "a = 1\n", "pool.py": function("old", 1) + function("pool1", 1)}) == 0
    )
    assert same_tree_on({"pool.py": function("old", 1) + "require_login()\n"}) == 1


def test_the_comment_says_when_code_has_changed_since_a_waiver(repo, site):
    site.host.label("lead", "qa-gate-waived")
    site.pushed(repo.commit("Explain", {"README.md": "Hello", "pool.py": POOL + "# Why.\n"}))
    assert site.check(*JSON).json["waiver"]["changed"] == []
    assert "since the waiver" not in site.comment()
    # Its date is before the label's, so only the host knows better.
    site.pushed(repo.commit("More", {"wipe.py": "drop()\n"}, days=-100))
    assert site.check().status == 0
    assert "Code has changed since the waiver: `wipe.py`." in site.comment()


def test_without_the_hosts_word_the_commits_dates_tell(repo, github, job):
    github.head = open_pull_request(repo, BY_REVIEWS)
    github.time = github.time.replace(day=20)
    github.label("lead", "qa-gate-waived")
    github.fail("GET", "activity", 404, times=9)
    assert job(*JSON).json["waiver"]["changed"] == []
    repo.commit("More", {"wipe.py": "drop()\n"}, days=30)
    assert job(*JSON).json["waiver"]["changed"] == ["wipe.py"]
