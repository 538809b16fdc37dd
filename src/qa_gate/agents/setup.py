"""Set a repository up for coding agents. Whatever its files already hold is kept."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from qa_gate.errors import InputError
from qa_gate.files import decode, read_bytes, shipped_template, write_atomically
from qa_gate.git.repository import Repository

_SERVER = {"type": "stdio", "command": "qa-gate", "args": ["mcp"]}
_HOOK = "qa-gate hook claude"
_HOOK_SECONDS = 300
"""The first run in a long history mines it."""
_IMPORT = "@AGENTS.md"


@dataclass(frozen=True)
class AgentSetup:
    written: tuple[str, ...]
    extended: tuple[str, ...]
    kept: tuple[str, ...]
    """Those that were set up already."""
    advice: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"Wrote {path}" for path in self.written]
        lines += [f"Added qa-gate to {path}" for path in self.extended]
        lines += [f"Kept {path}, which has qa-gate already" for path in self.kept]
        if self.written or self.extended:
            lines.append("Commit these files. Everyone who uses them needs qa-gate on their PATH.")
        return "\n".join([*lines, *self.advice])


def init_agents(folder: Path) -> AgentSetup:
    """If one file cannot be read, none is written."""
    repository = Repository(folder)
    root = repository.root
    if not repository.has_work_tree:
        raise InputError("This is a bare repository. Run `qa-gate init` in a clone with files.")
    edits: dict[str, Callable[[str], str]] = {
        "AGENTS.md": _with_section,
        ".mcp.json": lambda text: _edited_json(text, _add_server),
        ".claude/settings.json": lambda text: _edited_json(text, _add_hooks),
    }
    # Claude Code reads its own file, which may be a link to the shared one.
    if (root / "CLAUDE.md").resolve() != (root / "AGENTS.md").resolve():
        edits["CLAUDE.md"] = _with_import
    contents = {path: _edited(root, path, edit) for path, edit in edits.items()}
    changed = {path: content for path, content in contents.items() if content is not None}
    extended = tuple(path for path in changed if (root / path).exists())
    for path, content in changed.items():
        write_atomically(root / path, content, overwrite=True)
    advice = "The server needs the `mcp` extra: install qa-gate again as qa-gate[mcp], from git."
    return AgentSetup(
        written=tuple(path for path in changed if path not in extended),
        extended=extended,
        kept=tuple(path for path in edits if path not in changed),
        advice=() if find_spec("mcp") else (advice,),
    )


def _edited(root: Path, path: str, edit: Callable[[str], str]) -> bytes | None:
    """With the line endings that it had. None if it needs no change."""
    file = root / path
    if not file.resolve().is_relative_to(root):
        raise InputError(f"{path} is a link out of the repository. Nothing was changed.")
    text = decode(read_bytes(file), path) if file.exists() else ""
    try:
        edited = edit(text)
    except ValueError as error:
        raise InputError(f"{path}: {error}. Mend it, and run this again.") from None
    if edited == text:
        return None
    return (re.sub(r"\r?\n", "\r\n", edited) if "\r\n" in text else edited).encode()


def _with_section(text: str) -> str:
    has_it = re.search(r"(?m)^#+ qa-gate\s*$", text) or "Qa-Gate-Accept" in text
    return text if has_it else _appended(text, shipped_template("agents.md"))


def _with_import(text: str) -> str:
    return text if re.search(r"@(\./)?AGENTS\.md", text) else _appended(text, f"{_IMPORT}\n")


def _appended(text: str, more: str) -> str:
    if not text.strip():
        return more
    return text + ("\n" if text.endswith("\n") else "\n\n") + more


def _edited_json(text: str, add: Callable[[dict[str, Any]], bool]) -> str:
    settings = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("expected a JSON object")
    if not add(settings):
        return text
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Saving would lose one of the two."""
    keys = [key for key, _ in pairs]
    for key in keys:
        if keys.count(key) > 1:
            raise ValueError(f'the key "{key}" is there twice')
    return dict(pairs)


def _add_server(settings: dict[str, Any]) -> bool:
    servers = _part(settings, "mcpServers", dict)
    if "qa-gate" in servers:
        return False
    servers["qa-gate"] = _SERVER
    return True


def _add_hooks(settings: dict[str, Any]) -> bool:
    hooks = _part(settings, "hooks", dict)
    events = (_part(hooks, event, list) for event in ("SessionStart", "Stop"))
    lacking = [groups for groups in events if _HOOK not in json.dumps(groups)]
    for groups in lacking:
        groups.append({"hooks": [{"type": "command", "command": _HOOK, "timeout": _HOOK_SECONDS}]})
    return bool(lacking)


def _part(settings: dict[str, Any], key: str, kind: type) -> Any:
    if settings.get(key) is None:
        settings[key] = kind()
    if not isinstance(settings[key], kind):
        raise ValueError(f'"{key}" should be a JSON {"array" if kind is list else "object"}')
    return settings[key]
