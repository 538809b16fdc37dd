"""Print the release that `qa-gate rank` would start from, beside the top of the changelog.

    python benchmarks/releases.py CLONES

CLONES is a folder of clones with their tags. Changelogs have no common form, so their first lines
that hold a version are printed, to be compared by reading. A tag on head is marked: `rank` then
starts from the release before it.
"""

import argparse
import re
from pathlib import Path

from qa_gate.git.releases import last_release
from qa_gate.git.repository import Repository

CHANGELOG = re.compile(r"(?i)(?:[^/]+/)?(?:change-?log|changes|news|history|release.?notes)[^/]*")
VERSION = re.compile(r"\d+[._]\d+|\b20\d\d[a-z\d-]")
LINES_SHOWN = 3


def changelog_top(repository: Repository, head: str) -> list[str]:
    paths = [each.path for each in repository.objects.tree(head) if CHANGELOG.fullmatch(each.path)]
    if not paths:
        return []
    path = min(paths, key=lambda path: (path.count("/"), len(path)))
    lines = repository.read_files(head, path).get(path, b"").decode(errors="replace").splitlines()
    headings = [line for line in lines if VERSION.search(line[:40]) and line[0] not in " \t-*"]
    return [f"{path}: {line[:60]}" for line in headings[:LINES_SHOWN]]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    for clone in sorted(parser.parse_args().clones.iterdir()):
        repository = Repository(clone)
        head = repository.resolve("HEAD")
        release = last_release(repository, head, None, repository.current_branch(), on_default=True)
        on_head = repository.tags("%(refname:lstrip=2)", "--points-at", head)
        print(clone.name, release.tag if release else "none", *(f"(head: {t})" for t in on_head))
        for line in changelog_top(repository, head):
            print("   ", line)


if __name__ == "__main__":
    main()
