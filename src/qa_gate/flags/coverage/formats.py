"""Read LCOV, Cobertura, JaCoCo and Go's profiles. The content tells which one a file is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from qa_gate.errors import InputError
from qa_gate.files import decode, read_bytes
from qa_gate.flags.coverage.measured import Measured
from qa_gate.patterns import regex

_LARGEST_REPORT = 500_000_000
_MOST_BRANCHES = 10_000
_MOST_LINES = 2_000_000
"""No file that is read has more lines than bytes."""
_LCOV_FILE = regex(r"(?:^|[\r\n])[ \t]*SF:")
_GO_BLOCK = regex(r"(.+):(\d+)\.(\d+),(\d+)\.(\d+)\s+(\d+)\s+(\d+)")
_CONDITIONS = regex(r"\((\d+)/(\d+)\)")

Report = dict[str, Measured]
"""By the path that the report gives. A file that may be at several paths is under each."""


def read_report(path: Path) -> Report:
    content = read_bytes(path, _LARGEST_REPORT)
    text = decode(content, str(path), _LARGEST_REPORT, errors="surrogateescape").rstrip()
    if text.lstrip().startswith("<"):
        return _xml(text.lstrip(), path)
    if text.lstrip().startswith("mode:"):
        return _go(text, path)
    if _LCOV_FILE.search(text):
        return _lcov(text, path)
    raise _unknown(path, "is not a coverage report that qa-gate reads" if text else "is empty")


def _unknown(path: Path, problem: str) -> InputError:
    return InputError(
        f"{path}: the file {problem}; give LCOV, Cobertura XML, JaCoCo XML or a Go cover profile"
    )


def _damaged(place: str, problem: str) -> InputError:
    return InputError(f"{place}: {problem}; write the coverage report again")


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1))


def _ran(count: str) -> bool:
    """Counts overflow, and some tools write them as `1e+06`. LCOV's `-` is a branch not reached."""
    return count.strip() != "-" and float(count) != 0


def _lcov(text: str, path: Path) -> Report:
    report: Report = defaultdict(Measured)
    file = None
    for number, line in _numbered(text):
        tag, _, value = line.partition(":")
        if tag == "SF":
            file = report[value.strip()]
        elif tag == "end_of_record":
            file = None
        elif tag in ("DA", "BRDA"):
            try:
                _lcov_count(file, tag, value.split(","))
            except ValueError:
                raise _damaged(f"{path}:{number}", f"this {tag} line is not valid LCOV") from None
    if file:
        raise _damaged(str(path), "the last record has no end_of_record, so it was cut short")
    return report


def _lcov_count(file: Measured | None, tag: str, fields: list[str]) -> None:
    if file is None or len(fields) < 2:
        raise ValueError
    if (line := int(fields[0])) < 1:
        return
    if tag == "DA":
        file.add_line(line, _ran(fields[1]))
    else:
        file.add_branch(line, tuple(fields[1:-1]), _ran(fields[-1]))


def _go(text: str, path: Path) -> Report:
    report: Report = defaultdict(Measured)
    for number, line in _numbered(text):
        # Profiles are often joined with `cat`, which repeats the first line.
        if not line or line.startswith("mode:"):
            continue
        block = _GO_BLOCK.fullmatch(line)
        if not block or int(block[4]) > _MOST_LINES:
            raise _damaged(f"{path}:{number}", "this line is not a block of a Go cover profile")
        first, start, last, end, statements, count = map(int, block.groups()[1:])
        if not statements:
            continue
        file = report[block[1]]
        file.columns |= {first: start, last: end}
        # A block that starts on a line which ran, as after `if x {`, is a branch of that line.
        file.add_branch(first, start, count > 0)
        for each in range(first, last + (end > 1)):
            file.add_line(each, count > 0)
    return report


def _xml(text: str, path: Path) -> Report:
    try:
        root = ElementTree.fromstring(text)
        if root.tag == "report":
            return _jacoco(root)
        if root.tag == "coverage" and root.find("project") is None:
            return _cobertura(root)
    except ElementTree.ParseError as error:
        raise _damaged(str(path), f"this is not valid XML ({error})") from None
    except UnicodeError:
        raise _damaged(str(path), "this is not UTF-8 text") from None
    except (KeyError, ValueError):
        raise _damaged(str(path), "an element lacks its name, its line or its count") from None
    raise _unknown(path, "is XML of another kind")


def _cobertura(root: ElementTree.Element) -> Report:
    files: Report = defaultdict(Measured)
    for element in root.iter("class"):
        file = files[element.attrib["filename"]]
        for each in element.iterfind("lines/line"):
            if (line := int(each.attrib["number"])) > 0:
                file.add_line(line, _ran(each.attrib["hits"]))
            if counts := _CONDITIONS.search(each.get("condition-coverage", "")):
                file.add_counted_branches(line, *map(_branches, counts.groups()))
    folders = [(each.text or "").strip() for each in root.iterfind("sources/source")] or [""]
    return {
        name if re.match(r"/|\w:", name) or not folder else f"{folder}/{name}": file
        for name, file in files.items()
        for folder in folders
    }


def _jacoco(root: ElementTree.Element) -> Report:
    report: Report = defaultdict(Measured)
    # The report of several modules has a group for each, and their files may share a name.
    for parent in (root, *root.iter("group")):
        module = "" if parent is root else parent.attrib["name"]
        for package in parent.iterfind("package"):
            for source in package.iterfind("sourcefile"):
                file = report[f"{module}/{package.attrib['name']}/{source.attrib['name']}"]
                for each in source.iterfind("line"):
                    line = int(each.attrib["nr"])
                    file.add_line(line, _ran(each.get("ci", "0")))
                    taken, missed = (_branches(each.get(key, "0")) for key in ("cb", "mb"))
                    if taken or missed:
                        file.add_counted_branches(line, taken, taken + missed)
    return report


def _branches(count: str) -> int:
    return min(int(count), _MOST_BRANCHES)
