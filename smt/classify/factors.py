"""The M-step: a channel for each column, from rows that are shared out among the labels.

`shares[row, t]` is 1 for a row's own label, or the posterior P(t | x) if its label is hidden.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from smt.base.arrays import Doubles, Offsets
from smt.base.errors import InputError
from smt.base.storage import Record
from smt.channels.counts import CountChannel, LinearChannel
from smt.channels.gaussian import GaussianChannel
from smt.channels.languages import NgramChannel
from smt.channels.product import Block, ProductChannel
from smt.classify.settings import Settings
from smt.classify.weighting import Weighting
from smt.estimation import estimate
from smt.model.noisy_channel import NoisyChannel
from smt.text.terms import Terms

UNWEIGHTED = Weighting("counts")

_TYPES: dict[str, Any] = {
    "counts": CountChannel,
    "gaussian": GaussianChannel,
    "linear": LinearChannel,
    "ngram": NgramChannel,
}


@dataclass(frozen=True, eq=False)
class Factor:
    """One column's channel, and the weighting that its counts go through first."""

    channel: Any
    weighting: Weighting = UNWEIGHTED

    @classmethod
    def train(
        cls,
        kind: str,
        block: Block,
        labels: Sequence[str],
        shares: Doubles,
        settings: Settings,
        earlier: Weighting = UNWEIGHTED,
    ) -> Self:
        values = block.values
        if not block.present.all():
            values, shares = values[np.flatnonzero(block.present)], shares[block.present]
        if kind == "number":
            return cls(GaussianChannel.train(labels, values, shares, settings.variance_smoothing))
        if kind == "category":
            smoothing = settings.category_smoothing
            return cls(CountChannel.train(labels, values, shares, "multinomial", smoothing))
        if settings.channel == "ngram":
            if kind != "text":
                raise InputError("an ngram channel needs text, not counts")
            order = Terms.parse(settings.features).longest
            return cls(NgramChannel.train(labels, values, shares, order))
        name = "presence" if settings.channel == "bernoulli" else settings.weighting
        weighting = Weighting.learn(name, values, shares).after(earlier)
        how = settings.channel, settings.smoothing
        return cls(CountChannel.train(labels, weighting.apply(values), shares, *how), weighting)

    @property
    def labels(self) -> Sequence[str]:
        return self.channel.labels

    def log_likelihoods(self, observed: Any) -> Doubles:
        is_column = isinstance(self.channel, LinearChannel) and observed.ndim == 1
        observed = observed[:, None] if is_column else self.weighting.apply(observed)
        return self.channel.log_likelihoods(observed)

    def plus(self, earlier: Factor, places: Offsets) -> Factor:
        """With the counts of an earlier factor, whose labels are ours at `places`."""
        return Factor(self.channel.plus(earlier.channel, places), self.weighting)

    def to_record(self) -> Record:
        return {
            "type": next(name for name, type_ in _TYPES.items() if type(self.channel) is type_),
            "channel": self.channel.to_record(),
            "weighting": self.weighting.name,
            "scales": self.weighting.scales,
        }

    @classmethod
    def from_record(cls, labels: Sequence[str], record: Record) -> Self:
        if record["type"] == "ngram":
            return cls(NgramChannel.from_record(labels, record["channel"]))
        channel = _TYPES[record["type"]](labels, **record["channel"])
        return cls(channel, Weighting(record["weighting"], record["scales"]))


def train_naive_bayes(
    kinds: Sequence[str],
    blocks: Sequence[Block],
    labels: Sequence[str],
    shares: Doubles,
    settings: Settings,
    weights: Doubles | None = None,
) -> NoisyChannel:
    """The counted prior, and the product of a channel for each column."""
    factors = [
        Factor.train(kind, block, labels, shares, settings)
        for kind, block in zip(kinds, blocks, strict=True)
    ]
    return bind(estimate(shares.sum(axis=0)), factors, weights)


def bind(prior: Doubles, factors: list[Factor], weights: Doubles | None = None) -> NoisyChannel:
    labels = factors[0].labels
    channel = ProductChannel(labels, factors, np.ones(len(factors)) if weights is None else weights)
    return NoisyChannel(dict(zip(labels, prior.tolist(), strict=True)), channel)
