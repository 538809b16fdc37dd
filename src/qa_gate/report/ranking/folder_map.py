"""The map of risk by folder. A page passes it to map.html.j2 as `folder_map`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from qa_gate.ranking.result import RankedFile, Ranking

_MOST_TILES = 30
_LEAST_RISK_TO_OPEN = 0.05


@dataclass(frozen=True)
class _Tile:
    """A folder on the map. Its box is left, top, width and height, in percent."""

    folder: str
    files: int
    risk_share: float
    effort_share: float
    box: tuple[float, float, float, float]
    heat: int
    """The strength of its colour, in percent: up to where text on it stays legible."""

    @property
    def label(self) -> str:
        """A small tile has no room for a long path."""
        *parents, name, _ = self.folder.split("/")
        return f"…/{name}/" if parents and self.risk_share < 0.06 else self.folder


def map_of(ranking: Ranking) -> list[_Tile]:
    return _tiles(_folders(ranking.files), ranking.effort)


def _risk(files: Sequence[RankedFile]) -> float:
    return sum(file.risk_share for file in files)


def _tiles(folders: dict[str, list[RankedFile]], effort: int) -> list[_Tile]:
    groups = [group for group in folders.items() if _risk(group[1]) > 0]
    groups.sort(key=lambda group: -_risk(group[1]))
    boxes = _boxes([_risk(files) for _, files in groups], 0, 0, 100, 100)
    shares = [(_risk(files), sum(file.effort for file in files) / effort) for _, files in groups]
    # Against the whole, long and harmless files would give every other tile the full colour.
    usual = sum(risk * risk / cost for risk, cost in shares)
    return [
        _Tile(folder, len(files), risk, cost, box, heat=round(min(55, 30 * risk / cost / usual)))
        for (folder, files), (risk, cost), box in zip(groups, shares, boxes, strict=True)
    ]


def _folders(files: Sequence[RankedFile]) -> dict[str, list[RankedFile]]:
    """Open the riskiest folders into their sub-folders, for as long as the map has room."""
    closed = {"": list(files)}
    done: dict[str, list[RankedFile]] = {}
    while closed:
        folder = max(closed, key=lambda name: _risk(closed[name]))
        inside = closed.pop(folder)
        children = defaultdict(list)
        for file in inside:
            children[file.path[: file.path.find("/", len(folder)) + 1] or folder].append(file)
        crowded = len(done) + len(closed) + len(children) > _MOST_TILES
        if folder and len(children) > 1 and (crowded or _risk(inside) < _LEAST_RISK_TO_OPEN):
            done[folder] = inside
            continue
        if folder in children:
            done[folder or "./"] = children.pop(folder)
        closed.update(children)
    return done


def _boxes(
    weights: list[float], left: float, top: float, width: float, height: float
) -> Iterator[tuple[float, float, float, float]]:
    """A treemap: halve the weights, cut the longer side to match, and repeat in each part."""
    if len(weights) < 2:
        yield from [(left, top, width, height)] * len(weights)
        return
    sums = list(accumulate(weights))
    cut = min(range(1, len(weights)), key=lambda cut: abs(sums[cut - 1] - sums[-1] / 2))
    share = sums[cut - 1] / sums[-1]
    if width > height:
        yield from _boxes(weights[:cut], left, top, width * share, height)
        yield from _boxes(weights[cut:], left + width * share, top, width * (1 - share), height)
    else:
        yield from _boxes(weights[:cut], left, top, width, height * share)
        yield from _boxes(weights[cut:], left, top + height * share, width, height * (1 - share))
