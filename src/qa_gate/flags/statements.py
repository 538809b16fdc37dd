"""What several kinds of flag ask of a statement."""

from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_LOG = regex(
    rb"(?i)\$?(?:\w+(?:\.|->|::))*_?(?:log(?:ger|ging|f|_\w+)?|console|warn\w*|puts|error_log"
    rb"|[ef]?print(?:f|ln|StackTrace)?|debug|dbg|trace)\b"
)
_NOTHING = regex(
    rb"pass|\.\.\.|nil|null|\(\)|Unit|continue|next|_=\w+"
    rb"|return(?:None|null|nil|undefined|Ok\(\(\)\))?(?:,nil)*"
)
_EXISTS = regex(rb"assert\s+([\w.]+)(?:\s+is\s+not\s+None)?")


def spelt(statement: Statement) -> bytes:
    """Its own tokens, with nothing between them."""
    return b"".join(statement.tokens)


def is_log(statement: Statement) -> bool:
    return bool(statement.callees and _LOG.match(statement.text))


def does_nothing(statement: Statement) -> bool:
    return not statement.children and bool(_NOTHING.fullmatch(spelt(statement)))


def only_narrows(assertion: Statement) -> bool:
    """Whether it only tells a type checker that something exists which later code uses."""
    bare = _EXISTS.fullmatch(assertion.text)
    return bool(
        bare and assertion.source.find(bare[1], assertion.span[1], assertion.function.span[1]) >= 0
    )
