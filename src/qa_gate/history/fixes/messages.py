"""Take a commit message apart: its title, its body and the commits that it blames."""

from collections.abc import Sequence

from qa_gate.patterns import regex

# Messages can be huge. Trailers stand at the end, so both ends are read.
_HEAD, _TAIL = 3000, 1000

_PASTED_DIFF = regex(r"\n(?:diff --git |--- a/)")
# Subjects that a host writes, with the pull request's title after them or in the body.
_HOST_SUBJECT = regex(
    r"Merge pull request #\d+ (?:from|in) .*"  # GitHub, Bitbucket Server
    r"|Merged in \S+ \(pull request #\d+\)"  # Bitbucket Cloud
    r"|Merged PR \d+: *(?P<azure>.*)"
    r"|Pull request #\d+: *(?P<bitbucket>.*)"
    r"|Merge pull request '(?P<gitea>.*)' \(#\d+\) from .*"
    r'|Merge "(?P<gerrit>.*)"(?: into \S+)?'
    r"|(?:Auto|Rollup) merge of #\d+ - .*"  # homu
    r"|Merge(?: #\d+)+"  # bors
    r"|Merge (?:[\w/-]+)?#\d+: *(?P<script>.*)"
    r"|Merge (?:remote[- ]tracking |remote )?(?:branch(?:es)?|tag|commit) ['\"].*"
    r"|Merge (?:https?|git|ssh)://.*"
)
_BRANCH = regex(
    r"Merge(?: pull request #\d+ from [^/\s]+/| pull request #\d+ in \S+ from |d in "
    r"| (?:remote-tracking )?branch ')([^\s']{1,200})"
)
# Where a merge's own words end and git's or the host's begin.
_MERGE_FOOTER = regex(r"(?:^|\n)(?:\* (?:commit )?\S+:(?: \(\d+ commits\))?\n|(?:# )?Conflicts:)")
_NO_TITLE = regex(r"See merge request |[A-Z][a-z]+(?:-[A-Za-z]+)+: |Closes #\d+$")
_BORS_TITLE = regex(r"\d+: (.*) r=\S+ a=\S+")

_SQUASHED = regex(r"(?:^|\n\n)\* ")

_HASH = regex(r"[0-9a-f](?<!\w.)[0-9a-f]{6,63}\b(?![-/])")
_BLAME_BEFORE = regex(
    r"\b(?:fix(?:es|ed|ing)?(?:[- ]?up)?(?: for| to| of)?|reverts?|reverting"
    r"|regress(?:ion|ions|ed)(?:[-\s](?:from|in|since|by|of|with|after))?"
    r"|(?:introduced|caused|broken?|bisected)[-\s](?:in|by|with|since|to|at|after))"
    r"[\s:(\[`'\"]+(?:(?:the\s+)?(?:commit|revision|change)s?[\s:(\[`'\"]+)?"
    r"(?:https?://\S+/commits?/(?:\?id=)?|[\w./-]+@)?\Z"
)
_BLAME_AFTER = regex(
    r"(?:\s+\((?:[^()]|\([^()]*\)){0,200}\))?,?\s+(?:\w+ly\s+)?"
    r"(?:broke|regressed|(?:introduced|caused)\s+(?:an?|the|this)\s+(?:\w+\s+)?(?:bug|regression))"
)
_NEXT_IN_LIST = regex(r",\s*|,?\s+and\s+")


def bounded(message: str) -> str:
    """The part of a message that is read: both ends of a long one, and no pasted diff."""
    if len(message) > _HEAD + _TAIL:
        message = f"{message[:_HEAD]}\n{message[-_TAIL:]}"
    diff = _PASTED_DIFF.search(message)
    return message[: diff.start() if diff else None].replace("\r\n", "\n").strip().lstrip("\ufeff")


def split_message(message: str) -> tuple[str, str]:
    """The title and body in the author's own words. A bare merge has neither."""
    subject, _, body = bounded(message).partition("\n")
    subject = subject.strip()
    merge = _HOST_SUBJECT.fullmatch(subject)
    if not merge:
        return subject, body
    body = _MERGE_FOOTER.split(body, maxsplit=1)[0].strip()
    if merge.lastgroup:
        return merge[merge.lastgroup], body
    if _NO_TITLE.match(body):
        return "", body
    paragraph, _, body = body.partition("\n\n")
    title = " ".join(paragraph.split())
    bors = _BORS_TITLE.match(title)
    return bors[1] if bors else title, body


def squashed_messages(title: str, body: str) -> list[str]:
    """The commits that GitHub lists in the body of a squashed pull request."""
    if title.endswith(")") and "(#" in title and body.lstrip().startswith("* "):
        return _SQUASHED.split(body.lstrip())[1:]
    return []


def branch_name(message: str) -> str:
    """The name of the branch that a merge brings in, if its subject gives one."""
    merge = _BRANCH.match(message)
    return merge[1] if merge else ""


def title_of(message: str, branch_messages: Sequence[str] = ()) -> str:
    """What to show for a change: a merged pull request's title, not "Merge pull request #1"."""
    title = split_message(message)[0]
    if not title and len(branch_messages) == 1:
        title = split_message(branch_messages[0])[0]
    return title or bounded(message).partition("\n")[0]


def named_commits(message: str) -> list[str]:
    """The hashes, as written, that a message names as the cause of what it repairs."""
    text = bounded(message).lower()
    named: dict[str, None] = {}
    last_end = 0
    for found in _HASH.finditer(text):
        start, end = found.span()
        if not found[0].isalpha() and (  # "defaced" is a word.
            _BLAME_BEFORE.search(text, max(last_end, start - 160), start)
            or _BLAME_AFTER.match(text, end)
            or (named and _NEXT_IN_LIST.fullmatch(text, last_end, start))
        ):
            named[found[0]] = None
            last_end = end
    return list(named)
