"""JSON Lines: {"source": ..., "target": ...}, {"translation": {"de": ..., "en": ...}} or [a, b]."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from smt.base.errors import InputError
from smt.formats.fields import Choice, choose_fields
from smt.formats.pairs import Bitext, Pair, Request
from smt.text.table import find_column, list_names

_SAMPLE_RECORDS = 200

_Record = tuple[int, dict[str, Any]]  # With its line.


def read_jsonl(lines: Iterable[str], name: str, request: Request) -> Bitext:
    records = _records(lines, name)
    sample = list(islice(records, _SAMPLE_RECORDS))
    if not sample:
        return Bitext(name)
    # The fullest record gives the order, as the first may lack its source.
    fullest = sorted((record for _, record in sample), key=_count_texts, reverse=True)
    fields = (field for record in fullest for field in record.items())
    keys = list(dict.fromkeys(key for key, value in fields if isinstance(value, str)))
    source, target, languages = _choose(keys, name, request)
    pairs = _pairs(chain(sample, records), keys[source], keys[target], name)
    return Bitext(name, languages).add(pairs)


def _count_texts(record: dict[str, Any]) -> int:
    return sum(isinstance(value, str) for value in record.values())


def _choose(keys: list[str], name: str, request: Request) -> Choice:
    if request.columns:
        source, target = (find_column(keys, key, name, True) for key in request.columns)
        return Choice(source, target)
    if choice := choose_fields(keys, request, name):
        return choice
    if len(texts := [k for k, key in enumerate(keys) if key != "id"]) == 2:
        return Choice(texts[0], texts[1])
    raise InputError(
        f"{name}: name the source's and the target's keys with --columns; those that hold text "
        f"are {list_names(keys) or 'none'}"
    )


def _records(lines: Iterable[str], name: str) -> Iterator[_Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line, strict=False)
        except ValueError, RecursionError:
            value = None
        if isinstance(value, list) and all(isinstance(item, str | None) for item in value):
            value = {str(k): item for k, item in enumerate(value, 1)}
        if not isinstance(value, dict):
            raise InputError(f"{name}, line {number}: expected one whole JSON object on each line")
        inner = value.get("translation")
        yield number, inner if isinstance(inner, dict) else value


def _pairs(records: Iterable[_Record], source: str, target: str, name: str) -> Iterator[Pair]:
    for number, record in records:
        if source not in record and target not in record:
            raise InputError(f"{name}, line {number}: has neither {source!r} nor {target!r}")
        yield _text(record.get(source), name, number), _text(record.get(target), name, number)


def _text(value: Any, name: str, number: int) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise InputError(f"{name}, line {number}: a side must be a string")
    return "" if value is None or value != value else json.dumps(value)  # NaN is pandas's blank.
