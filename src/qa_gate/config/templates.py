"""Read what ships in templates/: the files that `init` writes, and the reports' templates."""

from importlib.resources import files


def shipped_template(name: str) -> str:
    return (files("qa_gate.templates") / name).read_text("utf-8")
