"""A text too large to hold, as chunks of pairs that are encoded one by one."""

from collections.abc import Iterator
from itertools import islice

from smt.align.pairs import MAX_WORDS, check_lengths
from smt.aligner.sides import Side
from smt.formats.pairs import Bitext
from smt.text.corpus import Corpus, Sentences
from smt.text.packed import Lines

Sides = tuple[Side, Side]
Chunk = tuple[Lines, Lines]
Encoded = tuple[Corpus, Corpus]

_LARGE, _CHUNK_BYTES = 32 << 20, 3 << 20  # In bytes, of both sides.


def is_large(text: Bitext) -> bool:
    return text.size > _LARGE


def chunks_of(text: Bitext) -> Iterator[Chunk]:
    targets, chunk = iter(text.target), (Lines(), Lines())
    for batch in text.source.batches():
        chunk[0].extend(batch)
        chunk[1].extend(list(islice(targets, len(batch))))
        if chunk[0].size + chunk[1].size >= _CHUNK_BYTES:
            yield chunk
            chunk = Lines(), Lines()
    if len(chunk[0]):
        yield chunk


def encode(sides: Sides, chunk: Chunk) -> Encoded:
    return sides[0].encode(chunk[0]), sides[1].encode(chunk[1])


def refuse_long_pairs(sides: Sides, text: Bitext, before: int = 0) -> None:
    """Before any work is done. Only a line of more characters than the limit can be past it."""
    for chunk in chunks_of(text):
        if max(max(map(len, lines)) for lines in chunk) > MAX_WORDS:
            check_lengths(*encode(sides, chunk), before)
        before += len(chunk[0])


def without_long(pairs: Encoded) -> Encoded:
    """Nothing in place of each sentence that is too long."""
    return _emptied(pairs[0]), _emptied(pairs[1])


def _emptied(corpus: Corpus) -> Corpus:
    (ids, offsets), is_long = corpus.sentences, corpus.sentences.lengths > MAX_WORDS
    if not is_long.any():
        return corpus
    ends = offsets[1:].copy()
    ends[is_long] = offsets[:-1][is_long]
    return Corpus(Sentences.cut_from(ids, offsets[:-1], ends), corpus.vocabulary)
