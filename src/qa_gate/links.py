"""Addresses on GitHub or GitLab. Hosts make them, and reports print them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha1, sha256
from typing import Self
from urllib.parse import quote

from qa_gate.patterns import regex

_ADDRESS = regex(r"(?:\w+://)?(?:[^@/]*@)?([\w.-]+)(?::\d+(?=/))?[:/]([\w./-]+?)(?:\.git)?/?")


@dataclass(frozen=True)
class Links:
    base: str
    """The repository's address, up to /blob and /commit."""
    line_prefix: str = "L"
    """GitHub writes a range as L1-L9, GitLab as L1-9."""
    pull_request: int | None = None

    def for_pull_request(self, number: int) -> Self:
        return replace(self, pull_request=number)

    def file(self, commit: str, path: str) -> str:
        return f"{self.base}/blob/{commit}/{uri(path)}"

    def lines(self, commit: str, path: str, first: int, last: int) -> str:
        return f"{self.file(commit, path)}#L{first}-{self.line_prefix}{last}"

    def commit(self, commit: str) -> str:
        return f"{self.base}/commit/{commit}"

    def pull(self, number: int) -> str:
        return f"{self.base}/{'pull' if self.line_prefix else 'merge_requests'}/{number}"

    def pull_name(self, number: int) -> str:
        return f"{'#' if self.line_prefix else '!'}{number}"

    def in_diff(
        self, path: str, line: int | None = None, base_line: int | None = None
    ) -> str | None:
        """A line at head, or else one at the base, in the pull request's diff. None without one."""
        if self.pull_request is None:
            return None
        name = path.encode(errors="surrogateescape")
        if self.line_prefix:
            side = f"R{line}" if line else f"L{base_line}" if base_line else ""
            return f"{self.pull(self.pull_request)}/files#diff-{sha256(name).hexdigest()}{side}"
        # GitLab names a line by both of its numbers.
        numbers = f"_{base_line}_{line}" if line and base_line is not None else ""
        page = f"{self.pull(self.pull_request)}/diffs?file_path={uri(path)}"
        return f"{page}#{sha1(name, usedforsecurity=False).hexdigest()}{numbers}"


def server_and_name(remote_url: str) -> tuple[str, str]:
    """Without any login. Both are empty for a folder, or an address of another form."""
    found = _ADDRESS.fullmatch(remote_url)
    return (found[1], found[2]) if found else ("", "")


def links_to(remote_url: str, environment: Mapping[str, str]) -> Links | None:
    """A host is known by its name, or by the variables that its CI sets."""
    server, name = server_and_name(remote_url)
    for product, variable in (("github", "GITHUB_SERVER_URL"), ("gitlab", "CI_SERVER_URL")):
        stated = environment.get(variable, "").rstrip("/")
        address = stated if re.fullmatch(rf"https?://{re.escape(server)}(?::\d+)?", stated) else ""
        # `ssh.github.com`, and an alias such as `github.com-work`, have no pages.
        if not address and (public := re.search(rf"\b{product}\.com(?![\w.])", server)):
            address = f"https://{public[0]}"
        elif not address and product in server and "." in server:
            address = f"https://{server}"
        if address and name:
            return (
                Links(f"{address}/{name}")
                if product == "github"
                else Links(f"{address}/{name}/-", "")
            )
    return None


def uri(path: str) -> str:
    return quote(path, errors="surrogateescape")
