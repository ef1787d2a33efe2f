"""Columns that are independent given the label: log P(x | t) = Σ w_c log P(x_c | t).

A missing cell is summed out, and so drops out of the product. Unit weights w give naive Bayes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Flags, Offsets


class Block(NamedTuple):
    """One column of a batch, in the form that its channel takes."""

    values: Any  # An array or a sparse matrix, with an entry even for a missing cell.
    present: Flags

    def take(self, rows: Offsets) -> Block:
        return Block(self.values[rows], self.present[rows])


@dataclass(eq=False)
class ProductChannel:
    labels: Sequence[str]
    factors: list[Any]  # A channel over the same labels for each column.
    weights: Doubles

    def log_likelihoods(self, observed: Sequence[Block]) -> Doubles:
        total = np.zeros((len(observed[0].present), len(self.labels)))
        for factor, weight, block in zip(self.factors, self.weights, observed, strict=True):
            total += weight * score_block(factor, block)
        return total


def score_block(channel: Any, block: Block) -> Doubles:
    """log P(cell | t) as [rows, labels]; zero for a missing cell."""
    if block.present.all():
        return channel.log_likelihoods(block.values)
    if not block.present.any():
        return np.zeros((len(block.present), len(channel.labels)))
    return np.where(block.present[:, None], channel.log_likelihoods(block.values), 0.0)
