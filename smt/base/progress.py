"""Telling the user how a long job is going. Silent unless the `smt` logger is set to INFO."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

log = logging.getLogger("smt")


@contextlib.contextmanager
def stage(name: str) -> Iterator[None]:
    """Log how long the body of a `with` statement took."""
    started = time.perf_counter()
    yield
    log.info("%s: %.1f s", name, time.perf_counter() - started)


@contextlib.contextmanager
def progress_bar(name: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """A function that advances a bar on standard error, if that is a terminal."""
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=name, total=total, unit=f" {unit}", leave=False, delay=0.5) as bar:
        yield bar.update
