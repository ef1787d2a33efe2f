"""Making new tables of options out of old ones."""

import numpy as np

from smt.base.arrays import Array, Offsets, row_of_each, take_rows
from smt.options import Options


def take_options(options: Options, rows: Array, groups: Offsets) -> Options:
    """These options, in these new groups."""
    tokens, offsets = take_rows(options.offsets, rows)
    turns = options.turns[rows] if len(options.turns) else options.turns
    words = options.hidden[tokens], options.links[tokens]
    return Options(groups, offsets, *words, options.features[rows], turns, options.copied[rows])


def join_options(first: Options, second: Options) -> Options:
    """The groups of one table and then those of another."""
    shifted = second._replace(
        groups=second.groups[1:] + first.groups[-1], offsets=second.offsets[1:] + first.offsets[-1]
    )
    return Options(*(append(getattr(first, n), getattr(shifted, n)) for n in Options._fields))


def with_feature(options: Options, value: float) -> Options:
    """With one more column of features."""
    features = np.empty((len(options.copied), options.features.shape[1] + 1), np.float32)
    features[:, :-1], features[:, -1] = options.features, value
    return options._replace(features=features)


def side_by_side(first: Options, second: Options) -> Options:
    """Group k holds group k of one table and then that of another."""
    owners = np.append(row_of_each(first.groups), row_of_each(second.groups))
    rows = np.argsort(owners, kind="stable")
    return take_options(join_options(first, second), rows, first.groups + second.groups)


def append(array: Array, more: Array | list[int]) -> Array:
    return np.concatenate([array, np.asarray(more, array.dtype)])
