"""Checking a record against its declaration, before any of it reaches a kernel.

    int, str, ...       exactly this type            Within(0, 9)    a number of that type and range
    {"a", "b"}          one of these strings         Size("n")       a whole number equal to n
    {key: declared}     a dict with these keys       [one, other]    a list, item for item
    Table("int32[n]")   an array                     a function      of the value: its declaration

A size is a number, `*` for any, or a name such as `n` or `n+1` that means the same throughout.
Types and sizes take no reading. The values in an array do, so the caller says how much to read.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from smt.base.arrays import Array

_SIZE = re.compile(r"(?P<name>.*?)(?P<more>[+-]\d+)?")


@dataclass(frozen=True)
class Within:
    low: float
    high: float


@dataclass(frozen=True)
class Size:
    name: str


@dataclass(frozen=True)
class Table:
    """An array, such as `uint8|int32[n,2]`. Its values are finite and from `low` to `high`.

    A bound may be a size. Records have a declaration for each of their `fields`.
    """

    form: str
    low: float = -math.inf
    high: float | str = math.inf
    rising: bool = False
    logs: bool = False  # Then -inf is a value too.
    fields: dict[str, Table] = field(default_factory=dict)


def each(declared: Any) -> Callable[[Any], Any]:
    """A list of any length."""
    return lambda items: [declared] * len(items) if type(items) is list else list


def each_value(declared: Any) -> Callable[[Any], Any]:
    """A dict with any keys."""
    return lambda items: dict.fromkeys(items, declared) if type(items) is dict else dict


def optional(declared: Any) -> Callable[[Any], Any]:
    """It may be null or absent."""
    return lambda value: type(None) if value is None else declared


def check(record: Any, declared: Any, most_bytes: float) -> None:
    """Raise ValueError at the first misfit. Arrays over `most_bytes` are not read."""
    checker = _Checker()
    checker.visit(record, declared, "model")
    for place, array, table in checker.arrays:  # Only now is every size known.
        if array.nbytes <= most_bytes and not checker.has_values(array, table):
            raise ValueError(f"{place} holds values that are out of range")


class _Checker:
    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.arrays: list[tuple[str, Array, Table]] = []

    def visit(self, value: Any, declared: Any, place: str) -> None:
        while callable(declared) and not isinstance(declared, type):
            declared = declared(value)
        if not self._fits(value, declared):
            raise ValueError(f"{place} is missing, or has the wrong type, size or value")
        if isinstance(declared, Table):
            self.arrays.append((place, value, declared))
        elif isinstance(declared, dict | list):
            items = declared.items() if isinstance(declared, dict) else enumerate(declared)
            for key, part in items:
                item = value.get(key) if isinstance(value, dict) else value[key]
                self.visit(item, part, f"{place}.{key}")

    def has_values(self, array: Array, table: Table) -> bool:
        if table.fields:
            return all(self.has_values(array[name], part) for name, part in table.fields.items())
        if array.size == 0:
            return True
        if array.dtype == np.float16:  # NumPy compares these ten times as slowly.
            array = array.astype(np.float32)
        least, most = array.min().item(), array.max().item()
        high = self._evaluate(table.high) if isinstance(table.high, str) else table.high
        is_finite = most < math.inf and (table.logs or least > -math.inf)
        is_ordered = not table.rising or bool((array[:-1] <= array[1:]).all())
        return is_finite and is_ordered and (table.logs or table.low <= least) and most <= high

    def _fits(self, value: Any, declared: Any) -> bool:
        match declared:
            case Table():
                return isinstance(value, np.ndarray) and self._has_form(value, declared)
            case Within(low, high):
                return type(value) in (type(low), int) and low <= value <= high
            case Size(name):
                return type(value) is int and self._agrees(name, value)
            case set():
                return type(value) is str and value in declared
            case list():
                return type(value) is list and len(value) == len(declared)
            case dict():
                return type(value) is dict
        return type(value) is declared

    def _has_form(self, array: Array, table: Table) -> bool:
        types, shape = table.form.removesuffix("]").split("[")
        fields = [(name, part.form) for name, part in table.fields.items()]
        allowed = [np.dtype(fields or name) for name in types.split("|")]
        sizes = shape.split(",")
        is_typed = array.dtype in allowed and array.ndim == len(sizes) and array.flags.aligned
        return is_typed and all(map(self._agrees, sizes, array.shape, strict=True))

    def _agrees(self, size: str, actual: int) -> bool:
        if size == "*" or size.isdigit():
            return size in ("*", str(actual))
        name, more = _parse(size)
        return 0 <= actual - more == self.sizes.setdefault(name, actual - more)

    def _evaluate(self, size: str) -> int:
        name, more = _parse(size)
        return self.sizes[name] + more


def _parse(size: str) -> tuple[str, int]:
    match = _SIZE.fullmatch(size)
    assert match
    return match["name"], int(match["more"] or 0)
