"""Find releases by their tags. `git describe` takes any tag, and only those behind head."""

import re
from collections import defaultdict
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import NamedTuple

from qa_gate.errors import InputError
from qa_gate.git.commits import read_commits, rev_list
from qa_gate.git.mainline import LONG_LIVED_BRANCH
from qa_gate.git.repository import Repository
from qa_gate.patterns import regex

_FINAL_VERSION = regex(
    r"(?P<family>(?:(?!\d[._]\d).)*?)(?P<number>\d+(?:[._]\d+)*)"
    r"(?:[.-]?(?:final|release|ga|stable)|\.post(?P<post>\d+)|\+[\w.-]+)?",
    re.IGNORECASE,
)
_PRERELEASE = regex(r"(?<![a-z])(?:rc|alpha|beta|pre|preview|dev|nightly)(?![a-z])", re.I)
_ABANDONED = timedelta(days=730).total_seconds()
_TAGGING = timedelta(days=30).total_seconds()


class Release(NamedTuple):
    version: tuple[int, ...]
    tag: str
    family: str
    time: int
    commit: str


def last_release(
    repository: Repository, head: str, family: str | None, branch: str | None, on_default: bool
) -> Release | None:
    """The highest final version before head. `family` is a glob that names the tags to use."""
    releases = _releases(repository, family)
    # On a maintenance branch, the main line's higher versions are not earlier releases.
    ceiling = max((release.version for release in releases if release.commit == head), default=())
    if not ceiling and not on_default and branch and LONG_LIVED_BRANCH.fullmatch(branch):
        ceiling = tuple(map(int, re.findall(r"\d+", branch)))
    releases = sorted(
        release
        for release in releases
        if release.commit != head and release.version[: len(ceiling)] <= ceiling
    )
    if not releases:
        return None
    highest = releases[-1].commit
    if repository.is_ancestor(highest, head) and repository.find(highest) not in (None, head):
        return releases[-1]
    relation = "--no-contains" if ceiling or on_default else "--merged"
    earlier = set(repository.tags("%(refname:lstrip=2)", relation, head))
    for release in reversed(releases):
        # Fetching another project, as for a subtree, also brings its tags.
        if release.tag in earlier and repository.find_merge_base(release.commit, head):
            return release
    return None


def release_points(
    repository: Repository, tip: str, family: str | None, most: int | None = None
) -> dict[str, str]:
    """The commits of the tip's main line that releases were made or branched from, with their tags.

    The patch releases of a branch share its point, which is named for the first of them.
    """
    now = read_commits(repository.objects, tip, "--max-count=1")[tip].time
    releases = sorted(_releases(repository, family))
    if most:
        # The tag of a release can be a little younger than its commit.
        releases = [each for each in releases if each.time < now + _TAGGING][-most:]
    options = ("--first-parent", "--exclude-first-parent-only", "--parents")
    listing = rev_list(repository.objects, [*(r.commit for r in releases), f"^{tip}"], *options)
    aside = {commit: parents[:1] for commit, *parents in map(str.split, listing)}
    points: dict[str, str] = {}
    for release in releases:
        line = [release.commit]
        while line and line[0] in aside:
            line = aside[line[0]]
        # What leaves the main line at its tip has not been released from it yet.
        if line and (line[0] != tip or release.commit == tip):
            points.setdefault(line[0], release.tag)
    return points


def _releases(repository: Repository, family: str | None) -> list[Release]:
    releases = _final_versions(repository, any_number=bool(family))
    if not family:
        return _main_family(releases) if releases else []
    releases = [release for release in releases if fnmatchcase(release.tag, family)]
    if not releases:
        raise InputError(
            f"No final version's tag matches release_tags: {family}. "
            "Correct the config, or run: git fetch --tags"
        )
    return releases


def _final_versions(repository: Repository, any_number: bool) -> list[Release]:
    fields = "%(refname:lstrip=2) %(creatordate:unix) %(objectname) %(*objectname)"
    releases = []
    for line in repository.tags(fields):
        tag, time, *targets = line.strip().split(" ")
        match = _FINAL_VERSION.fullmatch(tag)
        if not match or not time.isdigit() or _PRERELEASE.search(match["family"]):
            continue
        family = match["family"].lower()
        version = [int(part) for part in re.split("[._]", match["number"])]
        if len(version) > 1 or family == "v" or any_number:
            version += [0] * (3 - len(version)) + [int(match["post"] or 0)]
            family = "" if family in ("v", "v.") else family
            releases.append(Release(tuple(version), tag, family, int(time), targets[-1]))
    return releases


def _main_family(releases: list[Release]) -> list[Release]:
    """Of the families still in use: plain versions, or else the one with the most tags."""
    families = defaultdict(list)
    for release in releases:
        families[release.family].append(release)
    newest = max(release.time for release in releases)
    in_use = {release.family for release in releases if newest - release.time < _ABANDONED}
    return families[min(in_use, key=lambda name: (name != "", -len(families[name]), name))]
