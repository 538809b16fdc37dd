"""What became of each statement."""

import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from qa_gate.change.pairing import Fate, Pairing
from qa_gate.source.document import Document
from qa_gate.source.languages import language_of
from tests.flags.test_languages import FIXTURES
from tests.support import PROJECT

PROGRAMS = {
    f"{name}/{path}": re.sub("  «.*", "", text)
    for name, files in FIXTURES.items()
    for path, text in files.items()
} | {"run.sh": "set -e\nif [ -d out ]; then\n  rm -r out\nfi\nmake all\nmake check\n"}


def paired(files):
    return Pairing(
        {
            path: SimpleNamespace(
                documents=tuple(Document(text.encode(), language_of(path)) for text in versions)
            )
            for path, versions in files.items()
        }
    )


def changes(files):
    pairing = paired(files)
    pairs = dict.fromkeys(pair for path in files for pair in pairing.changes(path))
    return [(pair.fate.name, pair.statement.heading.decode(), *edits(pair)) for pair in pairs]


def edits(pair):
    differences = pair.differences if pair.fate is Fate.EDITED else []
    return [b" ".join(side).decode() for each in differences for side in each]


def test_each_fate_with_what_encloses_it():
    start = "def f(rows):\n    start()\n    for row in rows:\n"
    old = start + "        send(row, 1)\n    flush(rows)\n    stop()\n"
    new = start + "        send(row, 2)\n        flush(rows)\n    x = 1\n"
    assert changes({"a.py": (old, new)}) == [
        ("EDITED", "send(row, 2)", "1", "2"),
        ("MOVED", "flush(rows)"),
        ("DELETED", "stop()"),
        ("ADDED", "x = 1"),
    ]
    (moved,) = paired({"a.py": (old, new)}).file("a.py").moved
    assert (moved.old.parent.name, moved.new.parent.has("loop")) == (b"f", True)


def test_a_token_is_isolated_in_a_function_that_moves_to_another_file():
    function = "function setup(app) {\n  const dir = %s(app)\n  mkdir(dir)\n  return open(dir)\n}\n"
    files = {
        "a.js": ("run()\n" + function % "cacheDir", "run()\n"),
        "b.js": ("", function % "configDir"),
    }
    assert changes(files) == [
        ("MOVED", "function setup(app) {"),
        ("EDITED", "const dir = configDir(app)", "cacheDir", "configDir"),
    ]


def test_short_statements_that_move_together_are_known_by_each_other():
    run = '    proto = "https"\n    if not tls:\n        %s = "http"\n'
    files = {
        "a.py": (f"def f():\n{run % 'proto'}    go()\n", "def f():\n    go()\n"),
        "b.py": ("def g():\n    pass\n", f"def g():\n{run % 'port'}    pass\n"),
    }
    assert changes(files) == [
        ("MOVED", 'proto = "https"'),
        ("MOVED", "if not tls:"),
        ("EDITED", 'port = "http"', "proto", "port"),
    ]


def test_a_short_statement_alone_is_not_taken_for_a_far_one():
    files = {"a.py": ("go()\nx = a\n", "go()\n"), "b.py": ("run()\n", "run()\nx = b\n")}
    assert changes(files) == [("DELETED", "x = a"), ("ADDED", "x = b")]


def test_an_edit_in_place_is_likelier_than_a_move_to_a_copy():
    function = "def f():\n    start()\n    value = read_setting(%s, fallback)\n    stop()\n"
    copy = "def g():\n    value = read_setting(name, fallback)\n"
    found = changes({"a.py": (function % "name", function % "key" + copy)})
    assert found[0] == ("EDITED", "value = read_setting(key, fallback)", "name", "key")


def test_each_difference_of_a_very_long_statement_is_isolated():
    old = "f(" + ", ".join(f"a{number}" for number in range(1000)) + ")"
    new = old.replace("a3,", "b,").replace("a900,", "c,")
    assert changes({"a.py": (old, new)})[0][2:] == ("a3", "b", "a900", "c")


def test_a_statement_that_goes_to_the_other_branch_has_moved():
    old, new = "if (a) { b(); c(); } else { d(); }", "if (a) { b(); } else { c(); d(); }"
    assert changes({"A.java": tuple(f"class A {{ void f() {{ {x} }} }}" for x in (old, new))}) == [
        ("MOVED", "c();")
    ]


def test_a_file_in_latin_1_is_paired_by_its_own_bytes():
    old, new = (b"@route('/caf%b')\ndef f():\n    go()\n" % each for each in (b"\xe9", b"\xe8"))
    documents = tuple(Document(side, language_of("a.py")) for side in (old, new))
    (pair,) = Pairing({"a.py": SimpleNamespace(documents=documents)}).changes("a.py")
    assert pair.differences == [((b'"/caf\xe9"',), (b'"/caf\xe8"',))]


def test_a_node_that_recovery_makes_up_is_no_callee():
    root = Document(b"void f() { g(t.*(&getter::c)); }", language_of("a.cc")).root
    assert [name for each in root.walk() for name in each.callees] == [b"g"]


def test_lines_are_paired_where_there_is_no_grammar():
    assert changes({"a.sh": ("cd out\nrm -r old\nmake\n", "cd  out # go\nrm -rf old\nmake\n")}) == [
        ("EDITED", "rm -rf old", "r", "rf")
    ]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "f((a, b))", "f(a, b)"),
        ("a.py", "f((a,),)", "f((a))"),
        ("a.py", "x = ('{a} ' f'{b}')", "x = f'{a} {b}'"),
        ("a.js", "x = 'a  b'", "x = 'a b'"),
        ("a.rs", "const A: T = (a,);", "const A: T = (a);"),
    ],
)
def test_what_only_looks_like_layout_is_an_edit(path, old, new):
    assert Fate.KEPT not in {
        pair.fate for pair in paired({path: (old, new)}).file(path).differing[1:]
    }
    assert changes({path: (old, new)})


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.ts",
            "const f = x => g('a', {b: 1})",
            'const f = (x) =>\n  g(\n    "a",\n    { b: 1, },\n  );',
        ),
        ("a.js", "if (a && b || c) { go() }", "if ((a && b) || c) {\n  go();\n}"),
        ("a.c", "void f(){if(a)b();}", "void f()\n{\n\tif (a) {\n\t\tb();\n\t}\n}"),
        ("a.c", "#define A 1  /* one */\n", "#  define A 1 /* one */\n"),
        ("a.py", "x = ('a '\n  f'{b}')", 'x = f"a {b}"'),
        ("a.go", "package a\nvar x = f(a, b)\n", "package a\n\nvar x = f(\n\ta,\n\tb,\n)\n"),
        (
            "a.rs",
            "fn f() { match a { B => { c() } } }",
            "fn f() {\n  match a {\n    B => c(),\n  }\n}",
        ),
    ],
)
def test_what_formatters_do_is_kept(path, old, new):
    assert changes({path: (old, new)}) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_formatters_output_pairs_as_all_kept(seed):
    if not (ruff := shutil.which("ruff", path=Path(sys.executable).parent)):
        pytest.skip("ruff is not installed")
    chance = random.Random(seed)
    for file in chance.sample(sorted((PROJECT / "src").rglob("*.py")), 5):
        options = [f"--line-length={chance.choice([30, 60, 200])}", "--isolated"]
        options += ["--config=format.quote-style='single'", "--config=format.indent-style='tab'"]
        old = file.read_text("utf-8")
        new = subprocess.check_output([ruff, "format", *options, "-"], input=old, encoding="utf-8")
        assert changes({"a.py": (old, new)}) == [], file


@pytest.mark.parametrize("seed", range(20))
def test_every_statement_is_accounted_for_once(seed):
    chance = random.Random(seed)
    pool = [line for text in PROGRAMS.values() for line in text.splitlines()]

    def edited(text):
        lines = text.splitlines()
        for _ in range(chance.randrange(4)):
            at, to = chance.randrange(len(lines)), chance.randrange(len(lines))
            run = lines[at : at + chance.randint(1, 3)]
            lines[to : to + chance.randrange(2)] = chance.choice([run, [chance.choice(pool)], [""]])
        return "\n".join(lines) + "\n"

    pairing = paired({path: (edited(text), edited(text)) for path, text in PROGRAMS.items()})
    old, new = (
        [each for file in pairing.files for each in getattr(file, side).walk()]
        for side in ("old", "new")
    )
    pairs = {pairing.pair(each) for each in chance.sample(old + new, len(old + new))}
    assert sorted(id(pair.old) for pair in pairs if pair.old) == sorted(map(id, old))
    assert sorted(id(pair.new) for pair in pairs if pair.new) == sorted(map(id, new))
    listed = {pair for path in PROGRAMS for pair in pairing.changes(path)}
    assert listed == {pair for pair in pairs if pair.fate is not Fate.KEPT}
