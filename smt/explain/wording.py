"""From the user's translation, as typed, to the model's words for each source sentence."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from smt.explain.offers import Offers, Phrase
from smt.text.orthography import Orthography
from smt.text.punctuation import is_wordlike
from smt.translate.passages import Reader, sentences_of

_MOST_PIECES = 1000  # A long word might fall into one for each letter.
_LACKING = _MOST_PIECES + 1  # Dearer than any number of new cuts.


def read_sentences(text: str, target: Orthography) -> list[Phrase]:
    """As in the source, a placeholder is one word and paired tags are none."""
    passages = Reader(target, None, is_message=False).passages(text)
    return [tuple(sentence.words) for sentence in sentences_of(passages)]


def read_words(text: str, target: Orthography) -> Phrase:
    return tuple(word for sentence in read_sentences(text, target) for word in sentence)


def share_out(
    sentences: list[Phrase], chosen: Sequence[Phrase], offered: Sequence[set[str]]
) -> list[Phrase]:
    """One run of the user's words for each source sentence.

    If the numbers of sentences differ, the cuts are those that give most words to a sentence that
    has them among its options, or better still in its chosen translation.
    """
    if len(sentences) == len(chosen):
        return sentences
    words = tuple(word for sentence in sentences for word in sentence)
    # best[j] is the worth of giving the first j words to the sentences so far.
    best, openings = np.append(0, np.full(len(words), -np.inf)), []
    for said, known in zip(chosen, offered, strict=True):
        pairs = set(pairwise(said))
        worth = [
            (word in known) + (word in said) + (words[j : j + 2] in pairs) / 2
            for j, word in enumerate(words)
        ]
        running = np.cumsum([0, *worth])
        openings.append(best - running)
        best = np.maximum.accumulate(openings[-1]) + running
    cuts = [len(words)]
    for opening in reversed(openings):
        cuts.insert(0, cuts[0] - int(opening[: cuts[0] + 1][::-1].argmax()))
    return [words[first:last] for first, last in pairwise(cuts)]


def spellings(words: Phrase, offers: Offers, target: Orthography) -> Iterator[Phrase]:
    """The sequences of the model's words that are written as `words` are, the likeliest first."""
    if target.pretokenized:
        yield words
        return
    offered = offers.hidden_words()
    copies = {w for option in np.flatnonzero(offers.options.copied) for w in offers.phrases[option]}
    words = _recased(words, offered, copies)
    if target.sentence_gap:
        # The source's rules cut the copies: German keeps "ca." whole.
        yield _recut(words, offered, copies)
    else:
        yield _recut(words, offered, offered)
        yield _recut(("".join(words),), offered, offered)


def _recased(words: Phrase, offered: set[str], copies: set[str]) -> Phrase:
    """Writing capitalises the first word, and gives a copied word the case that it was typed in."""
    opening, inside = ({word.lower(): word for word in sorted(some)} for some in (offered, copies))
    first = next((j for j, word in enumerate(words) if is_wordlike(word)), 0)
    return tuple(
        word if word in offered else (opening if j == first else inside).get(word.lower(), word)
        for j, word in enumerate(words)
    )


def _recut(words: Phrase, offered: set[str], pieces: set[str]) -> Phrase:
    """The same letters, with the fewest `pieces` in the place of words that are not offered."""
    text, sizes = "".join(words), sorted(set(map(len, pieces)) - {0})
    typed = dict(zip(accumulate(map(len, words), initial=0), words, strict=False))
    best: dict[int, tuple[int, Phrase]] = {0: (0, ())}  # For each offset, a cost and the words.
    for start in filter(best.__contains__, range(len(text))):
        ways = [(1, piece) for n in sizes if (piece := text[start : start + n]) in pieces]
        if word := typed.get(start):
            ways.append((0 if word in offered else _LACKING, word))
        for cost, piece in ways if len(best[start][1]) < _MOST_PIECES else ():
            longer = best[start][0] + cost, (*best[start][1], piece)
            best[start + len(piece)] = min(longer, best.get(start + len(piece), longer))
    return best[len(text)][1] if len(text) in best else words
