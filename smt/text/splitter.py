"""Cutting a tokenised paragraph into sentences.

A missed cut only makes the search longer, whereas a wrong one spoils two translations. So in
doubt there is no cut.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from smt.text.punctuation import ends_sentence, is_wordlike, paired_marks
from smt.text.tokenizer import Token

# A quotation or an aside of up to this many tokens is never cut, so its marks stay a pair.
LONGEST_WHOLE_QUOTATION = 60

_QUOTING_PARTICLES = ("と", "って", "なんて", "など", "の", "を", "は", "が")  # 「行く。」と言った


def split_sentences(
    tokens: Sequence[Token], is_abbreviation: Callable[[str], bool]
) -> list[tuple[int, int]]:
    """The first token of each sentence, and the one after its last."""
    words = [word for word, _, _ in tokens]
    stops = [k for k, word in enumerate(words[:-1]) if ends_sentence(word)]
    if not stops:
        return [(0, len(words))] if words else []
    pairs = paired_marks(words)
    closers, quoted = set(pairs.values()), _inside_short_pairs(pairs)
    has_capitals = any(word != word.lower() for word in words)
    cuts = {0, len(words)}
    for stop in stops:
        start = stop + 1
        while start in closers:
            start += 1
        if start == len(words) or start in quoted or (has_capitals and words[start].islower()):
            continue
        if _opens_sentence(tokens, stop, start) and not _is_dot(words, stop, is_abbreviation):
            cuts.add(start)
    return list(pairwise(sorted(cuts)))


def sentence_starters(
    words: Sequence[str], is_abbreviation: Callable[[str], bool]
) -> Iterator[int]:
    """The first word of each sentence in a translation, which has no spaces or case to go by."""
    closers = set(paired_marks(words).values())
    awaited = True
    for k, word in enumerate(words):
        if is_wordlike(word):
            goes_on = k - 1 in closers and words[k - 2] != "."  # "Why?" he asked.
            if awaited and not goes_on:
                yield k
            awaited = False
        elif ends_sentence(word) and k + 1 < len(words):
            awaited = not _is_dot(words, k, is_abbreviation) or (k == 1 and words[0].isdigit())
        elif word in (",", ";", ":"):
            awaited = False


def _inside_short_pairs(pairs: dict[int, int]) -> set[int]:
    return {
        k
        for opener, closer in pairs.items()
        if closer - opener <= LONGEST_WHOLE_QUOTATION
        for k in range(opener + 1, closer + 1)
    }


def _opens_sentence(tokens: Sequence[Token], stop: int, start: int) -> bool:
    """Whether the token at `start`, the first after a stop and its closing marks, may do so."""
    word = tokens[start][0]
    if ends_sentence(word) or word in (",", ";", ":", "、"):
        return False
    if word in _QUOTING_PARTICLES and start > stop + 1:
        return False
    if tokens[start - 1][2] < tokens[start][1]:
        return True
    # Only scripts without spaces, which have no case either, run sentences together.
    is_unspaced = tokens[stop][0] == "。" or _is_caseless(tokens[max(stop - 1, 0)][0])
    return _is_caseless(word) or (is_unspaced and (is_wordlike(word) or word in "「『(“"))


def _is_caseless(word: str) -> bool:
    return word[0].isalpha() and word.lower() == word.upper()


def _is_dot(words: Sequence[str], stop: int, is_abbreviation: Callable[[str], bool]) -> bool:
    """Whether a full stop only marks an initial, an ordinal or the number of a list's item."""
    if words[stop] != "." or stop == 0:
        return False
    before = words[stop - 1]
    if before == "No":
        return words[stop + 1].isdigit()
    return (stop == 1 and before.isdigit()) or (before != "I" and is_abbreviation(before))
