"""A release by four people, with a sweep, a fix that followed, and a fix that did not last."""

from types import SimpleNamespace

from tests.samples import function, module

PEOPLE = {
    "ana": "Ana Silva <ana@example.com>",
    "ben": "Ben Ng <7+benng@users.noreply.github.com>",
    "chi": "Chí Lê <c.le@example.com>",
    "dee": "Dee Roy <dee@example.com>",
}
TEAM = "--assign=ana,benng,chi,dee"
SHARED = ("--assign=ana,chi,zoe", "--readers=2")
HOSTILE = "</script><img src=x onerror=alert(1)> @all [a](b) \x1b[2J"
GUARD = "    if value is None:\n        raise ValueError(value)\n"


def swept(name):
    text = "def use_{0}(a):\n    if a > {0}:\n        return {1}(a, {0})\n    return a\n"
    return {f"src/user_{n}.py": text.format(n, name) for n in range(8)}


def tell(repo):
    made = SimpleNamespace(repo=repo, authors={})
    queue = module("push", "pop")
    start = {"src/queue.py": queue, "src/about.py": '__version__ = "1.0.0"\n', **swept("old_name")}
    repo.commit("Start", start, author=PEOPLE["dee"])
    repo.git("tag", "v1.0.0")
    repo.git("remote", "add", "origin", "https://me:secret@github.com/team/app.git")
    for number in range(12):
        name = list(PEOPLE)[number % 4]
        code = "".join(function(f"step_{number}_{part}", part % 3 + 1) for part in range(8))
        commit = repo.commit(
            f"feat: add part {number} (#{number + 1})",
            {f"src/part_{number}.py": code},
            author=PEOPLE[name],
        )
        made.authors[f"src/part_{number}.py"] = name, commit
    repo.git("switch", "-c", "pool")
    pool = function("acquire", 9).replace(
        "value = acquire_step(value, 0)", f"log({HOSTILE!r})  # {HOSTILE}"
    )
    repo.commit("Add a pool", {"src/pool.py": pool}, author=PEOPLE["ben"])
    repo.git("switch", "main")
    made.pool = repo.merge("pool", f"Merge pull request #40 from ben/pool\n\nAdd a pool {HOSTILE}")
    made.sweep = repo.commit("Rename old_name (#41)", swept("new_name"))
    made.fix = repo.commit(
        "fix: wrong result (#42)",
        {"src/pool.py": pool.replace("> 3", ">= 3")},
        author=PEOPLE["ben"],
    )
    repo.commit("feat: add a cache", {"src/cache.py": module("get")})
    repo.commit("Drop the cache again", {"src/cache.py": None})
    made.guard = repo.commit(
        "fix: crash on None",
        {"src/queue.py": queue.replace("def push(value):\n", f"def push(value):\n{GUARD}")},
    )
    made.undoing = repo.commit(
        "Simplify the queue (#44)", {"src/queue.py": queue}, author=PEOPLE["chi"]
    )
    repo.commit("Release 1.1.0", {"src/about.py": '__version__ = "1.1.0"\n'})
    return made
