"""The formats that are XML: Cobertura, JaCoCo and Clover."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from qa_gate.flags.untested.formats.rows import DamagedError, Rows, ran
from qa_gate.flags.untested.measured import Measured, Report
from qa_gate.flags.untested.paths import is_absolute
from qa_gate.patterns import regex

_CONDITIONS = regex(r"\((\d+)/(\d+)\)")


def read_xml(text: str, rows: Rows) -> Report | None:
    """None if it is XML of another kind."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise DamagedError(f"this is not valid XML ({error})") from None
    except UnicodeError:
        raise DamagedError("this is not UTF-8 text") from None
    if root.tag == "report":
        return _jacoco(root, rows)
    if root.tag == "coverage":
        return _cobertura(root, rows) if root.find("project") is None else _clover(root, rows)
    return None


def _cobertura(root: Element, rows: Rows) -> Report:
    files: dict[str, Measured] = defaultdict(Measured)
    for element in root.iter("class"):
        file = files[element.get("filename", "")]
        for row in _rows_of_class(element):
            with rows:
                line = int(row.attrib["number"])
                file.add_line(line, ran(row.attrib["hits"]))
                if counts := _CONDITIONS.search(row.get("condition-coverage", "")):
                    file.add_counted_branches(line, int(counts[1]), int(counts[2]))
    folders = [(each.text or "").strip() for each in root.iterfind("sources/source")] or [""]
    return {
        name if is_absolute(name) or not folder else f"{folder}/{name}": [file]
        for name, file in files.items()
        for folder in folders
    }


def _rows_of_class(element: Element) -> Iterator[Element]:
    """Most tools list a line under its class and again under its method, and some only there."""
    own = element.findall("lines/line")
    yield from own
    listed = {row.get("number") for row in own}
    for method in element.iterfind("methods/method"):
        lines = method.findall("lines/line")
        counts_calls = bool(own) and "hits" in method.attrib and len(lines) == 1
        if not counts_calls:
            yield from (row for row in lines if row.get("number") not in listed)


def _jacoco(root: Element, rows: Rows) -> Report:
    report: Report = defaultdict(list)
    # The report of several modules has a group for each, and their files may share a name.
    for parent in (root, *root.iter("group")):
        module = "" if parent is root else parent.get("name")
        for package in parent.iterfind("package"):
            for source in package.iterfind("sourcefile"):
                name = "/".join(filter(None, (module, package.get("name"), source.get("name"))))
                report[name].append(file := Measured())
                for row in source.iterfind("line"):
                    with rows:
                        line = int(row.attrib["nr"])
                        count = row.get("ci", "0") if "mi" in row.attrib else row.attrib["ci"]
                        file.add_line(line, ran(count))
                        taken, missed = int(row.get("cb", 0)), int(row.get("mb", 0))
                        file.add_counted_branches(line, taken, taken + missed)
    return report


def _clover(root: Element, rows: Rows) -> Report:
    report: Report = defaultdict(list)
    for element in root.iterfind("project//file"):
        report[element.get("path") or element.get("name", "")].append(file := Measured())
        # A method's row counts its calls, and is no line that runs.
        for row in element.iterfind("line"):
            if row.get("type") != "method":
                with rows:
                    _add_clover_row(file, row.attrib)
    return report


def _add_clover_row(file: Measured, row: dict[str, str]) -> None:
    line = int(row["num"])
    if "count" not in row:
        # Clover itself says how often a condition was true, and how often false.
        outcomes = [ran(row["truecount"]), ran(row["falsecount"])]
        file.add_line(line, any(outcomes))
        for taken in outcomes:
            file.add_branch(line, len(file.branches[line].named), taken)
        return
    file.add_line(line, ran(row["count"]))
    if row.get("type") == "cond":
        # Istanbul uses the same words for how many branches were taken, and how many not.
        covered = int(row["truecount"])
        file.add_counted_branches(line, covered, covered + int(row["falsecount"]))
