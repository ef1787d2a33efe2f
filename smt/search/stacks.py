"""The beam search proper: one stack of hypotheses for each number of observed words covered.

Hypotheses with the same coverage and last position are *siblings*: the same spans extend them at
the same cost. Siblings (best first) by one span's choices (best first) form a grid, and cube
pruning (Huang and Chiang 2007) walks each grid outwards from its corner. A grid cell waits as a
*candidate* under an estimate, and the priors score it in context only when it is popped.
Hypotheses that no continuation can tell apart are recombined; the losers stay on as *rivals*,
from which n-best lists are made.
"""

from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Offsets
from smt.base.bits import home_slot, mix, next_slot
from smt.base.jit import step
from smt.options import BACKWARD, ENTER, FORWARD, LEAVE, MONOTONE, SWAP, orientation
from smt.search.choices import Choices
from smt.search.coverage import NO_GROUP, Chart, cover, free_run, future_score
from smt.search.heap import entry, heapify, index_of, pop, priority_of, push, replace
from smt.search.priors import Scorer, first_state, score_choice, score_end

NONE = -1

HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),
        ("outlook", "f8"),  # The score plus an estimate for all that remains.
        ("state", "i8"),  # The prior's.
        ("class_state", "i8"),
        ("window", "u8"),
        ("gap", "i4"),
        ("start", "i4"),  # The last span.
        ("end", "i4"),
        ("rank", "i4"),  # The last choice.
        ("previous", "i4"),
        ("sibling", "i4"),  # The next best with this coverage and end.
        ("rival", "i4"),  # The next of those recombined with this one.
    ],
    align=True,
)
CANDIDATE = np.dtype(
    [
        ("future", "f8"),
        ("window", "u8"),
        ("gap", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("previous", "i4"),
        ("rank", "i4"),
        ("group", "i4"),
    ]
)
# A slot of a hash table that is emptied by changing the stamp.
SLOT = np.dtype([("key", "u8"), ("stamp", "i4"), ("hypothesis", "i4")])


class Model(NamedTuple):
    """What does not change during a batch."""

    choices: Choices
    prior: Scorer
    classes: Scorer
    jumps: Doubles  # The weighted score of each jump from -limit to limit.
    beam: int
    margin: float
    scores_turns: bool


class Workspace(NamedTuple):
    """One thread's scratch space. Stack k waits in row k of a ring of 2^m queues."""

    chart: Chart
    hypotheses: Array
    candidates: Array  # [ring, capacity]
    queues: Offsets  # [ring, capacity], heaps of candidates
    waiting: Offsets  # [ring], the size of each queue
    floors: Doubles  # [ring], the estimate below which a candidate is not worth queueing
    table: Array
    stamp: Offsets  # [1]
    slots: Offsets  # [beam], the table slots that the current stack fills
    survivors: Offsets  # [beam]


@step
def search_sentence(model: Model, work: Workspace, length: int) -> int:
    """Fill the stacks. Returns the best complete hypothesis, or NONE if there is none."""
    for row in range(len(work.waiting)):
        work.waiting[row], work.floors[row] = 0, -np.inf
    _start(model, work.hypotheses[0], length)
    work.survivors[0], alive, used = 0, 1, 1
    for covered in range(length):
        for k in range(_link_siblings(work, alive)):
            _queue_extensions(model, work, length, covered, work.table[work.slots[k]].hypothesis)
        alive, used = _fill_stack(
            model, work, length, (covered + 1) & (len(work.waiting) - 1), used
        )
    return work.survivors[0] if alive and work.hypotheses[0].score > -np.inf else NONE


@step
def _start(model: Model, empty: Any, length: int) -> None:
    empty.score = empty.outlook = 0.0
    empty.state, empty.class_state = first_state(model.prior), first_state(model.classes)
    empty.gap, empty.window, empty.start, empty.end = 0, 0, -1, 0
    empty.rank = empty.previous = empty.rival = NONE
    if length == 0:
        empty.score += score_end(model.prior, empty.state)
        empty.score += score_end(model.classes, empty.class_state)


@step
def _link_siblings(work: Workspace, alive: int) -> int:
    """Chain the survivors into families, best first; `slots` then lists the heads."""
    heap = work.survivors
    for k in range(alive):
        heap[k] = entry(-work.hypotheses[heap[k]].outlook, heap[k])
    heapify(heap, alive)
    work.stamp[0] += 1
    families = 0
    while alive:
        index = index_of(heap[0])
        alive = pop(heap, alive)
        slot = _find(work, _position_key(work.hypotheses[index]))
        if work.table[slot].hypothesis == NONE:
            work.slots[families] = slot
            families += 1
        work.hypotheses[index].sibling = work.table[slot].hypothesis
        work.table[slot].hypothesis = index
    for k in range(families // 2):  # The best families first, so that the floors rise early.
        work.slots[k], work.slots[families - 1 - k] = work.slots[families - 1 - k], work.slots[k]
    return families


@step
def _queue_extensions(model: Model, work: Workspace, length: int, covered: int, index: int) -> None:
    """Queue the corner of the grid for each span that a family may cover next."""
    head, chart = work.hypotheses[index], work.chart
    limit, longest = len(chart.jumps) // 2, chart.groups.shape[1] - 1
    furthest = min(head.gap + max(limit - 1, 0), head.end + limit, length - 1)
    for start in range(head.gap, furthest + 1):
        room = min(free_run(head.gap, head.window, start, length), longest)
        if start > head.gap:
            room = min(room, head.gap + limit - start)
        for width in range(1, room + 1):
            group = chart.groups[start, width]
            if group == NO_GROUP:
                continue
            row = (covered + width) & (len(work.waiting) - 1)
            corner = work.candidates[row, work.waiting[row]]
            corner.start, corner.end, corner.group = start, start + width, group
            corner.previous, corner.rank = index, model.choices.groups[group]
            corner.gap, corner.window = cover(head.gap, head.window, start, start + width)
            corner.future = future_score(chart, length, corner.gap, corner.window, corner.end)
            estimate = _estimate(model, work, corner)
            if estimate > work.floors[row]:
                work.queues[row, work.waiting[row]] = entry(estimate, work.waiting[row])
                work.waiting[row] += 1
                work.floors[row] = max(work.floors[row], estimate - model.margin)


@step
def _fill_stack(model: Model, work: Workspace, length: int, row: int, used: int) -> tuple[int, int]:
    """Pop up to `beam` candidates. Returns how many survive, and the hypotheses now in use."""
    candidates, queue = work.candidates[row], work.queues[row]
    size = made = work.waiting[row]
    work.waiting[row], work.floors[row] = 0, -np.inf
    heapify(queue, size)
    work.stamp[0] += 1
    distinct, floor = 0, -np.inf
    for _ in range(model.beam):
        if size == 0 or priority_of(queue[0]) < floor:
            break
        candidate = candidates[index_of(queue[0])]
        _extend(model, work, length, candidate, work.hypotheses[used])
        if work.hypotheses[used].score > -np.inf:
            floor = max(floor, work.hypotheses[used].outlook - model.margin)
            distinct = _recombine(model, work, length, used, distinct)
            used += 1
        size, made = _queue_neighbours(model, work, candidates, queue, size, made)
    alive = 0
    for k in range(distinct):
        work.survivors[alive] = work.table[work.slots[k]].hypothesis
        alive += work.hypotheses[work.survivors[alive]].outlook >= floor
    return max(alive, min(distinct, 1)), used


@step
def _queue_neighbours(
    model: Model, work: Workspace, candidates: Array, queue: Offsets, size: int, made: int
) -> tuple[int, int]:
    """Replace the top cell by the next choice; in the first column, add the next sibling too."""
    index = index_of(queue[0])
    cell = candidates[index]
    sibling = work.hypotheses[cell.previous].sibling
    opens_row = cell.rank == model.choices.groups[cell.group] and sibling != NONE
    if opens_row:
        candidates[made] = cell
        candidates[made].previous = sibling
    cell.rank += 1
    if cell.rank < model.choices.groups[cell.group + 1]:
        replace(queue, size, 0, entry(_estimate(model, work, cell), index))
    else:
        size = pop(queue, size)
    if opens_row:
        return push(queue, size, entry(_estimate(model, work, candidates[made]), made)), made + 1
    return size, made


@step
def _extend(model: Model, work: Workspace, length: int, cell: Any, new: Any) -> None:
    previous, choice = work.hypotheses[cell.previous], model.choices.ranked[cell.rank]
    is_last = cell.gap == length
    prior, new.state = score_choice(model.prior, previous.state, choice, is_last)
    classes, new.class_state = score_choice(model.classes, previous.class_state, choice, is_last)
    new.score = _arrival(model, previous, cell) + choice.score + prior + classes
    new.outlook = new.score + (0.0 if is_last else _prospect(choice, cell))
    new.gap, new.window, new.start, new.end = cell.gap, cell.window, cell.start, cell.end
    new.rank, new.previous, new.rival = cell.rank, cell.previous, NONE


@step
def _recombine(model: Model, work: Workspace, length: int, index: int, distinct: int) -> int:
    """File a hypothesis under what its future depends on. Returns how many distinct there are."""
    new = work.hypotheses[index]
    slot = _find(work, _future_key(model, new) if new.gap < length else np.uint64(0))
    holder = work.table[slot].hypothesis
    if holder == NONE:
        work.table[slot].hypothesis, work.slots[distinct] = index, slot
        return distinct + 1
    old = work.hypotheses[holder]
    if new.score > old.score:
        work.table[slot].hypothesis, new.rival = index, holder
    else:
        new.rival, old.rival = old.rival, index
    return distinct


@step
def _estimate(model: Model, work: Workspace, cell: Any) -> float:
    choice = model.choices.ranked[cell.rank]
    arrival = _arrival(model, work.hypotheses[cell.previous], cell)
    return arrival + choice.estimate + _prospect(choice, cell)


@step
def _arrival(model: Model, previous: Any, cell: Any) -> float:
    """The score once the jump to the cell's span is made."""
    jumps, ranked = model.jumps, model.choices.ranked
    turn = orientation(previous.start, previous.end, cell.start, cell.end)
    left = ranked[previous.rank].turns[LEAVE + turn] if previous.rank != NONE else 0.0
    jump = jumps[len(jumps) // 2 + cell.start - previous.end]
    return previous.score + jump + left + ranked[cell.rank].turns[ENTER + turn]


@step
def _prospect(choice: Any, cell: Any) -> float:
    """The future score, with that of leaving this choice for the first gap."""
    if cell.gap < cell.end:
        return cell.future + max(choice.turns[LEAVE + SWAP], choice.turns[LEAVE + BACKWARD])
    return cell.future + choice.turns[LEAVE + (MONOTONE if cell.gap == cell.end else FORWARD)]


@step
def _position_key(hypothesis: Any) -> np.uint64:
    return mix(mix(1, hypothesis.window), np.int64(hypothesis.gap) << 32 | hypothesis.end)


@step
def _future_key(model: Model, hypothesis: Any) -> np.uint64:
    key = mix(_position_key(hypothesis), hypothesis.class_state << 32 ^ hypothesis.state)
    if not model.scores_turns:
        return key
    before = hypothesis.start - 1 - hypothesis.gap
    can_swap = before >= 0 and not hypothesis.window >> np.uint64(before) & np.uint64(1)
    start = hypothesis.start if can_swap else 0
    return mix(key ^ model.choices.ranked[hypothesis.rank].leaving, start)


@step
def _find(work: Workspace, key: np.uint64) -> int:
    """The slot for a key, claimed and set to NONE if the key is new under the current stamp."""
    at = home_slot(key, len(work.table))
    while work.table[at].stamp == work.stamp[0] and work.table[at].key != key:
        at = next_slot(at, len(work.table))
    slot = work.table[at]
    if slot.stamp != work.stamp[0]:
        slot.key, slot.stamp, slot.hypothesis = key, work.stamp[0], NONE
    return at
