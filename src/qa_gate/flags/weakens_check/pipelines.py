"""Find the checks that a workflow, a script or a Makefile runs, and what excuses their failure."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import NamedTuple, Self

from qa_gate.flags.tables import fits
from qa_gate.flags.weakens_check.files import Version
from qa_gate.flags.weakens_check.formats import Node, Setting, settings_in
from qa_gate.flags.weakens_check.programs import (
    Check,
    check_named,
    checks_in,
    known,
    may_check,
    role_of_task,
)
from qa_gate.flags.weakens_check.shell import outcomes, words_of
from qa_gate.patterns import regex

_COMMAND_KEYS = regex(r"run|script|before_script|commands?|cmds?|bash|pwsh|\w+_script")
_TASK_TABLES = regex(r"scripts|tasks|lint-staged|commands")
_TARGET = regex(r"([^\s:=#][^:=#\n]*+):(?![:=]?=):?([^#;=\n]*+)(?:[#;].*)?")
_VARIABLE = regex(r"(?m)^(?:export )?(\w+)[ \t]*+[:?+]?=[ \t]*+([^#\n]*+)")
_ASSIGNMENT = regex(r"\w+=")
_USE = regex(r"\$[({](\w+)[)}]")
_JENKINS_STEP = regex(r"""(?sm)^[ \t]*+(?:sh|bat)\b[ (]*+(?:script: *)?('''|\"\"\"|'|")(.*?)\1""")
_IMAGE_STEP = regex(r"(?m)^RUN ((?:.*\\\n)*+.*)")
_STOPS = "sh -e"
_STRICT = "bash -eo pipefail"


class Escape(NamedTuple):
    text: str
    line: int


@dataclass(frozen=True)
class Context:
    """What a check inherits from the step, the job and the file around it."""

    job: str = ""
    shell: str = _STOPS
    escapes: Mapping[str, Escape] = field(default_factory=dict)
    """By their effects, as in `programs.toml`."""
    variables: tuple[Setting, ...] = ()
    folder: str = ""

    def escaping(self, effect: str, text: str, line: int) -> Self:
        return replace(self, escapes={effect: Escape(text, line), **self.escapes}) if text else self

    def inside(self, node: Node) -> Self:
        inner = self
        for key, child in node.entries.items():
            for row in known()["escape"]:
                if fits(row["key"], key):
                    values = [each.value for each in settings_in(child) if "when" not in each.keys]
                    if values and all(
                        fits(row["value"], " ".join(v.split())[:400]) for v in values
                    ):
                        text = f"{key}: {', '.join(values)}"
                        inner = inner.escaping(row["effect"], text, child.line)
        defaults = node.at("defaults", "run")
        shell = node.at("shell").text or defaults.at("shell").text
        folder = node.at("working-directory").text or defaults.at("working-directory").text
        own = (each for key in ("env", "variables") for each in settings_in(node.at(key)))
        return replace(
            inner,
            shell=shell if "{0}" in shell else _STRICT if shell else self.shell,
            variables=(*self.variables, *(each for each in own if each.keys)),
            folder=folder or self.folder,
        )


@dataclass(frozen=True, eq=False)
class Run:
    check: Check
    text: str
    """The command, as it is written."""
    line: int
    context: Context
    is_certain: bool = True
    """If not, it may stand in for a check that goes, but is not missed itself."""
    is_guessed: bool = False
    """Whether only the name of its step or task says that it is a check."""


def runs_in(version: Version) -> list[Run]:
    reader = _READERS.get(version.row.get("runs", ""))
    return list(reader(version)) if reader and version.text else []


def _script(script: Node, context: Context, name: str = "") -> Iterator[Run]:
    """The name of its step or task may say what a command does that we do not know."""
    role, is_known, guesses = role_of_task(name), False, []
    for command, ignored_by, skipped_by in outcomes(script.text, context.shell):
        line, words, text = script.line + command.line, command.words, _as_text(command.words)
        own = context.escaping("ignored", ignored_by, line).escaping("off", skipped_by, line)
        checks = checks_in(words)
        for check in checks:
            is_one_of_several = len(checks) > 1 and check.tool in words[1:]
            yield Run(check, f"{words[0]} {check.tool}" if is_one_of_several else text, line, own)
        is_known = is_known or bool(checks)
        if role and not checks and may_check(words):
            guesses.append(Run(Check(role, words[0], words[1:]), text, line, own, False, True))
    if guesses and not is_known and fits(known()["titles"], name):
        guesses[-1] = replace(guesses[-1], is_certain=True)
    yield from guesses


def _as_text(words: Sequence[str]) -> str:
    """Without the variables before it, which would fill a quote."""
    return " ".join(dropwhile(_ASSIGNMENT.match, words)) or " ".join(words)


def _steps(node: Node, context: Context) -> Iterator[Run]:
    """Most CI services nest jobs and steps alike, under keys of their own."""
    if isinstance(node.value, list):
        for item in node.value:
            yield from _steps(item, context)
        return
    context = context.inside(node)
    for key, child in node.entries.items():
        if _COMMAND_KEYS.fullmatch(key) and key != "after_script":
            yield from _commands(child, context, node.at("name").text)
        elif (
            key in ("uses", "template", "task", "component", "local", "file", "remote")
            and child.text
        ):
            yield from _action(child, node.at("with"), context)
        elif key not in ("env", "variables", "strategy", "rules"):
            yield from _steps(child, context)


def _commands(node: Node, context: Context, name: str = "") -> Iterator[Run]:
    for item in node.items:
        if isinstance(item.value, list):
            yield from _commands(item, context)
        elif item.entries:
            yield from _steps(item, context)
        else:
            yield from _script(item, context, name)


def _action(name: Node, inputs: Node, context: Context) -> Iterator[Run]:
    arguments = [f"--{key}={value.text}" for key, value in inputs.entries.items()]
    checks = check_named(name.text, arguments)
    path = name.text.partition("@")[0]
    if not checks and "/workflows/" in path:
        role = role_of_task(posixpath.splitext(posixpath.basename(path))[0])
        checks = [Check(role, path, ())] if role else []
    if not checks and inputs.at("command").text:  # an action that wraps a program of its name
        program = posixpath.basename(path)
        checks = checks_in(
            [program, *words_of(f"{inputs.at('command').text} {inputs.at('args').text}")]
        )
    for check in checks:
        yield Run(check, path, name.line, context)
    if not checks and fits(known()["includes"], path):
        yield Run(Check("any", path, ()), path, name.line, context, False)


def _jobs(jobs: Node, context: Context) -> Iterator[Run]:
    for name, job in jobs.entries.items():
        yield from _steps(job, replace(context, job=name))


def _workflow(version: Version) -> Iterator[Run]:
    tree, context = version.tree, Context().inside(version.tree)
    on = tree.at("on")
    events = list(on.entries) or [each.text for each in on.items]
    kinds = {each.text for each in on.at("pull_request", "types").items}
    if kinds and kinds.isdisjoint(("opened", "synchronize")):
        events = [
            f"{each} ({', '.join(sorted(kinds))})" if each == "pull_request" else each
            for each in events
        ]
    push = on.at("push").entries
    is_filtered = any(each.text not in ("*", "**") for each in on.at("push", "branches").items)
    on_any_push = (
        "push" in events and not is_filtered and ("branches" in push or "tags" not in push)
    )
    before_merging = {"pull_request", "pull_request_target", "merge_group", "workflow_call"}
    if events and not on_any_push and before_merging.isdisjoint(events):
        effect = "off" if events == ["workflow_dispatch"] else "seldom"
        context = context.escaping(effect, f"on: {', '.join(events)}", on.line)
    yield from _jobs(tree.at("jobs"), context)
    yield from _steps(tree.at("runs"), context)


def _gitlab(version: Version) -> Iterator[Run]:
    jobs = version.tree.entries
    extended = {base.text for job in jobs.values() for base in job.at("extends").items}
    top = Context(shell=_STRICT).inside(Node({"variables": version.tree.at("variables")}, 1))
    top = _under_rules(version.tree.at("workflow", "rules").items, top)
    for name, job in jobs.items():
        context, entries, seen = replace(top, job=name), dict(job.entries), {name}
        bases = list(job.at("extends").items)
        while bases:
            if (base := bases.pop().text) in jobs and base not in seen:
                seen.add(base)
                entries = jobs[base].entries | entries
                bases += jobs[base].at("extends").items
        if name in extended and name.startswith("."):
            continue
        if name.startswith("."):
            context = context.escaping("off", f"{name}:", max(1, job.line - 1))
        context = _under_rules(entries.get("rules", Node("", 1)).items, context)
        yield from _steps(Node(entries, job.line) if entries else job, context)


def _under_rules(rules: list[Node], context: Context) -> Context:
    """The first rule that holds decides, so a job escapes only as each rule that runs it does."""
    found = [Context().inside(rule).escapes for rule in rules]
    if rules and list(rules[0].entries) == ["when"]:
        found = found[:1]
    live = [each for each in found if "off" not in each] or found
    for effect, escape in live[0].items() if live else ():
        if all(effect in each for each in live):
            context = context.escaping(effect, *escape)
    return context


def _hooks(version: Version) -> Iterator[Run]:
    for repository in version.tree.at("repos").items:
        for hook in repository.at("hooks").items:
            name, context = hook.at("id").text, Context(hook.at("id").text).inside(hook)
            arguments = [each.text for each in hook.at("args").items]
            if hook.at("entry").text:
                entry = Node(" ".join([hook.at("entry").text, *arguments]), hook.at("entry").line)
                words = words_of(entry.text)
                is_wrapped = words[1:2] == ["-c"] and len(words) > 2
                script = Node(words[2], entry.line) if is_wrapped else entry
                yield from _script(script, replace(context, shell="sh"), name)
            else:
                yield from (Run(c, name, hook.line, context) for c in check_named(name, arguments))


def _scripts(version: Version) -> Iterator[Run]:
    """Those of a package, and the commands of tox and its like."""

    def walk(node: Node, name: str) -> Iterator[Run]:
        context = Context(name, "sh").inside(node)
        for key, child in node.entries.items():
            if not _TASK_TABLES.fullmatch(key):
                yield from walk(child, key)
                continue
            for task, lines in (child.entries or {name: child}).items():
                own = replace(context, job=task)
                for line in lines.at("cmd").items or lines.items:
                    text = line.text or " ".join(word.text for word in line.items)
                    marked = own.escaping("ignored", "-" if text.startswith("-") else "", line.line)
                    text = f"composer {text[1:]}" if text.startswith("@") else text.lstrip("- ")
                    yield from _script(Node(text, line.line), marked, task if child.entries else "")

    return walk(version.tree, "")


def _make(version: Version) -> Iterator[Run]:
    variables = {"MAKE": "make"} | dict(_VARIABLE.findall(version.text))
    shell = f"sh {variables.get('SHELLFLAGS', '')}"
    top, pending, start = Context(shell=shell), "", 0
    lines = version.text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.rstrip() == ".IGNORE:":
            top = top.escaping("ignored", ".IGNORE:", number)
    context = top
    for number, line in enumerate(lines, 1):
        start, pending = start if pending else number, pending + line
        if pending.endswith("\\"):
            pending = pending[:-1] + " "
            continue
        text, pending = _USE.sub(lambda use: variables.get(use[1], use[0]), pending), ""
        if text[:1] in "\t ":
            command = text.lstrip("\t @+-")
            mark = "-" if "-" in text[: len(text) - len(command)] else ""
            yield from _script(Node(command, start), context.escaping("ignored", mark, start))
        elif (target := _TARGET.fullmatch(text)) and not text.startswith("."):
            context = replace(top, job=target[1].strip())
            for needed in target[2].split():
                if role := role_of_task(needed):
                    yield Run(Check(role, needed, ()), needed, start, context)


def _shell(version: Version) -> Iterator[Run]:
    shebang = version.text.partition("\n")[0] if version.text.startswith("#!") else "sh"
    # Husky starts its hooks with `sh -e`.
    shell = _STOPS if ".husky/" in version.path else shebang
    return _script(Node(version.text, 1), Context(shell=shell))


def _jenkins(version: Version) -> Iterator[Run]:
    for step in _JENKINS_STEP.finditer(version.text):
        yield from _script(Node(step[2], version.text.count("\n", 0, step.start(2)) + 1), Context())


def _image(version: Version) -> Iterator[Run]:
    for step in _IMAGE_STEP.finditer(version.text):
        line = version.text.count("\n", 0, step.start()) + 1
        yield from _script(Node(step[1], line), Context())


_READERS: dict[str, Callable[[Version], Iterator[Run]]] = {
    "workflow": _workflow,
    "gitlab": _gitlab,
    "steps": lambda version: _steps(version.tree, Context()),
    "hooks": _hooks,
    "scripts": _scripts,
    "make": _make,
    "shell": _shell,
    "jenkins": _jenkins,
    "image": _image,
}
