"""Small edits, each judged as a change of its own, since one file can excuse another.

In a file of cases, `=== PATH` starts a change and `+++ PATH` adds a file to it. An edit is written
in place as «before→after», and a line that starts with `!` gives a flag that the change raises.
In a table, the line `EDIT` stands for each line below `---` in turn, which ends in ` ! ` and the
start of its flag if it raises one.
"""

import re
import subprocess
from typing import NamedTuple

from qa_gate.change.analyser import open_analyser
from qa_gate.config import Config
from qa_gate.flags.edits import edit_flags
from qa_gate.history.project import Project

KINDS = ("weakens-test", "removes-guard", "disables-code")
EDIT = re.compile(r"«([^→]*)→([^»]*)»")


class Move(NamedTuple):
    files: dict[str, str]
    expected: list[str]

    def side(self, number):
        return {path: EDIT.sub(rf"\{number}", text) + "\n" for path, text in self.files.items()}


def read_moves(file):
    for case in ("\n" + file.read_text("utf-8").rstrip()).split("\n=== ")[1:]:
        case, _, table = case.partition("\n---\n")
        expected = re.findall(r"(?m)^! (.*)", case)
        parts = re.sub(r"\n! .*", "", case).split("\n+++ ")
        files = dict(part.split("\n", 1) for part in parts)
        if not table:
            yield Move(files, expected)
        for row in table.splitlines():
            code, *flag = row.split(" ! ")
            yield Move({path: _filled(text, code) for path, text in files.items()}, flag)


def _filled(text, code):
    """`¶` is a new line at the same depth."""
    return re.sub(r"(?m)^(\s*)EDIT$", lambda m: m[1] + code.replace("¶", "\n" + m[1]), text)


def _commit(files):
    head = b"commit refs/heads/main\ncommitter A <a@example.com> 1700000000 +0000\ndata 6\nUpdate\n"
    contents = ((path.encode(), text.encode()) for path, text in files.items())
    return head + b"".join(b"M 644 inline %b\ndata %d\n%b\n" % (p, len(t), t) for p, t in contents)


def messages_of(moves, folder):
    """Those of each move's flags."""
    before, after = (
        [
            {f"m{at}/{path}": text for path, text in move.side(side).items()}
            for at, move in enumerate(moves)
        ]
        for side in (1, 2)
    )
    start = {path: text for files in before for path, text in files.items()}
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    stream = b"".join(map(_commit, [start, *after]))
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, check=True)
    project = Project.open(folder, Config(), folder / "cache")
    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        changes = analyser.past_changes(list(analyser.history.changes(2)), units=False)
        return [[f.message for f in edit_flags(each) if f.kind in KINDS] for each in changes]


def surprises(moves, folder):
    """Each move that raises other flags than it should, with those that it raises."""
    return [
        (move, messages)
        for move, messages in zip(moves, messages_of(moves, folder), strict=True)
        if len(messages) != len(move.expected)
        or not all(map(str.startswith, messages, move.expected))
    ]
