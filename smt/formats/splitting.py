"""Seeded train, dev and test sets that share no sentence.

Pairs with the same source or the same target form a group, and a group is never divided.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path

import numpy as np

from smt.base.arrays import Array, Flags
from smt.base.errors import InputError, require_range
from smt.base.storage import PathLike
from smt.formats.pairs import Bitext, language_in
from smt.formats.writing import check_new, write_all

_USUAL_SHARE, _USUAL_MOST = 0.1, 1000
_GROUPS_IN_A_SET = 20  # A group that would fill more than one part in this many is a last resort.


def split(text: Bitext, sizes: Mapping[str, float | None], seed: int) -> dict[str, Flags]:
    """The pairs of each named set, and the rest as `train`. A size under 1 is a share."""
    require_range("the seed", seed, 0, 2**63)
    groups = _groups(text)
    members = np.bincount(groups)
    free = np.random.default_rng(seed).permutation(len(members))
    parts = {}
    for name, size in sizes.items():
        count = _count(name, size, len(text))
        chosen = _draw(free, members, count)
        if members[chosen].sum() < count * 0.9 or len(chosen) == len(free):
            raise InputError(
                f"{text.name} has too few different sentences, in its {len(text):,} pairs, to set "
                f"{count:,} aside for {name} and train on the rest"
            )
        free = free[~np.isin(free, chosen)]
        parts[name] = np.isin(groups, chosen)
    return {"train": np.isin(groups, free)} | parts


def write_parts(
    text: Bitext, parts: Mapping[str, Flags], folder: PathLike
) -> dict[str, list[Path]]:
    """Two line files for each part that has any pairs, such as train.de and train.en."""
    source, target = map(language_in, text.languages)
    endings = (source or "source", target or "target") if source != target else ("source", "target")
    every = {name: [Path(folder) / f"{name}.{end}" for end in endings] for name in parts}
    # Even an empty part's old files would be taken for its own.
    check_new([path for paths in every.values() for path in paths])
    files = {name: paths for name, paths in every.items() if parts[name].any()}
    Path(folder).mkdir(parents=True, exist_ok=True)
    write_all(
        [path for paths in files.values() for path in paths],
        [compress(side, parts[name].tolist()) for name in files for side in text.sides],
    )
    return files


def _count(name: str, size: float | None, total: int) -> int:
    if size is None:
        return min(round(_USUAL_SHARE * total), _USUAL_MOST)
    require_range(f"the size of the {name} set", size, 0, total)
    return round(size * total if size < 1 else size)


def _draw(free: Array, members: Array, count: int) -> list[int]:
    """Groups in the order given, passing over any that would take the total past `count`."""
    is_large = members[free] > max(count // _GROUPS_IN_A_SET, 2)
    chosen = []
    for group in np.concatenate([free[~is_large], free[is_large]]):
        if count == 0:
            break
        if members[group] <= count:
            chosen.append(int(group))
            count -= int(members[group])
    return chosen


def _groups(text: Bitext) -> Array:
    """Each pair's component, in the graph whose nodes are sentences and whose edges are pairs."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    source, target, size = _numbered(text.source), _numbered(text.target), len(text)
    edges = coo_array((np.ones(size, bool), (source, size + target)), shape=(2 * size, 2 * size))
    components = connected_components(edges, directed=False)[1][source]
    return np.unique(components, return_inverse=True)[1]


def _numbered(lines: Iterable[str]) -> Array:
    """The same number for lines that differ only in case, width or spacing."""
    numbers: dict[str, int] = {}
    keys = ("".join(unicodedata.normalize("NFKC", line).casefold().split()) for line in lines)
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int32)
