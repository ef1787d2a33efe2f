"""Links as text: a line for each pair, with `i-j` for each link, counted from 0, source first.

In gold files `i?j` or `ipj` is a link that is possible but not sure.
"""

import re
from typing import NamedTuple

import numpy as np

from smt.align.links import Links
from smt.base.arrays import Bytes, Flags, Ids, offsets_of, row_of_each
from smt.base.errors import InputError
from smt.base.jit import kernel, step
from smt.text.corpus import Corpus
from smt.text.lines import Text, name_of
from smt.text.vocabulary import FIRST_WORD

_LINK = re.compile(r"([0-9]{1,6})([-?p])([0-9]{1,6})")
_ZERO, _DASH, _SPACE, _NEWLINE = b"0- \n"
_LONGEST_LINK = 22  # Two int32 indices, a dash and a space.


class LinkFile(NamedTuple):
    name: str
    links: Links
    is_sure: Flags


def format_links(links: Links) -> bytes:
    return _format(links).tobytes()


def read_links(text: Text, encoding: str = "utf-8", role: str = "the input") -> LinkFile:
    """Each distinct link is parsed once, as a word of a corpus is."""
    corpus, name = Corpus.read(text, encoding), name_of(text, role)
    ids, offsets = corpus.sentences
    pairs, parsed = row_of_each(offsets), np.zeros((3, len(corpus.vocabulary)), np.int32)
    matches = list(map(_LINK.fullmatch, corpus.vocabulary.words))
    for word, match in enumerate(matches[FIRST_WORD:], FIRST_WORD):
        parsed[:, word] = (int(match[1]), int(match[3]), match[2] == "-") if match else -1
    if (parsed < 0).any():
        first = int((parsed[0, ids] < 0).argmax())
        typed = corpus.vocabulary[ids[first]][:40]
        raise InputError(f"{name}, line {pairs[first] + 1}: {typed!r} is not a link such as 3-4")
    pairs, ids = _sorted_once(pairs, ids, parsed)
    source, target, is_sure = parsed.take(ids, axis=1)
    offsets = offsets_of(np.bincount(pairs, minlength=len(corpus)))
    links = Links(offsets, source, target, np.ones(len(ids), np.float32))
    return LinkFile(name, links, is_sure > 0)


def paired_up(one: LinkFile, other: LinkFile) -> tuple[LinkFile, LinkFile]:
    """Both with the same number of pairs. Spare blank lines at the end do not count."""
    size = min(len(one.links.offsets), len(other.links.offsets))
    if any(file.links.offsets[size - 1] < file.links.offsets[-1] for file in (one, other)):
        raise InputError(
            f"the line counts differ: {len(one.links.offsets) - 1:,} in {one.name} but "
            f"{len(other.links.offsets) - 1:,} in {other.name}; each needs one line for each pair"
        )
    one, other = (
        file._replace(links=file.links._replace(offsets=file.links.offsets[:size]))
        for file in (one, other)
    )
    return one, other


def _sorted_once(pairs: Ids, ids: Ids, parsed: Ids) -> tuple[Ids, Ids]:
    """Each pair's distinct links, in order. One that is both sure and possible is sure."""
    source, target, is_sure = parsed
    order = np.lexsort((1 - is_sure, target, source)).astype(np.int32)
    keys = np.sort(pairs.astype(np.int64) << 32 | np.argsort(order)[ids])  # Pairs stay in place.
    ids = order[keys & 0xFFFFFFFF]
    cells = (source.astype(np.int64) << 20 | target)[ids]
    is_new = (np.diff(cells, prepend=-1) != 0) | (np.diff(pairs, prepend=-1) != 0)
    return pairs[is_new], ids[is_new]


@kernel
def _format(links: Links) -> Bytes:
    text, size = np.empty(_LONGEST_LINK * len(links.source) + len(links.offsets), np.uint8), 0
    for pair in range(len(links.offsets) - 1):
        for k in range(links.offsets[pair], links.offsets[pair + 1]):
            size = _write_number(text, size, links.source[k], _DASH)
            size = _write_number(text, size, links.target[k], _SPACE)
        size += links.offsets[pair] == links.offsets[pair + 1]
        text[size - 1] = _NEWLINE  # In place of the last space, if there is one.
    return text[:size]


@step
def _write_number(text: Bytes, at: int, number: int, separator: int) -> int:
    end, power = at + 1, 10
    while power <= number:
        end, power = end + 1, power * 10
    for place in range(end - 1, at - 1, -1):
        text[place] = _ZERO + number % 10
        number //= 10
    text[end] = separator
    return end + 1
