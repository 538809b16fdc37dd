"""A migration, going forward, drops or empties a table or a column."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag
from qa_gate.flags.tables import pattern, table
from qa_gate.source.kinds import Kind


def destroyed_data(changed: Changed) -> Iterator[Flag]:
    is_migration = pattern(table("destroys_data/migrations")["paths"]).search
    own = (f for f in changed.change.files if not f.kind.harmless and f.kind is not Kind.VENDORED)
    if migrations := [file for file in own if is_migration(file.path)]:
        from qa_gate.flags.destroys_data.drops import new_drops

        yield from new_drops(migrations)
