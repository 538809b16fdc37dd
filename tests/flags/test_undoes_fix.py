"""Changes that undo a past fix, and changes that only build on one."""

import pytest

from tests.flags.cases import flags_since, sides, told
from tests.support import Repo

FIXES = {
    "pool.py": (
        "Fix hang when the pool closes",
        " def acquire(self):\n     self.wait()\n+    if self._closed:\n+        raise Closed()\n"
        "     return self.free.pop()",
    ),
    "page.js": (
        "Fix off-by-one in {paging}",
        " function last(items, size) {\n   const count = items.length;\n"
        "-  return Math.floor(count / size, 'down');\n+  return Math.ceil(count / size);\n }",
    ),
    "free.c": (
        "Fix double free of the buffer",
        " void end(struct job *job)\n {\n   finish(job);\n-  dispose(job->buffer);\n"
        "   report(job);\n }",
    ),
}
BROKEN, MENDED = ({path: sides(diff)[at] for path, (_, diff) in FIXES.items()} for at in (0, 1))


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("fixes") / "repo")
    repo.commit("Start", BROKEN)
    fixes = {path: repo.commit(title, {path: MENDED[path]}) for path, (title, _) in FIXES.items()}
    return repo, fixes, repo.commit("Add a readme", {"README.md": "Hello\n"}, days=4000)


@pytest.fixture
def change(history):
    """Commit on top of the fixes, and give the flags of the last commit."""
    repo, _, tip = history
    repo.git("checkout", "--detach", tip)

    def flags(files, message="Update", *options):
        base = repo.git("rev-parse", "HEAD")
        repo.commit(message, files)
        return flags_since(repo, base, *options)

    return flags


def test_each_undone_fix_is_cited_however_old(history, change, tmp_path):
    repo, fixes, tip = history
    flags = change(BROKEN)
    assert {flag["path"]: flag["commit"] for flag in flags} == fixes
    short = {path: commit[:7] for path, commit in fixes.items()}
    assert told(flags) == [
        f"undoes-fix:4 restores `dispose(job->buffer);`, which `{short['free.c']}` took out: "
        "`Fix double free of the buffer`",
        "undoes-fix:3 restores `return Math.floor(count / size, 'down');`, which "
        f"`{short['page.js']}` replaced: `Fix off-by-one in {{paging}}`",
        f"undoes-fix:3 removes `if self._closed:`, which `{short['pool.py']}` added: "
        "`Fix hang when the pool closes`",
    ]
    assert flags_since(repo, tip, "--cache-dir", tmp_path / "cold") == flags


def test_a_fix_is_known_through_a_rename_and_a_reformat(history, change):
    def wrapped(text):
        text = (
            text.replace("(count", "(\n    count").replace("'", '"').replace(");\n}", ",\n  );\n}")
        )
        return "// Pages.\n" + text

    assert change({"page.js": None, "lib/paging.js": MENDED["page.js"]}, "Move it") == []
    assert change({"lib/paging.js": wrapped(MENDED["page.js"])}, "Lay it out") == []
    (flag,) = change({"lib/paging.js": wrapped(BROKEN["page.js"])})
    assert (flag["path"], flag["commit"]) == ("lib/paging.js", history[1]["page.js"])


def test_evolving_or_moving_a_fix_does_not_undo_it(change):
    files = {
        "page.js": MENDED["page.js"].replace("count / size", "count / Math.max(size, 1)"),
        "pool.py": BROKEN["pool.py"],
        "waiting.py": "def wait(self):\n    if self._closed:\n        raise Closed()\n",
    }
    assert change(files) == []


def test_an_announced_revert_says_so(change):
    (flag,) = change({"pool.py": BROKEN["pool.py"]}, 'Revert "Fix hang when the pool closes"')
    assert flag["message"].startswith("is an announced revert, and removes `if self._closed:`")


def test_a_guard_of_a_large_fix_is_cited_too(history, change):
    others = "".join(f"def step{number}():\n    run({number})\n" for number in range(20))
    guarded = "def send(mail):\n    if not mail.to:\n        raise Unsent()\n    post(mail)\n"
    plain = "def send(mail):\n    post(mail)\n"
    change({"mail.py": plain}, "Add mail")
    change({"mail.py": guarded + others}, "Fix crash on mail to nobody")
    fix = history[0].git("rev-parse", "HEAD")
    (flag,) = change({"mail.py": plain + others})
    assert (flag["kind"], flag["commit"]) == ("undoes-fix", fix)


def test_a_fix_after_the_base_is_not_known(history, change):
    repo, fixes, _ = history
    change(BROKEN)
    repo.git("checkout", "--detach", fixes["pool.py"])
    assert (
        change(
            {"free.c": BROKEN["free.c"].replace("  report", "  dispose(job->buffer);\n  report")}
        )
        == []
    )


def test_a_fixs_import_counts_only_while_its_name_is_in_use(repo):
    uses, spares = "def size(a):\n    return math.ceil(a)\n", "def size(a):\n    return a\n"
    repo.commit("Start", {"a.py": uses, "b.py": "LIMIT = 1\n"})
    fix = repo.commit("Fix crash on a missing import", {"a.py": f"import math\n\n\n{uses}"})
    repo.commit("Update", {"a.py": uses})
    found = {flag["kind"]: flag["commit"] for flag in flags_since(repo, fix)}
    assert found == {"undoes-fix": fix, "left-behind": None}
    repo.commit("Update", {"a.py": spares})
    assert flags_since(repo, fix) == []


def test_a_release_number_that_comes_back_undoes_nothing(repo):
    header = "#define APP_VERSION_PATCH {0}\n#define APP_VERSION_IS_RELEASE {0}\n".format
    repo.commit("Start", {"version.h": header(0)})
    base = repo.commit("Fix the crash, and release", {"version.h": header(1)})
    repo.commit("Start the next version", {"version.h": header(0)})
    assert flags_since(repo, base) == []


# Each file at the start, after a fix, and after a change that does not undo that fix.
LOOK_ALIKES = {
    "keyword.js": (
        "const folder = nearest(path);\nstart();\nmake(folder);\n",
        "let folder = nearest(path);\nstart();\ntry {\n  make(folder);\n} catch (e) {\n"
        "  folder = null;\n}\n",
        "const folder = nearest(path);\nstart();\ntry {\n  make(folder);\n} catch (e) {\n"
        "  temporary = null;\n}\n",
    ),
    "braces.c": (
        "void set(void)\n{\n  if(value)\n    all[KEY] = value;\n}\n",
        "void set(void)\n{\n  if(value) {\n    drop(all[KEY]);\n    all[KEY] = value;\n  }\n}\n",
        "void set(void)\n{\n  if(value)\n    result = STORE(KEY, value);\n}\n",
    ),
    "wrapped.js": (
        "import {\n  combine,\n  frame,\n  other,\n} from './utils'\n",
        "import { combine, frame } from './utils'\n",
        "import {\n  combine,\n  frame,\n  start,\n} from './utils'\n",
    ),
    "field.py": (
        "def reset(state):\n    state.clear()\ndef push(state):\n    state.previous = 1\n",
        "def reset(state):\n    state.clear()\n    state.previous = None\n"
        "def push(state):\n    state.previous = 1\n",
        "def reset(state):\n    state.clear()\ndef push(state):\n    state.add(1)\n",
    ),
    "stopgap.py": (
        "mail = read()\nsend(mail)\n",
        "mail = read()\n# FIXME: until it can be parsed\nmail.attachment = None\nsend(mail)\n",
        "mail = read()\nsend(mail)\n",
    ),
    "Silenced.java": ("class A {}\n", '@SuppressWarnings("unused")\nclass A {}\n', "class A {}\n"),
    "assertion.c": (
        "void wait(long ms)\n{\n  start(ms);\n}\n",
        "void wait(long ms)\n{\n  DEBUGASSERT(ms <= MOST);\n  if(ms > MOST)\n    ms = MOST;\n"
        "  start(ms);\n}\n",
        "void wait(long ms)\n{\n  if(ms > MOST)\n    ms = MOST;\n  start(ms);\n}\n",
    ),
}


def test_look_alikes_undo_no_fix(repo):
    repo.commit("Start", {path: versions[0] for path, versions in LOOK_ALIKES.items()})
    for path, versions in LOOK_ALIKES.items():
        base = repo.commit(f"Fix the crash in {path}", {path: versions[1]})
    repo.commit("Update", {path: versions[2] for path, versions in LOOK_ALIKES.items()})
    assert told(flags_since(repo, base)) == []


def test_no_title_excuses_what_a_fix_had_reverted(repo):
    repo.commit("Use the workspace", {"a.py": "modules = join(workspace_root, NAME)\n"})
    base = repo.commit('fix: revert "Use the workspace"', {"a.py": "modules = join(cwd, NAME)\n"})
    repo.commit('Reapply "Use the workspace"', {"a.py": "modules = join(workspace_root, NAME)\n"})
    assert [flag["kind"] for flag in flags_since(repo, base)] == ["undoes-fix"]


def test_a_check_that_stays_is_not_said_to_be_removed(repo):
    code = "def add(names):\n    for name in names:\n        if not known(name):\n            {}\n"
    code += "        keep(name)\n"
    repo.commit("Start", {"a.py": code.format("raise Unknown()")})
    base = repo.commit("Fix the lost name", {"a.py": code.format("raise Unknown(name)")})
    repo.commit("Update", {"a.py": code.format("continue")})
    assert told(flags_since(repo, base)) == [
        "undoes-fix:4 the check `if not known(name)` led to `raise Unknown(name)`, and now to "
        f"`continue`; `{base[:7]}` wrote that line: `Fix the lost name`"
    ]


@pytest.mark.parametrize(
    ("added", "elsewhere"),
    [
        ("warn(MESSAGE, DeprecationWarning)\n", ""),
        (
            "max_depth = small_stack if on_windows else large_stack\n",
            "def max_depth():\n    return (large_stack, small_stack)[on_windows]\n",
        ),
    ],
    ids=["deprecated", "reworked elsewhere"],
)
def test_code_that_is_retired_or_taken_up_undoes_nothing(repo, added, elsewhere):
    repo.commit("Start", {"a.py": "start()\n", "b.py": "stop()\n"})
    base = repo.commit("Fix a crash", {"a.py": "start()\n" + added})
    repo.commit("Update", {"a.py": "start()\n", "b.py": "stop()\n" + elsewhere})
    assert flags_since(repo, base) == []


def test_a_line_that_the_file_gets_again_is_not_said_to_be_removed(repo):
    def module(body):
        return f"def start(self, app):\n{body}    return self\n"

    bare = "    self.adapter = app.create_adapter(self.request)\n"
    handled = f"    try:\n    {bare}    except RoutingError as error:\n"
    repo.commit("Start", {"a.py": module(bare)})
    fixed = handled + "        self.request.routing_error_seen_at_start = error\n"
    base = repo.commit("Fix the crash on a bad host", {"a.py": module(fixed)})
    again = handled.replace("self.request", "self._request") + "        self._note(error)\n"
    moved = module(again).replace("start", "bind")
    repo.commit("Update", {"a.py": module("") + "LIMIT = 1\n" * 50 + moved})
    assert flags_since(repo, base) == []


def test_a_function_that_moves_to_another_file_undoes_nothing(repo):
    repo.commit("Start", {"a.ts": "start()\n", "b.ts": "stop()\n"})
    heading, body = "function getPkgName(name: string)", " {\n  return name.slice(1)\n}\n"
    base = repo.commit("Fix a crash", {"a.ts": f"start()\n{heading}{body}"})
    repo.commit("Update", {"a.ts": "start()\n", "b.ts": f"stop()\nexport {heading}: string{body}"})
    assert flags_since(repo, base) == []
