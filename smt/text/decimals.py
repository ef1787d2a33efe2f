"""Decimal numbers in byte buffers, for kernels."""

import math

import numpy as np

from smt.base.arrays import Bytes
from smt.base.jit import step

MAX_WIDTH = 18  # Of what `write_number` writes.

_ZERO, _POINT, _MINUS, _PLUS, _E = b"0.-+e"
_LOWER_CASE = 0x20
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_PLACES = 7
_LARGEST = 999_999_999.0


@step
def read_number(buffer: Bytes, at: int, end: int) -> float:
    """buffer[at:end] as a number such as -1.5, 2e-05 or -inf, or else NaN."""
    sign, at = read_sign(buffer, at, end)
    if _is_infinity(buffer, at, end):
        return sign * math.inf
    value, digits, at = _read_digits(buffer, at, end, 0.0)
    places, exponent = 0, 0.0
    if at < end and buffer[at] == _POINT:
        value, places, at = _read_digits(buffer, at + 1, end, value)
    if at < end and buffer[at] | _LOWER_CASE == _E:
        exponent_sign, at = read_sign(buffer, at + 1, end)
        exponent, exponent_digits, at = _read_digits(buffer, at, end, 0.0)
        value *= 10.0 ** (exponent_sign * exponent) if exponent_digits else math.nan
    return sign * value / 10.0**places if at == end and digits + places else math.nan


@step
def write_number(buffer: Bytes, at: int, value: float) -> int:
    """Write a number to seven places, without trailing zeros. Returns where it ends."""
    size = abs(value) if abs(value) < _LARGEST else _LARGEST
    digits, places = int(size * 10**_PLACES + 0.5), _PLACES
    if value < 0 and digits:
        buffer[at] = _MINUS
        at += 1
    while places and digits % 10 == 0:
        digits, places = digits // 10, places - 1
    width, rest = places + 1 + (places > 0), int(size + 0.5 / 10**_PLACES)
    while rest >= 10:
        width, rest = width + 1, rest // 10
    for k in range(width):
        if places and k == places:
            buffer[at + width - 1 - k] = _POINT
        else:
            buffer[at + width - 1 - k], digits = _ZERO + digits % 10, digits // 10
    return at + width


@step
def read_sign(buffer: Bytes, at: int, end: int) -> tuple[int, int]:
    if at < end and (buffer[at] == _MINUS or buffer[at] == _PLUS):
        return -1 if buffer[at] == _MINUS else 1, at + 1
    return 1, at


@step
def _read_digits(buffer: Bytes, start: int, end: int, value: float) -> tuple[float, int, int]:
    """`value` with the digits here appended, how many they are, and where they end."""
    at = start
    while at < end and _ZERO <= buffer[at] <= _ZERO + 9:
        value = 10 * value + (buffer[at] - _ZERO)
        at += 1
    return value, at - start, at


@step
def _is_infinity(buffer: Bytes, start: int, end: int) -> bool:
    k = 0
    while k < min(end - start, len(_INFINITY)) and buffer[start + k] | _LOWER_CASE == _INFINITY[k]:
        k += 1
    return k == end - start and k in (3, len(_INFINITY))
