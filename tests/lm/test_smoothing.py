"""Each smoothing method against its textbook formula, written slowly."""

import math
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt import NgramModel

START, END, UNSEEN = 0, None, "never seen"

texts = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=8), min_size=1, max_size=25)
orders = st.integers(1, 4)


def count(text, order):
    marked = [(START, *sentence, END) for sentence in text]
    return Counter(
        line[last - n : last]
        for line in marked
        for n in range(1, order + 1)
        for last in range(max(n, 2), len(line) + 1)
    )


def outcomes(text):
    return [*sorted({word for sentence in text for word in sentence}), END, UNSEEN]


def contexts(order):
    return [words for n in range(min(order, 3) + 1) for words in product("abz", repeat=n)]


def history(context, order):
    return (START, *context)[max(0, len(context) + 2 - order) :]


def following(counts, context):
    return {ngram[-1]: c for ngram, c in counts.items() if ngram[:-1] == context}


def discounts(counts, n):
    having = Counter(c for ngram, c in counts.items() if len(ngram) == n)
    if having[1] and having[2] and having[3]:
        y = having[1] / (having[1] + 2 * having[2])
        found = [k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3)]
        if min(found) > 0:
            return [0, *found]
    return [0, 0.5, 1, 1.5]


def slow_kneser_ney(text, order):
    counts = count(text, order)
    followed = Counter(ngram[1:] for ngram in counts)
    counts = {ngram: followed[ngram] or c for ngram, c in counts.items()}
    by_order = {n: discounts(counts, n) for n in range(1, order + 1)}

    def probability(word, context):
        lower = probability(word, context[1:]) if context else 1 / len(outcomes(text))
        if not (seen := following(counts, context)):
            return lower
        taken = {w: by_order[len(context) + 1][min(c, 3)] for w, c in seen.items()}
        own = seen.get(word, 0) - taken.get(word, 0)
        return (own + sum(taken.values()) * lower) / sum(seen.values())

    return probability


def assert_agrees(model, slow, text):
    for context, word in product(contexts(model.order), outcomes(text)):
        expected = slow(word, history(context, model.order))
        assert model.probability(word, context) == pytest.approx(expected, rel=1e-5)


@given(texts, orders)
def test_kneser_ney(text, order):
    assert_agrees(NgramModel.train(text, order), slow_kneser_ney(text, order), text)


@given(texts, orders, st.sampled_from(["kneser-ney", "maximum-likelihood"]))
def test_every_context_sums_to_one(text, order, smoothing):
    model = NgramModel.train(text, order, smoothing)
    for context in contexts(order):
        total = sum(model.probability(word, context) for word in outcomes(text))
        assert total == pytest.approx(1, abs=1e-5)


def test_a_bigram_sentence_is_the_product_of_its_steps():
    text = ["私 は 本 を 買った", "私 は 水 を 飲んだ", "彼 は 本 が 好き", "私 も 本 を 買った"]
    model = NgramModel.train(text, 2, "maximum-likelihood")
    expected = 3 / 4 * 2 / 3 * 2 / 3 * 2 / 3 * 2 / 3
    assert math.exp(model.log_probability("私 は 本 を 買った")) == pytest.approx(expected)
