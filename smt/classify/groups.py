"""Saving a wide table's columns in groups, as files for each of thousands would be slow to open.

A group is all the columns of one kind. The arrays of their channels are joined: those that have a
row for each feature end to end, and the others as a row for each column.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from smt.base.storage import Record
from smt.classify.columns import Column
from smt.classify.factors import Factor
from smt.text.vocabulary import FIRST_WORD, Vocabulary

_FEWEST = 33  # Columns in a group.
_BY_FEATURE = ("counts", "weights")

Pair = tuple[Column, Factor]


def columns_to_record(columns: Sequence[Column], factors: Sequence[Factor]) -> Record:
    lone, groups = list(zip(columns, factors, strict=True)), []
    for kind in ("number", "category"):
        if len(own := [pair for pair in lone if pair[0].kind == kind]) >= _FEWEST:
            groups.append(_joined(own))
            lone = [pair for pair in lone if pair[0].kind != kind]
    return {
        "columns": [column.to_record() for column, _ in lone],
        "factors": [factor.to_record() for _, factor in lone],
        **({"groups": groups, "order": [column.name for column in columns]} if groups else {}),
    }


def columns_from_record(record: Record, labels: Sequence[str]) -> tuple[list[Column], list[Factor]]:
    factors = (Factor.from_record(labels, factor) for factor in record["factors"])
    pairs = list(zip(map(Column.from_record, record["columns"]), factors, strict=True))
    if groups := record.get("groups"):
        pairs += (pair for group in groups for pair in _parted(group, labels))
        by_name = {pair[0].name: pair for pair in pairs}
        pairs = [by_name[name] for name in record["order"]]
    return [column for column, _ in pairs], [factor for _, factor in pairs]


def _joined(pairs: list[Pair]) -> Record:
    def join(name: str, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        arrays = [record["channel"][name] for record in records]
        return np.concatenate(arrays) if name in _BY_FEATURE else np.stack(arrays)

    records = [factor.to_record() for _, factor in pairs]
    return records[0] | {
        "channel": {name: join(name, value) for name, value in records[0]["channel"].items()},
        "categories": {c.name: c.vocabulary and c.vocabulary.words[FIRST_WORD:] for c, _ in pairs},
    }


def _parted(group: Record, labels: Sequence[str]) -> Iterator[Pair]:
    first = 0
    for k, (name, categories) in enumerate(group["categories"].items()):
        if categories is None:
            column, last = Column(name, "number"), first + 1
        else:
            column = Column(name, "category", None, Vocabulary.of(categories))
            last = first + len(categories)
        channel = group["channel"] | {
            key: value[first:last] if key in _BY_FEATURE else value[k]
            for key, value in group["channel"].items()
            if isinstance(value, np.ndarray)
        }
        yield column, Factor.from_record(labels, group | {"channel": channel})
        first = last
