import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from smt.base.arrays import offsets_of
from smt.moses.overlaps import overlap
from smt.text.corpus import Sentences


def overlapped(phrases):
    ids = np.array([word for phrase in phrases for word in phrase], np.int32)
    return overlap(Sentences(ids, offsets_of(list(map(len, phrases)))))


@given(st.sets(st.lists(st.integers(3, 5), max_size=5).map(tuple), min_size=1).map(sorted))
@example([(3,) * 300, (3,) * 299 + (4,), (3, 4), ()])
def test_every_phrase_is_where_it_is_said_to_be(phrases):
    text, starts = overlapped(phrases)
    assert [tuple(text[at:][: len(p)]) for at, p in zip(starts, phrases, strict=True)] == phrases


def test_the_phrases_of_a_sentence_take_no_more_than_the_sentence():
    sentence = list(range(3, 23))
    phrases = [sentence[at : at + n] for n in range(1, 8) for at in range(len(sentence) - n + 1)]
    assert overlapped(phrases[::-1])[0].tolist() == sentence
