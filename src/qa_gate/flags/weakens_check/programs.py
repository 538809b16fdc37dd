"""Tell which commands are checks, and of what sort."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from qa_gate.flags.tables import Row, fits, pattern, table
from qa_gate.patterns import regex

_LOOKED_AT = 400
"""The characters of a command that say what it runs."""
_MOST_WRAPPING = 20
"""Words that can stand before the program, as in `docker run --rm -v a:b image pytest`."""
_ASSIGNMENT = regex(r"\w+=")
_VARIABLE = regex(r"\$[({]?(\w+?)(?:_?(?:BIN|CMD))?[)}]?")
_SCRIPT = regex(r"(?:.*/(?P<name>[\w-]+)|(?P<stem>[\w-]+))(?(name)(?:\.\w+)?|\.(?:sh|py|[cm]?js))")


class Check(NamedTuple):
    role: str
    tool: str
    """A program, or the name of a task."""
    arguments: tuple[str, ...]


def known() -> Row:
    return table("weakens_check/programs")


def may_check(words: Sequence[str]) -> bool:
    """Whether a command that we do not know could be a check."""
    return not _is_inert(words) and not fits(known()["idle"], " ".join(words)[:_LOOKED_AT])


def _is_inert(words: Sequence[str]) -> bool:
    text = " ".join([_program(words[0]), *words[1:]])[:_LOOKED_AT]
    return bool(pattern(known()["inert"]).match(text)) and not text.startswith("mvn")


def checks_in(words: Sequence[str]) -> list[Check]:
    """One for a program, and one for each task of a runner."""
    is_wrapped = False
    for start, word in enumerate(words[:_MOST_WRAPPING]):
        if _ASSIGNMENT.match(word) or word.startswith("-"):
            continue
        own = words[start:]
        if is_wrapped and " " in word and not word.startswith("$"):  # as after `sh -c`
            own = [*word.split(), *own[1:]] or own
        if _is_inert(own):
            if is_wrapped and own[0] == "test":  # the name of a container
                continue
            break
        program = _program(own[0])
        text = " ".join([program, *own[1:]])[:_LOOKED_AT]
        found = _of_program(text, own)
        if (
            found := [*found, *_other_goals(program, own)]
            if found
            else list(_of_tasks(program, own))
        ):
            return found
        is_wrapped = is_wrapped or word[:1] == "$" or bool(pattern(known()["wrappers"]).match(text))
        if not is_wrapped:
            break
    return []


def _program(word: str) -> str:
    """`$(GO)` and `vendor/bin/phpunit` are known by their last names."""
    name = posixpath.basename(word).removesuffix(".exe").removesuffix(".bat")
    variable = _VARIABLE.fullmatch(name)
    return variable[1].lower().replace("_", "-") if variable else name.partition("@")[0]


def _of_program(text: str, words: Sequence[str]) -> list[Check]:
    for role in known()["role"]:
        if found := pattern(rf"(?:{role['command']})(?=\ |$)").match(text):
            named = found[0].split()
            tool = " ".join(word for word in named if word[0] not in "+-")
            return [Check(role["name"], tool, tuple(words[len(named) :]))]
    return []


def _other_goals(program: str, words: Sequence[str]) -> Iterator[Check]:
    """What a build tool checks in the same call as it runs tests."""
    for row in known()["builder"]:
        for before, word in pairwise(words) if fits(row["program"], program) else ():
            role = "" if before == "-x" or word[:1] == "-" else role_of_task(word)
            if fits(row["all"], word):
                yield Check("any", word, ())
            elif role not in ("", "test", "any"):
                yield Check(role, word, ())


def _of_tasks(program: str, words: Sequence[str]) -> Iterator[Check]:
    rest = words[1:]
    if fits(rf"{known()['runners']}|mvnw?", program):
        options = next((at for at, word in enumerate(rest) if word == "--"), len(rest))
        tasks = [word for word in rest[:options] if word[:1] != "-" and role_of_task(word)]
        arguments = tuple(word for word in rest if word not in (*tasks, "run", "--"))
        # A runner of packages also starts their programs.
        if not tasks or _of_program(" ".join(rest)[:_LOOKED_AT], rest):
            yield from _of_program(" ".join(rest)[:_LOOKED_AT], rest)
        else:
            yield from (Check(role_of_task(task), task, arguments) for task in tasks)
    elif script := _SCRIPT.fullmatch(words[0][-_LOOKED_AT:]):
        name = script["name"] or script["stem"]
        if (role := role_of_task(name)) and (role != "any" or name.isalpha()):
            yield Check(role, name, tuple(rest))


def role_of_task(name: str) -> str:
    name = name[:_LOOKED_AT].replace("_", "-")
    if set(name) & set("./=$%") or fits(known()["chores"], name):
        return ""
    roles = known()["role"]
    # In `test:types` the second word tells more than the first.
    for role in (*roles[1:-1], roles[0], roles[-1]):
        if pattern(rf"\b(?:{role['tasks']})\b").search(name):
            return str(role["name"])
    return ""


def check_named(name: str, arguments: Sequence[str]) -> list[Check]:
    """That of an action, a hook or a template."""
    name = name.partition("@")[0][:_LOOKED_AT].lower()
    if not fits(known()["helpers"], name):
        for role in known()["role"]:
            if found := pattern(rf"\b(?:{role['names']})\b").search(name):
                return [Check(role["name"], found[0], tuple(arguments))]
    return []
