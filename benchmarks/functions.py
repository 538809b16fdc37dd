"""Score the names and spans of functions against each language's own parser.

    python benchmarks/functions.py EXTENSION=CLONE[,CLONE...]... [--seed N] [--disagreements]

For each extension it draws files of product code from the clones' HEAD, in equal shares, among
those that the reference parser accepts. `reference_parsers/run` says what those parsers need.

A function is right if a parser gives its first line, its last line and its name, with the type
that it is a member of. One that only the parser finds counts as wrong too. A line of code is in
the wrong unit if its innermost function is not the reference's, matched by name and overlap.
`lizard` is lizard on its own, and `grammar` is tree-sitter where qa-gate does not use it first.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import lizard

from qa_gate.git.repository import Repository
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind, PathRules, content_kind, is_test
from qa_gate.source.languages import language_of
from qa_gate.source.lexing import strip_comments
from qa_gate.source.outline.functions import Function, owners
from qa_gate.source.outline.query_parser import tree_functions

FILES = 150
ANY_NAME, UNREAD = "*", "-"
NAME_LINE_ONLY = ("c", "cc")
"""Ctags gives the line of a function's name, so an earlier first line is not held against it."""

Parser = Callable[[Path], Sequence[Function]]


def by_qa_gate(path: Path) -> Sequence[Function]:
    return Document(path.read_bytes(), language_of(path.name)).functions


def by_lizard(path: Path) -> Sequence[Function]:
    text = path.read_text(errors="replace")
    found = lizard.analyze_file.analyze_source_code(path.name, text).function_list
    return [
        Function(f.name.replace("::", "."), f.start_line, f.end_line, f.cyclomatic_complexity, 0)
        for f in found
    ]


def by_python_grammar(path: Path) -> Sequence[Function]:
    return tree_functions(Document(path.read_bytes(), language_of(path.name)).tree)


def by_c_grammar(path: Path) -> Sequence[Function]:
    found, pending = [], [Document(path.read_bytes(), language_of(path.name)).tree.root]
    while pending:
        node = name = pending.pop()
        pending += node.named_children
        if node.type == "function_definition" and node.child_by_field_name("body"):
            while name.type.endswith(("definition", "declarator")) and name.named_children:
                name = name.child_by_field_name("declarator") or name.named_children[-1]
            text = name.text.decode(errors="replace").replace("::", ".")
            found.append(Function(text, node.start_point[0] + 1, node.end_point[0] + 1, 0, 0))
    return found


GRAMMARS = {"py": by_python_grammar, "c": by_c_grammar, "cc": by_c_grammar}


def candidates(extension: str, clones: Sequence[str], seed: int, folder: Path) -> list[Path]:
    """Twice as many files as are needed, written to `folder`, from each clone in turn."""
    rules, drawn = PathRules([], [], {}), []
    for number, clone in enumerate(clones):
        repository = Repository(Path(clone))
        entries = [
            entry
            for entry in repository.objects.tree(repository.resolve("HEAD"))
            if entry.path.endswith(f".{extension}") and rules.kind(entry.path) is Kind.CODE
        ]
        random.Random(seed).shuffle(entries)
        contents = repository.objects.read_files(entries[: 2 * FILES])
        for turn, entry in enumerate(entries[: 2 * FILES]):
            content = contents.get(entry.path, b"")
            tests = rules.may_be_test(entry.path) and is_test(entry.path, content)
            if content and content_kind(content) is Kind.CODE and not tests:
                path = folder / str(number) / entry.path
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                drawn.append((turn, path))
    return [path for _, path in sorted(drawn)][: 2 * FILES]


def references(extension: str, paths: Sequence[Path]) -> dict[Path, list[Function]]:
    command = [Path(__file__).with_name("reference_parsers") / "run", extension, *paths]
    found: dict[Path, list[Function]] = {}
    for row in subprocess.check_output(command, text=True, errors="replace").splitlines():
        path, *fields = row.split("\t")
        functions = found.setdefault(Path(path), [])
        if fields:
            start, end, name = fields
            function = Function(name, int(start), int(end or start), 0, 0)
            # A closure that is the whole of another function, as in `a => b => {`, is no unit.
            if name != ANY_NAME or all(other[1:3] != function[1:3] for other in functions):
                functions.append(function)
    return found


def is_named(found: Function, wanted: Function) -> bool:
    name, expected = ("." + "".join(f.name.split()) for f in (found, wanted))
    return wanted.name == ANY_NAME or name.endswith(expected)


def compare(
    path: Path, found: Sequence[Function], reference: Sequence[Function], counts: Counter[str]
) -> Iterator[str]:
    """Adds to `counts`, and gives the disagreements."""
    unread = {n for f in reference if f.name == UNREAD for n in range(f[1], f[2] + 1)}
    wanted = [f for f in reference if f.name != UNREAD]
    found = [f for f in found if not {f.start_line, f.end_line} <= unread]
    if path.suffix[1:] in NAME_LINE_ONLY:
        starts = {f.end_line: f.start_line for f in wanted}
        found = [f._replace(start_line=max(f[1], starts.get(f.end_line, 0))) for f in found]
    spare, partners = dict(enumerate(found)), {-1: -1}
    for exact in (True, False):
        for index, function in enumerate(wanted):
            for at, other in spare.items() if index not in partners else ():
                overlaps = other[1] <= function[2] and function[1] <= other[2]
                if (other[1:3] == function[1:3] if exact else overlaps) and is_named(
                    other, function
                ):
                    partners[index] = at
                    counts["right"] += exact
                    del spare[at]
                    yield from () if exact else [f"{function[:3]} is given as {other[:3]}"]
                    break
    yield from (f"{f[:3]} is missed" for index, f in enumerate(wanted) if index not in partners)
    yield from (f"{f[:3]} is not in the reference" for f in spare.values())
    # A function under a wrong name is one mistake, not two.
    missed = {f[1:3] for index, f in enumerate(wanted) if index not in partners}
    counts["functions"] += len(wanted) + sum(f[1:3] not in missed for f in spare.values())
    lines = strip_comments(path.read_bytes(), language_of(path.name)).split(b"\n")
    theirs, ours = owners(wanted, len(lines)), owners(found, len(lines))
    code = [n for n, line in enumerate(lines, 1) if line.strip() and n not in unread]
    counts["lines"] += len(code)
    counts["misplaced"] += sum(partners.get(theirs[n]) != ours[n] for n in code)


def timed(parser: Parser, paths: Sequence[Path]) -> tuple[list[Sequence[Function]], float]:
    """With its speed in MB a second of CPU time, once it is loaded."""
    parser(paths[-1])
    start = time.process_time()
    found = [parser(path) for path in paths]
    return found, sum(path.stat().st_size for path in paths) / 1e6 / (time.process_time() - start)


def rows(extension: str, reference: dict[Path, list[Function]], verbose: bool) -> Iterator[str]:
    paths = list(reference)[:FILES]
    by_lizards, lizards_speed = timed(by_lizard, paths)
    parsers = {"": by_qa_gate} | (
        {", grammar": GRAMMARS[extension]} if extension in GRAMMARS else {}
    )
    for label, parser in parsers.items():
        results, speed = timed(parser, paths)
        counts: Counter[str] = Counter()
        for path, found, lizards in zip(paths, results, by_lizards, strict=True):
            for disagreement in compare(path, found, reference[path], counts):
                if verbose:
                    yield f"  {path}{label}: {disagreement}"
            complexities = {f.end_line: f.complexity for f in lizards}
            shared = [f for f in found if f.complexity and f.end_line in complexities]
            counts["shared"] += len(shared)
            counts["same"] += sum(f.complexity == complexities[f.end_line] for f in shared)
        same = f"{counts['same'] / counts['shared']:.0%}" if counts["shared"] else ""
        yield (
            f"| {language_of(paths[0].name).name}{label} | {len(paths)} | {counts['functions']:,} "
            f"| {counts['right'] / counts['functions']:.2%} "
            f"| {counts['misplaced'] / counts['lines']:.3%} "
            f"| {same} | {speed:.1f} | {lizards_speed:.1f} |"
        )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("samples", nargs="+", metavar="EXTENSION=CLONE[,CLONE...]")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--disagreements", action="store_true", help="list each one")
    options.add_argument("--keep", type=Path, help="a folder in which to leave the files")
    given = options.parse_args()
    print("| Language | Files | Functions | Right | Lines in the wrong unit ", end="")
    print("| Complexity as lizard's | MB/s | lizard's MB/s |\n|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as scratch:
        for sample in given.samples:
            extension, _, clones = sample.partition("=")
            folder = (given.keep or Path(scratch)) / extension
            paths = candidates(extension, clones.split(","), given.seed, folder)
            for row in rows(extension, references(extension, paths), given.disagreements):
                print(row, flush=True)


if __name__ == "__main__":
    main()
