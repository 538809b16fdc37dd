"""Keep one comment on a pull request up to date."""

import time
from functools import cache
from typing import Literal
from urllib.parse import quote

from qa_gate.hosts.host import ATTEMPTS, Host, OutcomeUnknownError, back_off

Outcome = Literal["created", "updated", "unchanged", "not needed", "superseded", "failed", "off"]
MARKER_START = "<!-- qa-gate:"


def marker(key: str) -> str:
    """The hidden first line by which a job knows its comment."""
    return f"{MARKER_START}{quote(key, safe='')} -->\n"


def publish(host: Host, number: int, head: str, key: str, text: str, create: bool) -> Outcome:
    """Edit our comment if there is one; otherwise post it, if `create` says so."""
    body = marker(key) + text
    whoami = cache(host.whoami)
    failures = 0
    while True:
        marked = (c for c in host.comments(number) if _plain(c.body).startswith(marker(key)))
        ours = next((comment for comment in marked if comment.author == whoami()), None)
        if ours and _plain(ours.body) == _plain(body):
            return "created" if failures else "unchanged"
        if not ours and not create:
            return "not needed"
        # Asked last of all, to leave a newer run the least time to get in between.
        pull_request = host.pull_request(number)
        if pull_request.head != head or not pull_request.open:
            return "superseded"
        if ours:
            host.edit_comment(number, ours.id, body)
            return "updated"
        try:
            host.create_comment(number, body)
            return "created"
        except OutcomeUnknownError:
            # The comment may be there all the same, so look again before posting again.
            failures += 1
            if failures == ATTEMPTS:
                raise
            time.sleep(back_off(failures))


def _plain(body: str) -> str:
    """Hosts trim a body, and their editors save it with CRLF."""
    return body.replace("\r\n", "\n").rstrip() + "\n"
