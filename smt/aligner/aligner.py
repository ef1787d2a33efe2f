"""The aligner that users hold: it trains on text, saves, and aligns any other text."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from smt.align import costs, ibm
from smt.align.joint import JointModel
from smt.aligner.aligned import AlignedText, Pipeline
from smt.aligner.alignment import Alignment
from smt.aligner.both_ways import BothWays
from smt.aligner.chunks import Encoded, chunks_of, is_large, refuse_long_pairs, without_long
from smt.aligner.dictionary import DictionaryLike, check_direction, read_dictionary, word_pairs
from smt.aligner.rules import Rule
from smt.aligner.sides import Side
from smt.base import budget
from smt.base.errors import InputError, require_range
from smt.base.progress import log
from smt.base.saved import Saved
from smt.base.storage import Record
from smt.formats.pairs import Bitext, Request
from smt.formats.reading import Parallel, read_arriving, read_bitext
from smt.text.corpus import Corpus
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
        sample: int = costs.SAMPLE,
        skip_long: bool = False,
        keep_text: bool = True,
    ) -> tuple[Self, AlignedText]:
        """An aligner, and its own training text under it, which is read only once.

        It trains on at most `sample` of the pairs. The last two settings are those of `align_all`.
        """
        if method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method}")
        require_range("the sample", sample, 1, math.inf)
        rule, entries = Rule(links, threshold), read_dictionary(dictionary, encoding)
        request = Request(encoding, (source_language, target_language), columns, not pretokenized)
        lines = _read(source, target, request)
        source_language, target_language = request.languages if pretokenized else lines.languages
        chosen = _sample_of(lines, sample)
        budget.require_to_encode(chosen.size, not pretokenized, costs.guessed_need(chosen.size))
        left, x = Side.train(chosen.source, source_language, pretokenized)
        right, y = Side.train(chosen.target, target_language, pretokenized)
        if not skip_long:
            refuse_long_pairs((left, right), lines)
        x, y = without_long((x, y))
        _describe(chosen, x, y)
        is_whole = chosen is lines
        kept = lines if keep_text or not is_whole else None
        del lines, chosen  # Before training, when memory is scarcest.
        prior = word_pairs(entries, left, right)
        check_direction(prior, x, y)
        with budget.holding(sum(p.nbytes for p in (x, y, left.orthography, right.orthography))):
            pipeline = Pipeline(left, right, _train_model(x, y, method, prior), rule)
        return cls(method, pipeline), AlignedText(pipeline, kept, (x, y) if is_whole else None)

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
        A large text waits in the work folder and is aligned a chunk at a time.
        """
        request = self._request(source_language, target_language, columns, encoding)
        return self._aligned(_read(source, target, request), 0, skip_long, keep_text)

    def align_arriving(
        self,
        stream: io.BufferedIOBase,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        columns: Sequence[str | int] | None = None,
        encoding: str = "utf-8",
        skip_long: bool = False,
        keep_text: bool = True,
    ) -> Iterator[AlignedText]:
        """`align_all` of whatever `source ||| target` lines have arrived, again and again."""
        request, before = self._request(source_language, target_language, columns, encoding), 0
        for lines in read_arriving(stream, request):
            yield self._aligned(_said(lines), before, skip_long, keep_text)
            before += len(lines)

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

    def _request(
        self,
        source: str | None,
        target: str | None,
        columns: Sequence[str | int] | None,
        encoding: str,
    ) -> Request:
        left, right = self._pipeline.source.orthography, self._pipeline.target.orthography
        languages = source or left.language, target or right.language
        return Request(encoding, languages, columns, by_name=False)

    def _aligned(self, lines: Bitext, before: int, skip_long: bool, keep_text: bool) -> AlignedText:
        """`before` is the number of pairs that came before these."""
        p = self._pipeline
        if not skip_long:
            refuse_long_pairs((p.source, p.target), lines, before)
        encoded = p.encode(next(chunks_of(lines)) if is_large(lines) else lines.sides)
        if before == 0:
            _check_order(p.source, p.target, encoded)
        if is_large(lines):
            return AlignedText(p, lines, None)
        return AlignedText(p, lines if keep_text else None, encoded)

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
    return _said(read_bitext(source, target, request))


def _said(lines: Bitext) -> Bitext:
    if skipped := +lines.skipped:
        log.info("Entries that are not pairs: %s", Cleaner(skipped))
    return lines


def _train_model(
    source: Corpus, target: Corpus, method: str, dictionary: list[tuple[str, str]]
) -> JointModel | BothWays:
    need = costs.training_need(source, target, is_ibm=method != DEFAULT_METHOD)
    with budget.room_for(need) as shelf:
        if method == DEFAULT_METHOD:
            return JointModel.train(source, target, dictionary, shelf)
        return BothWays.train(source, target, method, dictionary)


def _sample_of(lines: Bitext, most: int) -> Bitext:
    if len(lines) <= most:
        return lines
    log.info("Sampling %s of %s pairs", f"{most:,}", f"{len(lines):,}")
    rows = costs.sample_rows(len(lines), most)
    return replace(lines, source=lines.source.take(rows), target=lines.target.take(rows))


def _check_order(left: Side, right: Side, text: Encoded) -> None:
    x, y = text
    crossed = left.familiarity(y) + right.familiarity(x)
    if crossed > max(2 * (left.familiarity(x) + right.familiarity(y)), _TELLING_WORDS):
        raise InputError("the source and target are swapped from those the aligner learnt from")


def _describe(lines: Bitext, source: Corpus, target: Corpus) -> None:
    empty = np.count_nonzero((source.sentences.lengths == 0) | (target.sentences.lengths == 0))
    left_out = f"; left out {empty:,} with an empty side" if empty else ""
    log.info("Training on %s pairs%s", f"{len(source) - empty:,}", left_out)
    if len(source) > empty and all(map(str.__eq__, *lines.sides, strict=True)):
        log.warning("The source and the target are identical; was one file given twice?")
