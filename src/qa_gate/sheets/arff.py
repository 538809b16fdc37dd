"""Read Weka's ARFF. SciPy's reader takes neither text attributes nor sparse rows."""

from collections.abc import Iterator
from pathlib import Path

from qa_gate.errors import InputError
from qa_gate.patterns import regex

ARFF_DATA = regex(r"(?im)^[ \t]*@data\b")
_ARFF_ATTRIBUTE = regex(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")
_ARFF_VALUE = regex(r"""(?:^|,)\s*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^,%]*))""")


def arff_rows(lines: list[str], data_line: int, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The header and then each row, with their line numbers."""
    attributes = filter(None, map(_ARFF_ATTRIBUTE.match, lines[:data_line]))
    names = ["".join(attribute.groups("")) for attribute in attributes]
    yield data_line, names
    for number, line in enumerate(map(str.strip, lines[data_line:]), data_line + 1):
        if line.startswith("%"):
            continue
        cells = ["".join(groups) for groups in _ARFF_VALUE.findall(line.strip("{}"))]
        if line.startswith("{"):
            pairs, cells = filter(str.strip, cells), ["0"] * len(names)
            try:
                for index, value in (pair.split(maxsplit=1) for pair in pairs):
                    cells[int(index)] = value
            except (ValueError, IndexError):
                mend = "write it as {index value, ...}, counting attributes from 0"
                raise InputError(f"{path}:{number}: a sparse row is damaged; {mend}") from None
        yield number, cells
