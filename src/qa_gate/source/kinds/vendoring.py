"""Whether a folder called `vendor`, `external` or the like holds other people's code."""

import re
from collections.abc import Iterable, Sequence

from qa_gate.patterns import regex

_ROOT = regex(r"(?<![^/])(?:vendor|external|extern|deps)/", re.IGNORECASE)
_USUAL_PLACE = regex(
    r"(?:(?:packages|crates|apps|libs|modules|plugins|services|contrib)/[^/]+/)?\w+/"
    r"|(?:.*/)?(?:assets|static|public|wwwroot|js|javascripts?|css|scripts|libs?)/(?:.*/)?vendor/"
    r"|(?!(?:.*/)?(?:app|pages|views|routes|components|controllers|templates|features|screens|api"
    r"|cmd|commands|java|kotlin|scala)/).*/vendor/",
    re.IGNORECASE,
)
# What a library brings along, and a team's own pages do not.
_FOREIGN_FILE = regex(
    r"(?:^|/)(?:(?:LICEN[CS]E|COPYING|[Ll]icense(?=$|\.(?:md|txt)))[^/]*|modules\.txt|autoload\.php"
    r"|\.cargo-checksum\.json|(?:package|composer|bower)\.json|[^/]*(?:\.min\.(?:js|css)|\.gemspec))$"
)
_UPGRADE = regex(r"(?i)\b(?:bump|upgrad|sync|vendored|vendoring|upstream)|\d\.\d")
# One or two edits may be local patches of a library.
_OWN_EDITS = 3


def roots(path: str) -> list[str]:
    """The folders of such a name on a path, outermost first, each with its final slash."""
    return [path[: match.end()] for match in _ROOT.finditer(path)]


def is_usual_place(root: str) -> bool:
    """At the top of a project or among its assets, as opposed to among its pages or packages."""
    return bool(_USUAL_PLACE.fullmatch(root))


def roots_in(paths: Iterable[str]) -> dict[str, bool]:
    """Each such folder of a tree, and whether it holds a licence, a manifest or a built library."""
    found: dict[str, bool] = {}
    for path in paths:
        for root in roots(path):
            found[root] = found.get(root) or bool(_FOREIGN_FILE.search(path))
    return found


def is_worked_on(subjects: Sequence[str]) -> bool:
    """From the commits that edited a folder's files: a library's are upgrades, or very few."""
    own = sum(not _UPGRADE.search(subject) for subject in subjects)
    return own >= _OWN_EDITS and 2 * own > len(subjects)
