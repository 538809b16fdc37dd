"""Score the flags on made-up weakenings and harmless rewrites, each in a repository of its own.

    python benchmarks/weakenings.py CASES [--checkwash PROGRAM] [--only REGEX] [--verbose]

Each line of CASES is one case in JSON: `id`, `language`, `family`, `weakens` (true or false),
`what`, and `before` and `after`, which map paths to text. A path that `after` lacks is deleted.
CASES may also be the folder of checkwash's source, whose `tests/cases` are then read.

qa-gate flags a case if it raises one of `KINDS`. checkwash has two columns: it warns or blocks,
and it blocks.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from qa_gate import api
from qa_gate.config import Config

KINDS = {"weakens-test", "weakens-check", "removes-guard", "disables-code", "destroys-data"}
BLOCKING = {"high", "critical"}
EACH_FOLDER = """
import contextlib, os, sys
from checkwash.cli import main
for folder in sys.stdin.read().splitlines():
    os.chdir(folder)
    with open(".git/findings", "w", encoding="utf-8") as out, contextlib.redirect_stdout(out):
        main(["check", "--format", "json", "main~..main"])
"""


def commit_of(files, message):
    """A commit of exactly these files, for `git fast-import`."""

    def data(text):
        content = text.encode(errors="surrogateescape")
        return b"data %d\n%b\n" % (len(content), content)

    head = b"commit refs/heads/main\ncommitter Someone <someone@example.com> 1700000000 +0000\n"
    entries = (
        b"M 100644 inline %b\n%b" % (path.encode(), data(text))
        for path, text in files.items()
        if text is not None
    )
    return b"".join([head, data(message), b"deleteall\n", *entries])


def build(case, folder):
    subprocess.run(["git", "init", "-q", "--template=", "-b", "main", folder], check=True)
    stream = commit_of(case["before"], "Start") + commit_of(case["after"], "Update")
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, check=True)


def qa_gate(folder):
    project = api.Project.open(folder, Config(), folder / ".git" / "cache")
    flags = api.rank(project, base="main~", head="main", code=False).flags
    return [f"{f.kind} {f.path}:{f.line} {f.message}" for f in flags if f.kind in KINDS]


def checkwash(program, folders):
    """Its findings for each repository, from one process with no network."""
    command = ["unshare", "-n", program.absolute().with_name("python"), "-c", EACH_FOLDER]
    subprocess.run(command, input="\n".join(map(str, folders)), text=True, check=True)
    for folder in folders:
        findings = json.loads((folder / ".git" / "findings").read_text("utf-8"))["findings"]
        yield [(each["severity"], each["rule"]) for each in findings]


def example(file):
    """One of checkwash's. Its name ends in `_pos` if that tool's authors call it a weakening."""
    _, *parts = re.split(r"(?m)^=== (.*) ===\n", file.read_bytes().decode())
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    def files(side):
        named = ((title.partition(": "), text) for title, text in sections.items())
        return {path: text for (word, _, path), text in named if word == side}

    about = dict(re.findall(r"(?m)^(\w+): (.*)", sections["meta"]))
    edited = files("before") | files("after")
    unchanged = {path: text for path, text in files("head").items() if path not in edited}
    return {
        "id": file.stem,
        "language": " ".join(sorted({Path(path).suffix for path in edited})),
        "family": about["rule"],
        "weakens": file.stem.endswith("_pos"),
        "what": about.get("title") or about.get("note", ""),
        "before": unchanged | files("before"),
        "after": unchanged | files("after"),
    }


def read_cases(source):
    if source.is_dir():
        files = sorted(source.glob("tests/cases/*.gwcase"))
        return [example(file) for file in files if file.stem.endswith(("_pos", "_neg"))]
    return [json.loads(line) for line in source.read_text("utf-8").split("\n") if line.strip()]


def judge(cases, top, program):
    """Give each case the flags of each tool."""
    folders = [top / str(number) for number in range(len(cases))]
    for case, folder in zip(cases, folders, strict=True):
        build(case, folder)
        case["flags"] = {"qa-gate": qa_gate(folder)}
    if program:
        for case, findings in zip(cases, checkwash(program, folders), strict=True):
            case["flags"]["checkwash"] = [rule for level, rule in findings if level != "info"]
            case["flags"]["blocks"] = [rule for level, rule in findings if level in BLOCKING]


def print_cases(title, cases):
    print(f"\n{title}: {len(cases)}")
    for case in cases:
        print(f"  {case['id']} [{case['language']}, {case['family']}] {case['what']}")
        for tool, flags in case["flags"].items():
            for flag in flags:
                print(f"      {tool}: {flag}")


def print_table(cases, tools):
    counts = defaultdict(Counter)
    for case in cases:
        label = "Weakenings" if case["weakens"] else "Harmless"
        for family in (case["family"], ""):
            counts[label, family].update(["cases", *(t for t in tools if case["flags"][t])])
    print(f"\n| Family | Cases | {' | '.join(tools)} |\n|---|{'--:|' * (len(tools) + 1)}")
    for label, family in sorted(counts, key=lambda key: (key[0] == "Harmless", not key[1], key)):
        figures = " | ".join(str(counts[label, family][each]) for each in ("cases", *tools))
        print(f"| {f'{label}: {family}' if family else f'**{label}**'} | {figures} |")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("cases", type=Path)
    options.add_argument("--checkwash", type=Path, help="its program, which runs with no network")
    options.add_argument("--only", default="", help="a pattern for ids, families or languages")
    options.add_argument("--verbose", action="store_true", help="also list what is rightly flagged")
    arguments = options.parse_args()
    cases = [
        case
        for case in read_cases(arguments.cases)
        if any(re.search(arguments.only, str(case[key])) for key in ("id", "family", "language"))
    ]
    if not cases:
        options.error("there is no such case")
    with tempfile.TemporaryDirectory() as folder:
        judge(cases, Path(folder), arguments.checkwash)
    flagged = [case for case in cases if case["flags"]["qa-gate"]]
    if arguments.verbose:
        print_cases("Flagged", [case for case in flagged if case["weakens"]])
    print_cases("Misses", [c for c in cases if c["weakens"] and not c["flags"]["qa-gate"]])
    print_cases("False alarms", [case for case in flagged if not case["weakens"]])
    print_table(cases, list(cases[0]["flags"]))


if __name__ == "__main__":
    main()
