"""Claude Code's hook: before the agent stops, tell it of each flag in its work, once.

It answers in JSON and always exits with 0, since Claude Code takes status 2 for "do not stop".
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qa_gate.errors import InputError, QaGateError
from qa_gate.files import read_bytes, write_atomically
from qa_gate.flags.work import open_flags
from qa_gate.git.work import Current
from qa_gate.history.project import Project
from qa_gate.report.flag_lines import flag_lines
from qa_gate.report.formats.quoting import as_data, with_notice

_MOST_IN_A_ROW = 3
"""Each new edit of a flagged line is a new flag, so raising each once does not end a loop."""
_MOST_FLAGS = 10
"""At a time. The next stop raises the others."""
_ASK = (
    "qa-gate flagged these edits. Mend each, or if it is meant, tell the user why and put that "
    "reason in its trailer when you commit. You will not be told again.\n"
)


@dataclass
class _Memory:
    """Of one work tree."""

    raised: list[str] = field(default_factory=list)
    in_a_row: int = 0
    start: str | None = None
    """HEAD when the session began."""


def claude_hook(event: bytes, cache_dir: Path | None = None) -> str:
    """The answer to a `SessionStart` or a `Stop` event. It is empty if there is nothing to say."""
    try:
        answer = _answer(_parsed(event), cache_dir)
    except QaGateError as error:
        answer = {"systemMessage": f"qa-gate did not check this work: {error}"}
    return json.dumps(answer) if answer else ""


def _parsed(event: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(facts := json.loads(event), dict):
            return facts
    raise InputError("the hook's input is not the JSON object that Claude Code sends.")


def _answer(event: dict[str, Any], cache_dir: Path | None) -> dict[str, str]:
    project = Project.open(str(event.get("cwd") or "."), cache_dir=cache_dir)
    repository = project.repository
    name = hashlib.sha256(bytes(repository.root)).hexdigest()[:16]
    file = (cache_dir or repository.git_dir / "qa-gate") / f"raised-{name}.json"
    memory = _recalled(file)
    if event.get("hook_event_name") == "SessionStart":
        if event.get("source") not in ("resume", "compact"):
            memory.start = repository.find("HEAD")
            _remember(memory, file)
        return {}
    flags, warnings = open_flags(project, Current(memory.start or "HEAD~"))
    if not event.get("stop_hook_active"):
        # An edit that was mended and is made again deserves to be raised again.
        memory.raised = [flag.id for flag in flags if flag.id in memory.raised]
        memory.in_a_row = 0
    new = [flag for flag in flags if flag.id not in memory.raised][:_MOST_FLAGS]
    if memory.in_a_row >= _MOST_IN_A_ROW:
        return {}
    memory.raised += [flag.id for flag in new]
    memory.in_a_row += 1 if new else 0
    _remember(memory, file)
    if not new:
        return {}
    notes = "".join(f"{warning}\n" for warning in warnings)
    reason = with_notice(_ASK + flag_lines(new, as_data) + notes)
    return {"decision": "block", "reason": reason}


def _recalled(file: Path) -> _Memory:
    with suppress(QaGateError, ValueError, TypeError):
        return _Memory(**json.loads(read_bytes(file)))
    return _Memory()


def _remember(memory: _Memory, file: Path) -> None:
    """If this fails, nothing is raised: it would be raised again at every stop."""
    write_atomically(file, json.dumps(asdict(memory)).encode(), overwrite=True)
