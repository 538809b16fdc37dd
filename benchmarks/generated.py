"""Generated histories and records, to time at sizes that no clone has."""

import random
import subprocess

from timing import QA_GATE, report, run


def generate(folder, commits, files, last_change=1):
    """Files of ten functions, then edits of one line; a fifth of the edits are fixes."""
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    chance, tags = random.Random(0), []
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE
    ) as git:
        for number in range(commits):
            touched = [number if number < files else chance.randrange(files)]
            touched = range(last_change) if number == commits - 1 else touched
            message = "fix: wrong result" if number % 5 == 0 else "feat: extend a step"
            who = f"Author {number % 300} <a@example.com> {10**9 + number * 1500} +0000"
            text = f"commit refs/heads/main\ncommitter {who}\ndata {len(message)}\n{message}\n"
            for file in touched:
                tags += [[0] * 10] * (file == len(tags))
                tags[file][chance.randrange(10)] = number
                code = "".join(
                    f"def f{file}_{n}(a):\n    if a:\n        return g({tag})\n\n"
                    for n, tag in enumerate(tags[file])
                )
                path = f"src/{file % 40}/{file // 40 % 40}/m{file}.py"
                text += f"M 100644 inline {path}\ndata {len(code)}\n{code}\n"
            git.stdin.write(text.encode())
    return folder


def growth(scratch):
    last = ("rank", "--base=HEAD~", "--head=HEAD")
    for commits in (40_000, 400_000):
        folder = generate(scratch / f"long-{commits}", commits, commits // 8)
        report("generated", f"{commits:,} commits", run(QA_GATE, *last, cwd=folder))
        report("generated", "again", run(QA_GATE, *last, cwd=folder, repeats=3))
    for files in (300, 3000):
        folder = generate(scratch / f"wide-{files}", 4000, 3000, last_change=files)
        run(QA_GATE, "fixes", cwd=folder)
        report("generated", f"a change to {files:,} files", run(QA_GATE, *last, cwd=folder))


def start_up(scratch):
    report("", "--help", run(QA_GATE, "--help", cwd=scratch, repeats=5))
    records, chance = scratch / ".qa-gate" / "inspections", random.Random(0)
    records.mkdir(parents=True)
    for number in range(1001):
        finders = (chance.sample("abc", chance.randint(1, 3)) for _ in range(chance.randint(3, 12)))
        defects = [f"  - {{title: Defect, found_by: [{', '.join(names)}]}}\n" for names in finders]
        total = f"true_total: {len(defects) + chance.randrange(6)}\n" * bool(number)
        text = f"version: 1\nreviewers: [a, b, c]\n{total}defects:\n{''.join(defects)}"
        (records / f"{number}.yml").write_text(text)
    for words in (["estimate", records / "0.yml"], ["validate"]):
        ours = run(QA_GATE, "inspection", *words, cwd=scratch, repeats=3)
        report("", f"{words[0]}, 1,000 records", ours)
