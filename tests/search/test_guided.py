"""Guided paths against a rescored list of every output, on small random problems."""

import random

import numpy as np
import pytest

import smt
from smt.model.sequences import hidden_sentences
from smt.search.beam import Derivations
from smt.search.guided import guided_paths
from smt.text.vocabulary import END

WORDS = 12  # More than the ids of any problem.


def gain(suffix, word):
    """Depends on every word so far, so nothing could recombine under it."""
    return -random.Random(repr((suffix, word))).randrange(16) / 16


class Guide:
    suffixes = None

    def __call__(self, rows, words):
        pairs = zip(rows.tolist(), words.tolist(), strict=True)
        self.suffixes = [(w, *self.suffixes[r]) for r, w in pairs] if self.suffixes else [()]
        return np.array([[gain(s, w) for w in range(WORDS)] for s in self.suffixes], np.float32)


def total_gain(ids):
    return gain(ids, END) + sum(gain(ids[k + 1 :], ids[k]) for k in range(len(ids)))


def problem(seed):
    rng = random.Random(seed)
    observed, table = rng.choices("wxyz", k=rng.randint(0, 4)), {}
    for start in (rng.randrange(len(observed) or 1) for _ in range(6)):
        hidden = " ".join(rng.choices("abcd", k=rng.randint(1, 3)))
        table.setdefault(hidden, {})[
            " ".join(observed[start : start + rng.randint(1, 2)]) or "w"
        ] = rng.uniform(0.05, 1)
    prior = smt.NgramModel.train([rng.choices("abcd", k=5) for _ in range(30)], rng.randint(1, 3))
    search = smt.BeamSearch(beam=5000, options=100)
    channel = smt.TableChannel(table, rng.randint(0, 3))
    return smt.NoisyChannel(prior, channel, weights={"unknown": 0.01}, search=search), observed


def paths_for(model, observed, trust, width):
    batch, weights = model.decoder.prepare([observed]), model.weight_vector
    lattices = list(model.search.lattices(model.decoder.problem(batch, weights), width, [0]))
    (paths,) = guided_paths(lattices, [batch.proposals.options.hidden], Guide(), trust, width)
    return batch, paths


@pytest.mark.parametrize("seed", range(30))
def test_with_room_for_all_the_best_paths_are_those_of_a_rescored_list(seed):
    model, observed = problem(seed)
    batch, paths = paths_for(model, observed, trust=2.0, width=1000)
    names = [*batch.proposals.vocabulary.words, *batch.proposals.new_words]
    ids = {word: k for k, word in enumerate(names)}
    scores = {tuple(map(ids.get, h.words)): h.score for h in model.nbest(observed, 5000)}
    wanted = sorted(
        (score + 2 * total_gain(words) for words, score in scores.items()), reverse=True
    )
    assert [p.score + 2 * p.gain for p in paths[:5]] == pytest.approx(wanted[:5], abs=1e-4)
    assert len({tuple(path.words) for path in paths}) == len(paths)
    for path in paths:
        words = tuple(path.words.tolist())
        assert (path.score, path.gain) == pytest.approx(
            (scores[words], total_gain(words)), abs=1e-4
        )


@pytest.mark.parametrize("seed", range(10))
def test_a_narrow_walk_gives_whole_derivations_of_its_words(seed):
    model, observed = problem(seed)
    batch, paths = paths_for(model, observed, trust=2.0, width=3)
    assert 1 <= len(paths) <= 3
    for path in paths:
        found = Derivations(
            np.array([0, 1]), np.zeros(1), np.array([0, len(path.steps)]), path.steps
        )
        assert hidden_sentences(batch.proposals, found).ids.tolist() == path.words.tolist()
        features = model.decoder.features(batch, found)[0]
        assert features @ list(model.weights.values()) == pytest.approx(path.score, abs=1e-4)
