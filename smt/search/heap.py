"""A binary max-heap of int64 entries, each a float32 priority above a 32-bit index.

The caller keeps the size. Of equal priorities the lower index comes first.
"""

import numpy as np

from smt.base.arrays import Offsets
from smt.base.jit import step

_LOW = 0xFFFFFFFF


@step
def entry(priority: float, index: int) -> int:
    return _flip(np.int64(np.float32(priority).view(np.int32))) << 32 | _LOW - index


@step
def index_of(item: int) -> int:
    return _LOW - (item & _LOW)


@step
def priority_of(item: int) -> float:
    return np.float64(np.int32(_flip(item >> 32)).view(np.float32))


@step
def push(heap: Offsets, size: int, item: int) -> int:
    """Add an entry; returns the new size."""
    _rise(heap, size, item, 0)
    return size + 1


@step
def pop(heap: Offsets, size: int) -> int:
    """Remove heap[0]; returns the new size."""
    replace(heap, size - 1, 0, heap[size - 1])
    return size - 1


@step
def replace(heap: Offsets, size: int, top: int, item: int) -> None:
    """Put an entry in the place of heap[top]. Sinking to a leaf first saves unsure branches."""
    at, child = top, 2 * top + 1
    while child < size:
        child += heap[min(child + 1, size - 1)] > heap[child]
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    _rise(heap, at, item, top)


@step
def heapify(heap: Offsets, size: int) -> None:
    for top in range(size // 2 - 1, -1, -1):
        replace(heap, size, top, heap[top])


@step
def _rise(heap: Offsets, at: int, item: int, top: int) -> None:
    while at > top and heap[(at - 1) >> 1] < item:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = item


@step
def _flip(bits: np.int64 | int) -> int:
    """Make the bits of floats compare as the floats do. It is its own inverse."""
    return int(bits ^ (bits >> 31 & 0x7FFFFFFF))
