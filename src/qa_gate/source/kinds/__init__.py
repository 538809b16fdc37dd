"""What kind of file this is, and on what evidence."""

from qa_gate.source.kinds.content import content_kind, is_test
from qa_gate.source.kinds.kind import MAX_SOURCE_BYTES, Kind
from qa_gate.source.kinds.paths import PathRules, path_matcher

__all__ = ["MAX_SOURCE_BYTES", "Kind", "PathRules", "content_kind", "is_test", "path_matcher"]
