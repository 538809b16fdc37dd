"""Score the flags on made-up weakenings and harmless rewrites, each in a repository of its own.

    python benchmarks/weakenings.py CASES.jsonl [--checkwash PROGRAM] [--only REGEX] [--verbose]

Each line of the file is one case: `id`, `language`, `family`, `weakens` (true or false), `what`,
and `before` and `after`, which map paths to text. A path that `after` lacks is deleted.
A case counts as flagged if it raises one of `KINDS`, or any finding of checkwash's.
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


def checkwash(program, folder):
    subprocess.run(["git", "-C", folder, "reset", "-q", "--hard"], check=True)
    command = ["unshare", "-n", program, "check", "--format", "json", "main~..main"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"checkwash failed: {done.stderr}")
    findings = json.loads(done.stdout)["findings"]
    return [f"{each['rule']} ({each['severity']}) {each['path']}" for each in findings]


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
    tools = {"qa-gate": qa_gate}
    if arguments.checkwash:
        tools["checkwash"] = lambda folder: checkwash(arguments.checkwash.absolute(), folder)
    lines = filter(str.strip, arguments.cases.read_text("utf-8").split("\n"))
    cases = [
        case
        for case in map(json.loads, lines)
        if any(re.search(arguments.only, str(case[key])) for key in ("id", "family", "language"))
    ]
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            build(case, folder)
            case["flags"] = {name: run(Path(folder)) for name, run in tools.items()}
    flagged = [case for case in cases if case["flags"]["qa-gate"]]
    if arguments.verbose:
        print_cases("Flagged", [case for case in flagged if case["weakens"]])
    print_cases("Misses", [c for c in cases if c["weakens"] and not c["flags"]["qa-gate"]])
    print_cases("False alarms", [case for case in flagged if not case["weakens"]])
    print_table(cases, list(tools))


if __name__ == "__main__":
    main()
