"""Held-out pairs, to tune on and to report a score on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.errors import InputError
from smt.base.progress import log
from smt.base.storage import Record
from smt.metrics import evaluate
from smt.model.noisy_channel import NoisyChannel
from smt.text.corpus import Corpus
from smt.text.orthography import Orthography
from smt.text.parallel import Cleaner
from smt.text.phrases import number_phrases
from smt.text.vocabulary import UNKNOWN, Vocabulary
from smt.translate.translator import Translator

Orthographies = tuple[Orthography, Orthography]

_LINES_TO_CHECK = 200


@dataclass(frozen=True)
class DevSet:
    """The lines as written, and as the model sees them."""

    source_lines: list[str]
    target_lines: list[str]
    source: Corpus
    target: Corpus

    @classmethod
    def of(cls, source: list[str], target: list[str], orthographies: Orthographies) -> Self:
        x, t, cleaner = orthographies[0].encode(source), orthographies[1].encode(target), Cleaner()
        rows = cleaner.alignable(x, t)
        if len(rows) == 0:
            raise InputError(f"the dev set has no pair fit to use: {cleaner}")
        kept = rows.tolist()
        return cls([source[k] for k in kept], [target[k] for k in kept], x.take(rows), t.take(rows))

    def check_direction(
        self, orthographies: Orthographies, source: Vocabulary, target: Vocabulary
    ) -> None:
        """Refuse a dev set whose words are better known to the opposite sides."""

        def known(*texts: list[str]) -> float:
            return sum(map(_share_known, orthographies, (source, target), texts, strict=True))

        lines = self.source_lines, self.target_lines
        if known(*reversed(lines)) > known(*lines) + 0.2:
            raise InputError(
                "the dev set's source and target look swapped: give them in the same order as the "
                "training files"
            )

    def count_seen(self, training: Corpus) -> int:
        """How many of our source lines occur in training, token for token."""
        (ids, offsets), size = training.then(self.source).sentences, len(training)
        numbers, _ = number_phrases(ids, offsets[:-1], offsets[1:])
        return int(np.isin(numbers[size:], numbers[:size]).sum())

    def score(self, model: NoisyChannel, orthographies: Orthographies) -> Record:
        """The model's BLEU and chrF, as `smt evaluate` would give them."""
        output = list(Translator(model, *orthographies).texts(self.source_lines))
        side = orthographies[1]
        texts = output, self.target_lines
        scores = evaluate(*texts, pretokenized=side.pretokenized, language=side.language)
        return {"dev_pairs": len(output), "dev_bleu": scores.bleu, "dev_chrf": scores.chrf}


def announce(report: Record) -> None:
    if "dev_bleu" in report:
        figures = report["dev_bleu"], report["dev_chrf"], f"{report['dev_pairs']:,}"
        log.info("Dev BLEU %.1f, chrF %.1f, on %s pairs", *figures)


def _share_known(orthography: Orthography, vocabulary: Vocabulary, lines: list[str]) -> float:
    ids = orthography.encode(lines[:_LINES_TO_CHECK]).under(vocabulary).sentences.ids
    return float(np.count_nonzero(ids != UNKNOWN) / max(len(ids), 1))
