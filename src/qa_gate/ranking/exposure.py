"""What in a change calls for a review, whatever its score."""

from collections.abc import Iterable
from dataclasses import dataclass

from qa_gate.change.product import hidden_paths
from qa_gate.change.scope import Scope
from qa_gate.config import Config
from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import Ranking


@dataclass(frozen=True)
class Exposure:
    """Each field but `flags` holds changed paths."""

    product: tuple[str, ...] = ()
    """Changes that may alter the product."""
    unranked: tuple[str, ...] = ()
    """Those of them that have no unit."""
    hidden: tuple[str, ...] = ()
    """Code that was ranked at the base, and no longer can be."""
    critical: tuple[str, ...] = ()
    flagged: tuple[str, ...] = ()
    """Those that `flags` point at."""
    unmeasured: tuple[str, ...] = ()
    """Code that no coverage report measures, if the config asks an inspection of untested code."""
    flags: tuple[Flag, ...] = ()
    """Those for which the config asks an inspection, and that no reviewer has accepted."""

    @property
    def always_read(self) -> tuple[str, ...]:
        return (*self.critical, *self.hidden, *self.flagged, *self.unmeasured, *self.unranked)


def exposure_of(scope: Scope, ranking: Ranking, config: Config) -> Exposure:
    if scope.range.base is None:
        return Exposure()
    old_paths = {file.path: file.file.old_path for file in scope.change.files}

    def wanted(paths: Iterable[str]) -> tuple[str, ...]:
        """A file that is renamed out of the wanted paths is still their change."""
        return tuple(
            p for p in sorted(set(paths)) if scope.wanted(p) or scope.wanted(old_paths.get(p, p))
        )

    product, ranked = wanted(scope.product), {file.path for file in ranking.files}
    gated = tuple(flag for flag in ranking.flags if flag.needs_a_reviewer(config.flags.inspect))
    return Exposure(
        product=product,
        unranked=tuple(path for path in product if path not in ranked),
        hidden=wanted(hidden_paths(scope.change)),
        critical=wanted(file.path for file in scope.change.matching(config.paths.critical)),
        flagged=wanted(flag.path for flag in gated if flag.path in old_paths),
        flags=gated,
        unmeasured=ranking.unmeasured if "untested" in config.flags.inspect else (),
    )
