"""A corpus under an aligner. Each result is worked out when asked for, a shard at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, pairwise, starmap

import numpy as np

from smt.align.joint import JointModel
from smt.align.links import Links
from smt.align.posteriors import Posteriors
from smt.aligner.alignment import Alignment, Link
from smt.aligner.both_ways import BothWays
from smt.aligner.chunks import Chunk, Encoded, chunks_of, encode, without_long
from smt.aligner.dictionary import MIN_COUNT, MIN_STRENGTH, Entry, extract_dictionary
from smt.aligner.pharaoh import format_links
from smt.aligner.rules import Rule
from smt.aligner.sides import Side, one_sentence
from smt.base import budget
from smt.base.arrays import Doubles
from smt.base.errors import InputError
from smt.base.parallel import use_threads
from smt.base.shards import map_shards
from smt.formats.pairs import Bitext
from smt.text.corpus import Corpus

_CHUNK = 300 * budget.MB  # What a thread needs to align one.


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Everything between two lines and their links."""

    source: Side
    target: Side
    model: JointModel | BothWays
    rule: Rule

    def align(self, source: str, target: str) -> Alignment:
        (left, x), (right, y) = self.source.read(source), self.target.read(target)
        (found,) = self.model.posteriors(one_sentence(x), one_sentence(y), self.results)
        return Alignment(left, right, *next(_by_pair(*found)))

    def results(self, p: Posteriors) -> tuple[Links, Doubles]:
        return self.rule(p), _pair_scores(p)

    def encode(self, chunk: Chunk) -> Encoded:
        return without_long(encode((self.source, self.target), chunk))

    def infer[Result](self, use: Callable[[Posteriors], Result], chunk: Chunk) -> list[Result]:
        """`use` of a chunk's posteriors, on one thread."""
        with use_threads(1):
            return list(self.model.posteriors(*self.encode(chunk), use, shards=2))


@dataclass(frozen=True, eq=False, repr=False)
class AlignedText:
    """A sequence of `Alignment`s, with quicker ways to whatever is wanted of them all."""

    pipeline: Pipeline
    _lines: Bitext | None
    _encoded: Encoded | None  # None for a large text, which is encoded a chunk at a time.

    @property
    def source(self) -> Corpus:
        return self._whole[0]

    @property
    def target(self) -> Corpus:
        return self._whole[1]

    @property
    def lines(self) -> Bitext:
        """Both sides as they were typed."""
        if self._lines is None:
            raise InputError("this needs the text as it was typed; leave keep_text on")
        return self._lines

    def __len__(self) -> int:
        return len(self._encoded[0] if self._encoded else self.lines)

    def __getitem__(self, index: int) -> Alignment:
        return self.pipeline.align(self.lines.source[index], self.lines.target[index])

    def __iter__(self) -> Iterator[Alignment]:
        left, right = self.pipeline.source, self.pipeline.target
        results = chain.from_iterable(starmap(_by_pair, self._shards(self.pipeline.results)))
        for source, target, result in zip(*self.lines.sides, results, strict=True):
            yield Alignment(left.read(source)[0], right.read(target)[0], *result)

    def __repr__(self) -> str:
        return f"<AlignedText of {len(self):,} pairs>"

    def links(self) -> Links:
        """Every link, in flat arrays."""
        return Links.join(self._shards(self.pipeline.rule))

    def printed(self) -> Iterator[bytes]:
        """Lines of `i-j` links, many at a time."""
        rule = self.pipeline.rule
        return self._shards(lambda p: format_links(rule(p)))

    def scores(self) -> Doubles:
        """Each pair's score."""
        return np.concatenate(list(self.scores_by_shard()))

    def scores_by_shard(self) -> Iterator[Doubles]:
        return self._shards(_pair_scores)

    def dictionary(
        self, min_count: int = MIN_COUNT, min_strength: float = MIN_STRENGTH
    ) -> list[Entry]:
        """The pairs of words that are often linked, the commonest source word first."""
        shards = self._shards(self.pipeline.rule)
        return extract_dictionary(self.source, self.target, shards, min_count, min_strength)

    @cached_property
    def _whole(self) -> Encoded:
        return self._encoded or self.pipeline.encode(self.lines.sides)

    def _shards[Result](self, use: Callable[[Posteriors], Result]) -> Iterator[Result]:
        with use_threads(budget.threads_for(budget.Need(_CHUNK, _CHUNK))):
            if self._encoded:
                results = self.pipeline.model.posteriors(*self._encoded, use)
            else:
                chunks = map_shards(partial(self.pipeline.infer, use), chunks_of(self.lines))
                results = chain.from_iterable(chunks)
            first = list(islice(results, 1))  # A map keeps the threads that it starts with.
        return chain(first, results)


def _pair_scores(p: Posteriors) -> Doubles:
    return np.where(p.grids.offsets[1:] > p.grids.offsets[:-1], p.scores, -np.inf)


def _by_pair(links: Links, scores: Doubles) -> Iterator[tuple[tuple[Link, ...], float]]:
    """Each pair's links and score. They become Python objects only as they are read."""
    for (start, end), score in zip(pairwise(links.offsets.tolist()), scores.tolist(), strict=True):
        yield (
            tuple(map(Link, *(column[start:end].tolist() for column in links[1:]), strict=True)),
            score,
        )
