"""Cheap tests on a file's hunks, which spare most files a parse.

Each passes far more than raises a flag. What a statement is, only the pairing says.
"""

import re
from collections import Counter

from qa_gate.change.comparison import Comparison, new_lines
from qa_gate.change.unit import indentation
from qa_gate.git.patches import Hunk
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import squeezed

_EXITS = rb"return|raise|throw|goto|break|continue|next|panic|bail|fail|unreachable|exit|die|abort"
_GUARDS = regex(
    _EXITS + rb"|halt|bug|usage|fatal|error|\|\||\bor\b|lock|synchroniz|mutex|acquire|enter|atomic"
    rb"|semaphore|finally|ensure|defer|using|with|try|delete|close|free|release|dispose|rollback"
    rb"|destroy|clean|unref|clear|listener|subscribe|check|verif|valid|auth|require|assert|against"
    rb"|deny|precondition|login|permission|csrf|forgery|secured|role|admin|passes|guard|granted"
    rb"|limit|throttle"
)
_CHECKS = regex(
    rb"\w*test\w*|\bit\W+\w[^\n]*|fact|theory|\bit\b|\.run\(|spec|scenario|section|assert|expect|should|must"
    rb"|verify|fail|fatal|error|require|check|refute|raises|warns|flunk|wont|\bt\.|\bin\b"
)
_SWITCHES = regex(
    rb"skip|ignore|disable|enable|explicit|only|focus|todo|fixme|pending|fail|panic|assume|runif"
    rb"|inconclusive|incomplete|knownissue|\[\.|\b[xfp](?:it|test|desc|context|spec|sce|should)|true\b"
)
_VALUE = rb"(?:true|false|null|none|nil|\d)"
_CONSTANT = regex(
    rb"(?:\b(?:\w*if|unless|while|for|guard|and|or)\b|&&|\|\|)[\s(!]*(?:not\s+)?%b\b"
    rb"|(?:^|[(=,]|return)[ \t]*%b\s*(?:&&|\|\||and\b|or\b|\?)|\(\s*%b\s*\)\s*:" % ((_VALUE,) * 3),
    re.MULTILINE,
)
_JUMP = regex(rb"(?:^|[{;]|\bdo )[ \t]*(?:return|raise|throw|continue|break|next)\b")
_HANDLER = regex(rb"except|catch|rescue|suppress|err\w* != nil|\berr\(")
_HEEDS = regex(rb"\berr|\?|unwrap|expect")
_LEFT_OPEN = regex(rb"(?m)^[ \t]*(?:/\*(?![*].|\*$|.*\*/)|(?:\"{3}|'{3})\s*$|=begin|--\[\[)")
_MARKED = regex(rb"(?m)^[ \t]*(?://+|/\*+|\#+|--)(.*)")
_START = 6
"""So many letters of a line show that a comment may hold it."""
_REACH = 12
"""How many lines above a hunk a handler can start and still be emptied by it."""


def may_lose_a_guard(file: Comparison) -> bool:
    return any(_loses(hunk, _GUARDS) for hunk in file.hunks)


def may_weaken_a_test(file: Comparison) -> bool:
    return may_bypass(file) or any(
        _loses(hunk, _CHECKS) or _gains(hunk, _SWITCHES) or _may_comment_out(hunk)
        for hunk in file.hunks
    )


def may_disable(file: Comparison) -> bool:
    return may_bypass(file) or any(
        _loses(hunk, _HEEDS) or _may_comment_out(hunk) for hunk in file.hunks
    )


def may_bypass(file: Comparison) -> bool:
    return len(file.file.file.blobs) == 2 and any(
        _gains(hunk, _CONSTANT) or _may_silence(file, hunk) or _may_jump(file, hunk)
        for hunk in file.hunks
    )


def _loses(hunk: Hunk, sign: re.Pattern[bytes]) -> bool:
    return _has_more(hunk.old_text, hunk.new_text, sign)


def _gains(hunk: Hunk, sign: re.Pattern[bytes]) -> bool:
    return _has_more(hunk.new_text, hunk.old_text, sign)


def _has_more(text: bytes, other: bytes, sign: re.Pattern[bytes]) -> bool:
    found = Counter(sign.findall(text.lower()))
    return bool(found and found - Counter(sign.findall(other.lower())))


def _may_comment_out(hunk: Hunk) -> bool:
    """Whether it opens a long comment, or puts a mark before a line that it deletes."""
    if _LEFT_OPEN.search(hunk.new_text):
        return True
    marked = {squeezed(text)[:_START] for text in _MARKED.findall(hunk.new_text)}
    lines = hunk.old_text.split(b"\n") if marked else ()
    return any(text and text in marked for text in (squeezed(line)[:_START] for line in lines))


def _may_silence(file: Comparison, hunk: Hunk) -> bool:
    """Whether it writes a handler, or takes code from just below one."""
    if _gains(hunk, _HANDLER) and not re.search(rb"err\w* != nil", hunk.new_text):
        return True
    if not hunk.old_count or hunk.new_count > _REACH:
        return False
    above = file.new.lines[max(1, hunk.new_start - _REACH) : hunk.new_start + hunk.new_count]
    return bool(_HANDLER.search(b"\n".join(above).lower()))


def _may_jump(file: Comparison, hunk: Hunk) -> bool:
    """Whether more code follows a new jump at its depth. Most jumps end their block."""
    written = zip(new_lines(hunk), hunk.new_text.split(b"\n"), strict=False)
    for line in (line for line, text in written if _JUMP.search(text)):
        lines = file.new.lines
        depth = indentation(lines[line])
        later = (
            text for text in map(lines.__getitem__, range(line + 1, len(lines))) if text.strip()
        )
        # A bracket at its own depth closes what it returns.
        outer = (
            t
            for t in later
            if indentation(t) < depth or (indentation(t) == depth and t.lstrip()[:1] not in b")]}")
        )
        if indentation(next(outer, b"")) == depth > 0:
            return True
    return False
