"""Models 3 to 5 against their formulas, written out slowly, on every alignment of tiny pairs."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from smt.align.fertility.climbing import Effort
from smt.align.fertility.distortion import REACH, Classes
from smt.align.fertility.model import Fertile, frequency_classes
from smt.align.grid import Grids
from smt.align.hmm import Hmm
from smt.align.ibm import IbmModel
from smt.base.errors import InputError
from smt.estimation import estimate
from smt.text.corpus import Sentences

every_model = pytest.mark.parametrize("number", [3, 4, 5])
SCORE_ONLY, EVERY_NEIGHBOUR = Effort(-1, 0.0), Effort(100, 1000.0)


class Problem:
    """Random tables for one pair, in which each word's id is its position."""

    def __init__(self, number, observed, hidden, seed=0):
        random = np.random.default_rng([number, observed, hidden, seed])
        classes = Classes(*(random.integers(3, size=n, dtype="i4") for n in (observed, hidden + 1)))
        model = Fertile.uniform(number, Hmm(), classes)
        self.model = replace(
            model,
            fertility=estimate(random.random(model.fertility.shape) + 0.1),
            distortion=estimate(random.random(model.distortion.shape) ** 2 + 0.01),
            p1=0.3,
        )
        self.lexical = random.random((observed, hidden + 1)) + 0.01
        self.observed, self.hidden = observed, hidden

    def alignments(self):
        every = product(range(self.hidden + 1), repeat=self.observed)
        return [links for links in every if 2 * links.count(0) <= self.observed]

    def compiled(self, links, effort):
        """The log probability, posteriors and counts, starting from these links."""
        sides = (Sentences(np.arange(n, dtype="i4"), np.array([0, n])) for n in self.lexical.shape)
        cells = np.eye(self.hidden + 1, dtype="f4")[list(links)].ravel()
        lexical = np.log(self.lexical).astype("f4").ravel()
        logs, counts = self.model.count(Grids.of(*sides), lexical, cells, effort)
        return logs[0], cells.reshape(self.lexical.shape), counts

    def probability(self, links):
        nulls, p1 = links.count(0), self.model.p1
        others = len(links) - nulls
        result = math.comb(others, nulls) * p1**nulls * (1 - p1) ** (others - nulls)
        for i in range(1, self.hidden + 1):
            result *= self.model.fertility[i, links.count(i)]
            result *= math.factorial(links.count(i)) if self.model.model == 3 else 1
        for row, jump, allowed in self.jumps(links):
            weights = self.model.distortion[row]
            result *= weights[REACH + jump] / weights[REACH + np.array(allowed)].sum()
        return result * self.lexical[range(len(links)), links].prod()

    def jumps(self, links):
        """Each jump's row of the table, its length, and the lengths that it could have had."""
        size, classes = len(links), self.model.classes
        vacant, previous, centre = list(range(size)), 0, -1
        for i in sorted(set(links) - {0}):
            cept = [j for j in range(size) if links[j] == i]
            for k, j in enumerate(cept):
                origin = cept[k - 1] if k else centre
                row = (-1 if k else classes.hidden[previous], classes.observed[j])
                if self.model.model == 3:
                    diagonal = math.floor((i - 0.5) * size / self.hidden)
                    yield (0, 0), j - diagonal, [p - diagonal for p in range(size)]
                elif self.model.model == 4:
                    yield row, j - origin, range(-REACH, REACH + 1)
                else:
                    passed = sum(p <= origin for p in vacant)
                    room = vacant[: len(vacant) - (len(cept) - 1 - k)]
                    free = {p: n + 1 - passed for n, p in enumerate(room) if k == 0 or p > origin}
                    yield row, free[j], list(free.values())
                    vacant.remove(j)
            previous, centre = i, math.ceil(np.mean(cept))

    def climb(self, links):
        """Each word in turn takes its best move, or swap with an earlier word, while one gains."""
        before = None
        while links != before:
            before = links
            for j in range(self.observed):
                while (best := max(self.changes(links, j), key=self.probability)) != links:
                    links = best
        return links

    def changes(self, links, j):
        moves = [{j: i} for i in range(self.hidden + 1)]
        swaps = [{j: links[k], k: links[j]} for k in range(j)]
        return [tuple(new.get(k, i) for k, i in enumerate(links)) for new in [{}, *moves, *swaps]]

    def neighbourhood(self, links):
        return {other for j in range(self.observed) for other in self.changes(links, j)}


@every_model
@pytest.mark.parametrize(("observed", "hidden"), [(1, 1), (1, 3), (3, 1), (4, 3), (5, 2)])
def test_every_alignment_has_the_probability_of_the_formula(number, observed, hidden):
    problem = Problem(number, observed, hidden)
    for links in problem.alignments():
        expected = math.log(problem.probability(links))
        assert problem.compiled(links, SCORE_ONLY)[0] == pytest.approx(expected, abs=1e-4)


@every_model
def test_only_model_5_loses_no_probability(number):
    """With one observed word in the language, and two hidden words of fertility 1 or 0."""
    total = 0
    for observed in range(5):
        problem = Problem(number, 4, 2)
        fertility = np.zeros_like(problem.model.fertility) + 1e-30
        fertility[:, :2] = 0.4, 0.6
        classes = Classes(np.zeros(4, "i4"), problem.model.classes.hidden)
        problem.model = replace(problem.model, fertility=fertility, classes=classes)
        problem.observed, problem.lexical = observed, np.ones((observed, 3))
        total += sum(np.exp(problem.compiled(a, SCORE_ONLY)[0]) for a in problem.alignments())
    assert total == pytest.approx(1, abs=1e-5) if number == 5 else total < 0.95


@every_model
@pytest.mark.parametrize(("observed", "hidden"), [(1, 1), (2, 4), (4, 2), (5, 5), (8, 7), (6, 11)])
@pytest.mark.parametrize("seed", range(4))
def test_the_climb_ends_on_a_peak_and_counts_its_neighbourhood(number, observed, hidden, seed):
    problem = Problem(number, observed, hidden, seed)
    start = tuple(np.random.default_rng(seed).integers(1, hidden + 1, observed).tolist())
    log_mass, posteriors, counts = problem.compiled(start, EVERY_NEIGHBOUR)
    peak = problem.climb(start)
    around = {links: problem.probability(links) for links in problem.neighbourhood(peak)}
    mass = sum(around.values())
    assert around[peak] == max(around.values()) >= problem.probability(start)
    assert log_mass == pytest.approx(math.log(mass), abs=1e-4)

    expected = {name: np.zeros_like(table) for name, table in counts.items()}
    expected_posteriors = np.zeros(posteriors.shape)
    for links, probability in around.items():
        share = probability / mass
        expected_posteriors[range(observed), links] += share
        expected["nulls, others"] += share * np.array([links.count(0), observed - links.count(0)])
        for i in range(1, hidden + 1):
            expected["fertility"][i, links.count(i)] += share
        for row, jump, _ in problem.jumps(links):
            expected["distortion"][row][REACH + jump] += share
    np.testing.assert_allclose(posteriors, expected_posteriors, atol=1e-5)
    for name, table in expected.items():
        np.testing.assert_allclose(counts[name], table, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("method", ["model3", "model4", "model5"])
def test_fertility_is_learnt(method):
    random = np.random.default_rng(0)
    spoken = {"not": ["ne", "pas"], "do": [], **{f"t{k}": [f"x{k}"] for k in range(20)}}
    hidden = [random.permutation(list(spoken))[:6].tolist() for _ in range(2000)]
    observed = [[x for t in sentence for x in spoken[t]] for sentence in hidden]
    model = IbmModel.train(observed, hidden, method)
    assert [model.fertility(word).argmax() for word in ("do", "t1", "not", "new")] == [0, 1, 2, 1]
    assert model.positions.p1 < 0.02
    np.testing.assert_allclose(model.positions.fertility.sum(axis=1), 1)
    np.testing.assert_allclose(model.positions.distortion.sum(axis=2), 1)


def test_each_model_starts_from_the_one_before():
    stages = [name for name, _ in IbmModel.train(["a b"], ["c d"], "model5", 1).perplexities]
    assert stages == ["model1", "hmm", "model3", "model4", "model5"]
    with pytest.raises(InputError, match="put hmm before"):
        IbmModel.train(["a"], ["b"], iterations={"model1": 5, "model4": 3})
    with pytest.raises(InputError, match="no fertility"):
        IbmModel.train(["a"], ["b"]).fertility("b")


def test_common_words_have_their_own_class_and_rare_ones_share():
    classes = frequency_classes(np.arange(240))[::-1]
    assert classes.tolist() == [*range(30), *[30] * 30, *[31] * 60, *[32] * 120]
