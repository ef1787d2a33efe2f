from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from smt.text.terms import Terms
from smt.text.vocabulary import FIRST_WORD

DOCUMENTS = st.lists(st.text("abB ,\n$é語😀", max_size=20), max_size=6)


def slow_counts(terms, document):
    units, glue = terms.symbols(document), " "
    if terms.unit == "chars":
        units, glue = [" ", *units, " "], ""
    lengths = range(terms.shortest, terms.longest + 1)
    return Counter(glue.join(units[k : k + n]) for n in lengths for k in range(len(units) - n + 1))


def as_counters(matrix, vocabulary):
    names = vocabulary.words[FIRST_WORD:]
    return [+Counter(dict(zip(names, row, strict=True))) for row in matrix.toarray()]


@given(DOCUMENTS, DOCUMENTS, st.sampled_from(["words", "words:1-3", "words:2", "chars:2-4"]))
def test_counts_match_the_slow_way(seen, new, spec):
    terms = Terms.parse(spec)
    vocabulary, counts = terms.learn(seen)
    assert as_counters(counts, vocabulary) == [slow_counts(terms, text) for text in seen]
    known = [{t: n for t, n in slow_counts(terms, text).items() if t in vocabulary} for text in new]
    assert as_counters(terms.count(new, vocabulary), vocabulary) == known


def test_batches_share_one_vocabulary():
    documents = [f"all w{k % 7000} " * 10 for k in range(10_000)]
    vocabulary, counts = Terms().learn(documents)
    assert counts.shape == (10_000, 7001)
    assert (counts != Terms().count(documents, vocabulary)).nnz == 0


def test_words():
    words = Terms().symbols("Cafe\u0301—ＷＩＮ £5, $6! हिन्दी 中文 👍🏽")
    assert words == ["café", "win", "£", "5", "$", "6", "हिन्दी", "中", "文", "👍🏽"]
