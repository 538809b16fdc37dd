"""Check `untested` against real coverage tools: python benchmarks/coverage_tools.py FOLDER

It builds a monorepo in FOLDER from coverage_samples.txt, in which each measured file has a namesake
at the root. Each tool runs at the head of a pull request, and again at its merge commit. Every
report must give the lines that the tool itself called uncovered at the head.

The tools must be on the PATH, and JACOCO must hold the class path of JaCoCo's core and report.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

QA_GATE = Path(sys.executable).with_name("qa-gate")


def samples():
    text = Path(__file__).with_name("coverage_samples.txt").read_text()
    files = dict(part.partition("\n")[::2] for part in re.split("(?m)^=== ", text)[1:])
    return files | {
        path.replace("-v8", "-istanbul"): files[path] for path in files if "vitest-v8" in path
    }


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def git(repo, *arguments):
    run(repo, "git", "-c", "user.name=Ana", "-c", "user.email=ana@example.com", *arguments)


def commit(repo, files, without):
    for path, text in files.items():
        content = re.sub(r"(?m)^[+~>]", "", re.sub(rf"(?m)^[{without}].*\n", "", text))
        places = [repo / "packages" / path]
        if "\n+" in text:
            places.append(repo / path.partition("/")[2])
        for place in places:
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(content)
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", "Change the fees")


def build(repo, files):
    repo.mkdir(parents=True)
    git(repo, "init", "--quiet", "--initial-branch", "main")
    commit(repo, files, without="+~>")
    git(repo, "switch", "--quiet", "--create", "work")
    commit(repo, files, without=">")
    git(repo, "switch", "--quiet", "main")
    commit(repo, files, without="+~")
    git(repo, "switch", "--quiet", "--create", "merged")
    git(repo, "merge", "--quiet", "--no-edit", "work")


def numbers(text):
    spans = re.findall(r"(\d+)(?:-(\d+))?", text)
    return {line for first, last in spans for line in range(int(first), int(last or first) + 1)}


def flagged(repo, report):
    """By path, the lines not run and those with a branch not taken; then the files not measured."""
    options = ("--base", "main", "--head", "work", "--format", "json", "--coverage", report)
    ranking = json.loads(run(repo, QA_GATE, "rank", *options))
    lines, branches = {}, {}
    for flag in ranking["flags"]:
        if flag["kind"] == "untested":
            found = branches if "branch" in flag["message"] else lines
            found.setdefault(flag["path"], set()).update(flag["lines"])
    return lines, branches, ranking.get("unmeasured", ())


def expected_lines(sample, uncovered):
    """The added lines that the tool names, and those that the sample marks."""
    at_head = [line for line in sample.split("\n") if not line.startswith(">")]
    named = {n for n in uncovered if at_head[n - 1].startswith("+") and at_head[n - 1] != "+"}
    assert named, "the tool names no uncovered line"
    return named | {n for n, line in enumerate(at_head, 1) if line.startswith("~")}


def main(repo):
    files = samples()
    build(repo, files)
    expected, wrong = {}, 0
    for branch in ("work", "merged"):
        git(repo, "clean", "--quiet", "-fdx")
        git(repo, "switch", "--quiet", branch)
        for name in (name for name in files if "\n+" in files[name]):
            path, package = f"packages/{name}", repo / "packages" / name.partition("/")[0]
            uncovered = numbers(run(package, "bash", "run"))
            if branch == "work":
                expected[path] = expected_lines(files[name], uncovered)
            for report in sorted((package / "out").iterdir()):
                lines, branches, unmeasured = flagged(repo, report)
                has_hint = "coverage ignore" in files[name]
                is_right = lines == {path: expected[path]} and (path in unmeasured) == has_hint
                wrong += not is_right
                verdict = "ok" if is_right else f"WRONG: {lines}, not {expected[path]}"
                taken_in_part = sorted(branches.get(path, ()))
                print(branch, package.name, report.name, verdict, "branches", taken_in_part)
        everything = flagged(repo, "packages/*/out/*")[0]
        wrong += everything != expected
        print(branch, "all reports by one glob", "ok" if everything == expected else "WRONG")
    return wrong


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) > 0)
