import random

import numpy as np
import pytest

import smt
from smt.align import grid
from smt.align.joint import JointModel
from smt.base import storage
from smt.text.corpus import Corpus


def ciphered(pairs=300, seed=0):
    """Each word has one translation, and neighbours sometimes swap. Returns the true links too."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("bdfgklmn", k=7)) for _ in range(60)]
    cipher = {word: "".join(rng.choices("prstvxaeo", k=6)) for word in words}
    source, target, links = [], [], []
    for _ in range(pairs):
        sentence = rng.sample(words, rng.randint(2, 20))
        order = list(range(len(sentence)))
        at = rng.randrange(len(order) - 1)
        order[at : at + 2] = order[at + 1], order[at]
        source.append(sentence)
        target.append([cipher[sentence[i]] for i in order])
        links.append(sorted((i, j) for j, i in enumerate(order)))
    return source, target, links


@pytest.fixture(scope="module")
def model():
    return JointModel.train(*ciphered()[:2])


def slow_posteriors(emissions, nulls, jumps):
    """Forward-backward in float64. `jumps[p][i]` weighs the jump from position p to i."""
    observed, hidden = emissions.shape
    moves = jumps[:, 1:] / jumps[:, 1:].sum(axis=1, keepdims=True)
    forward, arrivals = [np.eye(hidden + 1)[0]], []
    for j in range(observed):
        arrivals.append(forward[-1] @ moves[:, :-1] * emissions[j])
        forward.append(np.append(0, arrivals[-1]) + nulls[j] * forward[-1])
    backward, posteriors = moves[:, -1], np.empty_like(emissions)
    likelihood = forward[-1] @ backward
    for j in reversed(range(observed)):
        posteriors[j] = arrivals[j] * backward[1:] / likelihood
        backward = moves[:, :-1] @ (emissions[j] * backward[1:]) + nulls[j] * backward
    return posteriors, np.log(likelihood)


def slow_direction(model, source, target):
    """Each direction's posteriors, straight from the formulas in `association`."""
    sides = []
    for language, words in (model.source, source), (model.target, target):
        corpus = Corpus.of([words])
        forms = language.prefixes.forms(corpus.vocabulary)
        side = language.describe(corpus.sentences, forms)
        sides.append((language, side, forms.prefixes[:, corpus.sentences.ids]))
    (_, x, x_ids), (_, y, y_ids) = sides
    bits = np.bitwise_count
    shared = bits(x.sketches[:, None] & y.sketches).sum(axis=2)
    alike = (2 * shared / (bits(x.sketches).sum(1)[:, None] + bits(y.sketches).sum(1) + 1)) ** 4
    ratio = 0.03 + 3 * alike
    for level, table in enumerate(model.counts):
        both = np.array([[table.get(a, b) for b in y_ids[level]] for a in x_ids[level]])
        a, b = x.linked[level][:, None].astype(float), y.linked[level]
        ratio = (model.links * both + ((a + 3) * (b + 3) - a * b) * ratio) / ((a + 3) * (b + 3))
    ratio = ratio * (1 + 20 * alike) + 1e-6
    for emissions, seeing, (language, hiding, _) in (ratio, x, sides[1]), (ratio.T, y, sides[0]):
        linked = np.minimum(seeing.linked[-1], seeing.seen)
        without = (seeing.seen - linked) / seeing.unlinked + 3
        nulls = 0.2 * without / (linked / (1 - seeing.unlinked) + 3)
        rows = language.jumps.rows(len(hiding.classes))
        wide = rows.values.reshape(-1, 2 * rows.centre).astype(float)
        to = np.arange(len(hiding.classes) + 2)
        jumps = [wide[c, rows.centre + to - p] for p, c in enumerate([0, *hiding.classes])]
        yield slow_posteriors(emissions, nulls, np.array(jumps))


def test_a_cipher_is_aligned_exactly(model):
    source, target, links = ciphered()
    assert model.align(source, target).as_lists() == links


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 14), (15, 2), (16, 31), (33, 30)])
def test_posteriors_follow_the_formulas(model, rows, columns):
    source, target, _ = ciphered()
    source = ["unseen", *sum(source[:9], [])][:rows]  # noqa: RUF017
    target = ["unseens", *sum(target[:9], [])][:columns]  # noqa: RUF017
    # A longer pair comes first, so that the scratch space is dirty.
    (found,) = model.posteriors([source * 3, source], [target * 3, target], lambda p: p)
    (backward, one), (forward, other) = slow_direction(model, source, target)
    assert found.backward[-rows * columns :] == pytest.approx(backward.ravel(), abs=2e-4)
    assert found.forward[-rows * columns :] == pytest.approx(forward.T.ravel(), abs=2e-4)
    assert found.scores[1] == pytest.approx((one + other) / (rows + columns), abs=1e-3)


def test_a_pair_scores_the_same_in_any_batch(model):
    source, target, _ = ciphered(20)
    together = model.align(source, target, 0.01)
    alone = [model.align([s], [t], 0.01).confidence for s, t in zip(source, target, strict=True)]
    assert np.array_equal(together.confidence, np.concatenate(alone))


def test_each_direction_learns_its_own_jumps():
    """Every other target word comes from nowhere, so jumps over the target go two at a time."""
    source, _, _ = ciphered()
    target = [[word for own in sentence for word in (own, "1")] for sentence in source]
    model = JointModel.train(source, target)
    over_source, over_target = (side.jumps.rows(5) for side in (model.source, model.target))
    for (values, centre), usual in (over_source, 1), (over_target, 2):
        by_class = values.reshape(-1, 2 * centre)[:, centre + 1 : centre + 3]
        assert 1 + by_class.sum(axis=0).argmax() == usual


def test_shards_change_only_the_rounding(model, monkeypatch):
    monkeypatch.setattr(grid, "_FEWEST_CELLS", 5000)
    sharded = JointModel.train(*ciphered()[:2])
    assert sharded.links == pytest.approx(model.links, 1e-4)
    assert sharded.source.jumps.weights == pytest.approx(model.source.jumps.weights, abs=1e-3)
    assert sharded.perplexities[-1][1] == pytest.approx(model.perplexities[-1][1], 1e-3)


def test_spelling_links_unseen_words_across_scripts(model):
    source, target, links = (part[0] for part in ciphered())
    source, target = ["Zamoyski", "Budapest", *source], ["Будапешт", "Замойски", *target]
    found = model.align([source], [target]).as_lists()[0]
    assert found == [(0, 1), (1, 0)] + [(i + 2, j + 2) for i, j in links]


def test_a_dictionary_settles_what_the_corpus_cannot():
    source, target, _ = ciphered()
    source, target = [*source, ["qqq", "www"]], [*target, ["111", "222"]]
    for dictionary, links in [
        ([("qqq", "111"), ("www", "222")], [(0, 0), (1, 1)]),
        ([("qqq", "222"), ("www", "111")], [(0, 1), (1, 0)]),
    ]:
        model = JointModel.train(source, target, dictionary)
        assert model.align(source[-1:], target[-1:]).as_lists() == [links]


def test_empty_sides_and_long_pairs(model):
    source, target, _ = ciphered()
    long_source, long_target = sum(source[:100], []), sum(target[:100], [])  # noqa: RUF017
    found = model.align([[], source[0], long_source], [target[0], [], long_target]).as_lists()
    assert found[:2] == [[], []]
    assert len(long_source) > 1000
    assert sum(abs(i - j) <= 1 for i, j in found[2]) > 0.95 * len(long_source)


def test_the_same_bytes_at_any_thread_count_and_after_saving(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_FEWEST_CELLS", 2000)
    source, target, _ = ciphered()
    for threads in 1, 3:
        with smt.use_threads(threads):
            trained = JointModel.train(source, target)
        storage.save(tmp_path / str(threads), "joint", trained.to_record())
    assert (tmp_path / "1/manifest.json").read_text() == (tmp_path / "3/manifest.json").read_text()
    reloaded = storage.load(tmp_path / "1", {"joint": JointModel.from_record})
    for before, after in zip(
        trained.align(source, target), reloaded.align(source, target), strict=True
    ):
        assert np.array_equal(before, after)
