"""How much memory training a language model needs. Mostly that is its n-grams, which are all
counted at once. The constants are measured; `scale.memory_needs` in the benchmarks checks them."""

from collections.abc import Iterable, Iterator

from smt.base import budget
from smt.base.bits import mix
from smt.base.budget import MB, Need
from smt.base.jit import kernel
from smt.base.sketch import Sketch, note
from smt.text.corpus import Corpus, Sentences

MOST_IN_MEMORY = 10_000_000  # N-grams. The arcs of a larger model are written to the disk.

_TOKEN = 10  # Bytes while counting.
_COUNTED = 13  # For each n-gram, while counting.
_BUILT, _WRITTEN = 38, 23  # For each, while its arcs are laid out in memory or on the disk.
_ARCS = 22  # For each n-gram of the finished model.
_THREAD = 40 * MB
_TEXT = 4.5  # Bytes of text for each word. Most languages take more.


def ngram_count(corpus: Corpus, order: int, is_close: bool) -> float:
    """The most that there can be, or a close estimate."""
    tokens, words = len(corpus.sentences.ids) + len(corpus), len(corpus.vocabulary)
    most = sum(min(tokens, words**n) for n in range(2, order + 1))
    if not is_close:
        return words + most
    sketch = Sketch.for_up_to(most)
    _note_ngrams(corpus.sentences, order, sketch)
    return words + sketch.distinct()


def need_for(tokens: float, ngrams: float) -> Need:
    counting = _TOKEN * tokens + _COUNTED * ngrams
    return Need(max(counting, _BUILT * min(ngrams, MOST_IN_MEMORY), _WRITTEN * ngrams), _THREAD)


def model_bytes(ngrams: float) -> float:
    return _ARCS * ngrams


def training_need(corpus: Corpus, order: int) -> Need:
    """Beyond the corpus, which is freed before the peak unless the caller holds it."""
    tokens = len(corpus.sentences.ids) + 2 * len(corpus)
    worst = need_for(tokens, ngram_count(corpus, order, False))
    return worst if budget.is_ample(worst) else need_for(tokens, ngram_count(corpus, order, True))


def while_they_fit(batches: Iterable[list[str]], order: int, is_raw: bool) -> Iterator[list[str]]:
    """Pass a text on to be encoded. If even that will not fit, measure the rest and refuse."""
    batches, size = iter(batches), 0
    for batch in batches:
        size += _size_of(batch)
        if not budget.can_encode(size, is_raw):
            size += sum(map(_size_of, batches))
            tokens, new = size / _TEXT, min((order - 1) ** 2 / 10, order - 1)  # As in Hansards.
            budget.require_to_encode(size, is_raw, need_for(tokens, tokens * new))
        yield batch


def _size_of(lines: list[str]) -> int:
    """In bytes, going by one line in 16."""
    sample = lines[::16]
    return len("\n".join(sample).encode(errors="replace")) * len(lines) // len(sample)


@kernel
def _note_ngrams(sentences: Sentences, order: int, sketch: Sketch) -> None:
    """Those of two words or more, with 0 for the marks."""
    ids, offsets = sentences
    for k in range(len(offsets) - 1):
        first, last = offsets[k], offsets[k + 1]
        for start in range(first - 1, last):
            key = mix(1, ids[start] if start >= first else 0)
            for at in range(start + 1, min(start + order, last + 1)):
                key = mix(key, ids[at] if at < last else 0)
                note(sketch, key)
