"""The words that tell a fix from other work, grouped into cues that share one fitted weight."""

from qa_gate.patterns import regex

# Words are lower case, "n't" reads as "not", and an underscore joins a phrase's words.
_CUES = {
    "fix": """fix fixes fixed fixing bugfix bugfixes hotfix hotfixes quickfix fixup repair repairs
        repaired unbreak workaround work_around works_around solves solved been_corrected""",
    "correct": """corrected correcting correction corrections corrects correct correctly properly
        proper add_missing adds_missing added_missing adding_missing""",
    "bug": "bug bugs buggy defect defects glitch flaw oops cve vulnerability vulnerabilities",
    "failure": """crash crashes crashed crashing segfault segfaults segv sigsegv segmentation_fault
        panic panics panicking npe npes nullpointer leak leaks leaked leaking memleak leakfix
        deadlock deadlocks livelock hang hangs hanging lockup race races racy overflow overflows
        underflow overrun overread oob uaf use_after_free double_free out_of_bounds
        division_by_zero divide_by_zero off_by_one
        infinite_loop endless_loop infinite_recursion corrupt corrupts corrupted corruption
        regression regressions regressed uninitialized uninitialised dereference dereferencing
        deref data_loss xss redos undefined_behavior undefined_behaviour stuck""",
    "wrong": """wrong wrongly incorrect incorrectly broken broke breaks breakage erroneous
        erroneously mistake mistakenly accidentally accidental bogus spurious faulty improper
        improperly inadvertently unintentionally unintended mishandled forgot
        forgotten overlooked
        not_work not_working miscalculation mismatch garbled malfunction""",
    "trouble": """fail fails failed failing failure failures problem problems trouble unable""",
    "error": "error errors exception exceptions throws thrown throwing raises issue issues",
    "cause": """cause causes caused causing leads_to lead_to leading_to results_in result_in
        resulted resulting_in otherwise triggered happen happens happened occur occurs""",
    "guard": """prevent prevents prevented preventing avoid avoids avoided avoiding ensure ensures
        ensured make_sure guard protect restore restores restored respect respects honor honour
        preserve preserves reject rejects tolerate sanitize escape reset keep retain stop
        disallow forbid refuse clear""",
    "handle": "handle handles handled handling check checks checking catch ignore skip account_for",
    "negation": "not cannot never dont doesnt cant",
    "expectation": "should must shouldnt",
    "condition": "when if while after before during unless until even in_case",
    "oddity": """null nil empty missing invalid bad stale unexpected unexpectedly duplicate
        duplicated twice negative zero lost loses ignored ignores inconsistent malformed silently
        edge_case corner_case potential too_early too_late missed actually""",
    "report": "reported spotted pointed_out found_by noticed reproduce reproducer",
    "feature": """add adds added adding implement implements implemented implementing
        implementation introduce introduces introduced support supports new feature features
        initial allow allows allowed enable enables provide provides expose create created extend
        learn learned learns taught teach option ability enhancement""",
    "upkeep": """refactor refactors refactored refactoring cleanup cleanups clean cleaned cleaning
        tidy simplify simplified simplifies simplification rename renamed renames renaming move
        moved moves moving extract extracted split reorganize restructure rework rewrite unused
        redundant unnecessary unneeded obsolete dead deprecate deprecated deprecates deprecation
        convert migrate migrated consolidate inline no_functional de_duplicate dedupe reword""",
    "change": """remove removed removes removing drop delete deleted update updated updates
        updating replace replaced switch upgrade bump release version prepare merge merged""",
    "improve": """improve improved improves improvement improvements optimize optimized
        optimization optimise performance faster speed speedup reduce better enhance""",
    "prose": """typo typos typofix typofixes spelling misspelling misspellings misspelled grammar
        grammatical wording punctuation doc docs documentation javadoc javadocs docstring
        docstrings rustdoc godoc jsdoc kdoc readme changelog comment comments copyright license
        licence manpage release_notes document documented clarify""",
    "lint": """lint lints linter linters linting clippy eslint pylint flake8 pep8 mypy pyright ruff
        rubocop checkstyle checkpatch findbugs shellcheck gofmt rustfmt prettier golint nit nits
        warning warnings whitespace indentation formatting style codestyle cosmetic typing
        type_hint type_hints type_annotation type_annotations review feedback merge_conflict
        merge_conflicts""",
    "test": """test tests testing testcase testcases unittest unittests specs e2e flaky
        coverage""",
    "build": """build builds compile compiling compilation compiler ci travis makefile cmake
        autotools meson pom maven gradle deps dependency dependencies""",
    # Phrases that hold one of the words above without its meaning.
    "": """fixed_size fixed_width fixed_length fixed_point fixed_number fixed_rate a_fixed
        regression_test regression_tests linear_regression logistic_regression bug_report
        bug_reports bug_tracker crash_report crash_reporting crash_reporter race_detector
        stack_overflow_com leak_detection leak_detector not_a_bug no_bug_fix""",
}
CUE_OF = {word.replace("_", " "): cue for cue, words in _CUES.items() for word in words.split()}
# Cues that speak of a defect wherever they stand, and those that hint at one only in a title.
DEFECT_CUES = ("fix", "correct", "bug", "failure", "wrong", "trouble", "exception", "report")
HINT_CUES = ("cause", "error", "guard", "handle", "negation", "expectation", "oddity")

# Spanish, Portuguese, French, Italian, German, Dutch, Swedish, Polish, Czech, Turkish, Indonesian,
# Vietnamese, Russian, Ukrainian, Arabic, Hindi, Chinese, Japanese and Korean.
FOREIGN_FIX = regex(
    r"\b(?:corrig\w+|correg\w+|corrij[eo]|correcci[oó]n\w*|corre[cç]+(?:[aã]o|[oõ]es)|correctifs?"
    r"|arregl\w+|solucion(?:a|ad[oa]s?|ar)|consert[aeo]\w*|r[ée]par(?:e|é|er|ation|ado)|corrett[oa]"
    r"|correzion[ei]|risolt[oa]|behoben|beheb\w+|fehlerbehebung\w*|korrig\w+|korrektur\w*"
    r"|repariert|gefixt|opgelost|gecorrigeerd|(?:po|na)praw\w+|oprav(?:a|en\w*)|d[uü]zelt\w+"
    r"|giderildi|(?:mem)?perbaik\w+|sửa|(?:ис|по|ви)прав(?:[иклье])\w*|(?:по)?фикс(?:ы|ил\w*)?"
    r"|почин\w+|устран\w+|баг\w?|[إا]صلاح|تصحيح)\b"
    r"|ठीक|修复|修復|修正|解决|解決|不具合|バグ|直した|버그|고침|해결|오류"
)
FOREIGN_CHORE = (
    r"\b(?:erratas?|ortogr[aá]f\w+|orthograph\w+|coquilles?|digita[cç][aã]o|refus[oi]|tippfehler"
    r"|rechtschreib\w+|liter[oó]wk\w+|do[ck]umenta[cçtz]\w+|yaz[iı]m|опечат\w+|документаци\w+)"
    r"|错别字|錯字|错字|拼写|文档|注释|誤字|タイポ|ドキュメント|コメント|오타|문서|주석"
)

# What a gitmoji stands for, as a conventional commit's type (https://gitmoji.dev).
GITMOJI = {
    symbol: kind
    for kind, symbols in {
        "fix": "🐛 :bug: 🚑 :ambulance: 🩹 :adhesive_bandage: 🔒 :lock:",
        "feat": "✨ :sparkles: 🎉 :tada:",
        "refactor": "♻ :recycle: 🎨 :art: 🔥 :fire: 🚚 :truck:",
        "chore": """📝 :memo: ✏ :pencil2: 💡 :bulb: 🚨 :rotating_light: ✅ :white_check_mark:
            🧪 :test_tube: 💚 :green_heart: 👷 :construction_worker: ⬆ :arrow_up: ⬇ :arrow_down:
            📌 :pushpin: 🔖 :bookmark:""",
    }.items()
    for symbol in symbols.split()
}
