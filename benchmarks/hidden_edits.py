"""Change one token inside a real move or sweep, and see whether that is flagged first.

    python benchmarks/hidden_edits.py CLONES [--tries 200] [--seed N] [--misses]

qa-gate does not choose its trials. git's `--color-moved` says which lines moved or were indented
anew, and a sweep is one replacement of words that is all of the edit in five lines or more. A name
becomes another of the same file, an operator its neighbour, or a number the next. Each try is
ranked in a repository that holds only the change's files of code.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from pairing import CHANGES_SEARCHED, MOST_FILES, RULES, git, moved_lines

from qa_gate import api
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind
from qa_gate.source.lexing.words import subjects

FEWEST_PLACES = 5
TOKEN = re.compile(rb"\w+|[-+*/%<>=!&|]+|\S")
NEIGHBOURS = {b"<": b"<=", b"<=": b"<", b">": b">=", b">=": b">", b"==": b"!=", b"!=": b"=="}
NEIGHBOURS |= {b"&&": b"||", b"||": b"&&", b"+": b"-", b"-": b"+", b"===": b"!==", b"!==": b"==="}


def swept_lines(clone, commit, paths):
    places, path = defaultdict(list), ""
    patch = git(clone, "diff", "-U0", f"{commit}^", commit, "--", *paths)
    for part in re.split(rb"\n(?=@@ |\+\+\+ b/)", patch)[1:]:
        first, *rows = part.split(b"\n")
        if first.startswith(b"+++"):
            path = first[6:].decode()
            continue
        old, new = (
            [r[1:] for r in rows if r[:1] == sign and r[:4] != b"--- "] for sign in (b"-", b"+")
        )
        start = int(re.match(rb"@@ \S+ \+(\d+)", first)[1])
        for line, sides in enumerate(
            zip(old, new, strict=True) if len(old) == len(new) else (), start
        ):
            before, after = (Counter(TOKEN.findall(side)) for side in sides)
            if before != after:
                places[frozenset(before - after), frozenset(after - before)].append((path, line))
    return [place for own in places.values() if len(own) >= FEWEST_PLACES for place in own]


def mutated(head, line, chance):
    """The file with one token of the line changed, and that token before and after."""
    statement, text = head.root.at(line), head.lines[line]
    if any(each.has("import") for each in (statement, *statement.ancestors())):
        return None
    written = TOKEN.findall(text)
    tokens = [
        t for t in TOKEN.findall(head.code[line]) if written.count(t) == 1 and t in statement.tokens
    ]
    others = sorted(
        subjects(head.stripped).intersection(TOKEN.findall(head.content)) - set(written)
    )
    choices = [(t, NEIGHBOURS[t]) for t in tokens if t in NEIGHBOURS and b" %b " % t in text]
    choices += [(t, b"%d" % (int(t) + 1)) for t in tokens if t.isdigit()]
    choices += [(t, chance.choice(others)) for t in tokens if others and subjects(t) == {t}]
    if not choices:
        return None
    (old, new), lines = chance.choice(choices), head.lines[1:]
    lines[line - 1] = TOKEN.sub(lambda found: new if found[0] == old else found[0], text)
    mutant = Document(b"\n".join(lines), head.language)
    is_valid = mutant.tree.root.has_error <= head.tree.root.has_error
    return (mutant.content, old.decode(), new.decode()) if is_valid else None


def flags_of(files):
    with tempfile.TemporaryDirectory() as folder:
        who = ["-c", "user.name=Someone", "-c", "user.email=someone@example.com"]
        subprocess.run(["git", "init", "-q", folder], check=True)
        for side in (0, 1):
            for path, sides in files.items():
                file = Path(folder, path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(sides[side]) if sides[side] else file.unlink(missing_ok=True)
            git(folder, "add", "-A")
            git(folder, *who, "commit", "--allow-empty", "-m", "Update")
        return api.rank(api.Project.open(Path(folder)), "HEAD~", "HEAD", code=False).flags


def attempt(clone, commit, find, chance):
    """Whether the token was flagged first, and a description. None if the change does not serve."""
    changed = git(clone, "diff", "--name-only", "--no-renames", f"{commit}^", commit).decode()
    paths = [
        p for p in changed.split("\n") if RULES.kind(p) is Kind.CODE and RULES.language(p).grammar
    ]
    places = find(clone, commit, paths) if 0 < len(paths) <= MOST_FILES else []
    if not places:
        return None
    files = {p: [git(clone, "show", f"{at}:{p}") for at in (f"{commit}^", commit)] for p in paths}
    path, line = chance.choice(places)
    head = Document(files[path][1], RULES.language(path))
    if line in head.inline_tests or not (mutation := mutated(head, line, chance)):
        return None
    files[path][1], old, new = mutation
    flags = flags_of(files)
    own = [
        f.path == path and f.line in head.root.at(line).lines and new in f.message for f in flags
    ]
    place = own.index(True) + 1 if any(own) else None
    return place, f"{commit[:10]} {path}:{line} {old} -> {new}"


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--tries", type=int, default=200)
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--misses", action="store_true")
    arguments = options.parse_args()
    clones, chance = sorted(arguments.clones.iterdir()), random.Random(arguments.seed)
    log = ("rev-list", "--no-merges", f"-{CHANGES_SEARCHED}", "HEAD")
    commits = [(clone, commit) for clone in clones for commit in git(clone, *log).decode().split()]
    print("| Inside a | Tries | Flagged | Flagged first |\n|---|--:|--:|--:|")
    for name, find in (("move", moved_lines), ("sweep", swept_lines)):
        chance.shuffle(commits)
        places = []
        for clone, commit in commits:
            if len(places) == arguments.tries // 2:
                break
            if result := attempt(clone, commit, find, chance):
                places.append(result[0])
                if arguments.misses and result[0] != 1:
                    print("Missed", name, result[0], clone.name, result[1], flush=True)
        print(
            f"| {name} | {len(places)} | {len(places) - places.count(None)} | {places.count(1)} |"
        )


if __name__ == "__main__":
    main()
