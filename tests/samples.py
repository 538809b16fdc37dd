"""Code and histories for the tests of ranking."""

import random

from tests.support import DAY


def function(name, branches=0, tag=0):
    """A Python function whose complexity is `branches` + 1."""
    lines = [f"def {name}(value):"]
    for number in range(branches):
        lines += [f"    if value > {number}:", f"        value = {name}_step(value, {number})"]
    return "\n".join([*lines, f"    return {name}_result(value, {tag})", "", ""])


def module(*names, branches=2, **tags):
    return "".join(function(name, branches, tags.get(name, 0)) for name in names)


def ranked(repo, *args):
    return repo.run("rank", "--format", "json", *args).json


def units(ranking):
    return {
        (file["path"], unit["name"]): unit for file in ranking["files"] for unit in file["units"]
    }


def skipped(ranking):
    return {file["path"]: file["reason"] for file in ranking["skipped"]}


def fixes(repo, *args):
    return repo.run("fixes", "--format", "json", *args).json["fixes"]


def past_defects(repo):
    return {file["path"]: file["past_defects"] for file in ranked(repo, "--all")["files"]}


def long_history(repo, changes=240, seed=0, days=5):
    """Features, and fixes that mostly mend the larger ones."""
    chance = random.Random(seed)
    files = {f"src/part_{number}.py": {} for number in range(6)}
    faulty, stream = [], []
    for number in range(changes):
        if faulty and chance.random() < 0.35:
            path, name = faulty.pop(chance.randrange(len(faulty)))
            files[path][name] = (files[path][name][0], number)
            message = f"fix: wrong result from {name}"
        else:
            path, message = chance.choice(list(files)), f"feat: add step {number}"
            for part in range(chance.randint(1, 4)):
                branches = chance.randrange(6)
                files[path][f"step_{number}_{part}"] = (branches, 0)
                if chance.random() < branches / 12:
                    faulty.append((path, f"step_{number}_{part}"))
        text = "".join(function(name, *shape) for name, shape in files[path].items())
        repo.time += days * DAY
        stream.append(
            f"commit refs/heads/main\ncommitter Ana <ana@example.com> {repo.time} +0000\n"
            f"data {len(message)}\n{message}\nM 100644 inline {path}\ndata {len(text)}\n{text}\n"
        )
    repo.git("fast-import", "--quiet", stdin="".join(stream).encode())
    repo.git("reset", "--hard")
    return repo
