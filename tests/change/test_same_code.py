"""What counts as the same code."""

import pytest

from qa_gate.change.same_code import same_code

F, G = "def f(x):\n    return x\n", "def g(y):\n    return y + 1\n"
METHODS = "class A {\n  int f() { return 1; }\n", "  int g() { return 2; }\n"
SAME = [
    ("a.py", "x = f(a,b)\n", '"""Why."""\n# Call it.\nx = f(\n    a,  # first\n    b\n)\n'),
    ("a.py", F, 'def f(x):\r\n\t"""Give it back."""\r\n\treturn x\r\n'),
    ("a.py", F + G + "LIMIT = 1\n", "LIMIT = 1\n" + G + F),
    ("a.py", "x = 1  # TODO: mend\n", "x = 1  # see: the guide\n"),
    ("A.java", "".join(METHODS) + "}", "class A {\n" + METHODS[1] + METHODS[0][9:] + "}"),
    (
        "A.java",
        "class A { }",
        "/**\n * An A.\n * @author Ana\n * @param <T> any\n */\nclass A {\n}",
    ),
    ("a.c", "int f(int a){return a+1;}\n", "/* Add. */\nint f(int a)\n{\n\treturn a + 1;\n}\n"),
    ("a.c", "FOO(a) bar {{\n// one\nx;\n", "FOO(a) bar {{\n\n/* two */\nx;\n"),
    ("a.go", "package a\nfunc f() { g() }\n", "package a\n\n// f calls g.\nfunc f() {\n\tg()\n}\n"),
    ("a.rs", "fn f() {}\n", "/// Does it.\nfn f() {}\n#[cfg(test)]\nmod t { fn u() {} }\n"),
    ("a.tsx", "x = <p>\n  one\n  two\n</p>\n", "x = <p>\n      one\n      two\n    </p>\n"),
    ("a.sh", "# Old.\nrm -f a\n", "# It's new.\n\nrm -f a\n"),
    ("a.css", "a { b: c }\n", "/* The links\n   here. */\na { b: c }\n"),
    ("a.sql", "-- A table.\nDROP TABLE t;\n", "-- The table goes.\nDROP TABLE t;\n"),
    ("a.py", "# old note\nx = 1\n", "# counts the rows\nx = 1\n"),
    ("a.py", '@login_required\ndef f():\n    "Old."\n', '@login_required\ndef f():\n    "New."\n'),
    ("a.js", "f() //first we call it\n", "// FIXME(ana): x = 1 here\nf()\n"),
    ("a.py", "#: See :ref:`a`.\nx = 1\n", "#: :attr:`b` has more.\nx = 1\n"),
    ("a.yml", "# Why.\na: 1\n", "\n# The reason.\na: 1\n"),
    ("a.html", "<p>It's</p>\n", "<!-- A word. -->\n<p>It's</p>\n"),
]
DIFFERENT = [
    ("a.sh", 'rm -rf "$DIR"/*\n', 'rm -rf "$DIR" /*\n'),
    ("a.sh", "cat <<END\n# one\nEND\n", "cat <<END\n# two\nEND\n"),
    ("a.sh", "echo 'a\n# one\n'\n", "echo 'a\n# two\n'\n"),
    ("a.sh", "rm \\\n  a\n", "rm \\\n\n  a\n"),
    ("a.sh", "rm \\\n  a\n", "rm \\\n  # all\n  a\n"),
    ("a.sh", "#!/bin/sh\nx\n", "#!/bin/bash\nx\n"),
    ("Makefile", "a:\n\tb\n", "a:\nb\n"),
    ("Dockerfile", "# syntax=docker/dockerfile:1\nFROM a\n", "FROM a\n"),
    ("a.css", ".nav .item {}\n", ".nav.item {}\n"),
    ("a.c", "int x = a++ + b;\n", "int x = a + ++b;\n"),
    ("a.c", "int x = a - -b;\n", "int x = a--b;\n"),
    ("a.c", "#define A(x) x\n", "#define A (x) x\n"),
    ("a.c", "// a\nint x;\n", "// a \\\nint x;\n"),
    (
        "a.cpp",
        "class A { void f() {}\nprivate: int x; };",
        "class A { private: void f() {}\nint x; };",
    ),
    ("a.sql", "-- +goose Down\nDROP TABLE t;\n", "DROP TABLE t;\n"),
    ("a.sql", "-- migrate:down\nDROP TABLE t;\n", "DROP TABLE t;\n"),
    ("a.sql", "--rollback DROP TABLE t;\n", "--rollback DROP TABLE u;\n"),
    ("a.sql", "/*!40101 SET a=1 */\n", "/*!40101 SET a=2 */\n"),
    (
        "a.go",
        'package a\n\n// int x = 1;\nimport "C"\n',
        'package a\n\n// int x = 2;\nimport "C"\n',
    ),
    ("a.go", "//go:build linux\n\npackage a\n", "//go:build darwin\n\npackage a\n"),
    (
        "a.go",
        "package a\n//go:noinline\nfunc f() {}\nfunc g() {}\n",
        "package a\nfunc f() {}\n//go:noinline\nfunc g() {}\n",
    ),
    ("a.js", "function f() { return x }", "function f() { return\nx }"),
    ("a.js", "x = `a b`", "x = `a  b`"),
    ("a.js", "a.use(auth);\na.get(b);\n", "a.get(b);\na.use(auth);\n"),
    ("a.ts", "f()\n", "// @ts-ignore\nf()\n"),
    ("a.js", "/** @jsx h */\nf()\n", "/** @jsx g */\nf()\n"),
    ("a.tsx", "x = <p><b>a</b> <i>b</i></p>", "x = <p><b>a</b><i>b</i></p>"),
    ("a.tsx", "x = <p>// one</p>", "x = <p>// two</p>"),
    ("A.java", "class A { // a\n}", "class A { // a \\u000a int x;\n}"),
    (
        "a.php",
        "<?php /**\n * @IsGranted('A')\n */\nfunction f() {}",
        "<?php /**\n */\nfunction f() {}",
    ),
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.py", '@cli.command()\ndef f():\n    "Old."\n', '@cli.command()\ndef f():\n    "New."\n'),
    ("a.py", '"""Usage: a"""\nrun(__doc__)\n', '"""Usage: b"""\nrun(__doc__)\n'),
    ("a.py", 'def p(t):\n    """e : e PLUS t"""\n', 'def p(t):\n    """e : e MINUS t"""\n'),
    ("a.py", "# MAGIC %sql\n# MAGIC DELETE a\nx\n", "# MAGIC %sql\n# MAGIC DELETE b\nx\n"),
    ("a.py", "@get(1)\n" + F + "@get(2)\n" + G, "@get(2)\n" + G + "@get(1)\n" + F),
    ("a.py", "N = 1\ndef f(x=N): pass\n", "def f(x=N): pass\nN = 1\n"),
    ("a.go", "package a\nconst (\nA T = 1 // a\n)\n", "package a\nconst (\nA T = 1 // b\n)\n"),
    ("a.js", "x = { a() {}, b() {} }", "x = { b() {}, a() {} }"),
    ("a.js", "//= require a\nf()\n", "f()\n"),
    ("a.js", "f()\n", "// some-linter-disable no-eval\nf()\n"),
    ("a.go", "package a\n// @Router /a\nfunc f() {}\n", "package a\n// @Router /b\nfunc f() {}\n"),
    (
        "A.java",
        "class A { @B void f() {} @B void g() {} }",
        "class A { @B void g() {} @B void f() {} }",
    ),
    (
        "A.cs",
        "class A {\n/// Old.\n[HttpGet] void F() {} }",
        "class A {\n/// New.\n[HttpGet] void F() {} }",
    ),
    ("db/migrations/a.sql", "-- Down Migration\nDROP TABLE t;\n", "DROP TABLE t;\n"),
    ("a.html", "<!-- a -->\n<p>\n", "<!-- {{ secret }} -->\n<p>\n"),
    ("a.vue", "<p>a</p>\n<script>f()</script>\n", "<p>b</p>\n<script>f()</script>\n"),
    ("a.yml", "run: |\n  # one\n  b\n", "run: |\n  # two\n  b\n"),
    ("a.yml", "#cloud-config\na: 1\n", "a: 1\n"),
    ("a.py", "x = 'a b'\n", "x = 'a_b'\n"),
    ("a.py", "x = 'a\\n b'\n", "x = 'a\\nb'\n"),
    ("a.py", 'f"{run()}"\n', 'f"{wipe()}"\n'),
    ("a.py", "x = 1\n", "# coding: utf-7\nx = 1\n"),
    ("a.py", "x = 1  # a\n", "x = 1  # a\rwipe()\n"),
    ("a.py", "eval(x)\n", "eval(x)  # nosec\n"),
    ("a.py", "@guard\n" + F + G, F + "@guard\n" + G),
    ("a.py", F + F.replace("n x", "n 0"), F.replace("n x", "n 0") + F),
    ("a.py", F + "y = f(1)\n", "y = f(1)\n" + F),
    (
        "a.py",
        "class A:\n    def f(s): 1\nclass B:\n    x = 1\n",
        "class A:\n    x = 1\nclass B:\n    def f(s): 1\n",
    ),
    ("a.rb", "class A\n  def f; end\n  private\nend\n", "class A\n  private\n  def f; end\nend\n"),
    ("a.rb", "f -1\n", "f - 1\n"),
    ("a.rs", "#[cfg(unix)]\nfn f() {}\nfn g() {}\n", "fn f() {}\n#[cfg(unix)]\nfn g() {}\n"),
    ("a.rs", "fn f() {}\n", "#[cfg(test)]\nfn f() {}\n"),
]


def is_same(path, old, new):
    return same_code(path, old.encode(), new.encode())


@pytest.mark.parametrize(("path", "old", "new"), SAME)
def test_comments_layout_and_whole_functions_that_move(path, old, new):
    assert is_same(path, old, new)
    assert is_same(path, new, old)


@pytest.mark.parametrize(("path", "old", "new"), DIFFERENT)
def test_what_only_looks_like_those(path, old, new):
    assert not is_same(path, old, new)
    assert not is_same(path, new, old)
