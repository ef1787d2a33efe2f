"""A corpus under an aligner. Each result is worked out when asked for, a shard at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from smt.align.joint import JointModel
from smt.align.links import Links
from smt.align.posteriors import Posteriors
from smt.aligner.alignment import Alignment, Link
from smt.aligner.both_ways import BothWays
from smt.aligner.dictionary import MIN_COUNT, MIN_STRENGTH, Entry, extract_dictionary
from smt.aligner.pharaoh import format_links
from smt.aligner.rules import Rule
from smt.aligner.sides import Side, one_sentence
from smt.base.arrays import Doubles
from smt.base.errors import InputError
from smt.formats.pairs import Bitext
from smt.text.corpus import Corpus

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Everything between two lines and their links."""

    source: Side
    target: Side
    model: JointModel | BothWays
    rule: Rule

    def align(self, source: str, target: str) -> Alignment:
        (left, x), (right, y) = self.source.read(source), self.target.read(target)
        (((links, score),),) = self.model.posteriors(one_sentence(x), one_sentence(y), self.results)
        return Alignment(left, right, links, score)

    def results(self, p: Posteriors) -> Iterator[tuple[tuple[Link, ...], float]]:
        """Each pair's links and score. They become Python objects only as they are read."""
        links = self.rule(p)
        return zip(_by_pair(links), _pair_scores(p).tolist(), strict=True)


@dataclass(frozen=True, eq=False, repr=False)
class AlignedText:
    """A sequence of `Alignment`s, with quicker ways to whatever is wanted of them all."""

    pipeline: Pipeline
    _lines: Bitext | None
    source: Corpus
    target: Corpus

    @property
    def lines(self) -> Bitext:
        """Both sides as they were typed."""
        if self._lines is None:
            raise InputError("this needs the text as it was typed; leave keep_text on")
        return self._lines

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, index: int) -> Alignment:
        return self.pipeline.align(self.lines.source[index], self.lines.target[index])

    def __iter__(self) -> Iterator[Alignment]:
        left, right = self.pipeline.source, self.pipeline.target
        results = chain.from_iterable(self._shards(self.pipeline.results))
        for source, target, result in zip(*self.lines.sides, results, strict=True):
            yield Alignment(left.read(source)[0], right.read(target)[0], *result)

    def __repr__(self) -> str:
        return f"<AlignedText of {len(self):,} pairs>"

    def links(self) -> Links:
        """Every link, in flat arrays."""
        return Links.join(self._shards(self.pipeline.rule))

    def printed(self) -> Iterator[bytes]:
        """Lines of `i-j` links, many at a time."""
        return self._shards(lambda p: format_links(self.pipeline.rule(p)))

    def scores(self) -> Doubles:
        """Each pair's score."""
        return np.concatenate(list(self._shards(_pair_scores)))

    def dictionary(
        self, min_count: int = MIN_COUNT, min_strength: float = MIN_STRENGTH
    ) -> list[Entry]:
        """The pairs of words that are often linked, the commonest source word first."""
        shards = self._shards(self.pipeline.rule)
        return extract_dictionary(self.source, self.target, shards, min_count, min_strength)

    def _shards(self, use: Callable[[Posteriors], Result]) -> Iterator[Result]:
        return self.pipeline.model.posteriors(self.source, self.target, use)


def _pair_scores(p: Posteriors) -> Doubles:
    return np.where(p.grids.offsets[1:] > p.grids.offsets[:-1], p.scores, -np.inf)


def _by_pair(links: Links) -> Iterator[tuple[Link, ...]]:
    for start, end in pairwise(links.offsets.tolist()):
        yield tuple(map(Link, *(column[start:end].tolist() for column in links[1:])))
