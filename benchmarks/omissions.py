"""How often `skips-cleanup` and `left-behind` fire on merged changes, and what they find.

    python benchmarks/omissions.py rates CLONE... [--skip N] [--changes N] [--flags FILE]
    python benchmarks/omissions.py recall CLONE... [--skip N] [--changes N] [--flags FILE]

`recall` takes one right edit out of a real change, and looks for the flag that tells of it. It
chooses those edits by patterns of its own, and not with the finders. No history is mined.
"""

import argparse
import gc
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from qa_gate.cache.databases import Cache
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analysed_file import AnalysedFile, Contents, Sources
from qa_gate.change.parsing import ParsedFile
from qa_gate.config import Config
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag
from qa_gate.flags.left_behind import left_behind
from qa_gate.flags.skips_cleanup import skipped_cleanups
from qa_gate.git.diffs import changed_paths, diff_changes
from qa_gate.git.patches import Hunk, PathChange
from qa_gate.git.repository import Repository
from qa_gate.history.edits import Edit
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.records import Change

MOST_PATHS, AT_ONCE = 150, 100
RELEASE = re.compile(rb"(?i)\s*[\w.>-]*(?:free|close|unlock|release|stop|destroy|unref)\w*\(.*\);?")
EXIT = re.compile(rb"\s*(?:return|raise|throw|goto|continue)\b")
DEFINITION = re.compile(rb"(?m)\b(?:def|function|func|fn|class) (?:self\.|\(.*?\) )?(\w{4,})")
SIGNATURE = re.compile(rb"\b(?:def|function) (?:self\.)?(\w{4,}) ?\(([^()]*)\)")
UNCHECKED = (".py", ".js", ".rb", ".php", ".lua")
WORD = re.compile(rb"[A-Za-z_]\w{3,}")


class Mutation(NamedTuple):
    family: str
    file: AnalysedFile
    content: bytes
    line: int = 0
    name: bytes = b""
    """The flag must be at that line, or else quote this name."""


class Clone:
    def __init__(self, path: Path) -> None:
        self.repository = Repository(path)
        self.objects, self.cache = self.repository.objects, Cache(None)
        tree = self.objects.tree(self.repository.resolve("HEAD"))
        self.rules = MiningRules.read(self.objects, tree, Config()).paths

    def merged(self, skip: int, count: int) -> Iterator[tuple[list[str], AnalysedChange]]:
        """Each with its commit and its first parent."""
        options = ("--first-parent", "--min-parents=1", f"--skip={skip}", f"-{count}")
        log = self.repository.git.text("log", "--format=%H %P", *options)
        commits = [line.split()[:2] for line in log.splitlines()]
        for start in range(0, len(commits), AT_ONCE):
            batch = commits[start : start + AT_ONCE]
            both = zip(batch, changed_paths(self.objects, batch), strict=True)
            yield from self.analysed([each for each in both if len(each[1]) <= MOST_PATHS])
            gc.collect()

    def analysed(
        self, changes: Sequence[tuple[list[str], list[PathChange]]]
    ) -> Iterator[tuple[list[str], AnalysedChange]]:
        diffs = diff_changes(self.objects, self.rules, [paths for _, paths in changes])
        contents, record = Contents(self.objects, diffs), Change(*[""] * 15)
        for (commits, _), diff in zip(changes, diffs, strict=True):
            own = Sources(None, self.objects, self.rules, contents, commits[1], self.cache)
            files = [
                AnalysedFile(each.file, ParsedFile([]), own, each.language, None, Edit(each))
                for each in diff.files
            ] + [
                AnalysedFile(file, ParsedFile([], kind), own, self.rules.language(file.path))
                for file, kind in diff.skipped
            ]
            yield commits, AnalysedChange(record, files)

    def finds(self, commits: list[str], mutation: Mutation) -> bool:
        blob = self.objects.run("hash-object", "-w", "--stdin", stdin=mutation.content)
        (paths,), path = changed_paths(self.objects, [commits]), mutation.file.path
        paths = [
            each._replace(blob=blob.decode().strip()) if each.path == path else each
            for each in paths
        ]
        paths = [each for each in paths if each.blob != each.old_blob]
        ((_, change),) = self.analysed([(commits, paths)])
        if mutation.line:
            found = skipped_cleanups(Changed(change))
            return any((flag.path, flag.line) == (path, mutation.line) for flag in found)
        name = mutation.name.decode()
        found = (flag for flag in left_behind(Changed(change)) if flag.path == path)
        return any(name in re.findall(r"\w+", each) for flag in found for each in flag.quoted)


def flags_of(change: AnalysedChange) -> list[Flag]:
    changed = Changed(change)
    return [*skipped_cleanups(changed), *left_behind(changed)]


def without(file: AnalysedFile, hunks: Sequence[Hunk]) -> bytes:
    """The file at head, as if the change had not made these edits."""
    lines = (file.new or b"").splitlines(keepends=True)
    for hunk in reversed(hunks):
        lines[hunk.new_start - 1 : hunk.new_start - 1 + hunk.new_count] = [hunk.old_text]
    return b"".join(lines)


def cleanups(files: list[AnalysedFile]) -> Iterator[Mutation]:
    """A new release before a new exit, where the same line also stands shortly below."""
    for file in files:
        for hunk in file.hunks:
            new = hunk.new_text.split(b"\n")
            for at in range(len(new) - 1):
                if RELEASE.fullmatch(new[at]) and EXIT.match(new[at + 1]):
                    lines, line = (file.new or b"").split(b"\n"), hunk.new_start + at
                    below = b"\n".join(lines[line : line + 60]).partition(b"\n}")[0]
                    if new[at].strip() in below:
                        content = b"\n".join(lines[: line - 1] + lines[line:])
                        yield Mutation("a clean-up before a new exit", file, content, line)


def users(files: list[AnalysedFile]) -> Iterator[Mutation]:
    """The edits that take the last uses of a deleted function or class out of another file."""
    for home in files:
        for name in {name for hunk in home.hunks for name in DEFINITION.findall(hunk.old_text)}:
            word = re.compile(rb"\b%b\b" % name)
            if any(word.search(file.new or b"") for file in files):
                continue
            for file in files:
                hunks = [hunk for hunk in file.hunks if word.search(hunk.old_text)]
                if hunks and file.new and name not in DEFINITION.findall(file.old or b""):
                    yield Mutation("a use of a deleted name", file, without(file, hunks), 0, name)


def callers(files: list[AnalysedFile]) -> Iterator[Mutation]:
    """The edits to the calls of a function whose number of required parameters changes."""

    def required(text: bytes) -> dict[bytes, int]:
        found = ((name, own.split(b",")) for name, own in SIGNATURE.findall(text))
        return {
            n: sum(bool(p.strip()) and not re.search(rb"[=*]", p) for p in own) for n, own in found
        }

    for hunk in (hunk for home in files if home.path.endswith(UNCHECKED) for hunk in home.hunks):
        old, new = required(hunk.old_text), required(hunk.new_text)
        for name in (name for name in old if new.get(name, old[name]) != old[name]):
            call = re.compile(rb"(?<!def )(?<!function )\b%b\(" % name)
            for file in files:
                hunks = [
                    h for h in file.hunks if call.search(h.old_text) and call.search(h.new_text)
                ]
                if hunks and hunk not in hunks:
                    yield Mutation(
                        "a call of a changed function", file, without(file, hunks), 0, name
                    )


def members(files: list[AnalysedFile]) -> Iterator[Mutation]:
    """One of several lines that each add a new name below three lines that start as it does."""
    found = defaultdict(list)
    for file in files:
        for hunk in (hunk for hunk in file.hunks if hunk.new_count == 1 and not hunk.old_count):
            new = (
                each for each in WORD.finditer(hunk.new_text) if each[0] not in (file.old or b"")
            )
            if word := next(new, None):
                start = re.compile(re.escape(hunk.new_text[: word.start()]) + rb"(\w+)")
                above = (file.new or b"").split(b"\n")[
                    max(0, hunk.new_start - 4) : hunk.new_start - 1
                ]
                names = {match[1] for match in map(start.match, above) if match}
                if len(names) == 3 and not re.search(rb"import|include|require", hunk.new_text):
                    found[word[0], frozenset(names)].append((file, hunk))
    for (name, _), places in found.items():
        for file, hunk in places[1:]:
            yield Mutation("a new member of a second list", file, without(file, [hunk]), 0, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["rates", "recall"])
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--changes", type=int, default=300)
    parser.add_argument("--flags", type=Path, help="write each flag, or each miss, here")
    options = parser.parse_args()
    hits, tries, rows, chance = Counter[str](), Counter[str](), [], random.Random(26)
    for path in options.clones:
        clone = Clone(path)
        for commits, change in clone.merged(options.skip, options.changes):
            where = {"clone": str(path), "commit": commits[0]}
            if options.what == "rates":
                flags = flags_of(change)
                tries.update(("skips-cleanup", "left-behind", "either"))
                hits.update({flag.kind for flag in flags} | ({"either"} if flags else set()))
                rows += [
                    where | {"path": f.path, "line": str(f.line), "says": f.message} for f in flags
                ]
                continue
            files = [file for file in change.files if file.edit]
            for family in (cleanups, users, callers, members):
                if mutations := sorted(family(files), key=lambda m: (m.file.path, m.name, m.line)):
                    mutation = chance.choice(mutations)
                    tries[mutation.family] += 1
                    if clone.finds(commits, mutation):
                        hits[mutation.family] += 1
                    else:
                        said = f"{mutation.family} {mutation.name.decode()}"
                        rows.append(
                            where
                            | {"path": mutation.file.path, "line": str(mutation.line), "says": said}
                        )
    for name, count in tries.items():
        print(f"{name}: {hits[name]} of {count}, {hits[name] / count:.1%}")
    if options.flags:
        options.flags.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main()
