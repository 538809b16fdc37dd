import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_gate.source.languages import LANGUAGES, language_of
from qa_gate.source.lexing import code_keys, count_decisions, strip_comments, strip_fragments


def keys(path, text):
    language = language_of(path)
    return code_keys(strip_comments(text.encode(), language), language)


@pytest.mark.parametrize(
    ("path", "text", "code_lines"),
    [
        ("a.c", '/* a\n b */ x;\n// c\ns = "/*";\ny; /* \' */\n', [2, 4, 5]),
        ("a.cpp", 'auto s = R"x(\n// )"\n)x";\n// c\nn = 1\'000;\n', [1, 2, 3, 5]),
        ("a.py", '\ufeff"""Doc.\n"""\ndef f():\n    r"""Doc."""\n    # c\n    x = "#"\n', [3, 6]),
        ("a.py", 'run(\n    """\n    # text\n    """\n)\n', [1, 2, 3, 4, 5]),
        ("a.py", '"""Doc."""\r\n# c\r\nx = 1', [3]),
        ("a.py", "# c\rrun()\n", [1]),
        ("a.go", "//go:build linux\n// c\ns := `\n// text\n`\n", [1, 3, 4, 5]),
        (
            "a.rs",
            "/* a /* b */\n c */\nfn f<'a>(x: &'a str) {}\n// '\nr#\"\n\"//\n\"#",
            [3, 5, 6, 7],
        ),
        ("a.js", "r = /[/*]/\nx = a / b\n// c\nt = `${f(`\n// text`)}`\n// c\n", [1, 2, 4, 5]),
        ("a.js", "`${{a:{b:{c:{\n// it's\n}}}}}\n// text`\n// c\nf()\n", [1, 3, 4, 6]),
        ("a.sh", "#!/bin/sh\n# c\necho $# ${#a}\n", [1, 3]),
        ("a.rb", "=begin\nc\n=end\ns = <<~SQL\n# text\nSQL\n# c\n", [4, 5, 6]),
        ("a.sql", "-- c\nselect '--';\n/* c */\n", [2]),
        ("a.lua", "--[[\nc\n]]\nx = 1\n", [4]),
    ],
)
def test_only_code_has_a_key(path, text, code_lines):
    assert [number for number, key in enumerate(keys(path, text), 1) if key] == code_lines


@pytest.mark.parametrize(
    ("path", "before", "after", "same"),
    [
        ("a.c", "f(a,b); // x", "\tf( a, b );\r", True),
        ("a.c", 'f("a b");', 'f("a  b");', False),
        ("a.c", 'f("a.b");', 'f("a,b");', False),
        ("a.c", "f('a');", 'f("a");', False),
        ("a.js", "f('it\\'s')", 'f("it\'s")', True),
        ("a.js", "`${a + b}`", "`${a+b}`", True),
        ("a.py", "for a in b:\n\tf()\n", "for a in b:\n    f()\n", True),
        ("a.py", "f(a,\n  b)\n", "f(a,\n        b)\n", True),
        ("a.py", "for a in b:\n  f()\n  g()\n", "for a in b:\n  f()\ng()\n", False),
        ("a.py", 'if a:\n  s = """\n"""\n  g()\n', 'if a:\n    s = """\n"""\n    g()\n', True),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n", False),
    ],
)
def test_keys_change_with_meaning_only(path, before, after, same):
    assert (keys(path, before) == keys(path, after)) is same


@pytest.mark.parametrize(
    ("path", "fragment", "code"),
    [
        ("a.c", " * one\n *\n * two\n", ""),
        ("a.c", "   the end. */\nx = 1;\n", "x=1;"),
        ("a.c", "x = 1; /* it\n   goes on\n", "x=1;"),
        ("a.c", "   which is never freed here\n", ""),
        ("a.c", "*ptr = 1;\n", "*ptr=1;"),
        ("a.c", "    * height;\n", "*height;"),
        ("a.c", "static unsigned long int f(void)\n", "staticunsignedlongintf(void)"),
        ("a.java", " *     return read(reader);\n", ""),
        ("a.js", "glob('**/*')\n", 'glob("_'),
        ("a.js", "r = /a.*/\n", "r="),
        ("a.py", "    Returns the first match.\n", ""),
        ("a.py", '    :param a: b\n    """\n    return a\n', "returna"),
        ("a.py", '    """\n    return a\n', "returna"),
        ("a.py", '    """\n    Opens the file.\n', ""),
        ("a.py", 'def f():\n    """Opens\n', "deff():"),
        ("a.py", "    return a if b is not c else d\n", "returnaifbisnotcelsed"),
    ],
)
def test_a_fragment_may_start_or_end_in_a_comment(path, fragment, code):
    stripped, following = strip_fragments([fragment.encode(), b"next\n"], language_of(path))
    key = "".join(stripped.decode().split())
    assert key.startswith(code) and bool(key) == bool(code)
    assert following == b"next\n"


PIECES = [*(bytes([mark]) for mark in b"\"'`\\\n\r\0\xff #/*{}(a"), b'"""', b"/*", b"*/", b"${"]
PIECES += [b"--", b"<<AB\n", b"AB", b'R"(', b'r#"', b"=begin", b"\n=end", b"[[", b"<!--"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(LANGUAGES), st.lists(TEXTS, max_size=4))
def test_any_text_keeps_its_lines(language, texts):
    for text in texts:
        assert strip_comments(text, language).count(b"\n") == text.count(b"\n")
    fragments = [text + b"\n" for text in texts]
    stripped = strip_fragments(fragments, language)
    assert [part.count(b"\n") for part in stripped] == [part.count(b"\n") for part in fragments]


@pytest.mark.parametrize(
    ("path", "text", "decisions"),
    [
        ("a.c", 'if (a && b) x = c ? "if" : "a || b"; // if\nnotify(); iffy();', 3),
        ("a.py", "assert a and b\nif a or b: [x for x in y]\nelif c: pass", 4),
        ("a.ts", "function f(a?: T) { return a?.b ?? p.catch(g) }", 1),
        ("a.js", "`if ${a ? b : c}`", 1),
        ("a.rs", "run(|| a || b)?;", 2),
        ("a.rs", "impl A for B {\nfor (a, b) in c {}", 1),
        ("a.sql", "CASE WHEN a AND b THEN 1 END CASE", 3),
        ("a.css", "a { content: if }", 0),
    ],
)
def test_decisions_are_counted_in_code_only(path, text, decisions):
    language = language_of(path)
    assert count_decisions(strip_comments(text.encode(), language), language) == decisions
