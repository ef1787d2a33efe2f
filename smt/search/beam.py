"""Beam search over a batch: its settings, its memory, and the derivations that come out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Ids, Offsets, offsets_of
from smt.base.errors import InputError, require_range
from smt.base.jit import kernel, step
from smt.options import Options, Spans
from smt.search.choices import Weights, rank_options
from smt.search.coverage import NO_GROUP, Chart, estimate_stretches
from smt.search.nbest import LINK, Paths, find_paths
from smt.search.priors import Reading
from smt.search.stacks import CANDIDATE, HYPOTHESIS, NONE, SLOT, Model, Workspace, search_sentence

MAX_BEAM = 20_000
MAX_NBEST = 10_000
MAX_WORDS = 10_000  # In one sentence.
# Memory grows with these products, by about a gigabyte at each limit.
MAX_BEAM_WORDS = 20_000_000
MAX_NBEST_WORDS = 1_000_000

_MOST_ROOM = 1 << 24
_MARGIN_GROWTH = 1.8
_JUMP_DREAD = 1.0  # Nats that a jump still to come is expected to cost beyond its own score.


class TooLargeError(InputError):
    """A sentence is past the limits of the search, at this beam and size of list."""


class Derivations(NamedTuple):
    """Sentence k has derivations lists[k]:lists[k + 1], best first.

    Derivation d takes steps offsets[d]:offsets[d + 1], in the order of the hidden words.
    """

    lists: Offsets
    scores: Doubles
    offsets: Offsets
    steps: Ids  # [steps, 3]: start, end, option


class Lattice(NamedTuple):
    """One sentence's hypotheses, the choices that they name, and the best complete one."""

    hypotheses: Array
    ranked: Array
    goal: int


class Problem(NamedTuple):
    """A batch of sentences, and all that scores their derivations."""

    spans: Spans
    options: Options
    readings: Sequence[Reading]  # One for each prior.
    weights: Weights


@dataclass(frozen=True)
class BeamSearch:
    """How hard to look.

    `beam` hypotheses are tried for each number of words covered, and `options` for each span.
    One that trails the best by more than `margin` (in the priors' nats) is dropped.
    """

    beam: int = 200
    options: int = 50
    margin: float = math.inf

    def __post_init__(self) -> None:
        require_range("the beam", self.beam, 1, MAX_BEAM)
        require_range("the number of options", self.options, 1, MAX_BEAM)
        require_range("the margin", self.margin, 0, math.inf)

    def with_beam(self, beam: int | None) -> BeamSearch:
        """With another beam. The margin follows it, so that one number sets the effort."""
        if beam is None:
            return self
        require_range("the beam", beam, 1, MAX_BEAM)
        margin = self.margin + _MARGIN_GROWTH * math.log(beam / self.beam)
        return BeamSearch(beam, self.options, max(margin, 0))

    def run(self, problem: Problem, n: int) -> Derivations:
        """The n best derivations with distinct outputs."""
        spans, options = problem.spans, problem.options
        model, work = self._set_up(problem, n)
        room = _room(spans, n)
        while room <= _MOST_ROOM:
            counts, scores, lengths, steps = _search(model, work, spans, options.hidden, n, room)
            if counts.min(initial=0) != NONE:
                return Derivations(offsets_of(counts), scores, offsets_of(lengths), steps)
            room *= 4
        raise TooLargeError(f"too many derivations say the same to list {n:,}; ask for fewer")

    def lattices(self, problem: Problem, n: int, order: Iterable[int]) -> Iterator[Lattice | None]:
        """For some sentences in turn, all that `run` would pick from, or None."""
        spans, options = problem.spans, problem.options
        model, work = self._set_up(problem, n)
        for k in order:
            one = spans._replace(lengths=spans.lengths[k : k + 1], offsets=spans.offsets[k : k + 2])
            work = work._replace(hypotheses=_hypotheses(self.beam, one.lengths[0]))
            counts, *_ = _search(model, work, one, options.hidden, 1, _room(one, 1))
            goal = int(work.survivors[0])
            yield Lattice(work.hypotheses, model.choices.ranked, goal) if counts[0] else None

    def _set_up(self, problem: Problem, n: int) -> tuple[Model, Workspace]:
        spans, options, readings, weights = problem
        require_range("the size of an n-best list", n, 1, MAX_NBEST)
        longest = int(spans.lengths.max(initial=0))
        require_words(longest, MAX_WORDS)
        require_words(longest, MAX_BEAM_WORDS // self.beam, f" at a beam of {self.beam:,}")
        require_words(longest, MAX_NBEST_WORDS // n, f" for a list of {n:,}")
        if len(options.turns) not in (0, len(options.features)):
            raise InputError("a channel must score the turns of every option, or of none")
        nat = math.hypot(*weights.priors)
        # Alternatives lie below the best, so a list needs more room than the best alone.
        margin = (self.margin + math.log(n)) * nat if nat else math.inf
        ranking = rank_options(options, readings, weights, self.options)
        model = Model(*ranking, weights.jumps, self.beam, margin, len(options.turns) > 0)
        is_jump = np.arange(len(weights.jumps)) != len(weights.jumps) // 2
        jumps = weights.jumps - _JUMP_DREAD * weights.priors.sum() * is_jump
        return model, _workspace(spans, self.beam, jumps)


def _room(spans: Spans, n: int) -> int:
    """A first guess at the links that n paths need. For one path it is always enough."""
    return 4 * n * (int(spans.lengths.max(initial=0)) + 1)


def require_words(words: int, limit: int, setting: str = "") -> None:
    if words > limit:
        raise TooLargeError(f"a sentence has {words:,} words; the limit{setting} is {limit:,}")


def _workspace(spans: Spans, beam: int, jumps: Doubles) -> Workspace:
    """Room for the worst case. Most of it is never touched, and so never takes memory."""
    length, limit = int(spans.lengths.max(initial=0)), len(jumps) // 2
    widths = np.bincount(spans.ends - spans.starts, minlength=2)
    ring = 1 << (len(widths) - 1).bit_length()
    capacity = beam * (np.count_nonzero(widths) * min(limit + 1, length) + 1) + 1
    groups = np.empty((length + 1, len(widths)), np.int32)
    return Workspace(
        chart=Chart(groups, np.empty((length + 1, limit + 1)), np.empty(length + 1), jumps),
        hypotheses=_hypotheses(beam, length),
        candidates=np.empty((ring, capacity), CANDIDATE),
        queues=np.empty((ring, capacity), np.int64),
        waiting=np.empty(ring, np.int64),
        floors=np.empty(ring),
        table=np.zeros(4 * beam, SLOT),
        stamp=np.zeros(1, np.int64),
        slots=np.empty(beam, np.int64),
        survivors=np.empty(beam, np.int64),
    )


def _hypotheses(beam: int, length: int) -> Array:
    return np.empty(beam * int(length) + 2, HYPOTHESIS)


@kernel
def _search(
    model: Model, work: Workspace, spans: Spans, hidden: Ids, n: int, room: int
) -> tuple[Offsets, Doubles, Offsets, Ids]:
    """Derivations for each sentence; a count of NONE means that `room` was too little."""
    counts = np.zeros(len(spans.lengths), np.int64)
    scores, lengths = np.empty(n * len(counts)), np.empty(n * len(counts), np.int64)
    words = 0
    for length in spans.lengths:  # A kernel that calls `sum` imports SciPy when it is loaded.
        words += length
    steps = np.empty((n * words, 3), np.int32)
    seen = np.empty(2 * room if n > 1 else 0, np.uint64)
    paths = Paths(np.empty(room, LINK), np.empty(room, np.int64), seen, np.empty(n, np.int64))
    derivation = written = 0
    for sentence in range(len(counts)):
        _draw_chart(model, work.chart, spans, sentence)
        goal = search_sentence(model, work, spans.lengths[sentence])
        if goal == NONE:
            continue
        counts[sentence] = find_paths(work.hypotheses, model.choices.ranked, hidden, goal, paths)
        if counts[sentence] == NONE:
            break
        for first in paths.found[: counts[sentence]]:
            scores[derivation] = work.hypotheses[goal].score - paths.links[first].loss
            lengths[derivation] = _trace(model, work, paths.links, first, steps[written:])
            written += lengths[derivation]
            derivation += 1
    return counts, scores[:derivation], lengths[:derivation], steps[:written]


@step
def _draw_chart(model: Model, chart: Chart, spans: Spans, sentence: int) -> None:
    for start in range(spans.lengths[sentence]):
        for width in range(chart.groups.shape[1]):
            chart.groups[start, width] = NO_GROUP
    for span in range(spans.offsets[sentence], spans.offsets[sentence + 1]):
        group = spans.groups[span]
        if model.choices.groups[group] < model.choices.groups[group + 1]:
            chart.groups[spans.starts[span], spans.ends[span] - spans.starts[span]] = group
    estimate_stretches(chart, spans.lengths[sentence], model.choices.best)


@step
def _trace(model: Model, work: Workspace, links: Array, first: int, steps: Ids) -> int:
    count, at = 0, links[first].right
    while at != NONE:
        taken = work.hypotheses[links[at].hypothesis]
        steps[count, 0], steps[count, 1] = taken.start, taken.end
        steps[count, 2] = model.choices.ranked[taken.rank].option
        count, at = count + 1, links[at].right
    return count
