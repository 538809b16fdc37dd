import pytest

from qa_gate.source import deadline
from qa_gate.source.document import Document
from qa_gate.source.languages import language_of
from qa_gate.source.outline import lizard_parser
from qa_gate.source.outline.functions import owners


def outline(content, language):
    return Document(content, language).outline


PYTHON = """\
class Pool:
    @retry(
        3)
    async def acquire(self, *, wait):
        assert a and b
        def check(x):
            return x or wait
        if wait:
            class Lease:
                def end(self): pass
        return "\\d"
"""
C = """\
/* GENERATED CODE is mentioned here */
static int
first(int a, int b)
{
#ifdef FAST
  if (a) {
#else
  if (a && b) {
#endif
    return a ? 1 : 2;
  }
}

int second(void) {
  while (x &&
         y) { puts("}"); }
}
"""
# Each function: name, first and last line, complexity, parameters.
SAMPLES = {
    "a.py": (
        PYTHON,
        [
            ("Pool.acquire", 2, 11, 2, 2),
            ("Pool.acquire.check", 6, 7, 2, 1),
            ("Pool.acquire.Lease.end", 10, 10, 1, 1),
        ],
    ),
    "python2.py": ("@d\ndef f(a):\n    if a:\n        print 'x'\n", [("f", 1, 4, 2, 1)]),
    "newer.py": ("def f(a):\n    return a or $\n", [("f", 1, 2, 2, 1)]),
    "long.py": ("def f(a):\n    return " + "a + " * 2000 + "a\n", [("f", 1, 2, 1, 1)]),
    "a.c": (C, [("first", 2, 12, 6, 2), ("second", 14, 17, 3, 0)]),
    "unpaired.c": (
        "void f() {\n  if (a) {\n}\nvoid g() {\n}\n",
        [("f", 1, 3, 2, 0), ("g", 4, 5, 1, 0)],
    ),
    "a.go": (
        "func (p *Pool) Get(a int) {\n\tRun := func() {\n\t\tif a {\n\t\t}\n\t}\n\tb := c(a)\n}\n",
        [("Pool.Get", 1, 7, 1, 1), ("Pool.Get.Run", 2, 5, 2, 0)],
    ),
    "strings.go": (
        "func f() {\n\tq := `a\n\tb`\n}\nfunc g() {\n}\n",
        [("f", 1, 4, 1, 0), ("g", 5, 6, 1, 0)],
    ),
    "a.rs": (
        "impl<T> Show for Pool<T> {\n    #[inline]\n    fn show(a: T) {\n        a?;\n    }\n}\n",
        [("Pool.show", 2, 5, 2, 1)],
    ),
    "A.java": (
        'class A {\n  @Inject B b;\n  @Tag({\n    "x"})\n  void f(int a) {\n    g(a);\n  }\n}\n',
        [("A.f", 3, 7, 1, 1)],
    ),
    "a.ts": (
        "class A {\n  @Log()\n  f(a) {\n    if (a.some(x => x || y)) return /[{]/\n"
        "    a.map((x) => {\n      g(x)\n    })\n  }\n}\nconst h = (\n  a,\n) => {\n}\n",
        [("A.f", 2, 8, 3, 1), ("A.f.<map callback>", 5, 7, 1, 1), ("h", 10, 13, 1, 1)],
    ),
    "a.tsx": ("function A(p) {\n  return <p>Don't {p && 1}</p>\n}\n", [("A", 1, 3, 2, 1)]),
    "a.vue": (
        "<template>\n</template>\n<script>\nfunction f() {\n}\n</script>\n",
        [("f", 4, 5, 1, 0)],
    ),
    "a.cs": (
        "class A {\n  [Get]\n  int F(int a)\n  {\n    return a;\n  }\n}\n",
        [("A.F", 2, 6, 1, 1)],
    ),
    "a.cpp": ("template <class T>\nT A::f(T a) {\n  return a;\n}\n", [("A.f", 1, 4, 1, 1)]),
    "a.kt": (
        "class A {\n  @Test\n  fun f(a: Int) {\n    if (a) g()\n  }\n}\n",
        [("A.f", 2, 5, 2, 1)],
    ),
    "a.rb": (
        "class A\n  # GENERATED CODE\n  def f(a)\n    g if a\n  end\nend\n",
        [("A.f", 3, 5, 2, 1)],
    ),
    "a.php": ("<?php\nfunction f($a) {\n  if ($a) g();\n}\n", [("f", 2, 4, 2, 1)]),
    "a.sh": ("f() {\n  true\n}\n", []),
}
SAVED_AS = {
    "plain": lambda text: text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "BOM": lambda text: b"\xef\xbb\xbf" + text,
    "no final newline": lambda text: text.rstrip(),
    "form feed": lambda text: text.replace(b"\n", b"\f\n", 1),
    "lone CR": lambda text: text.replace(b"\n", b"\r \n", 1),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("path", SAMPLES)
def test_functions_are_found(path, saved_as):
    text, expected = SAMPLES[path]
    found = outline(SAVED_AS[saved_as](text.encode()), language_of(path))
    assert [tuple(function) for function in found.functions] == expected
    assert found.problem is None


def test_a_line_belongs_to_its_innermost_function():
    found = outline(PYTHON.encode(), language_of("a.py")).functions
    assert owners(found, 12)[1:] == [-1, 0, 0, 0, 0, 1, 1, 0, 0, 2, 0, -1]


def test_a_line_that_would_hang_the_parser_is_named():
    found = outline(b"let a\n" + b"a<" * 50_000, language_of("a.dart"))
    assert (found.functions, found.problem) == ((), "line 2 is too long to parse")


@pytest.mark.parametrize("path", ["a.c", "a.ts"])
def test_a_parser_that_runs_out_of_time_is_stopped(monkeypatch, path):
    monkeypatch.setattr(deadline, "_CPU_SECONDS", -1.0)
    lizard_parser._parse_part.cache_clear()
    found = outline(C.encode(), language_of(path))
    assert (found.functions, found.problem) == ((), "the parser did not finish")


def test_rust_tests_are_found_inside_product_files():
    text = b"""\
#[cfg(not(test))]
fn real() {}
#[cfg(test)]
use a::{b, c};
struct S {
    #[cfg(test)]
    probe: u8,
    real: u8,
}
#[tokio::test]
async fn one<A, B>() { "}"; }
#[cfg(test)]
mod tests {
    #[test]
    fn two() {}
}
fn also_real() {}
"""
    assert Document(text, language_of("a.rs")).inline_tests == {3, 4, 6, 7, *range(10, 17)}
