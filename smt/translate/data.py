"""A translator's training text: read, checked, tokenised and cleaned."""

from dataclasses import dataclass

from smt.base.errors import InputError
from smt.base.progress import log
from smt.base.storage import Record
from smt.text.corpus import Corpus
from smt.text.languages import language_of
from smt.text.lines import Text, name_of
from smt.text.orthography import Orthography
from smt.text.parallel import Cleaner, read_parallel
from smt.text.vocabulary import UNKNOWN

_LINES_TO_CHECK = 200


@dataclass(frozen=True)
class TrainingData:
    source: Corpus
    target: Corpus
    orthographies: tuple[Orthography, Orthography]
    dev: tuple[list[str], list[str]] | None
    account: Record


def read_training_data(
    source: Text,
    target: Text,
    dev: tuple[Text, Text] | None,
    languages: tuple[str | None, str | None],
    pretokenized: bool,
    encoding: str,
) -> TrainingData:
    cleaner = Cleaner()
    source_lines, target_lines = _read_pairs(source, target, encoding, cleaner, "corpus")
    dev_lines = _read_pairs(*dev, encoding, Cleaner(), "dev set") if dev else None
    reader, x = Orthography.train(source_lines, languages[0] or language_of(source), pretokenized)
    writer, t = Orthography.train(target_lines, languages[1] or language_of(target), pretokenized)
    x, t = cleaner.drop_unalignable(x, t)
    if len(x) == 0:
        raise InputError(f"the corpus has no pair fit to train on: {cleaner}")
    log.info("%s sentence pairs, %s", f"{len(x):,}", cleaner)
    account = {
        "pairs": len(x),
        "source_words": len(x.sentences.ids),
        "target_words": len(t.sentences.ids),
        "left_out": dict(+cleaner.left_out),
    }
    data = TrainingData(x, t, (reader, writer), dev_lines, account)
    if dev_lines:
        _check_direction(data, *dev_lines)
    return data


def _read_pairs(
    source: Text, target: Text, encoding: str, cleaner: Cleaner, role: str
) -> tuple[list[str], list[str]]:
    names = f"{name_of(source, 'the source')} and {name_of(target, 'the target')}"
    left, right = cleaner.drop_empty(*read_parallel(source, target, encoding))
    if not left:
        raise InputError(f"the {role} is empty: no line has text in both {names}")
    if left == right:
        raise InputError(f"the two sides of the {role} are identical: {names} hold the same text")
    return left, right


def _check_direction(data: TrainingData, source: list[str], target: list[str]) -> None:
    """Refuse a dev set whose words are better known to the opposite sides."""
    sides = list(zip(data.orthographies, (data.source, data.target), strict=True))

    def known(*texts: list[str]) -> float:
        return sum(_share_known(*side, lines) for side, lines in zip(sides, texts, strict=True))

    if known(target, source) > known(source, target) + 0.2:
        raise InputError(
            "the dev set's source and target look swapped: give them in the same order as the "
            "training files"
        )


def _share_known(orthography: Orthography, corpus: Corpus, lines: list[str]) -> float:
    ids = orthography.encode(lines[:_LINES_TO_CHECK]).under(corpus.vocabulary).sentences.ids
    return float((ids != UNKNOWN).sum() / max(len(ids), 1))
