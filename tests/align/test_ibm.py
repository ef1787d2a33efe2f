"""What every method promises, and Models 1 and 2 against nltk."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from nltk.translate import AlignedSent, IBMModel1, IBMModel2

from smt.align.ibm import METHODS, IbmModel
from smt.base import storage
from smt.base.errors import InputError
from smt.base.parallel import use_threads

every_method = pytest.mark.parametrize("method", METHODS)


def cipher(pairs, shortest=2, longest=9, words=40, seed=0):
    """Word k becomes xk, near its place; some are lost, and `noise` comes from nowhere.

    No word repeats within a sentence that is shorter than the vocabulary.
    """
    random = np.random.default_rng(seed)
    observed, hidden = [], []
    for length in random.integers(shortest, longest + 1, pairs):
        ids = random.choice(words, length, replace=length > words)
        moved = ids[np.argsort(np.arange(length) + random.normal(0, 0.6, length))]
        kept = [f"x{k}" for at, k in enumerate(moved) if at == 0 or random.random() > 0.1]
        if random.random() < 0.3:
            kept.insert(random.integers(len(kept)), "noise")
        observed.append(kept)
        hidden.append([f"t{k}" for k in ids])
    return observed, hidden


@cache
def trained(method):
    return IbmModel.train(*cipher(300), method, 3)


def posteriors_of(model, observed, hidden):
    def split(grids, cells, _):
        pairs = np.split(cells, grids.offsets[1:])[:-1]
        return list(
            map(
                np.reshape,
                pairs,
                zip(grids.rows.lengths, grids.columns.lengths, strict=True),
                strict=True,
            )
        )

    return [pair for shard in model.posteriors(observed, hidden, split) for pair in shard]


def share_right(model, observed, hidden):
    links = zip(observed, hidden, model.align(observed, hidden).as_lists(), strict=True)
    right = sum(x[j][1:] == t[i][1:] for x, t, pair in links for j, i in pair)
    return right / sum(word != "noise" for sentence in observed for word in sentence)


def assert_same_lexicon(ours, theirs, bitext):
    cells = sorted(
        {(x, t or "") for pair in bitext for x in pair.words for t in [None, *pair.mots]}
    )
    np.testing.assert_allclose(
        [ours.probability(x, t or None) for x, t in cells],
        [theirs.translation_table[x][t or None] for x, t in cells],
        rtol=1e-3,
        atol=1e-8,
    )


# nltk divides the counts of an observed word by the number of times that it is in the sentence,
# which is not EM. The two agree where no observed word repeats.
def test_model_1_agrees_with_nltk():
    observed, hidden = cipher(60)
    bitext = [AlignedSent(x, [*t, t[0]]) for x, t in zip(observed, hidden, strict=True)]
    assert_same_lexicon(IbmModel.train(bitext, method="model1"), IBMModel1(bitext, 5), bitext)


def test_model_2_agrees_with_nltk():
    bitext = list(map(AlignedSent, *cipher(60), strict=True))
    ours, theirs = (
        IbmModel.train(bitext, iterations={"model1": 6, "model2": 3}),
        IBMModel2(bitext, 3),
    )
    assert_same_lexicon(ours, theirs, bitext)
    for (rows, columns), table in ours.positions.tables.items():
        expected = [
            [theirs.alignment_table[i][j + 1][columns - 1][rows] for i in range(columns)]
            for j in range(rows)
        ]
        np.testing.assert_allclose(table, expected, rtol=1e-3, atol=1e-8)


def test_a_repeated_word_counts_each_time():
    model = IbmModel.train(["a a b"], ["t"], "model1", 1)
    assert model.probability("a", "t") == pytest.approx(2 / 3)


@pytest.mark.parametrize("method", ["model1", "model2", "diagonal", "hmm"])
@pytest.mark.parametrize("words", [5, 40])
def test_plain_em_never_lowers_the_likelihood(method, words):
    corpus = cipher(80, longest=20, words=words)
    model = IbmModel.train(*corpus, iterations={method: 25})
    perplexities = np.array([perplexity for _, perplexity in model.perplexities])
    assert (perplexities[1:] <= perplexities[:-1] * (1 + 1e-6)).all()
    assert perplexities[-1] < 0.9 * perplexities[0]


@every_method
def test_perplexity_is_that_of_the_model_before_the_update(method):
    corpus, model = cipher(300), trained(method)
    schedule = {name: 3 + (name == method) for name, _ in model.perplexities}
    expected = np.exp(-model.log_likelihoods(*corpus).sum() / sum(map(len, corpus[0])))
    longer = IbmModel.train(*corpus, iterations=schedule)
    assert longer.perplexities[-1] == (method, pytest.approx(expected))


@every_method
def test_a_cipher_is_solved(method):
    assert share_right(trained(method), *cipher(50, seed=1)) > 0.95


@every_method
def test_a_pair_scores_the_same_in_any_batch(method):
    observed, hidden = cipher(20, longest=40, seed=2)
    observed += [[], ["x1"], [], ["new", "x2"], ["<s>", "NULL"], ["x1"] * 30]
    hidden += [["t1"], [], [], ["t2", "unseen"], ["<s>"], ["t1"]]
    model = trained(method)
    logs, cells = model.log_likelihoods(observed, hidden), posteriors_of(model, observed, hidden)
    assert np.isfinite(logs).all()
    for k, (x, t) in enumerate(zip(observed, hidden, strict=True)):
        assert model.log_likelihoods([x], [t])[0] == logs[k]
        np.testing.assert_array_equal(posteriors_of(model, [x], [t])[0], cells[k])
        np.testing.assert_allclose(cells[k].sum(axis=1), np.ones(len(x)), rtol=1e-4)


@every_method
def test_empty_sides_get_no_links(method):
    assert trained(method).align(["", "x1", ""], ["t1", "", ""]).as_lists() == [[], [], []]
    assert trained(method).align([], []).as_lists() == []


@every_method
@pytest.mark.parametrize(("rows", "columns"), [(80, 100), (1100, 1100)])
def test_long_pairs_do_not_underflow(method, rows, columns):
    ids = np.random.default_rng(0).integers(40, size=columns)
    pair = [[f"x{k}" for k in ids[:rows]]], [[f"t{k}" for k in ids]]
    assert -30 * rows < trained(method).log_likelihoods(*pair)[0] < 0
    assert share_right(trained(method), *pair) > 0.9


@every_method
def test_training_takes_lopsided_and_tiny_corpora(method):
    for corpus in [(["a"], ["b"]), (["a " * 150, "a", ""], ["b", "b c " * 70, "c"])]:
        assert np.isfinite(IbmModel.train(*corpus, method).log_likelihoods(*corpus)).all()


@every_method
def test_a_saved_model_is_the_same_model(method, tmp_path):
    model, corpus = trained(method), cipher(30, longest=12, seed=3)
    storage.save(tmp_path, "ibm", model.to_record())
    loaded = storage.load(tmp_path, {"ibm": IbmModel.from_record})
    assert (loaded.method, loaded.perplexities) == (method, model.perplexities)
    np.testing.assert_array_equal(loaded.log_likelihoods(*corpus), model.log_likelihoods(*corpus))
    assert loaded.align(*corpus).as_lists() == model.align(*corpus).as_lists()


@every_method
def test_the_same_bytes_at_any_thread_count(method, tmp_path, monkeypatch):
    monkeypatch.setattr("smt.align.grid._FEWEST_CELLS", 500)
    for threads in (1, 3):
        with use_threads(threads):
            model = IbmModel.train(*cipher(150), method, 2)
        storage.save(tmp_path / str(threads), "ibm", model.to_record())
    # The manifest holds every array's checksum.
    one, three = ((tmp_path / name / storage.MANIFEST).read_bytes() for name in "13")
    assert one == three


@pytest.mark.parametrize("method", ["model2", "diagonal", "hmm", "model4"])
def test_every_shards_counts_are_added_up(method, monkeypatch):
    expected = [perplexity for _, perplexity in trained(method).perplexities]
    monkeypatch.setattr("smt.align.grid._FEWEST_CELLS", 2000)
    sharded = IbmModel.train(*cipher(300), method, 3)
    assert [perplexity for _, perplexity in sharded.perplexities] == pytest.approx(expected, 1e-3)


def test_aligned_sents_go_in_and_come_out():
    bitext = [AlignedSent(["x2", "x1", "x3"], ["t1", "t2", "t3"]), AlignedSent([], ["t1"])]
    first, second = trained("hmm").aligned_sents(iter(bitext))
    assert (first.words, first.mots) == (bitext[0].words, bitext[0].mots)
    assert first.alignment == {(0, 1), (1, 0), (2, 2)}
    assert not second.alignment
    assert not bitext[0].alignment


def test_nltk_is_not_imported_until_it_is_needed():
    script = "import sys, smt.align.ibm; print('nltk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], ["b"], "model6"), "one of model1, "),
        ((["a"], ["b"], "hmm", -1), "iterations"),
        ((["a", "b"], ["b"]), "2 and 1"),
        ((["a", ""], ["", "b"]), "empty"),
        ((["a"],), "both sides"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        IbmModel.train(*arguments)
