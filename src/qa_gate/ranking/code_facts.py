"""Count what the changed lines of a unit do. The same rules serve every language."""

import re
from collections import Counter
from dataclasses import dataclass

from qa_gate.source.languages import Language
from qa_gate.source.lexer import count_decisions

_STRING = re.compile(rb'"[^"]*+"')
_NAME = re.compile(rb"[A-Za-z_]\w*")
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DECLARATION = re.compile(
    rb"^[ \t]*(?:pub(?:\(\w+\))? +|export +)?"
    rb"(?:import|from|use|using|package|namespace|mod|require|extern|# *include|@\w|#\[)",
    re.MULTILINE,
)
_SYNTAX = {
    "calls": re.compile(rb"\w\("),
    "assignments": re.compile(rb"(?<![=!<>])=(?![=>])"),
    "comparisons": re.compile(rb"[=!]==?| [<>]=? "),
    "logic": re.compile(rb"&&|\|\||![\w(]|\b(?:and|or|not)\b"),
    "arithmetic": re.compile(rb" [-+*/%]=? |\+\+|--|<<|>>"),
    "indexing": re.compile(rb"[\w)\]]\["),
    "members": re.compile(rb"(?:\.|->|::)[A-Za-z_]"),
    "numbers": re.compile(rb"\b\d"),
}
_TOPICS = {
    "loops": "for while foreach loop each",
    "exits": "return break continue goto yield",
    "errors": "try catch except finally rescue raise throw throws err error exception panic unwrap",
    "nulls": "null nil none undefined nullptr optional empty",
    "concurrency": "lock unlock mutex atomic thread async await chan sync synchronized spawn wait",
    "resources": "alloc malloc calloc realloc free close open release dispose defer memcpy buf",
    "text": "regex regexp re match split replace trim strip parse substring slice path url encode",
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
        "declarations": len(_DECLARATION.findall(added)),
        "trivial": sum(len(line.strip()) <= 3 for line in code.added),
        "longest_line": max((len(line.strip()) for line in added.split(b"\n")), default=0),
    }
    facts |= {name: len(pattern.findall(added)) for name, pattern in _SYNTAX.items()}
    topics = Counter(_TOPIC_OF.get(word.lower()) for word in _WORD.findall(added))
    facts |= {topic: topics[topic] for topic in _TOPICS}
    margin = _indentation(code.first_line)
    depths = [max(0, _indentation(line) - margin) for line in code.added] or [0]
    return facts | {"indentation": sum(depths) / len(depths), "indent_levels": len(set(depths))}


def _indentation(line: bytes) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
