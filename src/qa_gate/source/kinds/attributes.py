"""Read what .gitattributes files tell Linguist, matching paths as git does."""

import re
from collections.abc import Mapping

from qa_gate.patterns import regex

_ATTRIBUTE = regex(r"(?<=\s)([-!]?)linguist-(vendored|generated|documentation)(?:=(\S*))?(?!\S)")


def linguist_settings(attributes: Mapping[str, bytes]) -> list[tuple[str, str, bool | None]]:
    """A path's pattern, the kind, and whether it is set, unset or unspecified. The last wins."""
    settings = []
    for path in sorted(attributes, key=lambda path: (path.count("/"), path)):
        folder = re.escape(path.removesuffix(".gitattributes"))
        for line in attributes[path].decode("utf-8-sig", "surrogateescape").split("\n"):
            glob = re.match(r'\s*(?:"([^"]+)"|([^\s#!]\S*))', line)
            if glob is None:
                continue
            for sign, name, value in _ATTRIBUTE.findall(line, glob.end()):
                on = None if sign == "!" else not sign and value != "false"
                settings.append((folder + _glob_pattern(glob[1] or glob[2]), name, on))
    return settings


def _glob_pattern(glob: str) -> str:
    """As gitattributes(5) reads it: unlike in .gitignore, a folder does not match its files."""
    wildcards = {"**/": "(?:.*/)?", "/**": "/.+", "*": "[^/]*", "?": "[^/]"}

    def translate(match: re.Match[str]) -> str:
        if match["set"]:
            members = re.sub(r"(\w)\\-(\w)", _range, re.escape(match["set"]))
            return f"[{'^/' if match['not'] else ''}{members}]"
        return wildcards.get(match[0]) or (
            "[^/]*" if match[0][0] == "*" else re.escape(match[0][-1])
        )

    token = r"(?<![^/])\*\*/|/\*\*$|\*+|\[(?P<not>[!^])?(?P<set>[^\]]+)\]|\\?."
    return ("" if "/" in glob else "(?:.*/)?") + re.sub(token, translate, glob.removeprefix("/"))


def _range(ends: re.Match[str]) -> str:
    return f"{ends[1]}-{ends[2]}" if ends[1] <= ends[2] else ends[1]
