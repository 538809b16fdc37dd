"""Tell a matrix's reviewers from its other columns.

A column that is wrongly taken for a reviewer makes a review look better than it was, so one that
could be either is left to the user.
"""

import re
from collections.abc import Collection, Mapping

from qa_gate.inspection.importers.marks import styles
from qa_gate.patterns import regex

DEFECT = r"defect|bug|issue|finding|fault|problem"
REVIEWER = r"reviewer|inspector|reader|person|tester"
SURELY_A_REVIEWER = rf"(r|rev|{REVIEWER})[ _#-]*(\d+|(?<= )\w)|@\S+"
FIELDS = {
    "title": regex(rf"(?i)(({DEFECT})s? ?)?(title|description|summary|name)?"),
    "file": regex(r"(?i)file|path"),
    "fixed_in": regex(r"(?i)fixed[ _-]in"),
    "fixed": regex(r"(?i)((is|date)[ _-])?(fixed|resolved|done)([ _-](on|at|date))?\??"),
    "": regex(
        r"(?i)id|#|no\.|nr\.?|number|line|page|severity|priority|major|type|category|status"
        r"|notes?|comments?|remarks?|date|found by|url|link|ticket"
    ),
}
"""The key of a defect that a heading stands for; none, for a column that is left out."""

# Words that say something of a defect, and endings that few names have.
_ABOUT_A_DEFECT = regex(
    rf"(?i)\b({DEFECT}|is|has|was|needs?|must|should|can|in|to|by|not|wont|all|any|both|real|valid"
    r"|true|false|open|new|known|minor|critical|high|low|blockers?|urgent|important|relevant|nit"
    r"|fix|tests?|check|flag|dup|dupe|duplicate|risk|style|docs?|perf|performance|ui|api|prod|ok"
    r"|crash|safety|legacy|unique|seen|found|agree|accept|reject|keep|skip|ignore|follow|release"
    r"|customer|public|internal|external|backport|hotfix|triage|review|scope|tp|fp|confirmed)s?\b"
    r"|\w{3}([^m]ed|ing|[ai]ble|[st]ion|ity|ive|ical|ional)\b|\?"
)


def field_of(heading: str) -> str | None:
    return next((key for key in FIELDS if heading and FIELDS[key].fullmatch(heading)), None)


def doubt(marks: Mapping[str, Collection[str]], apart: Collection[str]) -> tuple[str, str] | None:
    """A heading that may be no reviewer's, and why.

    `marks` has the cells under each heading. `apart` are those that another column cuts off from
    the first.
    """
    sure = [each for each in marks if re.fullmatch(SURELY_A_REVIEWER, each, re.IGNORECASE)]
    written = {heading: set().union(*map(styles, set(texts))) for heading, texts in marks.items()}
    usual = next(filter(None, written.values()), set())
    for heading in (heading for heading in marks if heading not in sure):
        for holds, why in (
            (not marks[heading], "it is blank"),
            (_ABOUT_A_DEFECT.search(heading.replace("_", " ")), "it does not read like a name"),
            (sure, "it is not named like the others"),
            (heading in apart, "it stands apart from the others"),
            (written[heading] and not written[heading] & usual, "its marks are unlike the others'"),
        ):
            if holds:
                return heading, why
    return None
