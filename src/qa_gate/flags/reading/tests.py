"""Recognise tests, their assertions and the marks that switch them off, in the usual frameworks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qa_gate.change.comparison import Comparison, Side, old_lines
from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.syntax import first_line, lines_of, source
from qa_gate.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST_MARK = (
    rb"(?:@|\[(?:[^\]\n]*,\s*)?)(?:\w+(?:\.|::|\\))*"
    rb"(?:(?:Parameterized|Repeated|Data|Skippable)?(?:[tT]est|Fact|Theory)(?:Method|Case\w*|Factory)?"
    rb"|rstest|test_case)\b"
)
_BLOCK_NAME = rb"[xf]?(?:it|test|specify|scenario|It|should|Run)|TEST_CASE\w*|SCENARIO|SECTION"
_SUITE_NAME = rb"[xf]?(?:describe|context|suite|feature|Describe|Context)|test\.describe"
_CALL = regex(
    rb"(?:(?:t|s|RSpec|Deno)\.)?(?:(?P<suite>%b)|%b)\b(?:\s*\.\s*\w+(?:\((?:(?!\)\s*\().)*\)(?=\s*\())?)*"
    rb"""\s*\(?\s*(?P<quote>["'`])(?P<name>(?:\\.|(?!(?P=quote)).)*)(?P=quote)"""
    % (_SUITE_NAME, _BLOCK_NAME),
    re.DOTALL,
)
_MACRO = regex(
    rb"(?:(?:TYPED_)?TEST(?:_[FP])?|Test|BOOST_\w+_TEST_CASE|START_TEST)\s*\((?P<name>[^)\"]*)\)"
)
_TEST_NAME = regex(rb"test")
_GO_TEST_NAME = regex(rb"Test(?!Main$)|Fuzz")
_MARKED = regex(_TEST_MARK)
_NAMED_BY_MARK = ("Java", "Kotlin", "C#", "Rust")
_CLASSES = frozenset("class_definition class_declaration class mod_item".split())
_BEFORE_ITEM = ("attribute_item", "line_comment")
_CALLS = frozenset("call call_expression function_call_expression".split())
_TEST_PARTS = _CALLS.union(
    _CLASSES, _BEFORE_ITEM, syntax.FUNCTIONS, ("compound_statement", "decorated_definition")
)

HEADING = regex(
    rb"%b|\b(?:def|func|function|void|int|fun)\s+(?:\([^)\n]*\)\s*)?[tT]est\w*"
    rb"|^[ \t]*(?:t\.)?(?:%b)\b[.(\s]|\b(?:TYPED_|START_|BOOST_\w+_)?TEST\w*\("
    % (_TEST_MARK, _BLOCK_NAME),
    re.MULTILINE,
)
"""Where a test may start. It is a cheap test, to spare a parse."""
ASSERTION = regex(
    rb"\b(?<!def )(?:_*(?:debug_|prop_|c[rk]_|g_)?assert\w*|Assert(?!ion\w*Error)\w*(?=[.(<])"
    rb"|expect(?:[A-Z]\w*)?(?<!\.expect)(?=\s*(?:[({.]|do\b|$))"
    rb"|Expect(?=\()|refute\w*|\w*(?:ASSERT|EXPECT|CHECK|REQUIRE)\w*(?=\s*\()|fail_(?:if|unless)"
    rb"|require(?=\.[A-Z])|verify\w*(?=\s*[({])|pytest\.(?:raises|warns)|fail(?=\()|is_expected"
    rb"|t\.(?:Error|Fatal|Fail|is|not|true|false|throws|deepEqual|equal|ok)\w*(?=\()"
    rb"|[sS]hould(?:[A-Z_]\w*)?\b|(?:must|wont)_\w+)"
)
TAUTOLOGY = regex(
    rb"(?i)assert(?:\.?(?:is)?_?true|\.ok|!)?\s*\(?\s*(?:true|1|1\s*==\s*1)\s*\)?\s*;?\s*$"
    rb"|expect\((true|1)\)\.to(?:be|equal| be| eq)[( ]\1|\b(?:or|\|\|)\s*true\b"
    rb"|(?:EXPECT_TRUE|REQUIRE|CHECK|\bt\.(?:ok|true))\(true\)"
)
SWITCH = regex(
    rb"(?P<only>\b(?:it|test|describe|context|suite)(?:\.\w+)*\.only\b|->only\(|\bfocus:\s*true"
    rb"|,\s*:focus\b|\{\s*only:\s*true"
    rb"|^[ \t]*(?:f(?:it|describe|context)|F(?:It|Describe))\s*[(\"'])"
    rb"|(?P<fails>\bxfail\b|\bexpectedFailure\b|\b(?:it|test)(?:\.\w+)*\.(?:fails|failing|fail)\b"
    rb"|^[ \t]*pending\b(?!\s*[=.,:])|\[!(?:mayfail|shouldfail)\])"
    rb"|(?P<panics>\#\[should_panic)"
    rb"|(?P<sometimes>(?i:\bskip_?(?:if|unless)\b)|\brunIf\b|\bimportorskip\b|\bassume(?:True|False|That)\b"
    rb"|@(?:Disabled|Enabled)(?:On|If|For|In)\w+|cfg_attr\(.*\bignore\b|\bSkip\.If\w*|\bAssume\.That)"
    rb"|(?P<skips>\b(?:mark|pytest|unittest|this|t|ctx|it|test|describe|context|suite)(?:\.\w+)*?"
    rb"\.(?:skip|todo|fixme)\b|@skip\b|\b[sS]kipTest\b"
    rb"|^[ \t]*(?:x(?:it|test|describe|context|specify)"
    rb"|[XP](?:It|Describe))\s*[(\"']|(?:\b[tb]|T\(\))\.Skip(?:f|Now)?\(|@(?:\w+\.)*(?:Disabled|Ignore)\b"
    rb"|[\[,]\s*(?:ignore|Ignore|Explicit)\s*[\](=]|\bSkip\s*=\s*\S|\bAssert\.(?:Ignore|Inconclusive|Skip)\b"
    rb"|\bmarkTest(?:Skipped|Incomplete)\b|->(?:skip|todo)\(|\bDISABLED_\w|\b(?:GTEST_)?SKIP\("
    rb"|\bTEST_IGNORE|^[ \t]*skip\b(?!\s*[=.,:?])|\bskip:\s*(?:true|[\"'])"
    rb"|,\s*:skip\b|\benabled\s*=\s*false|\bdoctest::skip\(|\[\.\w*\])",
    re.MULTILINE,
)
"""Each group names what the mark does to a test."""


@dataclass(frozen=True)
class TestCase:
    name: bytes
    lines: range
    """With its annotations."""
    is_suite: bool

    @property
    def plain_name(self) -> bytes:
        """Without the prefix by which GoogleTest skips it."""
        return self.name.replace(b"DISABLED_", b"")


def tests_over(side: Side, lines: Iterable[int]) -> Iterator[TestCase]:
    """The tests and the suites that hold any of these lines, each before those inside it."""
    seen = set()
    for node in side.nodes_over(lines):
        test = _test_at(_annotated(node), side) if node.type in _TEST_PARTS else None
        if test and test.lines.start not in seen:
            seen.add(test.lines.start)
            yield test


def _annotated(node: "Node") -> "Node":
    """The test that a node belongs to, in the grammars that put the two side by side."""
    while node.type in _BEFORE_ITEM and node.next_named_sibling:
        node = node.next_named_sibling
    if node.type == "compound_statement" and (before := node.prev_named_sibling):
        is_call = before.type == "expression_statement" and before.named_children
        return before.named_children[0] if is_call else node
    return node.child_by_field_name("definition") or node


def _test_at(node: "Node", side: Side) -> TestCase | None:
    if node.type in _CALLS:
        return _block(node)
    is_class = node.type in _CLASSES
    if not is_class and node.type not in syntax.FUNCTIONS:
        return None
    lines = range(_first_annotation(node), lines_of(node).stop)
    if macro := _MACRO.match(source(node)):
        return TestCase(b".".join(macro["name"].replace(b",", b" ").split()), lines, False)
    named = syntax.name_of(node)
    if not named:
        return None
    name = source(named).strip(b"`")
    heading = b"\n".join(side.lines[lines.start : first_line(named) + 1])
    before = node.prev_named_sibling
    if side.language.name == "PHP" and before and before.type == "comment":
        heading += source(before)
    is_test = _MARKED.search(heading) or (_is_test_name(name, side) and b"fixture" not in heading)
    return TestCase(name, lines, is_class) if is_class or is_test else None


def _is_test_name(name: bytes, side: Side) -> bool:
    if side.language.name in _NAMED_BY_MARK and b"extends TestCase" not in side.content:
        return False
    return bool((_GO_TEST_NAME if side.language.name == "Go" else _TEST_NAME).match(name))


def _block(node: "Node") -> TestCase | None:
    """A test that is a call with a title, as in Jest, RSpec, Kotest, Pest and Catch2."""
    call = _CALL.match(source(node))
    if not call:
        return None
    lines = lines_of(node)
    following = node.parent.next_named_sibling if node.parent else None
    if following and following.type == "compound_statement":
        lines = range(lines.start, lines_of(following).stop)
    return TestCase(call["name"], lines, bool(call["suite"]))


def _first_annotation(node: "Node") -> int:
    if node.parent and node.parent.type == "decorated_definition":
        return first_line(node.parent)
    while (before := node.prev_named_sibling) and before.type in _BEFORE_ITEM:
        node = before
    return first_line(node)


def assertions(side: Side, lines: Iterable[int]) -> list[int]:
    """The lines that hold an assertion which can fail."""
    return [
        line
        for line in lines
        if ASSERTION.search(side.code[line]) and not TAUTOLOGY.search(side.code[line])
    ]


def forerunner(file: Comparison, test: TestCase) -> TestCase | None:
    """The test of this name at this place of the base."""
    if test.plain_name.rpartition(b".")[2] not in file.old.content:
        return None
    lines = {*range(file.at_base(test.lines.start), file.at_base(test.lines[-1]) + 1)}
    lines.update(line for hunk in file.hunk_at(test.lines[-1]) for line in old_lines(hunk))
    return namesake(test, tests_over(file.old, lines))


def namesake(test: TestCase, others: Iterable[TestCase]) -> TestCase | None:
    return next((other for other in others if other.plain_name == test.plain_name), None)
