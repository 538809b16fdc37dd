"""Read tags as versions, and tell which family of them marks the project's releases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from qa_gate.patterns import regex

_TAG = regex(
    r"""(?P<prefix>(?:(?!\d[._]\d).)*?)(?<!\d)
    (?: (?P<timestamp>\d{4}-\d\d-\d\d(?:[t._-]\d+)*|\d{8}t\d+)z?
      | (?<![a-qs-uw-z])(?P<dashed>\d+(?:-\d+)+)  # Not the "2-10" of pcre2-10.
      | (?P<dotted>\d+(?:[._]\d+)*)(?P<sequel>-\d+|[a-z])?
    )
    (?:[._-]?(?:final|release|rel|ga|stable|lts)|[._-]?(?:post|patch|pl?)(?P<patch>\d+)|\+[\w.-]+)?""",
    re.VERBOSE,
)
_PRERELEASE = regex(r"(?<![a-z])(?:rc|alpha|beta|pre|preview|dev|nightly|snapshot|canary)(?![a-z])")
_SAYS_ONLY_VERSION = regex(r"(?:^|(?<=[^a-z]))(?:(?:v|r|ver|version|rel|releases?)(?:[^a-z]+|$))+$")
_DATE = regex(r"(?:19|20)\d\d(?:[01]\d(?:[0-3]\d\d*)?)?")

_IN_USE = timedelta(days=730).total_seconds()
_SHORTEST_SILENCE = timedelta(days=180).total_seconds()
_MISSED_RELEASES, _GAPS_COMPARED = 3, 10
"""A family is given up once it is silent for three times its longest recent gap."""
_OWN_WEIGHT, _LONE_OWN_WEIGHT = 10, 3
"""A monorepo's packages are released more often than the project itself.

Its own tags name no package, or the one that the others are named after.
"""


class Family(NamedTuple):
    package: str
    """What its tags name before the version. `v` and `release-` name nothing."""
    is_dated: bool


class Tag(NamedTuple):
    name: str
    commit: str
    time: int
    """That of its commit, since tags are often made again later."""


class Release(NamedTuple):
    time: int
    version: tuple[int, ...]
    sequel: int
    """The 1 of `2025.06.12-1`, or the 2 of `3.7b`."""
    tag: str
    commit: str
    family: Family


def final_releases(tags: Iterable[Tag], any_number: bool = False) -> list[Release]:
    """The oldest first. With `any_number`, even `build-12` is a version."""
    releases = sorted(filter(None, (_release(tag, any_number) for tag in tags)))
    return sorted(each for family in _families(releases) for each in _finals(family))


def _release(tag: Tag, any_number: bool) -> Release | None:
    found = _TAG.fullmatch(tag.name.lower())
    if not found or _PRERELEASE.search(found["prefix"]):
        return None
    numbers = re.findall(r"\d+", found["timestamp"] or found["dashed"] or found["dotted"])
    package = _SAYS_ONLY_VERSION.sub("", found["prefix"]).rstrip("-_/@.")
    family = Family(package, bool(_DATE.fullmatch(numbers[0])))
    is_date = family.is_dated and bool(len(numbers[0]) > len("2025") or found["sequel"])
    is_plain = not package and bool(found["prefix"] or family.is_dated)
    # Any other lone number is a ticket's or a build's.
    if len(numbers) == 1 and not (is_date or is_plain or any_number):
        return None
    if found["patch"]:
        numbers.append(found["patch"])
    sequel = 0
    if mark := found["sequel"]:
        sequel = ord(mark) - ord("a") + 1 if mark.isalpha() else int(mark[1:]) + 1
    return Release(tag.time, tuple(map(int, numbers)), sequel, tag.name, tag.commit, family)


def _families(releases: Iterable[Release]) -> list[list[Release]]:
    families = defaultdict(list)
    for release in releases:
        families[release.family].append(release)
    return list(families.values())


def _finals(family: Sequence[Release]) -> list[Release]:
    """Without candidates such as `2.0.0-1`, and without tags that move along, such as `v2`."""
    bare = {each.version: each.time for each in family if not each.sequel}
    sequels = [each for each in family if each.sequel]
    are_candidates = any(each.time < bare.get(each.version, 0) for each in sequels)
    are_usual = family[0].family.is_dated or len(sequels) > len(bare)
    first_within: dict[tuple[int, ...], int] = {}
    for each in family:
        for length in (1, 2):
            if len(each.version) > length and not each.family.is_dated:
                first_within.setdefault(each.version[:length], each.time)

    def is_final(release: Release) -> bool:
        if release.sequel:
            if release.version in bare:
                return bare[release.version] <= release.time
            return are_usual and not are_candidates
        return release.version not in first_within or release.time < first_within[release.version]

    return list(filter(is_final, family))


def main_family(releases: Sequence[Release]) -> list[Release]:
    """The family that the project uses now. `releases` come oldest first."""
    families = [each for each in _families(releases) if not _is_bookmark(each)]
    now = max((family[-1].time for family in families), default=0)
    in_use = [
        family
        for family in families
        if now - family[-1].time <= _patience(family)
        and not any(_succeeds(other, family) for other in families)
    ]
    packages = {family[0].family.package for family in in_use}
    return max(in_use, key=lambda family: _standing(family, packages, now), default=[])


def _is_bookmark(family: Sequence[Release]) -> bool:
    """Such as a lone `backup-20250612`."""
    package, is_dated = family[0].family
    return bool(package) and is_dated and len(family) == 1


def _patience(family: Sequence[Release]) -> float:
    """For how long it may be silent while others go on, and still be in use."""
    if len(family) <= _GAPS_COMPARED:
        return _IN_USE
    gaps = (later.time - each.time for each, later in pairwise(family[-_GAPS_COMPARED - 1 :]))
    return min(_IN_USE, max(_SHORTEST_SILENCE, _MISSED_RELEASES * max(gaps)))


def _succeeds(new: Sequence[Release], old: Sequence[Release]) -> bool:
    """Whether the project went over from one way of tagging to another."""
    last = old[-1]
    if any((each.commit, each.version) == (last.commit, last.version) for each in new):
        # For a while, each release had a tag of both.
        return len({each.commit for each in new if each.time > last.time}) > 1
    first = new[0]
    if first.time <= last.time:
        return False
    is_habit = len({each.commit for each in new}) > 1
    if not first.family.package and is_habit:
        return True
    goes_on = first.family.is_dated == last.family.is_dated and _is_next(
        first.version, last.version
    )
    return goes_on and (is_habit or first.version[0] == last.version[0])


def _is_next(version: tuple[int, ...], before: tuple[int, ...]) -> bool:
    """Whether one number went up by one, and those after it began again."""
    for place, (number, earlier) in enumerate(zip(version, (*before, 0), strict=False)):
        if number != earlier:
            return number == earlier + 1 and not any(version[place + 1 :])
    return False


def _standing(family: Sequence[Release], packages: set[str], now: int) -> tuple[object, ...]:
    package, is_dated = family[0].family
    releases = len({each.commit for each in family if now - each.time <= _IN_USE})
    is_stem = any(other.startswith(package) for other in packages - {package})
    if not package or (is_stem and "" not in packages):
        releases *= _OWN_WEIGHT if len(family) > 1 else _LONE_OWN_WEIGHT
    # A date after a name is more often a deployment or a snapshot than a release.
    return not (package and is_dated), releases, not is_dated, -len(package), package
