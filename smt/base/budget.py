"""The memory budget: a bound on the process's peak resident set, mapped files included.

Each stage says what it needs, as a fixed part and a part for each thread. The budget decides how
many threads it gets and how much it may keep off the disk, and so never changes a result.
"""

import contextlib
import ctypes
import functools
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from smt.base.errors import InputError
from smt.base.parallel import thread_count, use_threads
from smt.base.progress import log
from smt.base.work import Shelf

MB, GB = 1 << 20, 1 << 30

_DEFAULT_SHARE = 0.75
_PROGRAM = 200 * MB  # Python, the libraries and the compiled kernels.
_MOST_SHELVED = GB  # Beyond this, the system's file cache does as well.
_ENCODING, _RAW_ENCODING = 2.5, 6  # Bytes for each byte of text.
_ALWAYS_ENCODED = 16 * MB
_WORTH_TRIMMING = 128 * MB
_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) ?(?:([kmgt])i?b?|(%))", re.IGNORECASE | re.ASCII)

_chosen: ContextVar[float | None] = ContextVar("memory", default=None)
_held: ContextVar[float] = ContextVar("held", default=_PROGRAM)


class Need(NamedTuple):
    """In bytes, beyond what is held already."""

    fixed: float
    each_thread: float = 0

    def on(self, threads: int) -> float:
        return self.fixed + threads * self.each_thread

    def plus(self, held: float) -> Need:
        return Need(self.fixed + held, self.each_thread)


@contextlib.contextmanager
def use_memory(size: str | int | None) -> Iterator[None]:
    """Train within `size`, such as "2G", "50%" or a number of bytes. None changes nothing."""
    token = _chosen.set(_chosen.get() if size is None else _in_bytes(size))
    try:
        yield
    finally:
        _chosen.reset(token)


@contextlib.contextmanager
def warn_if_exceeded() -> Iterator[None]:
    """Needs are estimates, so a command says if its process turned out to take more."""
    yield
    if (status := Path("/proc/self/status")).exists():
        found = re.search(rb"VmHWM:\s*(\d+) kB", status.read_bytes())
        if found and (peak := 1024 * int(found[1])) > limit():
            log.warning(
                "This took %s of memory, which is over the budget.", _written(peak, math.ceil)
            )


def limit() -> float:
    """The size set by `use_memory`, or else a share of the machine's or the container's memory."""
    return _chosen.get() or _DEFAULT_SHARE * machine_memory()


@contextlib.contextmanager
def holding(size: float) -> Iterator[None]:
    """Count so many bytes as in use throughout a `with` statement."""
    token = _held.set(_held.get() + size)
    try:
        yield
    finally:
        _held.reset(token)


def fits(need: Need) -> bool:
    """Whether there is room for this on one thread."""
    return need.on(1) <= _free()


def require(*needs: Need) -> None:
    """Refuse a job if one of its stages cannot fit, naming a budget that is enough."""
    if not all(map(fits, needs)):
        enough = _held.get() + max(need.on(1) for need in needs)
        raise InputError(
            f"this job needs about {_written(enough, math.ceil)} of memory, but the budget is "
            f"{_written(limit(), math.floor)}; give --memory {_written(enough, math.ceil)}"
        )


def is_ample(need: Need) -> bool:
    """Whether even all threads leave half the budget. If so, a worst case is estimate enough."""
    return need.on(thread_count()) <= _free() / 2


def can_encode(size: int, is_raw: bool) -> bool:
    """Whether so many bytes of text can be read into ids, after which estimates are close."""
    return size <= _ALWAYS_ENCODED or fits(_encoding(size, is_raw))


def require_to_encode(size: int, is_raw: bool, guess: Need) -> None:
    """Refuse a text that cannot even be read, with a guess at what its whole job needs."""
    if not can_encode(size, is_raw):
        require(guess, _encoding(size, is_raw))


def threads_for(need: Need) -> int:
    """As many as fit, and at least one."""
    return next((n for n in range(thread_count(), 1, -1) if need.on(n) <= _free()), 1)


@contextlib.contextmanager
def room_for(need: Need) -> Iterator[Shelf]:
    """Run a stage on as many threads as fit, with a shelf that has half of what is left over."""
    require(need)
    threads = threads_for(need)
    return_freed_memory(need.on(threads))
    with use_threads(threads), Shelf(min((_free() - need.on(threads)) / 2, _MOST_SHELVED)) as shelf:
        yield shelf
    return_freed_memory(need.on(threads))


def return_freed_memory(used: float) -> None:
    """glibc keeps each thread's freed blocks, which the next step may have no use for.

    `used` is about how many bytes were at work: a small job is better off reusing its pages.
    """
    is_wanted = used > _WORTH_TRIMMING and sys.platform == "linux"
    if is_wanted and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@functools.cache
def machine_memory() -> float:
    """Infinite where the system does not say."""
    if not hasattr(os, "sysconf"):
        return math.inf
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(physical, container_memory(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")))


def container_memory(membership: Path, mount: Path) -> float:
    """The lowest limit on this process's control group and those above it, in either version."""
    lines = membership.read_text().splitlines() if membership.exists() else []
    files = []
    for _, controllers, group in (line.split(":", 2) for line in lines):
        if controllers in ("", "memory"):
            name, own = "memory.limit_in_bytes" if controllers else "memory.max", Path(group[1:])
            files += [mount / controllers / above / name for above in (own, *own.parents)]
    limits = (file.read_text().strip() for file in files if os.access(file, os.R_OK))
    return min((int(text) for text in limits if text.isdigit()), default=math.inf)


def _encoding(size: int, is_raw: bool) -> Need:
    return Need(size * (_RAW_ENCODING if is_raw else _ENCODING))


def _free() -> float:
    return limit() - _held.get()


def _in_bytes(size: str | int) -> float:
    amount: float = 0
    if type(size) is int:
        amount = size
    elif match := _SIZE.fullmatch(str(size).strip()):
        unit = machine_memory() / 100 if match[3] else 1024 << 10 * "kmgt".index(match[2].lower())
        amount = float(match[1]) * unit
    if not amount >= 1:
        raise InputError(f"the memory must be a size such as 800M, 2G or 50%, not {size}")
    return amount


def _written(size: float, rounded: Callable[[float], int]) -> str:
    return f"{rounded(size / MB)}M" if size < GB else f"{rounded(10 * size / GB) / 10:g}G"
