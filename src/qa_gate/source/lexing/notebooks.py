"""The code cells of a Jupyter notebook, on the lines that they have in its JSON."""

import json
import re

from qa_gate.patterns import regex

_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
# Any other string is matched too, so that a key inside one is never taken for a key.
_SOURCE = regex(rb'"source"\s*+:\s*+(?P<cell>\[(?:\s*+%b\s*+,?)*+\s*+\]|%b)|%b' % ((_STRING,) * 3))
# Jupyter indents a cell's lines by 4, and Colab by 8. Outputs stand deeper.
_CELL_LINE = regex(rb"^(?: {4}| {8})(%b),?\r?$|^[^\n\0]+" % _STRING, re.MULTILINE)
_MAGIC = regex(r"^(\s*)((?:\w+ *= *)?[%!][%A-Za-z.].*)")


def code_cells(content: bytes) -> bytes:
    """As many lines as the file has. If it is no notebook that we can read, they are its own."""
    try:
        cells = [cell for cell in json.loads(content)["cells"] if "source" in cell]
        sources = [match for match in _SOURCE.finditer(content) if match["cell"]]
        code = {json.dumps(cell["source"]) for cell in cells if cell["cell_type"] == "code"}
        lines, line, position = [b""] * (content.count(b"\n") + 1), 0, 0
        for source in (s for s in sources if json.dumps(json.loads(s["cell"])) in code):
            for text in re.compile(_STRING).finditer(content, *source.span("cell")):
                line, position = line + content.count(b"\n", position, text.start()), text.start()
                lines[line] = _joined(lines[line], _decoded(text[0]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return content
    return b"\n".join(lines)


def cell_lines(fragment: bytes) -> bytes:
    """A guess from indentation, for a diff's fragments, which do not show their cell's type."""
    return _CELL_LINE.sub(lambda line: _decoded(line[1]) if line[1] else b"", fragment)


def _joined(before: bytes, text: bytes) -> bytes:
    """A lone CR ends a comment, but starts no line."""
    return before + b"\r" + text if before else text


def _decoded(string: bytes) -> bytes:
    try:
        text: str = json.loads(string)
    except ValueError:
        return string
    # `%time` and `!ls` are not Python, but they are code.
    text = _MAGIC.sub(lambda magic: magic[1] + json.dumps(magic[2]), text.rstrip("\r\n"))
    return text.replace("\n", "\r").replace("\0", "\1").encode(errors="replace")
