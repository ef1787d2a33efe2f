import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import hypergeom

import smt
from smt.align.links import Links
from smt.base.work import Shelf
from smt.channels.phrases import recurrence, scoring, table
from smt.channels.phrases.extraction import extract, link_positions, linked_sides
from smt.channels.phrases.significance import log_p_value
from smt.options import BACKWARD, FORWARD, MONOTONE, SWAP
from smt.text.corpus import Corpus


def random_pairs(seed, count=12):
    rng = random.Random(seed)
    for _ in range(count):
        x, t = rng.choices("abc", k=rng.randint(1, 9)), rng.choices("XYZ", k=rng.randint(1, 9))
        links = {(rng.randrange(len(x)), rng.randrange(len(t))) for _ in range(rng.randint(0, 6))}
        yield x, t, sorted(links)


def aligned(pairs):
    observed, hidden, links = zip(*pairs, strict=True)
    return Corpus.of(observed), Corpus.of(hidden), Links.of(links)


def brute_force(x, t, links, longest):
    for a, b in combinations(range(len(x) + 1), 2):
        for c, d in combinations(range(len(t) + 1), 2):
            inside = [(a <= i < b, c <= j < d) for i, j in links]
            is_consistent = (True, True) in inside and all(i == j for i, j in inside)
            if is_consistent and b - a <= longest and d - c <= longest:
                yield a, b, c, d


def occurrences(pairs, longest):
    observed, hidden, links = aligned(pairs)
    x, t = observed.sentences, hidden.sentences
    return extract(*linked_sides(x, t, *link_positions(x, t, links)), 0, len(pairs), longest)


def spans(found):
    x, t = found["observed_start"], found["hidden_start"]
    return list(zip(x, x + found["observed_length"], t, t + found["hidden_length"], strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_extraction_equals_brute_force(seed):
    pairs, longest = list(random_pairs(seed)), 1 + seed % 7
    wanted, i, j = [], 0, 0
    for x, t, links in pairs:
        wanted += [(i + a, i + b, j + c, j + d) for a, b, c, d in brute_force(x, t, links, longest)]
        i, j = i + len(x), j + len(t)
    assert sorted(spans(occurrences(pairs, longest))) == sorted(wanted)


def test_orientations():
    pair = (
        ["a", "b", "-", "c", "d", "e"],
        ["A", "C", "B", "E", "D"],
        [(0, 0), (1, 2), (3, 1), (4, 4), (5, 3)],
    )
    found = occurrences([pair], 1)
    assert found[["entered", "left"]].tolist() == [
        (MONOTONE, FORWARD),
        (FORWARD, SWAP),
        (SWAP, FORWARD),
        (FORWARD, SWAP),
        (SWAP, FORWARD),
    ]
    reversed_ends = ["a", "b", "c"], ["C", "A", "B"], [(0, 1), (1, 2), (2, 0)]
    assert occurrences([reversed_ends], 1)["entered"].tolist() == [FORWARD, BACKWARD, MONOTONE]


def listed(channel):
    """Each pair's features, and its links."""
    numbers = np.arange(len(channel.counts))
    phrases, options = (
        Corpus(channel.index.phrases(numbers), channel.observed),
        channel.take(numbers),
    )
    hidden = np.split(np.array(channel.hidden.spell(options.hidden)), options.offsets[1:-1])
    masks = np.split(options.links, options.offsets[1:-1])
    return {
        (" ".join(phrase), " ".join(hidden[row])): (
            dict(zip(channel.columns, options.features[row].tolist(), strict=True)),
            masks[row].tolist(),
        )
        for group, phrase in enumerate(phrases)
        for row in range(options.groups[group], options.groups[group + 1])
    }


@pytest.mark.parametrize("partition_words", [10**6, 20])
def test_scores_equal_plain_counting_in_any_number_of_partitions(monkeypatch, partition_words):
    monkeypatch.setattr(table, "_PARTITION_WORDS", partition_words)
    monkeypatch.setattr(recurrence, "_PARTITION_WORDS", partition_words)
    monkeypatch.setattr(scoring, "_LOOSEST_SINGLETON", 7)
    pairs = list(random_pairs(0, 60))
    counts = Counter(
        (" ".join(x[a:b]), " ".join(t[c:d]))
        for x, t, links in pairs
        for a, b, c, d in brute_force(x, t, links, table.LONGEST_PHRASE)
    )
    found = listed(table.phrase_channel(*aligned(pairs), limit=6))
    seen = Counter(
        " ".join(x[a:b]) for x, _, _ in pairs for a, b in combinations(range(len(x) + 1), 2)
    )
    worth_keeping = Counter(
        x
        for (x, _), n in counts.items()
        if n > 1 or len(x.split()) <= 2 or min(seen[x[2:]], seen[x[:-2]]) > 1
    )
    assert Counter(x for x, _ in found) == {x: min(n, 30) for x, n in worth_keeping.items()}
    for (x, t), (features, _) in found.items():
        discounted = counts[x, t] - [0.85, 1.2, 1.4][min(counts[x, t], 3) - 1]
        of_x, of_t = (sum(n for pair, n in counts.items() if pair[k] == (x, t)[k]) for k in (0, 1))
        wanted = {
            "channel": math.log(discounted / of_t),
            "direct": math.log(discounted / of_x),
            "rare pair": 1 / counts[x, t],
            "words": len(t.split()),
        }
        assert {name: features[name] for name in wanted} == pytest.approx(wanted, abs=0.126)


@pytest.mark.parametrize(
    "counts",
    [
        (2, 2, 2, 100),
        (3, 40, 9, 1000),
        (25, 3000, 40_000, 10**8),
        (90_500, 10**6, 9 * 10**6, 10**8),
    ],
)
def test_the_p_value_is_that_of_fishers_exact_test(counts):
    both, observed, hidden, total = counts
    wanted = hypergeom.sf(both - 1, total, observed, hidden)
    assert log_p_value(*counts) == pytest.approx(math.log(wanted), abs=1e-4)


def test_a_large_corpus_keeps_short_and_significant_pairs_with_their_scores(monkeypatch):
    monkeypatch.setattr(table, "_PARTITION_WORDS", 50)
    monkeypatch.setattr(scoring, "_KEPT", 10**6)
    pairs = [*random_pairs(1, 60), *list(random_pairs(2, 6)) * 4]
    counts = Counter(
        (" ".join(x[a:b]), " ".join(t[c:d]))
        for x, t, links in pairs
        for a, b, c, d in brute_force(x, t, links, table.LONGEST_PHRASE)
    )
    of_x, of_t, total = Counter(), Counter(), counts.total()
    for (x, t), n in counts.items():
        of_x[x], of_t[t] = of_x[x] + n, of_t[t] + n
    p_values = hypergeom.sf(
        [n - 1 for n in counts.values()],
        total,
        [of_x[x] for x, _ in counts],
        [of_t[t] for _, t in counts],
    )
    long = {
        pair: p * total < 0.999999
        for pair, p in zip(counts, p_values, strict=True)
        if len(pair[0].split()) > 2
    }
    assert {is_kept for pair, is_kept in long.items() if counts[pair] > 1} == {True, False}
    whole = listed(table.phrase_channel(*aligned(pairs), limit=6))
    monkeypatch.setattr(table, "MOST_UNPRUNED", len(pairs) - 1)
    with Shelf() as shelf:
        pruned = listed(table.phrase_channel(*aligned(pairs), 6, shelf))
    assert pruned == {pair: whole[pair] for pair in counts if long.get(pair, True)}


@pytest.mark.parametrize("partition_words", [10**6, 2])
def test_lexical_weights_and_links(monkeypatch, partition_words):
    monkeypatch.setattr(table, "_PARTITION_WORDS", partition_words)
    pairs = [("a b c", "X Y", [(0, 1), (1, 0), (1, 1)]), ("a", "Y Z", [(0, 0)])] * 2
    features, masks = listed(table.phrase_channel(*aligned(pairs), limit=6))["a b c", "X Y"]
    # w(a|Y) = 2/3; b has the mean of w(b|X) = 1 and w(b|Y) = 1/3; c is all that NULL gives.
    assert features["lexical channel"] == pytest.approx(math.log(2 / 3 * 2 / 3), abs=0.126)
    # w(X|b) = 1/2; Y has the mean of w(Y|a) = 1 and w(Y|b) = 1/2.
    assert features["lexical direct"] == pytest.approx(math.log(1 / 2 * 3 / 4), abs=0.126)
    assert (features["unlinked observed"], features["unlinked hidden"]) == (1, 0)
    assert masks == [0b010, 0b011]


def test_unlinked_words_are_counted_apart_at_the_ends_of_a_phrase():
    pairs = [("a b c d", "W X Y Z", [(0, 1), (2, 2)])] * 2
    found = listed(table.phrase_channel(*aligned(pairs), limit=6))
    names = [f"unlinked {side}{ends}" for side in ("observed", "hidden") for ends in ("", " ends")]
    assert [found["a b c d", "W X Y Z"][0][name] for name in names] == [2, 1, 2, 2]
    assert [found["a b c", "W X Y"][0][name] for name in names] == [1, 0, 1, 1]


@pytest.mark.parametrize("partition_words", [10**6, 20])
def test_turns_are_smoothed_towards_those_of_the_edge_words(monkeypatch, partition_words):
    monkeypatch.setattr(table, "_PARTITION_WORDS", partition_words)
    pairs = list(random_pairs(3, 60))
    channel = table.phrase_channel(*aligned(pairs), limit=6)
    kept = [(x.split(), t.split()) for x, t in listed(channel)]
    found, counts = occurrences(pairs, table.LONGEST_PHRASE), Counter()
    observed, hidden = ([word for pair in pairs for word in pair[k]] for k in (0, 1))
    for (a, b, c, d), seen in zip(spans(found), found, strict=True):
        for jump in "entered", "left":
            counts[*observed[a:b], *hidden[c:d], jump, seen[jump]] += 1

    def towards(prior, worth, own):
        return (own + worth * prior) / (own.sum() + worth)

    wanted = []
    for jump, edge in ("entered", 0), ("left", -1):
        own = np.array([[counts[*x, *t, jump, turn] for turn in range(4)] for x, t in kept])
        overall = towards(1 / 4, 4, own.sum(axis=0))
        has_edge = {w: [w in (x[edge], t[edge]) for x, t in kept] for w in "abcXYZ"}
        by_word = {w: towards(overall, 30, own[has].sum(axis=0)) for w, has in has_edge.items()}
        usual = [(by_word[x[edge]] + by_word[t[edge]]) / 2 for x, t in kept]
        wanted.append([towards(prior, 2, row) for prior, row in zip(usual, own, strict=True)])
    turns = channel.take(np.arange(len(channel.counts))).turns
    assert turns == pytest.approx(np.log(np.hstack(wanted)), abs=0.126)


def test_a_word_that_is_often_unlinked_is_a_weaker_partner():
    pairs = [("a", "X", [(0, 0)]), *[("b", "Y X", [(0, 0)])] * 3]
    features, _ = listed(table.phrase_channel(*aligned(pairs), limit=6))["a", "X"]
    assert features["lexical channel"] == pytest.approx(math.log(1 / 4), abs=0.126)  # w(a|X)


def test_a_pair_takes_the_links_of_its_likeliest_occurrence():
    straight, crossed = (("a b", "X Y", [(0, k), (1, 1 - k)]) for k in (0, 1))
    pairs = [crossed, straight, crossed, *[("a", "X", [(0, 0)]), ("b", "Y", [(0, 0)])] * 5]
    _, masks = listed(table.phrase_channel(*aligned(pairs), limit=6))["a b", "X Y"]
    assert masks == [0b01, 0b10]


def test_a_phrase_with_too_many_options_keeps_the_commonest(monkeypatch):
    monkeypatch.setattr(scoring, "_KEPT", 2)
    pairs = [("a", word, [(0, 0)]) for word in "WXXXXYYYZZ"]
    assert list(listed(table.phrase_channel(*aligned(pairs), limit=6))) == [("a", "X"), ("a", "Y")]


def test_a_phrase_keeps_its_words_together():
    pairs = [("ne pas voir", "not see", [(0, 0), (1, 0), (2, 1)]), ("pas", "step", [(0, 0)])] * 3
    observed, hidden, links = aligned(pairs)
    channel = table.phrase_channel(observed, hidden, links, limit=6)
    best = smt.NoisyChannel(smt.NgramModel.train(hidden), channel).decode("ne pas xyz")
    assert (best.text, best.links) == ("not xyz", ((0, 0), (1, 0), (2, 1)))
    assert (best.features["words"], best.features["phrases"]) == (2, 2)
