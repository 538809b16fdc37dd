"""An error that was raised, returned or handled, and is now dropped."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from qa_gate.change.comparison import Comparison, Side, new_lines, old_lines
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.changed import added_lines_with, stays_among
from qa_gate.flags.reading.syntax import code_of, first_line, lines_of, source
from qa_gate.flags.reading.words import LOG, calls, squeezed
from qa_gate.git.patches import Hunk
from qa_gate.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

IGNORES = "now ignores the error of {}"
_HANDLER = regex(rb"\b(?:except|catch|rescue)\b|\berr\w* != nil|\bErr\(\w+\)\s*(?:=>|=)")
_NOTHING = regex(
    rb"(?:pass|\.\.\.|nil|null|\(\)|Unit|continue|next|_ = \w+"
    rb"|return(?:\s+(?:None|null|nil|undefined|Ok\(\(\)\)))?(?:,\s*nil)*)?\s*[;,]?"
)
_RAISES = regex(rb"\b(?:raise|throw|reject|panic)\b|\breturn\b.*\b(?:\w*[eE]rr\w*|e)\b")
_CATCHES_ALL = regex(
    rb"(?:except|catch|rescue)\s*(?:[:{]|=>|$|\(\s*(?:\w+(?:\s*:\s*(?:any|unknown))?|\.\.\.)\s*\))"
    rb"|\b(?:(?:Base|Runtime)?Exception|Throwable|StandardError|AssertionError|exception)\b"
)
_SILENCER = regex(
    rb"\bsuppress\((?:Base)?Exception\)|\brescue\s+nil\b"
    rb"|\.catch\(\s*(?:\(\w*\)|\w+)\s*=>\s*(?:\{\s*\}|null|undefined)\s*\)"
)
_DISCARD = regex(rb"^[ \t]*(?:let\s+_|(?:\w+,\s*)*_)\s*:?=|\.ok\(\);|^[ \t]*[\w.]+\(.*\)\s*$", re.M)
_HEEDED = regex(rb"\berr\w*\s*:?=|\)\?|\.await\?|\.(?:unwrap|expect)\(")
_DEFAULT = regex(rb'return\s+(?:(?:0|[fF]alse|[tT]rue|nil|""|"__"|\{\}|\[\])[,;]?\s*)+')
_TRACE = regex(rb"(?i)[\w.:>$-]*(?:debug|trace)!?\(")
_REACH = 12
"""How many lines above a hunk a handler can start and still be emptied by it."""


def swallowed_errors(file: Comparison) -> Iterator[Flag]:
    hunks = [hunk for hunk in file.hunks if _may_silence(file, hunk)]
    lines = {line for hunk in hunks for line in (hunk.new_start - 1, *new_lines(hunk))}
    for handler, body in _handlers_over(file.new, lines):
        if flag := _silenced(file, handler, [code_of(each, file.language) for each in body]):
            yield flag
    for line in added_lines_with(file, _SILENCER):
        if _wraps_old_code(file, line):
            yield _flag(file, line, "now drops errors with {}", file.new.lines[line])
    if file.language.name in ("Go", "Rust"):
        yield from _discards(file)


def _wraps_old_code(file: Comparison, line: int) -> bool:
    before = b"".join(hunk.old_text for hunk in file.hunk_at(line))
    if _SILENCER.search(before) or re.search(rb"\bpass\b", before):
        return False
    return bool(calls(before).keys() & calls(file.new.text(range(line - 1, line + 3))).keys())


def _silenced(file: Comparison, handler: "Node", body: list[bytes]) -> Flag | None:
    # A bare `return` passes on the error that a Go function names as its result.
    returns_it = file.language.name == "Go" and body == [b"return"]
    logs = [code for code in body if LOG.match(code)]
    defaults = [code for code in body if _DEFAULT.fullmatch(code)]
    if returns_it or not all(_NOTHING.fullmatch(code) or code in logs + defaults for code in body):
        return None
    line, heading = first_line(handler), _heading(handler)
    is_silent = not logs and not defaults
    forerunners = _forerunners(file, handler)
    if len(forerunners) > 1:
        return None
    if is_silent and _newly_catches_all(file, handler):
        return _flag(file, line, "now drops every error with {}", heading)
    earlier = forerunners[0] if forerunners else []
    before = {each: code_of(each, file.language) for each in earlier}
    lost = [
        each
        for each, code in before.items()
        if not (_NOTHING.fullmatch(code) or _TRACE.match(code) or each.type in syntax.IFS)
        and (is_silent or _RAISES.match(code))
        and not file.edit.deleted.keys().isdisjoint(lines_of(each))
    ]
    if not lost or any(map(_RAISES.search, body)):
        return None
    sentence = ("now only logs" if logs else "now swallows") + " the error in {}, which led to {}"
    lines = frozenset(at for each in lost for at in lines_of(each))
    return _flag(file, line, sentence, heading, source(lost[-1]), lost=lines)


def _heading(handler: "Node") -> bytes:
    return source(handler).partition(b"\n")[0].lstrip(b"} ")


def _newly_catches_all(file: Comparison, handler: "Node") -> bool:
    """Whether it is new or wider, takes any error, and stands around code that was there."""
    line = first_line(handler)
    if handler.type not in syntax.HANDLERS or not _CATCHES_ALL.search(_heading(handler)):
        return False

    def broad(lines: Iterable[bytes]) -> int:
        return sum(bool(_HANDLER.search(each) and _CATCHES_ALL.search(each)) for each in lines)

    gains = broad(file.new.code[at] for at in file.edit.added) > broad(
        file.old.code[at] for at in file.edit.deleted
    )
    if broad(file.old.code[at] for at in file.deleted_by(file.hunk_at(line))):
        return False
    tried = range(first_line(handler.parent or handler) + 1, line)
    return line in file.edit.added and gains and bool(stays_among(file, tried))


def _may_silence(file: Comparison, hunk: Hunk) -> bool:
    """A cheap test: whether a hunk writes a handler, or takes code from just below one."""
    if re.search(rb"\b(?:except|catch|rescue)\b", hunk.new_text):
        return True
    if not hunk.old_count or hunk.new_count > _REACH:
        return False
    above = file.new.lines[max(1, hunk.new_start - _REACH) : hunk.new_start + hunk.new_count]
    return bool(_HANDLER.search(b"\n".join(above)) and file.deleted_by([hunk]))


def _handlers_over(side: Side, lines: set[int] | range) -> Iterator[tuple["Node", list["Node"]]]:
    """Each with its statements. In Go and Rust, a handler is the branch that an error takes."""
    for node in side.nodes_over(lines):
        if node.type in syntax.HANDLERS:
            yield node, syntax.handling(node)
        elif node.type in syntax.IFS and side.language.name in ("Go", "Rust"):
            condition, branches = node.child_by_field_name("condition"), syntax.branches(node)
            if condition and len(branches) == 1 and _HANDLER.search(source(condition)):
                yield node, syntax.statements(branches[0])
        elif node.type == "match_arm" and _HANDLER.match(source(node)):
            yield node, syntax.statements(syntax.parts(node)[-1])


def _forerunners(file: Comparison, handler: "Node") -> list[list["Node"]]:
    """The statements of each handler that stood in its place at the base."""
    line = first_line(handler)
    at = file.edit.reformatted.get(line) or file.at_base(line)
    lines = range(at, at + 1)
    if line in file.edit.added:
        lines = next(map(old_lines, file.hunk_at(line)))
    return [body for node, body in _handlers_over(file.old, lines) if first_line(node) in lines]


def _discards(file: Comparison) -> Iterator[Flag]:
    """A call whose error was kept or passed on, and which now goes to `_` or nowhere."""
    for line in added_lines_with(file, _DISCARD):
        code = file.edit.added[line]
        call = re.sub(rb"^(?:let_|[\w,]*_):?=|\.ok\(\);$|;$", b"", code)
        if b"(" not in call or _HEEDED.search(code):
            continue
        (hunk,) = file.hunk_at(line)
        heeded = re.compile(
            rb"err\w*:?=%b|%b(?:\?|\.unwrap\(|\.expect\()" % (2 * (re.escape(squeezed(call)),))
        )
        if heeded.search(squeezed(hunk.old_text)) and not heeded.search(squeezed(hunk.new_text)):
            lost = frozenset(file.deleted_by([hunk]))
            if call != code or file.language.name == "Go":
                yield _flag(file, line, IGNORES, file.new.lines[line], lost=lost)


def _flag(
    file: Comparison, line: int, sentence: str, *code: bytes, lost: frozenset[int] = frozenset()
) -> Flag:
    quoted = tuple(map(excerpt, code))
    return Flag(
        "disables-code", file.path, line, sentence, quoted, strength=Strength.CLEAR, base_lines=lost
    )
