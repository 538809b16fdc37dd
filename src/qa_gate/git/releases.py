"""Find releases in the graph. `git describe` takes any tag, and only those behind head."""

import re
from datetime import timedelta
from fnmatch import fnmatchcase

from qa_gate.errors import InputError
from qa_gate.git.commits import read_commits, rev_list
from qa_gate.git.mainline import LONG_LIVED_BRANCH
from qa_gate.git.repository import Repository
from qa_gate.git.tags import Release, Tag, final_releases, main_family

_TAGGING = timedelta(days=30).total_seconds()
"""A release that is finished on a branch is a little younger than the commit that it left."""
_NEWEST_COMPARED = 20
"""Enough to get past the patch releases of older branches."""


def last_release(
    repository: Repository, head: str, glob: str | None, branch: str | None, on_default: bool
) -> Release | None:
    """The final release that leaves the fewest commits to head. `glob` names the tags to use."""
    now = _time_of(repository, head)
    releases = [each for each in _releases(repository, glob) if each.time < now + _TAGGING]
    if any(release.time >= now for release in releases):
        later = _tags(repository, "--contains", head)
        releases = [each for each in releases if each.tag not in later or each.commit == head]
    while family := (releases if glob else main_family(releases)):
        earlier = _earlier(repository, family, head, branch, on_default)
        if nearest := _nearest(repository, earlier, head):
            return nearest
        # The family starts at head, or came with another project's history.
        releases = sorted(set(releases).difference(family))
    return None


def _earlier(
    repository: Repository, family: list[Release], head: str, branch: str | None, on_default: bool
) -> list[Release]:
    """Those in head's history, and those of other branches that can have come before it."""
    ceiling = max((release.version for release in family if release.commit == head), default=())
    if not ceiling and not on_default and branch and LONG_LIVED_BRANCH.fullmatch(branch):
        ceiling = tuple(map(int, re.findall(r"\d+", branch)))
    family = [release for release in family if release.commit != head]
    if on_default and not ceiling:
        return family
    # On a maintenance branch, the main line's higher versions are not earlier releases.
    merged = _tags(repository, "--merged", head)
    return [
        release
        for release in family
        if release.tag in merged or (ceiling and release.version[: len(ceiling)] <= ceiling)
    ]


def _nearest(repository: Repository, releases: list[Release], head: str) -> Release | None:
    """One that was tagged on a branch counts from where that left head's history."""
    objects = repository.objects

    def distance(release: Release) -> int:
        return int(rev_list(objects, [head, f"^{release.commit}"], "--count")[0])

    for end in range(len(releases), 0, -_NEWEST_COMPARED):
        newest = {each.commit: each for each in releases[max(0, end - _NEWEST_COMPARED) : end]}
        tips = objects.run("merge-base", "--independent", *newest).decode().split()
        # Fetching another project, as for a subtree, also brings its tags.
        related = (newest[tip] for tip in tips if repository.find_merge_base(tip, head))
        distances = {release: far for release in related if (far := distance(release))}
        if distances:
            nearest = max(distances, key=lambda release: (-distances[release], release))
            # Several can leave at one point, as a release and its backport do.
            higher = [each for each in newest.values() if each.version > nearest.version]
            higher.sort(key=lambda release: (release.version, release.sequel), reverse=True)
            return next((each for each in higher if distance(each) == distances[nearest]), nearest)
    return None


def release_points(
    repository: Repository, tip: str, glob: str | None, most: int | None = None
) -> dict[str, str]:
    """The commits of the tip's main line that releases were made or branched from, with their tags.

    The patch releases of a branch share its point, which is named for the first of them.
    """
    releases = _releases(repository, glob)
    if most:
        latest = _time_of(repository, tip) + _TAGGING
        releases = [release for release in releases if release.time < latest]
    releases = (releases if glob else main_family(releases))[-most if most else 0 :]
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


def _releases(repository: Repository, glob: str | None) -> list[Release]:
    tags = [tag for tag in _tags_of_commits(repository) if fnmatchcase(tag.name, glob or "*")]
    releases = final_releases(tags, any_number=bool(glob))
    if glob and not releases:
        raise InputError(
            f"No final version's tag matches release_tags: {glob}. "
            "Correct the config, or run: git fetch --tags"
        )
    return releases


def _tags_of_commits(repository: Repository) -> list[Tag]:
    own, target = (
        f"%({star}objecttype):%({star}objectname):%({star}committerdate:unix)" for star in ("", "*")
    )
    tags = []
    for line in repository.tags(f"%(refname:lstrip=2) {own} {target}"):
        name, *objects = line.split(" ")
        kind, commit, time = objects[objects[0].startswith("tag:")].split(":")
        if kind == "commit" and time.isdigit():
            tags.append(Tag(name, commit, int(time)))
        # Some versions of git follow a tag of a tag only one step.
        elif kind == "tag" and (peeled := repository.find(commit)):
            tags.append(Tag(name, peeled, _time_of(repository, peeled)))
    return tags


def _tags(repository: Repository, *filters: str) -> set[str]:
    return set(repository.tags("%(refname:lstrip=2)", *filters))


def _time_of(repository: Repository, commit: str) -> int:
    return read_commits(repository.objects, commit, "--max-count=1")[commit].time
