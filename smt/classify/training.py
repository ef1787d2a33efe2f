"""From a frame and its labels to a trained model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from smt.base.arrays import Doubles, Offsets
from smt.base.errors import InputError
from smt.base.progress import log
from smt.base.storage import Record
from smt.channels.product import Block
from smt.classify.columns import Column
from smt.classify.design import Design
from smt.classify.factors import Factor, bind, train_naive_bayes
from smt.classify.frame import Frame
from smt.classify.groups import columns_from_record, columns_to_record
from smt.classify.labels import one_hot
from smt.classify.loglinear import train_log_linear
from smt.classify.settings import Settings
from smt.classify.tuning import MIN_ROWS, tune
from smt.estimation import estimate
from smt.model.noisy_channel import NoisyChannel

_EM_STEPS = 10
_FEW_LABELS: dict[str, Any] = {"weighting": "log-tfidf", "smoothing": 0.02}
_LONG_TEXT = 200  # Characters in a row.


@dataclass(frozen=True, eq=False)
class Trained:
    """The encoders of the columns, and the NoisyChannel that takes their blocks."""

    columns: list[Column]
    model: NoisyChannel
    sizes: Doubles  # How many rows each label had.
    settings: Settings
    discriminative: bool
    held_out_accuracy: float | None = None  # In cross-validation, if there was any.

    @classmethod
    def train(
        cls,
        design: Design,
        labels: list[str],
        truth: Offsets,
        fixed: Mapping[str, Any],
        discriminative: bool,
        may_tune: bool,
    ) -> Self:
        """`truth` is each row's label, or -1. `fixed` holds the settings that the user gave."""
        settings, weights, accuracy = _starting_settings(fixed, discriminative), None, None
        if may_tune and (truth >= 0).sum() >= MIN_ROWS:
            _, accuracy, settings, weights = tune(
                design, labels, truth, settings, fixed, discriminative
            )
        elif may_tune and not discriminative and _needs_weighting(design, truth):
            settings = replace(settings, **(_FEW_LABELS | dict(fixed)))
        columns, blocks = design.encode(settings)
        kinds, known = list(design.kinds.values()), np.flatnonzero(truth >= 0)
        labelled = blocks if len(known) == len(truth) else [block.take(known) for block in blocks]
        shares = one_hot(truth[known], len(labels))
        if len(known) < len(truth):
            fate = "are left out" if discriminative else "join in by EM"
            log.info("Rows with no label (%d) %s", len(truth) - len(known), fate)
        if discriminative:
            model = train_log_linear(kinds, labelled, labels, shares, settings)
        else:
            train = partial(train_naive_bayes, kinds, settings=settings, weights=weights)
            model = train(labelled, labels, shares)
            if len(known) < len(truth):
                model, shares = _with_unlabelled(model, train, blocks, truth)
        return cls(columns, model, shares.sum(axis=0), settings, discriminative, accuracy)

    @property
    def labels(self) -> list[str]:
        return list(self.model.channel.labels)

    def encode(self, frame: Frame) -> list[Block]:
        return [column.encode(frame) for column in self.columns]

    def updated(self, frame: Frame, labels: list[str], truth: Offsets) -> Self:
        """With the counts of more rows. `labels` includes ours."""
        if self.discriminative or self.settings.channel == "ngram":
            raise InputError("only naive Bayes can learn in parts; call fit with all the rows")
        if (truth < 0).any():
            raise InputError("partial_fit needs a label for every row")
        places = np.array([labels.index(label) for label in self.labels])
        shares = one_hot(truth, len(labels))
        columns = [column.grown(frame) for column in self.columns]
        factors = []
        for column, old in zip(columns, self.model.channel.factors, strict=True):
            block = column.encode(frame)
            new = Factor.train(column.kind, block, labels, shares, self.settings, old.weighting)
            factors.append(new.plus(old, places))
        sizes = shares.sum(axis=0)
        sizes[places] += self.sizes
        model = bind(estimate(sizes), factors, self.model.channel.weights)
        return replace(self, columns=columns, model=model, sizes=sizes)

    def with_prior(self, prior: Sequence[float]) -> Self:
        """For data in which the labels have these shares."""
        shares = np.array(prior, np.float64)
        if self.discriminative:  # Its bias holds more than the labels' frequencies.
            shares *= list(self.model.prior.values()) / estimate(np.maximum(self.sizes, 1))
        channel = self.model.channel
        return replace(self, model=bind(estimate(shares), channel.factors, channel.weights))

    def to_record(self) -> Record:
        return {
            "labels": self.labels,
            "prior": np.array(list(self.model.prior.values())),
            "sizes": self.sizes,
            **columns_to_record(self.columns, self.model.channel.factors),
            "weights": self.model.channel.weights,
            "settings": asdict(self.settings),
            "discriminative": self.discriminative,
            "held_out_accuracy": self.held_out_accuracy,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        columns, factors = columns_from_record(record, record["labels"])
        return cls(
            columns,
            bind(record["prior"], factors, record["weights"]),
            record["sizes"],
            Settings(**record["settings"]),
            record["discriminative"],
            record["held_out_accuracy"],
        )


def _with_unlabelled(
    model: NoisyChannel, train: Callable[..., NoisyChannel], blocks: list[Block], truth: Offsets
) -> tuple[NoisyChannel, Doubles]:
    """EM, in which rows with no label are shared out by their posteriors. Also the last shares."""
    labels, hidden = model.channel.labels, np.flatnonzero(truth < 0)
    shares, unlabelled = one_hot(truth, len(labels)), [block.take(hidden) for block in blocks]
    for _ in range(_EM_STEPS):
        shares[hidden] = model.score_labels(unlabelled).posteriors
        model = train(blocks, labels, shares)
    return model, shares


def _needs_weighting(design: Design, truth: Offsets) -> bool:
    """On a few long texts, or under EM, raw counts give every row to the wordiest label."""
    return bool((truth < 0).any()) or design.characters > _LONG_TEXT * len(truth)


def _starting_settings(fixed: Mapping[str, Any], discriminative: bool) -> Settings:
    if discriminative:
        if "channel" in fixed or "smoothing" in fixed:
            raise InputError("a discriminative model takes a penalty, not a channel or smoothing")
        return replace(Settings(weighting="entropy-idf", penalty=0.1), **fixed)
    if "penalty" in fixed:
        raise InputError("only a discriminative model takes a penalty")
    if fixed.get("channel") == "bernoulli":
        return replace(Settings(**fixed), weighting="presence")
    return replace(
        Settings(features="chars:3" if fixed.get("channel") == "ngram" else "words"), **fixed
    )
