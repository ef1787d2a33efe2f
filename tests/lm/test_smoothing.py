"""Each smoothing method against its textbook formula, written slowly."""

import math
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt import InputError, NgramModel, use_threads, use_work_folder
from smt.lm.smoothing import SMOOTHINGS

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


@given(texts, orders, st.sampled_from(["witten-bell", "interpolation", "maximum-likelihood"]))
def test_interpolated_relative_frequencies(text, order, smoothing):
    counts = count(text, order)

    def slow(word, context):
        lower = slow(word, context[1:]) if context else 1 / len(outcomes(text))
        if not (seen := following(counts, context)):
            return lower
        total = sum(seen.values())
        weights = {"witten-bell": total / (total + len(seen)), "interpolation": 0.8}
        weight = weights.get(smoothing, 1)
        return weight * seen.get(word, 0) / total + (1 - weight) * lower

    weight = 0.8 if smoothing == "interpolation" else None
    assert_agrees(NgramModel.train(text, order, smoothing, weight=weight), slow, text)


@given(texts, orders, st.sampled_from([0.01, 1]))
def test_add_k(text, order, k):
    counts = count(text, order)

    def slow(word, context):
        seen = following(counts, context)
        return (seen.get(word, 0) + k) / (sum(seen.values()) + k * len(outcomes(text)))

    assert_agrees(NgramModel.train(text, order, "add-k", k=k), slow, text)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(texts, orders, st.booleans(), st.integers(0, 2), st.sampled_from([None, 2]))
def test_every_context_sums_to_one(smoothing, text, order, ends, rare, size):
    prune = [0, rare][:order]
    model = NgramModel.train(text, order, smoothing, ends=ends, prune=prune, vocabulary_size=size)
    words = [*model.vocabulary.words[3:], UNSEEN, *([END] if ends else [])]
    for context in contexts(order):
        probabilities = [model.probability(word, context) for word in words]
        assert sum(probabilities) == pytest.approx(1, abs=1e-5)
        assert min(probabilities) > 0 or smoothing == "maximum-likelihood"
        assert ends or model.probability(END, context) == 1


@pytest.mark.parametrize("last_day", ["cloudy", "rainy"])
def test_the_weather_chain(last_day):
    year = ["cloudy", "sunny"] * 20 + ["cloudy", "rainy"] * 80 + [last_day]
    chain = NgramModel.train([year], 2, "maximum-likelihood", ends=False)
    assert chain.probability("sunny", ["cloudy"]) == pytest.approx(0.2)
    assert chain.next_words(["cloudy"]) == [
        ("rainy", pytest.approx(0.8)),
        ("sunny", pytest.approx(0.2)),
    ]
    assert math.exp(chain.log_probability("cloudy sunny")) == pytest.approx(0.2)
    assert chain.perplexity(["cloudy sunny"]).tokens == 2
    assert len(chain.sample(seed=0, max_length=30)) == 30


def test_rare_words_become_the_unknown_word():
    for limit in ({"vocabulary_size": 1}, {"prune": [1]}):
        model = NgramModel.train(["a a a b c"], 1, "maximum-likelihood", **limit)
        assert "b" not in model
        assert model.probability("z") == pytest.approx(2 / 6)


def test_order_twelve_on_four_lines_of_characters():
    model = NgramModel.train(["the cat sat on it", "a dog", "the end", "ta"], 12, characters=True)
    total = sum(p for _, p in model.next_words("the cat sat o", 99))
    assert total + model.probability("?", "the cat sat o") == pytest.approx(1)


def test_the_same_bytes_on_any_number_of_threads(sample):
    text = (sample / "train.en").read_text().splitlines() * 40
    with use_threads(1):
        alone = NgramModel.train(text, 4)
    with use_threads(3):
        assert NgramModel.train(text, 4).arcs.tobytes() == alone.arcs.tobytes()


@pytest.mark.parametrize("settings", [{}, {"prune": [0, 0, 1]}, {"ends": False}])
def test_the_same_bytes_in_pieces_and_through_the_disk(unseen, settings, monkeypatch, tmp_path):
    expected = NgramModel.train(unseen, 4, **settings).arcs.tobytes()
    monkeypatch.setattr("smt.lm.training.MOST_IN_MEMORY", 0)
    monkeypatch.setattr("smt.lm.counting._PIECE", 1)
    with use_work_folder(tmp_path):
        assert NgramModel.train(unseen, 4, **settings).arcs.tobytes() == expected
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"order": 0}, "order"),
        ({"smoothing": "katz"}, "one of"),
        ({"k": 1}, "add-k"),
        ({"smoothing": "add-k", "k": 0}, "k must"),
        ({"smoothing": "interpolation", "weight": 1}, "weight must"),
        ({"prune": [1, 0]}, "fall"),
        ({"prune": [0, 0, 0, 1]}, "3 orders"),
        ({"prune": [9]}, "leaves no words"),
        ({"vocabulary_size": 0}, "vocabulary size"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(InputError, match=cause):
        NgramModel.train(["a b"], **settings)


def test_a_bigram_sentence_is_the_product_of_its_steps():
    text = ["私 は 本 を 買った", "私 は 水 を 飲んだ", "彼 は 本 が 好き", "私 も 本 を 買った"]
    model = NgramModel.train(text, 2, "maximum-likelihood")
    # 私|start, は|私, 本|は, を|本, 買った|を; the end always follows 買った.
    expected = 3 / 4 * 2 / 3 * 2 / 3 * 2 / 3 * 2 / 3
    assert math.exp(model.log_probability("私 は 本 を 買った")) == pytest.approx(expected)
