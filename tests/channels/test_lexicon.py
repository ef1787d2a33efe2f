import functools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt.channels import edits as costs
from smt.channels.edits import edit_model, pack
from smt.channels.lexicon import Limits, build_trie, find_candidates

LETTERS = "acekx"
words = st.text(LETTERS, min_size=1, max_size=5)


def table_of(edits):
    sides = zip(edits.meant.tolist(), edits.typed.tolist(), strict=True)
    return dict(zip(sides, edits.costs, strict=True))


def slow_cost(rules, meant, typed):
    """The cheapest way to cut both words into pieces and pair them."""

    @functools.cache
    def rest(i, j):
        if (i, j) == (len(meant), len(typed)):
            return 0.0
        pieces = (
            (meant[i:m], typed[j:n], m, n)
            for m in range(i, min(i + 3, len(meant)) + 1)
            for n in range(j, min(j + 3, len(typed)) + 1)
            if (m, n) != (i, j)
        )
        return min(price(a, b, i + j == 0) + rest(m, n) for a, b, m, n in pieces)

    def price(a, b, is_first):
        if a == b:
            return 0.0
        plain = {(1, 0): costs.OMISSION, (0, 1): costs.INSERTION, (1, 1): costs.SUBSTITUTION}
        cost = min(plain.get((len(a), len(b)), math.inf), rules.get((pack(a), pack(b)), math.inf))
        return cost + costs.FIRST_LETTER * (is_first and a[:1] != b[:1])

    return rest(0, 0)


@given(st.lists(words, min_size=1, max_size=8, unique=True), words)
def test_every_other_word_is_found_at_the_cost_of_a_real_way_to_type_it(lexicon, typed):
    edits = edit_model(LETTERS)
    trie = build_trie(lexicon, np.arange(len(lexicon), dtype="i4"), np.ones(len(lexicon)))
    found = find_candidates(trie, edits, [typed], np.array([999.0]), Limits(20, 999.0))
    assert sorted(lexicon[k] for k in found.words) == sorted(set(lexicon) - {typed})
    for word, cost in zip(found.words, found.costs, strict=True):
        least = slow_cost(table_of(edits), lexicon[word], typed)
        assert cost >= least - 1e-9
        if least <= 4:  # The look-ahead cannot mislead where there is one cheap edit.
            assert cost == pytest.approx(least)


def test_the_bound_counts_edits_and_rarity():
    trie = build_trie(["cake", "cakke"], np.arange(2, dtype="i4"), np.array([1.0, 30.0]))
    found = find_candidates(trie, edit_model(LETTERS), ["caek"], np.array([20.0]), Limits(5, 99.0))
    assert (found.words.tolist(), found.costs.tolist()) == ([0], [5.0])


def test_examples_make_their_mistake_cheap_and_keep_the_defaults():
    errors = [("axe", "ake"), ("exec", "ekec"), ("xac", "kac")] * 10
    default, learnt = table_of(edit_model(LETTERS)), table_of(edit_model(LETTERS, errors))
    assert (pack("x"), pack("k")) not in default
    assert learnt[pack("x"), pack("k")] < 4
    assert set(default) < set(learnt)
