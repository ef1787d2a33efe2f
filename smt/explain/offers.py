"""Every option that the search had for one sentence."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from smt.base.arrays import Array, Doubles, take_rows
from smt.explain.parts import SpanOptions
from smt.lm.scoring import score_sentences
from smt.model.hypothesis import Hypothesis
from smt.model.noisy_channel import NoisyChannel
from smt.model.sequences import spell
from smt.text.corpus import Sentences
from smt.text.orthography import Span

Phrase = tuple[str, ...]

LISTED = 5  # Options shown for a span.


class Offers:
    """Options are numbered as in `proposals`.

    They are ranked by `model`, which searched them and has no whole-sentence features, but scored
    by the final `weights`.
    """

    def __init__(
        self,
        model: NoisyChannel,
        weights: Mapping[str, float],
        words: list[str],
        surfaces: list[str],
    ) -> None:
        self.model, self.words, self.surfaces = model, words, surfaces
        self.weights = {name: weights[name] for name in model.decoder.feature_names}
        self.proposals, self.readings, _ = model.decoder.prepare([words])
        self.options = options = self.proposals.options
        hidden = spell(self.proposals, options.hidden)
        self.phrases = [tuple(hidden[a:b]) for a, b in pairwise(options.offsets.tolist())]
        self.channel_scores = self._channel_scores(weights)
        self._estimates = self._channel_scores(model.weights)
        for name, (arcs, ids) in self.readings.items():
            alone = score_sentences(arcs, Sentences(ids, options.offsets), start=False, end=False)
            alone[alone == -np.inf] = 0  # As in the search: context may yet make it possible.
            self._estimates += model.weights[name] * alone
        spans = zip(*(column.tolist() for column in self.proposals.spans[2:]), strict=True)
        self.ranked: dict[Span, list[int]] = {(a, b): self._rank(g) for a, b, g in sorted(spans)}
        """Each span's possible options, in the order in which the search tries them."""

    def source(self, start: int, end: int) -> str:
        return " ".join(self.surfaces[start:end])

    def prior_scores(self, derivations: Array) -> Doubles:
        """The weighted sum of the priors for each row of options, [derivation, step]."""
        tokens, offsets = take_rows(self.options.offsets, derivations.ravel())
        offsets = offsets[:: derivations.shape[1]].copy()
        scores = [
            self.weights[name] * score_sentences(arcs, Sentences(ids[tokens], offsets))
            for name, (arcs, ids) in self.readings.items()
        ]
        return np.sum(scores, axis=0)

    def hidden_words(self) -> set[str]:
        return {word for row in self.ranked.values() for o in row for word in self.phrases[o]}

    def taken_by(self, guess: Hypothesis) -> list[int] | None:
        """The option behind each step, unless a step is not among ours."""
        taken = []
        for step in guess.steps:
            said = guess.words[step.first : step.last]
            rivals = self.ranked.get((step.start, step.end), [])
            if not (same := [option for option in rivals if self.phrases[option] == said]):
                return None
            taken.append(same[0])
        return taken

    def listing(self) -> Iterator[SpanOptions]:
        for span, row in self.ranked.items():
            best = ((" ".join(self.phrases[o]), float(self._estimates[o])) for o in row[:LISTED])
            yield SpanOptions(*span, self.source(*span), len(row), tuple(best))

    def _channel_scores(self, weights: Mapping[str, float]) -> Doubles:
        columns = np.array([weights[name] for name in self.model.channel.feature_names])
        with np.errstate(invalid="ignore"):
            return (self.options.features * columns).sum(axis=1)

    def _rank(self, group: int) -> list[int]:
        options = np.arange(*self.options.groups[group : group + 2])
        options = options[np.isfinite(self._estimates[options])]
        return options[np.argsort(-self._estimates[options], kind="stable")].tolist()
