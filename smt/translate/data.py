"""A translator's training text: read, checked, tokenised and cleaned."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smt.base import budget
from smt.base.arrays import Offsets
from smt.base.errors import InputError
from smt.base.storage import Record
from smt.formats.pairs import Bitext, Languages, Request
from smt.formats.reading import Parallel, read_bitext
from smt.text.corpus import Corpus
from smt.text.lines import Text
from smt.text.orthography import Orthography
from smt.text.packed import Lines
from smt.text.parallel import Cleaner
from smt.text.phrases import number_phrases
from smt.translate.dev import DevSet, Orthographies
from smt.translate.memory import Memory

Dev = tuple[Text, Text] | Parallel

# Without a dev set, this share of the pairs is held out: no more than is useful, and none at all
# if they would be too few to tune on.
_HELD_OUT_SHARE, _FEWEST_HELD_OUT, _MOST_HELD_OUT = 0.1, 50, 1000
_LONGEST_HELD_OUT = 60
# The memory that all of training may need, going only by the bytes of its text.
_GUESS_AT_LEAST, _GUESS_A_BYTE = 700 * budget.MB, 7


@dataclass(frozen=True)
class TrainingData:
    source: Corpus
    target: Corpus
    orthographies: Orthographies
    dev: DevSet | None
    held_out: Offsets  # The pairs that serve as `dev`, if none was given.
    account: Record
    memory: Memory

    @property
    def kept(self) -> Offsets:
        """The pairs that are not held out."""
        return np.delete(np.arange(len(self.source)), self.held_out)

    @property
    def nbytes(self) -> int:
        parts = self.source, self.target, self.memory, *self.orthographies
        return sum(part.nbytes for part in parts)

    def __str__(self) -> str:
        account = self.account
        text = f"{account['pairs']:,} sentence pairs, {Cleaner(Counter(account['left_out']))}"
        if (seen := account.get("dev_in_training")) is None:
            return text
        overlap = f"{seen:,} of {account['dev_pairs']:,} dev lines also occur in training"
        return f"{text}\n{overlap}{', which flatters the dev score' if seen else ''}"


def read_training_data(
    texts: tuple[Parallel, Text | None],
    dev: Dev | None,
    request: Request,
    pretokenized: bool,
    hold_out: np.random.Generator | None,
) -> TrainingData:
    text = read_bitext(*texts, request)
    cleaner = Cleaner(text.skipped)
    lines = usable_lines(text, "corpus", cleaner)
    dev_lines = None if dev is None else read_dev(dev, request, text.languages)
    guess = budget.Need(_GUESS_AT_LEAST + _GUESS_A_BYTE * text.size)
    budget.require_to_encode(text.size, not pretokenized, guess)
    memory = Memory.of(*lines, is_raw=not pretokenized)
    (reader, x), (writer, t) = (
        Orthography.train(side, language, pretokenized)
        for side, language in zip(lines, text.languages, strict=True)
    )
    rows = cleaner.alignable(x, t)
    if len(rows) == 0:
        raise InputError(f"the corpus has no pair fit to train on: {cleaner}")
    if len(rows) < len(x):
        x = x.take(rows).compact()
        t = t.take(rows).compact()

    held_out = _choose_held_out(x, hold_out) if hold_out and not dev else rows[:0]
    if len(held_out):
        dev_lines = list(lines[0].take(rows[held_out])), list(lines[1].take(rows[held_out]))
    dev_set = DevSet.of(*dev_lines, (reader, writer)) if dev_lines else None
    if dev_set:
        dev_set.check_direction((reader, writer), x.vocabulary, t.vocabulary)
    account: Record = {
        "pairs": len(x),
        "source_words": len(x.sentences.ids),
        "target_words": len(t.sentences.ids),
        "left_out": dict(+cleaner.left_out),
    }
    if dev_set and dev is not None:
        account |= {"dev_pairs": len(dev_set.source), "dev_in_training": dev_set.count_seen(x)}
    return TrainingData(x, t, (reader, writer), dev_set, held_out, account, memory)


def read_dev(dev: Dev, request: Request, languages: Languages) -> tuple[list[str], list[str]]:
    """Files that declare their languages are read in the direction of training."""
    is_two = isinstance(dev, tuple | list) and len(dev) == 2
    texts: Any = dev
    if not is_two or (isinstance(dev, list) and isinstance(dev[0], tuple)):
        texts = dev, None
    source, target = (
        asked or known for asked, known in zip(request.languages, languages, strict=True)
    )
    text = read_bitext(texts[0], texts[1], replace(request, languages=(source, target)))
    return dev_lines_of(text)


def dev_lines_of(text: Bitext) -> tuple[list[str], list[str]]:
    source, target = usable_lines(text, "dev set", Cleaner())
    return list(source), list(target)


def usable_lines(text: Bitext, role: str, cleaner: Cleaner) -> tuple[Lines, Lines]:
    left, right = cleaner.drop_empty(*text.sides)
    if not left:
        skipped = f"; {Cleaner(text.skipped)}" if text.skipped.total() else ""
        raise InputError(
            f"the {role} is empty: no pair of {text.name} has text on both sides{skipped}"
        )
    if all(map(str.__eq__, left, right, strict=True)):
        raise InputError(f"the two sides of the {role} are identical in {text.name}")
    return left, right


def _choose_held_out(source: Corpus, random: np.random.Generator) -> Offsets:
    """Only sentences that occur once: a repeat would teach the model to trust its memory."""
    ids, offsets = source.sentences
    numbers, _ = number_phrases(ids, offsets[:-1], offsets[1:])
    is_fit = (np.bincount(numbers)[numbers] == 1) & (np.diff(offsets) <= _LONGEST_HELD_OUT)
    count = min(int(_HELD_OUT_SHARE * len(source)), _MOST_HELD_OUT, int(is_fit.sum()))
    size = count if count >= _FEWEST_HELD_OUT else 0
    return np.sort(random.choice(np.flatnonzero(is_fit), size, replace=False))
