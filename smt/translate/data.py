"""A translator's training text: read, checked, tokenised and cleaned."""

from dataclasses import dataclass

import numpy as np

from smt.base.arrays import Offsets
from smt.base.errors import InputError
from smt.base.progress import log
from smt.base.storage import Record
from smt.text.corpus import Corpus
from smt.text.languages import language_of
from smt.text.lines import Text, name_of
from smt.text.orthography import Orthography
from smt.text.parallel import Cleaner, read_parallel
from smt.text.phrases import number_phrases
from smt.translate.dev import DevSet, Orthographies

# Without a dev set, this share of the pairs is held out: no more than is useful, and none at all
# if they would be too few to tune on.
_HELD_OUT_SHARE, _FEWEST_HELD_OUT, _MOST_HELD_OUT = 0.1, 50, 1000
_LONGEST_HELD_OUT = 60


@dataclass(frozen=True)
class TrainingData:
    source: Corpus
    target: Corpus
    orthographies: Orthographies
    dev: DevSet | None
    held_out: Offsets  # The pairs that serve as `dev`, if none was given.
    account: Record


def read_training_data(
    texts: tuple[Text, Text],
    dev: tuple[Text, Text] | None,
    languages: tuple[str | None, str | None],
    pretokenized: bool,
    encoding: str,
    hold_out: np.random.Generator | None,
) -> TrainingData:
    cleaner = Cleaner()
    lines = read_pairs(*texts, encoding, "corpus", cleaner)
    dev_lines = dev and read_pairs(*dev, encoding, "dev set", Cleaner())
    (reader, x), (writer, t) = (
        Orthography.train(side, language or language_of(text), pretokenized)
        for side, language, text in zip(lines, languages, texts, strict=True)
    )
    rows = cleaner.alignable(x, t)
    if len(rows) == 0:
        raise InputError(f"the corpus has no pair fit to train on: {cleaner}")
    if len(rows) < len(x):
        x, t = x.take(rows).compact(), t.take(rows).compact()
    log.info("%s sentence pairs, %s", f"{len(x):,}", cleaner)

    held_out = _choose_held_out(x, hold_out) if hold_out and not dev else rows[:0]
    if len(held_out):
        dev_lines = [lines[0][k] for k in rows[held_out]], [lines[1][k] for k in rows[held_out]]
    dev_set = DevSet.of(*dev_lines, (reader, writer)) if dev_lines else None
    if dev_set:
        dev_set.check_direction((reader, writer), x.vocabulary, t.vocabulary)
    account = {
        "pairs": len(x),
        "source_words": len(x.sentences.ids),
        "target_words": len(t.sentences.ids),
        "left_out": dict(+cleaner.left_out),
    }
    return TrainingData(x, t, (reader, writer), dev_set, held_out, account)


def read_pairs(
    source: Text, target: Text, encoding: str, role: str, cleaner: Cleaner
) -> tuple[list[str], list[str]]:
    names = f"{name_of(source, 'the source')} and {name_of(target, 'the target')}"
    left, right = cleaner.drop_empty(*read_parallel(source, target, encoding))
    if not left:
        raise InputError(f"the {role} is empty: no line has text in both {names}")
    if left == right:
        raise InputError(f"the two sides of the {role} are identical: {names} hold the same text")
    return left, right


def _choose_held_out(source: Corpus, random: np.random.Generator) -> Offsets:
    """Only sentences that occur once: a repeat would teach the model to trust its memory."""
    ids, offsets = source.sentences
    numbers, _ = number_phrases(ids, offsets[:-1], offsets[1:])
    is_fit = (np.bincount(numbers)[numbers] == 1) & (np.diff(offsets) <= _LONGEST_HELD_OUT)
    count = min(int(_HELD_OUT_SHARE * len(source)), _MOST_HELD_OUT, int(is_fit.sum()))
    size = count if count >= _FEWEST_HELD_OUT else 0
    return np.sort(random.choice(np.flatnonzero(is_fit), size, replace=False))
