"""A file as statements inside statements, which look the same in every language."""

from qa_gate.source.statements.reading import root_of
from qa_gate.source.statements.statement import Phrase, Statement

__all__ = ["Phrase", "Statement", "root_of"]
