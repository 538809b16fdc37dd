"""A pre-merge quality gate. Programs call `qa_gate.api`."""

__version__ = "0.3.0"
