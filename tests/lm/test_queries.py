import contextlib
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import smt
from smt import ModelError, NgramModel, TablePrior


@pytest.mark.parametrize("start", [True, False])
@pytest.mark.parametrize("end", [True, False])
def test_every_way_of_scoring_agrees(english, unseen, start, end):
    lines = ["", *unseen, "", "", " ".join(unseen), "a\nb", " I\u3000am\x1c\ud800 ÿ\xa0"]
    batch = english.score_all(lines, start=start, end=end)
    for line, expected in zip(lines, batch, strict=True):
        state, total = english.state(start=start), 0
        for word in [*line.split(), *([None] if end else [])]:
            score, state = english.step(state, word)
            total += score
        tokens = english.token_scores(line, start=start, end=end)
        ways = [total, sum(t.score for t in tokens), english.score(line, start=start, end=end)]
        assert ways == pytest.approx([expected] * 3)


def test_a_large_batch_keeps_its_order(english, unseen):
    assert (english.score_all(unseen * 200) == np.tile(english.score_all(unseen), 200)).all()
    assert len(english.score_all([])) == 0


def test_token_scores_give_the_longest_match():
    tokens = NgramModel.train(["a b c", "b a"], 3).token_scores("a b a z")
    found = [(token.word, token.length, token.unknown) for token in tokens]
    assert found == [
        ("a", 2, False),
        ("b", 3, False),
        ("a", 2, False),
        ("z", 1, True),
        (None, 1, False),
    ]


def test_perplexity_with_and_without_unknown_words(english, unseen):
    tokens = [token for line in unseen for token in english.token_scores(line)]
    known = [token.score for token in tokens if not token.unknown]
    result = english.perplexity(unseen)
    assert result.perplexity == pytest.approx(10 ** -np.mean([token.score for token in tokens]))
    assert result.perplexity_known == pytest.approx(10 ** -np.mean(known))
    assert (result.tokens, result.unknown) == (len(tokens), len(tokens) - len(known))


@pytest.mark.parametrize("context", ["", "I", "I want to", "xyzzy"])
def test_next_words_are_the_likeliest(english, context):
    every = {w: english.probability(w, context) for w in [None, *english.vocabulary.words[3:]]}
    best = english.next_words(context, 10)
    assert [p for _, p in best] == pytest.approx(sorted(every.values())[:-11:-1], rel=1e-5)
    assert [p for _, p in best] == pytest.approx([every[word] for word, _ in best], rel=1e-5)


def test_samples_follow_the_distribution():
    model, luck = NgramModel.train(["a b c", "a b a", "b d", "c"], 3), np.random.default_rng(0)
    drawn = Counter((*model.sample("a b", seed=luck, max_length=1), None)[0] for _ in range(8000))
    known = 1 - model.probability("z", "a b")
    for word, probability in model.next_words("a b"):
        assert drawn[word] / 8000 == pytest.approx(probability / known, abs=0.015)


def test_a_seed_fixes_the_sample(english):
    assert english.sample(seed=1) == english.sample(seed=1) != english.sample(seed=2)


def test_a_saved_model_reads_raw_text_as_it_was_trained(sample, unseen, tmp_path):
    NgramModel.train(sample / "train.en", pretokenized=False).save(tmp_path)
    model = smt.load(tmp_path)
    assert model.score("The dog isn’t here.") == model.score(
        ["the", "dog", "isn", "'t", "here", "."]
    )
    assert model.score_all(unseen) == pytest.approx([model.score(line) for line in unseen])


def test_japanese_is_segmented():
    pytest.importorskip("sudachipy")
    model = NgramModel.train(["私は本を買った"], 2, "maximum-likelihood", pretokenized=False)
    words = [token.word for token in model.token_scores("私は本を")]
    assert words == ["私", "は", "本", "を", None]
    assert model.score("私は本を買った") == 0


def test_characters_are_clusters_and_spaces():
    lines = ["cafe\u0301  कि", "", "a b", "\u200b"]
    model = NgramModel.train(lines, characters=True, pretokenized=False)
    assert [t.word for t in model.token_scores(" fé\tकि ", end=False)] == ["f", "é", " ", "कि"]
    assert model.score_all(lines) == pytest.approx([model.score(line) for line in lines])
    assert model.next_words("café ", 1)[0][0] == "कि"


def test_a_table_is_taken_as_given():
    prior = TablePrior({"He eats an apple": 0.5, "He eats apples": 0.2})
    scores = prior.log_probabilities(["He eats an apple", "He eats apples", "He eats apple"])
    assert scores == pytest.approx([math.log(0.5), math.log(0.2), -math.inf])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(20))
def test_damaged_arcs_never_crash_or_hang(unseen, seed, tmp_path):
    model, luck = NgramModel.train(unseen[:20]), np.random.default_rng(seed)
    cells = model.arcs.copy().view(np.int32)
    limit = 2**31 if seed % 2 else len(model.arcs)
    cells[luck.integers(0, len(cells), 10 * seed)] = luck.integers(-limit, limit, 10 * seed)
    damaged = replace(model, arcs=cells.view(model.arcs.dtype))
    assert len(damaged.score_all(unseen)) == len(unseen)
    for line in unseen[:20]:
        assert len(damaged.token_scores(line, end=False)) == len(line.split())
        assert len(damaged.next_words(line.split()[:2])) <= 10
        assert len(damaged.sample(seed=0)) <= 200
    with contextlib.suppress(ModelError):
        damaged.to_arpa(tmp_path / "damaged.arpa")
