"""Leaving out of a corpus the pairs that are not translations."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, starmap
from pathlib import Path

import numpy as np

from smt.aligner.aligned import AlignedText
from smt.base.arrays import Doubles, Flags
from smt.base.errors import InputError, require_range
from smt.base.storage import PathLike
from smt.formats.joined import join_sides
from smt.formats.kinds import named_kind
from smt.formats.pairs import Bitext
from smt.formats.writing import check_new, write_all

# Scores run higher between similar languages and in a larger corpus, so the cut-off is a share of
# a sound pair's score. The upper quartile is one such until three quarters of the text is noise.
_SOUND_QUANTILE = 0.75
_SHARE_OF_SOUND = 0.35
_SHORTEST_COPY = 4  # In tokens. A shorter line, such as a name, may rightly be its own translation.


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """Which pairs of a text to keep."""

    lines: Bitext
    keep: Flags
    min_score: float
    left_out: dict[str, int]  # How many pairs, for each reason.

    def pairs(self) -> Iterable[tuple[str, str]]:
        """The pairs that are kept, as they were typed."""
        return compress(self.lines.pairs(), self.keep.tolist())

    def write(self, *paths: PathLike) -> None:
        """Write a new file for each side, or one of `source ||| target` lines."""
        check_outputs(paths)
        if len(paths) == 1:
            texts: list[Iterable[str]] = [starmap(join_sides, self.pairs())]
        else:
            texts = [compress(side, self.keep.tolist()) for side in self.lines.sides]
        write_all(list(map(Path, paths)), texts)

    def __repr__(self) -> str:
        reasons = ", ".join(f"{count:,} {why}" for why, count in self.left_out.items() if count)
        kept = f"Kept {self.keep.sum():,} of {len(self.keep):,} pairs"
        return f"{kept}; left out {reasons}" if reasons else kept


def filter_pairs(
    text: AlignedText, *, min_score: float | None = None, keep: float | None = None
) -> Selection:
    """Keep the pairs that reach `min_score`, or the best share `keep`, or else all but the noise.

    A pair with an empty side is never kept, nor is an untranslated copy, which aligns perfectly.
    """
    check_cutoff(min_score, keep)
    scores = text.scores()
    is_empty = np.isneginf(scores)
    is_copy = _copies(text) & ~is_empty
    is_fit = ~(is_empty | is_copy)
    if keep is not None:
        best = np.flatnonzero(is_fit)[np.argsort(-scores[is_fit], kind="stable")]
        is_kept = np.isin(np.arange(len(scores)), best[: round(keep * len(scores))])
        min_score = float(scores[is_kept].min(initial=np.inf))
    else:
        min_score = _default_cutoff(scores[is_fit]) if min_score is None else min_score
        is_kept = is_fit & (scores >= min_score)
    reasons = {
        "empty or too long": is_empty,
        "untranslated": is_copy,
        f"scoring under {min_score:.2f}": is_fit & ~is_kept,
    }
    left_out = {why: int(flags.sum()) for why, flags in reasons.items()}
    return Selection(text.lines, is_kept, min_score, left_out)


def check_cutoff(min_score: float | None, keep: float | None) -> None:
    if min_score is not None and keep is not None:
        raise InputError("give a least score or a share to keep, not both")
    require_range("the least score", min_score or 0, -1000, 1000)
    require_range("the share to keep", keep or 0, 0, 1)


def check_outputs(paths: Sequence[PathLike]) -> None:
    """Refuse to touch any file that exists, whichever name the input goes by."""
    if len(paths) not in (1, 2) or len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError("give one output file, or two different ones")
    check_new(paths)
    for path in map(Path, paths):
        if named_kind(str(path)):
            raise InputError(f"the pairs are written as plain lines, so {path} needs another name")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def _default_cutoff(scores: Doubles) -> float:
    sound = float(np.quantile(scores, _SOUND_QUANTILE)) if len(scores) else 0.0
    return max(_SHARE_OF_SOUND * sound, 0.0)


def _copies(text: AlignedText) -> Flags:
    def is_copy(source: str, target: str) -> bool:
        is_same = source.split() == target.split()
        return is_same and len(text.pipeline.source.read(source)[1]) >= _SHORTEST_COPY

    return np.fromiter(starmap(is_copy, text.lines.pairs()), np.bool_, len(text))
