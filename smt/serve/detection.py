"""Which of the served languages a text is in: naive Bayes over the spelling of the models' words.

A vocabulary lists its commonest words first, so counting ever longer beginnings of it weighs
words roughly as Zipf's law would.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smt.classify.classifier import Classifier
from smt.serve.models import Pair
from smt.text.vocabulary import FIRST_WORD, Vocabulary

SAMPLE_CHARACTERS = 500  # Of a text: enough to tell.

_BEGINNINGS = (100, 200, 400, 800, 1_600, 3_200, 6_400)


class Detection(NamedTuple):
    language: str
    confidence: float  # From 0 to 100.


class Detector:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        texts, labels = list[str](), list[str]()
        for pair in pairs:
            model = pair.translator.model
            sides = (pair.source, model.channel.observed), (pair.target, model.channel.hidden)
            for language, vocabulary in sides:
                texts += _samples(vocabulary)
                labels += [language.code] * len(_BEGINNINGS)
        self._codes = list(dict.fromkeys(labels))
        self._letters = set(filter(str.isalpha, "".join(texts).lower()))
        self._classifier = Classifier(
            channel="multinomial", features="chars:1-4", smoothing=0.1, priors="uniform"
        )
        if len(self._codes) > 1:
            self._classifier.fit(texts, labels)

    def detect(self, texts: Sequence[str]) -> list[Detection]:
        """Every language, likeliest first. Letters that no model has seen lower the confidence."""
        sample = " ".join(texts)[:SAMPLE_CHARACTERS]
        letters = list(filter(str.isalpha, sample.lower()))
        familiar = sum(letter in self._letters for letter in letters) / max(len(letters), 1)
        shares = dict.fromkeys(self._codes, 1.0)
        if familiar and len(self._codes) > 1:
            scores = self._classifier.scores([sample])
            shares = dict(zip(scores.labels, scores.posteriors[0].tolist(), strict=True))
        ranked = sorted(shares, key=lambda code: -shares[code])
        return [Detection(code, round(100 * familiar * shares[code], 1)) for code in ranked]


def _samples(vocabulary: Vocabulary) -> list[str]:
    words = vocabulary.spell(np.arange(len(vocabulary))[FIRST_WORD:][: _BEGINNINGS[-1]])
    return [" ".join(words[:count]) for count in _BEGINNINGS]
