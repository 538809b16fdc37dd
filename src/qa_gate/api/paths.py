"""Turn paths as people type them into the repository's own."""

from pathlib import Path

from qa_gate.history.repository import Repository


def from_top(repository: Repository, path: str, folder: Path = Path()) -> str:
    """Paths are typed from the current folder, as for git."""
    if not repository.has_work_tree:
        return path
    # Only the folder is resolved: the file itself may be a link.
    typed = folder / path
    typed = typed.resolve() if typed.is_dir() else typed.parent.resolve() / typed.name
    root = repository.root
    return typed.relative_to(root).as_posix() if typed.is_relative_to(root) else path
