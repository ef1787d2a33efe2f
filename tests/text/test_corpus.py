import sys
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from smt.text.corpus import Corpus, encode
from smt.text.vocabulary import FIRST_WORD, UNKNOWN

LINES = st.lists(st.text(st.sampled_from("ab é語\t\u3000\xa0") | st.characters(codec="utf-8")))


def test_the_kernel_splits_exactly_where_python_does():
    characters = [chr(code) for code in range(0x3100)] + [chr(sys.maxunicode)]
    lines = [f"a{character}b" for character in characters]
    assert list(Corpus.of(lines)) == [line.split() for line in lines]


@given(LINES, st.integers(1, 4))
def test_ids_spell_the_text_and_do_not_depend_on_the_batches(lines, size):
    lines = [line.replace("\n", " ") for line in lines]
    whole = Corpus.of(lines)
    batched = Corpus.from_batches(lines[k : k + size] for k in range(0, len(lines), size))
    assert list(whole) == [line.split() for line in lines]
    assert batched.sentences.ids.tolist() == whole.sentences.ids.tolist()
    by_frequency = [word for word, _ in Counter(" ".join(lines).split()).most_common()]
    assert whole.vocabulary.words[FIRST_WORD:] == by_frequency


@given(LINES, LINES)
def test_joining_and_rewriting(first, second):
    joined = Corpus.of(first).then(Corpus.of(second))
    assert list(joined) == [line.split() for line in first + second]
    assert list(joined.map_words(list)) == [list("".join(words)) for words in joined]


@given(st.lists(st.lists(st.text("a\n é"))))
def test_any_strings_can_be_words(sentences):
    assert list(Corpus.of(sentences)) == sentences


def test_words_that_look_reserved_are_ordinary():
    vocabulary = Corpus.of([["<s>", "New York"]]).vocabulary
    ids = encode(vocabulary, [["<s>", "New York", "</s>"]]).ids
    assert ids.tolist() == [FIRST_WORD, FIRST_WORD + 1, UNKNOWN]
