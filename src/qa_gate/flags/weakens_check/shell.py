"""Cut a shell script into its commands, and tell whose failure cannot fail it."""

from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.patterns import regex

_LONGEST_COMMAND = 200
"""In words. What follows is a list of files."""
_WORD = (
    r"""(?:\$\{\{[^\n}]*+\}\}|\$\((?:[^()\n]|\([^()\n]*+\))*+\)|"(?:[^"\\]|\\.)*+"|'[^']*+'"""
    r"|\\[^\n]|[<>]&|&>|[^\s;&|()\\])++"
)
_TOKEN = regex(rf"(?s)\#[^\n]*|\\\n|(?P<word>{_WORD})|(?P<joint>\|\||&&|\|&?|[;&\n])")
_QUOTED = regex(r""""([^"]*)"|'([^']*)'""")
_OPENERS = ("then", "else", "do", "{", "time")
_TESTS = ("if", "elif", "while", "until", "!")
_CLOSERS = ("fi", "done", "esac", "}")
_SUCCEEDS = regex(r"(?:/bin/|/usr/bin/)?(?:true|:|exit 0|return 0|(?:echo|printf)\b.*)")
_FAILS = regex(r"\b(?:exit|return)\b(?! 0)|\b(?:false|die|fail\w*)$|^\w+=|\$\?|PIPESTATUS")


class Command(NamedTuple):
    words: tuple[str, ...]
    line: int
    """From 0, in its script."""
    joint: str
    """What follows it."""


class Outcome(NamedTuple):
    command: Command
    ignored_by: str = ""
    """The text that hides its failure."""
    skipped_by: str = ""
    """The text that keeps it from running."""


def words_of(text: str) -> list[str]:
    return [word for command in _commands(text) for word in command.words]


def _commands(script: str) -> Iterator[Command]:
    words: list[str] = []
    line = offset = 0
    for token in _TOKEN.finditer(script + "\n"):
        if token["word"] and (words or token["word"] not in _OPENERS):
            if not words:
                line, offset = line + script.count("\n", offset, token.start()), token.start()
            words.append(_QUOTED.sub(r"\1\2", token["word"]))
        elif token["joint"] and words:
            yield Command(tuple(words[:_LONGEST_COMMAND]), line, token["joint"])
            words = []


def outcomes(script: str, shell: str) -> Iterator[Outcome]:
    """`shell` is how the shell is started, as in `bash -eo pipefail`."""
    commands = list(_commands(script))
    options = _Options()
    options.set(shell.split()[1:], shell)
    skipped_by, depth, dead_until = "", 0, 0
    for number, command in enumerate(commands):
        first, text = command.words[0], " ".join(command.words)
        depth += (first in ("if", "for", "while", "until", "case")) + text.endswith("{")
        depth -= first in _CLOSERS
        if first == "set":
            options.set(list(command.words[1:]), text)
        elif skipped_by:
            skipped_by = skipped_by if depth >= dead_until else ""
        elif text in ("if false", "if [ 0 = 1 ]", "if [ 1 = 0 ]"):
            skipped_by, dead_until = text, depth
        elif text == "exit 0" and not depth and commands[number - 1].joint in ("\n", ";"):
            skipped_by, dead_until = text, 0
        later = commands[number + 1 : number + _LONGEST_COMMAND]
        yield Outcome(command, _ignored_by(command, later, options), skipped_by)


class _Options:
    def __init__(self) -> None:
        self.stops = self.fails_pipes = False
        self.cause = ""
        """What last said that it goes on after an error."""

    def set(self, words: list[str], text: str) -> None:
        for before, word in zip(["", *words], words, strict=False):
            if word == "pipefail":
                self.fails_pipes = before.startswith("-")
            elif word == "errexit":
                self.stops = before.startswith("-")
            elif word[:1] in "+-" and word[1:].isalpha() and "e" in word:
                self.stops = word.startswith("-")
        if "+e" in text or "{0}" in text:
            self.cause = text


def _ignored_by(command: Command, later: list[Command], options: _Options) -> str:
    if command.words[0] in _TESTS:
        return ""
    joint, rest = command.joint, list(later)
    texts = [" ".join(each.words) for each in later]
    if joint == "&":
        return "" if any(each.words[0] == "wait" for each in later) else "&"
    is_read = any("$?" in text or "PIPESTATUS" in text for text in texts[:2])
    if joint.startswith("|") and joint != "||" and rest and not (options.fails_pipes or is_read):
        return f"| {texts[0]}"
    while joint in ("&&", "|", "|&") and rest:
        joint, texts = rest.pop(0).joint, texts[1:]
    if not rest or is_read:
        return ""
    if joint == "||":
        # In `|| { echo failed; exit 1; }` the failure comes second.
        is_handled = rest[0].joint != "\n" and any(map(_FAILS.search, texts[1:3]))
        return f"|| {texts[0]}" if _SUCCEEDS.fullmatch(texts[0]) and not is_handled else ""
    if options.stops or rest[0].words[0] in _CLOSERS:
        return ""
    return options.cause or (f"; {texts[0]}" if joint == ";" else "\n")
