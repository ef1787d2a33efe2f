"""From the user's translation, as typed, to the model's words for each source sentence."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from smt.explain.offers import Offers, Phrase
from smt.text.orthography import Orthography
from smt.text.punctuation import is_wordlike
from smt.translate.passages import Reader, sentences_of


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
    yield (recased := _recased(words, offered, offers))
    if not target.sentence_gap and (cut := _segmented("".join(recased), offered)):
        yield cut


def _recased(words: Phrase, offered: set[str], offers: Offers) -> Phrase:
    """Writing capitalises the first word, and gives a copied word the case that it was typed in."""
    copies = (offers.phrases[option] for option in np.flatnonzero(offers.options.copied))
    inside = {word.lower(): word for phrase in copies for word in phrase}
    opening = {word.lower(): word for word in sorted(offered)}
    first = next((j for j, word in enumerate(words) if is_wordlike(word)), 0)
    return tuple(
        word if word in offered else (opening if j == first else inside).get(word.lower(), word)
        for j, word in enumerate(words)
    )


def _segmented(text: str, offered: set[str]) -> Phrase:
    """The fewest offered words that spell a text with no spaces, if any do."""
    best: dict[int, Phrase] = {0: ()}
    longest = max(map(len, offered), default=0)
    for end in range(1, len(text) + 1):
        starts = range(max(end - longest, 0), end)
        ways = [(*best[k], text[k:end]) for k in starts if k in best and text[k:end] in offered]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(text), ())
