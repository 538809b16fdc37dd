"""The kinds of file."""

from enum import StrEnum

MAX_SOURCE_BYTES = 2_000_000


class Kind(StrEnum):
    """Each value but the first is the reason shown for skipping a file."""

    CODE = "code"
    TEST = "test"
    EXAMPLE = "example"
    DOCS = "documentation"
    RECORD = "inspection record"
    SHIPPED_TEXT = "text that the product may use"
    GENERATED = "generated"
    VENDORED = "vendored"
    DEPENDENCIES = "dependency list"
    CONFIG = "configuration"
    DATA = "not code"
    UNKNOWN = "not a known kind of code"
    EXCLUDED = "excluded by the config"
    BINARY = "binary"
    MINIFIED = "minified"
    LFS = "Git LFS pointer"
    TOO_LARGE = "larger than 2 MB"
    UTF16 = "UTF-16 text"
    CR_LINES = "lines end in CR alone, so git sees only one"
    SYMLINK = "symbolic link"
    SUBMODULE = "submodule"
    CONFLICT = "unresolved conflict"
    MISSING = "its content is missing from the clone"

    @property
    def harmless(self) -> bool:
        """Whether the gate passes it unreviewed. Any other kind may be the product."""
        return self in (Kind.TEST, Kind.EXAMPLE, Kind.DOCS, Kind.RECORD, Kind.EXCLUDED)
