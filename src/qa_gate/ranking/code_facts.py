"""Count what the changed lines of a unit do. The same rules serve every language."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from qa_gate.source.languages import Language
from qa_gate.source.lexer import count_decisions

_STRING = re.compile(rb'"[^"]*+"')
_NAME = re.compile(rb"[A-Za-z_]\w*")
_LONG_NAME = re.compile(rb"[A-Za-z_]\w{2,}")
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SYNTAX = {
    "calls": re.compile(rb"\w\("),
    "assignments": re.compile(rb"(?<![=!<>])=(?![=>])"),
    "comparisons": re.compile(rb"[=!]==?| [<>]=? "),
    "logic": re.compile(rb"&&|\|\||![\w(]|\b(?:and|or|not)\b"),
    "arithmetic": re.compile(rb" [-+*/%]=? |\+\+|--|<<|>>"),
    "indexing": re.compile(rb"[\w)\]]\["),
    "members": re.compile(rb"(?:\.|->|::)[A-Za-z_]"),
    "numbers": re.compile(rb"\b\d"),
    "declarations": re.compile(
        rb"^[ \t]*(?:pub(?:\(\w+\))? +|export +)?"
        rb"(?:(?:import|from|use|using|package|namespace|mod|require|extern)\b|# *include|@\w|#\[)",
        re.MULTILINE,
    ),
    "list_items": re.compile(rb'^[ \t]*(?:\w+ )?(?:[\w.]+|"")(?:[ :=]+(?:[\w.]+|""))?,?\s*$', re.M),
}
_BLOCK = re.compile(
    rb"^([ \t]*)(?:\} *)?(?:if|for|foreach|while|loop|switch|match|try|else|elif)\b", re.MULTILINE
)
_KEYWORDS = {
    "loops": "for while foreach loop",
    "exits": "return break continue goto yield",
    "errors": "try catch except finally rescue raise throw err Err errno panic unwrap",
    "nulls": "null NULL nil None undefined nullptr",
}
# These also count as parts of a name.
_TOPICS = {
    "concurrency": "lock unlock mutex atomic thread async await chan synchronized spawn",
    "resources": "alloc malloc calloc realloc free close open release dispose defer memcpy buf",
    "text": "regex regexp match split replace trim strip parse substring path url encode decode",
    "logging": "log logger logging debug trace warn warning info print println printf infof",
    "checks": "assert debugassert expect require",
}
_TOPIC_OF = {word.encode(): topic for topic, words in _TOPICS.items() for word in words.split()}
_NAMES_LOOKED_UP = 200


@dataclass(frozen=True)
class ChangedCode:
    """All without comments."""

    language: Language
    added: list[bytes]
    deleted: list[bytes]
    first_line: bytes
    """That of the function, against which nesting is measured."""
    old_file: bytes
    function: str


def code_facts(code: ChangedCode) -> dict[str, float]:
    added, strings = _STRING.subn(b'""', b"\n".join(code.added))
    deleted = _STRING.sub(b'""', b"\n".join(code.deleted))
    names, old_names = Counter(_NAME.findall(added)), Counter(_NAME.findall(deleted))
    fresh = list(names - old_names)
    facts: dict[str, float] = {
        "added": len(code.added),
        "deleted": len(code.deleted),
        "decisions": count_decisions(added, code.language),
        "deleted_decisions": count_decisions(deleted, code.language),
        "names": names.total(),
        "distinct_names": len(names),
        "fresh_names": (names - old_names).total(),
        "dropped_names": (old_names - names).total(),
        "unseen_names": sum(name not in code.old_file for name in fresh[:_NAMES_LOOKED_UP]),
        "strings": strings,
        "nesting": len(set(_BLOCK.findall(added))),
        "trivial": sum(len(line.strip()) <= 3 for line in code.added),
        "longest_line": max((len(line.strip()) for line in added.split(b"\n")), default=0),
    }
    facts |= {name: len(pattern.findall(added)) for name, pattern in _SYNTAX.items()}
    facts |= {
        role: sum(names[word] for word in words.encode().split())
        for role, words in _KEYWORDS.items()
    }
    topics = Counter(_TOPIC_OF.get(word.lower()) for word in _WORD.findall(added))
    facts |= {topic: topics[topic] for topic in _TOPICS}
    margin = _indentation(code.first_line)
    depths = [max(0, _indentation(line) - margin) for line in code.added] or [0]
    return facts | {"indentation": sum(depths) / len(depths), "indent_levels": len(set(depths))}


def links_between(units: Sequence[ChangedCode]) -> list[dict[str, float]]:
    """How each unit's new code relates to that of the rest of its change."""
    mentions = [set(_LONG_NAME.findall(b" ".join(code.added))) for code in units]
    counts = Counter(name for names in mentions for name in names)
    functions = [code.function.rpartition(".")[2].encode(errors="replace") for code in units]
    changed = set(functions)
    return [
        {
            "callers": counts[function] - (function in names),
            "callees": len(names & changed - {function}),
            "own_names": sum(counts[name] == 1 for name in names),
            "share_of_names": math.fsum(1 / counts[name] for name in names),
        }
        for names, function in zip(mentions, functions, strict=True)
    ]


def _indentation(line: bytes) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
