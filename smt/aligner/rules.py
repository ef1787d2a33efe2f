"""From a model's posteriors to links.

Going *forward*, each target word takes its likeliest source word, unless NULL is likelier. Going
*backward*, each source word takes a target word. Either way the source index comes first.
"""

from dataclasses import dataclass

import numpy as np

from smt.align.grid import Grids
from smt.align.links import Links
from smt.align.posteriors import THRESHOLD, Posteriors, links_above
from smt.align.symmetrize import HEURISTICS, symmetrize
from smt.base.arrays import Floats, row_of_each
from smt.base.errors import InputError, require_range
from smt.base.jit import kernel, step

RULES = ("posterior", "forward", "backward", *HEURISTICS)


@dataclass(frozen=True)
class Rule:
    """One of RULES, and the confidence that a link must pass."""

    name: str = "posterior"
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.name not in RULES:
            raise InputError(f"the links must be one of {', '.join(RULES)}, not {self.name}")
        if self.threshold is not None:
            require_range("the threshold", self.threshold, 0, 1)

    def __call__(self, p: Posteriors) -> Links:
        if self.name == "posterior":
            threshold = THRESHOLD if self.threshold is None else float(self.threshold)
            return links_above(p.grids, p.confidence, threshold)
        links = self._from_directions(p)
        return links.where(links.confidence > self.threshold) if self.threshold else links

    def _from_directions(self, p: Posteriors) -> Links:
        if self.name in HEURISTICS:
            links = symmetrize(_likeliest(p, "forward"), _likeliest(p, "backward"), self.name)
            return links._replace(confidence=_at_links(p.grids, p.confidence, links))
        return _likeliest(p, self.name)


def _likeliest(p: Posteriors, direction: str) -> Links:
    is_forward = direction == "forward"
    winners = _winners(p.grids, p.forward if is_forward else p.backward, is_forward)
    return links_above(p.grids, winners, 0.0)


def _at_links(grids: Grids, cells: Floats, links: Links) -> Floats:
    pair = row_of_each(links.offsets)
    places = grids.offsets[pair] + links.source * grids.columns.lengths[pair] + links.target
    return np.minimum(cells[places], 1)


@kernel
def _winners(grids: Grids, cells: Floats, by_column: bool) -> Floats:
    """The cells, with zero in all but the one that wins each row or column."""
    winners = np.zeros(grids.offsets[-1], np.float32)
    for pair in range(len(grids.offsets) - 1):
        first, last = grids.offsets[pair], grids.offsets[pair + 1]
        width = grids.columns.offsets[pair + 1] - grids.columns.offsets[pair]
        if first == last:
            continue
        for start in range(first, first + width) if by_column else range(first, last, width):
            end, stride = (last, width) if by_column else (start + width, 1)
            _keep_winner(cells, start, end, stride, winners)
    return winners


@step
def _keep_winner(cells: Floats, start: int, end: int, stride: int, winners: Floats) -> None:
    best, null = start, 1.0
    for cell in range(start, end, stride):
        best = cell if cells[cell] > cells[best] else best
        null -= cells[cell]
    # NULL's share is known only to rounding, and in Model 1 it can tie with a word's.
    if cells[best] >= null - 1e-6:
        winners[best] = cells[best]
