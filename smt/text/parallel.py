"""Reading the two sides of a parallel text, and choosing the pairs that are fit to train on."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from smt.base.arrays import Flags, Offsets
from smt.base.errors import InputError
from smt.text.corpus import Corpus
from smt.text.lines import Text, name_of, read_batches
from smt.text.packed import Lines

MAX_TRAINING_WORDS = 250
MAX_RATIO = 9


def read_parallel(
    source: Text, target: Text, encoding: str = "utf-8"
) -> tuple[list[str], list[str]]:
    """The lines of both sides, which must pair up. Spare blank lines at the end do not count."""
    left, right = read_sides(source, target, encoding)
    return list(left), list(right)


def read_sides(source: Text, target: Text, encoding: str) -> tuple[Lines, Lines]:
    """As `read_parallel`, packed."""
    left, right = Lines(read_batches(source, encoding)), Lines(read_batches(target, encoding))
    shorter = min(len(left), len(right))
    left, right = left.without_blanks_after(shorter), right.without_blanks_after(shorter)
    if len(left) != len(right):
        raise InputError(
            f"the two sides must have the same number of lines: {name_of(source, 'the source')} "
            f"has {len(left):,} and {name_of(target, 'the target')} has {len(right):,}"
        )
    return left, right


@dataclass
class Cleaner:
    """Leaves pairs out, and keeps count of why."""

    left_out: Counter[str] = field(default_factory=Counter)

    def drop_empty(self, source: Lines, target: Lines) -> tuple[Lines, Lines]:
        keep = _has_text(source) & _has_text(target)
        self.left_out["empty"] += int((~keep).sum())
        rows = np.flatnonzero(keep)
        return (source, target) if keep.all() else (source.take(rows), target.take(rows))

    def alignable(self, source: Corpus, target: Corpus) -> Offsets:
        """The indices of the pairs to keep."""
        shorter, longer = np.sort([source.sentences.lengths, target.sentences.lengths], axis=0)
        keep = np.ones(len(source), bool)
        for reason, is_unfit in [
            ("empty", shorter == 0),
            ("too long", longer > MAX_TRAINING_WORDS),
            ("length ratio", longer > MAX_RATIO * shorter),
        ]:
            self.left_out[reason] += int((keep & is_unfit).sum())
            keep &= ~is_unfit
        return np.flatnonzero(keep)

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in (+self.left_out).items())
        return f"left out {self.left_out.total():,} ({reasons})" if reasons else "none left out"


def _has_text(lines: Lines) -> Flags:
    return np.fromiter(map(bool, map(str.strip, lines)), np.bool_, len(lines))
