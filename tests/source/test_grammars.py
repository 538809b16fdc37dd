"""Everyday forms of each language that has a grammar."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_gate.source.document import Document
from qa_gate.source.languages import language_of

# Each function: name, first and last line, complexity.
SAMPLES = {
    "names.js": (
        """class Tab {
  static { boot() }
  get 'data-id'() { return 1 }
  #close = () => a ?? b
}
exports.open = (url) => (options) => {
  go(url, { done: () => a || b })
}
export default function () {
  on('x', (event = {}) => {
    return `${event.map((e) => `${e ? { a: { b: { c: `}` } } } : 0}`)}`
  })
}
""",
        "Tab.static 2 2 1; Tab.data-id 3 3 1; Tab.#close 4 4 2; open 6 8 2; default 9 13 1;"
        "default.<on callback> 10 12 3",
    ),
    "flow.js": ("function f<T>(a: T, b?: T): T {\n  return a || b\n}\n", "f 1 3 2"),
    "types.ts": (
        "function f<T>(a?: T): T extends 1 ? 2 : 3\nfunction f(a?: [1, 2?]) {\n  a?.b\n}\n"
        "abstract class A { abstract g(): void }\n",
        "f 2 4 1",
    ),
    "view.tsx": (
        "const Row = <T,>(p: T) => (\n  <a onClick={() => {\n    if (p) go()\n  }}>it's</a>\n)\n",
        "Row 1 5 1; Row.onClick 2 4 2",
    ),
    "a.svelte": (
        '<!-- <script>function no() {}</script> -->\n<script lang="ts" generics="T extends A<B>">\n'
        "function f(a?: T) {\n}\n</script>\n{#if a}'{/if}\n<script>const g = () => 1</script>\n",
        "f 3 4 1; g 7 7 1",
    ),
    "A.cs": (
        """record Id(int N);
class Cart(int n) {
  int Plain { get; set; } = 1;
  int Size {
    get { int? a = n; return a ?? 0; }
  }
  int this[int i] => i switch { 0 => 1, 1 => 2, _ => 3 };
  static Cart() { void Local() { if (a) b(); } }
  ~Cart() { }
  public static Cart operator +(Cart a, Cart b) => a;
}
""",
        "Cart.Size 4 6 2; Cart.this[] 7 7 3; Cart.Cart 8 8 1; Cart.Cart.Local 8 8 2;"
        "Cart.~Cart 9 9 1; Cart.operator + 10 10 1",
    ),
    "split.cs": (
        "class A {\n  void F() {\n#if X\n    if (a) {\n#else\n    {\n#endif\n    }\n  }\n"
        "  void G() { }\n}\n",
        "A.F 2 9 3; A.G 10 10 1",
    ),
    "branches.cs": (
        "class A {\n#if X\n  void F() { }\n#else\n  void G() { }\n#endif\n}\n",
        "A.F 3 3 1; A.G 5 5 1",
    ),
    "A.java": (
        "record Id(int n) {\n  Id { if (n < 0) fail(); }\n  static { load(); }\n"
        "  void f(List<?> l) { l.forEach(x -> g(x ? 1 : 2)); }\n}\n",
        "Id.Id 2 2 2; Id.static 3 3 1; Id.f 4 4 2",
    ),
    "a.kt": (
        """@Preview("a (b")
@Composable
private fun Card() {
  open(dynamic.split('\\\\')); get("/") { set(a, b) }
}
class Box
  @Inject
  constructor(val value: Int?) {
  init { check(a && b) }
  constructor() : this(0) { log() }
  override val data get() =
    value ?: 0
  companion object { fun of(n: Int) = when (n) { 0 -> a; else -> b } }
}
""",
        "Card 1 5 1; Box.init 9 9 2; Box.constructor 10 10 1; Box.data 11 12 2; Box.of 13 13 2",
    ),
    "newer.kt": (
        """enum class Op {
  ADD { fun f() = where?.a };
  val state: Flow<A>
    field = flowOf(1)
  fun g(e: A) = when (e) {
    is B<*> if e.ok -> 1
    else -> 2
  }
}
context(log: Log)
@Dsl fun <T,> h(block: context(Log) () -> T): T = block()
""",
        "Op.ADD.f 2 2 1; Op.g 5 8 3; h 10 11 1",
    ),
    "a.scala": (
        "class Box(n: Int):\n  def this() = this(0)\n  def size =\n    case class P(a: Int)\n"
        "    if a && b then 1 else 2\n  end size\n\n  // Next.\n  def later: Int\n",
        "Box.this 2 2 1; Box.size 3 6 3",
    ),
    "a.swift": (
        """extension Shop.Box {
  init?(n: Int?) { guard let n, n > 0 else { return nil } }
  var plain = 1
  var size: Int { a?.b == nil ? 0 : 1 }
  var count = 0 { didSet { save() } }
  static let shared = { Box() }()
  subscript(i: Int) -> Int { i }
}
""",
        "Box.init 2 2 3; Box.size 4 4 2; Box.count 5 5 1; Box.shared 6 6 1; Box.subscript 7 7 1",
    ),
    "a.phtml": (
        "<p>if</p>\n<?php class A {\n  public ?int $n { get => $a ? 1 : 2; }\n"
        "  function f(?A $a): ?A {\n    $g = function () {\n    };\n  }\n} ?>\n",
        "A.$n 3 3 2; A.f 4 7 1; A.f.$g 5 6 1",
    ),
    "a.rs": (
        "impl<T> Show for &mut a::Pool<T> {\n  fn f<F: ?Sized>(a: F)\n  where for<'a> F: Fn(),\n"
        "  { match a { 1 => b()?, _ => run(|| 1) } }\n}\n",
        "Pool.f 2 4 3",
    ),
    "a.rb": (
        "class A::B\n  def self.f = a ? 1 : 2\n  def g\n    if a then 1\n    elsif b then 2\n"
        "    elsif c then 3\n    end\n  end\nend\n",
        "B.f 2 2 2; B.g 3 8 4",
    ),
    "newer.py": (
        "class A:\n  class B[T]:\n    def f[U](self):\n      assert a or b\n"
        '      return f"{c["d"]}" or 1\n'
        "      # Done.\n\ntype C = int\n",
        "A.B.f 3 5 2",
    ),
    "a.cpp": (
        "static_assert(N < 2);\nvoid A::f() const LOCKS(mu())\n    HOT {\n  if (a) b();\n}\n",
        "A.f 2 5 2",
    ),
    "concepts.cpp": (
        "template <class T>\nvoid f(T a) requires Small<T> && (N > 1) {\n  if (a) b();\n}\n"
        "auto A::g() const -> int\n    requires requires(T t) { t.size(); }\n{\n  return 1;\n}\n",
        "f 1 4 2; A.g 5 9 1",
    ),
}


def found_in(path, content):
    return Document(content, language_of(path)).functions


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_names_spans_and_complexity(path, ending):
    text, expected = SAMPLES[path]
    found = found_in(path, text.replace("\n", ending).encode())
    assert [" ".join(map(str, f[:4])) for f in found] == [f.strip() for f in expected.split(";")]


@pytest.mark.parametrize("path", ["a.ts", "a.kt", "a.swift"])
def test_functions_around_a_syntax_error_are_still_found(path):
    keyword = {"a.ts": "function", "a.kt": "fun", "a.swift": "func"}[path]
    text = f"{keyword} a() {{\n}}\n{keyword} b() {{\n  x = = ] @@ 1\n}}\n{keyword} c() {{\n}}\n"
    assert [f[:3] for f in found_in(path, text.encode())] == [("a", 1, 2), ("b", 3, 5), ("c", 6, 7)]


def test_lizard_reads_on_where_the_grammar_loses_its_way():
    text = b"class A {\n  fun f() {\n    val (a = }{\n  }\n  fun h() {\n  }\n}\n"
    assert ("A.h", 5, 6) in [function[:3] for function in found_in("a.kt", text)]


def test_a_tree_deeper_than_the_stack_is_read():
    text = b"function f() {\n  return " + b"a || " * 3000 + b"a\n}\n"
    assert [f[:4] for f in found_in("a.js", text)] == [("f", 1, 3, 3001)]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_damaged_code_gives_functions_inside_the_file(path, data):
    text = SAMPLES[path][0].encode()
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.sampled_from([b"", b"{", b"}", b"(", b'"', b"`", b"\xff", b"/*", b"\n"]))
    text = text[:start] + junk + text[start + data.draw(st.integers(0, 30)) :]
    for function in found_in(path, text):
        assert 1 <= function.start_line <= function.end_line <= text.count(b"\n") + 1
        assert function.name and function.complexity >= 1


def test_only_the_grammar_that_a_file_needs_is_loaded():
    program = (
        "import sys; from qa_gate.source import languages, document;"
        "document.Document(b'def f(): pass', languages.language_of('a.py')).outline;"
        "document.Document(b'fn f() {}', languages.language_of('a.rs')).outline;"
        "print(*{m.partition('.')[0] for m in sys.modules if m.startswith('tree_sitter_')})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert loaded.split() == ["tree_sitter_rust"]
