"""The aligner that users hold: it trains on text, saves, and aligns any other text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from smt.align import ibm
from smt.align.joint import JointModel
from smt.align.pairs import MAX_WORDS, paired
from smt.aligner.aligned import AlignedText, Pipeline
from smt.aligner.alignment import Alignment
from smt.aligner.both_ways import BothWays
from smt.aligner.dictionary import DictionaryLike, check_direction, read_dictionary, word_pairs
from smt.aligner.rules import Rule
from smt.aligner.sides import Side
from smt.base.errors import InputError
from smt.base.progress import log
from smt.base.saved import Saved
from smt.base.storage import Record
from smt.formats.pairs import Bitext, Request
from smt.formats.reading import Parallel, read_bitext
from smt.text.corpus import Corpus, Sentences
from smt.text.lines import Text
from smt.text.parallel import Cleaner

DEFAULT_METHOD = "joint"
METHODS = (DEFAULT_METHOD, *ibm.METHODS)

_TELLING_WORDS = 10  # Fewer of the other side's common words than this may be chance.


@dataclass(frozen=True, eq=False, repr=False)
class Aligner(Saved):
    """Immutable, and safe to share between threads.

    A text is a path or a list of lines. With no target, the source holds both sides: it is a
    file in any format, a folder, a list of those, or a list of (source, target) pairs.
    """

    KIND = "aligner"

    method: str
    _pipeline: Pipeline

    @classmethod
    def train(cls, source: Parallel, target: Text | None = None, **settings: Any) -> Self:
        """Learn from parallel text, with the settings of `train_and_align`."""
        return cls.train_and_align(source, target, **settings)[0]

    @classmethod
    def train_and_align(
        cls,
        source: Parallel,
        target: Text | None = None,
        *,
        method: str = DEFAULT_METHOD,
        pretokenized: bool = False,
        dictionary: DictionaryLike = (),
        source_language: str | None = None,
        target_language: str | None = None,
        links: str = Rule.name,
        threshold: float | None = None,
        columns: Sequence[str | int] | None = None,
        encoding: str = "utf-8",
        skip_long: bool = False,
        keep_text: bool = True,
    ) -> tuple[Self, AlignedText]:
        """An aligner, and its own training text under it, which is read only once.

        The last three settings are those of `align_all`.
        """
        if method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method}")
        rule, entries = Rule(links, threshold), read_dictionary(dictionary, encoding)
        request = Request(encoding, (source_language, target_language), columns, not pretokenized)
        lines = _read(source, target, request)
        source_language, target_language = request.languages if pretokenized else lines.languages
        left, x = Side.train(lines.source, source_language, pretokenized)
        right, y = Side.train(lines.target, target_language, pretokenized)
        x, y = _within_limit(x, y, skip_long)
        _describe(lines, x, y)
        kept = lines if keep_text else None
        del lines  # Before training, when memory is scarcest.
        prior = word_pairs(entries, left, right)
        check_direction(prior, x, y)
        pipeline = Pipeline(left, right, _train_model(x, y, method, prior), rule)
        return cls(method, pipeline), AlignedText(pipeline, kept, x, y)

    def align(self, source: str, target: str) -> Alignment:
        """Align two sentences."""
        if not (isinstance(source, str) and isinstance(target, str)):
            raise InputError("align takes two sentences as strings; for many, use align_all")
        return self._pipeline.align(source, target)

    def align_all(
        self,
        source: Parallel,
        target: Text | None = None,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        columns: Sequence[str | int] | None = None,
        encoding: str = "utf-8",
        skip_long: bool = False,
        keep_text: bool = True,
    ) -> AlignedText:
        """Align every pair of a text, on all threads.

        `skip_long` treats a pair past the length limit as empty, where it would be refused.
        Without `keep_text` there are only links, scores and a dictionary, in less memory.
        """
        left, right = self._pipeline.source, self._pipeline.target
        languages = (
            source_language or left.orthography.language,
            target_language or right.orthography.language,
        )
        lines = _read(source, target, Request(encoding, languages, columns, by_name=False))
        x, y = _within_limit(left.encode(lines.source), right.encode(lines.target), skip_long)
        crossed = left.familiarity(y) + right.familiarity(x)
        if crossed > max(2 * (left.familiarity(x) + right.familiarity(y)), _TELLING_WORDS):
            raise InputError("the source and target are swapped from those the aligner learnt from")
        return AlignedText(self._pipeline, lines if keep_text else None, x, y)

    def using(
        self, links: str | None = None, threshold: float | None = None, pretokenized: bool = False
    ) -> Self:
        """The same model with another rule for its links, or for text that is already split."""
        p = self._pipeline
        if links is not None or threshold is not None:
            p = replace(p, rule=Rule(links or p.rule.name, threshold))
        if pretokenized:
            p = replace(p, source=p.source.pretokenized(), target=p.target.pretokenized())
        return replace(self, _pipeline=p)

    def __repr__(self) -> str:
        return f"<Aligner: {self.method} model, {self._pipeline.rule.name} links>"

    def to_record(self) -> Record:
        p = self._pipeline
        return {
            "method": self.method,
            "source": p.source.to_record(),
            "target": p.target.to_record(),
            "model": p.model.to_record(),
            "links": p.rule.name,
            "threshold": p.rule.threshold,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        kind = JointModel if record["method"] == DEFAULT_METHOD else BothWays
        left, right = Side.from_record(record["source"]), Side.from_record(record["target"])
        rule = Rule(record["links"], record["threshold"])
        return cls(record["method"], Pipeline(left, right, kind.from_record(record["model"]), rule))


def _read(source: Parallel, target: Text | None, request: Request) -> Bitext:
    lines = read_bitext(source, target, request)
    if skipped := +lines.skipped:
        log.info("Entries that are not pairs: %s", Cleaner(skipped))
    return lines


def _train_model(
    source: Corpus, target: Corpus, method: str, dictionary: list[tuple[str, str]]
) -> JointModel | BothWays:
    if method == DEFAULT_METHOD:
        return JointModel.train(source, target, dictionary)
    return BothWays.train(source, target, method, dictionary)


def _within_limit(source: Corpus, target: Corpus, skip_long: bool) -> tuple[Corpus, Corpus]:
    return paired(_emptied(source), _emptied(target)) if skip_long else paired(source, target)


def _emptied(corpus: Corpus) -> Corpus:
    """The corpus with nothing in place of each sentence that is too long."""
    (ids, offsets), is_long = corpus.sentences, corpus.sentences.lengths > MAX_WORDS
    if not is_long.any():
        return corpus
    ends = np.where(is_long, offsets[:-1], offsets[1:])
    return Corpus(Sentences.cut_from(ids, offsets[:-1], ends), corpus.vocabulary)


def _describe(lines: Bitext, source: Corpus, target: Corpus) -> None:
    empty = np.count_nonzero((source.sentences.lengths == 0) | (target.sentences.lengths == 0))
    left_out = f"; left out {empty:,} with an empty side" if empty else ""
    log.info("Training on %s pairs%s", f"{len(source) - empty:,}", left_out)
    if len(source) > empty and all(map(str.__eq__, *lines.sides)):
        log.warning("The source and the target are identical; was one file given twice?")
